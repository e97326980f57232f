import math
from datetime import UTC

import ephem
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.weather_asking import ask, unix
from thataway.core.geo import Point
from thataway.weather.almanac import almanac_of_day
from thataway.weather.report import MoonPhase

TROMSO, REYKJAVIK, GREENWICH = (69.65, 18.96), (64.15, -21.94), Point(51.48, 0)
DAY = 86400


def sky_on(day, point=GREENWICH):
    return almanac_of_day(point, unix(f"{day}T00:00Z"), unix(f"{day}T00:00Z") + DAY)


@pytest.mark.parametrize("day", ["2026-12-21", "2026-06-21"])
def test_polar_night_and_day_have_no_sunrise_or_sunset_and_no_error(open_meteo, day):
    assert ask(open_meteo(f"{day}T10:00Z"), TROMSO, day)["sunEvents"] == {}


def test_a_sunset_after_midnight_belongs_to_the_day_that_it_ends(open_meteo):
    sun = ask(open_meteo("2026-06-21T10:00Z"), REYKJAVIK, "2026-06-21")["sunEvents"]
    assert sun["sunriseTime"].startswith("2026-06-21T02:5")
    assert sun["sunsetTime"].startswith("2026-06-22T00:0")


@pytest.mark.parametrize(
    ("day", "phase"),
    [
        ("2024-04-07", MoonPhase.WANING_CRESCENT),
        ("2024-04-08", MoonPhase.NEW_MOON),  # A solar eclipse.
        ("2024-04-09", MoonPhase.WAXING_CRESCENT),
        ("2024-04-15", MoonPhase.FIRST_QUARTER),
        ("2025-03-13", MoonPhase.WAXING_GIBBOUS),
        ("2025-03-14", MoonPhase.FULL_MOON),  # A lunar eclipse.
        ("2025-03-15", MoonPhase.WANING_GIBBOUS),
        ("2025-03-22", MoonPhase.LAST_QUARTER),
    ],
)
def test_a_principal_phase_names_only_its_own_day(day, phase):
    assert sky_on(day).moon_phase is phase


def test_one_day_in_a_month_has_no_moonrise():
    assert sorted(len(sky_on(f"2026-06-{day:02}").moonrises) for day in range(1, 30)) == [0] + [1] * 28


@given(st.floats(-55, 55), st.floats(-180, 180), st.integers(0, 3650))
def test_the_moon_rises_when_ephems_own_search_says(lat, lng, days):
    start = unix("2026-01-01T00:00Z") + days * DAY
    observer = ephem.Observer()
    observer.lat, observer.lon, observer.pressure, observer.horizon = math.radians(lat), math.radians(lng), 0, "-0:34"
    expected = observer.next_rising(ephem.Moon(), start=ephem.Date("2026/1/1") + days).datetime().replace(tzinfo=UTC)
    first = almanac_of_day(Point(lat, lng), start, start + 2 * DAY).moonrises[0]
    assert abs((first - expected).total_seconds()) < 5


@given(st.floats(60, 90) | st.floats(-90, -60), st.integers(0, 365))
def test_near_the_poles_events_are_in_order_and_within_the_day(lat, days):
    start = unix("2026-01-01T00:00Z") + days * DAY
    sky = almanac_of_day(Point(lat, 0), start, start + DAY)
    assert not (sky.sunrise and sky.sunset) or sky.sunrise < sky.sunset
    for events in (sky.moonrises, sky.moonsets):
        assert list(events) == sorted(events)
        assert all(start <= event.timestamp() < start + DAY for event in events)
