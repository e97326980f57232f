"""Hierarchies that are customized again for one set of closures, once searching round those has cost as much."""

import threading

from cachetools import LRUCache

from thataway.routes.arrays import NONE, Array, frozen
from thataway.routes.streets.hierarchy.astar import RELUCTANCE, Conditions
from thataway.routes.streets.hierarchy.contraction import customize
from thataway.routes.streets.network.layout import UNREACHABLE, Network
from thataway.routes.streets.rules.schedules import CLOSED, OPEN, RESTRICTED

type _Key = tuple[bytes, int, bool]

TURNS_PER_SEARCH = 250
"""So many turns are customized in the time of one A* search."""

_MOST_TURNS_KEPT = 1_500_000
"""About 200 MB. A larger network is only ever searched with A*."""
_MOST_DEBTS = 64


class Tailor:
    """A tailored network has the costs that A* would use under the same conditions, without live speeds."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._room = min(_MOST_TURNS_KEPT // max(len(network.turns), 1), 4)
        self._kept: dict[_Key, Network] = {}
        self._debts: LRUCache[_Key, int] = LRUCache(_MOST_DEBTS)
        self._lock = threading.Lock()

    def ready(self, conditions: Conditions) -> Network | None:
        return self._kept.get(_key(conditions)) if self._kept and not len(conditions.live_arcs) else None

    def charge(self, conditions: Conditions, searches: int) -> Network | None:
        """Takes note of searches that a tailored network would spare, and gives it if it is, or has now been, made."""
        key = _key(conditions)
        if not self._room or len(conditions.live_arcs) or key in self._kept or not self._lock.acquire(blocking=False):
            return self.ready(conditions)
        try:
            self._debts[key] = debt = self._debts.get(key, 0) + searches * TURNS_PER_SEARCH
            if debt >= len(self._network.turns):
                del self._debts[key]
                # Readers take no lock, so they are handed a whole new dictionary.
                self._kept = dict([*self._kept.items(), (key, self._tailored(conditions))][-self._room :])
            return self._kept.get(key)
        finally:
            self._lock.release()

    def _tailored(self, conditions: Conditions) -> Network:
        network = self._network
        arcs, turns = network.arcs.copy(), network.turns.copy()
        for rows, field, closed in ((arcs, "state", NONE), (turns, "cost", UNREACHABLE)):
            is_closed = ~is_unhindered(rows, conditions)
            if conditions.is_lenient:
                rows["cost"][is_closed] = rows["cost"][is_closed].clip(max=UNREACHABLE // RELUCTANCE) * RELUCTANCE
                is_closed = (rows["flags"] & conditions.barred > 0) | (conditions.levels[rows["schedule"]] == CLOSED)
            rows[field][is_closed] = closed
        hierarchy = customize(network.edges, turns, network.states, network.incoming)
        return Network(network.edges, frozen(arcs), frozen(turns), network.states, network.incoming, *hierarchy)


def leniency_matters(conditions: Conditions) -> bool:
    return bool(conditions.avoided) or RESTRICTED in conditions.levels.tobytes()


def is_unhindered(rows: Array, conditions: Conditions) -> Array:
    """For arcs, turns or seeds."""
    is_free: Array = rows["flags"] & (conditions.barred | conditions.avoided) == 0
    is_free &= conditions.levels[rows["schedule"]] == OPEN
    return is_free


def _key(conditions: Conditions) -> _Key:
    return (
        conditions.levels.tobytes(),
        conditions.barred | conditions.avoided,
        conditions.is_lenient and leniency_matters(conditions),
    )
