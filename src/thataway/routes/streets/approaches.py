"""The ways to approach a place: by which entrance, and on what kind of road."""

from collections.abc import Iterator
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.core.place import Kind, Place
from thataway.routes.streets.network.layout import FERRY, NO_STOPPING, PRIVATE, TRACK
from thataway.routes.trip import Mode

REACH_M = 1000.0
"""A point further than this from a usable road is refused."""
PASSED_OVER_M = 150
"""A road that is this much nearer than the chosen one may be on the other side of a river."""

_MAX_EXTRA_REACH_M = 4000
_MAX_ENTRANCES_TRIED = 4
_LARGE_RADIUS_M = 150
_AT_THE_DOOR_M = 250.0


class Approach(NamedTuple):
    point: Point
    """An entrance, or the place's own position."""
    reach_m: float
    barred: int
    """The flags of roads that will not do."""


def approaches(place: Place, mode: Mode) -> Iterator[Approach]:
    """Best first. There is at least one."""
    return iter([Approach(place.point, REACH_M, FERRY)]) if place.kind is Kind.POSITION else _to_feature(place, mode)


def _to_feature(place: Place, mode: Mode) -> Iterator[Approach]:
    inner_m, outer_m = radii_m(place)
    entrances = place.entrances[:_MAX_ENTRANCES_TRIED]
    # Nobody reaches a shop from the motorway behind it or the tunnel below, nor a ski area by its service tracks.
    bans = (FERRY | NO_STOPPING, FERRY) if mode is Mode.DRIVE and place.kind is not Kind.STREET else (FERRY,)
    if inner_m >= _LARGE_RADIUS_M:
        public = bans[0] | PRIVATE | TRACK * (mode is Mode.DRIVE)
        if mode is Mode.DRIVE:
            # A private road will do only if it is the entrance's own drive.
            yield from (Approach(door, _AT_THE_DOOR_M, public & ~PRIVATE) for door in (*entrances, *place.car_parks))
        yield from (Approach(one, REACH_M, public if mode is Mode.DRIVE else public & ~PRIVATE) for one in entrances)
        yield Approach(place.point, REACH_M + outer_m, public)
    for barred in bans:
        for entrance in entrances:
            yield Approach(entrance, REACH_M, barred)
        yield Approach(place.point, REACH_M + inner_m, barred)


def radii_m(place: Place) -> tuple[float, float]:
    """Half the shorter and half the longer side. A road far from the middle of a lake can still be at its edge."""
    box = place.extent
    if not box or place.kind is not Kind.POINT_OF_INTEREST:
        return 0, 0
    corner = Point(box.south, box.west)
    sides_m = corner.distance_to(Point(box.north, box.west)), corner.distance_to(Point(box.south, box.east))
    return min(min(sides_m) / 2, _MAX_EXTRA_REACH_M), min(max(sides_m) / 2, _MAX_EXTRA_REACH_M)
