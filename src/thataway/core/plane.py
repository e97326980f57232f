"""An equirectangular projection to metres, for shapes that span a town or a country."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Point, wrap_longitude

_WORLD = shapely.box(-180, -90, 180, 90)


class Plane:
    """True to scale at the latitude of `centre`, and unbroken for half the world either side of it."""

    def __init__(self, centre: Point) -> None:
        self._lng = centre.lng
        self._scale: NDArray[np.float64] = np.array(
            [METRES_PER_DEGREE * math.cos(math.radians(centre.lat)), METRES_PER_DEGREE]
        )

    def corners(self, points: Sequence[Point] | NDArray[np.float64]) -> NDArray[np.float64]:
        """Metres east and north, of points or of rows of latitude and longitude."""
        rows = points if isinstance(points, np.ndarray) else np.fromiter(chain.from_iterable(points), np.float64)
        corners = rows.reshape(-1, 2)[:, ::-1].copy()
        corners[:, 0] += 360 * np.rint((self._lng - corners[:, 0]) / 360)
        return corners * self._scale

    def points(self, shape: BaseGeometry) -> list[Point]:
        return [Point(lat, wrap_longitude(lng)) for lng, lat in (shapely.get_coordinates(shape) / self._scale).tolist()]

    def to_metres(self, shape: BaseGeometry) -> BaseGeometry:
        """The parts of a shape that is cut at the 180th meridian come to lie side by side."""
        west, _, east, _ = shape.bounds
        if east - west > 180 and shapely.get_num_geometries(shape) > 1:
            return shapely.union_all([self.to_metres(part) for part in shapely.get_parts(shape)])
        turn = (360 * np.rint((self._lng - (west + east) / 2) / 360), 0)
        return shapely.transform(shape, lambda corners: (corners + turn) * self._scale)

    def to_degrees(self, shape: BaseGeometry) -> BaseGeometry:
        """In one piece, so its longitudes may pass 180."""
        return shapely.transform(shape, lambda corners: corners / self._scale)


def cut_at_meridian(shape: BaseGeometry) -> BaseGeometry:
    """Moves the parts of a shape whose longitudes pass 180, east or west, to the other side of the world."""
    west, _, east, _ = shape.bounds
    if not (west < -180 or east > 180):
        return shape
    turn = (360 if west < -180 else -360, 0)
    return shapely.union_all(shapely.intersection([shape, shapely.transform(shape, lambda xy: xy + turn)], _WORLD))
