"""What a street engine offers, whether it searches an installed region or asks a server."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Protocol

import numpy as np
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.notices import Notice
from thataway.core.place import Credit, Kind, Place
from thataway.routes.arrays import Array
from thataway.routes.trip import Climb, Mode, Step, Trip

NOTABLE_GAP_M = 150
MAX_ALTERNATIVES = 2
CHECKED_GAP_M = 100
"""A shorter gap is not examined."""

_AREAS = frozenset({Kind.POSTCODE, Kind.DISTRICT, Kind.TOWN, Kind.STATE, Kind.COUNTRY})


class Snap(NamedTuple):
    """The point on a road at which a trip calls at a place."""

    place: Place
    point: Point
    gap_m: float
    """From the place, or from the entrance that was chosen."""
    is_nearest: bool = True
    """False if a nearer road was passed over, because it did not connect."""

    @property
    def is_far(self) -> bool:
        """Whether the gap is worth telling. The middle of a town is arbitrary, so its gap is not."""
        return self.gap_m >= (NOTABLE_GAP_M if self.is_nearest else CHECKED_GAP_M) and self.place.kind not in _AREAS


class LiveSpeeds(NamedTuple):
    arcs: Array
    """In order."""
    seconds: Array
    """The time to cross each, infinite where it is closed."""


class StreetLeg(Protocol):
    """The way from one snap to the next."""

    @property
    def duration_s(self) -> float: ...

    @property
    def distance_m(self) -> float: ...

    @property
    def flags(self) -> int:
        """What it uses, such as `layout.TOLL`."""

    @property
    def line(self) -> Array:
        """Rows of latitude and longitude, at least one."""

    def steps(self, language: str, destination: Point | None = None) -> Sequence[Step]:
        """Given the `destination`, the last step says on which side it lies."""

    def climb(self) -> Climb | None: ...


class StreetRoute(NamedTuple):
    """One way to make a whole trip."""

    snaps: Sequence[Snap]
    paths: Sequence[StreetLeg]
    has_language: bool = True
    """Whether its steps are in the trip's language."""

    @property
    def duration_s(self) -> float:
        return sum([path.duration_s for path in self.paths])

    @property
    def flags(self) -> int:
        flags = 0
        for path in self.paths:
            flags |= path.flags
        return flags

    @property
    def line(self) -> list[Point]:
        first, *rest = self.paths
        rows = first.line.tolist() + [row for path in rest for row in path.line[1:].tolist()]
        return list(map(Point._make, rows * 2 if len(rows) == 1 else rows))

    @property
    def box(self) -> Box:
        corners = np.concatenate([path.line for path in self.paths])
        return Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def period(self, trip: Trip) -> tuple[datetime, datetime]:
        time, duration = trip.time.astimezone(UTC), timedelta(0, round(self.duration_s))
        return (time - duration, time) if trip.arrive_by else (time, time + duration)


class Findings(NamedTuple):
    itineraries: Sequence[StreetRoute]
    """Best first. Where there is none, a notice says why."""
    notices: Sequence[Notice] = ()
    credits: Sequence[Credit] = ()


class Matrix(NamedTuple):
    """A row an origin and a column a destination. Pairs without a route are infinite."""

    durations_s: Array
    distances_m: Array
    far_snaps: Mapping[PlaceId, Snap]
    notices: Sequence[Notice] = ()
    """Why figures are missing."""

    @classmethod
    def of(cls, figures: Array, snaps: Iterable[Snap], notices: Sequence[Notice]) -> "Matrix":
        """Of a place that was snapped more than once, the widest gap counts."""
        far = sorted((snap for snap in snaps if snap.is_far), key=lambda snap: snap.gap_m)
        return cls(figures[0], figures[1], {snap.place.id: snap for snap in far}, list(dict.fromkeys(notices)))


class Streets(Protocol):
    """`trip` gives the mode, the time and the modifiers. Each method raises NotFound for a waypoint without a road."""

    def credits(self, mode: Mode) -> Sequence[Credit]:
        """Sources besides OpenStreetMap."""

    @property
    def is_remote(self) -> bool:
        """Whether each request is slow, and counts against a limit."""

    def snap(self, trip: Trip, place: Place) -> Snap: ...

    def routes(self, trip: Trip) -> Findings:
        """Through the waypoints, in their order."""

    def matrix(self, trip: Trip, origins: Sequence[Place], destinations: Sequence[Place]) -> Matrix:
        """Here a place without a road gets a notice instead."""

    def via(self, trip: Trip, start: Place, places: Sequence[Place], end: Place) -> tuple[Matrix, Matrix]:
        """The row from the start to the places and then the end, and the column from the places to the end."""
        return self.matrix(trip, [start], [*places, end]), self.matrix(trip, places, [end])

    def reach(self, trip: Trip, seconds: float) -> tuple[Snap, BaseGeometry]:
        """The area, in degrees, that can be reached from the first waypoint."""
