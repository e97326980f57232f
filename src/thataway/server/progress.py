"""Sends a call's progress to an MCP client that asked for it."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count

import orjson
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Send

from thataway.core.progress import Progress, no_progress

MIN_INTERVAL_S = 1.0

type ProgressSender = Callable[[int, str], Awaitable[None]]
"""Sends one notification: its number, which MCP requires to rise, and its message."""


@asynccontextmanager
async def relayed_progress(send: ProgressSender | None) -> AsyncIterator[Progress]:
    """A callback for the call's thread. Nothing is sent after the block, so no report follows the answer."""
    if send is None:
        yield no_progress
        return
    loop, messages, due = asyncio.get_running_loop(), asyncio.Queue[str](), 0.0

    def report(stage: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + MIN_INTERVAL_S
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(messages.put_nowait, f"{stage}: {done:.0%}")

    async def relay() -> None:
        for number in count(1):
            await send(number, await messages.get())

    relaying = asyncio.create_task(relay())
    try:
        yield report
    finally:
        relaying.cancel()


class StreamableReply:
    """An HTTP answer that stays plain JSON unless a notification goes first, which makes it an event stream.

    The SDK's own stream starts before the call does, which would lose the statuses 401 and 429, and is cut at shutdown.
    """

    def __init__(self, send: Send) -> None:
        self._send = send
        self._is_stream = False

    async def notify(self, method: str, params: dict[str, object]) -> None:
        if not self._is_stream:
            self._is_stream = True
            headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            await self._send({"type": "http.response.start", "status": 200, "headers": MutableHeaders(headers).raw})
        await self._send_event(orjson.dumps({"jsonrpc": "2.0", "method": method, "params": params}), is_last=False)

    async def send(self, message: Message) -> None:
        """Takes the SDK's JSON answer, whose body is one line in one message."""
        if not self._is_stream:
            await self._send(message)
        elif message["type"] == "http.response.body":
            await self._send_event(message["body"], is_last=True)

    async def _send_event(self, json_text: bytes, *, is_last: bool) -> None:
        event = b"event: message\r\ndata: %s\r\n\r\n" % json_text
        await self._send({"type": "http.response.body", "body": event, "more_body": not is_last})
