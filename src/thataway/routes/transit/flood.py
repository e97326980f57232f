"""The inner loops of walking: finding the nearest street, and spreading out from it. Lengths are centimetres."""

import math
from typing import Any, NamedTuple

from thataway.core.geo import METRES_PER_DEGREE
from thataway.routes.arrays import NONE, Array, record
from thataway.routes.kernel import kernel, part, project

CELLS_PER_DEGREE = 1000
CELLS_PER_ROW = 360 * CELLS_PER_DEGREE + 1
MAX_EDGE_M = 100
"""Longer edges are cut, so that an edge near a position has a node near it."""
FAR = 2**30

NEARBY = record(stop="i4", straight_m="i4", street_m="i4")
"""`street_m` is NONE where the streets do not lead there within the limit."""

_FIRST_SNAP_M = 60.0
_UNDERESTIMATE = 0.99
_NODE_BITS = 32


class FootGraph(NamedTuple):
    nodes: Array
    """In the order of their cells, so that neighbours share a page of memory."""
    cells: Array
    edge_starts: Array
    edges: Array


class Flood(NamedTuple):
    """A search's memory."""

    lengths: Array
    """By node: one more than the length of the walk there. Zero, which costs no memory, where it has not come."""
    touched: Array
    heap: Array


@kernel
def anchor(graph: FootGraph, anchors: Array, max_m: float, wheelchair: bool) -> None:
    """Fill in where each of the positions meets the nearest edge."""
    for place in anchors:
        place["node"], radius_m = NONE, min(_FIRST_SNAP_M, max_m)
        while (
            not math.isnan(place["lat"]) and not _anchor_within(graph, place, radius_m, wheelchair) and radius_m < max_m
        ):
            radius_m = min(4 * radius_m, max_m)


@part
def _anchor_within(graph: FootGraph, place: Any, radius_m: float, wheelchair: bool) -> bool:
    squeeze = math.cos(math.radians(place["lat"]))
    rows = (radius_m + MAX_EDGE_M / 2) / METRES_PER_DEGREE * CELLS_PER_DEGREE
    columns = rows / max(squeeze, 0.01)
    row, column = (place["lat"] + 90) * CELLS_PER_DEGREE, (place["lng"] + 180) * CELLS_PER_DEGREE
    for scanned in range(int(row - rows), int(row + rows) + 1):
        west, east = scanned * CELLS_PER_ROW + int(column - columns), scanned * CELLS_PER_ROW + int(column + columns)
        for node in range(_first_from(graph.cells, west), _first_from(graph.cells, east + 1)):
            for edge in graph.edges[graph.edge_starts[node] : graph.edge_starts[node + 1]]:
                gap_m, share = project(place, graph.nodes[node], graph.nodes[edge["node"]], squeeze)
                if gap_m < radius_m and not (wheelchair and edge["has_steps"]):
                    radius_m, to_node = gap_m, int(share * edge["cm"])
                    place["node"], place["other"], place["gap"] = node, edge["node"], int(gap_m * 100)
                    place["to_node"], place["to_other"] = to_node, edge["cm"] - to_node
    return bool(place["node"] != NONE)


@part
def _first_from(ordered: Array, value: float) -> int:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low


@kernel
def stops_near(
    graph: FootGraph,
    band: Array,
    anchors: Array,
    origin: Array,
    limit_m: int,
    wheelchair: bool,
    flood: Flood,
    found: Array,
) -> int:
    """List the stops of `band` within the limit in a straight line, and leave `flood` clean."""
    start, count, touched = origin[0], 0, 0
    squeeze = math.cos(math.radians(start["lat"]))
    if start["node"] != NONE:
        touched = _spread(graph, start, start, False, limit_m * 100, wheelchair, flood)
    for place in band:
        straight_m = _metres(start, place, squeeze)
        if straight_m <= limit_m:
            cm = _length_to(start, anchors[place["stop"], int(wheelchair)], flood)
            row = found[count]
            row["stop"], row["straight_m"] = place["stop"], int(straight_m)
            row["street_m"] = cm // 100 if cm <= limit_m * 100 else NONE
            count += 1
    for node in flood.touched[:touched]:
        flood.lengths[node] = 0
    return count


