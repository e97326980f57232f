"""Locates the centre or the old town of a town: the quarter of that name, or else where it is busiest."""

from collections.abc import Sequence

from thataway.core.geo import METRES_PER_DEGREE, Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.areas import AREA, CENTRE, OLD_TOWN
from thataway.places.record import Record
from thataway.places.source import Hit, PlaceSource, Wanted

_BUSY = ("shop", "amenity/restaurant", "amenity/cafe", "amenity/bar", "amenity/pub")
_HISTORIC = ("guide/history",)
# A town's own point is at its centre, or not far from it.
_FURTHEST_M = 3_000
_CENTRE_M, _OLD_TOWN_M = 800, 450
_MOST_QUARTERS, _MOST_PLACES = 20, 1_500
_CELL_DEGREES = 200 / METRES_PER_DEGREE
_WEIGHT_WITHOUT_FAME = 0.2


def centre_of(source: PlaceSource, point: Point, radius_m: float, old: bool) -> Record | None:
    """None if nothing is mapped about that town. The record has no name unless the map has such a quarter."""
    reach_m = min(radius_m, _FURTHEST_M)
    if quarters := _around(source, [OLD_TOWN if old else CENTRE], point, reach_m, _MOST_QUARTERS):
        return min(quarters, key=lambda hit: point.distance_to(hit.point)).load()
    if places := _around(source, _HISTORIC if old else _BUSY, point, reach_m, _MOST_PLACES):
        middle = _densest(places, point, reach_m)
        size_m = min(radius_m, _OLD_TOWN_M if old else _CENTRE_M)
        return Record(PlaceId.at(middle.point), Kind.DISTRICT, {}, [], [AREA], 0, size_m, None, middle.load().locality)
    return centre_of(source, point, radius_m, old=False) if old else None


def _around(source: PlaceSource, keys: Sequence[str], point: Point, reach_m: float, limit: int) -> list[Hit]:
    hits = source.find(Wanted(categories=keys), Box.around(point, reach_m), limit)
    return [hit for hit in hits if point.distance_to(hit.point) <= reach_m]


def _densest(places: Sequence[Hit], point: Point, reach_m: float) -> Hit:
    """The place with the most others about it. At the edge of the reach, they count half."""
    cells = [(int(hit.point.lat // _CELL_DEGREES), int(hit.point.lng // _CELL_DEGREES)) for hit in places]
    weights: dict[tuple[int, int], float] = dict.fromkeys(cells, 0)
    for cell, hit in zip(cells, places, strict=True):
        weights[cell] += (_WEIGHT_WITHOUT_FAME + hit.fame) / (1 + point.distance_to(hit.point) / reach_m)

    def about(cell: tuple[int, int]) -> float:
        row, column = cell
        steps = (-1, 0, 1)
        return weights[cell] + sum(weights.get((row + up, column + across), 0) for up in steps for across in steps)

    return places[cells.index(max(weights, key=about))]
