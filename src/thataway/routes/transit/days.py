"""Service days: when each begins, and what operates on it. Moments are seconds since 1970."""

import math
import weakref
from bisect import bisect_left
from datetime import date, datetime, time
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

import numpy as np

from thataway.routes.arrays import Array, frozen
from thataway.routes.transit.layout import DAY_S, CompiledFeed, TimetableArrays
from thataway.routes.transit.search_state import ServiceDays

HORIZON_S = 48 * 3600
"""No search looks farther than this from the time asked for."""

_EPOCH_DAY = date(1970, 1, 1).toordinal()
_WINDOWS_KEPT = 8


def day_start(feed: CompiledFeed, day: int) -> int:
    """Noon less twelve hours, which is not midnight when the clocks change."""
    return int(datetime.combine(date.fromordinal(day), time(12), ZoneInfo(feed.zone)).timestamp()) - DAY_S // 2


def utc_day(moment: float) -> int:
    return int(moment // DAY_S) + _EPOCH_DAY


def local_day(feed: CompiledFeed, moment: int) -> int:
    return datetime.fromtimestamp(moment, ZoneInfo(feed.zone)).toordinal()


def covers(feed: CompiledFeed, moment: int) -> bool:
    """Whether its first day has begun, and its last day, with the runs that go on past midnight, is not over."""
    day = utc_day(moment)
    begun = feed.first_day < day - 1 or (feed.first_day <= day + 1 and day_start(feed, feed.first_day) <= moment)
    if feed.last_day > day + 1:
        return begun
    return begun and moment < max(day_start(feed, feed.last_day + 1), day_start(feed, feed.last_day) + feed.latest_s)


class ServiceCalendar:
    def __init__(self, tables: TimetableArrays) -> None:
        self._tables = tables
        self.longest_days = math.ceil(max(feed.latest_s for feed in tables.feeds) / DAY_S)
        # Weakly, since a cycle would keep the timetable's files open until the collector runs.
        self._window = lru_cache(_WINDOWS_KEPT)(partial(ServiceCalendar._make_window, weakref.proxy(self)))

    def around(self, moment: int) -> tuple[int, ServiceDays]:
        """The moment at which a search's clock reads zero, and the days that it may need."""
        return self.zero(moment), self._window(utc_day(moment))

    @staticmethod
    def zero(moment: int) -> int:
        return moment // DAY_S * DAY_S

    def operating(self, day: int) -> Array:
        """Whether each service operates on a day."""
        services, exceptions = self._tables.services, self._tables.exceptions
        weekday = date.fromordinal(day).weekday()
        operates: Array = (services["first_day"] <= day) & (day <= services["last_day"])
        operates &= services["weekdays"] >> weekday & 1 == 1
        today = exceptions[bisect_left(exceptions["day"], day) : bisect_left(exceptions["day"], day + 1)]
        operates[today["service"]] = today["operates"]
        return operates

    def _make_window(self, middle: int) -> ServiceDays:
        reach = HORIZON_S // DAY_S + 1
        days, zero = range(middle - reach - self.longest_days, middle + reach + 1), (middle - _EPOCH_DAY) * DAY_S
        starts = np.array([[day_start(feed, day) - zero for day in days] for feed in self._tables.feeds])
        tables, operating = self._tables, np.array([self.operating(day) for day in days])
        running = (tables.run_periods * row[tables.runs["service"]] for row in operating)
        periods = np.column_stack([np.bitwise_or.reduceat(row, tables.patterns["first_run"]) for row in running])
        return ServiceDays(days.start, frozen(starts), frozen(operating), frozen(periods))
