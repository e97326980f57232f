"""A search on the turns themselves, for costs that the hierarchy does not hold.

A request can only raise costs, so the hierarchy's cost to the goal is a lower bound, and guides the search as A*'s
potential. Without a goal, the search is Dijkstra's and floods in all directions.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from thataway.routes.arrays import NONE, Array, record
from thataway.routes.kernel import kernel, part
from thataway.routes.streets.hierarchy.contraction import flags_of
from thataway.routes.streets.hierarchy.query import cell_from_labels, cell_from_seeds, climb, label_from_seed
from thataway.routes.streets.hierarchy.workspace import (
    FORWARD,
    MOST_SEEDS,
    NEVER,
    SPARE,
    next_stamp,
    sow,
    sow_direct,
    sparse_zeros,
)
from thataway.routes.streets.network.layout import COST_PER_S, Network
from thataway.routes.streets.rules.schedules import CLOSED, RESTRICTED

OVER_BUDGET = -1
SETTLED = 1 << 40
"""A flag of a label."""

_ENTRY = record(key="i8", state="i8")
_POTENTIAL = record(cost="i8", stamp="i8")
RELUCTANCE = 20
"""What is to be avoided, and cannot be, costs this many times as much."""


class Conditions(NamedTuple):
    """How one request's costs differ from those of the hierarchy."""

    levels: Array
    """Of each schedule."""
    live_arcs: Array
    live_seconds: Array
    congestion: float
    barred: int
    avoided: int
    """Flags that may not be passed, and flags that may be if the search `is_lenient`."""
    is_lenient: bool = False


class Limits(NamedTuple):
    cost: int = NEVER
    seconds: float = math.inf
    budget: int = NEVER
    """States that may be settled."""
    slack: int = 0
    """The search goes on until it has seen all paths that cost this much more than the best."""


class Frontier(NamedTuple):
    heap: Array
    potentials: Array

    @classmethod
    def fitting(cls, network: Network) -> "Frontier":
        return cls(sparse_zeros(_ENTRY, len(network.turns) + MOST_SEEDS), sparse_zeros(_POTENTIAL, len(network.states)))


@kernel
def surcharge(
    conditions: Any, arcs: Any, arc: int, flags: int, schedule: int, cost: int, share: float
) -> tuple[int, float]:
    """The cost and the seconds that the conditions add to a share of an arc. The cost is NEVER if they close it."""
    level = conditions.levels[schedule]
    is_avoided = flags & conditions.avoided or level == RESTRICTED
    if level == CLOSED or flags & conditions.barred or (is_avoided and not conditions.is_lenient):
        return NEVER, 0.0
    extra = (RELUCTANCE - 1) * cost if is_avoided else 0
    low, high = 0, len(conditions.live_arcs)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if conditions.live_arcs[middle] < arc else (low, middle)
    if low == len(conditions.live_arcs) or conditions.live_arcs[low] != arc or share == 0:
        return extra, 0.0
    if conditions.live_seconds[low] == math.inf:
        return NEVER, 0.0
    lost_s = share * (conditions.live_seconds[low] - arcs[arc]["seconds"] - conditions.congestion * arcs[arc]["delay"])
    return extra + int(max(lost_s, 0.0) * COST_PER_S), lost_s


@kernel
def _potential(ranks: Any, shortcuts: Any, side: int, state: int, goal: Any, stamp: int, known: Any, stack: Any) -> int:
    """The hierarchy's cost between a state and the goal, worked out for its ancestors first, and remembered."""
    depth, ancestor = 0, state
    while ancestor != NONE and known[ancestor]["stamp"] != stamp:
        stack[depth] = ancestor
        depth, ancestor = depth + 1, ranks[ancestor]["parent"]
    for index in range(depth - 1, -1, -1):
        one = stack[index]
        least = goal[one]["cost"] if goal[one]["stamp"] == stamp else NEVER
        for number in range(ranks[one]["first"][side], ranks[one + side]["first"][1 - side]):
            least = min(least, shortcuts[number]["cost"] + known[shortcuts[number]["upper"]]["cost"])
        known[one]["cost"], known[one]["stamp"] = least, stamp
    cost: int = known[state]["cost"]
    return cost


@part
def _push(heap: Any, hole: int, key: int, state: int) -> None:
    while hole and heap[np.uint32((hole - 1) >> 1)]["key"] > key:
        heap[np.uint32(hole)] = heap[np.uint32((hole - 1) >> 1)]
        hole = (hole - 1) >> 1
    heap[hole]["key"], heap[hole]["state"] = key, state


