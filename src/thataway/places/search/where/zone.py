"""The part of the world that a query names: a town, a state, or the surroundings of a place."""

from collections.abc import Sequence
from dataclasses import dataclass

from thataway.core.geo import Box, Point
from thataway.core.place import Kind
from thataway.places.gazetteer.area import Area
from thataway.places.record import Record
from thataway.places.shapes import Outline

_AREA_KINDS = frozenset({Kind.TOWN, Kind.DISTRICT, Kind.STATE, Kind.POSTCODE})


@dataclass(frozen=True, slots=True)
class Zone:
    name: str
    centre: Point
    radius_m: float
    outline: Outline | None = None
    area: Area | None = None
    """Set where the gazetteer knows it."""
    has_inside: bool = True
    """False for a building or a street, where "in", "at" and "on" mean "near"."""
    extent: Box | None = None

    @classmethod
    def of(cls, record: Record, name: str, area: Area | None = None) -> "Zone":
        shape = record.shape()
        has_inside = record.kind in _AREA_KINDS or "place" in record.tags or bool(shape and shape.area)
        centre = area.point if area else record.point
        if shape is None:
            return cls(name, centre, record.radius_m if has_inside else 0, None, area, has_inside)
        return cls(name, centre, record.radius_m, Outline(shape), area, has_inside, record.extent)

    def __str__(self) -> str:
        return f"{self.name} ({'outline' if self.outline else f'{self.radius_m:.0f} m round'} {self.centre})"

    def box(self, margin_m: float) -> Box:
        if self.extent is None:
            return Box.around(self.centre, self.radius_m + margin_m)
        south, west, _, _ = Box.around(Point(self.extent.south, self.extent.west), margin_m)
        _, _, north, east = Box.around(Point(self.extent.north, self.extent.east), margin_m)
        return Box(south, west, north, east)

    def gaps(self, points: Sequence[Point]) -> list[float]:
        """How far outside it each point lies, in metres."""
        if self.outline:
            return self.outline.distances(points)
        return [max(0.0, self.centre.distance_to(point) - self.radius_m) for point in points]
