"""The markers, lines and areas that an answer puts on a map. They are sent outside the payload that a model reads."""

from collections.abc import Sequence
from typing import NamedTuple

from thataway.core.geo import Point

type Polyline = Sequence[Point]


class Marker(NamedTuple):
    mark: str
    name: str
    point: Point


class Drawing(NamedTuple):
    pins: Sequence[Marker] = ()
    lines: Sequence[Polyline] = ()
    """The best route first."""
    areas: Sequence[Sequence[Polyline]] = ()
    """Each is its rings."""
