"""Queries on the hierarchy. A search climbs the elimination tree from each end, and needs no queue."""

from typing import Any

from thataway.routes.arrays import NONE
from thataway.routes.kernel import kernel, part
from thataway.routes.streets.hierarchy.contraction import flags_of
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD, NEVER, SPARE, next_stamp, sow, sow_direct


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
def climb(
    ranks: Any,
    shortcuts: Any,
    contents: Any,
    side: int,
    seeds: Any,
    congestion: float,
    labels: Any,
    stamp: int,
    visited: Any,
) -> int:
    """Labels the ancestors of the seeds. Lists those that it reaches in `visited`, and counts them."""
    first = len(visited)
    for index in range(len(seeds)):
        # Each new branch goes in front of those that it joins, so children come before their parents.
        state, length = seeds[index]["state"], 0
        while state != NONE and labels[state]["stamp"] != stamp:
            labels[state]["stamp"], labels[state]["cost"], visited[length] = stamp, NEVER, state
            state, length = ranks[state]["parent"], length + 1
        for step in range(length):
            first -= 1
            visited[first] = visited[length - 1 - step]
        if seeds[index]["cost"] < labels[seeds[index]["state"]]["cost"]:
            label_from_seed(labels[seeds[index]["state"]], seeds, index)
    count = 0
    for index in range(first, len(visited)):
        state = visited[index]
        label = labels[state]
        cost = label["cost"]
        if cost >= NEVER:
            continue
        visited[count] = state
        count += 1
        if label["previous"] != NONE:
            before, content = labels[label["previous"]], contents[label["via"]]
            label["seconds"] = before["seconds"] + content["seconds"] + congestion * content["delay"]
            label["metres"], label["flags"] = before["metres"] + content["metres"], before["flags"] | content["flags"]
        for number in range(ranks[state]["first"][side], ranks[state + side]["first"][1 - side]):
            upper = labels[shortcuts[number]["upper"]]
            if cost + shortcuts[number]["cost"] < upper["cost"]:
                upper["cost"], upper["via"], upper["previous"] = cost + shortcuts[number]["cost"], number, state
    return count


@kernel
def fill_table(network: Any, work: Any, sources: Any, targets: Any, congestion: float, cells: Any) -> None:
    """The best way from each snap to each other. The workspace is left as the last pair needs it for `lay_trail`."""
    buckets, ends, done = work.buckets, work.trail[SPARE], 0
    while done < len(targets):
        # As many targets as there is room for leave their labels in the buckets; then each source looks through them.
        held = used = 0
        turn = 0
        while turn < held + len(sources):
            is_target = turn == held and done + held < len(targets) and held < len(ends)
            is_target = is_target and used + work.visited.shape[1] <= len(buckets)
            side = int(is_target)
            snap = targets[done + held] if is_target else sources[turn - held]
            seeds, labels, visited = work.seeds[side], work.labels[side], work.visited[side]
            seeds = seeds[: sow(network, snap, side, congestion, seeds)]
            stamp = next_stamp(work.stamps, side)
            count = climb(
                network.ranks, network.shortcuts, network.contents, side, seeds, congestion, labels, stamp, visited
            )
            for index in range(count if is_target else 0):
                buckets[used] = labels[visited[index]]
                buckets[used]["via"] = visited[index]
                used += 1
            if is_target:
                ends[held] = used
                held += 1
            for column in range(0 if is_target else held):
                cell, direct = cells[turn - held, done + column], work.seeds[SPARE]
                cell_from_seeds(
                    cell,
                    direct,
                    sow_direct(network.edges, network.arcs, snap, targets[done + column], congestion, direct),
                )
                least, best = cell["cost"], NONE
                for index in range(ends[column - 1] if column else 0, ends[column]):
                    label = labels[buckets[index]["via"]]
                    if label["cost"] + buckets[index]["cost"] < least and label["stamp"] == stamp:
                        least, best = label["cost"] + buckets[index]["cost"], index
                if best != NONE:
                    cell_from_labels(cell, labels[buckets[best]["via"]], buckets[best], buckets[best]["via"])
            turn += 1
        done += held


@kernel
def lay_trail(turns: Any, contents: Any, work: Any, meeting: int, is_packed: bool) -> tuple[int, float, float]:
    """Writes out the path through a state that both sides have labelled, by shortcuts if `is_packed`, else by turns.

    Gives the count of its arcs, and the shares of the first and the last at which it starts and ends.
    """
    arcs, onto, stack = work.trail[0], work.trail[1], work.trail[SPARE]
    label, depth = work.labels[FORWARD, meeting], 0
    while label["previous"] != NONE:
        stack[depth] = label["via"]
        label, depth = work.labels[FORWARD, label["previous"]], depth + 1
    first = work.seeds[FORWARD, label["via"]]
    arcs[0], onto[0], count = first["arc"], NONE, 1
    label = work.labels[BACKWARD, meeting]
    while depth or label["previous"] != NONE:
        if depth:
            depth -= 1
            via = stack[depth]
        else:
            via, label = label["via"], work.labels[BACKWARD, label["previous"]]
        while is_packed and contents[via]["right"] != NONE:
            stack[depth] = contents[via]["right"]
            via, depth = contents[via]["left"], depth + 1
        onto[count] = contents[via]["left"] if is_packed else via
        arcs[count] = turns[onto[count]]["arc"]
        count += 1
    last = work.seeds[BACKWARD, label["via"]]
    arcs[count], onto[count] = last["arc"], last["turn"]
    return count + 1, first["start"], last["end"]
