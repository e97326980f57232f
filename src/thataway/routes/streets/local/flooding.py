"""Searches in all directions from one point: for the area in reach, and for the targets in it."""

import math
from itertools import takewhile
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.arrays import NONE, Array, grouped, offsets_of, record, spans
from thataway.routes.kernel import kernel
from thataway.routes.streets.approaches import REACH_M, Approach
from thataway.routes.streets.hierarchy.astar import Limits
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD, MOST_SEEDS, SEED, sow
from thataway.routes.streets.local.path_finder import NOWHERE, PathFinder, Request
from thataway.routes.streets.local.snapping import nearest_hits
from thataway.routes.streets.local.tables import table
from thataway.routes.streets.local.tailoring import is_unhindered
from thataway.routes.streets.network.layout import DEGREE, FERRY, TRESPASS_COST
from thataway.routes.trip import Trip

_REACHED = record(target="i8", cost="i8", seconds="f8", metres="f8")
_CELLS_A_SIDE, _FINEST_CELL_M = 160, 25
_MARGIN_M = 50
"""Land this near to a road that is reached counts as reached."""
_BLOCK_M = 400
"""A gap between reached roads that is narrower than this is filled."""


def flood(
    searcher: PathFinder, hits: Array, request: Request, limit_s: float, side: int = FORWARD
) -> tuple[Array, Array]:
    """The states within a time of a snap, and their labels. It keeps off private roads, unless it starts behind one."""
    ends = (hits, NOWHERE) if side == FORWARD else (NOWHERE, hits)
    with searcher.borrow() as loan:
        for gates in (0.5, 3.5, 6.5):
            count = searcher.explore(
                loan, request.conditions, Limits(int(gates * TRESPASS_COST), float(limit_s)), side, *ends
            )
            states = loan.work.visited[side, :count].copy()
            labels = loan.work.labels[side].take(states)
            if count and labels["seconds"].max() > limit_s / 2:
                break
    return states, labels


class Targets:
    """Many snapped points, such as a region's stops, indexed so that a flood finds those that it passes."""

    def __init__(self, searcher: PathFinder, request: Request, snaps: Array) -> None:
        self._searcher, self._request, self._snaps = searcher, request, np.array(snaps)
        self._seeds = [self._sown(side) for side in (FORWARD, BACKWARD)]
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


def reached_area(searcher: PathFinder, hits: Array, request: Request, limit_s: float) -> BaseGeometry:
    """In degrees. It is drawn on a grid, around every part of an arc that is reached in time."""
    network, congestion, room = searcher.network, request.conditions.congestion, np.empty(MOST_SEEDS, SEED)
    states, labels = flood(searcher, hits, request, limit_s)
    firsts = network.states["first_out"][states]
    counts = network.states["first_out"][states + 1] - firsts
    turns, left_s = network.turns.take(spans(firsts, counts)), limit_s - np.repeat(labels["seconds"], counts)
    is_public = np.repeat(labels["cost"], counts) + turns["cost"] < labels["cost"].max(initial=0) + TRESPASS_COST // 2
    is_usable = is_unhindered(turns, request.conditions) & is_public & (turns["flags"] & FERRY == 0)
    ends = np.minimum(left_s / np.maximum(turns["seconds"] + congestion * turns["delay"], 1e-3), 1)[is_usable]
    seeds = room[: sow(network, hits, FORWARD, congestion, room)]
    seed_ends = seeds["start"] + (1 - seeds["start"]) * np.minimum(limit_s / np.maximum(seeds["seconds"], 1e-3), 1)
    arcs, starts = np.append(seeds["arc"], turns["arc"][is_usable]), np.append(seeds["start"], np.zeros(len(ends)))
    origin = Point(float(hits[0]["lat"]), float(hits[0]["lng"]))
    scale = METRES_PER_DEGREE * np.array([math.cos(math.radians(origin.lat)), 1])
    samples, cell_m = _samples(searcher, arcs, starts, np.append(seed_ends, ends), origin, scale)
    return shapely.transform(_covering(samples, cell_m), lambda corners: corners / scale + origin[::-1])


def _samples(
    searcher: PathFinder, arcs: Array, starts: Array, ends: Array, origin: Point, scale: Array
) -> tuple[Array, float]:
    """Points along parts of arcs, in metres east and north of the origin, and the size of cell that they suit."""
    is_whole = (starts == 0) & (ends == 1)
    whole = np.unique(arcs[is_whole] >> 1)
    lows, highs = np.where(arcs & 1, [1 - ends, 1 - starts], [starts, ends])[:, ~is_whole]
    edges = searcher.graph.edges.take(np.append(whole, arcs[~is_whole] >> 1))
    lows, highs = np.append(np.zeros(len(whole)), lows), np.append(np.ones(len(whole)), highs)
    sizes = edges["last"] - edges["first"] + 1
    points = searcher.graph.points.take(spans(edges["first"], sizes))
    east, north = (
        ((points["lng"] / DEGREE - origin.lng + 180) % 360 - 180) * scale[0],
        (points["lat"] / DEGREE - origin.lat) * scale[1],
    )
    # The edges lie end to end on one ruler, with the jumps between them, which are never sampled.
    ruler = np.append(0, np.cumsum(np.hypot(np.diff(east), np.diff(north))))
    begins = ruler[offsets_of(sizes)]
    lengths = ruler[offsets_of(sizes) + sizes - 1] - begins
    lows, highs = begins + lows * lengths, begins + highs * lengths
    extent_m = max(np.ptp(np.interp(np.append(lows, highs), ruler, axis)) for axis in (east, north))
    cell_m = max(_FINEST_CELL_M, float(extent_m) / _CELLS_A_SIDE)
    counts = ((highs - lows) / cell_m).astype(int) + 2
    marks = np.repeat(lows, counts) + spans(np.zeros_like(counts), counts) * np.repeat(
        (highs - lows) / (counts - 1), counts
    )
    return np.column_stack([np.interp(marks, ruler, axis) for axis in (east, north)]), cell_m


def _covering(samples: Array, cell_m: float) -> BaseGeometry:
    margin = max(round(_MARGIN_M / cell_m - 0.5), 1)
    closing = max(round(_BLOCK_M / 2 / cell_m) - margin, 2)
    cells = np.floor(samples / cell_m + 0.5).astype(int)
    corner = cells.min(axis=0) - margin - closing - 1
    grid = np.zeros(cells.max(axis=0) - corner + margin + closing + 2, bool)
    grid[tuple((cells - corner).T)] = True
    grid = ~_grown(~_grown(grid, range(margin + closing)), range(margin, margin + closing))
    columns, rows = np.nonzero(np.diff(grid, axis=1))
    west, (south, north) = columns[::2] + corner[0] - 0.5, (rows + corner[1] + 0.5).reshape(-1, 2).T
    cover = shapely.union_all(shapely.box(west, south, west + 1, north)).simplify(0.75)
    return shapely.transform(cover, lambda corners: corners * cell_m)


def _grown(grid: Array, steps: range) -> Array:
    """Crosses and squares in turn make an octagon."""
    for step in steps:
        wide = grid | np.roll(grid, 1, 0) | np.roll(grid, -1, 0)
        base = wide if step % 2 else grid
        grid = wide | np.roll(base, 1, 1) | np.roll(base, -1, 1)
    return grid
