"""The weather domain's entry point. It chooses among the services, and falls back when one fails."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.notices import Notice
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.weather import notices, terms
from thataway.weather.air_quality import AIR_HORIZON, AirQuality, AirQualityScale, assess
from thataway.weather.almanac import almanac_of_day
from thataway.weather.periods import MINUTE_S, WEATHER_HORIZON, Period, PeriodKind, RequestedTime
from thataway.weather.pollen import POLLEN_HORIZON, POLLEN_VARIABLES, Pollen, count
from thataway.weather.providers.cache import ResponseCache
from thataway.weather.providers.client import WeatherQuery
from thataway.weather.providers.met_norway import MetNorway
from thataway.weather.providers.open_meteo import OpenMeteo
from thataway.weather.providers.open_meteo_air import OpenMeteoAir
from thataway.weather.providers.open_meteo_api import OpenMeteoApi
from thataway.weather.report import Forecast
from thataway.weather.series import Samples
from thataway.weather.summary import summarise
from thataway.weather.timeline import Timeline

# About 1 km: as fine as the models are, and too coarse to tell a service which house is meant.
_POSITION_DECIMALS = 2


class _Source(Protocol):
    cache: ResponseCache[Timeline]

    def query(self, point: Point) -> WeatherQuery: ...


class Forecaster:
    def __init__(self, settings: Settings, clock: Clock, http: Http, store: Store) -> None:
        open_meteo = OpenMeteoApi(settings, http, store)
        self._sources = _sources(settings, OpenMeteo(open_meteo, clock, store), MetNorway(settings, http, store))
        self._atmosphere = OpenMeteoAir(open_meteo, store) if terms.may_ask_open_meteo(settings) else None
        self._remedy = terms.remedy(settings)
        # Runs with different frozen clocks ask for different days, and may share one store.
        self._frozen_hour = f" {clock.now():%Y-%m-%dT%H}" if clock.frozen_at else ""

    def weather(self, point: Point, when: RequestedTime) -> Forecast:
        period = when.period(WEATHER_HORIZON)
        if not self._sources:
            raise FailedPrecondition(notices.WeatherNotSetUp())
        failures: list[Notice] = []
        lacking = None
        for forecast in self._forecasts(_coarse(point), period, failures):
            if forecast.weather.has_temperature:
                return forecast
            lacking = lacking or forecast
        if lacking is None:
            raise Unavailable(notices.NoForecast(tuple(failures), self._remedy))
        return lacking._replace(notices=(*lacking.notices, notices.NoTemperature(lacking.credit.name)))

    def air_quality(self, point: Point, when: RequestedTime, index: AirQualityScale) -> AirQuality:
        period = when.period(AIR_HORIZON)
        return assess(self._air_series(point, period, index.variables), index, period)

    def pollen(self, point: Point, when: RequestedTime) -> Pollen:
        """Always for the whole day, because the scale grades daily means."""
        period = when.whole_day().period(POLLEN_HORIZON)
        return count(self._air_series(point, period, POLLEN_VARIABLES), period)

    def _air_series(self, point: Point, period: Period, variables: Sequence[str]) -> Mapping[str, Samples]:
        if not self._atmosphere:
            raise FailedPrecondition(notices.AirNeedsOpenMeteo())
        return self._atmosphere.series(_coarse(point), period, variables)

    def _forecasts(self, point: Point, period: Period, failures: list[Notice]) -> Iterator[Forecast]:
        """Best first: each service's fresh forecast, then each one's stale one. Adds to `failures` as it goes."""
        key = f"{point}{self._frozen_hour}"
        for source in self._sources:
            try:
                yield _forecast(source.cache.fresh(key, partial(source.query, point)), point, period)
            except Unavailable as error:
                failures.append(error.notice)
        for source in self._sources:
            with suppress(Unavailable):
                if edition := source.cache.last(key):
                    minutes = (time.time() - edition.fetched) / MINUTE_S
                    yield _forecast(edition.content, point, period, notices.StaleForecast(minutes))


def _sources(settings: Settings, open_meteo: _Source, met_norway: _Source) -> Sequence[_Source]:
    if settings.weather_service == "met-norway":
        return [met_norway] if terms.may_ask_met_norway(settings) else []
    return [open_meteo, met_norway] if terms.fails_over(settings) else [open_meteo]


def _forecast(timeline: Timeline, point: Point, period: Period, *caveats: Notice) -> Forecast:
    weather = summarise(timeline, period)
    almanac = almanac_of_day(point, period.start, period.end) if period.kind is PeriodKind.DAY else None
    return Forecast(period, weather, almanac, timeline.credit, (*weather.notices, *caveats))


def _coarse(point: Point) -> Point:
    # Adding zero turns -0.0 into 0.0, so that one cell has one key.
    return Point(round(point.lat, _POSITION_DECIMALS) + 0.0, round(point.lng, _POSITION_DECIMALS) + 0.0)
