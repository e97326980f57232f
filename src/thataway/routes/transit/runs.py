"""One run on one day, with its times as they are planned or as live data has them."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import NONE, Array, frozen
from thataway.routes.transit.layout import SLOT, TimetableArrays
from thataway.routes.transit.raptor import DAY_BITS, LIVE_RUN, Live

REPORTED = 32
"""The flag of a live slot whose time the agency has predicted."""

NO_LIVE = Live(frozen(np.empty(0, LIVE_RUN)), frozen(np.empty(0, SLOT)), frozen(np.empty((0, 2), np.int32)))


class RunTimes(NamedTuple):
    slots: Array
    times: Array


def planned_calls(tables: TimetableArrays, run: int) -> RunTimes:
    first_time, first_slot, count, first_run, runs, *_ = tables.patterns[tables.runs[run]["pattern"]].item()
    times = tables.times[first_time + run - first_run : first_time + count * runs : runs]
    return RunTimes(tables.slots[first_slot : first_slot + count], times)


def live_calls(live: Live, run: int, day: int, planned: RunTimes) -> RunTimes | None:
    """The planned calls where there is no news, and None if the run is cancelled."""
    key = run << DAY_BITS | day
    entry = bisect_left(live.runs["key"], key)
    if entry == len(live.runs) or live.runs[entry]["key"] != key:
        return planned
    first = live.runs[entry]["first_slot"]
    own = slice(first, first + len(planned.slots))
    return None if first == NONE else RunTimes(live.slots[own], live.times[own])
