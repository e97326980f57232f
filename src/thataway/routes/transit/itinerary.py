"""Turns a journey into a route: its walks, rides, steps and shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.routes.arrays import NONE, Array
from thataway.routes.transit.footways import Footways, pace
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.phrases import ride_step, walk_step
from thataway.routes.transit.realtime import LiveData
from thataway.routes.transit.rides import RideView, local_time
from thataway.routes.transit.router import Journey
from thataway.routes.trip import Leg, Route, Step, Trip

type WalkSteps = Callable[[Point, Point], Sequence[Step]]

MIN_GUIDED_WALK_M = 60
"""A shorter walk needs no turns."""
SAME_WALK_SHARE, SAME_WALK_M = 0.2, 50
"""The street engine's turns are used where its walk is this close in length to the one that was timed."""


class Door(NamedTuple):
    """An end of the trip."""

    name: str
    anchor: Array
    stops: Array
    """ACCESS_WALK rows."""


class Walk(NamedTuple):
    start: Array
    goal: Array
    goal_name: str
    metres: int
    seconds: float


class Itinerary:
    def __init__(
        self,
        tables: TimetableArrays,
        trip: Trip,
        doors: Sequence[Door],
        footways: Footways,
        live_data: LiveData,
        journey: Journey,
        walk_m: int,
    ) -> None:
        """`walk_m` is the length of a journey that has no rides."""
        self._tables, self._trip, self._footways, self._journey, self._doors = tables, trip, footways, journey, doors
        self.rides = [RideView(tables, segment, live_data) for segment in journey.segments]
        origin, destination = doors
        alone = Walk(origin.anchor, destination.anchor, destination.name, walk_m, journey.arrival - journey.departure)
        self._parts = self._with_walks() if self.rides else [alone]

    @property
    def walked_m(self) -> int:
        return sum(part.metres for part in self._parts if isinstance(part, Walk))

    def guessed_walks(self) -> list[str]:
        """The stops at which a change lies beyond the map, so that its walk is an estimate."""
        walks = (part for part in self._parts if isinstance(part, Walk))
        return [walk.goal_name for walk in walks if walk.metres and _is_off_map(walk)]

    def route(self, walk_steps: WalkSteps) -> Route:
        trip, (departure, arrival, *_) = self._trip, self._journey
        steps = [step for part in self._parts for step in self._steps(part, walk_steps)] if trip.with_steps else []
        points = [point for part in self._parts for point in self._shape(part)] if trip.with_shape else []
        metres = sum(part.metres for part in self._parts)
        # The nearest stops tell the time zones.
        first, last = (int(door.stops[0]["stop"]) if len(door.stops) else 0 for door in self._doors)
        return Route(
            [Leg(trip.waypoints[0], trip.waypoints[-1], metres, arrival - departure, steps)],
            local_time(self._tables, first, departure),
            local_time(self._tables, last, arrival),
            [point for point, _ in groupby(points)],
            credits=list(dict.fromkeys(view.credit for view in self.rides)),
        )

    def _with_walks(self) -> list[Walk | RideView]:
        (origin, destination), at, tables = self._doors, self._footways.stop_anchor, self._tables
        first, last = self.rides[0].board, self.rides[-1].alight
        parts: list[Walk | RideView] = [
            Walk(origin.anchor, at(first), tables.stop_name(first), *_reach(origin.stops, first)),
            self.rides[0],
        ]
        for (before, after), segment in zip(pairwise(self.rides), self._journey.segments[1:], strict=True):
            if not segment.stays_aboard:
                parts.append(self._change(before, after))
            parts.append(after)
        return [*parts, Walk(at(last), destination.anchor, destination.name, *_reach(destination.stops, last))]

    def _change(self, before: RideView, after: RideView) -> Walk:
        tables, at = self._tables, self._footways.stop_anchor
        starts = tables.transfer_out_starts
        metres, _ = _reach(tables.transfers_out[starts[before.alight] : starts[before.alight + 1]], after.board)
        seconds = min(round(metres / pace(self._trip.modifiers.wheelchair)), after.leaves - before.arrives)
        return Walk(at(before.alight), at(after.board), tables.stop_name(after.board), metres, seconds)

    def _steps(self, part: Walk | RideView, walk_steps: WalkSteps) -> list[Step]:
        language = self._trip.language
        if isinstance(part, RideView):
            return [ride_step(part.ride(language), part.metres, language)]
        if not part.metres and self.rides:
            return []
        guided = part.metres >= MIN_GUIDED_WALK_M and not _is_off_map(part)
        turns = list(walk_steps(_point(part.start), _point(part.goal))) if guided else []
        if turns and not turns[-1].distance_m and part is not self._parts[-1]:
            turns.pop()  # "You have arrived", when the traveller has not.
        metres = sum(turn.distance_m for turn in turns)
        if not metres or abs(metres - part.metres) > SAME_WALK_SHARE * part.metres + SAME_WALK_M:
            return [walk_step(part.goal_name, part.metres, part.seconds, language)]
        shares = ((turn, turn.distance_m / metres) for turn in turns)
        return [
            replace(turn, distance_m=share * part.metres, duration_s=share * part.seconds) for turn, share in shares
        ]

    def _shape(self, part: Walk | RideView) -> list[Point]:
        if isinstance(part, RideView):
            return part.shape()
        path = self._footways.path(part.start, part.goal, 2 * part.metres, with_points=True) if part.metres else None
        return path.points if path else [_point(part.start), _point(part.goal)]


def _reach(walks: Array, stop: int) -> tuple[int, int]:
    walk = walks[(walks["stop"] == stop).argmax()]
    return int(walk["metres"]), int(walk["seconds"])


def _is_off_map(walk: Walk) -> bool:
    return NONE in (walk.start[0]["node"], walk.goal[0]["node"])


def _point(anchor: Array) -> Point:
    return Point(float(anchor[0]["lat"]), float(anchor[0]["lng"]))
