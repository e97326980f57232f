"""Runs tool calls off the event loop, each within a deadline, and none behind another tool's backlog."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from thataway.core.errors import DeadlineExceeded, ResourceExhausted, ThatawayError
from thataway.services.context import Context, Services
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import Response

THREADS_PER_TOOL = 32
MAX_CALLS_PER_TOOL = 256
"""Running and waiting together."""
RATE_WINDOW_S = 60

type Observer = Callable[[str, str, float], None]
"""Hears of each finished call: the tool, the outcome's name, and the seconds it took."""

_log = logging.getLogger(__name__)


class CallRunner:
    def __init__(self, services: Services, tools: Sequence[Tool[Any, Any]], observe: Observer | None = None) -> None:
        self.services = services
        self.tools = {tool.name: tool for tool in tools}
        self._observe = observe
        self._threads = {name: ThreadPoolExecutor(THREADS_PER_TOOL, name) for name in self.tools}
        self._unfinished: Counter[str] = Counter()

    async def run(self, tool: Tool[Any, Any], arguments: Any, caller: str, *, drawn: bool = False) -> Response:
        """The tool's answer. Whatever goes wrong is raised as a ThatawayError."""
        began = time.perf_counter()
        outcome = "CANCELLED"
        try:
            response = await self._within_limits(tool, arguments, Context(self.services, caller, drawn))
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
        if self._unfinished[tool.name] >= MAX_CALLS_PER_TOOL:
            raise ResourceExhausted(f"The server is busy with too many {tool.name} calls. Try again in a moment.")
        timeout_s = self.services.settings.call_timeout
        self._unfinished[tool.name] += 1
        try:
            async with asyncio.timeout(timeout_s):
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._threads[tool.name], self._answer, tool, arguments, context)
        except TimeoutError:
            raise DeadlineExceeded(f"No answer was ready within {timeout_s:g} s. Try again, or ask for less.") from None
        finally:
            self._unfinished[tool.name] -= 1

    def _answer(self, tool: Tool[Any, Any], arguments: Any, context: Context) -> Response:
        try:
            self._charge(context.caller)
            response: Response = tool.call(arguments, context)
            return response
        except ThatawayError:
            raise
        except Exception:
            _log.exception("%s failed", tool.name)
            raise ThatawayError("Thataway failed on this request; the server's log says where.") from None

    def _charge(self, caller: str) -> None:
        limit = self.services.settings.rate_limit
        if limit and (wait_s := math.ceil(self.services.store.spend(f"calls:{caller}", limit, RATE_WINDOW_S))):
            raise ResourceExhausted(f"The limit of {limit} calls a minute is used up. Try again in {wait_s} s.", wait_s)

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
