"""Asks one outside service politely: within its rate limits, and not at all for a while after it has failed."""

import logging
import math
import threading
import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import NamedTuple

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Reply, Service
from thataway.core.pacing import await_turn, retry_after_s
from thataway.core.state import Shelf, Store

TIMEOUT_S = 4.0

_MAX_REPLY_BYTES = 2**20
_FIRST_PAUSE_S = 2
_LONGEST_PAUSE_S = 120
_THROTTLED_PAUSE_S = 60
_LONGEST_QUEUE_S = 2.0
# The store counts in whole numbers, and a request may weigh a fraction of a call.
_PARTS_OF_A_CALL = 10
_PAUSES = Shelf("weather-pauses-1", max_entries=16)

_log = logging.getLogger(__name__)


class RateLimit(NamedTuple):
    calls: int
    window_s: int
    per: str


class Supplier:
    def __init__(self, service: Service, url: str, limits: Sequence[RateLimit], http: Http, store: Store) -> None:
        """`limits` go from the shortest window to the longest, so that a refused burst spends none of the day's."""
        self.service, self.url = service, url
        self._limits, self._http, self._store = limits, http, store
        self._lock = threading.Lock()
        self._pause_s = 0.0
        self._paused_until = 0.0
        self._failure = ""

    def ask(self, params: Mapping[str, str], headers: Mapping[str, str], weight: float) -> Reply:
        """A success, a "not modified", or a "bad request", which is no sign that other requests would fail."""
        name = self.service.name
        if not self._http.permits(self.service):
            raise Unavailable(f"{name} cannot be asked, because Thataway is running with --offline.")
        self._check_pause()
        for limit in self._limits:
            self._spend(limit, weight)
        try:
            reply = self._http.fetch(
                self.service, self.url, params=params, headers=headers, timeout_s=TIMEOUT_S, max_bytes=_MAX_REPLY_BYTES
            )
            if reply.status not in (HTTPStatus.NOT_MODIFIED, HTTPStatus.BAD_REQUEST, HTTPStatus.TOO_MANY_REQUESTS):
                reply.checked()
        except Unavailable as error:
            self.note_failure(str(error))
            raise
        if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise self._throttled(reply)
        if reply.status == HTTPStatus.NON_AUTHORITATIVE_INFORMATION:
            _log.warning("%s is retiring the version of its service that Thataway uses. Upgrade Thataway.", name)
        return reply

    def note_success(self) -> None:
        self._pause_s = 0

    def note_failure(self, failure: str) -> None:
        """Each failure in a row doubles the pause. Requests that were under way together count as one."""
        with self._lock:
            if time.time() >= self._paused_until:
                self._pause_s = min(2 * self._pause_s or _FIRST_PAUSE_S, _LONGEST_PAUSE_S)
                self._paused_until, self._failure = time.time() + self._pause_s, failure
                _log.warning("%s It will not be asked for %d s.", failure, self._pause_s)

    def _throttled(self, reply: Reply) -> Unavailable:
        """The limit is on our address or key, so every worker must hold back."""
        pause_s = max(retry_after_s(reply, _THROTTLED_PAUSE_S), _FIRST_PAUSE_S)
        until = time.time() + pause_s
        with self._lock:
            self._paused_until, self._failure = until, self._too_many
        self._store.put(_PAUSES, self.service.name, str(until).encode(), pause_s)
        _log.warning("%s It will not be asked for %d s.", self._too_many, pause_s)
        return Unavailable(f"{self._too_many} Try again in {pause_s:.0f} s.")

    @property
    def _too_many(self) -> str:
        return f"{self.service.name} is refusing requests as too many (HTTP status 429)."

    def _check_pause(self) -> None:
        throttled_until = float(self._store.get(_PAUSES, self.service.name) or 0)
        until, failure = max((self._paused_until, self._failure), (throttled_until, self._too_many))
        if (wait_s := until - time.time()) > 0:
            raise Unavailable(f"{failure} Try again in {math.ceil(wait_s)} s.")

    def _spend(self, limit: RateLimit, weight: float) -> None:
        budget = f"weather:{self.service.name}:{limit.per}"
        cost = math.ceil(round(weight * _PARTS_OF_A_CALL, 6))
        parts = limit.calls * _PARTS_OF_A_CALL
        if wait_s := await_turn(self._store, budget, parts, limit.window_s, patience_s=_LONGEST_QUEUE_S, cost=cost):
            raise Unavailable(
                f"The limit of {limit.calls:,} calls per {limit.per} to {self.service.name} is used up."
                f" Try again in {math.ceil(wait_s)} s."
            )
