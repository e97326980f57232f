"""Puts forecasts, air quality and pollen into Google's fields and the caller's units."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from thataway.core.place import Credit, Place
from thataway.tools.common.wire import Attribution, time_text
from thataway.tools.lookup_weather.request import Date
from thataway.weather.air_quality import AIR_CREDIT, AirQuality
from thataway.weather.conditions import SkyCondition, describe
from thataway.weather.derived import KM_PER_MILE, MM_PER_INCH, fahrenheit
from thataway.weather.periods import Period, PeriodKind
from thataway.weather.pollen import Pollen, PollenLevel
from thataway.weather.report import Almanac, Forecast, PrecipitationForecast, Weather
from thataway.weather.series import FULL_CIRCLE

type Fields = dict[str, Any]
"""The content of a response model, which pydantic builds faster in one go than piece by piece."""

# The others have Google's names. It has none for fog, drizzle or freezing rain, which the description still tells.
_GOOGLE_TYPES = {
    SkyCondition.FOG: "CLOUDY",
    SkyCondition.DRIZZLE: "LIGHT_RAIN",
    SkyCondition.FREEZING_RAIN: "RAIN",
    SkyCondition.LIGHT_SHOWERS: "LIGHT_RAIN_SHOWERS",
    SkyCondition.SHOWERS: "RAIN_SHOWERS",
    SkyCondition.HEAVY_SHOWERS: "HEAVY_RAIN_SHOWERS",
}
_CARDINALS = (
    *("NORTH", "NORTH_NORTHEAST", "NORTHEAST", "EAST_NORTHEAST"),
    *("EAST", "EAST_SOUTHEAST", "SOUTHEAST", "SOUTH_SOUTHEAST"),
    *("SOUTH", "SOUTH_SOUTHWEST", "SOUTHWEST", "WEST_SOUTHWEST"),
    *("WEST", "WEST_NORTHWEST", "NORTHWEST", "NORTH_NORTHWEST"),
)
_GOOGLE_PLANTS = {"grass": "graminales"}


class _Unit(NamedTuple):
    field: str
    name: str
    decimals: int
    from_metric: Callable[[float], float] = float

    def of(self, value: float | None) -> Fields | None:
        if value is None:
            return None
        # Adding zero turns -0.0 into 0.0.
        return {self.field: round(self.from_metric(value), self.decimals) + 0.0, "unit": self.name}


class _Units(NamedTuple):
    temperature: _Unit
    speed: _Unit
    amount: _Unit


_METRIC = _Units(
    _Unit("degrees", "CELSIUS", 1), _Unit("value", "KILOMETERS_PER_HOUR", 1), _Unit("quantity", "MILLIMETERS", 2)
)
_IMPERIAL = _Units(
    _Unit("degrees", "FAHRENHEIT", 1, fahrenheit),
    _Unit("value", "MILES_PER_HOUR", 1, lambda kmh: kmh / KM_PER_MILE),
    _Unit("quantity", "INCHES", 3, lambda mm: mm / MM_PER_INCH),
)


def weather_fields(forecast: Forecast, place: Place, *, imperial: bool, language: str) -> Fields:
    weather, units = forecast.weather, _IMPERIAL if imperial else _METRIC
    reading, extremes, degrees = weather.reading, weather.extremes, units.temperature.of
    pressure = reading.pressure
    return {
        "weatherCondition": weather.condition and _condition(weather.condition, language),
        "temperature": degrees(reading.temperature),
        "feelsLikeTemperature": degrees(reading.feels_like),
        "heatIndex": degrees(weather.heat_index),
        "maxTemperature": degrees(extremes.high),
        "minTemperature": degrees(extremes.low),
        "feelsLikeMaxTemperature": degrees(extremes.feels_like_high),
        "feelsLikeMinTemperature": degrees(extremes.feels_like_low),
        "maxHeatIndex": degrees(extremes.heat_index),
        "precipitation": _precipitation(weather.precipitation, units.amount),
        "wind": _wind(weather, units.speed),
        "airPressure": pressure and {"meanSeaLevelMillibars": round(pressure, 1)},
        "relativeHumidity": _whole(reading.humidity),
        "cloudCover": _whole(reading.cloud_cover),
        "thunderstormProbability": _whole(weather.thunder_chance),
        "uvIndex": _whole(reading.uv_index),
        "attribution": _attribution("Weather", place, forecast.credit),
        **(_almanac(forecast.almanac) if forecast.almanac else {}),
    }


def period_fields(period: Period) -> Fields:
    return {"date": Date.of(period.day)} if period.kind is PeriodKind.DAY else {"dateTime": _time(period.moment)}


def air_quality_fields(air: AirQuality, place: Place, *, with_concentrations: bool) -> Fields:
    index = {
        "code": air.scale.code,
        "displayName": air.scale.name,
        "aqi": air.value,
        "category": air.category,
        "dominantPollutant": air.dominant_pollutant,
    }
    pollutants = [
        {"code": code, "concentration": {"value": round(value, 1), "units": "MICROGRAMS_PER_CUBIC_METER"}}
        for code, value in air.concentrations.items()
    ]
    return {
        "dateTime": _time(air.moment),
        "indexes": [index],
        "pollutants": pollutants if with_concentrations else [],
        "healthRecommendations": {"generalPopulation": air.advice},
        "attribution": _attribution("Air quality", place, AIR_CREDIT),
    }


def pollen_fields(pollen: Pollen, place: Place) -> Fields:
    return {
        "date": Date.of(pollen.day),
        "pollenTypeInfo": _counts(pollen.groups),
        "plantInfo": _counts({_GOOGLE_PLANTS.get(plant, plant): count for plant, count in pollen.plants.items()}),
        "attribution": _attribution("Pollen", place, AIR_CREDIT),
    }


def _counts(counts: Mapping[str, PollenLevel]) -> list[Fields]:
    return [
        {"code": name.upper(), "grainsPerCubicMeter": grains, "indexInfo": {"value": level, "category": category}}
        for name, (grains, level, category) in counts.items()
    ]


def _condition(condition: SkyCondition, language: str) -> Fields:
    phrase = describe(condition, language)
    return {
        "description": {"text": phrase.text, "languageCode": phrase.language},
        "type": _GOOGLE_TYPES.get(condition, condition.name),
    }


def _precipitation(precipitation: PrecipitationForecast, unit: _Unit) -> Fields | None:
    probability = _if_any(
        {"percent": _whole(precipitation.chance), "type": precipitation.form and precipitation.form.name}
    )
    return _if_any(
        {"probability": probability, "qpf": unit.of(precipitation.rain), "snowQpf": unit.of(precipitation.snow)}
    )


def _wind(weather: Weather, unit: _Unit) -> Fields | None:
    bearing, speed, gust = weather.reading.wind_bearing, weather.reading.wind_speed, weather.gust
    direction = None
    if bearing is not None:
        degrees = round(bearing) % FULL_CIRCLE
        sector = round(degrees / FULL_CIRCLE * len(_CARDINALS)) % len(_CARDINALS)
        direction = {"degrees": degrees, "cardinal": _CARDINALS[sector]}
    return _if_any({"direction": direction, "speed": unit.of(speed), "gust": unit.of(gust)})


def _almanac(almanac: Almanac) -> Fields:
    sun = {
        "sunriseTime": almanac.sunrise and time_text(almanac.sunrise),
        "sunsetTime": almanac.sunset and time_text(almanac.sunset),
    }
    moon = {
        "moonPhase": almanac.moon_phase.name,
        "moonriseTimes": [time_text(moment) for moment in almanac.moonrises],
        "moonsetTimes": [time_text(moment) for moment in almanac.moonsets],
    }
    return {"sunEvents": sun, "moonEvents": moon}


def _attribution(subject: str, place: Place, credit: Credit) -> Attribution:
    return Attribution.crediting(f"{subject} for {place.label}", [credit.name], credit.url)


def _if_any(fields: Fields) -> Fields | None:
    return fields if any(value is not None for value in fields.values()) else None


def _whole(value: float | None) -> int | None:
    """Halves round up, as in published UV indexes."""
    return None if value is None else int(value + 0.5)


def _time(moment: int) -> str:
    return time_text(datetime.fromtimestamp(moment, UTC))
