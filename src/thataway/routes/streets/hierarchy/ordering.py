"""Orders a graph for contraction: nested dissection by inertial flow.

Each cell is cut where the fewest edges join its two ends, and the cut is ranked above everything in the cell. Any order
gives right answers; a good one gives few shortcuts.
"""

from typing import Any

import numpy as np

from thataway.routes.arrays import NONE, Array, grouped, record, records
from thataway.routes.kernel import kernel

_VERTEX = record(first="i4", last="i4", cell="i4", level="i4", next="i4", role="i1", side="i1")
_SLOT = record(head="i4", twin="i4", edge="i4", flow="i4")
_SOURCE, _SINK = 1, 2
_END_SHARE = 0.3
"""The share of a cell at each end that must stay whole, which keeps the cut near the middle."""
_ONE_AXIS_BELOW, _TWO_AXES_BELOW = 24, 400
"""Small cells are cut with less care."""
_SEPARATOR = 2
_MOST_PENDING = 512


def dissect(junctions: Array, edges: Array, *, by_junction: bool) -> tuple[Array, Array]:
    """Keys that sort the edges, and the junctions, from first contracted to last.

    The cuts consist of edges, or `by_junction` of one end of each; only the keys of that kind make a good order.
    """
    ends = np.column_stack([edges["start"], edges["end"]]).ravel()
    edge_keys, junction_keys = np.zeros(len(edges), np.int64), np.zeros(len(junctions), np.int64)
    firsts, halves = grouped(ends, np.arange(len(ends)), len(junctions))
    _peel(firsts, halves, np.argsort(halves), ends, np.diff(firsts), edge_keys, junction_keys)

    core_edges = np.flatnonzero(edge_keys == 0)
    core, ends = np.unique(ends.reshape(-1, 2)[core_edges].ravel(), return_inverse=True)
    firsts, halves = grouped(ends, np.arange(len(ends)), len(core))
    vertices = records(_VERTEX, len(core), first=firsts[:-1], last=firsts[1:])
    slots = records(
        _SLOT, len(ends), head=ends[halves ^ 1], twin=np.argsort(halves)[halves ^ 1], edge=core_edges[halves >> 1]
    )
    north = junctions["lat"][core].astype(float)
    east = junctions["lng"][core] * np.cos(np.radians(np.median(north) / 1e7 if len(core) else 0))
    axes = np.array([np.argsort(axis) for axis in (north, east, north + east, north - east)], np.int32)
    core_keys = np.zeros(len(core), np.int64)
    spare, pending = np.empty(len(core) + 1, np.int32), np.empty(_MOST_PENDING, np.int64)
    _split(vertices, slots, axes, np.array([north, east]), spare, pending, by_junction, edge_keys, core_keys)
    junction_keys[core] = core_keys
    return edge_keys, junction_keys


@kernel
def _peel(firsts: Any, halves: Any, slot_of: Any, ends: Any, degrees: Any, edge_keys: Any, junction_keys: Any) -> None:
    """Ranks dead ends and chains lowest. A junction between two edges gives way to one edge between its neighbours."""
    key = 0
    for most in range(1, 3):
        for start in range(len(degrees)):
            junction = start
            while 0 < degrees[junction] <= most:
                one = other = NONE
                for slot in range(firsts[junction], firsts[junction + 1]):
                    if not edge_keys[halves[slot] >> 1]:
                        one, other = halves[slot], one
                key += 1
                junction_keys[junction], edge_keys[one >> 1], degrees[junction] = key, key, 0
                junction = ends[one ^ 1]
                if other == NONE:
                    degrees[junction] -= 1
                elif ends[other ^ 1] == junction:
                    edge_keys[other >> 1] = key
                    degrees[junction] -= 2
                else:
                    halves[slot_of[one ^ 1]], slot_of[other], ends[other] = other, slot_of[one ^ 1], junction
                if not degrees[junction] and not junction_keys[junction]:
                    junction_keys[junction] = key + 1


