"""Applies a GTFS-Realtime trip update's delays and skipped stops to a run of the timetable."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from google.transit.gtfs_realtime_pb2 import TripUpdate

from thataway.routes.arrays import NONE, Array
from thataway.routes.transit.descriptors import FeedIndex, id_key
from thataway.routes.transit.layout import DAY_S
from thataway.routes.transit.runs import REPORTED, RunTimes, planned_calls

MAX_DELAY_S = DAY_S // 2
"""A prediction that is farther than this from the timetable is a fault in the feed."""

_Update = TripUpdate.StopTimeUpdate


def delayed_calls(index: FeedIndex, run: int, update: TripUpdate, start: int) -> RunTimes:
    """`start` is the moment from which the run's times count."""
    delay = update.delay if update.HasField("delay") and abs(update.delay) <= MAX_DELAY_S else None
    return _apply(planned_calls(index.tables, run), _by_position(index, run, update.stop_time_update), delay, start)


def _by_position(index: FeedIndex, run: int, updates: Iterable[_Update]) -> dict[int, _Update]:
    tables, stops = index.tables, index.stop_keys(run)
    first_call = tables.trips[tables.runs[run]["trip"]]["first_call"]
    sequences = tables.call_labels["sequence"][first_call : first_call + len(stops)].tolist()
    found: dict[int, _Update] = {}
    position = NONE
    for update in updates:
        stop, numbered = id_key(update.stop_id), update.HasField("stop_sequence")
        by_number = sequences.index(update.stop_sequence) if numbered and update.stop_sequence in sequences else NONE
        # Some feeds number their live stops afresh, so a stop of the trip that is named outranks the number.
        if by_number != NONE and (stops[by_number] == stop or stop not in stops):
            position = by_number
        elif stop in stops[position + 1 :]:
            position = stops.index(stop, position + 1)
        else:
            continue
        found[position] = update
    return found


def _apply(planned: RunTimes, updates: Mapping[int, _Update], delay: int | None, start: int) -> RunTimes:
    """A delay holds from its stop on, until the next update."""
    slots, times = planned.slots.copy(), planned.times.copy()
    for position in range(len(slots)):
        arriving, update = delay, updates.get(position)
        if update is None:
            pass
        elif update.schedule_relationship == _Update.SKIPPED:
            slots["flags"][position] = 0
        elif update.schedule_relationship == _Update.NO_DATA:
            arriving = delay = None
        else:
            arrival, departure = (start + int(time) for time in planned.times[position])
            stated = [
                d for d in (_delay(update.arrival, arrival), _delay(update.departure, departure)) if d is not None
            ]
            arriving, delay = (stated[0], stated[-1]) if stated else (delay, delay)
        if arriving is not None and delay is not None:
            times[position] += (arriving, delay)
            slots["flags"][position] |= REPORTED
    return RunTimes(slots, _in_order(times, slots["flags"] & REPORTED > 0))


def _delay(event: Any, planned: int) -> int | None:
    if not event.time and not event.HasField("delay"):
        return None
    delay: int = event.time - planned if event.time else event.delay
    return delay if abs(delay) <= MAX_DELAY_S else None


def _in_order(times: Array, reported: Array) -> Array:
    """A vehicle that runs early has passed the stops before the first prediction early too."""
    flat, first = times.ravel(), 2 * int(reported.argmax())
    flat[:first] = np.minimum(flat[:first], flat[first])
    ordered: Array = np.maximum.accumulate(flat).reshape(times.shape)
    return ordered
