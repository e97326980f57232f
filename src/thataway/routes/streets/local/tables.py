"""Fills a table of times and distances between snapped points, by the quickest means that is exact for each pair."""

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import Array
from thataway.routes.streets.hierarchy.workspace import NEVER
from thataway.routes.streets.local.path_finder import LENIENT_LEEWAY, STRICT_LEEWAY, PathFinder, Request


def table(finder: PathFinder, sources: Array, targets: Array, request: Request) -> Array:
    """Two layers, seconds and metres, which are infinite where there is no way.

    It takes the steps of `PathFinder.path` for all pairs at once, as far as hierarchies are at hand.
    """
    conditions = request.conditions
    usual = finder.cells(finder.network, sources, targets, conditions.congestion)
    figures, is_joined = _figures_of(usual), usual["cost"] < NEVER
    is_open = is_joined
    if not len(conditions.live_arcs):
        is_open = is_joined & (usual["flags"] & finder.obstacles(request, figures[0].max(initial=0)) != 0)
    np.copyto(figures, np.inf, where=is_open | ~is_joined)
    if is_open.any():
        _fill_from_tailored(finder, sources, targets, request, usual, is_open, figures)
        for row, column in zip(*is_open.nonzero(), strict=True):
            checkpoint()
            if path := finder.path(sources[row], targets[column], request):
                figures[:, row, column] = path.duration_s, path.distance_m
    return figures


def _fill_from_tailored(
    finder: PathFinder, sources: Array, targets: Array, request: Request, usual: Array, is_open: Array, figures: Array
) -> None:
    """Settles the open pairs whose trips end before any closure begins or ends."""
    steady_s = 0 if request.arrive_by else finder.calendar.steady_s(request.time)
    is_sought = is_open & (usual["seconds"] < steady_s)
    for is_lenient, leeway in ((False, STRICT_LEEWAY), (True, LENIENT_LEEWAY)):
        conditions, count = request.conditions._replace(is_lenient=is_lenient), int(np.count_nonzero(is_sought))
        if not count or not (network := finder.tailor.charge(conditions, count)):
            return
        cells = finder.cells(network, sources, targets, conditions.congestion, is_sought)
        is_within = is_sought & (cells["cost"] < usual["cost"] + leeway)
        is_taken = is_within & (cells["seconds"] < steady_s)
        np.copyto(figures, _figures_of(cells), where=is_taken)
        is_open ^= is_taken
        is_sought ^= is_within
    is_open ^= is_sought


def _figures_of(cells: Array) -> Array:
    return np.array([cells["seconds"], cells["metres"]])
