"""Finds which of many fixed points, such as stops, are in reach of another."""

import math
from itertools import takewhile
from typing import Any

import numpy as np

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.arrays import NONE, Array, grouped, record, spans
from thataway.routes.kernel import kernel
from thataway.routes.streets.approaches import REACH_M, Approach
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD, MOST_SEEDS, SEED, sow
from thataway.routes.streets.lines import swing
from thataway.routes.streets.local.flooding import flood
from thataway.routes.streets.local.path_finder import PathFinder, Request
from thataway.routes.streets.local.snapping import nearest_hits
from thataway.routes.streets.local.tables import table
from thataway.routes.streets.network.layout import FERRY, TRESPASS_COST
from thataway.routes.trip import Mode, Trip

_REACHED = record(target="i8", cost="i8", seconds="f8", metres="f8")
_FASTEST_WALK_M_PER_S = 1.5


class Targets:
    """Many snapped points, such as a region's stops, indexed so that a flood finds those that it passes."""

    def __init__(self, searcher: PathFinder, request: Request, snaps: Array) -> None:
        self._searcher, self._request, self._snaps = searcher, request, np.array(snaps)
        self._seeds = [self._sown(side) for side in (FORWARD, BACKWARD)]
        placed = np.flatnonzero(self._snaps["edge"][:, 0] != NONE)
        self._by_latitude = placed[np.argsort(self._snaps["lat"][placed, 0])]
        self._lats, self._lngs = (self._snaps[axis][self._by_latitude, 0] for axis in ("lat", "lng"))
        self._by_edge = np.argsort(self._snaps["edge"][:, 0])
        self._edges = self._snaps["edge"][self._by_edge, 0]

    def within(
        self, start: Point | Array, limit_s: float, *, backward: bool = False, trip: Trip | None = None
    ) -> tuple[Array, Array, Array]:
        """The indexes, seconds and metres of the targets in reach of a point or a snap, or that it is in reach of.

        A `trip` gives another time than the one that the targets were indexed for.
        """
        searcher, side = self._searcher, BACKWARD if backward else FORWARD
        request = searcher.request(trip) if trip else self._request
        hits = (
            nearest_hits(searcher, request, [Approach(start, REACH_M, FERRY)])[0]
            if isinstance(start, Point)
            else np.array(start)
        )
        is_on_foot = searcher.mode is Mode.WALK and request.conditions.avoided & FERRY
        quick = self._by_hierarchy(hits, request, limit_s, side) if is_on_foot else None
        return quick or self._by_flood(hits, request, limit_s, side)

    def _by_hierarchy(
        self, hits: Array, request: Request, limit_s: float, side: int
    ) -> tuple[Array, Array, Array] | None:
        """None where something is in the way, or the start may lie behind a gate."""
        searcher, (_, _, _, _, lat, lng) = self._searcher, hits.item(0)
        reach = limit_s * _FASTEST_WALK_M_PER_S / METRES_PER_DEGREE
        band = slice(*self._lats.searchsorted((lat - reach, lat + reach)).tolist())
        east = swing(lng, self._lngs[band]) * math.cos(math.radians(lat))
        near = self._by_latitude[band][np.hypot(self._lats[band] - lat, east) <= reach]
        ends = hits[None], self._snaps.take(near, 0)
        cells = searcher.cells(searcher.network, ends[side], ends[1 - side], request.conditions.congestion).ravel()
        is_public, seconds = cells["cost"] < TRESPASS_COST // 2, cells["seconds"]
        is_hindered = np.bitwise_or.reduce(cells["flags"]) & searcher.obstacles(request, 0)
        if is_hindered or seconds.max(initial=0, where=is_public) <= limit_s / 2:
            return None
        is_within = is_public & (seconds <= limit_s)
        return near[is_within], seconds[is_within], cells["metres"][is_within]

    def _by_flood(self, hits: Array, request: Request, limit_s: float, side: int) -> tuple[Array, Array, Array]:
        searcher = self._searcher
        states, labels = flood(searcher, hits, request, limit_s, side)
        found, slots = np.empty(len(self._snaps), _REACHED), np.zeros(len(self._snaps), np.int32)
        found = found[: _gather(states, labels, *self._seeds[1 - side], request.conditions, slots, found)]
        indexes, seconds, metres = found["target"], found["seconds"], found["metres"]
        # A target on the very edge of the start may be reached without passing any state.
        edges = np.array(list(takewhile(NONE.__ne__, hits["edge"].tolist())), int)
        lows, highs = self._edges.searchsorted(edges), self._edges.searchsorted(edges + 1)
        if (highs > lows).any():
            near = self._by_edge[spans(lows, highs - lows)]
            ends = (hits[None], self._snaps[near])
            near_s, near_m = table(searcher, ends[side], ends[1 - side], request)
            rest = ~np.isin(indexes, near)
            indexes, seconds, metres = (
                np.append(old[rest], new) for old, new in ((indexes, near), (seconds, near_s), (metres, near_m))
            )
        is_within = seconds <= limit_s
        return indexes[is_within], seconds[is_within], metres[is_within]

    def _sown(self, side: int) -> tuple[Array, Array, Array]:
        """The seeds of all the targets by state: where each state's begin, whose they are, and the seeds."""
        conditions, network, room = self._request.conditions, self._searcher.network, np.empty(MOST_SEEDS, SEED)
        sown = [room[: sow(network, snap, side, conditions.congestion, room)].tobytes() for snap in self._snaps]
        seeds = np.frombuffer(b"".join(sown), SEED)
        owners = np.repeat(np.arange(len(sown)), [len(one) // SEED.itemsize for one in sown])
        firsts, rows = grouped(seeds["state"], np.arange(len(seeds)), len(network.states))
        return firsts.astype(np.int32), owners[rows], seeds[rows]


@kernel
def _gather(
    states: Any, labels: Any, firsts: Any, owners: Any, seeds: Any, conditions: Any, slots: Any, found: Any
) -> int:
    """Lists the cheapest way to each target from the states of a flood, and counts them. `slots` start as zeros."""
    count = dearest = 0
    for label in labels:
        dearest = max(dearest, label["cost"])
    for index in range(len(states)):
        for row in range(firsts[states[index]], firsts[states[index] + 1]):
            label, seed, target = labels[index], seeds[row], owners[row]
            cost = label["cost"] + seed["cost"]
            is_hindered = (
                seed["flags"] & (conditions.barred | conditions.avoided) or conditions.levels[seed["schedule"]]
            )
            if is_hindered or cost >= dearest + TRESPASS_COST // 2:
                continue
            if not slots[target]:
                count += 1
                slots[target] = count
            elif found[slots[target] - 1]["cost"] <= cost:
                continue
            best = found[slots[target] - 1]
            best["target"], best["cost"] = target, cost
            best["seconds"], best["metres"] = label["seconds"] + seed["seconds"], label["metres"] + seed["metres"]
    return count
