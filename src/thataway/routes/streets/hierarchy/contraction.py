"""Contracts a network whose states are numbered by rank, and gives the shortcuts their costs.

Contraction joins the higher neighbours of each state to each other. Customization finds the cost of each such pair, up
and down. A second, downward pass then finds the shortcuts that a path over higher states beats, which are dropped.
"""

from typing import Any

import numpy as np

from thataway.routes.arrays import NONE, Array, frozen, records
from thataway.routes.kernel import kernel, part
from thataway.routes.streets.network.layout import CONTENT, RANK, SHORTCUT, UNREACHABLE
from thataway.routes.streets.rules.schedules import FIRST_SCHEDULE_BIT, SCHEDULE_BITS

_BEATEN = -2


def customize(edges: Array, turns: Array, states: Array, incoming: Array) -> tuple[Array, Array, Array, Array]:
    """The ranks, shortcuts, pieces and contents of a network. A turn may be UNREACHABLE."""
    edges, turns, states, incoming = (frozen(array.view()) for array in (edges, turns, states, incoming))
    count = len(states) - 1
    parents, marks, firsts = (
        np.full(count + 1, NONE, np.int32),
        np.full(count, NONE, np.int32),
        np.zeros(count + 1, np.int64),
    )
    _contract(turns, states, incoming, parents, marks, firsts[1:], np.zeros(0, np.int32))
    np.cumsum(firsts, out=firsts)
    uppers = np.empty(firsts[-1], np.int32)
    marks[:] = NONE
    _contract(turns, states, incoming, parents, marks, firsts.copy(), uppers)

    # A pair of neighbours has two slots, up and down, and each slot has a cost and two halves.
    weights, halves = np.full(2 * len(uppers), UNREACHABLE, np.int32), np.full((2 * len(uppers), 2), NONE, np.int32)
    _weigh(turns, firsts, uppers, weights, halves)
    is_kept = halves[:, 0] >= 0
    ranks, shortcuts = records(RANK, count + 1, parent=parents), np.zeros(np.count_nonzero(is_kept), SHORTCUT)
    pieces = np.zeros(len(shortcuts), np.int32)
    contents = np.zeros(np.count_nonzero(is_kept & (halves[:, 1] != NONE)), CONTENT)
    _keep(edges, turns, firsts, uppers, weights, halves, ranks, shortcuts, pieces, contents)
    return frozen(ranks), frozen(shortcuts), frozen(pieces), frozen(contents)


@part
def flags_of(row: Any) -> int:
    """The flags of an arc or a turn, with the bit of its schedule."""
    schedule = np.int64(row["schedule"])
    flags: int = row["flags"] | (1 << FIRST_SCHEDULE_BIT + schedule % SCHEDULE_BITS if schedule else 0)
    return flags


@part
def figures_of(edges: Any, turns: Any, contents: Any, piece: int) -> tuple[float, float, float, int]:
    """The seconds, delay, metres and flags of a piece."""
    if piece < 0:
        turn = turns[~piece]
        return turn["seconds"], turn["delay"], edges[turn["arc"] >> 1]["metres"], flags_of(turn)
    content = contents[piece]
    flags: Any = np.int64(content["flags"])
    return content["seconds"], content["delay"], content["metres"], flags


@kernel
def _contract(turns: Any, states: Any, incoming: Any, parents: Any, marks: Any, ends: Any, uppers: Any) -> None:
    """Counts each state's higher neighbours in `ends` and, if there is room in `uppers`, lists them there in order."""
    for state in range(len(marks)):
        marks[state] = state
        here, after = states[state], states[state + 1]
        outgoing = after["first_out"] - here["first_out"]
        for index in range(outgoing + after["first_in"] - here["first_in"]):
            if index < outgoing:
                lower = turns[here["first_out"] + index]["head"]
            else:
                lower = turns[incoming[here["first_in"] + index - outgoing]]["tail"]
            while lower < state and marks[lower] != state:
                marks[lower] = state
                if len(uppers):
                    uppers[ends[lower]] = state
                ends[lower] += 1
                if parents[lower] == NONE:
                    parents[lower] = state
                lower = parents[lower]


@kernel
def _weigh(turns: Any, firsts: Any, uppers: Any, weights: Any, halves: Any) -> None:  # noqa: C901
    for number in range(len(turns)):
        tail, head = turns[number]["tail"], turns[number]["head"]
        if tail != head:
            pair = firsts[min(tail, head)]
            while uppers[pair] != max(tail, head):
                pair += 1
            slot = 2 * pair + (tail > head)
            if turns[number]["cost"] < weights[slot]:
                weights[slot], halves[slot, 0] = turns[number]["cost"], number
    count = len(firsts) - 1
    for step in range(2 * count):
        low = step if step < count else 2 * count - 1 - step
        for to_middle in range(firsts[low], firsts[low + 1]):
            across = firsts[uppers[to_middle]]
            for to_top in range(to_middle + 1, firsts[low + 1]):
                while uppers[across] != uppers[to_top]:
                    across += 1
                for way in range(2):
                    near, far, over = 2 * to_middle + way, 2 * to_top + way, 2 * across + way
                    if step < count:
                        cost = np.int64(weights[near ^ 1]) + weights[far]
                        if cost < weights[over]:
                            weights[over], halves[over, way], halves[over, 1 - way] = cost, near ^ 1, far
                        continue
                    cost = np.int64(weights[near]) + weights[over]
                    if cost < weights[far]:
                        weights[far], halves[far, 0] = cost, _BEATEN
                    cost = np.int64(weights[far]) + weights[over ^ 1]
                    if cost < weights[near]:
                        weights[near], halves[near, 0] = cost, _BEATEN


@kernel
def _keep(
    edges: Any,
    turns: Any,
    firsts: Any,
    uppers: Any,
    weights: Any,
    halves: Any,
    ranks: Any,
    shortcuts: Any,
    pieces: Any,
    contents: Any,
) -> None:
    """Both halves of a shortcut that is kept are kept too, and come before it. `weights` ends up as their pieces."""
    number = filled = 0
    for state in range(len(ranks)):
        for way in range(2):
            ranks[state]["first"][way] = number
            for pair in range(firsts[state], firsts[min(state + 1, len(ranks) - 1)]):
                slot = 2 * pair + way
                left, right = halves[slot, 0], halves[slot, 1]
                if left < 0:
                    continue
                shortcuts[number]["upper"], shortcuts[number]["cost"] = uppers[pair], weights[slot]
                pieces[number] = weights[slot] = ~left if right == NONE else filled
                number += 1
                if right != NONE:
                    content, left, right = contents[filled], weights[left], weights[right]
                    one, other = figures_of(edges, turns, contents, left), figures_of(edges, turns, contents, right)
                    content["seconds"], content["delay"] = one[0] + other[0], one[1] + other[1]
                    content["metres"], content["flags"] = one[2] + other[2], one[3] | other[3]
                    content["left"], content["right"] = left, right
                    filled += 1
