"""The street graphs of fetched areas: one graph over the cells along a trip."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import orjson
from cachetools import LRUCache

from thataway.core.allowance import current_allowance
from thataway.core.coverage import Coverage
from thataway.core.errors import NotCovered
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.fetcher import CellFetcher
from thataway.regions.cells.grid import Cell, cells_along, shape_of
from thataway.regions.cells.jobs import CELLS_FILE, GRAPH_PREFIX, GraphJob
from thataway.regions.cells.notices import AreaNotKept, TripTooLong
from thataway.routes.streets.local.engine import LocalStreets

MAX_TRIP_M = 150_000
MAX_CELLS = 160
EDGE_M = 400
"""A route that comes this near to the edge may have a better one beyond it."""

_LEAST_MARGIN_M = 1_500
_MARGIN_SHARE = 0.12
"""Of a trip's straight length."""
_WIDENINGS_M = (0, 6_000, 20_000)
_MAX_OPEN = 16


class Corridor(NamedTuple):
    streets: LocalStreets
    cells: frozenset[Cell]
    coverage: Coverage

    def holds_well(self, line: Sequence[Point]) -> bool:
        """Whether a line keeps away from the edge."""
        last = line[0]
        for point in line:
            if point is line[0] or point.distance_to(last) >= EDGE_M / 2:
                last = point
                if not self.cells.issuperset(cells_along([point], EDGE_M)):
                    return False
        return True


class Corridors:
    def __init__(self, cache: CellCache, fetcher: CellFetcher) -> None:
        self._cache, self._fetcher = cache, fetcher
        self._open: LRUCache[str, Corridor] = LRUCache(_MAX_OPEN)
        self._lock = threading.Lock()

    def widening(self, places: Sequence[Place], reach_m: float = 0) -> Iterator[Corridor]:
        """Wider and wider corridors along the places, and at least `reach_m` around them. There is at least one."""
        points = [place.point for place in places]
        span_m = max((one.distance_to(other) for one, other in combinations(points, 2)), default=0)
        margin_m, given = max(_LEAST_MARGIN_M, _MARGIN_SHARE * span_m, reach_m), frozenset[Cell]()
        for extra_m in _WIDENINGS_M if span_m <= MAX_TRIP_M else ():
            cells = cells_along(points, margin_m + extra_m)
            if len(cells) <= MAX_CELLS and not cells <= given:
                corridor = self._known(cells) or self._fetched(cells, places[0])
                given = corridor.cells
                yield corridor
        if not given:
            raise NotCovered(TripTooLong(MAX_TRIP_M // 1000))

    def _known(self, cells: frozenset[Cell]) -> Corridor | None:
        """The smallest graph at hand that has all the cells."""
        with self._lock:
            holding = [(len(one.cells), name) for name, one in self._open.items() if cells <= one.cells]
            if holding:
                self._cache.touch(name := min(holding)[1])
                return self._open[name]
        kept = {name: self._cells_of(name) for name in self._cache.names(GRAPH_PREFIX) if self._cache.is_fresh(name)}
        names = sorted((name for name in kept if cells <= kept[name]), key=lambda name: len(kept[name]))
        return next(filter(None, map(self._opened, names)), None)

    def _fetched(self, cells: frozenset[Cell], place: Place) -> Corridor:
        job, allowance = GraphJob(tuple(sorted(cells))), current_allowance()
        try:
            if allowance:
                self._fetcher.fetch(job, place, allowance, lambda: self._cache.is_fresh(job.entry))
        except NotCovered:
            if old := self._opened(job.entry):
                return old
            raise
        if corridor := self._opened(job.entry):
            return corridor
        raise NotCovered(AreaNotKept(place.label))

    def _cells_of(self, name: str) -> frozenset[Cell]:
        with suppress(OSError, ValueError, TypeError):
            return frozenset(map(Cell._make, orjson.loads((self._cache.root / name / CELLS_FILE).read_bytes())))
        return frozenset()

    def _opened(self, name: str) -> Corridor | None:
        if not (folder := self._cache.verified(name)):
            return None
        cells = self._cells_of(name)
        corridor = Corridor(LocalStreets(folder), cells, Coverage(shape_of(cells)))
        with self._lock:
            self._open[name] = corridor
        return corridor
