"""Turns the features of each tile into entries of the index, with help from other processes in a large map."""

import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from thataway.core.allocator import release_free_memory
from thataway.core.child import Child, lower_priority
from thataway.core.geo import Point
from thataway.core.ids import Origin
from thataway.core.place import Kind
from thataway.core.progress import Progress
from thataway.places.index.conflation import distinct, unmapped
from thataway.places.index.entrances import EntranceFinder, needs_entrances
from thataway.places.index.islands import outline_islands
from thataway.places.index.localities import Localities
from thataway.places.index.sites import site_kind, site_records, without_duplicates
from thataway.places.index.spill import Spill
from thataway.places.index.streets import postcode_records, street_records
from thataway.places.index.writer import IndexEntry, entry_of
from thataway.places.record import Record
from thataway.places.sources.osm.features import Address, Coast, Entrance, Site

_FEATURES_FOR_A_HELPER = 500_000
_MOST_HELPERS = 3
_BEGUN = ".begun"

type Tile = tuple[int, int]


@dataclass(slots=True)
class TiledMap:
    """Features lie in a spill under their tile and type. This is the little that every tile needs of the whole map."""

    tiles: list[Tile] = field(default_factory=list)
    towns: list[Record] = field(default_factory=list)
    terminals: list[Point] = field(default_factory=list)
    feature_count: int = 0


def entries_by_tile(tiled: TiledMap, spill: Spill, has_room: Callable[[], bool]) -> Generator[Iterable[IndexEntry]]:
    """In the order of the tiles. Helpers work from the other end. None is waited for, so a slow one does no harm."""
    wanted = min((os.cpu_count() or 1) - 1, _MOST_HELPERS, tiled.feature_count // _FEATURES_FOR_A_HELPER)
    localities = Localities(tiled.towns)
    with ExitStack() as helpers:
        for tile in tiled.tiles:
            if wanted and has_room():
                spill.flush()
                for share in (tiled.tiles[::-1][first::wanted] for first in range(wanted)):
                    helpers.callback(Child(f"{__name__}:_help", tiled, share, spill.path).kill)
                wanted = 0
            done = _file_of(tile, spill)
            done.with_suffix(_BEGUN).touch()
            yield pickle.loads(done.read_bytes()) if done.exists() else _entries(tile, tiled, spill, localities)


def _help(tiled: TiledMap, tiles: Sequence[Tile], spill_path: Path, _: Progress) -> None:
    lower_priority()
    localities = Localities(tiled.towns)
    # It stops where the parent has begun. A full disk is the parent's to report.
    with closing(Spill(spill_path)) as spill, suppress(OSError):
        for tile in tiles:
            begun = _file_of(tile, spill).with_suffix(_BEGUN)
            with begun.open("xb") as file:
                pickle.dump(list(_entries(tile, tiled, spill, localities)), file)
            begun.replace(_file_of(tile, spill))


def _file_of(tile: Tile, spill: Spill) -> Path:
    return spill.path.with_name("{}_{}.entries".format(*tile))


def _entries(tile: Tile, tiled: TiledMap, spill: Spill, localities: Localities) -> Iterator[IndexEntry]:
    release_free_memory()
    if records := _records(spill, tile, tiled.terminals):
        localities.assign(records)
    return map(entry_of, records)


def _records(spill: Spill, tile: Tile, terminals: Sequence[Point]) -> list[Record]:
    sites, addresses = [(site, site_kind(site)) for site in spill.items((tile, Site))], spill.items((tile, Address))
    quarters = [site for site, kind in sites if kind in (Kind.DISTRICT, Kind.TOWN)]
    streets = list(street_records([site for site, kind in sites if kind is Kind.STREET], addresses, quarters))
    postcodes = list(postcode_records(addresses))
    del addresses  # A city has several for each place.
    records = site_records([site for site, kind in sites if kind is not Kind.STREET])
    places = list(without_duplicates(record for record in records if record.id.origin is not Origin.OVERTURE))
    listed = unmapped([one for one in records if one.id.origin is Origin.OVERTURE], places)
    places += without_duplicates(distinct(listed))
    outline_islands(places, [coast.wkb for coast in spill.items((tile, Coast))])
    if large := list(filter(needs_entrances, places)):
        finder = EntranceFinder(spill.items((tile, Entrance)), streets)
        for record in large:
            record.entrances = finder.entrances_of(record, terminals)
    return [*places, *streets, *postcodes]
