from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thataway.core.geo import Point
from thataway.places.vocabulary.hours import opening_at
from thataway.places.vocabulary.meanings import NOW, OpeningTime, Verdict

AACHEN = Point(50.776, 6.084)
DAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]


def opening(tag, moment, when=NOW, country="DE"):
    """`moment` is a local time in the week of Monday 11 January 2027, or a full date and time."""
    day, clock = moment.split()
    date = f"2027-01-{11 + DAYS.index(day)}" if day in DAYS else day
    now = datetime.fromisoformat(f"{date} {clock}").replace(tzinfo=ZoneInfo("Europe/Berlin"))
    return opening_at(when, tag, AACHEN, country, now.astimezone(UTC))


@pytest.mark.parametrize(
    ("tag", "moment", "answer"),
    [
        ("Mo-Fr 09:00-18:00", "Mo 09:00", "yes"),
        ("Mo-Fr 09:00-18:00", "Mo 18:00", "no"),
        ("Fr 18:00-03:00", "Sa 01:00", "yes"),
        ("Fr 18:00-03:00", "Fr 01:00", "no"),
        ("Fr 18:00-03:00; Sa 10:00-12:00", "Sa 01:00", "yes"),
        ("Mo-Su 10:00-02:00; Sa off", "Sa 01:00", "yes"),
        ("Mo-Su 10:00-02:00; Sa off", "Su 01:00", "no"),
        ("Mo-Su 18:00-03:00; Fr 18:00-23:00", "Sa 01:00", "no"),
        ("Fr 18:00-27:00", "Sa 02:59", "yes"),
        ("Mo, We 09:00-12:00", "Mo 15:00", "no"),
        ("Mo-Fr 08:00–18:00 Sa 09:00-12:00;", "Sa 10:00", "yes"),
        ("Mo-Su 10:00-18:00; Su 12:00-16:00", "Su 11:00", "no"),
        ("Apr-Oct 10:00-18:00", "Mo 12:00", "no"),
        ("Apr-Oct 10:00-18:00", "2027-07-05 12:00", "yes"),
        ("sunrise-sunset", "Mo 12:00", "yes"),
        ("sunrise-sunset", "Mo 07:30", "no"),
        ("Mo-Su 22:00-02:00+", "Tu 01:00", "yes"),
        ("Mo-Su 18:00+", "Mo 19:00", "yes"),
        ("Mo-Su 18:00+", "Mo 12:00", "no"),
        ("Mo-Fr 09:00-18:00; PH off", "2027-01-01 12:00", "no"),
        ("24/7", "2027-01-01 12:00", "yes"),
    ],
)
def test_hours_are_read_as_their_mapper_meant(tag, moment, answer):
    assert opening(tag, moment).answer == answer


@pytest.mark.parametrize(
    ("tag", "moment"),
    [
        ("", "Mo 12:00"),
        ("ask at the door", "Mo 12:00"),
        ('"by appointment"', "Mo 12:00"),
        ('Mo-Fr 09:00-17:00 "if staffed"', "Mo 12:00"),
        ('Mo-Fr 09:00-17:00 || "call us"', "Sa 12:00"),
        ("Su off", "Mo 12:00"),
        ("Mo-Fr", "Mo 03:00"),
        ("Mo-Su 18:00+", "Tu 01:00"),
        ("Mo-Su 22:00-02:00+", "Tu 03:00"),
        ("2019 Mo-Fr 09:00-17:00", "Mo 12:00"),
        ("Mo-Fr 09:00-17:00; SH off", "Mo 12:00"),
        ("Mo-Fr 11:00-14:00; Mo-Su 18:00-22:00", "Mo 12:00"),
        ("Mo-Fr 09:00-18:00", "2027-01-01 12:00"),
    ],
)
def test_doubtful_hours_are_unknown(tag, moment):
    assert opening(tag, moment).answer is Verdict.UNKNOWN