@part
def _pop(heap: Any, size: int) -> None:
    """`size` is what is left afterwards. The hole sinks to the bottom, which takes no unforeseeable branch."""
    hole, child = 0, 1
    while child < size:
        child += int(heap[np.uint32(child + 1)]["key"] < heap[np.uint32(child)]["key"])
        heap[np.uint32(hole)] = heap[np.uint32(child)]
        hole, child = child, 2 * child + 1
    if hole < size:
        _push(heap, hole, heap[size]["key"], heap[size]["state"])


@kernel
def explore(  # noqa: C901
    network: Any,
    work: Any,
    frontier: Any,
    conditions: Any,
    limits: Any,
    side: int,
    source: Any,
    target: Any,
    stop: Any,
) -> int:
    """Searches from the source, or BACKWARD from the target. The other may be empty.

    Puts the best way in `work.cells`. Lists the settled states in `visited` and counts them, or is OVER_BUDGET.
    """
    other, congestion, cell, heap = 1 - side, conditions.congestion, work.cells[0, 0], frontier.heap
    starts = goals = 0
    for row in range(3):
        seeds = work.seeds[row]
        if row == SPARE:
            count = sow_direct(network.edges, network.arcs, source, target, congestion, seeds)
        else:
            count = sow(network, source if row == FORWARD else target, row, congestion, seeds)
        for seed in seeds[:count]:
            share = seed["end"] - seed["start"]
            extra, lost_s = surcharge(
                conditions, network.arcs, seed["arc"], seed["flags"], seed["schedule"], seed["cost"], share
            )
            seed["cost"], seed["seconds"] = min(seed["cost"] + extra, NEVER), seed["seconds"] + lost_s
        if row == SPARE:
            cell_from_seeds(cell, seeds, count)
        starts, goals = count if row == side else starts, count if row == other else goals
    goal_seeds, goal_labels, goal_stamp = work.seeds[other][:goals], work.labels[SPARE], next_stamp(work.stamps, SPARE)
    climb(network.ranks, network.shortcuts, other, goal_seeds, goal_labels, goal_stamp, work.visited[SPARE], work.keys)

    labels, stamp, states = work.labels[side], next_stamp(work.stamps, side), network.states
    size = settled = 0
    hindering = conditions.barred | conditions.avoided
    state, first, last = NONE, 0, starts
    here = labels[0]
    while True:
        for index in range(first, last):
            number = index if side == FORWARD or state == NONE else network.incoming[index]
            lost_s = 0.0
            if state == NONE:
                onward, cost = work.seeds[side, index]["state"], work.seeds[side, index]["cost"]
            else:
                turn, extra = network.turns[np.uint32(number)], 0
                if turn["flags"] & hindering or turn["schedule"] or len(conditions.live_arcs):
                    extra, lost_s = surcharge(
                        conditions, network.arcs, turn["arc"], turn["flags"], turn["schedule"], turn["cost"], 1.0
                    )
                onward, cost = turn["head"] if side == FORWARD else turn["tail"], here["cost"] + turn["cost"] + extra
            label = labels[np.uint32(onward)]
            if cost >= (label["cost"] if label["stamp"] == stamp else NEVER):
                continue
            key = cost
            if goals:
                key += _potential(
                    network.ranks,
                    network.shortcuts,
                    side,
                    onward,
                    goal_labels,
                    goal_stamp,
                    frontier.potentials,
                    work.trail[SPARE],
                )
            if key >= limits.cost:
                continue
            if state == NONE:
                label_from_seed(label, work.seeds[side], index)
            else:
                turn = network.turns[number]
                label["cost"], label["via"], label["previous"] = cost, number, state
                label["seconds"] = here["seconds"] + turn["seconds"] + congestion * turn["delay"] + lost_s
                label["metres"] = here["metres"] + network.edges[turn["arc"] >> 1]["metres"]
                label["flags"] = here["flags"] & ~SETTLED | flags_of(turn)
            label["stamp"] = stamp
            _push(heap, size, key, onward)
            size += 1
        if not size or heap[0]["key"] >= cell["cost"] + limits.slack or stop[0]:
            return settled
        if settled == limits.budget:
            return OVER_BUDGET
        state, size, first, last = heap[0]["state"], size - 1, 0, 0
        _pop(heap, size)
        here = labels[state]
        if here["flags"] & SETTLED or here["seconds"] > limits.seconds:
            continue
        here["flags"] |= SETTLED
        work.visited[side, settled] = state
        settled += 1
        for index in range(goals):
            if goal_seeds[index]["state"] == state and here["cost"] + goal_seeds[index]["cost"] < cell["cost"]:
                # The other side's labels are kept for alternatives, which meet elsewhere.
                ending = work.buckets[0] if limits.slack else work.labels[other, state]
                label_from_seed(ending, goal_seeds, index)
                cell_from_labels(cell, here, ending, state)
        if side == FORWARD:
            first, last = states[state]["first_out"], states[state + 1]["first_out"]
        else:
            first, last = states[state]["first_in"], states[state + 1]["first_in"]
