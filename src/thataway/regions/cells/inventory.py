"""Lists the cells that have been fetched."""

from contextlib import suppress

import orjson

from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.grid import Cell
from thataway.regions.cells.jobs import CELLS_FILE, GRAPH_PREFIX, Layer


def cells_kept(cache: CellCache) -> set[Cell]:
    """Those whose places or streets are in the cache."""
    prefix = Layer.PLACES.prefix
    cells = {Cell(*map(int, name.removeprefix(prefix).split("_"))) for name in cache.names(prefix)}
    for name in cache.names(GRAPH_PREFIX):
        with suppress(OSError, orjson.JSONDecodeError):  # It was evicted just now, or is damaged.
            cells.update(map(Cell._make, orjson.loads((cache.root / name / CELLS_FILE).read_bytes())))
    return cells
