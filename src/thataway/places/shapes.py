"""Distances to outlines and lines, whose x is longitude and whose y is latitude."""

import math
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Box, Point


def radius_of(box: Box) -> float:
    """Half the diagonal, in metres."""
    return Point(box.south, box.west).distance_to(Point(box.north, box.east)) / 2


def box_of(shape: BaseGeometry) -> Box:
    west, south, east, north = shape.bounds
    return Box(south, west, north, east)


def point_of(shape: BaseGeometry) -> Point:
    return points_of(np.array([shape]))[0]


def points_of(shapes: NDArray[Any]) -> list[Point]:
    """For each shape, a point in the middle that lies on the shape itself."""
    centres = shapely.centroid(shapes)
    is_off, is_area = ~shapely.intersects(shapes, centres), shapely.get_dimensions(shapes) > 1
    areas, lines = is_off & is_area, is_off & ~is_area
    centres[areas] = shapely.point_on_surface(shapes[areas])
    centres[lines] = shapely.get_point(shapely.shortest_line(shapes[lines], centres[lines]), 0)
    return [Point(round(lat, 7), round(lng, 7)) for lng, lat in shapely.get_coordinates(centres).tolist()]


class Outline:
    """A shape, flattened into metres about its own latitude. It may be used from many threads."""

    def __init__(self, shape: BaseGeometry) -> None:
        self._east_m = METRES_PER_DEGREE * math.cos(math.radians(box_of(shape).centre.lat))
        self._flat = shapely.transform(shape, lambda corners: corners * (self._east_m, METRES_PER_DEGREE))
        shapely.prepare(self._flat)
        # GEOS fills a prepared shape's index on first use, and unguarded.
        self._lock = threading.Lock()

    def distances(self, points: Sequence[Point]) -> list[float]:
        """Metres from each point to the nearest part of the shape; zero inside it."""
        spots = [(point.lng * self._east_m, point.lat * METRES_PER_DEGREE) for point in points]
        with self._lock:
            inside = shapely.intersects_xy(self._flat, spots).tolist() if spots else []
            outside = [spot for spot, is_inside in zip(spots, inside, strict=True) if not is_inside]
            gaps = iter(shapely.distance(self._flat, shapely.points(outside)).tolist() if outside else ())
        return [0.0 if is_inside else next(gaps) for is_inside in inside]


def nearest_between(shape: BaseGeometry, other: BaseGeometry) -> tuple[Point, float]:
    """The point of a shape that is closest to another shape, and the gap in metres."""
    (lng, lat), (other_lng, other_lat) = shapely.get_coordinates(shapely.shortest_line(shape, other)).tolist()
    return Point(lat, lng), Point(lat, lng).distance_to(Point(other_lat, other_lng))
