"""Forecasts from Open-Meteo: its free service, a subscription, or the user's own instance."""

from collections.abc import Iterable
from itertools import pairwise

from thataway.core.clock import Clock
from thataway.core.geo import Point
from thataway.core.state import Store
from thataway.weather.conditions import SkyCondition
from thataway.weather.derived import thunder_chance
from thataway.weather.periods import HOUR_S, WEATHER_HORIZON
from thataway.weather.providers import bounds
from thataway.weather.providers.cache import ResponseCache
from thataway.weather.providers.client import WeatherQuery
from thataway.weather.providers.open_meteo_api import CREDIT, OpenMeteoApi, OpenMeteoResponse, utc_day
from thataway.weather.report import AirState
from thataway.weather.series import Samples, Spans
from thataway.weather.timeline import Nowcast, Timeline

_READINGS = {
    "temperature": ("temperature_2m", bounds.TEMPERATURE_C),
    "feels_like": ("apparent_temperature", bounds.FEELS_LIKE_C),
    "humidity": ("relative_humidity_2m", bounds.PERCENT),
    "pressure": ("pressure_msl", bounds.PRESSURE_HPA),
    "cloud_cover": ("cloud_cover", bounds.PERCENT),
    "uv_index": ("uv_index", bounds.UV_INDEX),
    "wind_speed": ("wind_speed_10m", bounds.WIND_KMH),
    "wind_bearing": ("wind_direction_10m", bounds.BEARING),
}
_HOURLY = (
    *(variable for variable, _ in _READINGS.values()),
    *("weather_code", "wind_gusts_10m", "precipitation", "snowfall", "precipitation_probability", "cape"),
)
# Every variable counts against the limits, so the present has only those that change within an hour.
_CURRENT = (
    *("temperature_2m", "apparent_temperature", "relative_humidity_2m", "cloud_cover"),
    *("wind_speed_10m", "wind_direction_10m", "wind_gusts_10m", "weather_code"),
)
# Room for a day of 25 hours, for the row that closes the last hour, and for the time spent in the cache.
_MARGIN_S = 3 * HOUR_S
_SNOW_CM_PER_MM_OF_WATER = 0.7
_CM_PER_MM = 0.1

_WMO_CODES: dict[float | None, SkyCondition] = {
    0: SkyCondition.CLEAR,
    1: SkyCondition.MOSTLY_CLEAR,
    2: SkyCondition.PARTLY_CLOUDY,
    3: SkyCondition.CLOUDY,
    **dict.fromkeys((45, 48), SkyCondition.FOG),
    **dict.fromkeys((51, 53, 55), SkyCondition.DRIZZLE),
    **dict.fromkeys((56, 57, 66, 67), SkyCondition.FREEZING_RAIN),
    61: SkyCondition.LIGHT_RAIN,
    63: SkyCondition.RAIN,
    65: SkyCondition.HEAVY_RAIN,
    **dict.fromkeys((71, 77), SkyCondition.LIGHT_SNOW),
    73: SkyCondition.SNOW,
    75: SkyCondition.HEAVY_SNOW,
    80: SkyCondition.LIGHT_SHOWERS,
    81: SkyCondition.SHOWERS,
    82: SkyCondition.HEAVY_SHOWERS,
    85: SkyCondition.LIGHT_SNOW_SHOWERS,
    86: SkyCondition.HEAVY_SNOW_SHOWERS,
    95: SkyCondition.THUNDERSTORM,
    **dict.fromkeys((96, 97, 99), SkyCondition.HEAVY_THUNDERSTORM),
}


class OpenMeteo:
    """One request holds every hour and day that a caller may ask for."""

    def __init__(self, api: OpenMeteoApi, clock: Clock, store: Store) -> None:
        self._api, self._clock = api, clock
        self.cache = ResponseCache(api.client("/v1/forecast"), parse, store)

    def query(self, point: Point) -> WeatherQuery:
        now = self._clock.now().timestamp()
        first = utc_day(now - WEATHER_HORIZON.hours_back * HOUR_S - _MARGIN_S)
        last = utc_day(now + (WEATHER_HORIZON.days_ahead + 1) * 24 * HOUR_S + _MARGIN_S)
        return self._api.query(point, first, last, _HOURLY, _CURRENT)


def parse(body: str) -> Timeline:
    table = OpenMeteoResponse.model_validate_json(body)
    times = table.times()

    def past_hours(values: Iterable[float | None]) -> Spans:
        """A sum, a probability and a gust belong to the hour that ends at their row's time."""
        return Spans((end - HOUR_S, end, value) for end, value in zip(times, values, strict=True))

    conditions = _conditions(table)
    amounts = table.column("precipitation", bounds.PRECIPITATION_MM)
    chances = table.column("precipitation_probability", bounds.PERCENT)
    temperatures = zip(times, table.raw("temperature_2m"), strict=True)
    return Timeline(
        credit=CREDIT,
        steps=Spans((start, end, 0) for start, end in pairwise(times)),
        readings={name: Samples(zip(times, table.column(*column), strict=True)) for name, column in _READINGS.items()},
        conditions=past_hours(conditions),
        precipitation=past_hours(amounts),
        snow=past_hours(_snow_as_water(table, amounts)),
        precipitation_chance=past_hours(chances),
        thunder_chance=past_hours(map(thunder_chance, conditions, chances, table.column("cape", bounds.CAPE_J_PER_KG))),
        gusts=past_hours(table.column("wind_gusts_10m", bounds.WIND_KMH)),
        nowcast=_nowcast(table),
        implausible_at=tuple(moment for moment, value in temperatures if bounds.TEMPERATURE_C.rejects(value)),
    )


def _conditions(table: OpenMeteoResponse) -> list[SkyCondition | None]:
    """The condition of the hour that ends at each row.

    A weather code gives that hour's precipitation, but the cloud at the row's own time.
    """
    codes = [_WMO_CODES.get(code) for code in table.raw("weather_code")]
    return [
        opening if opening and closing and not (opening.is_wet or closing.is_wet) else closing
        for opening, closing in pairwise([None, *codes])
    ]


def _snow_as_water(table: OpenMeteoResponse, amounts: list[float | None]) -> Iterable[float | None]:
    """Open-Meteo gives the depth of fresh snow, at a fixed ratio to its water."""
    to_cm = _CM_PER_MM if table.hourly_units.get("snowfall") == "inch" else 1
    for depth, amount in zip(table.column("snowfall", bounds.PRECIPITATION_MM), amounts, strict=True):
        water = None if depth is None else depth * to_cm / _SNOW_CM_PER_MM_OF_WATER
        yield water if water is None or amount is None else min(water, amount)


def _nowcast(table: OpenMeteoResponse) -> Nowcast | None:
    if table.current is None or bounds.TEMPERATURE_C.rejects(table.present("temperature_2m")):
        return None
    return Nowcast(
        table.moment(table.current.time),
        AirState(**{name: limits.checked(table.present(variable)) for name, (variable, limits) in _READINGS.items()}),
        _WMO_CODES.get(table.present("weather_code")),
        bounds.WIND_KMH.checked(table.present("wind_gusts_10m")),
    )
