"""A path through the graph: one leg of a route."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thataway.core.geo import Point
from thataway.routes.arrays import Array, find
from thataway.routes.kernel import briefly, kernel, part
from thataway.routes.streets import directions
from thataway.routes.streets.climbs import climb_of
from thataway.routes.streets.hierarchy.astar import Conditions
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE, Network
from thataway.routes.trip import Climb, Mode, Step

_POINTS_PER_ARC = 8
"""A first guess."""


@dataclass(eq=False)
class Path:
    graph: Graph
    mode: Mode
    arcs: Array
    """In order, and at least one. A path that stays where it is has one arc, and equal shares."""
    start_share: float
    end_share: float
    """Along the first arc, and along the last."""
    duration_s: float
    distance_m: float
    flags: int
    cost: int
    turns: Array
    """Onto each arc. The first is not part of the path."""
    network: Network
    conditions: Conditions

    @cached_property
    def shares(self) -> Array:
        """How much of each arc is travelled."""
        shares = np.ones(len(self.arcs))
        shares[-1] = self.end_share
        shares[0] -= self.start_share
        return shares

    @cached_property
    def metres(self) -> Array:
        metres: Array = self.graph.edges["metres"][self.arcs >> 1] * self.shares
        return metres

    @cached_property
    def seconds(self) -> Array:
        """For each arc, with the turn onto it."""
        conditions, arcs, turns = self.conditions, self.network.arcs[self.arcs], self.network.turns[self.turns[1:]]
        usual = arcs["seconds"] + conditions.congestion * arcs["delay"].astype(float)
        live = find(conditions.live_arcs, self.arcs)
        seconds: Array = np.where((live < 0) | (self.shares == 0), usual, np.append(conditions.live_seconds, 0)[live])
        seconds *= self.shares
        seconds[1:] += turns["seconds"] + conditions.congestion * turns["delay"].astype(float) - usual[1:]
        return seconds

    @property
    def schedules(self) -> Array:
        """For each arc, with the turn onto it."""
        return np.append(self.network.arcs["schedule"][self.arcs[0]], self.network.turns["schedule"][self.turns[1:]])

    @cached_property
    def line(self) -> Array:
        """Rows of latitude and longitude."""
        room = _POINTS_PER_ARC * len(self.arcs)
        while True:
            line = np.empty((room, 2))
            room = briefly(_draw)(
                self.graph.points, self.graph.edges, self.arcs, self.start_share, self.end_share, line
            )
            if room <= len(line):
                return line[:room]

    def steps(self, language: str, destination: Point | None = None) -> Sequence[Step]:
        return directions.steps(self, language, destination)

    def climb(self) -> Climb | None:
        return climb_of(self)


@part
def _step(points: Any, here: int, there: int) -> tuple[float, float]:
    east = (points[there]["lng"] / DEGREE - points[here]["lng"] / DEGREE + 180) % 360 - 180
    return (points[there]["lat"] - points[here]["lat"]) / DEGREE, east


@kernel
def _draw(points: Any, edges: Any, arcs: Any, start: float, end: float, line: Any) -> int:
    """Counts the corners of a path, and writes as many as there is room for."""
    count = 0
    for index in range(len(arcs)):
        edge, step = edges[arcs[index] >> 1], 1 - 2 * (arcs[index] & 1)
        first, last = (edge["first"], edge["last"]) if step > 0 else (edge["last"], edge["first"])
        if 0 < index < len(arcs) - 1:
            for there in range(first + step, last + step, step):
                if count < len(line):
                    line[count, 0], line[count, 1] = points[there]["lat"] / DEGREE, points[there]["lng"] / DEGREE
                count += 1
            continue
        squeeze, total = math.cos(math.radians(points[first]["lat"] / DEGREE)), 0.0
        for here in range(first, last, step):
            north, east = _step(points, here, here + step)
            total += math.sqrt(north * north + (east * squeeze) ** 2)
        goal, walked = total * end if index == len(arcs) - 1 else total, 0.0
        for here in range(first, last, step):
            north, east = _step(points, here, here + step)
            length = math.sqrt(north * north + (east * squeeze) ** 2)
            for is_start in range(0 if count else 1, -1, -1):
                mark = total * start if is_start else min(goal, walked + length)
                if mark <= walked + length if is_start else count > 0 and mark > walked:
                    share = (mark - walked) / length if length else 0.0
                    if count < len(line):
                        line[count, 0] = points[here]["lat"] / DEGREE + share * north
                        line[count, 1] = (points[here]["lng"] / DEGREE + share * east + 180) % 360 - 180
                    count += 1
            walked += length
    return count
