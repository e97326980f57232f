"""Turns GTFS-Realtime trip updates into changed, cancelled and added runs."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from google.transit.gtfs_realtime_pb2 import TripDescriptor, TripUpdate

from thataway.routes.arrays import NONE
from thataway.routes.transit.additions import duplicated_run, listed_run
from thataway.routes.transit.days import day_start
from thataway.routes.transit.delays import delayed_calls
from thataway.routes.transit.descriptors import FeedIndex, id_key, stated_time
from thataway.routes.transit.layout import DEPARTURE
from thataway.routes.transit.runs import REPORTED, AddedRun, ChangedRuns, RunTimes, live_key, planned_calls
from thataway.routes.transit.search_state import DAY_BITS
from thataway.routes.transit.twins import Twins

_CANCELLED = (TripDescriptor.CANCELED, TripDescriptor.DELETED)
_EXTRA = (TripDescriptor.NEW, TripDescriptor.ADDED, TripDescriptor.DUPLICATED)


class Predictions(NamedTuple):
    changed: dict[int, RunTimes | None]
    """By `live_key`. None is a cancellation."""
    added: list[AddedRun]
    inherited: ChangedRuns
    """What `changed` means for the twins of its runs."""


def predict(indexes: Iterable[FeedIndex], updates: Sequence[TripUpdate], twins: Twins) -> Predictions:
    """An update that fits nothing in the timetable is passed over."""
    changed: dict[int, RunTimes | None] = {}
    added: list[AddedRun | None] = []
    for index, update in product(indexes, updates):
        relationship, matched = update.trip.schedule_relationship, index.match(update)
        if relationship in _EXTRA and not (matched and _is_the_planned_run(index, update, matched[0])):
            added.append(_extra_run(index, update))
        elif matched and relationship == TripDescriptor.REPLACEMENT and _is_rerouted(index, update, matched[0]):
            changed[live_key(*matched)] = None
            replacement = listed_run(index, update, index.tables.runs[matched[0]]["trip"], matched[1])
            added.append(replacement and replacement._replace(replaces=matched[0]))
        elif matched:
            run, day = matched
            start = day_start(index.tables.feeds[index.feed], day)
            changed[live_key(run, day)] = (
                None if relationship in _CANCELLED else delayed_calls(index, run, update, start)
            )
    return Predictions(changed, [one for one in added if one], _for_twins(changed, twins))


def merge_changes(predictions: Sequence[Predictions]) -> ChangedRuns:
    """A run's own live data outranks its twin's, unless the twin is cancelled."""
    inherited = [entry for one in predictions for entry in one.inherited.items()]
    own = [entry for one in predictions for entry in one.changed.items()]
    return dict([*inherited, *own, *((key, None) for key, calls in inherited if calls is None)])


def _for_twins(changed: ChangedRuns, twins: Twins) -> ChangedRuns:
    shared: dict[int, RunTimes | None] = {}
    for key, calls in changed.items():
        run, day = divmod(key, 2**DAY_BITS)
        for twin in twins.of(run, day):
            if calls is None:
                shared[live_key(twin, day)] = None
            elif live_key(twin, day) not in shared:
                slots = planned_calls(twins.tables, twin).slots.copy()
                slots["flags"] = (slots["flags"] | REPORTED) & calls.slots["flags"]
                shared[live_key(twin, day)] = RunTimes(slots, calls.times)
    return shared


def _is_the_planned_run(index: FeedIndex, update: TripUpdate, run: int) -> bool:
    """ADDED had no fixed meaning. With a trip's own ID and start, it says that the trip runs on that day."""
    planned = planned_calls(index.tables, run).times[0, DEPARTURE]
    return (
        update.trip.schedule_relationship == TripDescriptor.ADDED
        and index.row("trips", update.trip.trip_id) != NONE
        and stated_time(update.trip.start_time) in (None, planned)
    )


def _extra_run(index: FeedIndex, update: TripUpdate) -> AddedRun | None:
    trip = index.row("trips", update.trip.trip_id)
    if trip != NONE and update.trip.schedule_relationship != TripDescriptor.NEW:
        return duplicated_run(index, update, trip)
    return listed_run(index, update, trip, index.stated_day(update.trip.start_date))


def _is_rerouted(index: FeedIndex, update: TripUpdate, run: int) -> bool:
    """A replacement lists all of its stops with their times. One that gives only delays is read as any other update."""
    calls = update.stop_time_update
    is_listed = sum(bool(call.stop_id and (call.arrival.time or call.departure.time)) for call in calls) > 1
    return is_listed and [id_key(call.stop_id) for call in calls] != index.stop_keys(run)
