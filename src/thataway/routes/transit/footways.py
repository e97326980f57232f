"""Walks on the street network, to and between stops."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.arrays import NONE, Array, frozen
from thataway.routes.transit import flood
from thataway.routes.transit.flood import FAR, NEARBY, Flood, FootGraph
from thataway.routes.transit.layout import ANCHOR

WALK_M_PER_S = 1.35
WHEELCHAIR_M_PER_S = 1.1
MAX_END_GAP_M = 1000.0
"""An end of a trip that is farther than this from any street is refused."""

_HEAP_SIZE = 2**14


class Footpath(NamedTuple):
    metres: int
    points: list[Point]


def pace(wheelchair: bool) -> float:
    return WHEELCHAIR_M_PER_S if wheelchair else WALK_M_PER_S


class Footways:
    """For one thread. Positions are given as anchors: arrays of one ANCHOR."""

    def __init__(self, graph: FootGraph, band: Array, anchors: Array, *, wheelchair: bool) -> None:
        self._graph, self._band, self._anchors, self._wheelchair = graph, band, anchors, wheelchair
        count = len(graph.nodes)
        self._flood = Flood(np.zeros(count, np.int32), np.empty(count, np.int32), np.empty(_HEAP_SIZE, np.int64))

    def anchor(self, point: Point) -> Array | None:
        found = np.array([(NONE, NONE, point.lat, point.lng, 0, 0, 0)], ANCHOR)
        flood.anchor(self._graph, found, MAX_END_GAP_M, self._wheelchair)
        return None if found[0]["node"] == NONE else frozen(found)

    def stop_anchor(self, stop: int) -> Array:
        side = int(self._wheelchair)
        return self._anchors[stop, side : side + 1]

    def stops_near(self, origin: Array, limit_m: int) -> Array:
        """NEARBY rows."""
        band = band_around(self._band, origin[0]["lat"], limit_m)
        found = np.empty(len(band), NEARBY)
        count = flood.stops_near(
            self._graph, band, self._anchors, origin, limit_m, self._wheelchair, self._flood, found
        )
        return found[:count]

    def path(self, start: Array, goal: Array, limit_m: int, *, with_points: bool) -> Footpath | None:
        ends = np.empty(2, ANCHOR)
        ends[0], ends[1] = start[0], goal[0]
        if NONE in (start[0]["node"], goal[0]["node"]):
            return None
        memory = self._flood._replace(lengths=np.zeros(len(self._graph.nodes), np.int32))
        cm, count = flood.walk_between(self._graph, ends, limit_m, self._wheelchair, memory)
        if cm == FAR:
            return None
        if not with_points:
            return Footpath(cm // 100, [])
        between = map(Point._make, self._graph.nodes[memory.touched[:count][::-1]].tolist())
        return Footpath(cm // 100, [*self._onto_street(start), *between, *reversed(self._onto_street(goal))])

    def _onto_street(self, anchor: Array) -> list[Point]:
        node, other, lat, lng, to_node, to_other, _ = anchor[0].item()
        share = to_node / (to_node + to_other)
        ends = zip(self._graph.nodes[node].item(), self._graph.nodes[other].item(), strict=True)
        return [Point(lat, lng), Point(*(first + share * (second - first) for first, second in ends))]


def band_around(band: Array, lat: float, metres: float) -> Array:
    """The stops within that distance north or south."""
    # numpy's own search would first copy the column.
    south, north = (bisect_left(band["lat"], lat + side * metres / METRES_PER_DEGREE) for side in (-1, 1))
    return band[south:north]
