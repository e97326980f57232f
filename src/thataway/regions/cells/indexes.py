"""The place indexes of cells that this process has open, and the steps by which a search gets more of them."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import override

import shapely
from cachetools import LRUCache
from shapely.geometry.base import BaseGeometry

from thataway.core.allowance import current_allowance
from thataway.core.coverage import Coverage
from thataway.core.errors import NotCovered
from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.places.index.reader import PlaceIndex
from thataway.places.shapes import box_of, point_of
from thataway.places.source import AreaNeed, Hit, PlaceSource
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.fetcher import CellFetcher
from thataway.regions.cells.grid import Cell, cells_around, shape_of
from thataway.regions.cells.jobs import IndexJob, Layer
from thataway.regions.cells.notices import AreaNotKept, OnlyMiddleSearched, StillIndexing

NAME = "areas fetched on demand"
NEAR_M = 1_000
MAX_CELLS = 9
"""A name is sought in at most this many cells of a town, the nearest to its centre."""
MAX_CELLS_OF_A_SHAPE = 48
MAX_OPEN = 96


class _CellIndex(PlaceIndex):
    """It gives no place that lies in an installed region, which knows that area better."""

    def __init__(self, folder: Path, cells: Sequence[Cell], regions: Callable[[], Sequence[PlaceIndex]]) -> None:
        super().__init__(folder, Coverage(shape_of(cells)), NAME)
        self.cells = cells
        self._regions = regions

    @override
    def _hits(self, numbers: Iterable[int]) -> list[Hit]:
        hits = super()._hits(numbers)
        for region in self._regions():
            if hits and region.coverage.shape.intersects(self.coverage.shape):
                lats, lngs = zip(*(hit.point for hit in hits), strict=True)
                are_inside = shapely.intersects_xy(region.coverage.shape, lngs, lats)
                hits = [hit for hit, is_inside in zip(hits, are_inside, strict=True) if not is_inside]
        return hits


class CellIndexes:
    """An `AreaSource`."""

    def __init__(self, cache: CellCache, fetcher: CellFetcher, regions: Callable[[], Sequence[PlaceIndex]]) -> None:
        self._cache, self._fetcher, self._regions = cache, fetcher, regions
        self._open: LRUCache[str, _CellIndex] = LRUCache(MAX_OPEN)
        self._previews: dict[str, IndexJob] = {}
        self._lock = threading.RLock()
        self._listed: Sequence[PlaceIndex] = ()

    def indexes(self) -> Sequence[PlaceIndex]:
        """The installed regions', then the open cells'."""
        return [*self._regions(), *self._listed]

    def close(self) -> None:
        with self._lock:
            self._open.clear()
            self._listed = ()

    def open_for(self, place_id: PlaceId) -> bool:
        if place_id.origin not in (Origin.OVERTURE, Origin.OVERTURE_STREET):
            return False
        cell = Cell.at(place_id.point)
        return any([self._opened(layer.entry(cell), [cell]) for layer in Layer])  # noqa: C419 - open them all

    def is_region(self, source: PlaceSource) -> bool:
        return not isinstance(source, _CellIndex)

    def is_in_region(self, point: Point) -> bool:
        return any(region.coverage.holds(point) for region in self._regions())

    def steps(self, need: AreaNeed) -> Iterator[Notice | None]:
        """Makes more and more data available. After each step it gives the caveat of an answer from that much."""
        point = need.place.point
        near = () if self.is_in_region(point) else cells_around(point, NEAR_M)
        for layers in [(Layer.PLACES,), tuple(Layer)][need.is_address :] if near else ():
            yield self._provide(IndexJob(near, layers, point, need.text), need.place)
        if need.radius_m > NEAR_M:
            wide = self._uncovered(cells_around(point, need.radius_m)[:MAX_CELLS])
            if not set(wide) <= set(near):
                yield self._provide(IndexJob(wide, tuple(Layer), point, need.text), need.place)

    def provide_within(self, shape: BaseGeometry, text: str) -> Notice | None:
        """Makes the places in a shape available, unless a region holds its middle."""
        middle = point_of(shape)
        if self.is_in_region(middle):
            return None
        around = cells_around(middle, max(map(middle.distance_to, box_of(shape).corners)))
        cells = self._uncovered([cell for cell in around if shape.intersects(shape_of([cell]))])
        place = Place.at(middle)
        caveat = self._provide(IndexJob(cells[:MAX_CELLS_OF_A_SHAPE], (Layer.PLACES,), middle, text), place)
        return OnlyMiddleSearched() if len(cells) > MAX_CELLS_OF_A_SHAPE else caveat

    def _uncovered(self, cells: Sequence[Cell]) -> tuple[Cell, ...]:
        shapes = [region.coverage.shape for region in self._regions()]
        return tuple(cell for cell in cells if not any(shape.covers(shape_of([cell])) for shape in shapes))

    def _provide(self, job: IndexJob, place: Place) -> Notice | None:
        with self._lock:
            if all(self._open.get(name) for name in job.entries) and not self._previews:
                return None
        if (allowance := current_allowance()) and not self._is_whole(job):
            try:
                self._fetcher.fetch(
                    job, place, allowance, lambda: self._is_whole(job) or self._cache.is_fresh(job.preview)
                )
            except NotCovered:
                if not self._open_whole(job):  # Old data is better than none.
                    raise
        if self._open_whole(job):
            return None
        with self._lock:
            if not self._opened(job.preview, job.cells):
                raise NotCovered(AreaNotKept(place.label))
            self._previews[job.preview] = job
        return StillIndexing(place.label)

    def _is_whole(self, job: IndexJob) -> bool:
        return all(name in self._open or self._cache.is_fresh(name) for name in job.entries)

    def _open_whole(self, job: IndexJob) -> bool:
        """Opens all the job's indexes in place of the previews that they make needless, if all are there."""
        if not all(name in self._open or self._cache.touch(name) for name in job.entries):
            return False
        with self._lock:
            opened = [self._opened(layer.entry(cell), [cell]) for layer in job.layers for cell in job.cells]
            for name, previewed in list(self._previews.items()):
                if all(entry in self._open for entry in previewed.entries):
                    del self._previews[name]
                    self._open.pop(name, None)
                    self._listed = list(self._open.values())
                    self._cache.discard(name)
        return all(opened)

    def _opened(self, name: str, cells: Sequence[Cell]) -> bool:
        with self._lock:
            if self._open.get(name) is None and (folder := self._cache.verified(name)):
                self._open[name] = _CellIndex(folder, cells, self._regions)
                self._listed = list(self._open.values())
            return name in self._open
