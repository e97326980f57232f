"""The markers, lines and areas that an answer puts on a map. They are sent outside the payload that a model reads."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.routes.trip import Route

type Polyline = Sequence[Point]


class Marker(NamedTuple):
    mark: str
    """The letter or number on it, if any."""
    name: str
    place: Place

    @classmethod
    def of(cls, place: Place, mark: str = "") -> Self:
        return cls(mark, place.name or place.label, place)


class Drawing(NamedTuple):
    pins: Sequence[Marker] = ()
    lines: Sequence[Polyline] = ()
    """The best route first."""
    areas: Sequence[Sequence[Polyline]] = ()
    """Each is its rings."""
    rides: Sequence[Sequence[tuple[int, int]]] = ()
    """For each line, the numbers of the points at which each of its rides starts and ends."""
    stops: Sequence[Point] = ()
    """For each departure, where it leaves from."""


def rides_of(route: Route) -> list[tuple[int, int]]:
    """Where on a route's shape each ride starts and ends. A route without its steps tells of none."""
    shape, spans, at = route.shape, [], 0

    def next_nearest(stop: Point) -> int:
        stop_lat, stop_lng = stop
        gaps = [abs(lat - stop_lat) + abs(lng - stop_lng) for lat, lng in shape[at:]]
        return at + gaps.index(min(gaps))

    for ride in (step.ride for leg in route.legs for step in leg.steps if step.ride and shape):
        at = start = next_nearest(ride.board.point)
        at = next_nearest(ride.alight.point)
        spans.append((start, at))
    return spans
