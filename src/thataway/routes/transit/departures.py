"""What leaves next from the stops at a place."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from thataway.core.errors import NotCovered, NotFound
from thataway.core.place import Kind, Place
from thataway.routes.arrays import Array, metres_between
from thataway.routes.transit.board import Board, BoardQuery, Departure
from thataway.routes.transit.days import HORIZON_S
from thataway.routes.transit.footways import band_around
from thataway.routes.transit.layout import BOARD, DEPARTURE, TimetableArrays, name_key_of
from thataway.routes.transit.raptor import DAY_BITS
from thataway.routes.transit.realtime import News
from thataway.routes.transit.rides import RideView, caveats
from thataway.routes.transit.router import Router, RunSegment
from thataway.routes.transit.runs import live_calls, planned_calls
from thataway.routes.transit.validity import feeds_at, lapse_notices, require_cover

NEAR_M = 300
"""The stops of a place lie within this, or failing that within NEAREST_MARGIN_M beyond the nearest."""
NEAREST_MARGIN_M = 100
FARTHEST_M = 1000
MAX_LINES_NAMED = 100
MAX_NAMESAKES = 50

_LARGE = (Kind.STREET, Kind.POSTCODE, Kind.DISTRICT, Kind.TOWN, Kind.STATE, Kind.COUNTRY)


class _Leaving(NamedTuple):
    moment: int
    distance_m: float
    stretch: RunSegment
    cancelled: bool


def stops_named(tables: TimetableArrays, name: str) -> list[Place]:
    """The stops that bear just this name; those within a walk of each other count as one."""
    key, stops = name_key_of(name), tables.stops
    named = (stops["name_key"] == key) | (stops["name_key"][stops["station"]] == key)
    places: list[Place] = []
    for stop in tables.band["stop"][named[tables.band["stop"]]] if key else ():
        point = tables.stop_point(stop)
        if all(point.distance_to(place.point) > FARTHEST_M for place in places):
            places.append(
                Place.at(point, tables.stop_name(stop if stops[stop]["name_key"] == key else stops[stop]["station"]))
            )
        if len(places) == MAX_NAMESAKES:
            break
    return places


def next_departures(router: Router, query: BoardQuery, news: News) -> Board:
    tables, moment = router.tables, int(query.time.timestamp())
    stops, distances = _stops_at(tables, query.place)
    feeds = feeds_at(tables, stops)
    require_cover(feeds, moment)
    lines = _lines_named(tables, stops, query) if query.line else None
    # Nearest first, so that a vehicle that serves several of the stops is listed at the nearest.
    listed: dict[tuple[int, int], _Leaving] = {}
    for stop, distance_m in zip(stops.tolist(), distances.tolist(), strict=True):
        for stretch in _candidates(router, stop, moment, query.limit, lines, news):
            leaving = _leaving(router, stretch, distance_m, moment, news)
            if moment <= leaving.moment <= moment + HORIZON_S:
                listed.setdefault((stretch.run, stretch.day), leaving)
    chosen = _soonest(tables, listed.values(), query.limit)
    views = [RideView(tables, leaving.stretch, news) for leaving in chosen]
    running = [view for view, leaving in zip(views, chosen, strict=True) if not leaving.cancelled]
    notices = caveats(running, query.language, live=True) + lapse_notices(feeds, moment)
    notices += _remoteness(query.place, distances[0])
    return Board(
        [Departure(v.ride(query.language), c.distance_m, c.cancelled) for v, c in zip(views, chosen, strict=True)],
        list(dict.fromkeys(view.credit for view in views)),
        notices
        if chosen
        else [f"The timetables hold no departure here in the next {HORIZON_S // 3600} hours.", *notices],
    )


def _soonest(tables: TimetableArrays, listed: Iterable[_Leaving], limit: int) -> list[_Leaving]:
    """Some feeds hold a trip twice; it is listed once."""
    distinct: dict[tuple[int, ...], _Leaving] = {}
    for leaving in sorted(listed):
        run, _, position, *_ = leaving.stretch
        line, stops = tables.trips[tables.runs[run]["trip"]]["line"], planned_calls(tables, run).slots["stop"]
        distinct.setdefault((leaving.moment, leaving.cancelled, tables.lines[line]["name"], *stops[position:]), leaving)
        if len(distinct) == limit:
            break
    return list(distinct.values())


def _remoteness(place: Place, nearest_m: float) -> list[str]:
    if place.kind in _LARGE:
        return [f"These are only the stops at the centre of {place.name}. Name a stop to get another's departures."]
    if nearest_m > NEAR_M:
        return [f"No installed timetable has a stop at {place.name or place.label}; these are from the nearest."]
    return []


def _stops_at(tables: TimetableArrays, place: Place) -> tuple[Array, Array]:
    """The stops nearby that bear the place's name, or else all that are near, nearest first; and how far each is."""
    band = band_around(tables.band, place.point.lat, FARTHEST_M)
    metres = metres_between(place.point._asdict(), band)
    order = np.argsort(metres, kind="stable")[: np.count_nonzero(metres <= FARTHEST_M)]
    if not len(order):
        raise NotCovered(f"No installed timetable has a stop within {FARTHEST_M:,} m of {place.label}.")
    stops, metres, key = band["stop"][order], metres[order], name_key_of(place.name)
    names, stations = tables.stops["name_key"], tables.stops["station"][stops]
    named = (names[stops] == key) | (names[stations] == key)
    near = np.isin(stations, stations[metres <= max(NEAR_M, metres[0] + NEAREST_MARGIN_M)])
    chosen = named if key and named.any() else near
    return stops[chosen], metres[chosen]


