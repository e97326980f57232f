"""Opens OpenStreetMap files, and refuses those that are damaged or incomplete."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import osmium
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument
from thataway.core.osm_io import location_index
from thataway.core.text import clean
from thataway.regions.build import notices
from thataway.regions.build.xml_marks import XmlMarks, read_marks

_FORMAT_BY_START = {b"\x1f\x8b": "osm.gz", b"BZ": "osm.bz2", b"\x00\x00": "pbf"}
_TYPE_ORDER = {osmium.osm.Node: 0, osmium.osm.Way: 1, osmium.osm.Relation: 2}
_OBJECTS = osmium.osm.NODE | osmium.osm.WAY | osmium.osm.RELATION
_CHECKED_WHOLE_UP_TO_BYTES = 20 * 2**20
"""A header may wrongly claim an order. In a larger file, only the tagged objects are checked."""
_BEFORE_OPENSTREETMAP = datetime(2004, 1, 1, tzinfo=UTC)
# A PBF file that ends between two blocks is well formed. Ways come after the nodes, of which a block holds this many.
_NODES_IN_A_BLOCK = 8000
_WAYS_SAMPLED = 5000
_MAX_SHARE_WITHOUT_NODES = 0.5
"""An extract that was cut at a box has some ways with fewer than two of their nodes."""
_QUOTED_LENGTH = 200


class OsmFile(NamedTuple):
    path: Path
    label: str
    """Its name in messages."""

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
        return self.objects(osmium.osm.NODE | osmium.osm.WAY).with_locations(location_index(self.path, scratch))


class FileState(NamedTuple):
    is_sorted: bool
    has_negative_ids: bool
    data_date: date | None
    stated_box: BaseGeometry | None
    marks: XmlMarks


def order_of(entity: osmium.osm.Node | osmium.osm.Way | osmium.osm.Relation) -> tuple[int, int]:
    return _TYPE_ORDER[type(entity)], entity.id


def examine(source: OsmFile) -> FileState:
    """Reads the whole file, so that a cut or wrong one is refused before anything is built on it."""
    if not source.path.stat().st_size:
        raise InvalidArgument(notices.MapEmpty(source.label))
    if _is_json(source):
        raise InvalidArgument(notices.MapIsJson(source.label))
    marks = read_marks(source.path, source.format)
    with _explaining_failures(source, marks):
        objects = source.objects()
        header = objects.header
        if header.has_multiple_object_versions:
            raise InvalidArgument(notices.MapHasHistory(source.label))
        if header.get("sorting") == "Type_then_ID" and source.path.stat().st_size > _CHECKED_WHOLE_UP_TO_BYTES:
            objects.with_filter(osmium.filter.EmptyTagFilter())
        counts, is_sorted, has_negative_ids = _count(objects)
        if marks.server_error:
            raise InvalidArgument(notices.ServerGaveUp(source.label, clean(marks.server_error)[:_QUOTED_LENGTH]))
        if not counts[osmium.osm.Node]:
            raise InvalidArgument(notices.MapHasNoNodes(source.label))
        if not counts[osmium.osm.Way] and _has_many_bare_nodes(source):
            raise InvalidArgument(notices.MapEndsBeforeWays(source.label))
        return FileState(is_sorted, has_negative_ids, _data_date(source, header), _box(header), marks)


def require_nodes_of_ways(source: OsmFile, state: FileState, scratch: Path) -> None:
    """Refuses a sorted file whose ways cannot be placed."""
    ways: Iterable[Any] = source.located(scratch).with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
    is_strict = state.marks.has_inline_geometry
    lack_nodes = [
        sum(node.location.valid() for node in way.nodes) < 2
        for way in islice(ways, None if is_strict else _WAYS_SAMPLED)
    ]
    if sum(lack_nodes) > (0 if is_strict else _MAX_SHARE_WITHOUT_NODES * len(lack_nodes)):
        raise InvalidArgument(notices.WaysLackNodes(source.label))


def _is_json(source: OsmFile) -> bool:
    with source.path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(100).lstrip().startswith(("{", "["))


@contextmanager
def _explaining_failures(source: OsmFile, marks: XmlMarks) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, LookupError, osmium.InvalidLocationError) as error:
        if marks.has_inline_geometry:
            raise InvalidArgument(notices.WaysLackNodes(source.label)) from None
        raise InvalidArgument(notices.MapUnreadable(source.label, clean(str(error))[:_QUOTED_LENGTH])) from None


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
