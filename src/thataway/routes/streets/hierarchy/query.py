"""Queries on the hierarchy. A search climbs the elimination tree from each end, and needs no queue."""

from typing import Any

import numpy as np

from thataway.routes.arrays import NONE
from thataway.routes.kernel import fixed_kernel, kernel, part
from thataway.routes.streets.hierarchy.contraction import figures_of, flags_of
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD, NEVER, SPARE, next_stamp, sow, sow_direct

type Trail = tuple[tuple[int, float, float, int], int, int, float, float]
"""A path's cost, seconds, metres and flags; its range in `work.trail`; and the shares of its first and its last arc at
which it starts and ends."""

UNWANTED = -1
"""The cost of a cell that a table is to leave alone."""

NOT_ADDED_UP = -1
# A key is one negative number that holds a cost and, below it, where the way comes from, so that the better of two ways
# is their minimum and needs no branch. That is the place of a state in the climb, and then which of its shortcuts.
_LEAST_KEY, _LISTED = -(2**63), -1
_COST_SHIFT, _PLACE_SHIFT = 31, 13
_ORIGIN_BITS, _SHORTCUT_BITS = 2**_COST_SHIFT - 1, 2**_PLACE_SHIFT - 1
_FROM_SEED = _ORIGIN_BITS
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
    """Labels the ancestors of the seeds that can be reached. Lists them in `visited`, and counts them."""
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
        key = _LEAST_KEY + (min(seed["cost"], _DEAREST) << _COST_SHIFT) + _FROM_SEED
        if key < keys[seed["state"]]:
            keys[seed["state"]] = key
            label_from_seed(labels[seed["state"]], seeds, index)
    count = 0
    for index in range(first, len(visited)):
        state = visited[index]
        key, keys[state] = keys[state], 0
        cost, origin = (key >> _COST_SHIFT) - (_LEAST_KEY >> _COST_SHIFT), key & _ORIGIN_BITS
        if cost >= _DEAREST:
            continue
        label, visited[count] = labels[state], state
        label["stamp"] = stamp
        if origin != _FROM_SEED:
            previous = visited[origin >> _PLACE_SHIFT]
            label["cost"], label["previous"], label["flags"] = cost, previous, NOT_ADDED_UP
            label["via"] = ranks[previous]["first"][side] + (origin & _SHORTCUT_BITS)
        key += (count << _PLACE_SHIFT) - origin
        count += 1
        # Unsigned, an index needs no test for counting from the end.
        for number in range(np.uint32(ranks[state]["first"][side]), np.uint32(ranks[state + side]["first"][1 - side])):
            upper = np.uint32(shortcuts[number]["upper"])
            keys[upper] = min(keys[upper], key + (np.int64(shortcuts[number]["cost"]) << _COST_SHIFT))
            key += 1
    return count


@part
def add_up(network: Any, labels: Any, index: int, congestion: float) -> None:
    """Gives a label its time, length and flags. Few labels need them, and each shortcut read is a miss of the cache."""
    seconds, metres, flags, label = 0.0, 0.0, 0, labels[index]
    while label["flags"] == NOT_ADDED_UP:
        step = figures_of(network.edges, network.turns, network.contents, network.pieces[label["via"]])
        seconds += step[0] + congestion * step[1]
        metres, flags, label = metres + step[2], flags | step[3], labels[label["previous"]]
    labels[index]["seconds"], labels[index]["metres"] = seconds + label["seconds"], metres + label["metres"]
    labels[index]["flags"] = flags | label["flags"]


@part
def _fill_bucket(buckets: Any, used: int, labels: Any, visited: Any) -> int:
    """In a bucket, a label's `stamp` is its state, and its `previous` is a row of the buckets."""
    for state in visited:
        label = labels[state]
        buckets[used] = label
        buckets[used]["stamp"], label["cost"] = state, used
        if label["previous"] != NONE:
            buckets[used]["previous"] = labels[label["previous"]]["cost"]
        used += 1
    return used


@part
def _is_any_wanted(cells: Any) -> bool:
    for cell in cells:  # noqa: SIM110
        if cell["cost"] != UNWANTED:
            return True
    return False


@part
def _meet(network: Any, work: Any, first: int, last: int, congestion: float, cell: Any) -> None:
    """Improves a cell by the best state that is both in a bucket and among the source's keys."""
    least, buckets, labels = 0, work.buckets, work.labels[FORWARD]
    for row in range(np.uint32(first), np.uint32(last)):
        key = work.keys[np.uint32(buckets[row]["stamp"])]
        least = min(least, key + (buckets[row]["cost"] << _COST_SHIFT) + np.int64(row))
    if least < 0 and (least >> _COST_SHIFT) - (_LEAST_KEY >> _COST_SHIFT) < cell["cost"]:
        best = least & _ORIGIN_BITS
        meeting = buckets[best]["stamp"]
        add_up(network, labels, meeting, congestion)
        add_up(network, buckets, best, congestion)
        cell_from_labels(cell, labels[meeting], buckets[best], meeting)


@kernel
def search_up(network: Any, work: Any, snap: Any, side: int, congestion: float) -> int:
    seeds = work.seeds[side]
    stamp, seeds = next_stamp(work.stamps, side), seeds[: sow(network, snap, side, congestion, seeds)]
    return climb(network.ranks, network.shortcuts, side, seeds, work.labels[side], stamp, work.visited[side], work.keys)


@fixed_kernel
def fill_table(network: Any, work: Any, sources: Any, targets: Any, congestion: float, cells: Any) -> None:
    """The best way from each snap to each other. The workspace is left as the last pair needs it for `lay_trail`."""
    buckets, ends, direct, done = work.buckets, work.trail[SPARE], work.seeds[SPARE], 0
    while done < len(targets):
        # As many targets as there is room for leave their labels in the buckets; then each source looks through them.
        held = used = 0
        while done + held < len(targets) and held < len(ends) and used + work.visited.shape[1] <= len(buckets):
            if _is_any_wanted(cells[:, done + held]):
                count = search_up(network, work, targets[done + held], BACKWARD, congestion)
                used = _fill_bucket(buckets, used, work.labels[BACKWARD], work.visited[BACKWARD, :count])
            ends[held] = used
            held += 1
        for row in range(len(sources)):
            if not _is_any_wanted(cells[row]):
                continue
            source = sources[row]
            visited = work.visited[FORWARD, : search_up(network, work, source, FORWARD, congestion)]
            for state in visited:
                work.keys[state] = _LEAST_KEY + (work.labels[FORWARD, state]["cost"] << _COST_SHIFT)
            for column in range(held):
                cell, target = cells[row, done + column], targets[done + column]
                if cell["cost"] != UNWANTED:
                    count = sow_direct(network.edges, network.arcs, source, target, congestion, direct)
                    cell_from_seeds(cell, direct, count)
                    _meet(network, work, ends[column - 1] if column else 0, ends[column], congestion, cell)
            for state in visited:
                work.keys[state] = 0
        done += held


@kernel
def find_path(network: Any, work: Any, source: Any, target: Any, congestion: float) -> Trail:
    work.cells[0, 0]["cost"] = NEVER
    fill_table(network, work, source[None], target[None], congestion, work.cells)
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
