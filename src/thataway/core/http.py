"""The one HTTP client. It enforces `offline`, names us to the other side, and bounds time and size."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from thataway.core.errors import Unavailable
from thataway.core.imports import import_lock
from thataway.core.outages import (
    ReplyNotJson,
    ReplyTooLarge,
    ServiceErrorStatus,
    ServiceOffline,
)
from thataway.core.settings import Settings

if TYPE_CHECKING:
    import httpx2

    from thataway.core.http_session import HttpSession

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
    headers: Mapping[str, str]
    body: bytes

    def checked(self) -> Reply:
        """This reply, if it is a success."""
        if not HTTPStatus.OK <= self.status < HTTPStatus.MULTIPLE_CHOICES:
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
        with self._open_session().stream(service.name, method, url, timeout_s, total_s, **how) as response:
            yield response

    def fetch(
        self, service: Service, url: str, *, timeout_s: float = TIMEOUT_S, max_bytes: int = MAX_REPLY_BYTES, **how: Any
    ) -> Reply:
        """A whole answer of any status, by default within `timeout_s` in all. It takes the options of `stream`."""
        body = bytearray()
        how.setdefault("total_s", timeout_s)
        with self.stream(service, url, timeout_s=timeout_s, **how) as response:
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
                with import_lock():  # The client is slow to import, and many commands make no request.
                    from thataway.core.http_session import HttpSession

                self._session = HttpSession(self._settings.contact, self._transport)
            return self._session
