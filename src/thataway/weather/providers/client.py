"""Sends requests to one weather service within its limits, and backs off after it has failed."""

import logging
import math
import random
import threading
import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from thataway.core.cancellation import holding, sleep
from thataway.core.errors import Unavailable
from thataway.core.http import Http, Reply, Service
from thataway.core.notices import Notice
from thataway.core.outages import ServiceOffline
from thataway.core.pacing import await_turn, retry_after_s
from thataway.core.state import Shelf, Store
from thataway.core.text import clean
from thataway.weather.notices import WeatherLimitUsedUp, WeatherPaused, WeatherRequestRefused, WeatherThrottled

TIMEOUT_S = 4.0
QUEUE_FULL_PATIENCE_S = 8.0
"""How long a request is sent again while the service's queue for our address is full."""

_QUEUE_FULL_RETRY_S = (0.1, 0.5)
_MAX_REPLY_BYTES = 2**20
_MAX_REASON_LENGTH = 200
_FIRST_PAUSE_S = 2
_LONGEST_PAUSE_S = 120
_THROTTLED_PAUSE_S = 60
_RATE_LIMIT_PATIENCE_S = 2.0
# The store counts in whole numbers, and a request may weigh a fraction of a call.
_PARTS_OF_A_CALL = 10
_PAUSES = Shelf("weather-pauses-1", max_entries=16)

_log = logging.getLogger(__name__)


class RateLimit(NamedTuple):
    calls: int
    window_s: int
    per: str


class WeatherQuery(NamedTuple):
    params: Mapping[str, str]
    weight: float = 1
    """How many calls the service counts it as."""


class _ErrorBody(BaseModel):
    reason: str


class WeatherClient:
    def __init__(
        self,
        service: Service,
        url: str,
        limits: Sequence[RateLimit],
        slots: threading.Semaphore,
        http: Http,
        store: Store,
    ) -> None:
        """`slots` bounds the requests in flight.

        `limits` go from the shortest window to the longest, so that a refused burst spends none of the day's.
        """
        self.service, self.url = service, url
        self._limits, self._slots, self._http, self._store = limits, slots, http, store
        self._lock = threading.Lock()
        self._pause_s = 0.0
        self._paused_until = 0.0
        self._throttled = WeatherThrottled(service.name)
        self._failure: Notice = self._throttled

    def ask(self, query: WeatherQuery, headers: Mapping[str, str]) -> Reply:
        """A success or a "not modified". Anything else raises Unavailable."""
        name = self.service.name
        if not self._http.permits(self.service):
            raise Unavailable(ServiceOffline(name))
        with holding(self._slots):
            self._check_pause()
            for limit in self._limits:
                self._spend(limit, query.weight)
            try:
                reply = self._fetch(query, headers)
            except Unavailable as error:
                self.note_failure(error.notice)
                raise
            if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
                raise Unavailable(self._pause_all_workers(reply))
        if reply.status == HTTPStatus.BAD_REQUEST:  # No sign that other requests would fail, so no pause.
            raise Unavailable(WeatherRequestRefused(name, _reason(reply, query)))
        if reply.status == HTTPStatus.NON_AUTHORITATIVE_INFORMATION:
            _log.warning("%s is retiring the version of its service that Thataway uses. Upgrade Thataway.", name)
        return reply

    def note_success(self) -> None:
        self._pause_s = 0

    def note_failure(self, failure: Notice) -> None:
        """Each failure in a row doubles the pause. Requests that were under way together count as one."""
        with self._lock:
            if time.time() >= self._paused_until:
                self._pause_s = min(2 * self._pause_s or _FIRST_PAUSE_S, _LONGEST_PAUSE_S)
                self._paused_until, self._failure = time.time() + self._pause_s, failure
                _log.warning("%s It will not be asked for %d s.", failure, self._pause_s)

    def _fetch(self, query: WeatherQuery, headers: Mapping[str, str]) -> Reply:
        """Other workers and programs at our address share Open-Meteo's short queue, which empties within moments."""
        deadline = time.monotonic() + QUEUE_FULL_PATIENCE_S
        how = {"params": query.params, "headers": headers}
        while True:
            reply = self._http.fetch(self.service, self.url, timeout_s=TIMEOUT_S, max_bytes=_MAX_REPLY_BYTES, **how)
            if reply.status != HTTPStatus.TOO_MANY_REQUESTS:
                return reply if reply.status in (HTTPStatus.NOT_MODIFIED, HTTPStatus.BAD_REQUEST) else reply.checked()
            if "concurrent" not in _reason(reply, query).lower():
                return reply
            if time.monotonic() > deadline:
                raise Unavailable(self._throttled)
            sleep(random.uniform(*_QUEUE_FULL_RETRY_S))

    def _pause_all_workers(self, reply: Reply) -> Notice:
        """The limit is on our address or key, so every worker must hold back."""
        pause_s = max(retry_after_s(reply, _THROTTLED_PAUSE_S), _FIRST_PAUSE_S)
        until = time.time() + pause_s
        with self._lock:
            self._paused_until, self._failure = until, self._throttled
        self._store.put(_PAUSES, self.service.name, str(until).encode(), pause_s)
        _log.warning("%s It will not be asked for %d s.", self._throttled, pause_s)
        return WeatherPaused(self._throttled, math.ceil(pause_s))

    def _check_pause(self) -> None:
        throttled_until = float(self._store.get(_PAUSES, self.service.name) or 0)
        if (wait_s := max(self._paused_until, throttled_until) - time.time()) > 0:
            cause = self._throttled if throttled_until > self._paused_until else self._failure
            raise Unavailable(WeatherPaused(cause, math.ceil(wait_s)))

    def _spend(self, limit: RateLimit, weight: float) -> None:
        name = self.service.name
        cost = math.ceil(round(weight * _PARTS_OF_A_CALL, 6))
        budget, parts = f"weather:{name}:{limit.per}", limit.calls * _PARTS_OF_A_CALL
        wait_s = await_turn(self._store, budget, parts, limit.window_s, patience_s=_RATE_LIMIT_PATIENCE_S, cost=cost)
        if wait_s:
            raise Unavailable(WeatherPaused(WeatherLimitUsedUp(name, limit.calls, limit.per), math.ceil(wait_s)))


def _reason(reply: Reply, query: WeatherQuery) -> str:
    """The service's own words for a refusal, cleaned and without our key."""
    try:
        reason = clean(_ErrorBody.model_validate_json(reply.body).reason)
    except ValidationError:
        return f"HTTP status {reply.status}"
    if key := query.params.get("apikey"):
        reason = reason.replace(key, "…")
    return reason[:_MAX_REASON_LENGTH].rstrip(".")
