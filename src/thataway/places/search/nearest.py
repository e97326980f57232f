"""Finds the hits inside a shape that are nearest to its cores, such as the sections of a route."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.cancellation import checkpoint
from thataway.core.geo import Box
from thataway.core.plane import Plane
from thataway.places.shapes import box_of
from thataway.places.source import Hit, PlaceSource, Wanted

_HITS_IN_A_BOX = 1_500
_SMALLEST_BOX_DEGREES = 0.01
_CUTS = 3
_NEAR_ENOUGH_M = 100
"""A core that has its share of hits this near is not searched further."""


class NearestHits:
    """Shapes have longitude as x."""

    def __init__(self, shape: BaseGeometry, cores: Sequence[BaseGeometry], sources: Sequence[PlaceSource]) -> None:
        self._shape, self._sources, self._plane = shape, sources, Plane(box_of(shape).centre)
        self._cores = np.array([self._plane.to_metres(core) for core in cores], object)

    def find(self, wanted: Wanted, count: int) -> list[Hit]:
        """The nearest hit of every core, then the second nearest, and so on. About the first `count` are exact.

        A source gives its most prominent hits, so a box that has too many is cut up, where it could hold nearer ones.
        """
        found: dict[tuple[object, int], Hit] = {}
        boxes, share = [box_of(self._shape)], -(-count // len(self._cores))
        while True:
            crowded = [box for box in boxes if self._add(found, wanted, box)]
            hits = list(found.values())
            corners = np.array([(hit.point.lng, hit.point.lat) for hit in hits]).reshape(-1, 2)
            inside = np.flatnonzero(shapely.intersects_xy(self._shape, corners))
            spots = shapely.points(self._plane.corners([hits[index].point for index in inside.tolist()]))
            gaps_m = shapely.distance(self._cores[:, None], spots)
            owners, least_m = gaps_m.argmin(axis=0), gaps_m.min(axis=0)
            order = np.lexsort([least_m, owners])
            turns = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
            reach_m = np.full(len(self._cores), np.inf)
            reach_m[owners[order[turns == share]]] = least_m[order[turns == share]]
            boxes = [part for box in crowded for part in _parts(box) if self._may_be_nearer(part, reach_m)]
            if not boxes:
                return [hits[index] for index in inside[order[np.argsort(turns, kind="stable")]].tolist()]

    def _add(self, found: dict[tuple[object, int], Hit], wanted: Wanted, box: Box) -> bool:
        """True if the box holds more."""
        checkpoint()
        pages = [source.find(wanted, box, _HITS_IN_A_BOX) for source in self._sources]
        found |= {(hit.point, hit.number): hit for page in pages for hit in page}
        return _HITS_IN_A_BOX in map(len, pages)

    def _may_be_nearer(self, box: Box, reach_m: np.ndarray) -> bool:
        outline = shapely.box(box.west, box.south, box.east, box.north)
        gaps_m = shapely.distance(self._cores, self._plane.to_metres(outline))
        return bool(((gaps_m < reach_m) & (reach_m > _NEAR_ENOUGH_M)).any() and self._shape.intersects(outline))


def _parts(box: Box) -> Iterator[Box]:
    if max(box.north - box.south, box.east - box.west) > _SMALLEST_BOX_DEGREES:
        lats, lngs = (np.linspace(*ends, _CUTS + 1).tolist() for ends in (box[::2], box[1::2]))
        for (south, north), (west, east) in product(pairwise(lats), pairwise(lngs)):
            yield Box(south, west, north, east)
