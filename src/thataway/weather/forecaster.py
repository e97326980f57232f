"""The face of the weather domain: chooses among the services, and falls back when one fails."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.weather import terms
from thataway.weather.air_quality import AIR_HORIZON, AirQuality, Index, assess
from thataway.weather.atmosphere import Atmosphere
from thataway.weather.cache import Cache, Order
from thataway.weather.met_norway import MetNorway
from thataway.weather.open_meteo import OpenMeteo
from thataway.weather.periods import MINUTE_S, WEATHER_HORIZON, Period, PeriodKind, RequestedTime
from thataway.weather.pollen import POLLEN_HORIZON, POLLEN_VARIABLES, Pollen, count
from thataway.weather.report import Forecast
from thataway.weather.sky import sky_of_day
from thataway.weather.summary import summarise
from thataway.weather.timeline import Timeline

# About 1 km: as fine as the models are, and too coarse to tell a service which house is meant.
_POSITION_DECIMALS = 2


class _Source(Protocol):
    cache: Cache[Timeline]

    def order(self, point: Point) -> Order: ...


class Forecaster:
    def __init__(self, settings: Settings, clock: Clock, http: Http, store: Store) -> None:
        self._sources = _sources(settings, clock, http, store)
        self._atmosphere = Atmosphere(settings, http, store)
        self._way_out = terms.way_out(settings)
        # Runs with different frozen clocks ask for different days, and may share one store.
        self._era = f" {clock.now():%Y-%m-%dT%H}" if clock.frozen_at else ""

    def weather(self, point: Point, when: RequestedTime) -> Forecast:
        period = when.period(WEATHER_HORIZON)
        if not self._sources:
            raise FailedPrecondition(f"This server's weather is not set up. {terms.CONTACT_NEEDED}")
        failures: list[str] = []
        lacking = None
        for forecast in self._forecasts(_coarse(point), period, failures):
            if forecast.weather.has_temperature:
                return forecast
            lacking = lacking or forecast
        if lacking is None:
            raise Unavailable(" ".join(["No forecast is available.", *failures, self._way_out]).strip())
        return lacking._replace(notices=(*lacking.notices, f"{lacking.credit.name} has no temperature for that time."))

    def air_quality(self, point: Point, when: RequestedTime, index: Index) -> AirQuality:
        period = when.period(AIR_HORIZON)
        return assess(self._atmosphere.series(_coarse(point), period, index.variables), index, period)

    def pollen(self, point: Point, when: RequestedTime) -> Pollen:
        """Always for the whole day, because the scale grades daily means."""
        period = when.whole_day().period(POLLEN_HORIZON)
        return count(self._atmosphere.series(_coarse(point), period, POLLEN_VARIABLES), period)

    def _forecasts(self, point: Point, period: Period, failures: list[str]) -> Iterator[Forecast]:
        """Best first: what each service says now, then what each said last. Adds to `failures` as it goes."""
        key = f"{point}{self._era}"
        for source in self._sources:
            try:
                yield _forecast(source.cache.fresh(key, partial(source.order, point)), point, period)
            except Unavailable as error:
                failures.append(str(error))
        for source in self._sources:
            with suppress(Unavailable):
                if edition := source.cache.last(key):
                    minutes = (time.time() - edition.fetched) / MINUTE_S
                    notice = f"No newer forecast could be had, so this one is {minutes:.0f} minutes old."
                    yield _forecast(edition.content, point, period, notice)


def _sources(settings: Settings, clock: Clock, http: Http, store: Store) -> Sequence[_Source]:
    if settings.weather_service == "met-norway":
        return [MetNorway(settings, http, store)] if terms.may_ask_met_norway(settings) else []
    first = OpenMeteo(settings, clock, http, store)
    return [first, MetNorway(settings, http, store)] if terms.fails_over(settings) else [first]


def _forecast(timeline: Timeline, point: Point, period: Period, *notices: str) -> Forecast:
    weather = summarise(timeline, period)
    sky = sky_of_day(point, period.start, period.end) if period.scope is PeriodKind.DAY else None
    return Forecast(period, weather, sky, timeline.credit, (*weather.notices, *notices))


def _coarse(point: Point) -> Point:
    # Adding zero turns -0.0 into 0.0, so that one cell has one key.
    return Point(round(point.lat, _POSITION_DECIMALS) + 0.0, round(point.lng, _POSITION_DECIMALS) + 0.0)
