"""Dates and hours are the place's own."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.weather_asking import LONDON, ask, at_times
from thataway.core.errors import InvalidArgument
from thataway.weather.periods import WEATHER_HORIZON, RequestedTime

AUCKLAND, KATHMANDU, DELHI = (-36.85, 174.76), (27.71, 85.32), (28.61, 77.21)
KIRITIMATI, PAGO_PAGO, SANTIAGO = (1.87, -157.43), (-14.28, -170.70), (-33.45, -70.67)
STEADY = {"temperature_2m": 10, "precipitation": 0, "snowfall": 0}


def test_an_hour_after_a_clock_change_is_on_the_new_time(open_meteo, service):
    service.changes = at_times({"2026-03-30T07:00Z": {"temperature_2m": 33}})
    assert ask(open_meteo("2026-03-27T12:00Z"), LONDON, "2026-03-30", 8)["temperature"]["degrees"] == 33


@pytest.mark.parametrize(
    ("where", "now", "day", "hours"),
    [
        (LONDON, "2026-03-27T12:00Z", "2026-03-29", 23),
        (LONDON, "2026-10-23T12:00Z", "2026-10-25", 25),
        (SANTIAGO, "2026-09-04T12:00Z", "2026-09-06", 23),
        (KATHMANDU, "2026-06-10T12:00Z", "2026-06-11", 24),
    ],
)
def test_a_sum_covers_every_hour_that_the_day_has(open_meteo, service, where, now, day, hours):
    service.changes = lambda _: STEADY | {"precipitation": 1}
    assert ask(open_meteo(now), where, day)["precipitation"]["qpf"]["quantity"] == hours


def test_highs_lows_and_sums_cover_the_local_day(open_meteo, service):
    edges = at_times(
        {
            "2026-06-11T11:00Z": {"temperature_2m": -20},
            "2026-06-11T12:00Z": {"temperature_2m": 2, "precipitation": 50},
            "2026-06-11T13:00Z": {"precipitation": 1},
            "2026-06-12T11:00Z": {"temperature_2m": 19},
            "2026-06-12T12:00Z": {"temperature_2m": 40, "precipitation": 2},
            "2026-06-12T13:00Z": {"precipitation": 70},
        }
    )
    service.changes = lambda moment: STEADY | edges(moment)
    day = ask(open_meteo(), AUCKLAND, "2026-06-12")
    assert (day["minTemperature"]["degrees"], day["maxTemperature"]["degrees"]) == (2, 19)
    assert day["precipitation"]["qpf"]["quantity"] == 3


@pytest.mark.parametrize(("where", "degrees", "bearing", "rain"), [(KATHMANDU, 21, 355, 3), (DELHI, 22, 0, 2)])
def test_an_hour_off_the_utc_hour_lies_between_two_rows(open_meteo, service, where, degrees, bearing, rain):
    rows = at_times(
        {
            "2026-06-11T08:00Z": {"temperature_2m": 20, "wind_direction_10m": 350},
            "2026-06-11T09:00Z": {"temperature_2m": 24, "wind_direction_10m": 10, "precipitation": 4},
        }
    )
    service.changes = lambda moment: STEADY | rows(moment)
    hour = ask(open_meteo(), where, "2026-06-11", 14)
    assert hour["temperature"]["degrees"] == degrees
    assert hour["wind"]["direction"] == {"degrees": bearing, "cardinal": "NORTH"}
    assert hour["precipitation"]["qpf"]["quantity"] == rain


@pytest.mark.parametrize("where", [KIRITIMATI, PAGO_PAGO, KATHMANDU, LONDON])
@pytest.mark.parametrize("now", ["2026-10-25T00:01Z", "2026-10-25T10:01Z", "2026-10-25T23:59Z"])
def test_one_request_answers_for_both_ends_of_every_range(open_meteo, service, where, now):
    thataway = open_meteo(now)
    zone = ZoneInfo(ask(thataway, where, capabilities=["WEATHER"])["timeZone"])
    moment = datetime.fromisoformat(now)
    for days in (0, 9):
        day = ask(thataway, where, str(moment.astimezone(zone).date() + timedelta(days)))
        assert "maxTemperature" in day
        assert "notices" not in day
    for hours in (-24, 120):
        local = (moment + timedelta(hours=hours)).astimezone(zone)
        assert "qpf" in ask(thataway, where, str(local.date()), local.hour)["precipitation"]
    assert len(service.requests()) == 1


@pytest.mark.parametrize(
    ("day", "hour", "complaint"),
    [
        ("2026-06-09", None, "from 2026-06-10 to 2026-06-19"),
        ("2026-06-20", None, "from 2026-06-10 to 2026-06-19"),
        ("2026-06-09", 10, "24 hours ago"),
        ("2026-06-15", 12, "120 hours ahead.*Leave out hour"),
    ],
)
def test_a_time_out_of_range_is_refused_with_the_range_and_the_local_time(open_meteo, service, day, hour, complaint):
    with pytest.raises(InvalidArgument, match=complaint) as refusal:
        ask(open_meteo(), LONDON, day, hour)
    assert "Wednesday 2026-06-10 11:20" in str(refusal.value)
    assert not service.asked


def test_today_is_the_places_today(open_meteo):
    with pytest.raises(InvalidArgument, match="from 2026-06-11"):
        ask(open_meteo(), KIRITIMATI, "2026-06-10")


def test_an_hour_that_the_clocks_skip_is_refused(open_meteo):
    with pytest.raises(InvalidArgument, match="no 01:00 on 2026-03-29"):
        ask(open_meteo("2026-03-27T12:00Z"), LONDON, "2026-03-29", 1)


def test_an_hour_that_comes_twice_is_the_first_and_says_so(open_meteo):
    answer = ask(open_meteo("2026-10-23T12:00Z"), LONDON, "2026-10-25", 1, capabilities=["WEATHER"])
    assert answer["weather"]["dateTime"] == "2026-10-25T00:00:00Z"
    assert "twice" in answer["notices"][0]


def test_an_hour_without_a_date_is_today_and_says_so(open_meteo):
    answer = ask(open_meteo(), hour=0, capabilities=["WEATHER"])
    assert answer["weather"]["dateTime"] == "2026-06-09T23:00:00Z"
    assert "today at 00:00 (2026-06-10), which has passed" in answer["notices"][0]


@given(
    st.sampled_from(["Europe/London", "Australia/Lord_Howe", "America/Havana", "Pacific/Chatham", "Pacific/Apia"]),
    st.datetimes(datetime(2026, 1, 1), datetime(2028, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.integers(-2, 11) | st.dates(),
    st.none() | st.integers(0, 23),
)
def test_a_period_starts_at_the_time_asked_for_or_is_refused(key, now, day, hour):
    zone = ZoneInfo(key)
    day = now.date() + timedelta(day) if isinstance(day, int) else day
    when = RequestedTime(now.astimezone(zone), zone, day, hour)
    when.notices()
    try:
        period = when.period(WEATHER_HORIZON)
    except InvalidArgument:
        assert hour is not None or not 0 <= (day - when.now.date()).days <= 9
        return
    assert period.local(period.start).date() == day
    if hour is None:
        assert period.local(period.start - 1).date() < day == period.local(period.end - 1).date()
    else:
        assert f"{period.local(period.start):%H:%M}" == f"{hour:02}:00"
