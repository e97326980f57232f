"""Positions and bearings along a line."""

from typing import Any

import numpy as np

from thataway.core.geo import METRES_PER_DEGREE
from thataway.routes.arrays import Array


class MeasuredLine:
    """Rows of latitude and longitude. Methods take one distance from the start, or an array of them."""

    def __init__(self, corners: Array) -> None:
        self._lats, lngs = corners[:, 0], corners[:, 1]
        self._lngs = lngs[0] + (lngs - lngs[0] + 180) % 360 - 180
        east = (self._lngs[1:] - self._lngs[:-1]) * np.cos(np.radians(self._lats[1:]))
        self.reached_m: Array = np.zeros(len(corners))
        np.cumsum(np.hypot(self._lats[1:] - self._lats[:-1], east) * METRES_PER_DEGREE, out=self.reached_m[1:])
        self.length_m = float(self.reached_m[-1])

    def at(self, metres: Any) -> tuple[Any, Any]:
        """Latitude and longitude. The longitude passes 180 where the line crosses that meridian."""
        return np.interp(metres, self.reached_m, self._lats), np.interp(metres, self.reached_m, self._lngs)

    def bearing(self, from_m: Any, to_m: Any) -> Any:
        return bearing_between(self.at(from_m), self.at(to_m))


def bearing_between(here: tuple[Any, Any], there: tuple[Any, Any]) -> Any:
    """Degrees clockwise from north, between two latitudes and longitudes that are near each other."""
    east = swing(here[1], there[1]) * np.cos(np.radians(here[0]))
    return np.degrees(np.arctan2(east, there[0] - here[0])) % 360


def swing(from_degrees: Any, to_degrees: Any) -> Any:
    """The turn from one bearing to another: to the right up to 180, and to the left down to -180."""
    return (to_degrees - from_degrees + 180) % 360 - 180