@kernel
def _max_flow(vertices: Any, slots: Any, members: Any, queue: Any, enough: int) -> int:  # noqa: C901
    """Dinic's algorithm from the first members to the last. Afterwards those with a level are on the last ones' side.

    It gives up once the flow is `enough`.
    """
    cell, size = vertices[members[0]]["cell"], len(members)
    ends = max(1, int(size * _END_SHARE))
    for index in range(size):
        vertex = vertices[members[index]]
        vertex["role"] = _SOURCE if index < ends else _SINK if index >= size - ends else 0
    total, is_first = 0, True
    while total < enough:
        count = 0
        for index in range(size):
            vertex = vertices[members[index]]
            vertex["level"], vertex["next"] = vertex["role"] == _SINK, vertex["first"]
            if vertex["level"]:
                queue[count] = members[index]
                count += 1
            for slot in range(vertex["first"], vertex["last"] if is_first else 0):
                slots[slot]["flow"] = 0
        done, is_first, before = 0, False, total
        while done < count:
            vertex = vertices[queue[done]]
            done += 1
            for slot in range(vertex["first"], vertex["last"]):
                other = vertices[slots[slot]["head"]]
                if not other["level"] and other["cell"] == cell and slots[slot]["flow"] >= 0:
                    other["level"] = vertex["level"] + 1
                    if other["role"] != _SOURCE:
                        queue[count] = slots[slot]["head"]
                        count += 1
        for index in range(ends):
            depth, queue[0] = 0, members[index]
            while depth >= 0 and vertices[members[index]]["level"]:
                vertex = vertices[queue[depth]]
                if vertex["role"] == _SINK:
                    for step in range(depth):
                        used = slots[vertices[queue[step]]["next"]]
                        used["flow"] += 1
                        slots[used["twin"]]["flow"] -= 1
                    total, depth = total + 1, 0
                elif vertex["next"] == vertex["last"]:
                    vertex["level"] = NONE
                    depth -= 1
                else:
                    onward = slots[vertex["next"]]
                    other = vertices[onward["head"]]
                    if other["level"] == vertex["level"] - 1 and other["cell"] == cell and onward["flow"] <= 0:
                        depth += 1
                        queue[depth] = onward["head"]
                    else:
                        vertex["next"] += 1
        if total == before:
            break
    return total


@kernel
def _split(  # noqa: C901
    vertices: Any,
    slots: Any,
    axes: Any,
    positions: Any,
    spare: Any,
    pending: Any,
    by_junction: bool,
    edge_keys: Any,
    vertex_keys: Any,
) -> None:
    """A cell is a range of each row of `axes`. A cut's key is the end of its range and then its size, so cuts sort
    after their cells, and close to them."""
    pending[0], pending[1], depth = 0, len(vertices), 2
    while depth:
        depth -= 2
        low, high = pending[depth], pending[depth + 1]
        size = high - low
        key = high << 32 | size
        if size < 2:
            for index in range(low, high):
                vertex_keys[axes[0, index]] = key
            continue
        height = positions[0, axes[0, high - 1]] - positions[0, axes[0, low]]
        is_wide = positions[1, axes[1, high - 1]] - positions[1, axes[1, low]] > height
        least = len(slots) + 1
        for attempt in range(1 if size < _ONE_AXIS_BELOW else 2 if size < _TWO_AXES_BELOW else 4):
            members = axes[attempt ^ is_wide, low:high]
            flow = _max_flow(vertices, slots, members, spare, least)
            if flow < least:
                least = flow
                for member in members:
                    vertices[member]["side"] = vertices[member]["level"] > 0
        for member in axes[0, low:high]:
            vertex = vertices[member]
            for slot in range(vertex["first"], vertex["last"]):
                head = slots[slot]["head"]
                other = vertices[head]
                if other["cell"] == low and other["side"] + vertex["side"] == 1 and vertex["side"] != other["side"]:
                    edge_keys[slots[slot]["edge"]] = key
                    if by_junction:
                        chosen = head if other["last"] - other["first"] > vertex["last"] - vertex["first"] else member
                        vertices[chosen]["side"], vertex_keys[chosen] = _SEPARATOR, key
        first_end = second_end = low
        for axis in range(len(axes)):
            first_end, count = low, 0
            for index in range(low, high):
                member = axes[axis, index]
                if vertices[member]["side"] == 0:
                    axes[axis, first_end] = member
                    first_end += 1
                elif vertices[member]["side"] == 1:
                    spare[count] = member
                    count += 1
                else:
                    vertices[member]["cell"] = NONE
            for index in range(count):
                axes[axis, first_end + index] = spare[index]
                vertices[spare[index]]["cell"] = first_end
            second_end = first_end + count
        pending[depth], pending[depth + 1] = low, first_end
        pending[depth + 2], pending[depth + 3] = first_end, second_end
        depth += 4
