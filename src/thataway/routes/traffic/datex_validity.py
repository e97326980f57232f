"""When a DATEX II situation record holds."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple
from xml.etree.ElementTree import Element

from thataway.core.clock import country_at, zone_at
from thataway.core.geo import Point
from thataway.routes.traffic.entries import keyword, read_clock, read_moment
from thataway.routes.traffic.periods import (
    DAWN_OF_TIME,
    END_OF_TIME,
    EVERY_DAY,
    LAST_IN_MONTH,
    DayFilter,
    Holidays,
    ValidityPeriod,
    is_holiday,
)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_INSTANCES = {
    **{f"{word}instance": number for number, word in enumerate(("first", "second", "third", "fourth", "fifth"), 1)},
    "lastinstance": LAST_IN_MONTH,
}
_WEEKS_OF_MONTH = ("applicableWeek", "applicableCalenderWeekWithinMonth")
"""Publishers differ on which week is a month's first. The second name is misspelt in the standard."""
_DAYS_AFTER_HOLIDAY = {"publicholiday": 0, "daybeforepublicholiday": -1, "dayfollowingpublicholiday": 1}


class Validity(NamedTuple):
    periods: tuple[ValidityPeriod, ...]
    exceptions: tuple[ValidityPeriod, ...] = ()
    undated: tuple[ValidityPeriod, ...] = ()
    """It holds on some days of these that we cannot date, such as school days."""
    can_overrun: bool = False


def read_validity(record: Element, place: Point) -> Validity:
    zone = zone_at(place)
    start = read_moment(text_of(record, "overallStartTime"), DAWN_OF_TIME, zone)
    end = read_moment(text_of(record, "overallEndTime"), END_OF_TIME, zone)
    if value_of(record, "validityStatus") == "active":  # By the standard, it holds now whatever its periods say.
        return Validity((ValidityPeriod(end=end),), can_overrun=True)
    whole = ValidityPeriod(start, END_OF_TIME if value_of(record, "overrunning") in ("true", "1") else end)
    valid, excepted = (
        [found for period in record.iterfind(f".//{{*}}{name}") for found in _periods(period, whole, zone, place)]
        for name in ("validPeriod", "exceptionPeriod")
    )
    if whole.end != end:  # The last of its periods is the one that overruns.
        last = max((period.end for period, _ in valid), default=end)
        valid = [(period._replace(end=END_OF_TIME) if period.end == last else period, dated) for period, dated in valid]
    return Validity(
        tuple(period for period, dated in valid if dated) if valid else (whole,),
        tuple(period for period, dated in excepted if dated),
        tuple(period for period, dated in valid if not dated),
    )


def text_of(parent: Element, name: str) -> str:
    return parent.findtext(f".//{{*}}{name}", "").strip()


def value_of(parent: Element, name: str) -> str:
    """The first such enumeration value, in lower case."""
    return keyword(text_of(parent, name))


def values_of(parent: Element, name: str) -> list[str]:
    return [keyword(found.text) for found in parent.iterfind(f".//{{*}}{name}")]


def _periods(
    period: Element, whole: ValidityPeriod, zone: tzinfo, place: Point
) -> Iterator[tuple[ValidityPeriod, bool]]:
    """Each with whether its days are known exactly."""
    start = max(whole.start, read_moment(text_of(period, "startOfPeriod"), DAWN_OF_TIME, zone))
    end = min(whole.end, read_moment(text_of(period, "endOfPeriod"), END_OF_TIME, zone))
    daily = [
        [read_clock(text_of(hours, f"{edge}TimeOfPeriod")) for edge in ("start", "end")]
        for hours in period.iterfind("{*}recurringTimePeriodOfDay")
    ]
    for days, dated in dict.fromkeys(_days(period, place)):
        if not daily:
            yield ValidityPeriod(start, end, None, days, zone), dated
        for opens, closes in daily:
            hours = opens.replace(tzinfo=None), closes.replace(tzinfo=None)
            yield ValidityPeriod(start, end, hours, days, opens.tzinfo or zone), dated


def _days(period: Element, place: Point) -> Iterator[tuple[DayFilter, bool]]:
    """A special day is one more day on which the period holds, unless it is to be intersected with the regular ones."""
    regular = [_regular_days(one) for one in period.iterfind("{*}recurringDayWeekMonthPeriod")]
    special = period.findall(".//{*}recurringSpecialDay")
    intersects = [value_of(day, "intersectWithApplicableDays") in ("true", "1") for day in special]
    if not any(intersects):
        yield from regular or ([] if special else [(EVERY_DAY, True)])
    for day, is_intersected in zip(special, intersects, strict=True):
        holidays = _holidays(day, place)
        for days, dated in regular if is_intersected and regular else [(EVERY_DAY, True)]:
            yield days._replace(holidays=holidays), dated and holidays is not None


def _regular_days(rule: Element) -> tuple[DayFilter, bool]:
    days = DayFilter(
        frozenset(_WEEKDAYS.index(day) + 1 for day in values_of(rule, "applicableDay")),
        frozenset(_MONTHS.index(month) + 1 for month in values_of(rule, "applicableMonth")),
        frozenset(_INSTANCES[one] for one in values_of(rule, "applicableInstanceOfDayWithinMonth")),
    )
    return days, not any(text_of(rule, name) for name in _WEEKS_OF_MONTH)


def _holidays(special_day: Element, place: Point) -> Holidays | None:
    """None for any days but those at a known country's holidays in general."""
    offset = _DAYS_AFTER_HOLIDAY.get(value_of(special_day, "specialDayType"))
    if (
        offset is None
        or value_of(special_day, "publicHolidayType")
        or special_day.find(".//{*}publicHolidayName") is not None
    ):
        return None
    holidays = Holidays(text_of(special_day, "country").upper() or country_at(place), offset)
    try:
        is_holiday(holidays.country_code, DAWN_OF_TIME.date())
    except LookupError:
        return None
    return holidays
