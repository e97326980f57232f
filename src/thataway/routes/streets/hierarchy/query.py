"""Queries on the hierarchy. A search climbs the elimination tree from each end, and needs no queue."""

from typing import Any

import numpy as np

from thataway.routes.arrays import NONE
from thataway.routes.kernel import kernel, part
from thataway.routes.streets.hierarchy.contraction import figures_of, flags_of
from thataway.routes.streets.hierarchy.workspace import (
    BACKWARD,
    FORWARD,
    MOST_SEEDS,
    NEVER,
    SPARE,
    next_stamp,
    sow,
    sow_direct,
)

type Trail = tuple[tuple[int, float, float, int], int, int, float, float]
"""A path's cost, seconds, metres and flags; its range in `work.trail`; and the shares of its first and its last arc at
which it starts and ends."""

UNWANTED = -1
"""The cost of a cell that a table is to leave alone."""

NOT_ADDED_UP = -1
PACKED = 0
# A key is one negative number that holds a cost and, below it, where the way comes from, so that the better of two ways
# is their minimum and needs no branch. That is the place of a state in the climb, and then which of its shortcuts.
LEAST_KEY, _LISTED = -(2**63), -1
COST_SHIFT, _PLACE_SHIFT = 31, 13
ORIGIN_BITS, _SHORTCUT_BITS = 2**COST_SHIFT - 1, 2**_PLACE_SHIFT - 1
_FIRST_SEED = ORIGIN_BITS + 1 - MOST_SEEDS
_DEAREST = 2**31


@part
def label_from_seed(label: Any, seeds: Any, index: int) -> None:
    seed = seeds[index]
    label["cost"], label["via"], label["previous"] = seed["cost"], index, NONE
    label["seconds"], label["metres"], label["flags"] = seed["seconds"], seed["metres"], flags_of(seed)


@part
def cell_from_seeds(cell: Any, seeds: Any, count: int) -> None:
    """The best of the ways along one arc, if there is any."""
    cell["cost"], cell["meeting"], cell["flags"] = NEVER, NONE, 0
    for index in range(count):
        seed = seeds[index]
        if seed["cost"] < cell["cost"]:
            cell["cost"], cell["seed"], cell["flags"] = seed["cost"], index, flags_of(seed)
            cell["seconds"], cell["metres"] = seed["seconds"], seed["metres"]


@part
def cell_from_labels(cell: Any, one: Any, other: Any, meeting: int) -> None:
    cell["cost"], cell["meeting"], cell["flags"] = one["cost"] + other["cost"], meeting, one["flags"] | other["flags"]
    cell["seconds"], cell["metres"] = one["seconds"] + other["seconds"], one["metres"] + other["metres"]


@kernel
def climb(ranks: Any, shortcuts: Any, side: int, seeds: Any, labels: Any, stamp: int, visited: Any, keys: Any) -> int:
    """Labels the ancestors of the seeds that can be reached. Lists them in `visited`, and counts them.

    With the stamp PACKED, the labels lie in that order, which takes far less of the cache. Each then has its state for
    a stamp, and its `previous` is a row.
    """
    first = len(visited)
    for index in range(len(seeds)):
        # Each new branch goes in front of those that it joins, so children come before their parents.
        seed, length = seeds[index], 0
        state = seed["state"]
        while state != NONE and not keys[state]:
            keys[state], visited[length] = _LISTED, state
            state, length = ranks[state]["parent"], length + 1
        for step in range(length):
            first -= 1
            visited[first] = visited[length - 1 - step]
        key = LEAST_KEY + (min(seed["cost"], _DEAREST) << COST_SHIFT) + _FIRST_SEED + index
        keys[seed["state"]] = min(keys[seed["state"]], key)
    count = 0
    for index in range(first, len(visited)):
        state = visited[index]
        key, keys[state] = keys[state], 0
        cost, origin = (key >> COST_SHIFT) - (LEAST_KEY >> COST_SHIFT), key & ORIGIN_BITS
        if cost >= _DEAREST:
            continue
        label, visited[count] = labels[count if stamp == PACKED else state], state
        label["stamp"] = state if stamp == PACKED else stamp
        if origin >= _FIRST_SEED:
            label_from_seed(label, seeds, origin - _FIRST_SEED)
        else:
            place = origin >> _PLACE_SHIFT
            label["cost"], label["flags"] = cost, NOT_ADDED_UP
            label["previous"] = place if stamp == PACKED else visited[place]
            label["via"] = ranks[visited[place]]["first"][side] + (origin & _SHORTCUT_BITS)
        key += (count << _PLACE_SHIFT) - origin
        count += 1
        # Unsigned, an index needs no test for counting from the end.
        for number in range(np.uint32(ranks[state]["first"][side]), np.uint32(ranks[state + side]["first"][1 - side])):
            upper = np.uint32(shortcuts[number]["upper"])
            keys[upper] = min(keys[upper], key + (np.int64(shortcuts[number]["cost"]) << COST_SHIFT))
            key += 1
    return count


