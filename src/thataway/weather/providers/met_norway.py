"""Forecasts from MET Norway's Locationforecast: hourly for about two days, then in steps of six hours."""

import re
import threading
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pydantic import AliasPath, AwareDatetime, BaseModel, Field

from thataway.core.geo import Point
from thataway.core.http import Http, Service
from thataway.core.place import Credit
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.weather.conditions import SkyCondition
from thataway.weather.derived import KMH_PER_METRE_A_SECOND, apparent_temperature
from thataway.weather.periods import HOUR_S, unix_time
from thataway.weather.providers import bounds
from thataway.weather.providers.bounds import Bounds
from thataway.weather.providers.cache import ResponseCache
from thataway.weather.providers.client import RateLimit, WeatherClient, WeatherQuery
from thataway.weather.report import AirState
from thataway.weather.series import Samples, Spans
from thataway.weather.timeline import Timeline

CREDIT = Credit("MET Norway", "https://api.met.no/doc/License")

_PUBLIC_URL = "https://api.met.no"
_PATH = "/weatherapi/locationforecast/2.0/complete"
# Its limit of 20 a second is for all installations of a program together.
_LIMITS = (RateLimit(5, 1, "second"),)
_MAX_IN_FLIGHT = 8
_LONG_STEP_S = 6 * HOUR_S
_CLEAR_SKY_BELOW_PERCENT = 20

_DRY_SYMBOLS = {
    "clearsky": SkyCondition.CLEAR,
    "fair": SkyCondition.MOSTLY_CLEAR,
    "partlycloudy": SkyCondition.PARTLY_CLOUDY,
    "cloudy": SkyCondition.CLOUDY,
    "fog": SkyCondition.FOG,
}
# Two of the service's own symbols are misspelt with "lights".
_WET_SYMBOL = re.compile(r"(light|heavy|)s?(rain|sleet|snow)(showers|)(andthunder|)")
_STRENGTHS = ("light", "", "heavy")
_WET_CONDITIONS = {
    "rain": (SkyCondition.LIGHT_RAIN, SkyCondition.RAIN, SkyCondition.HEAVY_RAIN),
    "rainshowers": (SkyCondition.LIGHT_SHOWERS, SkyCondition.SHOWERS, SkyCondition.HEAVY_SHOWERS),
    "snow": (SkyCondition.LIGHT_SNOW, SkyCondition.SNOW, SkyCondition.HEAVY_SNOW),
    "snowshowers": (SkyCondition.LIGHT_SNOW_SHOWERS, SkyCondition.SNOW_SHOWERS, SkyCondition.HEAVY_SNOW_SHOWERS),
}


class MetNorway:
    def __init__(self, settings: Settings, http: Http, store: Store) -> None:
        service = Service(CREDIT.name, user_set=bool(settings.met_norway_url))
        url = (settings.met_norway_url or _PUBLIC_URL) + _PATH
        client = WeatherClient(service, url, _LIMITS, threading.Semaphore(_MAX_IN_FLIGHT), http, store)
        self.cache = ResponseCache(client, parse, store)

    def query(self, point: Point) -> WeatherQuery:
        return WeatherQuery({"lat": f"{point.lat:g}", "lon": f"{point.lng:g}"})


class _Outlook(BaseModel):
    symbol: str = Field("", validation_alias=AliasPath("summary", "symbol_code"))
    details: dict[str, float | None] = {}

    def value(self, name: str, limits: Bounds) -> float | None:
        return limits.checked(self.details.get(name))


class _Entry(BaseModel):
    time: AwareDatetime
    instant: dict[str, float | None] = Field({}, validation_alias=AliasPath("data", "instant", "details"))
    next_hour: _Outlook | None = Field(None, validation_alias=AliasPath("data", "next_1_hours"))
    next_six_hours: _Outlook | None = Field(None, validation_alias=AliasPath("data", "next_6_hours"))

    def kmh(self, name: str) -> float | None:
        speed = self.instant.get(name)
        return None if speed is None else bounds.WIND_KMH.checked(speed * KMH_PER_METRE_A_SECOND)


class _Response(BaseModel):
    entries: list[_Entry] = Field(validation_alias=AliasPath("properties", "timeseries"))


class _Step(NamedTuple):
    start: int
    end: int
    entry: _Entry
    outlook: _Outlook


