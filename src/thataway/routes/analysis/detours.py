"""What it adds to a route to stop at a place on the way."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import shapely

from thataway.core.errors import NotFound
from thataway.core.place import Place
from thataway.routes.analysis.course import Course
from thataway.routes.analysis.table import MatrixBuilder
from thataway.routes.streets.interface import NOTABLE_GAP_M, Snap
from thataway.routes.trip import Mode, Plan, Route, Trip

_PART_M = {Mode.DRIVE: 30_000, Mode.BICYCLE: 8_000, Mode.WALK: 4_500}
_LEEWAY_M = {Mode.DRIVE: 15_000, Mode.BICYCLE: 3_000, Mode.WALK: 1_000}
"""A detour may leave the route at least this far before the place, and rejoin it as far after: at the next exit."""
_PASSES_TRIED = 2
"""A route may come by a place more than once."""
_ABOUT_AS_NEAR_M = 300


class Window(NamedTuple):
    """The part of a stretch that a detour replaces."""

    stretch: int
    first_m: float
    last_m: float


class Passing(NamedTuple):
    """Where a route comes by a place."""

    along_m: float
    offset_m: float
    window: Window


class Detour(NamedTuple):
    place: Place
    duration_s: float
    distance_m: float
    passing: Passing


def passings(course: Course, mode: Mode, places: Sequence[Place]) -> list[list[Passing]]:
    """For each place, the nearest first."""
    spots = shapely.points(course.plane.corners([place.point for place in places]))
    lines = np.array([stretch.line for stretch in course.stretches])
    offsets_m = shapely.distance(lines[None, :], np.asarray(spots)[:, None])
    nearest = offsets_m.argsort(axis=1, kind="stable")[:, :_PASSES_TRIED]
    alongs_m = np.nan_to_num(shapely.line_locate_point(lines[nearest], np.asarray(spots)[:, None]))
    windows = cache(partial(_window, course, mode))
    found: list[list[Passing]] = []
    for offsets, indexes, alongs in zip(offsets_m.tolist(), nearest.tolist(), alongs_m.tolist(), strict=True):
        found.append([])
        for index, along_m in zip(indexes, alongs, strict=True):
            if offsets[index] <= 2 * offsets[indexes[0]] + _ABOUT_AS_NEAR_M:
                stretch = course.stretches[index]
                parts = round(stretch.length_m / _PART_M[mode]) or 1
                part = min(int(parts * along_m / (stretch.length_m or 1)), parts - 1)
                found[-1].append(Passing(stretch.start_m + along_m, offsets[index], windows(index, part, parts)))
    return found


def measure(course: Course, tables: MatrixBuilder, sighted: Iterable[tuple[Place, Sequence[Passing]]]) -> list[Detour]:
    """The least detour to each place that can be reached, and left again."""
    windows = defaultdict(list)
    for place, chances in sighted:
        for passing in chances:
            windows[passing.window].append((place, passing))
    detours = [detour for window, stops in windows.items() for detour in _within(course, tables, window, stops)]
    return list({one.place.id: one for one in sorted(detours, key=lambda one: -one.duration_s)}.values())


def in_traffic(
    course: Course, tables: MatrixBuilder, detours: Iterable[Detour], plan: Callable[[Trip], Plan]
) -> list[Detour]:
    """The same detours, driven through live traffic. One that a closure blocks is left out."""

    def drive(*places: Place) -> Route | None:
        trip = replace(tables.trip, waypoints=places, alternatives=False, with_shape=True)
        try:
            return next(iter(plan(trip).routes), None)
        except NotFound:
            return None

    direct = cache(lambda window: drive(*_ends(course, window)))
    driven = []
    for place, _, _, passing in detours:
        start, end = _ends(course, passing.window)
        via, without = drive(start, place, end), direct(passing.window)
        # Where the place's own road is closed, the route stops on another.
        if via and without and _calls_at(via, tables.streets.snap(tables.trip, place)):
            extra_s = _extra(sum(leg.duration_s for leg in via.legs), without.legs[0].duration_s)
            driven.append(Detour(place, float(extra_s), float(_extra(via.distance_m, without.distance_m)), passing))
    return driven


def _calls_at(route: Route, snap: Snap) -> bool:
    return min(map(snap.point.distance_to, route.shape)) < NOTABLE_GAP_M


def _window(course: Course, mode: Mode, index: int, part: int, parts: int) -> Window:
    """A stretch is cut into equal parts, and the places along one part share two searches."""
    length_m, leeway_m = course.stretches[index].length_m, _LEEWAY_M[mode]
    part_m = length_m / parts
    return Window(index, max(part * part_m - leeway_m, 0), min((part + 1) * part_m + leeway_m, length_m))


def _ends(course: Course, window: Window) -> tuple[Place, Place]:
    stretch = course.stretches[window.stretch]
    start = course.place_at(stretch, window.first_m) if window.first_m else stretch.start
    return start, course.place_at(stretch, window.last_m) if window.last_m < stretch.length_m else stretch.end


def _within(
    course: Course, tables: MatrixBuilder, window: Window, stops: Sequence[tuple[Place, Passing]]
) -> Iterator[Detour]:
    start, end = _ends(course, window)
    places = [place for place, _ in stops]
    outward, back = tables.via(start, places, end)
    extra_s, extra_m = (
        _extra(there[0, :-1] + on[:, 0], there[0, -1]).tolist()
        for there, on in ((outward.durations_s, back.durations_s), (outward.distances_m, back.distances_m))
    )
    for (place, passing), duration_s, distance_m in zip(stops, extra_s, extra_m, strict=True):
        if duration_s < math.inf:
            yield Detour(place, duration_s, distance_m, passing)


def _extra(via: Any, direct: float) -> Any:
    """The best route is not always the shortest or the quickest, but a stop is never said to save anything."""
    return np.maximum(via - direct, 0) if direct < math.inf else via + math.inf
