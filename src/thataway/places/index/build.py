"""Builds a region's place index. The extract is sorted into tiles on disk, and only one tile is in memory at a time."""

import gc
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import shapely

from thataway.core.coverage import Coverage
from thataway.core.geo import Point
from thataway.core.ids import Origin
from thataway.core.place import Kind
from thataway.core.progress import Progress
from thataway.places.index.conflation import distinct, unmapped
from thataway.places.index.entrances import EntranceFinder, needs_entrances
from thataway.places.index.islands import outline_islands
from thataway.places.index.localities import Localities
from thataway.places.index.sites import site_record, without_duplicates
from thataway.places.index.spill import Spill
from thataway.places.index.streets import postcode_records, street_records
from thataway.places.index.writer import IndexWriter
from thataway.places.record import Record
from thataway.places.sources.osm.features import Address, Coast, Entrance, Feature, FeatureReader, Site
from thataway.places.sources.osm.tagging import kind_of

_STAGE = "Indexing places"
_TILE_DEGREES = 0.16
_SHARE_OF_READING = 0.5
_FEATURES_BETWEEN_REPORTS = 20_000
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000
# Only an estimate, for the progress bar.
_BYTES_PER_FEATURE = 70

_TOWNS = (Kind.TOWN, Kind.STATE)

type _Tile = tuple[int, int]


@dataclass(slots=True)
class _Inventory:
    """The little that every tile needs to know about the whole map."""

    tiles: set[_Tile] = field(default_factory=set)
    towns: list[Record] = field(default_factory=list)
    terminals: list[Point] = field(default_factory=list)


def build_index(
    extract: Path | None,
    coverage: Coverage,
    folder: Path,
    progress: Progress,
    more: Iterable[tuple[Point, Feature]] = (),
) -> None:
    """`more` are the features of other sources than the extract."""
    progress(_STAGE, 0)
    with (
        _rare_collections(),
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        closing(Spill(Path(scratch) / "spill")) as spill,
        closing(IndexWriter(folder)) as writer,
        closing(FeatureReader(extract, Path(scratch), spill).read()) if extract else nullcontext(()) as mapped,
    ):
        expected = extract.stat().st_size / _BYTES_PER_FEATURE if extract else math.inf
        inventory = _sort_into_tiles(chain(mapped, more), spill, expected, progress)
        localities = Localities(inventory.towns)
        tiles = sorted(tile for tile in inventory.tiles if _borders_on(tile, coverage))
        for done, tile in enumerate(tiles):
            progress(_STAGE, _SHARE_OF_READING + (1 - _SHARE_OF_READING) * done / len(tiles))
            if records := _records(spill.items(tile), inventory.terminals):
                localities.assign(records)
                for record in records:
                    writer.add(record)
        writer.finish()
    progress(_STAGE, 1)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A build makes millions of tuples and no cycles. Searching them for cycles would take a tenth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _sort_into_tiles(
    features: Iterable[tuple[Point, Feature]], spill: Spill, expected: float, progress: Progress
) -> _Inventory:
    inventory = _Inventory()
    for count, (point, feature) in enumerate(features):
        if count % _FEATURES_BETWEEN_REPORTS == 0:
            progress(_STAGE, _SHARE_OF_READING * min(1, count / expected))
        tile = (math.floor(point.lat / _TILE_DEGREES), math.floor(point.lng / _TILE_DEGREES))
        inventory.tiles.add(tile)
        spill.add(tile, feature)
        if isinstance(feature, Site):
            if feature.tags.get("aeroway") == "terminal":
                inventory.terminals.append(point)
            elif ("place" in feature.tags or "boundary" in feature.tags) and (kind := _kind(feature)) in _TOWNS:
                inventory.towns.append(site_record(feature, kind))
    return inventory


def _borders_on(tile: _Tile, coverage: Coverage) -> bool:
    """Extracts hold stray objects from far away, such as the label of a neighbouring country."""
    row, column = tile
    west, south, east, north = (edge * _TILE_DEGREES for edge in (column - 1, row - 1, column + 2, row + 2))
    return bool(coverage.shape.intersects(shapely.box(west, south, east, north)))


def _kind(site: Site) -> Kind:
    return kind_of(site.tags, is_node=not site.wkb)


def _records(features: Sequence[Feature], terminals: Sequence[Point]) -> list[Record]:
    sites = [(feature, _kind(feature)) for feature in features if isinstance(feature, Site)]
    addresses = [feature for feature in features if isinstance(feature, Address)]
    quarters = [site for site, kind in sites if kind in (Kind.DISTRICT, Kind.TOWN)]
    streets = list(street_records([site for site, kind in sites if kind is Kind.STREET], addresses, quarters))
    records = [site_record(site, kind) for site, kind in sites if kind is not Kind.STREET]
    places = list(without_duplicates(record for record in records if record.id.origin is not Origin.OVERTURE))
    listed = unmapped([one for one in records if one.id.origin is Origin.OVERTURE], places)
    places += without_duplicates(distinct(listed))
    outline_islands(places, [feature.wkb for feature in features if isinstance(feature, Coast)])
    if large := list(filter(needs_entrances, places)):
        finder = EntranceFinder([feature for feature in features if isinstance(feature, Entrance)], streets)
        for record in large:
            record.entrances = finder.entrances_of(record, terminals)
    return [*places, *streets, *postcode_records(addresses)]
