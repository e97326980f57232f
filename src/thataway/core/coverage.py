"""The area that a data set covers."""

import threading
from collections.abc import Sequence
from copy import copy
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Point

_SQUARES_A_SIDE = 24
_LEAST_WIDTH_DEGREES = 0.01


class Coverage:
    """One or more polygons, with x as longitude and y as latitude."""

    def __init__(self, shape: BaseGeometry) -> None:
        self.shape = shape
        self._lock = threading.Lock()
        self._is_inner: dict[tuple[float, float], bool] = {}
        """For each square of a coarse grid that was asked about, whether it lies wholly inside."""

    def holds(self, point: Point) -> bool:
        west, south, east, north, side = self._grid
        if not (south <= point.lat <= north and west <= point.lng <= east):
            return False
        square = column, row = point.lng // side, point.lat // side
        if self._is_inner.get(square):
            return True
        with self._lock:
            if square not in self._is_inner:
                box = shapely.box(column * side, row * side, (column + 1) * side, (row + 1) * side)
                self._is_inner[square] = self._prepared.covers(box)
            return bool(shapely.intersects_xy(self._prepared, point.lng, point.lat))

    def holds_all(self, points: Sequence[Point]) -> bool:
        return all(map(self.holds, points))

    @cached_property
    def _grid(self) -> tuple[float, float, float, float, float]:
        west, south, east, north = self.shape.bounds
        return west, south, east, north, max(east - west, north - south, _LEAST_WIDTH_DEGREES) / _SQUARES_A_SIDE

    @cached_property
    def _prepared(self) -> BaseGeometry:
        """A copy for use under the lock: GEOS builds its index lazily, which is unsafe across threads."""
        prepared = copy(self.shape)
        shapely.prepare(prepared)
        return prepared

    def rings(self) -> list[list[list[Point]]]:
        """Each polygon as its outline and then its holes."""
        return [
            [[Point(lat, lng) for lng, lat in ring.coords] for ring in shapely.get_rings(polygon)]
            for polygon in shapely.get_parts(self.shape)
        ]
