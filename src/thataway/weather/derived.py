"""Quantities that a service may lack, worked out from those that it has."""

import math

from thataway.weather.conditions import SkyCondition

KMH_PER_METRE_A_SECOND = 3.6
KM_PER_MILE = 1.609344
MM_PER_INCH = 25.4

_HEAT_INDEX_FROM_F = 80
# Convective energy, in J/kg, below which showers bring no thunder, and from which all of them may.
_STABLE_CAPE = 300
_UNSTABLE_CAPE = 2500
_LEAST_CHANCE_OF_A_FORECAST_STORM = 30


def fahrenheit(celsius: float) -> float:
    return celsius * 1.8 + 32


def celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) / 1.8


def heat_index(temperature: float | None, humidity: float | None) -> float | None:
    """The US National Weather Service's regression, in °C. In air too cool for it, the temperature itself."""
    if temperature is None or (hot := fahrenheit(temperature)) < _HEAT_INDEX_FROM_F:
        return temperature
    if humidity is None:
        return None
    index = (
        (-42.379 + 2.04901523 * hot - 0.00683783 * hot**2)
        + (10.14333127 - 0.22475541 * hot + 0.00122874 * hot**2) * humidity
        + (-0.05481717 + 0.00085282 * hot - 0.00000199 * hot**2) * humidity**2
    )
    if humidity < 13 and hot <= 112:
        index -= (13 - humidity) / 4 * math.sqrt((17 - abs(hot - 95)) / 17)
    elif humidity > 85 and hot <= 87:
        index += (humidity - 85) / 10 * (87 - hot) / 5
    return celsius(index)


def apparent_temperature(temperature: float | None, humidity: float | None, wind_kmh: float | None) -> float | None:
    """Steadman's formula for the shade, in °C."""
    if temperature is None or humidity is None or wind_kmh is None:
        return None
    vapour_hpa = humidity / 100 * 6.105 * math.exp(17.27 * temperature / (237.7 + temperature))
    return temperature + 0.33 * vapour_hpa - 0.70 * wind_kmh / KMH_PER_METRE_A_SECOND - 4.00


def thunder_chance(condition: SkyCondition | None, rain_chance: float | None, cape: float | None) -> float | None:
    """An estimate in percent: the chance of precipitation, scaled by how unstable the air is."""
    if rain_chance is None:
        return None
    if condition and condition.is_thunder:
        return max(rain_chance, _LEAST_CHANCE_OF_A_FORECAST_STORM)
    if cape is None:
        return None
    return rain_chance * min(1, max(0, (cape - _STABLE_CAPE) / (_UNSTABLE_CAPE - _STABLE_CAPE)))
