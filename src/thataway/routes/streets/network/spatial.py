"""The R-tree of the edges, and the search for those near a position."""

import math
from typing import Any

import numpy as np

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.arrays import NONE, Array, frozen, record, records
from thataway.routes.kernel import briefly, kernel, part
from thataway.routes.streets.network.layout import ARC, BOX, DEGREE
from thataway.routes.streets.rules.schedules import CLOSED

PROBE = record(lat="f8", lng="f8", radius_m="f8", slack_m="f8", barred="i8", modes="i8")
"""Asks for the edges within `radius_m` that are at most `slack_m` worse than the best, and have no `barred` flag."""
HIT = record(edge="i8", share="f8", gap_m="f8", score_m="f8", lat="f8", lng="f8")
"""The nearest point of an edge. Its score is its gap and the edge's handicap."""
TIES = 8
"""The length of a row of hits. A point at a junction is on all of its edges."""

_FAN = 8
_DEEPEST_STACK = 13 * _FAN
_METRES_PER_UNIT = METRES_PER_DEGREE / DEGREE
_HALF_TURN, _FULL_TURN = 180.0 * DEGREE, 360.0 * DEGREE
FIRST_RADIUS_M, WIDENING = 30.0, 4.0
"""A search for the nearest edge widens in steps."""
_BRIEF_RADIUS_M = 200
_ANY_ARCS, _ANY_LEVELS = frozen(np.zeros(0, ARC)), frozen(np.zeros(1, np.uint8))


