"""Runs tool calls and the map's lookups off the event loop, each with a deadline.

Each tool has its own threads and queue, and so has the map.
"""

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
MAP_QUEUE = "map"

type Observer = Callable[[str, str, float], None]
"""Called for each finished call with the tool, the outcome's name, and the seconds it took."""

_log = logging.getLogger(__name__)


class CallRunner:
    def __init__(self, services: Services, tools: Sequence[Tool[Any, Any]], observe: Observer | None = None) -> None:
        self.services = services
        self.tools = {tool.name: tool for tool in tools}
        self._observe = observe
        queues = (*self.tools, MAP_QUEUE)
        self._threads = {name: ThreadPoolExecutor(THREADS_PER_TOOL, name) for name in queues}
        self._slots = {name: threading.Semaphore(MAX_CALLS_PER_TOOL) for name in queues}

    async def run(self, tool: Tool[Any, Any], arguments: Any, context: Context) -> Response:
        """The tool's answer, within the limits. The call is charged, logged and counted."""

        def answer() -> Response:
            self.charge(context.caller)
            response: Response = tool.call(arguments, context)
            return response

        began = time.perf_counter()
        outcome = "CANCELLED"
        try:
            response = await self.within_limits(tool.name, answer)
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

    async def within_limits[Result](self, queue: str, job: Callable[[], Result]) -> Result:
        """The job's result. Whatever goes wrong is raised as a ThatawayError. Cancelling this stops the work."""
        slots, timeout_s = self._slots[queue], self.services.settings.call_timeout
        cancellation = Cancellation()
        if not slots.acquire(blocking=False):
            raise ResourceExhausted(QueueFull(queue))
        try:
            work = self._threads[queue].submit(self._work, queue, job, cancellation)
        except RuntimeError:  # The system refuses another thread.
            cancellation.cancel()
            slots.release()
            raise ResourceExhausted(QueueFull(queue)) from None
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

    def _work[Result](self, queue: str, job: Callable[[], Result], cancellation: Cancellation) -> Result:
        try:
            with cancellation.applied():
                checkpoint()
                return job()
        except ThatawayError:
            raise
        except BaseException as error:  # A panic in a Rust library is not an Exception.
            if isinstance(error, Cancelled) and cancellation.flag[0]:
                raise DeadlineExceeded(CallTimedOut(self.services.settings.call_timeout)) from None
            _log.exception("%s failed", queue)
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
