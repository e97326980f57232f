"""Schedules: the timed rules that bind one arc or turn, and which of them are in force at a time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from opening_hours import OpeningHours, State, UnknownCountryError  # type: ignore[attr-defined]

from thataway.routes.arrays import Array
from thataway.routes.streets.rules.access import Access, Rule
from thataway.routes.streets.ways.table import Numbering

OPEN, RESTRICTED, CLOSED = range(3)
"""The levels of a schedule. What is restricted is used only where there is no other way."""

FIRST_SCHEDULE_BIT, SCHEDULE_BITS = 8, 24
"""A shortcut's flags have a bit for each schedule on it. Schedules share bits, so a match may be a false alarm."""

_DAY_S = 86_400
_DAYS_KEPT, _STATES_KEPT = 16, 1024
_MOST_SCHEDULES = 2**16


class Locale(NamedTuple):
    zone: str
    country: str
    lat: int
    lng: int
    """Whole degrees, for the times of sunrise and sunset."""


type Schedule = frozenset[tuple[Rule, Locale]]


class ScheduleBook:
    """Numbers the schedules of a graph while it is built. Number 0 is always open."""

    def __init__(self) -> None:
        self._numbers: Numbering[Schedule] = Numbering({frozenset(): 0})
        self._schedules: list[Schedule] = [frozenset()]

    def number(self, rules: Iterable[Rule], locale: Locale) -> int:
        return self._number(frozenset((rule, _needed(locale, rule)) for rule in rules if rule.is_timed))

    def joined(self, these: Array, those: Array) -> Array:
        """Row by row, the schedule that holds the rules of both."""
        joined: Array = np.maximum(these, those)
        for row in np.flatnonzero((these > 0) & (those > 0) & (these != those)):
            joined[row] = self._number(self._schedules[these[row]] | self._schedules[those[row]])
        return joined

    def plain(self) -> list[list[list[object]]]:
        """In a form that JSON can hold, and that `ScheduleCalendar` reads."""
        return [[[*rule, tuple(locale)] for rule, locale in sorted(schedule)] for schedule in self._schedules]

    def _number(self, schedule: Schedule) -> int:
        number = self._numbers[schedule]
        if number == len(self._schedules):
            self._schedules.append(schedule)
        if number >= _MOST_SCHEDULES:
            raise OverflowError("too many different timed restrictions")
        return number


def _needed(locale: Locale, rule: Rule) -> Locale:
    follows_the_sun = any(word in hours for hours, _ in rule.clauses for word in ("sun", "dawn", "dusk"))
    return locale if follows_the_sun else locale._replace(lat=0, lng=0)


class Closures(NamedTuple):
    levels: Array
    """For each schedule."""
    bits: int
    """The flags of the schedules that are not open."""

    @classmethod
    def of(cls, packed: bytes) -> "Closures":
        levels = np.frombuffer(packed, np.uint8)
        bits = np.bitwise_or.reduce(1 << FIRST_SCHEDULE_BIT + np.flatnonzero(levels) % SCHEDULE_BITS)
        return cls(levels, int(bits))


class ScheduleCalendar:
    """Times are in seconds since 1970."""

    def __init__(self, plain: Sequence[Sequence[Sequence[object]]]) -> None:
        self._schedules = [[_read(*entry) for entry in schedule] for schedule in plain]  # type: ignore[arg-type]
        self._day = lru_cache(_DAYS_KEPT)(self._work_out)
        # Equal states are one object, as long as they are kept.
        self._closures = lru_cache(_STATES_KEPT)(Closures.of)

    def at(self, time: float) -> Closures:
        starts, closures = self._day(int(time // _DAY_S))
        return closures[bisect_right(starts, time) - 1]

    def during(self, first: float, last: float) -> list[Closures]:
        """Each state that holds at some time in a period, in order."""
        found: list[Closures] = []
        for day in range(int(first // _DAY_S), int(last // _DAY_S) + 1):
            starts, closures = self._day(day)
            found += closures[max(bisect_right(starts, first) - 1, 0) : bisect_right(starts, last)]
        return found

    def is_steady(self, first: float, last: float) -> bool:
        states = self.during(first, last)
        return len(states) == 1 or all(other is states[0] for other in states)

    def steady_s(self, time: float) -> float:
        """For how long from a time nothing changes, looking no further than the end of the next day."""
        day, now = int(time // _DAY_S), self.at(time)
        for starts, closures in map(self._day, (day, day + 1)):
            for index in range(bisect_right(starts, time), len(starts)):
                if closures[index] is not now:
                    return starts[index] - time
        return (day + 2) * _DAY_S - time

    def _work_out(self, day: int) -> tuple[list[float], list[Closures]]:
        """The times in one UTC day at which something changes, and the state from each."""
        midnight = datetime.fromtimestamp(day * _DAY_S, UTC)
        clauses = {(hours, locale) for rules in self._schedules for rule, locale in rules for hours, _ in rule.clauses}
        periods = {clause: list(_periods(*clause, midnight)) for clause in clauses}
        times = {time for found in periods.values() for period in found for time in period}
        starts = np.array(sorted({day * _DAY_S, *(time for time in times if time // _DAY_S == day)}), float)
        levels = np.zeros((len(self._schedules), len(starts)), np.uint8)
        for row, rules in zip(levels, self._schedules, strict=True):
            for rule, locale in rules:
                own = np.full(len(starts), _level(rule, rule.usual), np.uint8)
                for hours, access in rule.clauses:
                    for first, last in periods[hours, locale]:
                        own[(first <= starts) & (starts < last)] = _level(rule, access)
                np.maximum(row, own, out=row)
        return starts.tolist(), [self._closures(column.tobytes()) for column in levels.T]


def _read(usual: int, clauses: list[tuple[str, int]], locale: tuple[str, str, int, int]) -> tuple[Rule, Locale]:
    return Rule(Access(usual), tuple((hours, Access(access)) for hours, access in clauses)), Locale(*locale)


def _level(rule: Rule, access: Access) -> int:
    """The network holds each rule at its best, so a level says only how much worse it is now."""
    if access <= max(rule.best, Access.DISMOUNT):
        return OPEN
    return RESTRICTED if access is Access.DESTINATION else CLOSED


def _periods(hours: str, locale: Locale, midnight: datetime) -> Iterator[tuple[float, float]]:
    zone = ZoneInfo(locale.zone)
    try:
        parsed = OpeningHours(hours, zone, locale.country or None, (locale.lat, locale.lng), auto_country=False)
    except UnknownCountryError:  # Its public holidays are not known.
        parsed = OpeningHours(hours, zone, None, (locale.lat, locale.lng), auto_country=False)
    first, last = midnight.astimezone(zone), (midnight + timedelta(days=1)).astimezone(zone)
    for start, end, state, _ in parsed.intervals(first, last):
        if state == State.OPEN:
            yield start.timestamp(), (end or last).timestamp()