def _visits(tables: TimetableArrays, stop: int) -> Iterator[tuple[int, int]]:
    """The patterns that can be boarded here, with the stop's position in each."""
    for index, position in tables.visits[tables.visit_starts[stop] : tables.visit_starts[stop + 1]].tolist():
        pattern = tables.patterns[index]
        if position < pattern["slots"] - 1 and tables.slots[pattern["first_slot"] + position]["flags"] & BOARD:
            yield index, position


def _runs_of(tables: TimetableArrays, pattern: int) -> Array:
    first = tables.patterns[pattern]["first_run"]
    return tables.runs[first : first + tables.patterns[pattern]["runs"]]


def _lines_named(tables: TimetableArrays, stops: Array, query: BoardQuery) -> list[int]:
    patterns = {pattern for stop in stops for pattern, _ in _visits(tables, stop)}
    lines = {line for pattern in patterns for line in tables.trips["line"][_runs_of(tables, pattern)["trip"]].tolist()}
    names = {line: tables.text(tables.lines[line]["name"]) for line in lines}
    if chosen := [line for line, name in names.items() if name_key_of(name) == name_key_of(query.line)]:
        return chosen
    known = sorted(set(names.values()))
    more = f" and {len(known) - MAX_LINES_NAMED} more" if len(known) > MAX_LINES_NAMED else ""
    raise NotFound(
        f"The installed timetables have no line {query.line!r} at {query.place.label}, though they may not hold every"
        f" service. Their lines there are: {', '.join(known[:MAX_LINES_NAMED]) or 'none'}{more}."
    )


def _candidates(
    router: Router, stop: int, moment: int, count: int, lines: list[int] | None, news: News
) -> Iterator[RunSegment]:
    """Of each pattern: every run with live data, and enough of the next planned ones."""
    tables, (zero, days), keys = router.tables, router.calendar.around(moment), news.live.runs["key"]
    for index, position in _visits(tables, stop):
        first_time, _, slots, first_run, run_count, feed, *_ = tables.patterns[index].item()
        runs, column = _runs_of(tables, index), first_time + position * run_count
        wanted = np.isin(tables.trips["line"][runs["trip"]], lines) if lines else np.ones(run_count, bool)
        live_runs, live_days = np.divmod(keys[(keys >> DAY_BITS) - first_run < run_count], 2**DAY_BITS)
        found = [
            (run, day)
            for run, day in zip(live_runs.tolist(), live_days.tolist(), strict=True)
            if run >= first_run and wanted[run - first_run] and 0 <= day - days.first < len(days.operating)
        ]
        leaves = zero + days.starts[feed][:, None] + tables.times[column : column + run_count, DEPARTURE]
        day_rows, ranks = np.nonzero((leaves >= moment) & days.operating[:, runs["service"]] & wanted)
        soonest = np.argsort(leaves[day_rows, ranks])[: count + len(found)]
        found += zip((first_run + ranks[soonest]).tolist(), (days.first + day_rows[soonest]).tolist(), strict=True)
        yield from (RunSegment(run, day, position, slots - 1, False) for run, day in found)


def _leaving(router: Router, stretch: RunSegment, distance_m: float, moment: int, news: News) -> _Leaving:
    tables, (zero, days) = router.tables, router.calendar.around(moment)
    planned = planned_calls(tables, stretch.run)
    calls = live_calls(news.live, stretch.run, stretch.day, planned)
    start = zero + days.starts[tables.patterns[tables.runs[stretch.run]["pattern"]]["feed"], stretch.day - days.first]
    cancelled = not calls or not calls.slots[stretch.board]["flags"] & BOARD
    return _Leaving(int(start + (calls or planned).times[stretch.board, DEPARTURE]), distance_m, stretch, cancelled)
