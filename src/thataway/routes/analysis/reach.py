"""The area that can be reached from a place in a given time."""

import math

import shapely
from shapely.geometry import Polygon
from shapely.geometry.base import BaseGeometry

from thataway.core.cancellation import checkpoint
from thataway.core.coverage import Coverage
from thataway.core.geo import Point
from thataway.core.plane import Plane, cut_at_meridian
from thataway.routes.streets.interface import Streets
from thataway.routes.trip import Mode, Trip

COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")

_DETAIL_M = 10
_MOST_PATCHES = 3
_COARSENING = 1.2
_MARGINS_M = {Mode.DRIVE: 400, Mode.BICYCLE: 200, Mode.WALK: 120}
"""The area is drawn on a grid, so a place this far outside may still be in reach."""
_EDGE_M = 250
"""Coverage reaches a little past the last street."""


class Reach:
    def __init__(self, streets: Streets, trip: Trip, minutes: float) -> None:
        self.snap, area = streets.reach(trip, 60 * minutes)
        checkpoint()
        self._mode, origin = trip.mode, self.snap.place.point
        self._plane = Plane(origin)
        self._origin = shapely.Point(self._plane.corners([origin])[0])
        flat = self._plane.to_metres(area)
        # A road too short to show on the grid is still somewhere.
        start = shapely.MultiPoint(self._plane.corners([self.snap.point]))
        self._area = flat if flat.area else start.buffer(_DETAIL_M, quad_segs=2)

    @property
    def square_metres(self) -> float:
        return self._area.area

    def rings(self) -> list[list[list[Point]]]:
        """In full detail: each patch as its outline and then its holes."""
        return [list(map(_corners, shapely.get_rings(part))) for part in _patches(self._in_degrees(self._area))]

    def outlines(self, most_corners: int) -> list[list[Point]]:
        """Anticlockwise, the largest patch first, without holes, and smoothed to few enough corners in all."""
        parts = _patches(self._area)[:_MOST_PATCHES]
        filled = shapely.union_all([Polygon(part.exterior) for part in parts])
        smooth, tolerance_m = self._in_degrees(filled), float(_DETAIL_M)
        while shapely.get_num_coordinates(smooth) > most_corners:
            checkpoint()
            coarse = filled.simplify(tolerance_m) if tolerance_m < filled.length else filled.minimum_rotated_rectangle
            smooth, tolerance_m = self._in_degrees(coarse), tolerance_m * _COARSENING
        return [_corners(patch.exterior) for patch in _patches(shapely.orient_polygons(smooth))]

    def furthest_m(self) -> dict[str, float]:
        """In a straight line, towards each point of the compass."""
        furthest = dict.fromkeys(COMPASS, 0.0)
        for east, north in shapely.get_coordinates(self._area.segmentize(10 * _DETAIL_M)) - self._origin.coords[0]:
            side = COMPASS[round(math.atan2(east, north) / math.tau * len(COMPASS))]
            furthest[side] = max(furthest[side], math.hypot(east, north))
        return furthest

    def meets_the_edge(self, coverage: Coverage | None) -> bool:
        """Whether the map ends somewhere that is in reach."""
        checkpoint()
        return bool(coverage and not coverage.shape.covers(self._in_degrees(self._area.buffer(_EDGE_M, 2))))

    def search_shape(self) -> BaseGeometry:
        """In degrees, all that may be in reach."""
        return self._in_degrees(self._area.buffer(_MARGINS_M[self._mode], 2))

    def _in_degrees(self, shape: BaseGeometry) -> BaseGeometry:
        return cut_at_meridian(self._plane.to_degrees(shape))


def _patches(shape: BaseGeometry) -> list[Polygon]:
    """The largest first."""
    return sorted((part for part in shapely.get_parts(shape) if part.area), key=lambda part: -part.area)


def _corners(ring: BaseGeometry) -> list[Point]:
    return [Point(lat, lng) for lng, lat in shapely.get_coordinates(ring).tolist()]