def curve_positions(points: Array) -> Array:
    """Positions along a Z-order curve."""
    halves = []
    for name in ("lat", "lng"):
        bits = (points[name].astype(np.int64) + 2**31).astype(np.uint64)
        for shift in (16, 8, 4, 2, 1):
            bits = (bits | bits << np.uint64(shift)) & np.uint64((2**64 - 1) // (2**shift + 1))
        halves.append(bits)
    positions: Array = halves[0] << np.uint64(1) | halves[1]
    return positions


def pack_boxes(points: Array, edges: Array, modes: Array) -> Array:
    """The edges must be in the order of a space-filling curve."""
    if not len(edges):
        return np.zeros(0, BOX)
    sides = {"south": np.minimum, "west": np.minimum, "north": np.maximum, "east": np.maximum}
    level = records(BOX, len(edges), modes=modes)
    for (side, extreme), axis in zip(sides.items(), ("lat", "lng") * 2, strict=True):
        level[side] = extreme.reduceat(points[axis], edges["first"])
    levels, below = [level], 0
    while len(level) > 1 or len(levels) == 1:
        firsts = np.arange(0, len(level), _FAN)
        columns = {
            name: join.reduceat(level[name], firsts) for name, join in (sides | {"modes": np.bitwise_or}).items()
        }
        above = records(BOX, len(firsts), first=below + firsts, count=np.diff(firsts, append=len(level)), **columns)
        below, level = below + len(level), above
        levels.append(level)
    return np.concatenate(levels)


def new_stack() -> Array:
    return np.empty(_DEEPEST_STACK, np.int32)


def edges_near(points: Array, edges: Array, boxes: Array, point: Point, radius_m: float) -> Array:
    """Nearest first."""
    probes = np.array([(point.lat, point.lng, radius_m, math.inf, 0, 0)], PROBE)
    room = max(64, int(min(radius_m, 2000) ** 2 / 100))
    while True:
        hits = np.empty((1, room), HIT)
        briefly(find_edges, radius_m <= _BRIEF_RADIUS_M)(
            points, edges, boxes, _ANY_ARCS, _ANY_LEVELS, probes, hits, new_stack()
        )
        if (count := np.argmax(hits["edge"] == NONE)) < room - 1:
            found = hits[0, :count]
            return found.take(np.argsort(found["score_m"], kind="stable"))
        room *= 16


@part
def _wrapped(units: float) -> float:
    return units - _FULL_TURN if units > _HALF_TURN else units + _FULL_TURN if units < -_HALF_TURN else units


@part
def handicap_m(arcs: Any, levels: Any, edge: int, barred: int) -> float:
    """Infinite for an edge that cannot be used."""
    least = math.inf if len(arcs) else 0.0
    for arc in range(2 * edge, min(2 * edge + 2, len(arcs))):
        one = arcs[arc]
        if one["state"] >= 0 and not one["flags"] & barred and levels[one["schedule"]] != CLOSED:
            least = min(least, float(one["handicap_m"]))
    return least


@part
def project_onto(points: Any, edges: Any, number: int, probe: Any, squeeze: float, extra_m: float, hit: Any) -> None:
    """`squeeze` is the cosine of the latitude."""
    edge, lat, lng = edges[number], probe["lat"] * DEGREE, probe["lng"] * DEGREE
    nearest, walked, before, best_north, best_east = math.inf, 0.0, 0.0, 0.0, 0.0
    north, east = points[edge["first"]]["lat"] - lat, _wrapped(points[edge["first"]]["lng"] - lng) * squeeze
    for index in range(edge["first"] + 1, edge["last"] + 1):
        up, across = points[index]["lat"] - lat - north, _wrapped(points[index]["lng"] - lng) * squeeze - east
        square = up * up + across * across
        share = min(1.0, max(0.0, -(north * up + east * across) / square)) if square else 0.0
        foot_north, foot_east, length = north + share * up, east + share * across, math.sqrt(square)
        if foot_north * foot_north + foot_east * foot_east < nearest:
            nearest, before = foot_north * foot_north + foot_east * foot_east, walked + share * length
            best_north, best_east = foot_north, foot_east
        north, east, walked = north + up, east + across, walked + length
    hit["lat"], hit["lng"] = (lat + best_north) / DEGREE, _wrapped(lng + best_east / squeeze) / DEGREE
    hit["share"], hit["gap_m"] = before / walked if walked else 0.0, math.sqrt(nearest) * _METRES_PER_UNIT
    hit["edge"], hit["score_m"] = number, hit["gap_m"] + extra_m


@part
def _least_gap(box: Any, lat: float, lng: float, squeeze: float) -> float:
    half = 0.5 * box["east"] - 0.5 * box["west"]
    across = (abs(_wrapped(box["west"] + half - lng)) - half) * squeeze
    least: float = max(box["south"] - lat, lat - box["north"], across)
    return least * _METRES_PER_UNIT


@part
def next_edge(
    boxes: Any, edge_count: int, probe: Any, squeeze: float, radius_m: float, stack: Any, depth: int
) -> tuple[int, float, int]:
    """One step of a walk through the tree, which begins with the root on the stack.

    Gives an edge whose box may be within the radius, or NONE; its least possible gap; and the stack's new depth.
    """
    lat, lng, reach = probe["lat"] * DEGREE, probe["lng"] * DEGREE, radius_m / _METRES_PER_UNIT + 1
    across = reach / squeeze if abs(lng) + reach / squeeze < _HALF_TURN else _FULL_TURN
    south, north, west, east = int(lat - reach), int(lat + reach), int(lng - across), int(lng + across)
    while depth:
        depth -= 1
        row = stack[depth]
        if row < edge_count:
            return int(row), _least_gap(boxes[row], lat, lng, squeeze), depth
        # Unsigned, an index needs no test for counting from the end.
        for child in range(np.uint32(boxes[row]["first"]), np.uint32(boxes[row]["first"] + boxes[row]["count"])):
            box, stack[np.uint32(depth)] = boxes[child], child
            is_near = (box["south"] <= north) & (box["north"] >= south) & (box["west"] <= east) & (box["east"] >= west)
            depth += int(is_near & (~box["modes"] & probe["modes"] == 0))
    return NONE, math.inf, 0


@kernel
def find_edges(points: Any, edges: Any, boxes: Any, arcs: Any, levels: Any, probes: Any, hits: Any, stack: Any) -> None:
    """Fills a row of `hits` for each probe, as far as there is room, and ends it with the edge NONE."""
    for number in range(len(probes)):
        probe, found = probes[number], hits[number]
        squeeze, slack_m = math.cos(math.radians(probe["lat"])), probe["slack_m"]
        count, radius_m = 0, FIRST_RADIUS_M + slack_m
        while len(boxes):
            count, best_m, bound_m = 0, math.inf, min(radius_m, probe["radius_m"])
            stack[0], depth = len(boxes) - 1, 1
            while depth:
                edge, least_m, depth = next_edge(boxes, len(edges), probe, squeeze, bound_m, stack, depth)
                if edge == NONE or least_m > bound_m:
                    continue
                extra_m, hit = handicap_m(arcs, levels, edge, probe["barred"]), found[count]
                if extra_m > best_m + slack_m or extra_m == math.inf:
                    continue
                project_onto(points, edges, edge, probe, squeeze, extra_m, hit)
                if hit["gap_m"] > bound_m or hit["score_m"] > best_m + slack_m:
                    continue
                if hit["score_m"] + slack_m < best_m:
                    found[0], count = hit, 0
                best_m, count = min(best_m, hit["score_m"]), min(count + 1, len(found) - 1)
                bound_m = min(bound_m, best_m + slack_m)
            if best_m + slack_m <= radius_m or radius_m >= probe["radius_m"]:
                break
            radius_m = min(radius_m * WIDENING, best_m + slack_m)
        found[count]["edge"] = NONE
