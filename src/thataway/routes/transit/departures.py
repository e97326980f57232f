"""Lists the next departures from the stops at a place."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.core.errors import NotCovered, NotFound
from thataway.core.notices import Notice
from thataway.core.place import Kind, Place
from thataway.routes.arrays import NONE, Array
from thataway.routes.transit import notices
from thataway.routes.transit.board import Board, BoardQuery, Departure
from thataway.routes.transit.days import HORIZON_S
from thataway.routes.transit.layout import BOARD, DEPARTURE, TimetableArrays, name_key_of
from thataway.routes.transit.realtime import LiveData
from thataway.routes.transit.rides import RideView, ride_notices
from thataway.routes.transit.router import Router, RunSegment
from thataway.routes.transit.search_state import DAY_BITS
from thataway.routes.transit.stops import boardings_at, lines_of, runs_of, stops_within
from thataway.routes.transit.validity import feeds_at, lapse_notices, require_cover

NEAR_M = 300
"""The stops of a place lie within this, or failing that within NEAREST_MARGIN_M beyond the nearest."""
NEAREST_MARGIN_M = 100
FARTHEST_M = 1000

_LARGE = (Kind.STREET, Kind.POSTCODE, Kind.DISTRICT, Kind.TOWN, Kind.STATE, Kind.COUNTRY)


class _Candidate(NamedTuple):
    moment: int
    distance_m: float
    segment: RunSegment


def next_departures(router: Router, query: BoardQuery, live_data: LiveData) -> Board:
    tables, moment = router.tables, int(query.time.timestamp())
    stops, distances = _stops_at(tables, query.place)
    feeds = feeds_at(tables, stops)
    require_cover(feeds, moment)
    lines = _lines_named(tables, stops, query, live_data) if query.line else None
    # Nearest first, so that a vehicle that serves several of the stops is listed at the nearest.
    listed: dict[tuple[int, int], _Candidate] = {}
    for stop, distance_m in zip(stops.tolist(), distances.tolist(), strict=True):
        checkpoint()
        for leaves, segment in _departures_at(router, stop, moment, query.limit, lines, live_data):
            if moment <= leaves <= moment + HORIZON_S:
                listed.setdefault((segment.run, segment.day), _Candidate(leaves, distance_m, segment))
    chosen = _soonest(tables, listed.values(), query.limit, live_data)
    said: list[Notice] = [] if chosen else [notices.NoDepartures(HORIZON_S // 3600)]
    said += ride_notices([view for view, _ in chosen if not view.is_cancelled], query.language, live=True)
    return Board(
        [Departure(view.ride(query.language), distance_m, view.is_cancelled) for view, distance_m in chosen],
        list(dict.fromkeys(view.credit for view, _ in chosen)),
        said + lapse_notices(feeds, moment) + _distance_notices(query.place, distances[0]),
    )


def _soonest(
    tables: TimetableArrays, listed: Collection[_Candidate], limit: int, live_data: LiveData
) -> list[tuple[RideView, float]]:
    """With the metres to each one's stop. A trip that one feed holds twice, or two feeds hold, is listed once."""
    distinct: dict[tuple[object, ...], tuple[RideView, float]] = {}
    hidden: set[tuple[int, int]] = set()

    def hide(run: int, day: int) -> None:
        hidden.update((one, day) for one in (run, *(live_data.twins.of(run, day) if live_data.twins else ())))

    # A run is not cancelled where its replacement calls.
    for added in (
        live_data.added[one.segment.run - len(tables.runs)] for one in listed if one.segment.run >= len(tables.runs)
    ):
        if added.replaces != NONE:
            hide(added.replaces, added.day)
    for leaves, distance_m, segment in sorted(listed):
        if (segment.run, segment.day) not in hidden and len(distinct) < limit:
            view = RideView(tables, segment, live_data)
            distinct.setdefault((leaves, view.is_cancelled, view.line, *view.stops), (view, distance_m))
            hide(segment.run, segment.day)
    return list(distinct.values())


