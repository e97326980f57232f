import pytest

from thataway.weather.conditions import SkyCondition
from thataway.weather.derived import apparent_temperature, celsius, fahrenheit, heat_index, thunder_chance


@pytest.mark.parametrize(("air", "humidity", "felt"), [(80, 40, 80), (90, 70, 106), (96, 65, 121), (104, 40, 119)])
def test_the_heat_index_is_that_of_the_weather_services_chart(air, humidity, felt):
    assert round(fahrenheit(heat_index(celsius(air), humidity))) == felt


def test_desert_air_feels_cooler_than_it_is():
    assert heat_index(38, 5) < 35


def test_cool_air_needs_no_humidity_but_hot_air_does():
    assert heat_index(-5, None) == -5
    assert heat_index(35, None) is None


def test_wind_chills_and_humidity_warms():
    assert apparent_temperature(0, 80, 40) == pytest.approx(-10.2, abs=0.1)
    assert apparent_temperature(30, 80, 0) == pytest.approx(37.2, abs=0.1)
    assert apparent_temperature(30, None, 0) is None


@pytest.mark.parametrize(
    ("condition", "rain_chance", "cape", "chance"),
    [
        (SkyCondition.RAIN, 90, 0, 0),
        (SkyCondition.CLEAR, 0, 4000, 0),
        (SkyCondition.SHOWERS, 60, 1400, 30),
        (SkyCondition.THUNDERSTORM, 80, None, 80),
        (SkyCondition.THUNDERSTORM, 5, 100, 30),
        (SkyCondition.RAIN, 90, None, None),
        (SkyCondition.RAIN, None, 2000, None),
    ],
)
def test_thunder_needs_both_showers_and_unstable_air(condition, rain_chance, cape, chance):
    assert thunder_chance(condition, rain_chance, cape) == chance
