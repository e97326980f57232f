"""Web Mercator, in whole units: x runs east and y south, from 0 to `WORLD`."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from thataway.core.geo import Box, Point

WORLD = 2**32
TILE_PX = 512
_MAX_LATITUDE = 85.0511


def project(lng_lat: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of longitude and latitude, as rows of x and y."""
    lat = np.radians(lng_lat[:, 1].clip(-_MAX_LATITUDE, _MAX_LATITUDE))
    shares = np.column_stack([lng_lat[:, 0] / 360 + 0.5, 0.5 - np.arcsinh(np.tan(lat)) / math.tau])
    projected: NDArray[np.float64] = (shares * WORLD).round().clip(0, WORLD - 1)
    return projected


def position_of(point: Point) -> NDArray[np.float64]:
    position: NDArray[np.float64] = project(np.array([(point.lng, point.lat)]))[0]
    return position


class MapTile(NamedTuple):
    zoom: int
    column: int
    row: int

    @classmethod
    def at(cls, point: Point, zoom: int) -> Self:
        column, row = (int(units) // (WORLD >> zoom) for units in position_of(point))
        return cls(zoom, column, row)

    @property
    def size(self) -> int:
        return WORLD >> self.zoom

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom."""
        return self.column * self.size, self.row * self.size, (self.column + 1) * self.size, (self.row + 1) * self.size

    @property
    def box(self) -> Box:
        left, top, right, bottom = (edge / WORLD - 0.5 for edge in self.bounds)
        south, north = (math.degrees(math.atan(math.sinh(-y * math.tau))) for y in (bottom, top))
        return Box(south, left * 360, north, right * 360)
