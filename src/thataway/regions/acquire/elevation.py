"""Downloads the heights under a region from Terrain Tiles."""

import gzip
import io
import math
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import httpx2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.core.notices import Notice
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions.acquire.estimates import Estimate
from thataway.regions.acquire.notices import DownloadLimitReached
from thataway.regions.build.terrain import TileWindow, windows_of
from thataway.routes.arrays import Array

TERRAIN_TILES_URL = "https://elevation-tiles-prod.s3.us-east-1.amazonaws.com/skadi"
MOST_TILES = 250

_STAGE = "Downloading elevation"
_SIDES = {2 * side * side: side for side in (1201, 3601)}
_LARGEST_DOWNLOAD_BYTES = max(_SIDES)
_TIMEOUT_S = 300
_MISSING = (httpx2.codes.NOT_FOUND, httpx2.codes.FORBIDDEN)
"""S3 says "forbidden" for a missing file in a bucket that may not be listed."""


class HillsUnknown(Notice):
    is_partly: bool
    cause: Notice
    for_model = "Walking and cycling times assume flat ground{where}, until an update gets its elevation. {cause}"

    @property
    def where(self) -> str:
        return " in part of the region" if self.is_partly else ""


class BadTile(Notice):
    tile: str
    for_model = "The elevation server has no readable tile {tile}."


class TooManyTiles(Notice):
    count: int
    most: int
    for_model = "The region spans {count} elevation tiles, and at most {most} are fetched. Add it in smaller parts."


class FetchedTerrain(NamedTuple):
    path: Path | None
    """None if there are no heights at all."""
    warnings: Sequence[Notice] = ()
    received_bytes: int = 0


def cost_of_terrain(settings: Settings, http: Http, boundaries: Sequence[str | None]) -> Estimate:
    """For maps with these boundaries, as WKT. A map whose boundary is not known yet counts as one tile."""
    if not (settings.elevation and http.permits(_service(settings))):
        return Estimate()
    known = [shapely.from_wkt(boundary) for boundary in boundaries if boundary]
    windows = windows_of(shapely.union_all(known)) if known else []
    if len(windows) > MOST_TILES:
        return Estimate()
    tiles = len(windows) + len(boundaries) - len(known)
    return Estimate.of_terrain(tiles, sum(window.share_of_tile for window in windows))


def fetch_terrain(
    settings: Settings,
    http: Http,
    coverage: BaseGeometry,
    kept: Sequence[Path],
    target: Path,
    progress: Progress,
    max_bytes: float = math.inf,
) -> FetchedTerrain:
    """Fetches only what the `kept` files lack. If nothing is new, the path is the first of those."""
    windows = windows_of(coverage)
    cause: Notice | None = None
    if len(windows) > MOST_TILES and settings.elevation:
        cause = TooManyTiles(len(windows), MOST_TILES)
    may_fetch, fetched, received = settings.elevation and not cause, 0, 0
    with ExitStack() as files:
        stores = [files.enter_context(zipfile.ZipFile(path)) for path in kept]
        owners = {entry: store for store in stores for entry in store.namelist()}
        if stores and {window.entry for window in windows} <= set(stores[0].namelist()):
            return FetchedTerrain(kept[0])
        archive = files.enter_context(zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=3))
        for done, window in enumerate(windows):
            if may_fetch and window.entry not in owners:
                progress(_STAGE, done / len(windows))
                try:
                    if max_bytes - received < _LARGEST_DOWNLOAD_BYTES:
                        raise Unavailable(DownloadLimitReached())
                    content = _download(settings, http, window)
                    tile, received = _tile(content), received + len(content)
                except Unavailable as error:  # The other tiles would fail too, each after its own wait.
                    tile, cause, may_fetch = None, error.notice, False
                if tile is None:
                    cause = cause or BadTile(window.tile)
                    continue
                with archive.open(window.entry, "w") as file:
                    np.save(file, window.cut_from(tile).astype("<i2"))
                fetched += 1
        # A window that was cut for another coverage still serves, if the right one could not be had.
        tiles = {TileWindow.stored_as(entry).tile for entry in archive.namelist()}
        wanted = {window.tile for window in windows} - tiles
        for entry, store in owners.items():
            if TileWindow.stored_as(entry).tile in wanted:
                archive.writestr(entry, store.read(entry))
        is_empty = not archive.namelist()
    if fetched or cause:
        progress(_STAGE, 1)
    path = None if is_empty else target if fetched or len(kept) > 1 else kept[0]
    return FetchedTerrain(path, [HillsUnknown(not is_empty, cause)] if cause else [], received)


def _service(settings: Settings) -> Service:
    return Service("The elevation server", user_set=bool(settings.elevation_url))


def _download(settings: Settings, http: Http, window: TileWindow) -> bytes:
    """Empty if the tile is missing."""
    url = f"{settings.elevation_url or TERRAIN_TILES_URL}/{window.tile[:3]}/{window.tile}.hgt.gz"
    reply = http.fetch(_service(settings), url, timeout_s=_TIMEOUT_S, max_bytes=2 * max(_SIDES))
    return b"" if reply.status in _MISSING else reply.checked().body


def _tile(content: bytes) -> Array | None:
    """None if it is malformed."""
    try:
        # A server that marks the file as gzip-encoded has had it unpacked already.
        content = (
            content if len(content) in _SIDES else gzip.GzipFile(fileobj=io.BytesIO(content)).read(max(_SIDES) + 1)
        )
    except (OSError, EOFError, zlib.error):
        return None
    return np.frombuffer(content, ">i2").reshape(-1, side) if (side := _SIDES.get(len(content))) else None
