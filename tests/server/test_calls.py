"""Deadlines, queues and failures, with tools made to misbehave."""

import asyncio
import threading
from contextlib import closing

import pytest

from thataway.core.errors import Code, DeadlineExceeded, ResourceExhausted, ThatawayError
from thataway.core.logs import _JsonLines
from thataway.core.settings import Settings
from thataway.server.calls import MAX_CALLS_PER_TOOL, CallRunner
from thataway.services.context import Context, Services
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import Input, Response


def tool(name, run):
    return Tool(name, name, name, Input, Response, lambda request, context: run(), name)


@pytest.fixture
def released():
    event = threading.Event()
    yield event
    event.set()


def run(calls, called):
    return calls.run(called, {}, Context(calls.services))


def calls_of(*tools, **settings):
    return closing(CallRunner(Services(Settings.load(**settings)), tools))


def test_a_full_queue_refuses_at_once_and_holds_up_no_other_tool(released):
    slow, quick = tool("slow", lambda: released.wait(30) and Response()), tool("quick", Response)

    async def crowd(calls):
        waiting = [asyncio.create_task(run(calls, slow)) for _ in range(MAX_CALLS_PER_TOOL)]
        assert await asyncio.create_task(run(calls, quick)) == Response()
        with pytest.raises(ResourceExhausted, match="too many slow calls"):
            await run(calls, slow)
        assert not any(task.done() for task in waiting)
        released.set()
        assert await asyncio.gather(*waiting) == [Response()] * MAX_CALLS_PER_TOOL

    with calls_of(slow, quick) as calls:
        asyncio.run(crowd(calls))


def test_a_call_past_its_deadline_is_given_up(released):
    stuck = tool("stuck", lambda: released.wait(30))
    with calls_of(stuck, call_timeout=0.05) as calls, pytest.raises(DeadlineExceeded, match=r"0\.05 s"):
        asyncio.run(run(calls, stuck))


def test_a_bug_is_an_internal_error_whose_text_reaches_neither_caller_nor_log(caplog):
    broken = tool("broken", lambda: {}["10 Downing" + " Street"])
    with calls_of(broken) as calls, pytest.raises(ThatawayError) as raised:
        asyncio.run(run(calls, broken))
    logged = _JsonLines().format(caplog.records[0])
    assert raised.value.code is Code.INTERNAL
    assert "KeyError" in logged
    assert "test_calls.py" in logged
    assert "Downing" not in logged + str(raised.value)
