"""Tells from the coastline whether the sea lies between two points."""

from bisect import bisect_left

import numpy as np
import shapely

from thataway.core.geo import Point
from thataway.routes.arrays import Array
from thataway.routes.streets.network.layout import DEGREE

_LONGEST_SEGMENT_DEGREES = 0.05


def sea_between(shore: Array, one: Point, other: Point) -> bool:
    """Whether a straight line leaves the land and comes back to it."""
    if not len(shore):
        return False
    south, north = (
        min(one.lat, other.lat) - _LONGEST_SEGMENT_DEGREES,
        max(one.lat, other.lat) + _LONGEST_SEGMENT_DEGREES,
    )
    first, last = (bisect_left(shore["lat"][:, 0], lat * DEGREE) for lat in (south, north))
    lats, lngs = shore["lat"][first:last] / DEGREE, shore["lng"][first:last] / DEGREE
    is_near = _overlaps(lats, one.lat, other.lat) & _overlaps(lngs, one.lng, other.lng)
    if np.count_nonzero(is_near) < 2:
        return False
    segments = shapely.linestrings(np.stack([lngs[is_near], lats[is_near]], axis=-1))
    line = shapely.LineString([(one.lng, one.lat), (other.lng, other.lat)])
    return int(np.count_nonzero(shapely.intersects(segments, line))) > 1


def _overlaps(ends: Array, one: float, other: float) -> Array:
    first, second = ends.T
    overlaps: Array = (np.minimum(first, second) <= max(one, other)) & (np.maximum(first, second) >= min(one, other))
    return overlaps
