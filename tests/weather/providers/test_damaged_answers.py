"""Whatever a service sends, the result is a report or a clear refusal."""

import json
import math
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.loopback import Asked
from tests.support.weather_service import AIR_PATH, AIR_UNITS, FORECAST_PATH, FORECAST_UNITS, MET_PATH, WeatherService
from thataway.core.errors import NotFound, Unavailable
from thataway.weather.air_quality import US_INDEX, assess
from thataway.weather.periods import WEATHER_HORIZON, RequestedTime
from thataway.weather.pollen import count
from thataway.weather.providers import met_norway, open_meteo, open_meteo_air
from thataway.weather.summary import summarise

ZONE = ZoneInfo("Asia/Kathmandu")
NOW = datetime(2026, 6, 10, 16, 5, tzinfo=ZONE)
PERIODS = [
    RequestedTime(NOW, ZONE, day, hour).period(WEATHER_HORIZON)
    for day, hour in [(None, None), (date(2026, 6, 10), 18), (date(2026, 6, 10), None), (date(2026, 6, 11), None)]
]
UNREAD = {"type", "meta", "latitude", "longitude", "timezone"}
TIMES = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2026-06-10T10:30:00Z", "2026-06-10T10:00"]
JUNK = st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.sampled_from([[], {}, [[]], "inf", *TIMES])
DAMAGE = st.lists(st.tuples(st.lists(st.integers(0, 60), min_size=1, max_size=8), JUNK), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def sound():
    days = {"latitude": "47", "longitude": "8", "start_date": "2026-06-09", "end_date": "2026-06-11"}
    variables = ",".join(FORECAST_UNITS)
    queries = {
        FORECAST_PATH: days | {"hourly": variables, "current": variables},
        AIR_PATH: days | {"hourly": ",".join(AIR_UNITS)},
        MET_PATH: {"lat": "47", "lon": "8"},
    }
    with WeatherService(NOW) as service:
        asked = {path: Asked("GET", path, query, {"User-Agent": "test"}, b"") for path, query in queries.items()}
        return {path: json.dumps(service.answer(one).body) for path, one in asked.items()}


def damaged(body, damage):
    """Each turn picks a child, and the last one picked is replaced."""
    root = json.loads(body)
    for turns, junk in damage:
        node = root
        for turn in turns:
            keys = [key for key in (node if isinstance(node, dict) else range(len(node))) if key not in UNREAD]
            parent, key = node, keys[turn % len(keys)]
            node = parent[key]
            if not (node and isinstance(node, dict | list)):
                break
        parent[key] = junk
    return json.dumps(root)


def numbers_in(value):
    if isinstance(value, tuple):
        return [number for part in value for number in numbers_in(part)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize(("path", "parse"), [(FORECAST_PATH, open_meteo.parse), (MET_PATH, met_norway.parse)])
@given(damage=DAMAGE)
def test_a_damaged_forecast_gives_only_possible_numbers(sound, path, parse, damage):
    try:
        timeline = parse(damaged(sound[path], damage))
    except ValueError:
        return
    for period in PERIODS:
        with suppress(Unavailable):
            assert all(abs(number) < 30_000 for number in numbers_in(summarise(timeline, period)))


@given(damage=DAMAGE)
def test_damaged_air_quality_gives_only_possible_numbers(sound, damage):
    try:
        series = open_meteo_air.parse(damaged(sound[AIR_PATH], damage))
    except ValueError:
        return
    for period in PERIODS:
        with suppress(NotFound):
            assert assess(series, US_INDEX, period).value >= 0
    with suppress(NotFound):
        assert all(math.isfinite(plant.grains_per_m3) for plant in count(series, PERIODS[-1]).plants.values())


@pytest.mark.parametrize("parse", [open_meteo.parse, met_norway.parse, open_meteo_air.parse])
@given(text=st.text() | st.sampled_from(["[]", "null", "{}", "[" * 100_000]))
def test_what_is_no_forecast_is_refused(parse, text):
    with pytest.raises(ValueError, match="validation error"):
        parse(text)
