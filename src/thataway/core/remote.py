"""Servers that answer outside installed regions: the user's own, or a public one under its terms."""

import hashlib
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Reply, Service
from thataway.core.outages import PublicServerBusy, PublicServerPaused
from thataway.core.pacing import await_turn, retry_after_s
from thataway.core.settings import Settings
from thataway.core.state import Shelf, Store

TIMEOUT_S = 10.0
MAX_QUEUE_S = 4.0
"""How long a call waits for its turn under a public server's rate limit."""
MAX_CACHED_BYTES = 256 * 2**10

_ANSWERS = Shelf("remote", 2000)
_PAUSES = Shelf("remote-pauses", 16)
_DEFAULT_PAUSE_S = 30

_log = logging.getLogger(__name__)


class PublicInstance(NamedTuple):
    name: str
    url: str
    terms: str
    """What its operator asks of users, with a link. It is logged when `online` selects the server."""
    requests_per_s: float = 1
    headers: Mapping[str, str] | None = None
    """Identification that it wants besides the User-Agent."""
    needs_contact: bool = False
    """Its terms forbid requests that name no contact."""

    def admits(self, settings: Settings) -> bool:
        return bool(settings.contact) or not self.needs_contact


class Remote:
    def __init__(self, service: Service, url: str, public: PublicInstance | None, http: Http, store: Store) -> None:
        self.service = service
        self.public = public
        self._url, self._http, self._store = url, http, store

    def ask(self, path: str, *, params: Mapping[str, Any] | None = None, json: Any = None, keep_s: float) -> Reply:
        """GET, or POST with `json`. A success is JSON and is cached for `keep_s`; a 4xx is returned as it is."""
        request = orjson.dumps([self._url, path, params, json], option=orjson.OPT_SORT_KEYS)
        key = hashlib.sha256(request).hexdigest()
        if keep_s and (body := self._store.get(_ANSWERS, key)) is not None:
            return Reply(self.service, HTTPStatus.OK, {}, body)
        if self.public:
            self._wait_for_turn(self.public)
        reply = self._http.fetch(
            self.service,
            self._url + path,
            method="GET" if json is None else "POST",
            params=params,
            json=json,
            headers=self.public.headers if self.public else None,
            timeout_s=TIMEOUT_S,
        )
        if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
            self._store.put(_PAUSES, self._url, b"paused", max(1, retry_after_s(reply, _DEFAULT_PAUSE_S)))
        elif HTTPStatus.BAD_REQUEST <= reply.status < HTTPStatus.INTERNAL_SERVER_ERROR:
            return reply
        reply.checked().json()
        if keep_s and len(reply.body) <= MAX_CACHED_BYTES:
            self._store.put(_ANSWERS, key, reply.body, keep_s)
        return reply

    def _wait_for_turn(self, public: PublicInstance) -> None:
        if self._store.get(_PAUSES, public.url):
            raise Unavailable(PublicServerPaused(public.name))
        if await_turn(self._store, f"remote:{public.url}", 1, 1 / public.requests_per_s, patience_s=MAX_QUEUE_S):
            raise Unavailable(PublicServerBusy(public.name, public.requests_per_s))


def open_remote(
    name: str, user_url: str | None, public: PublicInstance, settings: Settings, http: Http, store: Store
) -> Remote | None:
    """The user's own server if they set one, else the public one under `online`, else none."""
    if user_url:
        return Remote(Service(f"Your {name} server", user_set=True), user_url, None, http, store)
    if not settings.online or settings.offline:
        return None
    if not public.admits(settings):
        _log.warning("%s is not asked, because it requires a contact. Set --contact to use it.", public.name)
        return None
    _log.warning("Outside installed regions, requests go to %s. %s", public.name, public.terms)
    return Remote(Service(public.name), public.url, public, http, store)
