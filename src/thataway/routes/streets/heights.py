"""Turns rough samples of the terrain into the heights of roads."""

import numpy as np

from thataway.routes.arrays import Array, find
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE, Form, RoadClass
from thataway.routes.streets.times.surroundings import segment_lengths

_SMOOTHING_M = 60
"""A road does not follow bumps that are much shorter than this."""
_STEPS_STIFFNESS = 0.1
_OFF_THE_GROUND = Form.BRIDGE | Form.TUNNEL | Form.INDOOR
_SHORE_CELL = DEGREE // 400
_MOST_ROUNDS = 200
_SETTLED_M = 0.01


def road_heights(graph: Graph, terrain: Array) -> Array:
    """`terrain` has metres for each point, or NaN. Bridges, tunnels and gaps in the data run straight between the
    ground at their ends. The result is empty if there is no data at all."""
    if np.isnan(terrain).all():
        return np.zeros(0)
    edges, ways = graph.edges, graph.edges["way"]
    owners = np.repeat(np.arange(len(edges)), edges["last"] - edges["first"] + 1)
    is_aloft = (graph.ways["form"] & _OFF_THE_GROUND > 0) | (graph.ways["road_class"] == RoadClass.FERRY)
    terrain = _above_the_sea(graph, terrain)
    is_known = np.isfinite(terrain) & ~is_aloft[ways][owners]
    terrain = np.nan_to_num(terrain, nan=float(np.nanmedian(terrain)))
    at_junctions = _junction_heights(graph, terrain, is_known)

    steps = segment_lengths(graph)
    ruler = np.cumsum(steps) - steps
    before, after = ruler - ruler[edges["first"]][owners], ruler[edges["last"]][owners] - ruler
    starts, ends = at_junctions[edges["start"]][owners], at_junctions[edges["end"]][owners]
    straight = starts + (ends - starts) * before / (before + after).clip(1e-6)
    # The rise above that straight line is averaged over a window, and both shrink towards the junctions.
    rise = np.where(is_known, terrain - straight, 0)
    areas = steps * (rise + np.roll(rise, -1)) / 2
    swept, reach = np.cumsum(areas) - areas, np.minimum(np.minimum(before, after), _SMOOTHING_M)
    heights: Array = straight + (np.interp(ruler + reach, ruler, swept) - np.interp(ruler - reach, ruler, swept)) / (
        2 * _SMOOTHING_M
    )
    return heights


def _junction_heights(graph: Graph, terrain: Array, is_known: Array) -> Array:
    """Minimises the misfit to the terrain plus the steepness of the edges, both squared, by conjugate gradients."""
    edges, count = graph.edges, len(graph.junctions)
    tails, heads = np.append(edges["start"], edges["end"]), np.append(edges["end"], edges["start"])
    points, metres = np.append(edges["first"], edges["last"]), np.tile(edges["metres"].clip(3), 2).astype(float)
    is_steps = np.tile(graph.ways["road_class"][edges["way"]] == RoadClass.STEPS, 2)
    stiffness = _SMOOTHING_M**2 / metres * np.where(is_steps, _STEPS_STIFFNESS, 1)
    trust = np.bincount(tails, metres / 2 * is_known[points], count) + 1e-3
    diagonal, heights = trust + np.bincount(tails, stiffness, count), np.zeros(count)
    heights[tails] = terrain[points]

    def applied(values: Array) -> Array:
        return np.asarray(diagonal * values - np.bincount(tails, stiffness * values[heads], count))

    residual = trust * heights - applied(heights)
    direction, energy = np.zeros(count), 1.0
    for _ in range(_MOST_ROUNDS):
        scaled = residual / diagonal
        if np.abs(scaled).max() < _SETTLED_M:
            break
        before, energy = energy, float((residual * scaled).sum())
        direction = scaled + energy / before * direction
        change = applied(direction)
        step = energy / (direction * change).sum()
        heights, residual = heights + step * direction, residual - step * change
    return heights


def _above_the_sea(graph: Graph, terrain: Array) -> Array:
    """Terrain data includes the sea bed, which drags down the samples of a road along the coast."""

    def cells(rows: Array) -> Array:
        return np.asarray((rows["lat"] // _SHORE_CELL).astype(np.int64) * 2**32 + rows["lng"] // _SHORE_CELL).ravel()

    around = (np.arange(-1, 2)[:, None] * 2**32 + np.arange(-1, 2)).ravel()
    coast, low = np.unique(np.unique(cells(graph.shore))[:, None] + around), np.flatnonzero(terrain < 0)
    raised = terrain.copy()
    raised[low[find(coast, cells(graph.points[low])) >= 0]] = 0
    return raised
