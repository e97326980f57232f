"""When a road condition holds: spans of time, daily hours, and the days on which they recur."""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from thataway.core.imports import import_lock

type Span = tuple[datetime, datetime]

DAWN_OF_TIME = datetime(1900, 1, 1, tzinfo=UTC)
END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)
LAST_IN_MONTH = -1


class Holidays(NamedTuple):
    """A country's national holidays, or the days that lie `offset` days after one."""

    country_code: str
    offset: int = 0


class DayFilter(NamedTuple):
    """Selects the days that meet all of its parts. An empty part selects every day."""

    weekdays: frozenset[int] = frozenset()
    """Monday is 1."""
    months: frozenset[int] = frozenset()
    instances: frozenset[int] = frozenset()
    """1 for a month's first Monday, first Tuesday and so on, up to 5; or LAST_IN_MONTH."""
    holidays: Holidays | None = None

    def selects(self, day: date) -> bool:
        instances = {(day.day + 6) // 7} | (
            {LAST_IN_MONTH} if day.day + 7 > monthrange(day.year, day.month)[1] else set()
        )
        return (
            (not self.weekdays or day.isoweekday() in self.weekdays)
            and (not self.months or day.month in self.months)
            and (not self.instances or bool(instances & self.instances))
            and (not self.holidays or is_holiday(self.holidays.country_code, day - timedelta(self.holidays.offset)))
        )


EVERY_DAY = DayFilter()


class ValidityPeriod(NamedTuple):
    """From `start` to `end`, and within that only on `days` and in `hours`, which may span midnight."""

    start: datetime = DAWN_OF_TIME
    end: datetime = END_OF_TIME
    hours: tuple[time, time] | None = None
    days: DayFilter = EVERY_DAY
    zone: tzinfo = UTC

    def overlap(self, first: datetime, last: datetime) -> list[Span]:
        """The parts of `first` to `last` that lie in this period."""
        if first >= self.end or last < self.start or self.start >= self.end:
            return []
        first, last = max(first, self.start), min(last, self.end)
        if not self.hours and self.days == EVERY_DAY:
            return [(first, last)]
        opens, closes = self.hours or (time(), time())
        eve = first.astimezone(self.zone).date() - timedelta(1)
        parts = []
        for day in (eve + timedelta(offset) for offset in range((last - first).days + 3)):
            begin = datetime.combine(day, opens, self.zone)
            end = datetime.combine(day + timedelta(closes <= opens), closes, self.zone)
            if first < end and last >= begin and begin < self.end and self.days.selects(day):
                parts.append((max(first, begin), min(last, end)))
        return parts


def gaps(span: Span, periods: Sequence[ValidityPeriod]) -> Iterator[Span]:
    """The parts of a span that none of the periods covers."""
    start, last = span
    covered = sorted(part for period in periods for part in period.overlap(*span))
    for begin, end in covered:
        if start < begin:
            yield start, begin
        start = max(start, end)
    if start < last or not covered:
        yield start, last


@lru_cache(4096)
def is_holiday(country_code: str, day: date) -> bool:
    """Raises LookupError for a country whose holidays are not known."""
    with import_lock():
        from opening_hours import OpeningHours, UnknownCountryError  # type: ignore[attr-defined]

    try:
        return bool(OpeningHours("PH", country=country_code).is_open(datetime.combine(day, time(12))))
    except UnknownCountryError:
        raise LookupError(country_code) from None