def _distance_notices(place: Place, nearest_m: float) -> list[Notice]:
    if place.kind in _LARGE:
        return [notices.OnlyCentralStops(place.name)]
    return [notices.NearestStopsUsed(place.name or place.label)] if nearest_m > NEAR_M else []


def _stops_at(tables: TimetableArrays, place: Place) -> tuple[Array, Array]:
    """The stops nearby that bear the place's name, or else all that are near, nearest first; and how far each is."""
    stops, metres = stops_within(tables, place.point, FARTHEST_M)
    if not len(stops):
        raise NotCovered(notices.NoStopNear(place.label, FARTHEST_M))
    key, names, stations = name_key_of(place.name), tables.stops["name_key"], tables.stops["station"][stops]
    named = (names[stops] == key) | (names[stations] == key)
    near = np.isin(stations, stations[metres <= max(NEAR_M, metres[0] + NEAREST_MARGIN_M)])
    chosen = named if key and named.any() else near
    return stops[chosen], metres[chosen]


def _lines_named(tables: TimetableArrays, stops: Array, query: BoardQuery, live_data: LiveData) -> list[int]:
    planned = lines_of(tables, (visit for stop in stops for visit in boardings_at(tables, stop)))
    added = (run.trip["line"] for run in live_data.added if np.isin(run.calls.slots["stop"], stops).any())
    names = {line: tables.text(tables.lines[line]["name"]) for line in (*planned, *added)}
    if chosen := [line for line, name in names.items() if name_key_of(name) == name_key_of(query.line)]:
        return chosen
    raise NotFound(notices.NoSuchLine(query.line, query.place.label, tuple(sorted(set(names.values())))))


def _departures_at(
    router: Router, stop: int, moment: int, count: int, lines: list[int] | None, live_data: LiveData
) -> Iterator[tuple[int, RunSegment]]:
    """Every run with live data, and enough of each pattern's next planned ones, with when each leaves."""
    tables, (zero, days), keys = router.tables, router.calendar.around(moment), live_data.live.runs["key"]
    live = list(_added_at(tables, stop, lines, live_data))
    for index, position in boardings_at(tables, stop):
        first_time, _, slots, first_run, run_count, feed, *_ = tables.patterns[index].item()
        runs, column = runs_of(tables, index), first_time + position * run_count
        wanted = np.isin(tables.trips["line"][runs["trip"]], lines) if lines else np.ones(run_count, bool)
        planned = days.operating[:, runs["service"]] & wanted
        own = slice(*np.searchsorted(keys, [first_run << DAY_BITS, (first_run + run_count) << DAY_BITS]))
        for run, day in (divmod(key, 2**DAY_BITS) for key in keys[own].tolist()):
            if wanted[run - first_run] and 0 <= day - days.first < len(planned):
                planned[day - days.first, run - first_run] = False
                live.append(RunSegment(run, day, position, slots - 1, False))
        leaves = zero + days.starts[feed][:, None] + tables.times[column : column + run_count, DEPARTURE]
        day_rows, ranks = np.nonzero((leaves >= moment) & planned)
        for row in np.argsort(leaves[day_rows, ranks])[:count].tolist():
            day, rank = int(day_rows[row]), int(ranks[row])
            yield int(leaves[day, rank]), RunSegment(first_run + rank, days.first + day, position, slots - 1, False)
    yield from ((RideView(tables, segment, live_data).leaves, segment) for segment in live)


def _added_at(tables: TimetableArrays, stop: int, lines: list[int] | None, live_data: LiveData) -> Iterator[RunSegment]:
    for run, added in enumerate(live_data.added, len(tables.runs)):
        slots = added.planned.slots
        if not lines or added.trip["line"] in lines:
            for position in np.flatnonzero((slots["stop"] == stop) & (slots["flags"] & BOARD > 0)).tolist():
                if position < len(slots) - 1:
                    yield RunSegment(run, added.day, position, len(slots) - 1, False)
