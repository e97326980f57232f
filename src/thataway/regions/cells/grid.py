"""The fixed grid on which areas are fetched. A cell is at least 10 km a side, so a host learns nothing finer."""

import math
import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Box, Point, wrap_longitude

ROW_DEGREES = 0.1
_ROWS = round(180 / ROW_DEGREES)
_LEAST_WIDTH_M = 10_000
_NEIGHBOURHOODS_KEPT = 1024


class Cell(NamedTuple):
    row: int
    column: int

    @classmethod
    def at(cls, point: Point) -> "Cell":
        row = min(_ROWS - 1, math.floor((point.lat + 90) / ROW_DEGREES))
        return cls(row, math.floor((point.lng + 180) / 360 * _columns(row)) % _columns(row))

    def __str__(self) -> str:
        return f"{self.row}_{self.column}"

    @property
    def box(self) -> Box:
        west, east = (360 * column / _columns(self.row) - 180 for column in (self.column, self.column + 1))
        return Box(self.row * ROW_DEGREES - 90, west, (self.row + 1) * ROW_DEGREES - 90, east)

    def gap_m(self, point: Point) -> float:
        box = self.box
        half_width = box.width_degrees / 2
        east = max(-half_width, min(half_width, wrap_longitude(point.lng - box.centre.lng)))
        return point.distance_to(Point(max(box.south, min(box.north, point.lat)), box.centre.lng + east))


@lru_cache(_NEIGHBOURHOODS_KEPT)
def cells_around(point: Point, radius_m: float) -> tuple[Cell, ...]:
    """The cells within a distance of a point, nearest first."""
    box, near = Box.around(point, radius_m), set[Cell]()
    for row in range(Cell.at(Point(box.south, 0)).row, Cell.at(Point(box.north, 0)).row + 1):
        count = _columns(row)
        first = math.floor((box.west + 180) / 360 * count)
        last = math.floor((box.west + box.width_degrees + 180) / 360 * count)
        near |= {Cell(row, column % count) for column in range(first, last + 1)}
    return tuple(cell for gap_m, cell in sorted((cell.gap_m(point), cell) for cell in near) if gap_m <= radius_m)


def cells_along(points: Sequence[Point], radius_m: float) -> frozenset[Cell]:
    """The cells within a distance of the straight lines from point to point."""
    cells = set(cells_around(points[0], radius_m))
    for start, end in pairwise(points):
        steps = math.ceil(2 * start.distance_to(end) / min(radius_m, _LEAST_WIDTH_M))
        north, east = end.lat - start.lat, wrap_longitude(end.lng - start.lng)
        for step in range(1, steps + 1):
            point = Point(start.lat + north * step / steps, wrap_longitude(start.lng + east * step / steps))
            cells.update(cells_around(point, radius_m))
    return frozenset(cells)


def blurred(box: Box) -> Box:
    """A box at least as large as a cell, with the given one anywhere inside. Neither crosses the 180th meridian."""
    north, east = max(0, ROW_DEGREES - (box.north - box.south)), Cell.at(box.centre).box.width_degrees
    east = max(0, east - box.width_degrees)
    south, west = random.uniform(0, north), random.uniform(0, east)
    return Box(box.south - south, box.west - west, box.north + north - south, box.east + east - west)


def shape_of(cells: Iterable[Cell]) -> BaseGeometry:
    boxes = (cell.box for cell in cells)
    return shapely.union_all([shapely.box(box.west, box.south, box.east, box.north) for box in boxes])


def _columns(row: int) -> int:
    poleward = max(abs(edge * ROW_DEGREES - 90) for edge in (row, row + 1))
    return max(1, math.floor(360 * METRES_PER_DEGREE * math.cos(math.radians(poleward)) / _LEAST_WIDTH_M))
