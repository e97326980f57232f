"""The street graphs of fetched areas: one graph over the cells along a trip."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import orjson
import shapely
from cachetools import LRUCache

from thataway.core.allowance import current_allowance
from thataway.core.coverage import Coverage
from thataway.core.errors import DownloadTooLarge, NotCovered
from thataway.core.geo import Box, Point
from thataway.core.place import Place
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.fetcher import CellFetcher
from thataway.regions.cells.grid import Cell, cells_along, cells_around, shape_of
from thataway.regions.cells.jobs import CELLS_FILE, GRAPH_PREFIX, GraphJob
from thataway.regions.cells.notices import AreaNotKept, TooManyStreets, TripTooLong
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.layout import MODES
from thataway.routes.trip import Mode

MAX_TRIP_M = 150_000
MAX_CELLS = 160
EDGE_M = 400
"""A route that comes this near to the edge may have a better one beyond it."""

_LEAST_MARGIN_M = 1_000
_MARGIN_SHARE = 0.12
"""Of a trip's straight length."""
_WIDENINGS_M = (0, 3_000, 10_000, 25_000)
_DETOUR_M = {Mode.WALK: 0, Mode.BICYCLE: 1_000, Mode.DRIVE: 2_000}
"""A preview reaches this much further into its cells, since faster modes go further out of their way."""
_MAX_OPEN, _REFUSALS_REMEMBERED = 16, 64


class Corridor(NamedTuple):
    streets: LocalStreets
    cells: frozenset[Cell]
    preview_of: GraphJob | None
    """A preview has only that job's mode and box."""
    coverage: Coverage
    is_narrow: bool = False
    """The usual width was too large a download, so any route may have a better one beyond the edge."""

    def serves(self, job: GraphJob) -> bool:
        part = self.preview_of
        return self.cells.issuperset(job.cells) and (not part or (part.mode is job.mode and _holds(part.box, job.box)))

    def is_near_edge(self, line: Sequence[Point]) -> bool:
        if self.is_narrow:
            return True
        spaced = [line[0]]
        for point in line:
            if point.distance_to(spaced[-1]) >= EDGE_M / 2:
                spaced.append(point)
        is_in_box = not self.preview_of or _holds(self.preview_of.box, _box_around(line, EDGE_M))
        return not (is_in_box and all(self.cells.issuperset(cells_around(point, EDGE_M)) for point in spaced))


class Corridors:
    def __init__(self, cache: CellCache, fetcher: CellFetcher) -> None:
        self._cache, self._fetcher = cache, fetcher
        self._open: LRUCache[str, Corridor] = LRUCache(_MAX_OPEN)
        self._too_large = deque[str](maxlen=_REFUSALS_REMEMBERED)
        self._lock = threading.Lock()

    def widening(self, places: Sequence[Place], mode: Mode, reach_m: float = 0) -> Iterator[Corridor]:
        """Wider and wider corridors along the places, and at least `reach_m` around them. There is at least one."""
        points = [place.point for place in places]
        span_m = max((one.distance_to(other) for one, other in combinations(points, 2)), default=0)
        if span_m > MAX_TRIP_M:
            raise NotCovered(TripTooLong(MAX_TRIP_M // 1000))
        usual_m, corridor = max(_LEAST_MARGIN_M, _MARGIN_SHARE * span_m, reach_m), None
        for extra_m in _WIDENINGS_M:
            job = _job_for(points, usual_m + extra_m, mode)
            if not (corridor and corridor.serves(job)):
                if not (wider := self._provided(job, places[0])):
                    break
                yield (corridor := wider)
        if not corridor:
            if not (corridor := self._provided(_job_for(points, max(_LEAST_MARGIN_M, usual_m / 4), mode), places[0])):
                raise NotCovered(TooManyStreets(places[0].label))
            yield corridor._replace(is_narrow=True)

    def close(self) -> None:
        with self._lock:
            self._open.clear()

    def _provided(self, job: GraphJob, place: Place) -> Corridor | None:
        """None if it is too large."""
        if len(job.cells) > MAX_CELLS or job.entry in self._too_large:
            return self._open_one(job)
        try:
            return self._open_one(job) or self._kept_one(job) or self._fetched(job, place)
        except NotCovered as error:
            if not isinstance(error.__cause__, DownloadTooLarge):
                raise
        self._too_large.append(job.entry)
        return None

    def _open_one(self, job: GraphJob) -> Corridor | None:
        """The widest that serves, so that a trip gets the same route as long as no new area is fetched."""
        with self._lock:
            for name, one in list(self._open.items()):
                if one.preview_of and self._cache.is_fresh(one.preview_of.entry):
                    del self._open[name]
                    self._cache.discard(name)
            serving = [
                (not one.preview_of, len(one.cells), name) for name, one in self._open.items() if one.serves(job)
            ]
            if not serving:
                return None
            self._cache.touch(name := max(serving)[-1])
            return self._open[name]

    def _kept_one(self, job: GraphJob) -> Corridor | None:
        names = filter(self._cache.is_fresh, self._cache.names(GRAPH_PREFIX))
        return next(
            filter(None, (self._opened(name) for name in names if self._cells_of(name).issuperset(job.cells))), None
        )

    def _fetched(self, job: GraphJob, place: Place) -> Corridor:
        try:
            if allowance := current_allowance():
                self._fetcher.fetch(job, place, allowance, lambda: self._cache.is_fresh(job.preview))
        except NotCovered:
            if old := self._opened(job.entry):  # Old data is better than none.
                return old
            raise
        if corridor := self._opened(job.entry) or self._opened(job.preview, job):
            return corridor
        raise NotCovered(AreaNotKept(place.label))

    def _cells_of(self, name: str) -> frozenset[Cell]:
        with suppress(OSError, ValueError, TypeError):
            return frozenset(map(Cell._make, orjson.loads((self._cache.root / name / CELLS_FILE).read_bytes())))
        return frozenset()

    def _opened(self, name: str, preview_of: GraphJob | None = None) -> Corridor | None:
        if not (folder := self._cache.verified(name)):
            return None
        cells = self._cells_of(name)
        shape = shape_of(cells)
        if preview_of:
            south, west, north, east = preview_of.box
            shape = shapely.clip_by_rect(shape, west, south, east, north)
        corridor = Corridor(
            LocalStreets(folder, (preview_of.mode,) if preview_of else MODES), cells, preview_of, Coverage(shape)
        )
        with self._lock:
            self._open[name] = corridor
        return corridor


def _job_for(points: Sequence[Point], margin_m: float, mode: Mode) -> GraphJob:
    return GraphJob(_cells_for(points, margin_m), mode, _box_around(points, margin_m + _DETOUR_M[mode]))


def _cells_for(points: Sequence[Point], margin_m: float) -> tuple[Cell, ...]:
    """Along the line between every two points, since a matrix or a new order of stops may join any two."""
    distinct = list({Cell.at(point): point for point in points}.values())
    lines = [*([point] for point in points), *combinations(distinct, 2)]
    return tuple(sorted(frozenset().union(*(cells_along(line, margin_m) for line in lines))))


def _box_around(points: Sequence[Point], margin_m: float) -> Box:
    lats, lngs = [point.lat for point in points], [point.lng for point in points]
    low, high = Box.around(Point(min(lats), min(lngs)), margin_m), Box.around(Point(max(lats), max(lngs)), margin_m)
    return Box(low.south, low.west, high.north, high.east)


def _holds(outer: Box, inner: Box) -> bool:
    return all(map(outer.holds, inner.corners))
