"""Finds the records inside a shape that are nearest to its cores, such as the sections of a route."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product, repeat

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.cancellation import checkpoint
from thataway.core.geo import Box, Point
from thataway.core.plane import Plane
from thataway.places.shapes import box_of
from thataway.places.source import PlaceSource, Wanted

_HITS_IN_A_BOX = 1_500
_SMALLEST_BOX_DEGREES = 0.01
_CUTS = 3
_NEAR_ENOUGH_M = 100
"""A core that has its share of hits this near is not searched further."""

type SourcedNumber = tuple[int, int]
"""The number of a source, and that of a record in it."""


class NearestHits:
    """Shapes have longitude as x."""

    def __init__(self, shape: BaseGeometry, cores: Sequence[BaseGeometry], sources: Sequence[PlaceSource]) -> None:
        box = box_of(shape)
        self._shape, self._box, self._sources = shape, box, sources
        self._plane = Plane(Point(box.centre.lat, box.west))  # The middle of a box round the world is no guide.
        self._cores = np.array([self._plane.to_metres(core) for core in cores], object)

    def find(self, wanted: Wanted, count: int) -> list[SourcedNumber]:
        """The nearest hit of every core, then the second nearest, and so on. About the first `count` are exact.

        A source gives its most prominent hits, so a box that has too many is cut up, where it could hold nearer ones.
        """
        found: dict[SourcedNumber, int] = {}
        pages: list[np.ndarray] = []
        boxes, share = [self._box], -(-count // len(self._cores))
        while True:
            crowded = [box for box in boxes if self._add(found, pages, wanted, box)]
            hits, points = list(found), np.concatenate(pages)[list(found.values())]
            inside = np.flatnonzero(shapely.intersects_xy(self._shape, points[:, 1], points[:, 0]))
            gaps_m = shapely.distance(self._cores[:, None], shapely.points(self._plane.corners(points[inside])))
            owners, least_m = gaps_m.argmin(axis=0), gaps_m.min(axis=0)
            order = np.lexsort([least_m, owners])
            turns = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
            reach_m = np.full(len(self._cores), np.inf)
            reach_m[owners[order[turns == share]]] = least_m[order[turns == share]]
            boxes = [part for box in crowded for part in _parts(box) if self._may_be_nearer(part, reach_m)]
            if not boxes:
                return [hits[index] for index in inside[order[np.argsort(turns, kind="stable")]].tolist()]

    def _add(self, found: dict[SourcedNumber, int], pages: list[np.ndarray], wanted: Wanted, box: Box) -> bool:
        """Notes each hit's row among the pages of points. True if the box holds more."""
        checkpoint()
        is_crowded = False
        for which, source in enumerate(self._sources):
            (numbers, points), first = source.locate(wanted, box, _HITS_IN_A_BOX), sum(map(len, pages))
            found.update(zip(zip(repeat(which), numbers), range(first, first + len(numbers)), strict=True))
            pages.append(points)
            is_crowded |= len(numbers) == _HITS_IN_A_BOX
        return is_crowded

    def _may_be_nearer(self, box: Box, reach_m: np.ndarray) -> bool:
        outline = shapely.box(box.west, box.south, box.east, box.north)
        gaps_m = shapely.distance(self._cores, self._plane.to_metres(outline))
        return bool(((gaps_m < reach_m) & (reach_m > _NEAR_ENOUGH_M)).any() and self._shape.intersects(outline))


def _parts(box: Box) -> Iterator[Box]:
    if max(box.north - box.south, box.east - box.west) > _SMALLEST_BOX_DEGREES:
        lats, lngs = (np.linspace(*ends, _CUTS + 1).tolist() for ends in (box[::2], box[1::2]))
        for (south, north), (west, east) in product(pairwise(lats), pairwise(lngs)):
            yield Box(south, west, north, east)
