"""The terrain that a region keeps with its sources: a zip file with the part of each elevation tile that it covers."""

import math
import zipfile
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import Array, grouped
from thataway.routes.streets.heights import road_heights
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE

_PARTS = 20
"""A window is cut from its tile in parts of a degree, this many to a side."""
_MARGIN_DEGREES = 0.01
_PLAUSIBLE_M = (-11_000, 9_000)
"""Voids are marked with -32768."""
_BUILDING_DEGREES = 5 / 3600


class TileWindow(NamedTuple):
    """A rectangle within one tile, in twentieths of a degree."""

    south: int
    west: int
    north: int
    east: int

    @classmethod
    def stored_as(cls, entry: str) -> Self:
        return cls(*map(int, entry.removesuffix(".npy").split("_")))

    @property
    def entry(self) -> str:
        return "_".join(map(str, self)) + ".npy"

    @property
    def tile(self) -> str:
        lat, lng = self.south // _PARTS, self.west // _PARTS
        return f"{'NS'[lat < 0]}{abs(lat):02}{'EW'[lng < 0]}{abs(lng):03}"

    @property
    def share_of_tile(self) -> float:
        return (self.north - self.south) * (self.east - self.west) / _PARTS**2

    def cut_from(self, tile: Array) -> Array:
        """Rows run from north to south, and the outermost lie on the border."""
        size = (len(tile) - 1) // _PARTS
        top, left = -self.north % _PARTS * size, self.west % _PARTS * size
        return tile[top : top + (self.north - self.south) * size + 1, left : left + (self.east - self.west) * size + 1]


def windows_of(coverage: BaseGeometry) -> list[TileWindow]:
    area, windows = coverage.buffer(_MARGIN_DEGREES, quad_segs=1) & shapely.box(-180, -90, 180, 90), []
    west, south, east, north = map(math.floor, area.bounds)
    for lat, lng in product(range(south, north + 1), range(west, east + 1)):
        if (part := area & shapely.box(lng, lat, lng + 1, lat + 1)).area:
            left, bottom, right, top = (_PARTS * degrees for degrees in part.bounds)
            windows.append(TileWindow(math.floor(bottom), math.floor(left), math.ceil(top), math.ceil(right)))
    return windows


def heights_from(terrain: Path) -> Callable[[Graph], Array]:
    """The heights of a graph's roads, which are NaN outside the windows."""

    def heights(graph: Graph) -> Array:
        lats, lngs = (graph.points[axis] * (_PARTS / DEGREE) for axis in ("lat", "lng"))
        tiles, tile_of = np.unique(_tile_number(lats, lngs), return_inverse=True)
        firsts, points = grouped(tile_of, np.arange(len(lats)), len(tiles))
        of_tile = dict(zip(tiles.tolist(), np.split(points, firsts[1:-1]), strict=False))
        samples, is_covered = np.full(len(lats), np.nan), np.zeros(len(lats), bool)
        with zipfile.ZipFile(terrain) as archive:
            for window in map(TileWindow.stored_as, archive.namelist()):
                checkpoint()
                rows = of_tile.get(int(_tile_number(window.south, window.west)), points[:0])
                down = (window.north - lats[rows]) / (window.north - window.south)
                across = (lngs[rows] - window.west) / (window.east - window.west)
                is_inside = (np.minimum(down, across) >= 0) & (np.maximum(down, across) <= 1)
                with archive.open(window.entry) as file:
                    ground = _ground(np.load(file), (window.north - window.south) / _PARTS)
                samples[rows[is_inside]] = _interpolated(ground, down[is_inside], across[is_inside])
                is_covered[rows[is_inside]] = True
        found = road_heights(graph, samples)
        return np.where(is_covered, found, np.nan) if len(found) else found

    return heights


def _tile_number(lats: Array | int, lngs: Array | int) -> Array:
    return np.asarray(lats // _PARTS * 1000 + lngs // _PARTS).astype(np.int32)


def _ground(surface: Array, height_degrees: float) -> Array:
    """Radar sees roofs and trees. A morphological opening removes what stands up and is narrower than about 150 m,
    and leaves slopes as they are."""
    heights = np.where((surface > _PLAUSIBLE_M[0]) & (surface < _PLAUSIBLE_M[1]), surface, np.float32("nan"))
    width = round(_BUILDING_DEGREES * (len(surface) - 1) / height_degrees)
    ground = np.pad(heights, width - 1, constant_values=np.nan)
    for extreme in (np.fmin, np.fmax):
        for _ in range(width - 1):
            ground = extreme(ground[1:], ground[:-1])
            ground = extreme(ground[:, 1:], ground[:, :-1])
    return np.where(np.isnan(heights), heights, ground)


def _interpolated(grid: Array, down: Array, across: Array) -> Array:
    """Bilinear, at shares of the grid's height and width. NaN beside a void."""
    rows, columns = down * (grid.shape[0] - 1), across * (grid.shape[1] - 1)
    top, left = rows.astype(int).clip(max=grid.shape[0] - 2), columns.astype(int).clip(max=grid.shape[1] - 2)
    shares = [(1 - part, part) for part in (rows - top, columns - left)]
    corners = product((0, 1), repeat=2)
    return np.asarray(
        sum(grid[top + row, left + column] * shares[0][row] * shares[1][column] for row, column in corners)
    )
