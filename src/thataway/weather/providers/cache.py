"""Keeps services' answers, in process and in the shared store, and merges concurrent misses into one request."""

import hashlib
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from email.utils import formatdate, parsedate_to_datetime
from http import HTTPStatus
from typing import NamedTuple

import orjson
from cachetools import LRUCache

from thataway.core.cancellation import result_of
from thataway.core.errors import Unavailable
from thataway.core.http import Reply
from thataway.core.state import Shelf, Store
from thataway.core.text import clean
from thataway.weather import notices
from thataway.weather.periods import HOUR_S, MINUTE_S
from thataway.weather.providers.client import WeatherClient, WeatherQuery

_USABLE_FOR_S = 6 * HOUR_S
"""How long an answer is kept, to be revalidated, and to be used while no service answers."""

_KEPT_IN_PROCESS = 256
_DEFAULT_FRESH_S = 15 * MINUTE_S
_LEAST_FRESH_S = 1
# An entry is zlib over a JSON array of a StoredResponse's fields. Another layout needs another shelf name.
_ANSWERS = Shelf("weather-answers-1", max_entries=5000)


class StoredResponse(NamedTuple):
    fetched: float
    expires: float
    last_modified: str
    body: str


class ParsedResponse[Parsed](NamedTuple):
    fetched: float
    expires: float
    content: Parsed


class ResponseCache[Parsed]:
    """Expiry follows the machine's clock, as the services' limits do, even when ours is frozen."""

    def __init__(self, client: WeatherClient, parse: Callable[[str], Parsed], store: Store) -> None:
        """`parse` raises ValueError for an answer that it cannot read."""
        self._client, self._parse, self._store = client, parse, store
        self._lock = threading.Lock()
        self._kept: LRUCache[str, ParsedResponse[Parsed]] = LRUCache(_KEPT_IN_PROCESS)
        self._pending: dict[str, Future[ParsedResponse[Parsed] | None]] = {}

    def fresh(self, key: str, query: Callable[[], WeatherQuery]) -> Parsed:
        """An answer that has not expired. Raises Unavailable."""
        while True:
            with self._lock:
                kept = self._kept.get(key)
                if kept and time.time() < kept.expires:
                    return kept.content
                mine: Future[ParsedResponse[Parsed] | None] = Future()
                pending = self._pending.setdefault(key, mine)
            if pending is mine:
                self._settle(key, query, mine)
            if parsed := result_of(pending):
                return parsed.content

    def last(self, key: str) -> ParsedResponse[Parsed] | None:
        """The latest answer that is still usable, expired or not. It makes no request."""
        oldest = time.time() - _USABLE_FOR_S
        with self._lock:
            kept = self._kept.get(key)
        if kept and kept.fetched > oldest:
            return kept
        stored = self._stored(key)
        return self._read(stored) if stored and stored.fetched > oldest else None

    def _settle(
        self, key: str, query: Callable[[], WeatherQuery], pending: Future[ParsedResponse[Parsed] | None]
    ) -> None:
        """Gives the waiters the answer or the error. If this call is cancelled they get None, and one takes over."""
        try:
            try:
                parsed = self._load(key, query)
                with self._lock:
                    self._kept[key] = parsed
            finally:
                with self._lock:
                    del self._pending[key]
            pending.set_result(parsed)
        except Exception as error:
            pending.set_exception(error)
        finally:
            if not pending.done():
                pending.set_result(None)

    def _load(self, key: str, query: Callable[[], WeatherQuery]) -> ParsedResponse[Parsed]:
        old = self._stored(key)
        if old and time.time() < old.expires:
            return self._read(old)
        stored = self._download(query(), old)
        try:
            parsed = self._read(stored)
        except Unavailable as error:
            self._client.note_failure(error.notice)
            raise
        self._client.note_success()
        self._store.put(_ANSWERS, self._shared(key), zlib.compress(orjson.dumps(tuple(stored))), _USABLE_FOR_S)
        return parsed

    def _download(self, query: WeatherQuery, old: StoredResponse | None) -> StoredResponse:
        headers = {"If-Modified-Since": old.last_modified} if old and old.last_modified else {}
        reply = self._client.ask(query, headers)
        now = time.time()
        expires = now + _fresh_for_s(reply)
        if old and reply.status == HTTPStatus.NOT_MODIFIED:
            return old._replace(fetched=now, expires=expires)
        modified = clean(reply.headers.get("Last-Modified", ""))
        return StoredResponse(now, expires, modified if modified.isascii() else "", reply.body.decode(errors="replace"))

    def _read(self, stored: StoredResponse) -> ParsedResponse[Parsed]:
        try:
            return ParsedResponse(stored.fetched, stored.expires, self._parse(stored.body))
        except ValueError:
            raise Unavailable(notices.NotAForecast(self._client.service.name)) from None

    def _stored(self, key: str) -> StoredResponse | None:
        packed = self._store.get(_ANSWERS, self._shared(key))
        return StoredResponse(*orjson.loads(zlib.decompress(packed))) if packed else None

    def _shared(self, key: str) -> str:
        """Hashed, because a URL may hold a password."""
        return hashlib.sha256(f"{self._client.url} {key}".encode()).hexdigest()


def _fresh_for_s(reply: Reply) -> float:
    """How long an answer stays fresh. It is measured on the service's clock, in case ours is wrong."""
    try:
        dates = reply.headers["Expires"], reply.headers.get("Date") or formatdate(usegmt=True)
        expires, sent = (parsedate_to_datetime(date).timestamp() for date in dates)
    except (KeyError, ValueError, OverflowError):
        return _DEFAULT_FRESH_S
    return min(max(expires - sent, _LEAST_FRESH_S), _USABLE_FOR_S)
