"""Fills a table of times and distances between snapped points, by the quickest means that is exact for each pair."""

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import Array
from thataway.routes.streets.hierarchy.workspace import NEVER
from thataway.routes.streets.local.path_finder import STRICT_LEEWAY, PathFinder, Request, is_lawful_as_it_is
from thataway.routes.streets.network.layout import UNREACHABLE
from thataway.routes.streets.rules.schedules import RESTRICTED


def table(finder: PathFinder, sources: Array, targets: Array, request: Request) -> Array:
    """Two layers, seconds and metres, which are infinite where there is no way."""
    conditions = request.conditions
    tailored = None if request.arrive_by else finder.tailor.ready(conditions)
    cells = finder.cells(tailored or finder.network, sources, targets, conditions.congestion)
    figures = _figures(cells, UNREACHABLE // 2 if tailored else NEVER)
    if tailored:
        is_steady = cells["seconds"] < finder.calendar.steady_s(request.time)
        is_open = ~(is_steady & is_lawful_as_it_is(cells["cost"], cells["flags"], conditions))
        if not is_open.any():
            return figures
        rows, columns = np.flatnonzero(is_open.any(axis=1)), np.flatnonzero(is_open.any(axis=0))
        usual = np.zeros_like(cells)
        usual[rows[:, None], columns] = finder.cells(
            finder.network, sources[rows], targets[columns], conditions.congestion
        )
        is_steady &= usual["seconds"] < finder.calendar.steady_s(request.time)
        is_open &= ~is_steady | (cells["cost"] >= usual["cost"] + STRICT_LEEWAY)
        if not conditions.avoided and RESTRICTED not in conditions.levels:  # Then no search can do better.
            is_open &= ~is_steady | np.isfinite(figures[0])
        figures = np.where(is_open, _figures(usual, NEVER), figures)
    else:
        usual, is_open = cells, np.True_
    is_hindered = usual["flags"] & finder.obstacles(request, usual["seconds"].max(initial=0)) > 0
    pairs = np.argwhere(is_open & (usual["cost"] < NEVER) & (is_hindered | bool(len(conditions.live_arcs)))).tolist()
    if pairs and not tailored and not request.arrive_by and finder.tailor.charge(conditions, len(pairs)):
        return table(finder, sources, targets, request)
    for row, column in pairs:
        checkpoint()
        path = finder.path(sources[row], targets[column], request)
        figures[:, row, column] = (path.duration_s, path.distance_m) if path else np.inf
    return figures


def _figures(cells: Array, limit: int) -> Array:
    return np.where(cells["cost"] < limit, [cells["seconds"], cells["metres"]], np.inf)
