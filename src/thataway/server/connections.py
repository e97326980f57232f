"""Closes connections that are idle, half-sent or not read, and keeps their number below the limit on open files."""

import asyncio
from typing import Any, override

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from thataway.core.open_files import raise_file_limit

MAX_HEAD_BYTES = 64 * 2**10


def connection_limit() -> int:
    """Half of the open files are left for data and requests."""
    return raise_file_limit() // 2


class IdleConnections:
    """The connections of one process that wait for their client, the longest wait first."""

    def __init__(self, timeout_s: float, max_open: int) -> None:
        self._timeout_s, self._max_open = timeout_s, max_open
        self._timers: dict[asyncio.Transport, asyncio.TimerHandle] = {}

    def add(self, transport: asyncio.Transport) -> None:
        self.discard(transport)
        self._timers[transport] = asyncio.get_running_loop().call_later(self._timeout_s, self._drop, transport)

    def discard(self, transport: asyncio.Transport) -> None:
        if timer := self._timers.pop(transport, None):
            timer.cancel()

    def make_room(self, now_open: int) -> None:
        if now_open > self._max_open:
            self._drop(next(iter(self._timers)))

    def _drop(self, transport: asyncio.Transport) -> None:
        self.discard(transport)
        # Closing would wait for the client to read what is still buffered.
        transport.abort()


class HttpConnection(HttpToolsProtocol):
    """uvicorn times only the pause after an answer, and any byte ends that pause. This times every wait for a client.

    Pass it to uvicorn with `idle` bound by `partial`.
    """

    def __init__(self, *, idle: IdleConnections, **uvicorns: Any) -> None:
        super().__init__(**uvicorns)
        self._idle = idle
        self._head_bytes: int | None = 0
        """Received so far of the request line and headers. None while a body is being read."""

    @override
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle.add(transport)
        self._idle.make_room(len(self.connections))

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._idle.discard(self.transport)

    @override
    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if (self._head_bytes or 0) > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's headers are larger than the limit of {MAX_HEAD_BYTES:,} bytes.")

    @override
    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._head_bytes = None
        self._idle.add(self.transport)

    @override
    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._head_bytes = 0
        if not (self.cycle.response_complete or self.flow.write_paused):
            self._idle.discard(self.transport)

    @override
    def on_response_complete(self) -> None:
        has_next = bool(self.pipeline)
        super().on_response_complete()
        if has_next and not (self.flow.write_paused or self.transport.is_closing()):
            self._idle.discard(self.transport)
        elif self in self.connections:
            self._idle.add(self.transport)

    @override
    def pause_writing(self) -> None:
        super().pause_writing()
        self._idle.add(self.transport)
