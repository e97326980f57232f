"""Runs tool calls off the event loop. Each has a deadline, and each tool has its own threads and queue."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from thataway.core.cancellation import Cancellation, Cancelled, checkpoint
from thataway.core.disk import full_disk
from thataway.core.errors import DeadlineExceeded, FailedPrecondition, ResourceExhausted, ThatawayError
from thataway.server.notices import CallFailed, CallTimedOut, QueueFull, RateLimitUsedUp
from thataway.services.context import Context, Services
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import Response

THREADS_PER_TOOL = 32
MAX_CALLS_PER_TOOL = 256
"""Running and waiting together."""
RATE_WINDOW_S = 60

type Observer = Callable[[str, str, float], None]
"""Called for each finished call with the tool, the outcome's name, and the seconds it took."""

_log = logging.getLogger(__name__)


class CallRunner:
    def __init__(self, services: Services, tools: Sequence[Tool[Any, Any]], observe: Observer | None = None) -> None:
        self.services = services
        self.tools = {tool.name: tool for tool in tools}
        self._observe = observe
        self._threads = {name: ThreadPoolExecutor(THREADS_PER_TOOL, name) for name in self.tools}
        self._slots = {name: threading.Semaphore(MAX_CALLS_PER_TOOL) for name in self.tools}

    async def run(self, tool: Tool[Any, Any], arguments: Any, context: Context) -> Response:
        """The tool's answer. Whatever goes wrong is raised as a ThatawayError. Cancelling this stops the work."""
        began = time.perf_counter()
        outcome = "CANCELLED"
        try:
            response = await self._within_limits(tool, arguments, context)
            outcome = "OK"
            return response
        except ThatawayError as error:
            outcome = error.code.name
            raise
        finally:
            seconds = time.perf_counter() - began
            facts = {"tool": tool.name, "outcome": outcome, "ms": round(seconds * 1000, 1)}
            _log.info("call", extra={"facts": facts})
            if self._observe:
                self._observe(tool.name, outcome, seconds)

    async def _within_limits(self, tool: Tool[Any, Any], arguments: Any, context: Context) -> Response:
        slots, timeout_s = self._slots[tool.name], self.services.settings.call_timeout
        cancellation = Cancellation()
        if not slots.acquire(blocking=False):
            raise ResourceExhausted(QueueFull(tool.name))
        try:
            work = self._threads[tool.name].submit(self._answer, tool, arguments, context, cancellation)
        except RuntimeError:  # The system refuses another thread.
            cancellation.cancel()
            slots.release()
            raise ResourceExhausted(QueueFull(tool.name)) from None
        # The slot is free once the thread has stopped, which may be after the caller was answered.
        work.add_done_callback(lambda _: slots.release())
        try:
            async with asyncio.timeout(timeout_s):
                return await asyncio.wrap_future(work)
        except TimeoutError:
            raise DeadlineExceeded(CallTimedOut(timeout_s)) from None
        finally:
            work.cancel()
            cancellation.cancel()

    def _answer(self, tool: Tool[Any, Any], arguments: Any, context: Context, cancellation: Cancellation) -> Response:
        try:
            with cancellation.applied():
                checkpoint()
                self.charge(context.caller)
                response: Response = tool.call(arguments, context)
            return response
        except ThatawayError:
            raise
        except BaseException as error:  # A panic in a Rust library is not an Exception.
            if isinstance(error, Cancelled) and cancellation.flag[0]:
                raise DeadlineExceeded(CallTimedOut(self.services.settings.call_timeout)) from None
            _log.exception("%s failed", tool.name)
            if disk := full_disk(error, self.services.settings.home):
                raise FailedPrecondition(disk) from None
            raise ThatawayError(CallFailed()) from None

    def charge(self, caller: str) -> None:
        """Counts a call against the caller's rate limit."""
        limit = self.services.settings.rate_limit
        if limit and (wait_s := math.ceil(self.services.store.spend(f"calls:{caller}", limit, RATE_WINDOW_S))):
            raise ResourceExhausted(RateLimitUsedUp(limit, wait_s), wait_s)

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
