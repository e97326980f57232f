"""The weather of one period, in °C, km/h, mm, hPa and percent. None means that a value is not known."""

from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from thataway.core.notices import Notice
from thataway.core.place import Credit
from thataway.weather.conditions import SkyCondition
from thataway.weather.periods import Period


class AirState(NamedTuple):
    """The air at a moment. A day has only its mean humidity, cloud and bearing, and its highest wind and UV."""

    temperature: float | None = None
    feels_like: float | None = None
    humidity: float | None = None
    pressure: float | None = None
    cloud_cover: float | None = None
    uv_index: float | None = None
    wind_speed: float | None = None
    wind_bearing: float | None = None
    """Where the wind blows from."""


class Extremes(NamedTuple):
    high: float | None = None
    low: float | None = None
    feels_like_high: float | None = None
    feels_like_low: float | None = None
    heat_index: float | None = None


class PrecipitationType(Enum):
    """The type of precipitation."""

    NONE = auto()
    RAIN = auto()
    SNOW = auto()
    RAIN_AND_SNOW = auto()
    FREEZING_RAIN = auto()


class PrecipitationForecast(NamedTuple):
    form: PrecipitationType | None
    chance: float | None
    rain: float | None
    snow: float | None
    """As the depth of its water."""


class Weather(NamedTuple):
    condition: SkyCondition | None
    reading: AirState
    precipitation: PrecipitationForecast
    gust: float | None
    thunder_chance: float | None
    heat_index: float | None = None
    extremes: Extremes = Extremes()
    notices: tuple[Notice, ...] = ()

    @property
    def has_temperature(self) -> bool:
        return self.reading.temperature is not None or self.extremes.high is not None


class MoonPhase(Enum):
    """In the order in which they follow each other."""

    NEW_MOON = 0
    WAXING_CRESCENT = 1
    FIRST_QUARTER = 2
    WAXING_GIBBOUS = 3
    FULL_MOON = 4
    WANING_GIBBOUS = 5
    LAST_QUARTER = 6
    WANING_CRESCENT = 7


class Almanac(NamedTuple):
    sunrise: datetime | None
    sunset: datetime | None
    moon_phase: MoonPhase
    moonrises: tuple[datetime, ...]
    moonsets: tuple[datetime, ...]


class Forecast(NamedTuple):
    period: Period
    weather: Weather
    almanac: Almanac | None
    """Set for a whole day."""
    credit: Credit
    notices: tuple[Notice, ...]
