"""Deadlines, queues and failures, with tools made to misbehave."""

import asyncio
import errno
import threading
from contextlib import closing

import pytest

from tests.support.serving import wait_until
from thataway.core.cancellation import Cancelled, sleep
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


def test_the_work_of_a_call_past_its_deadline_stops():
    stopped = threading.Event()

    def work():
        try:
            sleep(60)
        finally:
            stopped.set()

    endless = tool("endless", work)
    with calls_of(endless, call_timeout=0.5) as calls, pytest.raises(DeadlineExceeded):
        asyncio.run(run(calls, endless))
    assert stopped.wait(10)


def test_an_abandoned_call_holds_its_slot_until_it_stops_and_a_queued_one_never_starts(released, monkeypatch):
    monkeypatch.setattr("thataway.server.calls.THREADS_PER_TOOL", 1)
    monkeypatch.setattr("thataway.server.calls.MAX_CALLS_PER_TOOL", 2)
    began = []
    deaf = tool("deaf", lambda: began.append(True) or (released.wait(30) and Response()))

    async def abandon_two_and_send_two(calls):
        abandoned = [asyncio.create_task(run(calls, deaf)) for _ in range(2)]
        await asyncio.to_thread(wait_until, lambda: began)
        for task in abandoned:
            task.cancel()
        await asyncio.wait(abandoned)
        admitted = asyncio.create_task(run(calls, deaf))
        with pytest.raises(ResourceExhausted):
            await asyncio.create_task(run(calls, deaf))
        released.set()
        await admitted

    with calls_of(deaf) as calls:
        asyncio.run(abandon_two_and_send_two(calls))
    assert len(began) == 2


@pytest.mark.parametrize("failure", [SystemExit, Cancelled, type("PanicException", (BaseException,), {})])
def test_a_failure_that_is_no_exception_is_an_internal_error_too(failure):
    def fail():
        raise failure

    broken = tool("broken", fail)
    with calls_of(broken) as calls, pytest.raises(ThatawayError, match="log says where"):
        asyncio.run(run(calls, broken))


def test_a_full_disk_is_named(tmp_path):
    def write():
        raise OSError(errno.ENOSPC, "No space left on device", str(tmp_path / "cells"))

    writing = tool("writing", write)
    with calls_of(writing, home=tmp_path) as calls, pytest.raises(ThatawayError, match=f"holds {tmp_path} is full"):
        asyncio.run(run(calls, writing))
