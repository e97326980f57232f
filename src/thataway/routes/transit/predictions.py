"""Turns GTFS-Realtime trip updates into the times of runs."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from google.transit.gtfs_realtime_pb2 import TripDescriptor, TripUpdate

from thataway.routes.arrays import NONE, Array, find, frozen, offsets_of, records
from thataway.routes.transit.days import Calendar, day_start, utc_day
from thataway.routes.transit.gtfs.cells import read_day, read_time
from thataway.routes.transit.layout import ARRIVAL, DAY_S, DEPARTURE, SLOT, TimetableArrays, key_of
from thataway.routes.transit.raptor import DAY_BITS, LIVE_RUN, Live
from thataway.routes.transit.runs import NO_LIVE, REPORTED, RunTimes, planned_calls

MAX_DELAY_S = DAY_S // 2
"""A prediction that is farther than this from the timetable is a fault in the feed."""

type Predictions = Mapping[int, RunTimes | None]
"""By the key of a live run. None is a cancellation."""

_CANCELLED = (TripDescriptor.CANCELED, TripDescriptor.DELETED)
_TIMETABLED = (TripDescriptor.SCHEDULED, TripDescriptor.UNSCHEDULED)
_Update = TripUpdate.StopTimeUpdate


def predict(tables: TimetableArrays, calendar: Calendar, feed: int, updates: list[TripUpdate], now: int) -> Predictions:
    """Updates for trips that the timetable lacks are passed over."""
    own = np.flatnonzero(tables.trips["feed"] == feed)
    rows = find(tables.trips["key"][own], np.array([key_of(str(u.trip.trip_id).strip()) for u in updates], np.int64))
    predictions: dict[int, RunTimes | None] = {}
    for update, row in zip(updates, rows, strict=True):
        if row == NONE or update.trip.schedule_relationship not in _CANCELLED + _TIMETABLED:
            continue
        try:
            run = _run_of(tables, int(own[row]), update.trip)
            planned = planned_calls(tables, run)
            day = _day_of(tables, calendar, run, update.trip, now)
        except ValueError:
            continue
        if update.trip.schedule_relationship in _CANCELLED:
            predictions[run << DAY_BITS | day] = None
        else:
            by_position = _by_position(tables, int(own[row]), planned, update.stop_time_update)
            delay = update.delay if update.HasField("delay") and abs(update.delay) <= MAX_DELAY_S else None
            predictions[run << DAY_BITS | day] = _apply(planned, by_position, delay, day_start(tables.feeds[feed], day))
    return predictions


def pack(predictions: Predictions) -> Live:
    keys = sorted(predictions)
    running = [calls for key in keys if (calls := predictions[key])]
    counts = np.array([len(calls.slots) if (calls := predictions[key]) else 0 for key in keys], np.int64)
    runs = records(LIVE_RUN, len(keys), key=keys, first_slot=np.where(counts, offsets_of(counts), NONE))
    slots = np.concatenate([NO_LIVE.slots, *(calls.slots for calls in running)], dtype=SLOT)
    return Live(frozen(runs), frozen(slots), frozen(np.concatenate([NO_LIVE.times, *(c.times for c in running)])))


def _run_of(tables: TimetableArrays, trip: int, described: TripDescriptor) -> int:
    runs: list[int] = tables.trip_runs[tables.trip_run_starts[trip] : tables.trip_run_starts[trip + 1]].tolist()
    if len(runs) == 1:
        return runs[0]
    start = read_time(str(described.start_time))
    offsets = {run: abs(int(planned_calls(tables, run).times[0, DEPARTURE]) - start) for run in runs}
    nearest = min(runs, key=offsets.__getitem__)
    if offsets[nearest] > tables.runs[nearest]["headway"]:
        raise ValueError("no run starts then")
    return nearest


def _day_of(tables: TimetableArrays, calendar: Calendar, run: int, described: TripDescriptor, now: int) -> int:
    """The day that is stated, or else the one on which the run is nearest to now."""
    zero, days = calendar.around(now)
    if described.start_date:
        day = read_day(str(described.start_date))
        if abs(day - utc_day(now)) > len(days.operating):
            raise ValueError("the day is not near")
        return day
    row, times = tables.runs[run], planned_calls(tables, run).times
    middles = (
        zero + days.starts[tables.patterns[row["pattern"]]["feed"]] + (times[0, DEPARTURE] + times[-1, ARRIVAL]) // 2
    )
    nearest = int(np.abs(middles - now).argmin())
    if not days.operating[nearest, row["service"]]:
        raise ValueError("it does not run today")
    return days.first + nearest


def _by_position(
    tables: TimetableArrays, trip: int, planned: RunTimes, updates: Iterable[_Update]
) -> dict[int, _Update]:
    first_call = tables.trips[trip]["first_call"]
    sequences = tables.call_labels["sequence"][first_call : first_call + len(planned.slots)].tolist()
    stops = tables.stops["key"][planned.slots["stop"]].tolist()
    found: dict[int, _Update] = {}
    position = NONE
    for update in updates:
        stop, numbered = key_of(str(update.stop_id).strip()), update.HasField("stop_sequence")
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
