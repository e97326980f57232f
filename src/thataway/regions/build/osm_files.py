"""Opens OpenStreetMap files, and tells what state they are in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import osmium
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument

_FORMAT_BY_START = {b"\x1f\x8b": "osm.gz", b"BZ": "osm.bz2", b"\x00\x00": "pbf"}
_TYPE_ORDER = {osmium.osm.Node: 0, osmium.osm.Way: 1, osmium.osm.Relation: 2}
_OBJECTS = osmium.osm.NODE | osmium.osm.WAY | osmium.osm.RELATION
_LOCATIONS_IN_MEMORY_UP_TO_BYTES = 200 * 2**20
_CHECKED_WHOLE_UP_TO_BYTES = 20 * 2**20
"""A header may wrongly claim an order. In a large file the tagged objects are sample enough to tell."""
_BEFORE_OPENSTREETMAP = datetime(2004, 1, 1, tzinfo=UTC)
# A PBF file that ends between two blocks is well formed. Ways come after the nodes, of which a block holds this many.
_NODES_IN_A_BLOCK = 8000


class OsmFile(NamedTuple):
    path: Path
    label: str
    """What the user calls it."""

    @property
    def format(self) -> str:
        with self.path.open("rb") as file:
            return _FORMAT_BY_START.get(file.read(2), "osm")

    @property
    def file(self) -> osmium.io.File:
        return osmium.io.File(self.path, self.format)

    def objects(self, kinds: osmium.osm.osm_entity_bits = _OBJECTS) -> osmium.FileProcessor:
        return osmium.FileProcessor(self.file, kinds)

    def located(self, scratch: Path) -> osmium.FileProcessor:
        """Its nodes, and its ways with their positions. A large file's positions are kept in the scratch folder."""
        is_small = self.path.stat().st_size <= _LOCATIONS_IN_MEMORY_UP_TO_BYTES
        store = "flex_mem" if is_small else f"sparse_file_array,{scratch / 'locations'}"
        return self.objects(osmium.osm.NODE | osmium.osm.WAY).with_locations(store)


class FileState(NamedTuple):
    is_sorted: bool
    has_negative_ids: bool
    data_date: date | None
    stated_box: BaseGeometry | None


def order_of(entity: osmium.osm.Node | osmium.osm.Way | osmium.osm.Relation) -> tuple[int, int]:
    return _TYPE_ORDER[type(entity)], entity.id


def examine(source: OsmFile) -> FileState:
    """Reads the whole file, so that a cut or wrong one is refused before anything is built on it."""
    if not source.path.stat().st_size:
        raise InvalidArgument(f"{source.label} is empty. Download or export it again.")
    with _explaining_failures(source):
        objects = source.objects()
        header = objects.header
        if header.has_multiple_object_versions:
            raise InvalidArgument(f"{source.label} holds history or changes. Use an extract of the current map.")
        if header.get("sorting") == "Type_then_ID" and source.path.stat().st_size > _CHECKED_WHOLE_UP_TO_BYTES:
            objects.with_filter(osmium.filter.EmptyTagFilter())
        counts, is_sorted, has_negative_ids = _count(objects)
        if not counts[osmium.osm.Node]:
            raise InvalidArgument(f"{source.label} holds no map data with positions.")
        if not counts[osmium.osm.Way] and _has_many_bare_nodes(source):
            raise InvalidArgument(f"{source.label} is cut short: it ends before its streets. Download it again.")
        return FileState(is_sorted, has_negative_ids, _data_date(source, header), _box(header))


@contextmanager
def _explaining_failures(source: OsmFile) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise InvalidArgument(
            f"{source.label} is cut short, damaged, or not an OpenStreetMap file in PBF or XML form ({error})."
        ) from None


def _count(objects: osmium.FileProcessor) -> tuple[dict[type, int], bool, bool]:
    counts: dict[type, int] = dict.fromkeys(_TYPE_ORDER, 0)
    is_sorted, has_negative_ids = True, False
    kind: type = osmium.osm.Node
    last = run = 0
    for entity in objects:
        number = entity.id
        if type(entity) is not kind:
            is_sorted &= _TYPE_ORDER[type(entity)] > _TYPE_ORDER[kind]
            counts[kind] += run
            kind, last, run = type(entity), 0, 0
        if number <= last:
            is_sorted, has_negative_ids = False, has_negative_ids or number < 0
        last = max(number, 0)
        run += 1
    counts[kind] += run
    return counts, is_sorted, has_negative_ids


def _has_many_bare_nodes(source: OsmFile) -> bool:
    bare = (None for node in source.objects(osmium.osm.NODE) if not node.tags)
    return any(count > _NODES_IN_A_BLOCK // 2 for count, _ in enumerate(bare))


def _data_date(source: OsmFile, header: osmium.io.Header) -> date | None:
    try:
        return datetime.fromisoformat(header.get("osmosis_replication_timestamp")).date()
    except ValueError:
        ways: Iterable[Any] = source.objects(osmium.osm.WAY)
        newest: datetime = max((way.timestamp for way in ways), default=_BEFORE_OPENSTREETMAP)
        return newest.date() if newest > _BEFORE_OPENSTREETMAP else None


def _box(header: osmium.io.Header) -> BaseGeometry | None:
    box = header.box()
    if not box.valid() or not box.size():
        return None
    return shapely.box(box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat)
