"""Finds twins: the runs of different feeds that are one vehicle, as in an operator's feed and a national one."""

import re
from functools import cache, lru_cache, partial

import numpy as np

from thataway.routes.arrays import metres_between
from thataway.routes.transit.days import ServiceCalendar, day_start
from thataway.routes.transit.layout import DEPARTURE, TimetableArrays
from thataway.routes.transit.runs import planned_calls
from thataway.routes.transit.stops import stops_within, visits_at

MAX_STOP_GAP_M = 250
"""One feed may place a stop at its platform, and another at its station."""
MAX_TIME_GAP_S = 59
"""One feed may round to minutes."""

_DAYS_KEPT = 8


class Twins:
    def __init__(self, tables: TimetableArrays, calendar: ServiceCalendar) -> None:
        self.tables = tables
        self._operating = lru_cache(_DAYS_KEPT)(calendar.operating)
        self._twin_patterns = cache(partial(_twin_patterns, tables))

    def of(self, run: int, day: int) -> list[int]:
        """The runs of other feeds that call at the same places at the same times on that day."""
        tables, twins = self.tables, []
        if len(tables.feeds) == 1 or run >= len(tables.runs):
            return []
        own = int(tables.runs[run]["pattern"])
        for pattern in self._twin_patterns(own):
            first_time, _, _, first_run, run_count, feed, *_ = tables.patterns[pattern].item()
            if day_start(tables.feeds[feed], day) != day_start(tables.feeds[tables.patterns[own]["feed"]], day):
                continue
            times, starts = (
                planned_calls(tables, run).times,
                tables.times[first_time : first_time + run_count, DEPARTURE],
            )
            low, high = np.searchsorted(starts, times[0, DEPARTURE] + np.array([-MAX_TIME_GAP_S, MAX_TIME_GAP_S + 1]))
            twins += [
                other
                for other in range(first_run + low, first_run + high)
                if self._operating(day)[tables.runs[other]["service"]]
                # Feeds differ on the arrival at the first stop and the departure from the last.
                and np.abs(planned_calls(tables, other).times - times).min(axis=1).max() <= MAX_TIME_GAP_S
                and len({self._line_number(run), self._line_number(other)} - {""}) < 2
            ]
        return twins

    def _line_number(self, run: int) -> str:
        """Feeds name one line "S3", "S 3" and "3", or by its ends, so only different numbers tell two apart."""
        tables = self.tables
        name = tables.text(tables.lines[tables.trips[tables.runs[run]["trip"]]["line"]]["name"])
        return re.sub(r"\D", "", name).lstrip("0")


def _twin_patterns(tables: TimetableArrays, pattern: int) -> list[int]:
    def stops_of(index: int) -> np.ndarray:
        return planned_calls(tables, tables.patterns[index]["first_run"]).slots["stop"]

    own = stops_of(pattern)
    near, _ = stops_within(tables, tables.stop_point(own[0]), MAX_STOP_GAP_M)
    return [
        other
        for stop in near[tables.stops["feed"][near] != tables.patterns[pattern]["feed"]].tolist()
        for other, position in visits_at(tables, stop)
        if position == 0
        and tables.patterns[other]["slots"] == len(own)
        and metres_between(tables.stops[own], tables.stops[stops_of(other)]).max() <= MAX_STOP_GAP_M
    ]
