"""Runs HTTP requests on an event loop in a thread of its own, for callers that block.

A blocking socket bounds only each read, and cannot be interrupted. A task can be given up at any stage: looking up the
name, connecting, or waiting for headers that trickle in.
"""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from functools import cache
from typing import Any, override

import httpx2

from thataway.core.cancellation import checkpoint, result_of
from thataway.core.imports import import_lock

_THREAD_NAME = "thataway-http"

# The client logs whole URLs, which hold keys and positions. A host program's own requests are still logged.
for _logger in ("httpx2", "httpcore2.connection", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_logger).addFilter(lambda record: threading.current_thread().name != _THREAD_NAME)


class HttpSession:
    """A pool of connections. Its waits obey cancellation, and raise TimeoutError."""

    def __init__(self, **client_options: Any) -> None:
        with import_lock():
            # The client would import these during its first request.
            import anyio._backends._asyncio  # noqa: F401
            import httpcore2._backends.anyio  # noqa: F401

            self._client = httpx2.AsyncClient(timeout=None, **client_options)
            self._pid = os.getpid()
            self._loop = _running_loop(self._pid)

    @property
    def is_open(self) -> bool:
        """False once it is closed, and in a forked process, which has none of its parent's threads."""
        return self._pid == os.getpid() and not self._client.is_closed

    @contextmanager
    def stream(self, method: str, url: str, wait_s: float, total_s: float, **how: Any) -> Iterator[httpx2.Response]:
        """`wait_s` bounds the time until the headers are whole, and then each pause in the body."""
        deadline = time.monotonic() + total_s
        opened = AsyncExitStack()

        def wait[Result](step: Callable[[], Awaitable[Result]]) -> Result:
            return self._wait(step, min(wait_s, deadline - time.monotonic()))

        try:
            sent = wait(lambda: opened.enter_async_context(self._client.stream(method, url, **how)))
            yield httpx2.Response(
                sent.status_code, headers=sent.headers, stream=_Body(sent, wait), request=sent.request
            )
        finally:
            asyncio.run_coroutine_threadsafe(opened.aclose(), self._loop)

    def close(self) -> None:
        if self.is_open:
            asyncio.run_coroutine_threadsafe(self._client.aclose(), self._loop).result()

    def _wait[Result](self, step: Callable[[], Awaitable[Result]], timeout_s: float) -> Result:
        async def run() -> Result:
            try:
                return await step()
            except (ExceptionGroup, OSError, ValueError) as error:
                # The client lets these through for a port out of range, a malformed host name or a broken TLS record.
                raise httpx2.NetworkError(type(error).__name__) from None

        checkpoint()
        if timeout_s <= 0:
            raise TimeoutError
        future = asyncio.run_coroutine_threadsafe(run(), self._loop)
        try:
            return result_of(future, timeout_s)
        finally:
            future.cancel()


@cache
def _running_loop(pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
    return loop


class _Body(httpx2.SyncByteStream):
    def __init__(self, response: httpx2.Response, wait: Callable[[Callable[[], Awaitable[Any]]], Any]) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        self._chunks, self._wait = aiter(response.stream), wait

    @override
    def __iter__(self) -> Iterator[bytes]:
        while (chunk := self._wait(lambda: anext(self._chunks, None))) is not None:
            yield chunk
