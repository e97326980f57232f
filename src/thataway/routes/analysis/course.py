"""A route as stretches, each of them the best way between its ends, which is what a detour is measured against."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import cast

import numpy as np
import shapely
from shapely.geometry import LineString
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.core.plane import Plane, cut_at_meridian
from thataway.routes.analysis.notices import RouteFollowedLoosely, RouteNotFollowed
from thataway.routes.streets.interface import Streets
from thataway.routes.trip import Route, Trip

_SAME_ROAD_M = 40
_SMOOTHING_M = 2
_MAX_CUTS, _MAX_CUTS_ON_A_SERVER = 30, 3
_MAX_CORNERS_COMPARED = 400

type _Piece = tuple[Place, Place, Sequence[Point]]


@dataclass(frozen=True, slots=True)
class CourseSection:
    start: Place
    end: Place
    line: LineString
    """On the course's plane."""
    start_m: float
    """From the start of the course."""
    length_m: float

    def between(self, first_m: float, last_m: float) -> BaseGeometry:
        return self.line if first_m <= 0 and last_m >= self.length_m else substring(self.line, max(first_m, 0), last_m)


class Course:
    def __init__(self, pieces: Sequence[_Piece], notices: Sequence[Notice] = ()) -> None:
        self.notices = notices
        self.shape = [point for _, _, points in pieces for point in points]
        self.plane = Plane(self.shape[len(self.shape) // 2])
        lines = [_line(self.plane, points) for _, _, points in pieces]
        *starts_m, self.length_m = accumulate((line.length for line in lines), initial=0.0)
        self.stretches = [
            CourseSection(start, end, line, start_m, line.length)
            for (start, end, _), line, start_m in zip(pieces, lines, starts_m, strict=True)
        ]

    def corridor(self, width_m: float) -> BaseGeometry:
        """In degrees, the land within `width_m` of the course."""
        lines = shapely.multilinestrings([one.line for one in self.stretches])
        outline = shapely.simplify(lines, width_m / 10, preserve_topology=False).buffer(width_m, quad_segs=4)
        return cut_at_meridian(self.plane.to_degrees(outline))

    def part(self, start_m: float, end_m: float) -> BaseGeometry:
        """In degrees, and only roughly."""
        parts = [
            one.between(start_m - one.start_m, end_m - one.start_m).simplify(_SAME_ROAD_M / 2, preserve_topology=False)
            for one in self.stretches
            if one.start_m <= end_m and start_m <= one.start_m + one.length_m
        ]
        return cut_at_meridian(self.plane.to_degrees(shapely.GeometryCollection(parts)))

    def place_at(self, stretch: CourseSection, along_m: float) -> Place:
        return Place.at(self.plane.points(stretch.line.interpolate(along_m))[0])


def legs_of(route: Route) -> list[_Piece]:
    if len(route.legs) == 1:
        return [(route.legs[0].start, route.legs[0].end, route.shape)]
    reached_m = np.cumsum([0, *(a.distance_to(b) for a, b in pairwise(route.shape))])
    stops_m = np.cumsum([0, *(leg.distance_m for leg in route.legs)])
    stops_m = stops_m * reached_m[-1] / max(stops_m[-1], 1)
    cuts = [int(np.abs(reached_m - stop_m).argmin()) for stop_m in stops_m]
    return [
        (leg.start, leg.end, route.shape[first : last + 1])
        for leg, (first, last) in zip(route.legs, pairwise(cuts), strict=True)
    ]


def follow(streets: Streets, trip: Trip, pieces: Sequence[_Piece]) -> Course:
    """The course of lines that need not be the best way: each is cut where it strays furthest from that."""
    waiting = deque(((float(index), 1.0), piece) for index, piece in enumerate(pieces))
    followed: dict[float, _Piece] = {}
    cuts_left, is_loose = _MAX_CUTS_ON_A_SERVER if streets.is_remote else _MAX_CUTS, False
    while waiting:
        (rank, room), (start, end, points) = waiting.popleft()
        best = _best_way(streets, trip, start, end)
        cut = _furthest_astray(points, best)
        if cut and cuts_left:
            cuts_left -= 1
            via = Place.at(points[cut])
            waiting.append(((rank, room / 2), (start, via, points[: cut + 1])))
            waiting.append(((rank + room / 2, room / 2), (via, end, points[cut:])))
        else:
            followed[rank] = start, end, best
            is_loose |= cut is not None
    return Course([followed[rank] for rank in sorted(followed)], [RouteFollowedLoosely()] * is_loose)


def _best_way(streets: Streets, trip: Trip, start: Place, end: Place) -> Sequence[Point]:
    direct = replace(trip, waypoints=[start, end], alternatives=False, live=False)
    for itinerary in streets.routes(direct).itineraries:
        return itinerary.line
    raise NotFound(RouteNotFollowed(trip.mode, start, end))


def _furthest_astray(points: Sequence[Point], way: Sequence[Point]) -> int | None:
    """The index of an inner point, unless they all lie on the way."""
    plane = Plane(points[0])
    indexes = np.arange(1, len(points) - 1, len(points) // _MAX_CORNERS_COMPARED + 1)
    gaps_m = shapely.distance(_line(plane, way), shapely.points(plane.corners(points)[indexes]))
    return int(indexes[gaps_m.argmax()]) if gaps_m.max(initial=0) > _SAME_ROAD_M else None


def _line(plane: Plane, points: Sequence[Point]) -> LineString:
    line = shapely.linestrings(plane.corners([*points, points[-1]]))  # It needs two, even if they are the same.
    return cast(LineString, shapely.simplify(line, _SMOOTHING_M, preserve_topology=False))
