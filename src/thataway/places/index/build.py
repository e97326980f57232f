"""Builds a region's place index. The extract is sorted into tiles on disk, and only one tile is in memory at a time."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path

import shapely

from thataway.core.allocator import rare_collections
from thataway.core.coverage import Coverage
from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.core.progress import Progress
from thataway.places.index.sites import site_kind, site_records
from thataway.places.index.spill import Spill
from thataway.places.index.tiles import Tile, TiledMap, entries_by_tile
from thataway.places.index.writer import IndexWriter
from thataway.places.sources.osm.features import Feature, FeatureReader, Site

STAGE = "Indexing places"
_TILE_DEGREES = 0.16
_SHARE_OF_READING = 0.35
_FEATURES_BETWEEN_REPORTS = 20_000
# Only an estimate, for the progress bar.
_BYTES_PER_FEATURE = 70

_TOWNS = (Kind.TOWN, Kind.STATE)


def build_index(
    extract: Path | None,
    coverage: Coverage,
    folder: Path,
    progress: Progress,
    more: Iterable[tuple[Point, Feature]] = (),
    has_room: Callable[[], bool] = lambda: False,
) -> None:
    """`more` are the features of other sources than the extract. Once `has_room`, other processes may help."""
    progress(STAGE, 0)
    with (
        rare_collections(),
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        closing(Spill(Path(scratch) / "spill")) as spill,
        closing(IndexWriter(folder)) as writer,
        closing(FeatureReader(extract, Path(scratch), spill).read()) if extract else nullcontext(()) as mapped,
    ):
        expected = extract.stat().st_size / _BYTES_PER_FEATURE if extract else math.inf
        tiled = _sort_into_tiles(chain(mapped, more), coverage, spill, expected, progress)
        with closing(entries_by_tile(tiled, spill, has_room)) as tiles:
            for done, entries in enumerate(tiles):
                progress(STAGE, _SHARE_OF_READING + (1 - _SHARE_OF_READING) * done / len(tiled.tiles))
                writer.add(entries)
        writer.finish()
    progress(STAGE, 1)


def _sort_into_tiles(
    features: Iterable[tuple[Point, Feature]], coverage: Coverage, spill: Spill, expected: float, progress: Progress
) -> TiledMap:
    tiled, sizes = TiledMap(), Counter[Tile]()
    for count, (point, feature) in enumerate(features):
        if count % _FEATURES_BETWEEN_REPORTS == 0:
            progress(STAGE, _SHARE_OF_READING * min(1, count / expected))
        tile = (math.floor(point.lat / _TILE_DEGREES), math.floor(point.lng / _TILE_DEGREES))
        sizes[tile] += 1
        spill.add((tile, type(feature)), feature)
        if isinstance(feature, Site):
            if feature.tags.get("aeroway") == "terminal":
                tiled.terminals.append(point)
            elif ("place" in feature.tags or "boundary" in feature.tags) and site_kind(feature) in _TOWNS:
                tiled.towns += site_records([feature])
    tiled.tiles, tiled.feature_count = sorted(tile for tile in sizes if _borders_on(tile, coverage)), sizes.total()
    return tiled


def _borders_on(tile: Tile, coverage: Coverage) -> bool:
    """Extracts hold stray objects from far away, such as the label of a neighbouring country."""
    row, column = tile
    west, south, east, north = (edge * _TILE_DEGREES for edge in (column - 1, row - 1, column + 2, row + 2))
    return bool(coverage.shape.intersects(shapely.box(west, south, east, north)))
