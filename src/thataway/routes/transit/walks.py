"""Walks to, from and between stops, on the region's street graph."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from thataway.core.geo import Point
from thataway.core.once import once
from thataway.core.place import Place
from thataway.routes.arrays import NONE, Array, records
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.local.path import Path
from thataway.routes.streets.local.targets import Targets
from thataway.routes.streets.network.spatial import HIT
from thataway.routes.streets.times.active import WALK_KMH, WHEELCHAIR_KMH
from thataway.routes.transit.search_state import ACCESS_WALK
from thataway.routes.trip import Mode, Modifiers, Trip

MAX_STOP_GAP_M = 250.0
"""A stop that is farther than this from any street is off the map."""

_AROUND_STEPS_M = 30
_A_WEEKDAY = datetime(2027, 6, 1, 12, tzinfo=UTC)


class Doorstep(NamedTuple):
    """Where a walk starts or ends."""

    point: Point
    hits: Array
    """Its snap. Off the map, the first `edge` is NONE."""

    @property
    def is_on_map(self) -> bool:
        return bool(self.hits.item(0)[0] != NONE)

    @property
    def gap_m(self) -> float:
        return float(self.hits.item(0)[2])


def pace(wheelchair: bool) -> float:
    """Metres a second on the flat."""
    return (WHEELCHAIR_KMH if wheelchair else WALK_KMH) / 3.6


def on_foot(trip: Trip) -> Trip:
    return replace(
        trip, mode=Mode.WALK, alternatives=False, live=False, modifiers=replace(trip.modifiers, avoid_ferries=True)
    )


def usual_walk(near: Array, *, wheelchair: bool) -> Trip:
    """At about noon where these stops are, when gates are open."""
    hour = round(12 - float(np.nanmedian(near["lng"])) / 15) % 24
    return on_foot(Trip([], Mode.WALK, _A_WEEKDAY.replace(hour=hour), modifiers=Modifiers(wheelchair=wheelchair)))


def snap_stops(streets: LocalStreets, stops: Array) -> Array:
    """Two hits a stop: on foot, and by wheelchair."""
    hits = records(HIT, 2 * len(stops), edge=NONE).reshape(-1, 2)
    if len(streets.graph.edges):
        placed = np.flatnonzero(np.isfinite(stops["lat"] + stops["lng"]))
        points = np.column_stack([stops["lat"][placed], stops["lng"][placed]])
        hits[placed, 0] = streets.open_snaps(usual_walk(stops, wheelchair=False), points, MAX_STOP_GAP_M)[:, 0]
        # A platform that only steps lead to must stay out of reach, so a wheelchair's snap is not moved far.
        found = np.flatnonzero(hits["edge"][:, 0] != NONE)
        points = np.column_stack([hits["lat"][found, 0], hits["lng"][found, 0]])
        hits[found, 1] = streets.snap_points(usual_walk(stops, wheelchair=True), points, _AROUND_STEPS_M)[:, 0]
        both = hits["edge"][:, 1] != NONE  # The other fields of a miss mean nothing.
        hits["gap_m"][both, 1] += hits["gap_m"][both, 0]
    return hits


class StopWalks:
    """On foot or by wheelchair, for any number of threads.

    A length is that of the street route. A time also allows for the gap to the street at each end.
    """

    def __init__(self, streets: LocalStreets, stops: Array, hits: Array, served: Array, *, wheelchair: bool) -> None:
        self.streets, self.pace = streets, pace(wheelchair)
        self._points, self._served, self._hits = stops[["lat", "lng"]], served, hits[:, int(wheelchair)]
        self._gaps_m = self._hits["gap_m"]
        self.usual = usual_walk(stops, wheelchair=wheelchair)

    @once
    def targets(self) -> Targets:
        return self.streets.targets(self.usual, _as_snaps(self._hits[self._served]))

    def warm_up(self) -> None:
        self.stops_near(self.usual, self.at_stop(self._served[0]), 1)

    def at_place(self, walk: Trip, place: Place) -> Doorstep:
        """Raises NotFound if no way on foot is in reach."""
        anchor = self.streets.open_anchor(walk, place)
        return Doorstep(anchor.approach.point, anchor.hits)

    def at_stop(self, stop: int) -> Doorstep:
        return Doorstep(Point(*self._points.item(stop)), _as_snaps(self._hits[stop : stop + 1])[0])

    def stops_near(self, walk: Trip, start: Doorstep, limit_m: float, *, backward: bool = False) -> Array:
        """ACCESS_WALK rows for the stops that take no longer than that length does on the flat."""
        if not start.is_on_map:
            return np.zeros(0, ACCESS_WALK)
        indexes, seconds, metres = self.targets.within(start.hits, limit_m / self.pace, backward=backward, trip=walk)
        stops = self._served[indexes]
        seconds = np.ceil(seconds + (start.gap_m + self._gaps_m[stops]) / self.pace - 1e-3)
        return records(ACCESS_WALK, len(stops), stop=stops, seconds=seconds, metres=np.rint(metres))

    def path(self, walk: Trip, start: Doorstep, goal: Doorstep) -> Path | None:
        return self.streets.path(walk, start.hits, goal.hits) if start.is_on_map and goal.is_on_map else None


def _as_snaps(hits: Array) -> Array:
    snaps = hits.repeat(2).reshape(-1, 2)
    snaps["edge"][:, 1] = NONE
    return snaps
