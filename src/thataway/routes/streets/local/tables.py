"""Fills a table of times and distances between snapped points, by the quickest means that is exact for each pair."""

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import Array
from thataway.routes.streets.hierarchy.workspace import NEVER
from thataway.routes.streets.local.path_finder import LENIENT_LEEWAY, STRICT_LEEWAY, PathFinder, Request, is_final
from thataway.routes.streets.network.layout import Network


def table(finder: PathFinder, sources: Array, targets: Array, request: Request) -> Array:
    """Two layers, seconds and metres, which are infinite where there is no way."""
    return _Table(finder, sources, targets, request).filled()


class _Table:
    """It takes the steps of `PathFinder.path` for all pairs at once, as far as hierarchies are at hand."""

    def __init__(self, finder: PathFinder, sources: Array, targets: Array, request: Request) -> None:
        self._finder, self._sources, self._targets, self._request = finder, sources, targets, request
        self._figures = np.full((2, len(sources), len(targets)), np.inf)
        self._is_open = np.ones((len(sources), len(targets)), bool)

    def filled(self) -> Array:
        finder, request, conditions = self._finder, self._request, self._request.conditions
        steady_s = 0 if request.arrive_by else finder.calendar.steady_s(request.time)
        strict = None
        if tailored := finder.tailor.ready(conditions):
            strict = self._cells(tailored)
            if self._take(
                strict, is_final(strict["cost"], strict["flags"], conditions) & (strict["seconds"] < steady_s)
            ):
                return self._figures
        usual = self._cells(finder.network)
        self._is_open &= usual["cost"] < NEVER
        is_clear = usual["flags"] & finder.obstacles(request, usual["seconds"].max(initial=0)) == 0
        if self._take(usual, is_clear & (not len(conditions.live_arcs))):
            return self._figures
        is_sought = self._is_open & (usual["seconds"] < steady_s)
        for is_lenient, leeway in ((False, STRICT_LEEWAY), (True, LENIENT_LEEWAY)):
            network = finder.tailor.charge(conditions._replace(is_lenient=is_lenient), int(is_sought.sum()))
            if not network or not is_sought.any():
                break
            cells = strict if strict is not None and network is tailored else self._cells(network)
            is_within = cells["cost"] < usual["cost"] + leeway
            self._take(cells, is_sought & is_within & (cells["seconds"] < steady_s))
            is_sought &= ~is_within
            self._is_open &= ~(is_lenient & is_sought)
        for row, column in np.argwhere(self._is_open).tolist():
            checkpoint()
            if path := finder.path(self._sources[row], self._targets[column], request):
                self._figures[:, row, column] = path.duration_s, path.distance_m
        return self._figures

    def _cells(self, network: Network) -> Array:
        """Of the open pairs."""
        is_wanted = None if self._is_open.all() else self._is_open
        return self._finder.cells(network, self._sources, self._targets, self._request.conditions.congestion, is_wanted)

    def _take(self, cells: Array, is_right: Array) -> bool:
        """Takes the figures of the open pairs for which they are right. True if none is left open."""
        is_taken = self._is_open & is_right
        for layer, name in zip(self._figures, ("seconds", "metres"), strict=True):
            np.copyto(layer, cells[name], where=is_taken)
        self._is_open ^= is_taken
        return not self._is_open.any()
