"""Computes a day's opening intervals from an `opening_hours` tag.

The library follows the tag's grammar to the letter, which often gives a "closed" that the mapper did not mean.
This module says "unsure" in those cases, and keeps a night's hours running past midnight.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from opening_hours import OpeningHours, ParserError, State, UnknownCountryError, validate  # type: ignore[attr-defined]

from thataway.core.clock import zone_at
from thataway.core.geo import Point
from thataway.places.vocabulary.meanings import MINUTES_PER_DAY

_LONGEST_TAG = 255  # OpenStreetMap's own limit
_SCHEDULES_KEPT = 8192
_DAYS_KEPT = 16384
_COUNTRIES_KEPT = 256
_DAY = timedelta(days=1)
_MINUTE = timedelta(minutes=1)
_DASHES = str.maketrans("–—−", "---")
_WEEKDAY = r"(?:Mo|Tu|We|Th|Fr|Sa|Su|PH)"
# Common slips whose meaning is plain. The first matters most: the library reads "Mo, We 09:00-12:00" as all Monday.
_SLIPS = (
    (re.compile(rf"\b({_WEEKDAY}) ?([,-]) ?(?={_WEEKDAY}\b)"), r"\1\2"),
    (re.compile(rf"(:\d\d\+?),? ?(?={_WEEKDAY}\b)"), r"\1, "),
    (re.compile(rf"\b({_WEEKDAY}):? ?(?=\d+:)"), r"\1 "),
    (re.compile(rf"\b({_WEEKDAY}) 24/7"), r"\1 00:00-24:00"),
    (re.compile(r" ?\|\| ?"), " || "),
    (re.compile(r"\b(?:Off|OFF|Closed)\b"), "off"),
)
_HOLIDAY, _HOLIDAY_ON_WEEKDAY = re.compile(r"\bPH\b(?! ?[+-]\d)"), re.compile(rf"\bPH (?={_WEEKDAY}\b)")
_RANGE = re.compile(r"(\d{1,2}):(\d\d) ?- ?(\d{1,2}):(\d\d)")
_OPEN_END = re.compile(r"(?:\d{1,2}:\d\d ?- ?)?(\d{1,2}):(\d\d)\+")
_SUN = re.compile("sunrise|sunset|dawn|dusk")
_TIMES = re.compile(rf"\d:\d\d|24/7|{_SUN.pattern}")
_COMMENT = re.compile(r'"[^"]*"')
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# Stands in for hours that end by midnight, when only what runs past midnight is wanted.
_NO_OVERHANG = "23:58-23:59"
_LATEST_OVERHANG = 23 * 60
# How long a place with an open end ("18:00+") may still be open after midnight.
_OPEN_END_HOURS = "23:00-05:00"
_SURE_AFTER_OPENING = 120


class OpenInterval(NamedTuple):
    """Minutes from the start of a day. The end may lie in the next day."""

    start: int
    end: int
    sure: bool = True


_UNSURE_DAY = (OpenInterval(0, MINUTES_PER_DAY, sure=False),)


class OpeningSchedule:
    """Raises ParserError for a tag that cannot be read."""

    def __init__(self, text: str, country_code: str, point: Point | None) -> None:
        bare = _COMMENT.sub("", text)
        self._whole_days = _parse(
            _RANGE.sub(_until_midnight, _OPEN_END.sub(_from_its_start, text)), country_code, point
        )
        overhangs = _RANGE.sub(_after_midnight, _OPEN_END.sub(_OPEN_END_HOURS, bare))
        runs_on = "+" in bare or any(_end_of(found) > MINUTES_PER_DAY for found in _RANGE.finditer(bare))
        self._overhangs = _parse(overhangs, country_code, point) if runs_on and validate(overhangs) else None
        open_ends = [int(hour) * 60 + int(minute) for hour, minute in _OPEN_END.findall(bare)]
        # In "22:00-02:00+" the end lies in the next day.
        self._open_ends = [end + day for end in open_ends for day in (0, MINUTES_PER_DAY)]
        self._has_times = bool(_TIMES.search(bare))
        self._says_all_day = bool(re.search(r"24/7|0?0:00 ?- ?(?:24:00|00:00|23:59)", bare))
        self._last_year = max(map(int, _YEAR.findall(bare)), default=None)
        # No calendar of school holidays is at hand, and a fall-back rule or a bare comment may open any other hour.
        self.has_gaps = "||" in bare or any(not rule.strip() for rule in bare.split(";"))
        self._by_school_terms = "SH" in bare
        self.is_silent_on_holidays = "PH" not in bare and bare != "24/7"
        self._holidays = _public_holidays(country_code) if self.is_silent_on_holidays else None
        rules = _RANGE.sub(_until_midnight, bare).split(";")
        self._rules = [
            _parse(rule, country_code, point)
            for rule in rules
            if ";" in bare and _RANGE.search(rule) and validate(rule)
        ]

    @lru_cache(_DAYS_KEPT)  # noqa: B019 - bounded, and the schedules are kept anyway
    def on(self, day: date) -> tuple[OpenInterval, ...]:
        """The spans that begin on a day, in order."""
        if not self._has_times or self._by_school_terms:
            return _UNSURE_DAY
        spans = list(self._spans(day))
        if not spans and self._last_year is not None and self._last_year < day.year:
            return _UNSURE_DAY
        if self._overhangs is not None and spans and spans[-1].end == MINUTES_PER_DAY:
            for start, end, state, _ in _intervals(self._overhangs, day):
                if start == 0 and end < _LATEST_OVERHANG and state is not State.CLOSED:
                    spans[-1] = spans[-1]._replace(end=MINUTES_PER_DAY + end)
        spans += self._overruled(day, spans) if spans else []
        return tuple(sorted(part for span in spans for part in self._cut_at_open_end(span)))

    def overlooks_holiday(self, day: date) -> bool:
        """Whether the day is a public holiday of which the tag says nothing."""
        return self._holidays is not None and self._holidays.is_open(datetime.combine(day, time(12)))

    def _spans(self, day: date) -> Iterator[OpenInterval]:
        for start, end, state, comment in _intervals(self._whole_days, day):
            if state is not State.CLOSED:
                # "Sa" alone names a day, not twenty-four hours.
                day_only = end - start == MINUTES_PER_DAY and not self._says_all_day
                yield OpenInterval(start, end, state is State.OPEN and not comment and not day_only)

    def _overruled(self, day: date, spans: list[OpenInterval]) -> list[OpenInterval]:
        """In "Mo-Fr 11:00-14:00; Mo-Su 18:00-22:00" the second rule cancels the first, though it was meant to add."""
        lost = []
        for rule in self._rules:
            own = [
                OpenInterval(start, end, False) for start, end, state, _ in _intervals(rule, day) if state is State.OPEN
            ]
            if not any(touches(spans, span.start, span.end) for span in own):
                lost += own
        return lost

    def _cut_at_open_end(self, span: OpenInterval) -> Iterator[OpenInterval]:
        if span.end >= MINUTES_PER_DAY and (cuts := [cut for cut in self._open_ends if span.start <= cut < span.end]):
            cut = max(min(cuts), span.start + _SURE_AFTER_OPENING)
            yield span._replace(end=cut)
            yield OpenInterval(cut, span.end, sure=False)
        else:
            yield span


def touches(spans: Iterable[OpenInterval], start: int, end: int) -> bool:
    return any(span.start < end and span.end > start for span in spans)


def schedule_of(tag: str, point: Point, country_code: str, *, on_holiday: bool = False) -> OpeningSchedule | None:
    """None if the tag is missing or cannot be read. With `on_holiday`, its rules for holidays hold on every day."""
    if not tag or len(tag) > _LONGEST_TAG:
        return None
    if on_holiday:
        tag = _HOLIDAY.sub("Mo-Su", _HOLIDAY_ON_WEEKDAY.sub("", tag))
    return _schedule(tag, country_code, point if _SUN.search(tag) else None)


@lru_cache(_SCHEDULES_KEPT)
def _schedule(tag: str, country_code: str, point: Point | None) -> OpeningSchedule | None:
    try:
        return OpeningSchedule(_tidied(tag), country_code, point)
    except (ParserError, UnicodeError):
        return None


def _tidied(tag: str) -> str:
    tag = tag.translate(_DASHES).strip(";, ")
    for slip, meant in _SLIPS:
        tag = slip.sub(meant, tag)
    return tag


def _parse(text: str, country_code: str, point: Point | None) -> OpeningHours:
    zone = zone_at(point) if point else None
    try:
        # Without `auto_timezone`, the library ignores the position and has the sun rise at seven.
        return OpeningHours(text, zone, country_code or None, point, auto_country=False, auto_timezone=True)
    except UnknownCountryError:
        return _parse(text, "", point)


@lru_cache(_COUNTRIES_KEPT)
def _public_holidays(country_code: str) -> OpeningHours:
    return _parse("PH", country_code, None)


def _intervals(hours: OpeningHours, day: date) -> Iterator[tuple[int, int, State, str]]:
    midnight = datetime.combine(day, time())
    for start, end, state, comment in hours.intervals(midnight, midnight + _DAY):
        first, last = ((moment.replace(tzinfo=None) - midnight) // _MINUTE for moment in (start, end))
        yield first, last, state, comment


def _end_of(found: re.Match[str]) -> int:
    start, end = (int(found[hour]) * 60 + int(found[hour + 1]) for hour in (1, 3))
    return end + MINUTES_PER_DAY if end <= start else end


def _until_midnight(found: re.Match[str]) -> str:
    return f"{found[1]}:{found[2]}-24:00" if _end_of(found) >= MINUTES_PER_DAY - 1 else found[0]


def _after_midnight(found: re.Match[str]) -> str:
    overhang = _end_of(found) - MINUTES_PER_DAY
    return f"00:00-{overhang // 60:02}:{overhang % 60:02}" if overhang > 0 else _NO_OVERHANG


def _from_its_start(found: re.Match[str]) -> str:
    return found[0].partition("-")[0].strip(" +") + "-24:00"
