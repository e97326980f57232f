"""The roads that a place may be moved to: the nearest point of each connected component around it."""

import math
from typing import Any

from thataway.routes.arrays import NONE, record
from thataway.routes.kernel import fixed_kernel, part
from thataway.routes.streets.hierarchy.astar import surcharge
from thataway.routes.streets.hierarchy.workspace import NEVER
from thataway.routes.streets.network.layout import RoadClass
from thataway.routes.streets.network.spatial import FIRST_RADIUS_M, WIDENING, handicap_m, next_edge, project_onto

CHOICE = record(probe="i8", component="i8", street_gap_m="f8")
"""`street_gap_m` is the gap of the nearest street that may be an island's. One that lies on no round trip cannot be:
it is a one-way road that the edge of the map has cut."""

MOST_CHOICES = 10
"""For one probe."""
MAIN_COMPONENT = 0

_LEAST_STREET = int(RoadClass.LIVING_STREET)


@part
def _is_closed(arcs: Any, conditions: Any, edge: int) -> bool:
    """Whether live closures shut every direction that an edge has."""
    for arc in range(2 * edge, 2 * edge + 2):
        if arcs[arc]["state"] != NONE and surcharge(conditions, arcs, arc, 0, 0, 0, 1.0)[0] < NEVER:
            return False
    return True


@part
def _move(hits: Any, choices: Any, to: int, row: int) -> None:
    hits[to, 0], choices[to] = hits[row, 0], choices[row]


@part
def _insert(hits: Any, choices: Any, first: int, old: int, end: int) -> int:
    """Sorts the row `end` into those from `first`, in place of the row `old`, and gives their new end.

    If there are too many, the furthest goes, unless it is the largest component.
    """
    _move(hits, choices, end + 1, end)
    hole = old
    while hole > first and hits[hole - 1, 0]["score_m"] > hits[end + 1, 0]["score_m"]:
        _move(hits, choices, hole, hole - 1)
        hole -= 1
    _move(hits, choices, hole, end + 1)
    if old < end or end - first < MOST_CHOICES:
        return max(old + 1, end)
    for row in range(first, end):
        if choices[row]["component"] < choices[end]["component"]:
            return end
    _move(hits, choices, end - 1, end)
    return end


@fixed_kernel
def find_choices(  # noqa: C901
    points: Any,
    boxes: Any,
    ways: Any,
    network: Any,
    conditions: Any,
    probes: Any,
    only_near: bool,
    hits: Any,
    choices: Any,
    stack: Any,
) -> int:
    """Lists the choices of each probe, best first, as rows of one hit, and counts them. It needs two rows to spare.

    With `only_near`, it looks no further than the main component.
    """
    edges, arcs, end = network.edges, network.arcs, 0
    for number in range(len(probes)):
        probe, first, radius_m = probes[number], end, FIRST_RADIUS_M if only_near else math.inf
        squeeze, street_gap_m, main_m = math.cos(math.radians(probe["lat"])), math.inf, math.inf
        while True:
            radius_m = min(radius_m * WIDENING, main_m, probe["radius_m"])
            stack[0], depth = len(boxes) - 1, 1
            while True:
                edge, least_m, depth = next_edge(boxes, len(edges), probe, squeeze, min(radius_m, main_m), stack, depth)
                if edge == NONE:
                    break
                component, old = min(arcs[2 * edge]["component"], arcs[2 * edge + 1]["component"]), first
                while old < end and choices[old]["component"] != component:
                    old += 1
                best_m = hits[old, 0]["score_m"] if old < end else math.inf
                is_street = least_m < street_gap_m and ways[edges[edge]["way"]]["road_class"] <= _LEAST_STREET
                if least_m >= best_m and not is_street:
                    continue
                extra_m, hit = handicap_m(arcs, conditions.levels, edge, probe["barred"]), hits[end, 0]
                if extra_m == math.inf or (len(conditions.live_arcs) and _is_closed(arcs, conditions, edge)):
                    continue
                project_onto(points, edges, edge, probe, squeeze, extra_m, hit)
                if hit["gap_m"] > radius_m:
                    continue
                if is_street and component < len(network.states) - 1:
                    street_gap_m = min(street_gap_m, hit["gap_m"])
                if hit["score_m"] < best_m:
                    main_m = hit["score_m"] if only_near and component == MAIN_COMPONENT else main_m
                    choices[end]["component"] = component
                    end = _insert(hits, choices, first, old, end)
            if radius_m >= min(main_m, probe["radius_m"]):
                break
        while end > first and hits[end - 1, 0]["score_m"] > main_m:
            end -= 1
        for row in range(first, end):
            choices[row]["probe"], choices[row]["street_gap_m"], hits[row, 1]["edge"] = number, street_gap_m, NONE
    return end
