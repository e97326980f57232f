"""Tells from the coastline whether the sea lies between two points."""

from typing import Any

from thataway.core.geo import Point
from thataway.routes.arrays import Array
from thataway.routes.kernel import briefly, kernel, part
from thataway.routes.streets.network.layout import DEGREE

_LONGEST_SEGMENT = 0.05 * DEGREE


def sea_between(shore: Array, one: Point, other: Point) -> bool:
    """Whether a straight line leaves the land and comes back to it."""
    return len(shore) > 0 and briefly(_crossings)(shore, *(degrees * float(DEGREE) for degrees in (*one, *other))) > 1


@part
def _east_of(lng: float, origin: float) -> float:
    return (lng - origin + 180.0 * DEGREE) % (360.0 * DEGREE) - 180.0 * DEGREE


@kernel
def _crossings(shore: Any, lat: float, lng: float, other_lat: float, other_lng: float) -> int:
    """A corner on the line counts as being on its right, so the two segments that meet there make one crossing."""
    south, north, up, across = min(lat, other_lat), max(lat, other_lat), other_lat - lat, _east_of(other_lng, lng)
    low, high = 0, len(shore)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if shore[middle]["lat"][0] < south - _LONGEST_SEGMENT else (low, middle)
    count = 0
    for row in range(low, len(shore)):
        lats, lngs = shore[row]["lat"], shore[row]["lng"]
        if lats[0] > north + _LONGEST_SEGMENT:
            break
        if min(lats[0], lats[1]) <= north and max(lats[0], lats[1]) >= south:
            y, x, next_y, next_x = lats[0] - lat, _east_of(lngs[0], lng), lats[1] - lat, _east_of(lngs[1], lng)
            if (across * y > up * x) != (across * next_y > up * next_x):
                rise, run = next_y - y, _east_of(next_x, x)
                count += (rise * x > run * y) != (rise * (x - across) > run * (y - up))
    return count