def test_the_clock_is_the_places_own():
    now = datetime(2027, 1, 12, 1, tzinfo=UTC)
    assert opening_at(NOW, "09:00-18:00", Point(35.68, 139.76), "JP", now).answer is Verdict.YES
    assert opening_at(NOW, "09:00-18:00", AACHEN, "DE", now).answer is Verdict.NO


def test_a_country_without_a_holiday_calendar_still_has_hours():
    assert opening("Mo-Fr 09:00-18:00; PH off", "Mo 12:00", country="MV").answer is Verdict.YES


def test_a_time_that_has_passed_today_means_tomorrow():
    assert opening("Tu 07:00-09:00", "Mo 20:00", OpeningTime(minutes=(480, 481))).answer is Verdict.YES


def test_late_in_the_small_hours_is_the_night_under_way():
    assert opening("Fr 18:00-03:00", "Sa 01:00", OpeningTime(minutes=(1290, 1680))).answer is Verdict.YES


def test_the_tail_of_saturday_night_is_not_being_open_on_sunday():
    assert opening("Sa 18:00-02:00", "Mo 12:00", OpeningTime((6,))).answer is Verdict.NO


@pytest.mark.parametrize(("tag", "answer"), [("24/7", "yes"), ("00:00-23:59", "yes"), ("06:00-02:00", "no")])
def test_round_the_clock_means_the_whole_day(tag, answer):
    assert opening(tag, "Mo 12:00", OpeningTime(minutes=(0, 1440), throughout=True)).answer == answer


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 23), st.integers(1, 23)), min_size=7, max_size=7), st.integers(0, 167))
def test_a_week_of_plain_hours_agrees_with_counting(week, hour):
    rules = (
        f"{day} {start:02}:00-{(start + length) % 24:02}:00" for day, (start, length) in zip(DAYS, week, strict=True)
    )
    is_open = any((hour - 24 * day - start) % 168 < length for day, (start, length) in enumerate(week))
    answer = opening("; ".join(rules), f"{DAYS[hour // 24]} {hour % 24:02}:30").answer
    assert answer is (Verdict.YES if is_open else Verdict.NO)


PIECES = [*DAYS, "PH", "SH", "-", ",", "; ", " ", "+", "||", "off", "24/7", "09:00", "18:00-03:00", "00:00-48:00"]
PIECES += ["sunset", "(dawn-01:00)", '"x"', "Dec 24", "Feb 30", "easter", "2030", "week 53", "[5]", "[-1]", "/0", "/2"]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_tag_gets_an_answer(tag):
    assert opening(tag, "Sa 01:00").answer in Verdict


@pytest.mark.parametrize(
    ("tag", "moment", "answer"),
    [
        ("Mo-Sa 07:00-22:00; Su,PH off", "2027-11-01 12:00", "no"),
        ("Mo-Sa 07:00-22:00; Su,PH off", "2027-11-02 12:00", "yes"),
        ("Mo-Sa 07:00-22:00; Su,PH off", "2027-01-06 12:00", "yes"),
        ("Mo-Fr 07:00-18:00; PH 08:00-11:00", "2027-11-01 10:00", "yes"),
        ("Mo-Fr 07:00-18:00; PH 08:00-11:00", "2027-11-01 12:00", "no"),
        ("Mo-Fr 07:00-18:00; PH Mo-Fr off", "2027-11-01 12:00", "no"),
        ("Mo-Sa 20:00-03:00; PH off", "2027-11-02 01:00", "no"),
        ("Mo-Fr 07:00-18:00", "2027-11-01 12:00", "unknown"),
        ("24/7", "2027-11-01 12:00", "yes"),
    ],
)
def test_the_holidays_of_the_places_own_state_count(tag, moment, answer):
    assert opening(tag, moment).answer == answer


def test_a_holiday_of_another_state_is_a_working_day():
    berlin, all_saints = Point(52.52, 13.4), datetime(2027, 11, 1, 11, tzinfo=UTC)
    assert opening_at(NOW, "Mo-Sa 07:00-22:00; PH off", berlin, "DE", all_saints).answer is Verdict.YES
