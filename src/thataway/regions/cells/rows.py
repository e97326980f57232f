"""Overture's rows for cells: from the cache where they are kept, else downloaded once for all who ask."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from thataway.core.errors import FailedPrecondition
from thataway.core.http import Http
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.places.sources.overture.features import ADDRESS_COLUMNS, PLACE_COLUMNS
from thataway.regions.acquire.estimates import require_space
from thataway.regions.acquire.overture.client import Advance, OvertureClient, RowQuery
from thataway.regions.acquire.overture.parquet import joined, rows_meeting
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.grid import Cell
from thataway.regions.cells.jobs import rows_entry
from thataway.regions.cells.notices import CacheNotWritable
from thataway.routes.streets.ways.overture import SEGMENT_COLUMNS

MAX_DOWNLOAD_BYTES = 300 * 10**6
"""For one type of row in one job."""

_FILE = "rows.parquet"


class RowType(NamedTuple):
    name: str
    columns: Sequence[str]
    stage: str


PLACES = RowType("place", PLACE_COLUMNS, "Downloading places")
ADDRESSES = RowType("address", ADDRESS_COLUMNS, "Downloading addresses")
SEGMENTS = RowType("segment", SEGMENT_COLUMNS, "Downloading streets")


class CellRows:
    def __init__(self, cache: CellCache, overture: OvertureClient, progress: Progress) -> None:
        self._cache, self._overture, self._progress = cache, overture, progress

    def of(self, type: RowType, cells: Sequence[Cell], advance: Advance | None = None) -> dict[Cell, pa.Table]:
        """A cell with no rows is left out. A segment that crosses a border is in both cells."""
        names = {cell: rows_entry(type.name, cell) for cell in sorted(cells)}
        tables: dict[Cell, pa.Table | None] = {}
        with ExitStack() as locks:
            for cell, name in names.items():  # In one order, so that two jobs cannot wait for each other.
                locks.enter_context(self._cache.lock(name))
                if self._cache.is_fresh(name) and (folder := self._cache.verified(name)):
                    tables[cell] = pq.ParquetFile(folder / _FILE).read() if (folder / _FILE).exists() else None
            if missing := [cell for cell in names if cell not in tables]:
                require_space(self._cache.root, MAX_DOWNLOAD_BYTES)
                boxes, report = [cell.box for cell in missing], partial(self._progress, type.stage)
                report(0)
                query = RowQuery(type.name, boxes, type.columns, MAX_DOWNLOAD_BYTES)
                rows = self._overture.rows(query, report, advance and _with_kept(advance, tables.values()))
                for cell in missing:
                    tables[cell] = rows and rows_meeting(rows, [cell.box])
                    with self._cache.making(names[cell]) as folder:
                        if tables[cell]:
                            pq.write_table(tables[cell], folder / _FILE, compression="zstd")
        return {cell: table for cell, table in tables.items() if table}


def _with_kept(advance: Advance, kept: Iterable[pa.Table | None]) -> Advance:
    def use(downloaded: pa.Table | None) -> None:
        tables = [table for table in (*kept, downloaded) if table]
        advance.use(joined(tables) if tables else None)

    return advance._replace(use=use)


@contextmanager
def open_rows(
    settings: Settings, progress: Progress, prepare: Callable[[], object]
) -> Iterator[tuple[CellCache, CellRows]]:
    """For the length of one job. Room is made first, since a job may be killed before its end.

    `prepare` loads what the build will need, while a long download leaves the processor idle.
    """
    cache, has_prepared = CellCache(settings), threading.Lock()

    def report(stage: str, done: float) -> None:
        if 0 < done < 1 and has_prepared.acquire(blocking=False):
            threading.Thread(target=prepare, daemon=True).start()
        progress(stage, done)

    try:
        with closing(Http(settings)) as http:
            cache.evict()
            yield cache, CellRows(cache, OvertureClient(settings, http, cache.root / ".overture"), report)
            cache.evict()
    except OSError as error:
        raise FailedPrecondition(CacheNotWritable(cache.root, error.strerror or "")) from None
