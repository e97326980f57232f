"""Gets the Overture places that are merged into a region, as a file to keep with its sources."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.geo import Box
from thataway.core.progress import Progress
from thataway.places.sources.overture.features import PLACE_COLUMNS, open_places
from thataway.regions.acquire.overture import notices
from thataway.regions.acquire.overture.client import OvertureClient, RowQuery
from thataway.regions.acquire.overture.parquet import joined

MAX_DOWNLOAD_BYTES = 300 * 10**6
"""The rows are held in memory. This is roughly two million places."""
MIN_PLACES_KEPT = 0.6

_STAGE = "Downloading Overture's places"
_GRID_DEGREES = 0.2
"""Boxes are widened to this grid, so that the host learns nothing finer than about 10 km."""
_ROWS_IN_A_GROUP = 20_000


def download_places(
    client: OvertureClient, area: BaseGeometry, kept: Sequence[Path], target: Path, max_bytes: float, progress: Progress
) -> Path:
    """Raises, and writes nothing, if the download fails or has far fewer places than the kept files."""
    boxes = list(dict.fromkeys(map(_widened, shapely.get_parts(area))))
    progress(_STAGE, 0)
    query = RowQuery("place", boxes, PLACE_COLUMNS, int(min(max_bytes, MAX_DOWNLOAD_BYTES)))
    rows = client.rows(query, partial(progress, _STAGE))
    progress(_STAGE, 1)
    new, old = _within(rows and open_places(rows), area), _within(_joined(kept), area)
    if len(new) < MIN_PLACES_KEPT * len(old):
        raise Unavailable(notices.FarFewerPlaces(len(new), len(old)))
    return _written(new, target)


def kept_places(kept: Sequence[Path], target: Path) -> Path | None:
    """One file with the places of all those."""
    if len(kept) < 2:
        return kept[0] if kept else None
    return _written(_joined(kept), target)


def _joined(files: Sequence[Path]) -> pa.Table:
    """Each place once."""
    if not (tables := [table for table in map(pq.read_table, files) if len(table)]):
        return pa.table({})
    rows = joined(tables)
    return rows.take(pc.index_in(pc.unique(rows["id"]), rows["id"]))


def _within(rows: pa.Table | None, area: BaseGeometry) -> pa.Table:
    if not rows:
        return pa.table({})
    lngs, lats = (pc.struct_field(rows["bbox"], edge).to_numpy() for edge in ("xmin", "ymin"))
    return rows.filter(shapely.intersects_xy(area, lngs, lats))


def _written(rows: pa.Table, target: Path) -> Path:
    pq.write_table(rows, target, row_group_size=_ROWS_IN_A_GROUP, compression="zstd")
    return target


def _widened(shape: BaseGeometry) -> Box:
    west, south, east, north = (edge / _GRID_DEGREES for edge in shape.bounds)
    return Box(
        *(_GRID_DEGREES * edge for edge in (math.floor(south), math.floor(west), math.ceil(north), math.ceil(east)))
    )