def parse(body: str) -> Timeline:
    entries = _Response.model_validate_json(body).entries
    times = [unix_time(entry.time) for entry in entries]
    if any(later <= earlier for earlier, later in pairwise(times)):
        raise ValueError("the times are not in order")
    steps = list(_steps(times, entries))
    readings = [_reading(entry) for entry in entries]

    def spans(value_of: Callable[[_Step], float | None]) -> Spans:
        return Spans((step.start, step.end, value_of(step)) for step in steps)

    def outlooks(name: str, limits: Bounds) -> Spans:
        return spans(lambda step: step.outlook.value(name, limits))

    temperatures = zip(times, (entry.instant.get("air_temperature") for entry in entries), strict=True)
    return Timeline(
        credit=CREDIT,
        steps=spans(lambda _: 0),
        readings={
            name: Samples(zip(times, (getattr(reading, name) for reading in readings), strict=True))
            for name in AirState._fields
        },
        conditions=spans(lambda step: condition_of(step.outlook.symbol)),
        precipitation=outlooks("precipitation_amount", bounds.PRECIPITATION_MM),
        snow=spans(_snow),
        precipitation_chance=outlooks("probability_of_precipitation", bounds.PERCENT),
        thunder_chance=outlooks("probability_of_thunder", bounds.PERCENT),
        gusts=spans(lambda step: step.entry.kmh("wind_speed_of_gust")),
        highs=outlooks("air_temperature_max", bounds.TEMPERATURE_C),
        lows=outlooks("air_temperature_min", bounds.TEMPERATURE_C),
        implausible_at=tuple(moment for moment, value in temperatures if bounds.TEMPERATURE_C.rejects(value)),
    )


def _steps(times: list[int], entries: list[_Entry]) -> Iterator[_Step]:
    """Consecutive steps: hourly where there are any, else of six hours. Each begins at its entry's time."""
    reached = 0
    for start, entry in zip(times, entries, strict=True):
        outlook = entry.next_hour or entry.next_six_hours
        if outlook and start >= reached:
            reached = start + (HOUR_S if entry.next_hour else _LONG_STEP_S)
            yield _Step(start, reached, entry, outlook)


def _reading(entry: _Entry) -> AirState:
    sent = entry.instant.get
    temperature = bounds.TEMPERATURE_C.checked(sent("air_temperature"))
    humidity = bounds.PERCENT.checked(sent("relative_humidity"))
    cloud_cover = bounds.PERCENT.checked(sent("cloud_area_fraction"))
    wind_speed = entry.kmh("wind_speed")
    # It forecasts UV for a clear sky only, which would overstate it under clouds.
    clear_sky_uv = bounds.UV_INDEX.checked(sent("ultraviolet_index_clear_sky"))
    is_clear = cloud_cover is not None and cloud_cover < _CLEAR_SKY_BELOW_PERCENT
    return AirState(
        temperature=temperature,
        feels_like=apparent_temperature(temperature, humidity, wind_speed),
        humidity=humidity,
        pressure=bounds.PRESSURE_HPA.checked(sent("air_pressure_at_sea_level")),
        cloud_cover=cloud_cover,
        uv_index=clear_sky_uv if is_clear or clear_sky_uv == 0 else None,
        wind_speed=wind_speed,
        wind_bearing=bounds.BEARING.checked(sent("wind_from_direction")),
    )


def _snow(step: _Step) -> float | None:
    """Only the symbol tells snow from rain, and it does not say how sleet divides."""
    amount = step.outlook.value("precipitation_amount", bounds.PRECIPITATION_MM)
    symbol = step.outlook.symbol
    if not amount or "snow" in symbol:
        return amount
    return 0 if "rain" in symbol else None


def condition_of(symbol: str) -> SkyCondition | None:
    name = symbol.partition("_")[0]
    wet = _WET_SYMBOL.fullmatch(name)
    if not wet:
        return _DRY_SYMBOLS.get(name)
    strength, kind, showers, thunder = wet.groups()
    if thunder:
        return SkyCondition.HEAVY_THUNDERSTORM if strength == "heavy" else SkyCondition.THUNDERSTORM
    return (
        SkyCondition.RAIN_AND_SNOW if kind == "sleet" else _WET_CONDITIONS[kind + showers][_STRENGTHS.index(strength)]
    )
