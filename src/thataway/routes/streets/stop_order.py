"""Puts the stops of a trip in a quick order."""

import random
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import Array

MOST_SOLVED_EXACTLY = 12

_NO_WAY_S = 1e9
_RESTARTS = 40


def quickest_order(durations_s: Array) -> list[int]:
    """The indexes of all the waypoints, with the first and the last in their places."""
    durations_s = np.minimum(durations_s, _NO_WAY_S)
    return _exact(durations_s) if len(durations_s) - 2 <= MOST_SOLVED_EXACTLY else _searched(durations_s)


def _exact(durations_s: Array) -> list[int]:
    """Held and Karp's algorithm. `best[visited, last]` is the least time in which to visit a set of stops."""
    count, between = len(durations_s) - 2, durations_s[1:-1, 1:-1]
    sets = np.arange(1 << count)
    best = np.full((len(sets), count), np.inf)
    best[1 << np.arange(count), np.arange(count)] = durations_s[0, 1:-1]
    for size in range(2, count + 1):
        layer = sets[np.bitwise_count(sets) == size]
        for last in range(count):
            visited = layer[layer >> last & 1 > 0]
            best[visited, last] = (best[visited ^ 1 << last] + between[:, last]).min(axis=1)
    order, left = [count + 1], len(sets) - 1
    while left:
        last = int(np.argmin(best[left] + durations_s[1:-1, order[-1]]))
        order.append(last + 1)
        left ^= 1 << last
    return [0, *reversed(order)]


def _searched(durations_s: Array) -> list[int]:
    """Iterated local search, from the order given. It is seeded, so the same trip always gets the same order."""
    moves, chance = np.array(list(_moves(len(durations_s)))), random.Random(0)
    best, least_s = np.arange(len(durations_s)), np.inf
    order = best
    for _ in range(_RESTARTS):
        checkpoint()
        while True:
            neighbours = durations_s[np.ix_(order, order)]
            totals_s = neighbours[moves[:, :-1], moves[:, 1:]].sum(axis=1)
            if not (move := totals_s.argmin()):
                break
            order = order[moves[move]]
        if totals_s[0] < least_s:
            best, least_s = order, totals_s[0]
        first, second, third, fourth, last = np.split(best, sorted(chance.sample(range(1, len(best)), 4)))
        order = np.concatenate([first, fourth, third, second, last])
    return list(map(int, best))


def _moves(length: int) -> Iterator[list[int]]:
    """The order as it is, then with each stretch reversed, and with each short stretch moved."""
    places = list(range(length))
    yield places
    for start, end in combinations(range(1, length), 2):
        before, stretch, after = places[:start], places[start:end], places[end:]
        yield before + stretch[::-1] + after
        for cut in {1, 2, 3, len(stretch) - 3, len(stretch) - 2, len(stretch) - 1}:
            if 0 < cut < len(stretch):
                yield before + stretch[cut:] + stretch[:cut] + after
