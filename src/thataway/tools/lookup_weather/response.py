"""The response of lookup_weather. Each enum lists only those of Google's values that we send."""

from typing import Literal

from pydantic import Field

from thataway.tools.common.wire import Attribution, Location, Message, Response
from thataway.tools.lookup_weather.request import Date

ConditionType = Literal[
    "CLEAR",
    "MOSTLY_CLEAR",
    "PARTLY_CLOUDY",
    "CLOUDY",
    "LIGHT_RAIN_SHOWERS",
    "RAIN_SHOWERS",
    "HEAVY_RAIN_SHOWERS",
    "LIGHT_RAIN",
    "RAIN",
    "HEAVY_RAIN",
    "RAIN_AND_SNOW",
    "LIGHT_SNOW_SHOWERS",
    "SNOW_SHOWERS",
    "HEAVY_SNOW_SHOWERS",
    "LIGHT_SNOW",
    "SNOW",
    "HEAVY_SNOW",
    "THUNDERSTORM",
    "HEAVY_THUNDERSTORM",
]


class LocalizedText(Message):
    text: str
    language_code: str


class WeatherCondition(Message):
    description: LocalizedText
    type: ConditionType


class Temperature(Message):
    degrees: float
    unit: Literal["CELSIUS", "FAHRENHEIT"]


class Probability(Message):
    percent: int | None = None
    type: Literal["NONE", "RAIN", "SNOW", "RAIN_AND_SNOW", "FREEZING_RAIN"] | None = None


class Qpf(Message):
    quantity: float
    unit: Literal["MILLIMETERS", "INCHES"]


class Precipitation(Message):
    probability: Probability | None = None
    qpf: Qpf | None = Field(None, description="Rain.")
    snow_qpf: Qpf | None = Field(None, description="Snow as water, not depth.")


class WindDirection(Message):
    degrees: int
    cardinal: str = Field(description="Where it blows from.")


class WindSpeed(Message):
    value: float
    unit: Literal["KILOMETERS_PER_HOUR", "MILES_PER_HOUR"]


class Wind(Message):
    direction: WindDirection | None = None
    speed: WindSpeed | None = None
    gust: WindSpeed | None = None


class AirPressure(Message):
    mean_sea_level_millibars: float


class SunEvents(Message):
    sunrise_time: str | None = Field(None, description="UTC.")
    sunset_time: str | None = None


class MoonEvents(Message):
    moon_phase: str
    moonrise_times: list[str] = Field(default=[])
    moonset_times: list[str] = Field(default=[])


class WeatherFields(Message):
    weather_condition: WeatherCondition | None = None
    temperature: Temperature | None = None
    feels_like_temperature: Temperature | None = None
    heat_index: Temperature | None = None
    max_temperature: Temperature | None = None
    min_temperature: Temperature | None = None
    feels_like_max_temperature: Temperature | None = None
    feels_like_min_temperature: Temperature | None = None
    max_heat_index: Temperature | None = None
    precipitation: Precipitation | None = None
    wind: Wind | None = None
    air_pressure: AirPressure | None = None
    relative_humidity: int | None = None
    cloud_cover: int | None = None
    thunderstorm_probability: int | None = None
    uv_index: int | None = None
    sun_events: SunEvents | None = None
    moon_events: MoonEvents | None = None
    attribution: Attribution | None = None


class WeatherResult(WeatherFields):
    date_time: str | None = None
    date: Date | None = None


class AirQualityIndex(Message):
    code: str
    display_name: str
    aqi: int
    category: str
    dominant_pollutant: str | None = None


class Concentration(Message):
    value: float
    units: str


class Pollutant(Message):
    code: str
    concentration: Concentration


class HealthRecommendations(Message):
    general_population: str


class AirQualityResult(Message):
    date_time: str = Field(description="Of a day: its worst hour.")
    indexes: list[AirQualityIndex]
    pollutants: list[Pollutant] = Field(default=[])
    health_recommendations: HealthRecommendations
    attribution: Attribution


class PollenIndex(Message):
    value: int
    category: str


class PollenInfo(Message):
    code: str
    grains_per_cubic_meter: float
    index_info: PollenIndex


class PollenResult(Message):
    date: Date
    pollen_type_info: list[PollenInfo] = Field(description="Counts only the plants listed.")
    plant_info: list[PollenInfo]
    attribution: Attribution


class LookupWeatherResponse(Response, WeatherFields):
    returned_location: Location
    time_zone: str | None = None
    weather: WeatherResult | None = None
    air_quality: AirQualityResult | None = None
    pollen: PollenResult | None = None
