"""Decides whether a place is open at a requested local time."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from thataway.core.clock import zone_at
from thataway.core.geo import Point
from thataway.places.vocabulary.holidays import is_state_holiday
from thataway.places.vocabulary.meanings import MINUTES_PER_DAY, NOW, OpeningTime, Verdict
from thataway.places.vocabulary.schedule import OpeningSchedule, OpenInterval, schedule_of, touches

_DAY = timedelta(days=1)
_BEST_FIRST = (Verdict.YES, Verdict.UNKNOWN, Verdict.NO)
# Until this minute, "tonight" and "late" still mean the night that began yesterday.
_NIGHT_ENDS = 4 * 60


class Opening(NamedTuple):
    answer: Verdict
    day: date | None = None
    """The day that the answer is about. None if there are no hours to read."""
    spans: tuple[OpenInterval, ...] = ()
    """The recorded hours that make the answer yes."""
    holiday: bool = False
    """The day is a public holiday, and the recorded hours do not say what happens on those."""


class _LocalSchedule(NamedTuple):
    """A schedule that also observes the holidays of the place's own state."""

    usual: OpeningSchedule
    tag: str
    point: Point
    country_code: str

    def on(self, day: date) -> tuple[OpenInterval, ...]:
        if "PH" in self.tag and is_state_holiday(day, self.point, self.country_code):
            return (schedule_of(self.tag, self.point, self.country_code, on_holiday=True) or self.usual).on(day)
        return self.usual.on(day)

    def overlooks_holiday(self, day: date) -> bool:
        return self.usual.overlooks_holiday(day) or (
            self.usual.is_silent_on_holidays and is_state_holiday(day, self.point, self.country_code)
        )


def opening_at(when: OpeningTime, tag: str, point: Point, country_code: str, now: datetime) -> Opening:
    usual = schedule_of(tag, point, country_code)
    if usual is None:
        return Opening(Verdict.UNKNOWN)
    schedule = _LocalSchedule(usual, tag, point, country_code)
    local = now.astimezone(zone_at(point))
    minute = local.hour * 60 + local.minute
    minutes = (minute, minute + 1) if when == NOW else when.minutes
    openings = [_opening(schedule, day, minutes, when.throughout) for day in _days(when, local.date(), minute)]
    return min(openings, key=lambda opening: _BEST_FIRST.index(opening.answer))


def _days(when: OpeningTime, today: date, minute: int) -> list[date]:
    if when.weekdays:
        return sorted(today + (weekday - today.weekday()) % 7 * _DAY for weekday in when.weekdays)
    if when.minutes is None or when.days_ahead:
        return [today + (when.days_ahead or 0) * _DAY]
    end = when.minutes[1]
    if minute < _NIGHT_ENDS and end > MINUTES_PER_DAY + minute and not when.throughout:
        return [today - _DAY]
    # A time with no day is the next one to come.
    return [today + _DAY if when.days_ahead is None and end <= minute else today]


def _opening(schedule: _LocalSchedule, day: date, minutes: tuple[int, int] | None, throughout: bool) -> Opening:
    spans = schedule.on(day)
    start, end = minutes or (0, MINUTES_PER_DAY)
    if minutes:
        after = schedule.on(day + _DAY) if end > MINUTES_PER_DAY else ()
        spans = (*_shifted(schedule.on(day - _DAY), -MINUTES_PER_DAY), *spans, *_shifted(after, MINUTES_PER_DAY))
    holds = _covers if throughout else touches
    sure = tuple(span for span in spans if span.sure and span.start < end and span.end > start)
    if not holds(sure, start, end):
        return Opening(Verdict.UNKNOWN if schedule.usual.has_gaps or holds(spans, start, end) else Verdict.NO, day)
    if schedule.overlooks_holiday(day):
        return Opening(Verdict.UNKNOWN, day, holiday=True)
    return Opening(Verdict.YES, day, sure)


def _shifted(spans: Iterable[OpenInterval], minutes: int) -> list[OpenInterval]:
    return [OpenInterval(span.start + minutes, span.end + minutes, span.sure) for span in spans]


def _covers(spans: Iterable[OpenInterval], start: int, end: int) -> bool:
    for span in spans:
        if span.start <= start:
            start = max(start, span.end)
    return start >= end
