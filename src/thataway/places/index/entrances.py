"""Finds the entrances of large places, such as parks and airports."""

from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.shapes import nearest_between
from thataway.places.sources.osm.features import Entrance

_LARGE_FROM_M = 80
_ON_THE_EDGE_DEGREES = 0.0001
_BESIDE_A_STREET_DEGREES = 0.0004
_MOST_ENTRANCES = 8
_NO_STOPPING = frozenset({"motorway", "motorway_link", "trunk", "trunk_link"})


def needs_entrances(record: Record) -> bool:
    return record.kind is Kind.POINT_OF_INTEREST and record.radius_m >= _LARGE_FROM_M and bool(record.wkb)


class EntranceFinder:
    """A spatial index of the doors, gates and streets of one tile."""

    def __init__(self, entrances: Sequence[Entrance], streets: Sequence[Record]) -> None:
        self._entrances = entrances
        self._doors = shapely.STRtree(shapely.points([door.point[::-1] for door in entrances]) if entrances else [])
        lines = [bytes(one.wkb) for one in streets if one.wkb and one.tags.get("highway") not in _NO_STOPPING]
        self._streets = shapely.STRtree(shapely.from_wkb(lines) if lines else [])

    def entrances_of(self, record: Record, terminals: Sequence[Point]) -> tuple[Point, ...]:
        """An airport's terminals; else the main entrances; else any on the edge; else where streets touch it."""
        shape = record.shape()
        if shape is None or not shape.area:
            return ()
        is_airport = record.tags.get("aeroway") == "aerodrome"
        found = [door for door in terminals if is_airport and shapely.intersects_xy(shape, door.lng, door.lat)]
        found = found or self._doors_of(shape) or self._street_sides(shape)
        return tuple(sorted(found, key=record.point.distance_to)[:_MOST_ENTRANCES])

    def _doors_of(self, shape: BaseGeometry) -> list[Point]:
        doors = [self._entrances[i] for i in self._doors.query(shape.boundary, "dwithin", _ON_THE_EDGE_DEGREES)]
        return [door.point for door in doors if door.is_main] or [door.point for door in doors]

    def _street_sides(self, shape: BaseGeometry) -> list[Point]:
        edge = shape.boundary
        streets = self._streets.geometries.take(self._streets.query(edge, "dwithin", _BESIDE_A_STREET_DEGREES))
        return [nearest_between(edge, street)[0] for street in streets]
