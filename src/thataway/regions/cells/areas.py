"""The fetched areas of one process."""

from collections.abc import Callable, Sequence

from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.places.index.reader import PlaceIndex
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.corridors import Corridors
from thataway.regions.cells.fetcher import CellFetcher
from thataway.regions.cells.indexes import CellIndexes


class FetchedAreas:
    def __init__(self, settings: Settings, store: Store, regions: Callable[[], Sequence[PlaceIndex]]) -> None:
        cache = CellCache(settings)
        self.fetcher = CellFetcher(settings, store, cache)
        self.places = CellIndexes(cache, self.fetcher, regions)
        self.corridors = Corridors(cache, self.fetcher)

    def close(self) -> None:
        self.fetcher.close()
        self.places.close()
        self.corridors.close()
