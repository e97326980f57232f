"""An equirectangular projection to metres, for shapes that span a town or a country."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Point


class Plane:
    """True to scale at the latitude of `centre`."""

    def __init__(self, centre: Point) -> None:
        self._scale: NDArray[np.float64] = np.array(
            [METRES_PER_DEGREE * math.cos(math.radians(centre.lat)), METRES_PER_DEGREE]
        )

    def corners(self, points: Sequence[Point]) -> NDArray[np.float64]:
        return np.array(points, np.float64).reshape(-1, 2)[:, ::-1] * self._scale

    def points(self, shape: BaseGeometry) -> list[Point]:
        return [Point(lat, lng) for lng, lat in (shapely.get_coordinates(shape) / self._scale).tolist()]

    def to_metres(self, shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, lambda corners: corners * self._scale)

    def to_degrees(self, shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, lambda corners: corners / self._scale)
