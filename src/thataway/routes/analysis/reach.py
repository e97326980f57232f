"""The area that can be reached from a place in a given time."""

import math
from typing import Any

import shapely
from shapely.errors import ShapelyError
from shapely.geometry import Polygon, shape
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.geo import Point
from thataway.core.plane import Plane
from thataway.routes.analysis.berths import Berth
from thataway.routes.analysis.network import Network
from thataway.routes.streets import options
from thataway.routes.trip import Mode, Trip

COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")

_LEAST_SHARE = 0.01
"""A patch that is smaller than this share of the largest is left out."""
_DETAIL_M = 10
_MOST_PATCHES = 3
_COARSENING = 1.2
_MARGINS_M = {Mode.DRIVE: 400, Mode.BICYCLE: 200, Mode.WALK: 120}
"""Valhalla draws the area on a grid, so a place this far outside may still be in reach."""
_EDGE_M = 250
"""Coverage reaches a little past the last street."""
_NARROWINGS = (4, 16)


class Reach:
    def __init__(self, network: Network, trip: Trip, berth: Berth, minutes: float) -> None:
        self._network, self._mode = network, trip.mode
        origin = berth.spot.place.point
        self._plane = Plane(origin)
        self._origin = shapely.Point(self._plane.corners([origin])[0])
        flat = self._plane.to_metres(_isochrone(network, trip, berth, minutes))
        # A road too short to show on the grid is still somewhere.
        halts = shapely.MultiPoint(self._plane.corners(berth.halts))
        self._area = flat if flat.area else halts.buffer(_DETAIL_M, quad_segs=2)

    @property
    def square_metres(self) -> float:
        return self._area.area

    def rings(self) -> list[list[list[Point]]]:
        """In full detail: each patch as its outline and then its holes."""
        return [
            [self._plane.points(ring) for ring in shapely.get_rings(part)] for part in shapely.get_parts(self._area)
        ]

    def outlines(self, most_corners: int) -> list[list[Point]]:
        """Anticlockwise, the largest patch first, without holes, and smoothed to few enough corners in all."""
        parts = sorted(shapely.get_parts(self._area), key=lambda part: -part.area)[:_MOST_PATCHES]
        filled = shapely.union_all([Polygon(part.exterior) for part in parts])
        smooth, tolerance_m = filled, float(_DETAIL_M)
        while shapely.get_num_coordinates(smooth) > most_corners:
            smooth = filled.simplify(tolerance_m) if tolerance_m < filled.length else filled.minimum_rotated_rectangle
            tolerance_m *= _COARSENING
        patches = sorted(shapely.get_parts(shapely.orient_polygons(smooth)), key=lambda part: -part.area)
        return [self._plane.points(patch.exterior) for patch in patches]

    def furthest_m(self) -> dict[str, float]:
        """In a straight line, towards each point of the compass."""
        furthest = dict.fromkeys(COMPASS, 0.0)
        for east, north in shapely.get_coordinates(self._area.segmentize(10 * _DETAIL_M)) - self._origin.coords[0]:
            side = COMPASS[round(math.atan2(east, north) / math.tau * len(COMPASS))]
            furthest[side] = max(furthest[side], math.hypot(east, north))
        return furthest

    def meets_the_edge(self) -> bool:
        """Whether the map ends somewhere that is in reach."""
        coverage = self._network.coverage
        return bool(coverage and not coverage.shape.covers(self._plane.to_degrees(self._area.buffer(_EDGE_M, 2))))

    def search_shapes(self) -> list[BaseGeometry]:
        """In degrees: all that may be in reach, and then smaller and smaller parts around the origin."""
        whole = self._area.buffer(_MARGINS_M[self._mode], 2)
        radius_m = math.sqrt(whole.area / math.pi)
        shapes = [whole, *(self._origin.buffer(radius_m / narrowing, 4) for narrowing in _NARROWINGS)]
        return [self._plane.to_degrees(one) for one in shapes]


def _isochrone(network: Network, trip: Trip, berth: Berth, minutes: float) -> BaseGeometry:
    request = {
        "locations": [berth.location()],
        "contours": [{"time": minutes}],
        "polygons": True,
        "denoise": _LEAST_SHARE,
        "generalize": _DETAIL_M,
        **options.costing(trip.mode, trip.modifiers, strictly=network.survey is not None),
        **(options.date_time(trip, running=True) if network.survey else {}),
    }
    return _polygons(network.wide_engine.ask("isochrone", request))


def _polygons(answer: Any) -> BaseGeometry:
    try:
        shapes = [shape(one["geometry"]) for one in answer["features"] if one["geometry"]["coordinates"]]
        whole = (
            shapely.union_all(shapely.make_valid(shapes, method="structure", keep_collapsed=False))
            if shapes
            else Polygon()
        )
    except (AttributeError, LookupError, ShapelyError, TypeError, ValueError):
        raise Unavailable("The routing server sent an area that is not Valhalla's.") from None
    return whole
