"""The ways to approach a place: by which entrance, and on what kind of road."""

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


def approaches(place: Place, mode: Mode) -> list[Approach]:
    """Best first."""
    if place.kind is Kind.POSITION:
        return [Approach(place.point, REACH_M, FERRY)]
    inner_m, outer_m = radii_m(place)
    targets = [(entrance, REACH_M) for entrance in place.entrances[:_MAX_ENTRANCES_TRIED]]
    bans = [FERRY]
    # Nobody reaches a shop from the motorway behind it or the tunnel below, nor a ski area by its service tracks.
    if mode is Mode.DRIVE and place.kind is not Kind.STREET:
        bans.insert(0, FERRY | NO_STOPPING)
    found = [Approach(*target, barred) for barred in bans for target in (*targets, (place.point, REACH_M + inner_m))]
    if inner_m >= _LARGE_RADIUS_M:
        public = bans[0] | PRIVATE | TRACK * (mode is Mode.DRIVE)
        first = [Approach(*target, public & ~PRIVATE) for target in targets]
        if mode is Mode.DRIVE:
            # A private road will do only if it is the entrance's own drive.
            doors = (*(entrance for entrance, _ in targets), *place.car_parks)
            first = [Approach(door, _AT_THE_DOOR_M, public & ~PRIVATE) for door in doors]
            first += [Approach(*target, public) for target in targets]
        return [*first, Approach(place.point, REACH_M + outer_m, public), *found]
    return found


def radii_m(place: Place) -> tuple[float, float]:
    """Half the shorter and half the longer side. A road far from the middle of a lake can still be at its edge."""
    box = place.extent
    if not box or place.kind is not Kind.POINT_OF_INTEREST:
        return 0, 0
    corner = Point(box.south, box.west)
    sides_m = corner.distance_to(Point(box.north, box.west)), corner.distance_to(Point(box.south, box.east))
    return min(min(sides_m) / 2, _MAX_EXTRA_REACH_M), min(max(sides_m) / 2, _MAX_EXTRA_REACH_M)
