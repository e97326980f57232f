"""Hierarchies that are customized again for one set of closures, once searching round those has cost as much."""

import threading

import numpy as np
from cachetools import LRUCache

from thataway.routes.arrays import NONE, Array, frozen
from thataway.routes.streets.hierarchy.astar import Conditions
from thataway.routes.streets.hierarchy.contraction import customize
from thataway.routes.streets.network.layout import UNREACHABLE, Network

type _Key = tuple[bytes, int]

TURNS_PER_SEARCH = 250
"""So many turns are customized in the time of one A* search."""

_MOST_TURNS_KEPT = 1_500_000
"""About 200 MB. A larger network is only ever searched with A*."""
_MOST_DEBTS = 64


class Tailor:
    """In a tailored network, whatever the conditions close, restrict or avoid cannot be passed at all."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._room = min(_MOST_TURNS_KEPT // max(len(network.turns), 1), 4)
        self._kept: dict[_Key, Network] = {}
        self._debts: LRUCache[_Key, int] = LRUCache(_MOST_DEBTS)
        self._lock = threading.Lock()

    def ready(self, conditions: Conditions) -> Network | None:
        return self._kept.get(_key(conditions)) if self._kept and not len(conditions.live_arcs) else None

    def charge(self, conditions: Conditions, searches: int) -> bool:
        """Takes note of searches that a tailored network would spare. True if that has led to one being made."""
        key = _key(conditions)
        if not self._room or len(conditions.live_arcs) or key in self._kept or not self._lock.acquire(blocking=False):
            return False
        try:
            self._debts[key] = debt = self._debts.get(key, 0) + searches * TURNS_PER_SEARCH
            if debt < len(self._network.turns):
                return False
            del self._debts[key]
            # Readers take no lock, so they are handed a whole new dictionary.
            self._kept = dict([*self._kept.items(), (key, self._tailored(conditions))][-self._room :])
            return True
        finally:
            self._lock.release()

    def _tailored(self, conditions: Conditions) -> Network:
        network = self._network
        arcs, turns = network.arcs.copy(), network.turns.copy()
        arcs["state"][~is_unhindered(arcs, conditions)] = NONE
        turns["cost"][~is_unhindered(turns, conditions)] = UNREACHABLE
        ranks, shortcuts, contents = customize(network.edges, turns, network.states, network.incoming)
        return network._replace(
            arcs=frozen(arcs), turns=frozen(turns), ranks=ranks, shortcuts=shortcuts, contents=contents
        )


def is_unhindered(rows: Array, conditions: Conditions) -> Array:
    """For arcs, turns or seeds."""
    is_free: Array = rows["flags"] & (conditions.barred | conditions.avoided) == 0
    return is_free & np.logical_not(conditions.levels[rows["schedule"]])


def _key(conditions: Conditions) -> _Key:
    return conditions.levels.tobytes(), conditions.barred | conditions.avoided
