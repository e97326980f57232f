"""The heights along a path."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from thataway.core.place import Credit
from thataway.routes.arrays import Array, spans
from thataway.routes.streets.lines import MeasuredLine
from thataway.routes.streets.network.layout import DEGREE
from thataway.routes.trip import Climb, Mode

if TYPE_CHECKING:
    from thataway.routes.streets.local.path import Path

TERRAIN_TILES = Credit("Terrain Tiles", "https://github.com/tilezen/joerd/blob/master/docs/attribution.md")

_SPACING_M = 25
_MOST_SAMPLES = 4000
_PROFILE_SAMPLES = 40


def climb_of(path: Path) -> Climb | None:
    """None for a drive, and where the region has no heights."""
    graph, arcs = path.graph, path.arcs
    if path.mode is Mode.DRIVE or not len(graph.heights):
        return None
    edges = graph.edges[arcs >> 1]
    sizes = edges["last"] - edges["first"] + 1
    steps = spans(np.zeros_like(sizes), sizes)
    points = np.repeat(np.where(arcs & 1, edges["last"], edges["first"]), sizes) + steps * np.repeat(
        1 - 2 * (arcs & 1), sizes
    )
    line = MeasuredLine(np.column_stack([graph.points[axis][points] / DEGREE for axis in ("lat", "lng")]))

    def heights(most: int) -> Array:
        marks = np.linspace(0, path.distance_m, min(int(path.distance_m / _SPACING_M) + 2, most))
        return np.asarray(
            np.interp(marks + path.start_share * edges["metres"][0], line.reached_m, graph.heights[points])
        )

    rises = np.diff(heights(_MOST_SAMPLES))
    if np.isnan(rises).any():
        return None
    return Climb(float(rises.clip(0).sum()), float(-rises.clip(max=0).sum()), heights(_PROFILE_SAMPLES).tolist())
