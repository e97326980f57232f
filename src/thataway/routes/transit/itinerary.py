"""Turns a journey into a route: its walks, rides, steps and shape."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.routes.arrays import Array
from thataway.routes.streets.local.path import Path
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.phrases import ride_step, walk_step
from thataway.routes.transit.realtime import LiveData
from thataway.routes.transit.rides import RideView, local_time
from thataway.routes.transit.router import Journey
from thataway.routes.transit.walks import Doorstep, StopWalks
from thataway.routes.trip import Leg, Route, Step, Trip

MIN_GUIDED_WALK_M = 60
"""A shorter walk needs no turns."""
SAME_WALK_SHARE, SAME_WALK_M = 0.2, 50
"""A change may be timed through a station or by a rule. The streets' way is shown only if it is about as long."""


class TripEnd(NamedTuple):
    name: str
    doorstep: Doorstep
    stops: Array
    """ACCESS_WALK rows."""


class Walk(NamedTuple):
    start: Doorstep
    goal: Doorstep
    goal_name: str
    metres: int
    seconds: float
    path: Path | None = None
    """Set if it is known already."""


class JourneyView:
    def __init__(
        self,
        tables: TimetableArrays,
        trip: Trip,
        on_foot: Trip,
        ends: Sequence[TripEnd],
        walks: StopWalks,
        live_data: LiveData,
        journey: Journey,
        alone: Path | None,
    ) -> None:
        """`alone` is the path of a journey that has no rides."""
        self._tables, self._trip, self._walks, self._journey, self._ends = tables, trip, walks, journey, ends
        self._on_foot = on_foot
        self.rides = [RideView(tables, segment, live_data) for segment in journey.segments]
        (origin, destination), seconds = ends, journey.arrival - journey.departure
        self._parts: list[Walk | RideView] = (
            [Walk(origin.doorstep, destination.doorstep, destination.name, round(alone.distance_m), seconds, alone)]
            if alone and not self.rides
            else self._with_walks()
        )

    @property
    def walked_m(self) -> int:
        return sum(part.metres for part in self._parts if isinstance(part, Walk))

    def guessed_walks(self) -> list[str]:
        """The stops at which a change lies beyond the map, so that its walk is an estimate."""
        walks = (part for part in self._parts if isinstance(part, Walk))
        return [walk.goal_name for walk in walks if walk.metres and not (walk.start.is_on_map and walk.goal.is_on_map)]

    def route(self) -> Route:
        trip, (departure, arrival, *_) = self._trip, self._journey
        parts = list(map(self._traced, self._parts)) if trip.with_steps or trip.with_shape else self._parts
        steps = [step for part in parts for step in self._steps(part, part is parts[-1])] if trip.with_steps else []
        points = [point for part in parts for point in _shape(part)] if trip.with_shape else []
        metres = sum(part.metres for part in parts)
        # The nearest stops tell the time zones.
        first, last = (
            int(end.stops["stop"][end.stops["metres"].argmin()]) if len(end.stops) else 0 for end in self._ends
        )
        return Route(
            [Leg(trip.waypoints[0], trip.waypoints[-1], metres, arrival - departure, steps)],
            local_time(self._tables, first, departure),
            local_time(self._tables, last, arrival),
            [point for point, _ in groupby(points)],
            credits=list(dict.fromkeys(view.credit for view in self.rides)),
        )

    def _with_walks(self) -> list[Walk | RideView]:
        (origin, destination), at, tables = self._ends, self._walks.at_stop, self._tables
        first, last = self.rides[0].board, self.rides[-1].alight
        parts: list[Walk | RideView] = [
            Walk(origin.doorstep, at(first), tables.stop_name(first), *_reach(origin.stops, first)),
            self.rides[0],
        ]
        for (before, after), segment in zip(pairwise(self.rides), self._journey.segments[1:], strict=True):
            if not segment.stays_aboard:
                parts.append(self._change(before, after))
            parts.append(after)
        return [*parts, Walk(at(last), destination.doorstep, destination.name, *_reach(destination.stops, last))]

    def _change(self, before: RideView, after: RideView) -> Walk:
        tables, at = self._tables, self._walks.at_stop
        starts = tables.transfer_out_starts
        metres, _ = _reach(tables.transfers_out[starts[before.alight] : starts[before.alight + 1]], after.board)
        seconds = min(round(metres / self._walks.pace), after.leaves - before.arrives)
        return Walk(at(before.alight), at(after.board), tables.stop_name(after.board), metres, seconds)

    def _traced(self, part: Walk | RideView) -> Walk | RideView:
        if isinstance(part, RideView) or part.path or not part.metres:
            return part
        path = self._walks.path(self._on_foot, part.start, part.goal)
        is_same = path and abs(path.distance_m - part.metres) <= SAME_WALK_SHARE * part.metres + SAME_WALK_M
        return part._replace(path=path) if is_same else part

    def _steps(self, part: Walk | RideView, is_last: bool) -> list[Step]:
        language = self._trip.language
        if isinstance(part, RideView):
            return [ride_step(part.ride(language), part.metres, language)]
        if not part.metres and self.rides:
            return []
        if not part.path or min(part.metres, part.path.distance_m) < MIN_GUIDED_WALK_M:
            return [walk_step(part.goal_name, part.metres, part.seconds, language)]
        *turns, arrival = part.path.steps(language, part.goal.point)
        stretch, slowness = part.metres / part.path.distance_m, part.seconds / part.path.duration_s
        turns = [
            replace(turn, distance_m=stretch * turn.distance_m, duration_s=slowness * turn.duration_s) for turn in turns
        ]
        return [*turns, arrival] if is_last else turns


def _shape(part: Walk | RideView) -> list[Point]:
    if isinstance(part, RideView):
        return part.shape()
    return [part.start.point, *map(Point._make, part.path.line.tolist() if part.path else ()), part.goal.point]


def _reach(walks: Array, stop: int) -> tuple[int, int]:
    walk = walks[(walks["stop"] == stop).argmax()]
    return int(walk["metres"]), int(walk["seconds"])