@part
def add_up(network: Any, labels: Any, index: int, congestion: float) -> None:
    """Gives a label its time, length and flags. Few labels need them, and each shortcut read is a miss of the cache.

    It sums from the seed outwards, so the rounding does not depend on which labels were asked for before.
    """
    onward = NONE
    while labels[index]["flags"] == NOT_ADDED_UP:
        labels[index]["flags"] = onward  # The way back, in place of a stack.
        onward, index = index, labels[index]["previous"]
    while onward != NONE:
        before, label = labels[index], labels[onward]
        index, onward = onward, label["flags"]
        step = figures_of(network.edges, network.turns, network.contents, network.pieces[label["via"]])
        label["seconds"] = before["seconds"] + step[0] + congestion * step[1]
        label["metres"], label["flags"] = before["metres"] + step[2], before["flags"] | step[3]


@kernel
def search_up(network: Any, work: Any, snap: Any, side: int, congestion: float, labels: Any, stamp: int) -> int:
    seeds = work.seeds[side]
    seeds = seeds[: sow(network, snap, side, congestion, seeds)]
    return climb(network.ranks, network.shortcuts, side, seeds, labels, stamp, work.visited[side], work.keys)


@kernel
def find_path(network: Any, work: Any, source: Any, target: Any, congestion: float) -> Trail:
    cell, direct, ahead, behind = work.cells[0, 0], work.seeds[SPARE], work.labels[FORWARD], work.labels[BACKWARD]
    cell_from_seeds(cell, direct, sow_direct(network.edges, network.arcs, source, target, congestion, direct))
    least, meeting, count = cell["cost"], NONE, 0
    for side in range(2):
        snap, stamp = source if side == FORWARD else target, next_stamp(work.stamps, side)
        count = search_up(network, work, snap, side, congestion, work.labels[side], stamp)
    for state in work.visited[BACKWARD, :count]:
        if ahead[state]["stamp"] == work.stamps[FORWARD] and ahead[state]["cost"] + behind[state]["cost"] < least:
            least, meeting = ahead[state]["cost"] + behind[state]["cost"], state
    if meeting != NONE:
        for side in range(2):
            add_up(network, work.labels[side], meeting, congestion)
        cell_from_labels(cell, ahead[meeting], behind[meeting], meeting)
    return lay_trail(network, work, True)


@kernel
def lay_trail(network: Any, work: Any, is_packed: bool) -> Trail:
    """Writes out the path of `work.cells`, whose labels hold shortcuts if `is_packed`, else turns."""
    arcs, onto, stack, cell = work.trail[0], work.trail[1], work.trail[SPARE], work.cells[0, 0]
    figures = cell["cost"], cell["seconds"], cell["metres"], cell["flags"]
    if cell["cost"] >= NEVER:
        return figures, 0, 0, 0.0, 0.0
    if cell["meeting"] == NONE:
        seed = work.seeds[SPARE, cell["seed"]]
        arcs[0], onto[0] = seed["arc"], NONE
        return figures, 0, 1, seed["start"], seed["end"]
    label, depth = work.labels[FORWARD, cell["meeting"]], 0
    while label["previous"] != NONE:
        stack[depth] = network.pieces[label["via"]] if is_packed else ~label["via"]
        label, depth = work.labels[FORWARD, label["previous"]], depth + 1
    seed = work.seeds[FORWARD, label["via"]]
    arcs[0], onto[0], count, start = seed["arc"], NONE, 1, seed["start"]
    label = work.labels[BACKWARD, cell["meeting"]]
    while depth or label["previous"] != NONE:
        if depth:
            depth -= 1
            piece = stack[depth]
        else:
            piece = network.pieces[label["via"]] if is_packed else ~label["via"]
            label = work.labels[BACKWARD, label["previous"]]
        while piece >= 0:
            stack[depth] = network.contents[piece]["right"]
            piece, depth = network.contents[piece]["left"], depth + 1
        onto[count] = ~piece
        count += 1
    for index in range(1, count):  # In a loop of their own, these misses of the cache overlap.
        arcs[index] = network.turns[onto[index]]["arc"]
    seed = work.seeds[BACKWARD, label["via"]]
    arcs[count], onto[count] = seed["arc"], seed["turn"]
    # An arc that is only touched at its end is left out.
    first = 1 if start == 1 else 0
    if seed["end"] == 0 and count > first:
        return figures, first, count, 0.0 if first else start, 1.0
    return figures, first, count + 1, 0.0 if first else start, seed["end"]
