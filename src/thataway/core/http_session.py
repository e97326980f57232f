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
from concurrent import futures
from contextlib import AsyncExitStack, contextmanager
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from typing import Any, override

# The client would import both back ends during its first request, without the import lock.
import anyio._backends._asyncio  # noqa: F401
import httpcore2._backends.anyio  # noqa: F401
import httpx2

from thataway.core.cancellation import checkpoint
from thataway.core.errors import Unavailable
from thataway.core.imports import import_lock
from thataway.core.outages import BadNetworkVariables, ServiceTimedOut, ServiceUnreachable

_THREAD_NAME = "thataway-http"
_SLICE_S = 0.05
_MAX_LOOK_UPS = 64

# The client logs whole URLs, which hold keys and positions. A host program's own requests are still logged.
for _logger in ("httpx2", "httpcore2.connection", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_logger).addFilter(lambda record: threading.current_thread().name != _THREAD_NAME)


class HttpSession:
    """A pool of connections."""

    def __init__(self, contact: str | None, transport: httpx2.AsyncBaseTransport | None) -> None:
        agent = f"Thataway/{version('thataway')}" + (f" ({contact})" if contact else "")
        # A cookie would link one caller's requests to another's.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        with import_lock():  # Both import more as they start.
            try:
                self._client = httpx2.AsyncClient(
                    headers={b"User-Agent": agent.encode()}, cookies=no_cookies, timeout=None, transport=transport
                )
            except (OSError, ImportError, ValueError, httpx2.InvalidURL) as error:
                raise Unavailable(BadNetworkVariables(type(error).__name__)) from None
            self._pid = os.getpid()
            self._loop = _running_loop(self._pid)

    @property
    def is_open(self) -> bool:
        """False once it is closed, and in a forked process, which has none of its parent's threads."""
        return self._pid == os.getpid() and not self._client.is_closed

    @contextmanager
    def stream(
        self, service: str, method: str, url: str, wait_s: float, total_s: float, **how: Any
    ) -> Iterator[httpx2.Response]:
        """`wait_s` bounds the time until the headers are whole, and then each pause in the body."""
        steps, opened = _Steps(self._loop, wait_s, total_s), AsyncExitStack()
        try:
            sent = steps.run(lambda: opened.enter_async_context(self._client.stream(method, url, **how)))
            yield httpx2.Response(
                sent.status_code, headers=sent.headers, stream=_Body(sent, steps), request=sent.request
            )
        except (TimeoutError, httpx2.TimeoutException):
            raise Unavailable(ServiceTimedOut(service, min(wait_s, total_s))) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unavailable(ServiceUnreachable(service, type(error).__name__)) from None
        finally:
            asyncio.run_coroutine_threadsafe(opened.aclose(), self._loop)

    def close(self) -> None:
        if self.is_open:
            asyncio.run_coroutine_threadsafe(self._client.aclose(), self._loop).result()


@cache
def _running_loop(pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    # Name look-ups run there and cannot be interrupted, so a few that hang must not hold up the rest.
    loop.set_default_executor(futures.ThreadPoolExecutor(_MAX_LOOK_UPS, _THREAD_NAME))
    threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
    return loop


class _Steps:
    """Runs the steps of one request on the loop, within its time limits."""

    def __init__(self, loop: asyncio.AbstractEventLoop, wait_s: float, total_s: float) -> None:
        self._loop, self._wait_s, self._total_s = loop, wait_s, total_s
        self._spent_s = 0.0

    def run[Result](self, step: Callable[[], Awaitable[Result]]) -> Result:
        async def run() -> Result:
            try:
                return await step()
            except (ExceptionGroup, OSError, ValueError) as error:
                # The client lets these through for a port out of range, a malformed host name or a broken TLS record.
                raise httpx2.NetworkError(type(error).__name__) from None

        checkpoint()
        limit_s = min(self._spent_s + self._wait_s, self._total_s)
        future = asyncio.run_coroutine_threadsafe(run(), self._loop)
        try:
            while self._spent_s < limit_s:
                began, slice_s = time.monotonic(), min(_SLICE_S, limit_s - self._spent_s)
                is_done = futures.wait([future], slice_s).done
                # Waking late means that this process was stalled, as in a busy start, which is not the service's fault.
                self._spent_s += min(time.monotonic() - began, slice_s) if is_done else slice_s
                checkpoint()
                if is_done:
                    return future.result()
            raise TimeoutError
        finally:
            future.cancel()


class _Body(httpx2.SyncByteStream):
    def __init__(self, response: httpx2.Response, steps: _Steps) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        self._chunks, self._steps = aiter(response.stream), steps

    @override
    def __iter__(self) -> Iterator[bytes]:
        while (chunk := self._steps.run(lambda: anext(self._chunks, None))) is not None:
            yield chunk
