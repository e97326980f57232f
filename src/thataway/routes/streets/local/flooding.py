"""Searches in all directions from one point, and draws the area in reach."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.arrays import NONE, Array, offsets_of, spans
from thataway.routes.streets.hierarchy.astar import OVER_BUDGET, Limits
from thataway.routes.streets.hierarchy.workspace import FORWARD, MOST_SEEDS, SEED, sow
from thataway.routes.streets.local.path_finder import NOWHERE, PathFinder, Request
from thataway.routes.streets.local.tailoring import is_unhindered
from thataway.routes.streets.network.layout import DEGREE, FERRY, PRIVATE, TRESPASS_COST

_THROUGH_GATES = 7 * TRESPASS_COST // 2, 13 * TRESPASS_COST // 2
"""The costs within which a search passes one gate, and two."""
_LOOK_BEYOND_STATES = 200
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

        def search(limits: Limits) -> tuple[Array, Array]:
            count = searcher.explore(loan, request.conditions, limits, side, *ends)
            states = loan.work.visited[side, : limits.budget if count == OVER_BUDGET else count].copy()
            return states, loan.work.labels[side].take(states)

        states, labels = search(Limits(TRESPASS_COST // 2, float(limit_s)))
        for cost in _THROUGH_GATES:
            if len(states) and labels["seconds"].max() > limit_s / 2:
                break
            # The inside of a gate is the side that has less public road.
            _, wider = search(Limits(cost, budget=4 * len(states) + _LOOK_BEYOND_STATES))
            if _public_metres(searcher, hits, wider) > 2 * _public_metres(searcher, hits, labels) or not len(states):
                states, labels = search(Limits(cost, float(limit_s)))
    return states, labels


def _public_metres(searcher: PathFinder, hits: Array, labels: Array) -> float:
    """Of the edges by which a search has come."""
    network = searcher.network
    arcs = network.turns["arc"][labels["via"][labels["previous"] != NONE]]
    edges = np.unique(np.append(arcs >> 1, hits["edge"][0]))
    is_public = (network.arcs["flags"][2 * edges] | network.arcs["flags"][2 * edges + 1]) & PRIVATE == 0
    return float(network.edges["metres"][edges[is_public]].sum())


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
