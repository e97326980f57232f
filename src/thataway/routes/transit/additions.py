"""Builds the runs that GTFS-Realtime adds to the timetable: new trips, rerouted ones, and copies of planned ones."""

from typing import Any

import numpy as np
from google.transit.gtfs_realtime_pb2 import TripUpdate

from thataway.routes.arrays import NONE, records
from thataway.routes.transit.days import day_start, local_day
from thataway.routes.transit.delays import delayed_calls
from thataway.routes.transit.descriptors import MAX_DAYS_AWAY, FeedIndex, id_key, stated_time, text_of
from thataway.routes.transit.gtfs.spellings import MAX_HOURS
from thataway.routes.transit.layout import (
    ALIGHT,
    BOARD,
    DAY_S,
    DEPARTURE,
    MUST_BOOK,
    SLOT,
    TRIP,
    add_wheelchair_flags,
)
from thataway.routes.transit.phrases import name_text
from thataway.routes.transit.runs import REPORTED, AddedRun, RunTimes, planned_calls
from thataway.routes.transit.stops import visits_at

_Update = TripUpdate.StopTimeUpdate
_NEVER, _BY_PHONE = _Update.StopTimeProperties.NONE, _Update.StopTimeProperties.PHONE_AGENCY


def duplicated_run(index: FeedIndex, update: TripUpdate, trip: int) -> AddedRun | None:
    """A copy of a trip that starts at another time."""
    tables, copy, run = index.tables, update.trip_properties, int(index.runs_of_trip(trip)[0])
    feed, date_text = tables.feeds[index.feed], copy.start_date or update.trip.start_date
    start = stated_time(copy.start_time or update.trip.start_time)
    day = index.stated_day(date_text) if date_text else local_day(feed, index.now)
    if start is None or day is None:
        return None
    planned = planned_calls(tables, run)
    shift = start - int(planned.times[0, DEPARTURE])
    calls = delayed_calls(index, run, update, day_start(feed, day) + shift)
    row = tables.trips[trip].copy()
    row["key"], row["shape"] = id_key(copy.trip_id or update.trip.trip_id), NONE
    headsign = _headsign(update) or tables.text(row["headsign"])
    planned, calls = (one._replace(times=one.times + shift) for one in (planned, calls))
    return AddedRun(row, day, headsign, planned, calls)


def listed_run(index: FeedIndex, update: TripUpdate, trip: int, day: int | None) -> AddedRun | None:
    """A run whose stops and times the update lists. `trip` is the one that it replaces, or NONE."""
    tables, feed = index.tables, index.tables.feeds[index.feed]
    line = index.row("lines", update.trip.route_id) if trip == NONE else tables.trips[trip]["line"]
    listed = [(stop, call) for call in update.stop_time_update if (stop := _served_stop(index, call)) != NONE]
    if line == NONE or len(listed) < 2:
        return None
    moments = np.array([_moments(call, "time") for _, call in listed])
    day = day or local_day(feed, int(moments[0, 0]))
    times = np.maximum.accumulate(moments.ravel()).reshape(-1, 2) - day_start(feed, day)
    if np.abs(times).max() >= MAX_HOURS * 3600:
        return None
    scheduled = np.array([_moments(call, "scheduled_time") for _, call in listed])
    is_scheduled = (moments - DAY_S < scheduled) & (scheduled < moments + DAY_S)
    planned = np.where(is_scheduled, np.where(is_scheduled, scheduled, moments) - day_start(feed, day), times)
    slots = records(SLOT, len(listed), stop=[stop for stop, _ in listed], flags=[_flags(call) for _, call in listed])
    add_wheelchair_flags(slots, tables.stops)
    direction = (
        update.trip.direction_id if update.trip.HasField("direction_id") and update.trip.direction_id < 2 else NONE
    )
    (row,) = records(
        TRIP, 1, key=id_key(update.trip.trip_id), feed=index.feed, line=line, shape=NONE, direction=direction
    )
    planned_run, live_run = (RunTimes(slots, one.astype(np.int32)) for one in (planned, times))
    return AddedRun(row, day, _headsign(update), planned_run, live_run)


def _served_stop(index: FeedIndex, call: _Update) -> int:
    """NONE unless the vehicle calls, at a known stop and a plausible time."""
    is_timed = all(abs(moment - index.now) <= MAX_DAYS_AWAY * DAY_S for moment in _moments(call, "time"))
    stop = index.row("stops", call.stop_id) if is_timed and call.schedule_relationship != _Update.SKIPPED else NONE
    if stop == NONE or visits_at(index.tables, stop):
        return stop
    # Only a stop with service has transfers, and rules may have moved all of this one's service to its copies.
    copies = np.flatnonzero(index.tables.stops["original"] == stop).tolist()
    return next((int(copy) for copy in copies if visits_at(index.tables, copy)), stop)


def _moments(call: _Update, field: str) -> tuple[int, int]:
    arrival, departure = (getattr(event, field) for event in (call.arrival, call.departure))
    return arrival or departure, departure or arrival


def _flags(call: _Update) -> int:
    rules: Any = call.stop_time_properties
    may_board, may_alight = rules.pickup_type != _NEVER, rules.drop_off_type != _NEVER
    return int(REPORTED | BOARD * may_board | ALIGHT * may_alight | MUST_BOOK * (rules.pickup_type == _BY_PHONE))


def _headsign(update: TripUpdate) -> str:
    return name_text(text_of(update.trip_properties.trip_headsign))
