"""Fetches Wikidata's items by grid cell in the background, and lends them to the search.

Wikimedia asks for a contact, one request at a time, and a pause when it says so. Nothing here makes a call wait.
"""

import logging
import queue
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence

import orjson
from cachetools import TTLCache

from thataway.core.errors import ThatawayError
from thataway.core.geo import Box, Point
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.pacing import retry_after_s
from thataway.core.settings import Settings
from thataway.core.state import Shelf, Store
from thataway.links.pins import Pin
from thataway.places.folding import fold
from thataway.places.index.reader import PlaceIndex
from thataway.places.record import Record
from thataway.places.source import Wanted
from thataway.places.sources.wikidata import client
from thataway.places.sources.wikidata.items import SAME_PLACE_M, AreaItems, Item
from thataway.places.terms import keys_of
from thataway.regions.cells.grid import Cell, cells_around

_CELLS, _CIDS, _PAUSES = Shelf("wikidata", 300), Shelf("wikidata-cids", 100_000), Shelf("wikidata-pauses", 1_000)
_EVERY_CELL = "all"
_KEPT_S, _AFTER_FAILURE_S, _AFTER_REFUSAL_S, _FOUND_MISSING_S = 90 * 86_400, 6 * 3600, 600, 30
_CELLS_IN_MEMORY, _MOST_WAITING, _NAMESAKES_TRIED = 32, 16, 8
_NAMES_SOUGHT_WITHIN_M, _LINKED_WITHIN_M = 15_000, 2_000
_REFUSALS = frozenset({403, 429, 503})
_NO_ITEMS = AreaItems(())

_log = logging.getLogger(__name__)


class WikidataCells:
    """A `NameSource`. It may be used from many threads."""

    def __init__(
        self, settings: Settings, http: Http, store: Store, indexes: Callable[[], Sequence[PlaceIndex]]
    ) -> None:
        self._settings, self._http, self._store, self._indexes = settings, http, store, indexes
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._loaded: TTLCache[Cell, AreaItems] = TTLCache(_CELLS_IN_MEMORY, _KEPT_S)
        self._missing: TTLCache[Cell, bool] = TTLCache(_CELLS.max_entries, _FOUND_MISSING_S)
        self._waiting = queue.Queue[Cell](_MOST_WAITING)
        self._is_fetching = False

    def indexes(self) -> Sequence[PlaceIndex]:
        """The place indexes, with their records enriched."""
        indexes = self._indexes()
        for index in indexes:
            index.enrich = self._enriched
        return indexes

    def named(self, name: str, box: Box | None) -> list[Record]:
        """The records that Wikidata knows by this name."""
        keys, cells = keys_of(fold(name)), cells_around(box.centre, _NAMES_SOUGHT_WITHIN_M) if box else ()
        items = {item.id: item for area in map(self._items, cells) for key in keys for item in area.by_key.get(key, ())}
        return [record for item in items.values() for record in self._records_of(item)]

    def by_id(self, place_id: PlaceId) -> None:
        """Its records are those of the indexes, so it has no IDs of its own."""

    def pin_of(self, cid: int) -> Pin | None:
        """The place with a Google CID, if a cell that was fetched has it."""
        stored = self._store.get(_CIDS, str(cid))
        if stored is None:
            return None
        item = Item(*orjson.loads(stored))
        record = next(self._records_of(item), None)
        return Pin(record.point, item.name, str(record.id)) if record else Pin(item.point, item.name)

    def want(self, point: Point) -> None:
        """Starts to fetch the cell of a position, if map data covers it and it is not stored yet."""
        cell = Cell.at(point)
        if self._items(cell) is not _NO_ITEMS or not any(index.coverage.holds(point) for index in self._indexes()):
            return
        with self._lock:
            if not self._waiting.full() and cell not in self._waiting.queue:
                self._waiting.put(cell)
            if not self._is_fetching:
                self._is_fetching = True
                threading.Thread(target=self._fetch_waiting, name="wikidata", daemon=True).start()

    def wait(self) -> None:
        """Returns once no cell is waiting or being fetched."""
        self._waiting.join()

    def close(self) -> None:
        self._closed.set()

    def _enriched(self, record: Record) -> Record:
        return self._items(Cell.at(record.point)).enriched(record)

    def _records_of(self, item: Item) -> Iterator[Record]:
        wanted, box = Wanted(keys=item.keys), Box.around(item.point, _LINKED_WITHIN_M + SAME_PLACE_M)
        for index in self.indexes() if wanted.keys else ():
            records = (hit.load() for hit in index.find(wanted, box, _NAMESAKES_TRIED))
            yield from (record for record in records if record.tags.get("wikidata") == item.id)

    def _items(self, cell: Cell) -> AreaItems:
        with self._lock:
            if (known := self._loaded.get(cell)) or cell in self._missing:
                return known or _NO_ITEMS
        stored = self._store.get(_CELLS, str(cell))
        with self._lock:
            if stored is None:
                self._missing[cell] = True
                return _NO_ITEMS
            items = self._loaded[cell] = AreaItems(Item(*row) for row in orjson.loads(zlib.decompress(stored)))
            return items

    def _fetch_waiting(self) -> None:
        while True:
            with self._lock:
                if self._waiting.empty():
                    self._is_fetching = False
                    return
                cell = self._waiting.get()
            try:
                self._fetch(cell)
            except ThatawayError as error:
                _log.warning("%s", error)
                self._store.put(_PAUSES, str(cell), b"1", _AFTER_FAILURE_S)
            finally:
                self._waiting.task_done()

    def _fetch(self, cell: Cell) -> None:
        store, key = self._store, str(cell)
        # The workers of a server share this turn. It lasts as long as a request may.
        while self._is_due(key) and (wait_s := store.spend("wikidata", 1, client.TURN_S)):
            self._closed.wait(wait_s)
        if not self._is_due(key):
            return
        reply = client.ask(client.query_for(cell.box), self._settings, self._http)
        if reply.status in _REFUSALS:
            store.put(_PAUSES, _EVERY_CELL, b"1", retry_after_s(reply, _AFTER_REFUSAL_S))
            return
        items = client.items_in(reply)
        for item in (item for item in items if item.cid):
            store.put(_CIDS, item.cid, orjson.dumps(tuple(item)), _KEPT_S)
        store.put(_CELLS, key, zlib.compress(orjson.dumps([tuple(item) for item in items])), _KEPT_S)
        area = AreaItems(items)
        _ = area.by_key  # Worked out here rather than in a call.
        with self._lock:
            self._loaded[cell] = area

    def _is_due(self, key: str) -> bool:
        blocks = ((_PAUSES, _EVERY_CELL), (_PAUSES, key), (_CELLS, key))
        return not self._closed.is_set() and all(self._store.get(shelf, name) is None for shelf, name in blocks)