@kernel
def walk_between(graph: FootGraph, ends: Array, limit_m: int, wheelchair: bool, flood: Flood) -> tuple[int, int]:
    """The length, or FAR, and the number of nodes on the way, which are left in `flood.touched` from the last back."""
    start, goal = ends[0], ends[1]
    _spread(graph, start, goal, True, limit_m * 100, wheelchair, flood)
    cm, lengths, count = _length_to(start, goal, flood), flood.lengths, 0
    if cm > limit_m * 100:
        return FAR, 0
    if _same_edge(start, goal):
        return cm, 0
    by_node = lengths[goal["node"]] and lengths[goal["node"]] - 1 + goal["to_node"] + goal["gap"] == cm
    node = goal["node"] if by_node else goal["other"]
    while node != NONE:
        flood.touched[count] = node
        count += 1
        here, node = node, NONE
        for edge in graph.edges[graph.edge_starts[here] : graph.edge_starts[here + 1]]:
            if 0 < lengths[edge["node"]] <= lengths[here] - edge["cm"] and not (wheelchair and edge["has_steps"]):
                node = edge["node"]
    return cm, count


@part
def _spread(graph: FootGraph, start: Any, goal: Any, aimed: bool, limit: int, wheelchair: bool, flood: Flood) -> int:
    """Dijkstra's search or, when `aimed` at the goal, A*. Returns the number of nodes touched."""
    lengths, heap, size, touched = flood.lengths, flood.heap, 0, 0
    squeeze = math.cos(math.radians(goal["lat"]))
    for node, cm in ((start["node"], start["to_node"]), (start["other"], start["to_other"])):
        lengths[node], flood.touched[touched] = start["gap"] + cm + 1, node
        size, touched = _push(heap, size, node + 0), touched + 1
    while size:
        estimate, node = heap[0] >> _NODE_BITS, heap[0] & (2**_NODE_BITS - 1)
        size = _pop(heap, size)
        if aimed and estimate > _length_to(start, goal, flood):
            break
        for index in range(graph.edge_starts[node], graph.edge_starts[node + 1]):
            edge = graph.edges[index]
            onward, cm = edge["node"], lengths[node] + edge["cm"]
            if 0 < lengths[onward] <= cm or (wheelchair and edge["has_steps"]):
                continue
            left = int(_metres(goal, graph.nodes[onward], squeeze) * 100 * _UNDERESTIMATE) if aimed else 0
            if cm + left <= limit:
                if not lengths[onward]:
                    flood.touched[touched] = onward
                    touched += 1
                lengths[onward] = cm
                size = _push(heap, size, (cm + left) << _NODE_BITS | onward)
    return touched


@part
def _length_to(start: Any, goal: Any, flood: Flood) -> int:
    if goal["node"] == NONE:
        return FAR
    if _same_edge(start, goal):
        along = goal["to_node"] if goal["node"] == start["node"] else goal["to_other"]
        return int(start["gap"] + abs(start["to_node"] - along) + goal["gap"])
    best = FAR
    for node, cm in ((goal["node"], goal["to_node"]), (goal["other"], goal["to_other"])):
        if flood.lengths[node]:
            best = min(best, flood.lengths[node] - 1 + cm + goal["gap"])
    return best


@part
def _same_edge(one: Any, another: Any) -> bool:
    alike = one["node"] == another["node"] and one["other"] == another["other"]
    return bool(alike or (one["node"] == another["other"] and one["other"] == another["node"]))


@part
def _metres(here: Any, there: Any, squeeze: float) -> float:
    return (
        math.sqrt((there["lat"] - here["lat"]) ** 2 + ((there["lng"] - here["lng"]) * squeeze) ** 2) * METRES_PER_DEGREE
    )


@part
def _push(heap: Array, size: int, item: int) -> int:
    if size == len(heap):  # No real street network has such a frontier within a walk.
        return size
    hole = size
    while hole and heap[(hole - 1) >> 1] > item:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = item
    return size + 1


@part
def _pop(heap: Array, size: int) -> int:
    size -= 1
    item, hole, child = heap[size], 0, 1
    while child < size:
        child += heap[child + 1] < heap[child]
        if heap[child] >= item:
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    heap[hole] = item
    return size
