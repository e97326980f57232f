"""Queries on the hierarchy. A search climbs the elimination tree from each end, and needs no queue."""

from typing import Any

from thataway.routes.arrays import NONE
from thataway.routes.kernel import kernel, part
from thataway.routes.streets.hierarchy.contraction import flags_of
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD, NEVER, SPARE, next_stamp, sow, sow_direct

_NOT_ADDED_UP = -1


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
def climb(ranks: Any, shortcuts: Any, side: int, seeds: Any, labels: Any, stamp: int, visited: Any) -> int:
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
            label["flags"] = _NOT_ADDED_UP
        for number in range(ranks[state]["first"][side], ranks[state + side]["first"][1 - side]):
            upper = labels[shortcuts[number]["upper"]]
            if cost + shortcuts[number]["cost"] < upper["cost"]:
                upper["cost"], upper["via"], upper["previous"] = cost + shortcuts[number]["cost"], number, state
    return count


@part
def _add_up(labels: Any, index: int, contents: Any, congestion: float) -> None:
    """Gives a label its time, length and flags. Few labels need them, and each shortcut read is a miss of the cache."""
    seconds, metres, flags, label = 0.0, 0.0, 0, labels[index]
    while label["flags"] == _NOT_ADDED_UP:
        content = contents[label["via"]]
        seconds += content["seconds"] + congestion * content["delay"]
        metres, flags, label = metres + content["metres"], flags | content["flags"], labels[label["previous"]]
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


@kernel
def fill_table(network: Any, work: Any, sources: Any, targets: Any, congestion: float, cells: Any) -> None:
    """The best way from each snap to each other. The workspace is left as the last pair needs it for `lay_trail`."""
    buckets, ends, direct, done = work.buckets, work.trail[SPARE], work.seeds[SPARE], 0
    while done < len(targets):
        # As many targets as there is room for leave their labels in the buckets; then each source looks through them.
        held = used = step = 0
        while step < held + len(sources):
            has_room = held < len(ends) and used + work.visited.shape[1] <= len(buckets)
            side = int(step == held and done + held < len(targets) and has_room)
            snap = targets[done + held] if side == BACKWARD else sources[step - held]
            seeds, labels, visited = work.seeds[side], work.labels[side], work.visited[side]
            stamp, sown = next_stamp(work.stamps, side), sow(network, snap, side, congestion, seeds)
            count = climb(network.ranks, network.shortcuts, side, seeds[:sown], labels, stamp, visited)
            if side == BACKWARD:
                ends[held] = used = _fill_bucket(buckets, used, labels, visited[:count])
                held += 1
            for column in range(held if side == FORWARD else 0):
                cell, target = cells[step - held, done + column], targets[done + column]
                cell_from_seeds(cell, direct, sow_direct(network.edges, network.arcs, snap, target, congestion, direct))
                least, best = cell["cost"], NONE
                for index in range(ends[column - 1] if column else 0, ends[column]):
                    label = labels[buckets[index]["stamp"]]
                    cost = label["cost"] + buckets[index]["cost"] if label["stamp"] == stamp else NEVER
                    least, best = min(least, cost), index if cost < least else best
                if best != NONE:
                    meeting = buckets[best]["stamp"]
                    _add_up(labels, meeting, network.contents, congestion)
                    _add_up(buckets, best, network.contents, congestion)
                    cell_from_labels(cell, labels[meeting], buckets[best], meeting)
            step += 1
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
