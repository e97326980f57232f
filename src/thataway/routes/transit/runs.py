"""The stops and times of one run, as planned or as live data has them."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from thataway.routes.arrays import NONE, Array, frozen, offsets_of, records
from thataway.routes.transit.layout import NOT_STEP_FREE, SLOT, TimetableArrays
from thataway.routes.transit.search_state import ADDED_RUN, DAY_BITS, LIVE_RUN, LiveRuns

REPORTED = 32
"""The flag of a live slot whose time the agency has predicted."""


class RunTimes(NamedTuple):
    slots: Array
    times: Array


class AddedRun(NamedTuple):
    """A run that only live data has. The first is numbered one past the timetable's last run."""

    trip: Any
    """A TRIP record, without calls or shape."""
    day: int
    headsign: str
    planned: RunTimes
    calls: RunTimes
    replaces: int = NONE
    """The run of the timetable whose place it takes."""


type ChangedRuns = Mapping[int, RunTimes | None]
"""By `live_key`. None is a cancellation."""


def live_key(run: int, day: int) -> int:
    return run << DAY_BITS | day


def pack(changed: ChangedRuns, added: Sequence[AddedRun] = ()) -> LiveRuns:
    """Lays live data out for the search kernel."""
    keys = sorted(changed)
    calls = [*(changed[key] for key in keys), *(one.calls for one in added)]
    counts = np.array([len(one.slots) if one else 0 for one in calls], np.int64)
    firsts = np.where(counts, offsets_of(counts), NONE)
    added_runs = records(
        ADDED_RUN,
        len(added),
        first_slot=firsts[len(keys) :],
        slots=counts[len(keys) :],
        feed=[one.trip["feed"] for one in added],
        day=[one.day for one in added],
        bars_wheelchairs=[one.trip["wheelchair"] == NOT_STEP_FREE for one in added],
    )
    return LiveRuns(
        frozen(records(LIVE_RUN, len(keys), key=keys, first_slot=firsts[: len(keys)])),
        frozen(np.concatenate([np.empty(0, SLOT), *(one.slots for one in calls if one)], dtype=SLOT)),
        frozen(np.concatenate([np.empty((0, 2), np.int32), *(one.times for one in calls if one)], dtype=np.int32)),
        frozen(added_runs),
    )


NO_LIVE = pack({})


def planned_calls(tables: TimetableArrays, run: int) -> RunTimes:
    first_time, first_slot, count, first_run, runs, *_ = tables.patterns[tables.runs[run]["pattern"]].item()
    times = tables.times[first_time + run - first_run : first_time + count * runs : runs]
    return RunTimes(tables.slots[first_slot : first_slot + count], times)


def live_calls(live: LiveRuns, run: int, day: int, planned: RunTimes) -> RunTimes | None:
    """The planned calls where there is no live data, and None if the run is cancelled."""
    key = live_key(run, day)
    entry = bisect_left(live.runs["key"], key)
    if entry == len(live.runs) or live.runs[entry]["key"] != key:
        return planned
    first = live.runs[entry]["first_slot"]
    own = slice(first, first + len(planned.slots))
    return None if first == NONE else RunTimes(live.slots[own], live.times[own])
