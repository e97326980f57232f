"""Open-Meteo's requests and responses, which its forecast and air quality APIs share."""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from thataway.core.geo import Point
from thataway.core.http import Http, Service
from thataway.core.place import Credit
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.weather.derived import KM_PER_MILE, KMH_PER_METRE_A_SECOND, MM_PER_INCH, celsius
from thataway.weather.periods import HOUR_S, MINUTE_S, unix_time
from thataway.weather.providers.bounds import Bounds
from thataway.weather.providers.client import RateLimit, WeatherClient, WeatherQuery
from thataway.weather.terms import OPEN_METEO_HOST, open_meteo_is_free

CREDIT = Credit("Open-Meteo", "https://open-meteo.com/")

_DAY_S = 24 * HOUR_S
_FREE_LIMITS = (
    RateLimit(600, MINUTE_S, "minute"),
    RateLimit(5_000, HOUR_S, "hour"),
    RateLimit(10_000, _DAY_S, "day"),
    RateLimit(300_000, 31 * _DAY_S, "month"),
)
# The free service runs one request an address and queues a few more. The wait there counts against our time-out.
_MAX_IN_FLIGHT_FREE = 2
_MAX_IN_FLIGHT_OWN = 4
_MAX_IN_FLIGHT_SUBSCRIBED = 16
_VARIABLES_PER_CALL = 10
_DAYS_PER_CALL = 14
# We ask for the default units, but believe the answer's own labels. Lengths become millimetres.
_TO_METRIC: dict[str, Callable[[float], float]] = {
    "°F": celsius,
    "mp/h": lambda speed: speed * KM_PER_MILE,
    "m/s": lambda speed: speed * KMH_PER_METRE_A_SECOND,
    "kn": lambda speed: speed * 1.852,
    "inch": lambda length: length * MM_PER_INCH,
}


class OpenMeteoApi:
    """The free service, a subscription or the user's own instance, as the settings choose."""

    def __init__(self, settings: Settings, http: Http, store: Store) -> None:
        self._http, self._store = http, store
        self._key, own = settings.open_meteo_api_key, settings.open_meteo_url
        self._service = Service(CREDIT.name, user_set=bool(own))
        self._base = own or f"https://{'customer-' if self._key else ''}{OPEN_METEO_HOST}"
        is_free = open_meteo_is_free(settings)
        self._limits = _FREE_LIMITS if is_free else ()
        in_flight = _MAX_IN_FLIGHT_FREE if is_free else _MAX_IN_FLIGHT_SUBSCRIBED if self._key else _MAX_IN_FLIGHT_OWN
        self._slots = threading.Semaphore(in_flight)

    def client(self, path: str, *, subdomain: str = "") -> WeatherClient:
        """Open-Meteo's own servers have a host for each product; a self-hosted instance has one for all."""
        url = self._base.replace(OPEN_METEO_HOST, subdomain + OPEN_METEO_HOST) + path
        return WeatherClient(self._service, url, self._limits, self._slots, self._http, self._store)

    def query(
        self, point: Point, first: date, last: date, hourly: Sequence[str], current: Sequence[str] = ()
    ) -> WeatherQuery:
        """In UTC: in a named zone, Open-Meteo applies one offset to the whole answer, across any clock change."""
        params = {
            "latitude": f"{point.lat:g}",
            "longitude": f"{point.lng:g}",
            "timezone": "GMT",
            "start_date": first.isoformat(),
            "end_date": last.isoformat(),
            "hourly": ",".join(hourly),
            "current": ",".join(current),
            "apikey": self._key,
        }
        days = (last - first).days + 1
        weight = max(1, (len(hourly) + len(current)) / _VARIABLES_PER_CALL * max(1, days / _DAYS_PER_CALL))
        return WeatherQuery({name: value for name, value in params.items() if value}, weight)


def utc_day(moment: float) -> date:
    return datetime.fromtimestamp(moment, UTC).date()


class _Hours(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, list[float | None]]
    time: list[datetime]


class _Present(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float | None]
    time: datetime


class OpenMeteoResponse(BaseModel):
    """A variable that the response lacks reads as unknown throughout."""

    utc_offset_seconds: Annotated[int, Field(gt=-_DAY_S, lt=_DAY_S)] = 0
    hourly: _Hours
    hourly_units: dict[str, str] = {}
    current: _Present | None = None
    current_units: dict[str, str] = {}

    @model_validator(mode="after")
    def _check_column_lengths(self) -> Self:
        if any(len(column) != len(self.hourly.time) for column in self.hourly.__pydantic_extra__.values()):
            raise ValueError("a column does not have one value for each time")
        return self

    def times(self) -> list[int]:
        times = [self.moment(time) for time in self.hourly.time]
        if any(later - earlier < HOUR_S for earlier, later in pairwise(times)):
            raise ValueError("the times are not hours in order")
        return times

    def moment(self, time: datetime) -> int:
        return unix_time(time) if time.tzinfo else unix_time(time.replace(tzinfo=UTC)) - self.utc_offset_seconds

    def raw(self, variable: str) -> list[float | None]:
        values = self.hourly.__pydantic_extra__.get(variable) or [None] * len(self.hourly.time)
        convert = _TO_METRIC.get(self.hourly_units.get(variable, ""), float)
        return [None if value is None else convert(value) for value in values]

    def column(self, variable: str, bounds: Bounds) -> list[float | None]:
        return [bounds.checked(value) for value in self.raw(variable)]

    def present(self, variable: str) -> float | None:
        value = self.current.__pydantic_extra__.get(variable) if self.current else None
        return None if value is None else _TO_METRIC.get(self.current_units.get(variable, ""), float)(value)
