"""The one HTTP client. It enforces `offline`, names us to the other side, and bounds time and size."""

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from typing import Any, NamedTuple

import httpx2
import orjson

from thataway.core.errors import Unavailable
from thataway.core.http_session import HttpSession
from thataway.core.outages import (
    ReplyNotJson,
    ReplyTooLarge,
    ServiceErrorStatus,
    ServiceOffline,
    ServiceTimedOut,
    ServiceUnreachable,
)
from thataway.core.settings import Settings

TIMEOUT_S = 5.0
MAX_REPLY_BYTES = 32 * 2**20


class Service(NamedTuple):
    """An outside service. Errors carry its name and never a URL, which may hold a key or a position."""

    name: str
    user_set: bool = False
    """The user gave its address, so `offline` does not forbid it."""


class Reply(NamedTuple):
    service: Service
    status: int
    headers: httpx2.Headers
    body: bytes

    def checked(self) -> "Reply":
        """This reply, if it is a success."""
        if not httpx2.codes.is_success(self.status):
            raise Unavailable(ServiceErrorStatus(self.service.name, self.status))
        return self

    def json(self) -> Any:
        try:
            return orjson.loads(self.body)
        except orjson.JSONDecodeError:
            raise Unavailable(ReplyNotJson(self.service.name)) from None


class Http:
    """Every wait ends when the current call is cancelled. A request that gets no answer raises Unavailable."""

    def __init__(self, settings: Settings, transport: httpx2.AsyncBaseTransport | None = None) -> None:
        self._settings = settings
        self._transport = transport
        self._lock = threading.Lock()
        self._session: HttpSession | None = None

    def permits(self, service: Service) -> bool:
        return service.user_set or not self._settings.offline

    @contextmanager
    def stream(
        self,
        service: Service,
        url: str,
        *,
        method: str = "GET",
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Any = None,
        timeout_s: float = TIMEOUT_S,
        total_s: float = math.inf,
        follow_redirects: bool = True,
    ) -> Iterator[httpx2.Response]:
        """An answer of any status whose body is still to be read.

        `timeout_s` bounds the time until its headers are whole, redirects included, and then each pause in the body.
        """
        if not self.permits(service):
            raise Unavailable(ServiceOffline(service.name))
        how = {"params": params, "headers": headers, "json": json, "follow_redirects": follow_redirects}
        try:
            with self._open_session().stream(method, url, timeout_s, total_s, **how) as response:
                yield response
        except (TimeoutError, httpx2.TimeoutException):
            raise Unavailable(ServiceTimedOut(service.name, min(timeout_s, total_s))) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unavailable(ServiceUnreachable(service.name, type(error).__name__)) from None

    def fetch(
        self, service: Service, url: str, *, timeout_s: float = TIMEOUT_S, max_bytes: int = MAX_REPLY_BYTES, **how: Any
    ) -> Reply:
        """A whole answer of any status, within `timeout_s` in all. It takes the options of `stream`."""
        body = bytearray()
        with self.stream(service, url, timeout_s=timeout_s, total_s=timeout_s, **how) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise Unavailable(ReplyTooLarge(service.name, max_bytes))
        return Reply(service, response.status_code, response.headers, bytes(body))

    def close(self) -> None:
        with self._lock:
            if self._session:
                self._session.close()

    def _open_session(self) -> HttpSession:
        with self._lock:
            if not (self._session and self._session.is_open):
                contact = f" ({self._settings.contact})" if self._settings.contact else ""
                self._session = HttpSession(
                    headers={b"User-Agent": f"Thataway/{version('thataway')}{contact}".encode()},
                    # A cookie would link one caller's requests to another's.
                    cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                    transport=self._transport,
                )
            return self._session
