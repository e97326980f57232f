"""The best ways between one snap and many others, which share the upper part of their search."""

from typing import Any

from thataway.routes.arrays import NONE
from thataway.routes.kernel import fixed_kernel, part
from thataway.routes.streets.hierarchy.contraction import flags_of
from thataway.routes.streets.hierarchy.query import NOT_ADDED_UP, UNWANTED, add_up, cell_from_seeds, search_up
from thataway.routes.streets.hierarchy.workspace import FORWARD, NEVER, SPARE, next_stamp, sow, sow_direct


@part
def _descend(network: Any, work: Any, side: int, state: int, congestion: float) -> None:
    """Gives a state, and first those of its ancestors that lack one, the label of the whole way to the one snap."""
    climbed, labels, stack, other = work.labels[side], work.labels[1 - side], work.trail[SPARE], 1 - side
    depth, stamp = 0, work.stamps[other]
    while state != NONE and labels[state]["stamp"] != stamp:
        stack[depth] = state
        depth, state = depth + 1, network.ranks[state]["parent"]
    for index in range(depth - 1, -1, -1):
        state = stack[index]
        least, via = climbed[state]["cost"] if climbed[state]["stamp"] == work.stamps[side] else NEVER, NONE
        for number in range(network.ranks[state]["first"][other], network.ranks[state + other]["first"][side]):
            cost = network.shortcuts[number]["cost"] + labels[network.shortcuts[number]["upper"]]["cost"]
            least, via = min(least, cost), number if cost < least else via
        label = labels[state]
        if via != NONE:
            label["via"], label["previous"], label["flags"] = via, network.shortcuts[via]["upper"], NOT_ADDED_UP
        elif least < NEVER:
            add_up(network, climbed, state, congestion)
            labels[state] = climbed[state]
        label["cost"], label["stamp"] = least, stamp


@fixed_kernel
def fill_row(network: Any, work: Any, snap: Any, side: int, others: Any, congestion: float, cells: Any) -> None:
    """From the snap to each of the others, or BACKWARD from each to it. It leaves nothing for `lay_trail`."""
    search_up(network, work, snap, side, congestion, work.labels[side], next_stamp(work.stamps, side))
    next_stamp(work.stamps, 1 - side)
    labels, seeds = work.labels[1 - side], work.seeds[SPARE]
    for index in range(len(others)):
        cell, other = cells[index], others[index]
        if cell["cost"] == UNWANTED:
            continue
        source, target = (snap, other) if side == FORWARD else (other, snap)
        cell_from_seeds(cell, seeds, sow_direct(network.edges, network.arcs, source, target, congestion, seeds))
        for seed in seeds[: sow(network, other, 1 - side, congestion, seeds)]:
            _descend(network, work, side, seed["state"], congestion)
            label = labels[seed["state"]]
            if label["cost"] + seed["cost"] < cell["cost"]:
                add_up(network, labels, seed["state"], congestion)
                cell["cost"], cell["flags"] = label["cost"] + seed["cost"], label["flags"] | flags_of(seed)
                cell["seconds"], cell["metres"] = label["seconds"] + seed["seconds"], label["metres"] + seed["metres"]
