"""Opens OpenStreetMap files, and refuses those that are damaged or incomplete."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.disk import is_for_lack_of_space
from thataway.core.errors import InvalidArgument
from thataway.core.osm_columns import ElementList, element_lists
from thataway.core.osm_io import format_of, location_index
from thataway.core.text import clean
from thataway.regions.build import notices
from thataway.regions.build.xml_marks import XmlMarks, read_marks

_TYPE_ORDER = {osmium.osm.Node: 0, osmium.osm.Way: 1, osmium.osm.Relation: 2}
_OBJECTS = osmium.osm.NODE | osmium.osm.WAY | osmium.osm.RELATION
_CHECKED_WHOLE_UP_TO_BYTES = 20 * 2**20
"""A header may wrongly claim an order. In a larger file, only the tagged objects are checked."""
_BEFORE_OPENSTREETMAP = "2004-01-01T00:00:00Z"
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
        return format_of(self.path)

    @property
    def file(self) -> osmium.io.File:
        return osmium.io.File(self.path, self.format)

    def objects(self, kinds: osmium.osm.osm_entity_bits = _OBJECTS) -> osmium.FileProcessor:
        return osmium.FileProcessor(self.file, kinds)


class FileState(NamedTuple):
    is_sorted: bool
    has_negative_ids: bool
    data_date: date | None
    stated_box: BaseGeometry | None
    marks: XmlMarks


@dataclass
class _Contents:
    types: set[str] = field(default_factory=set)
    is_sorted: bool = True
    has_negative_ids: bool = False
    newest_way: str = ""


def order_of(entity: osmium.osm.Node | osmium.osm.Way | osmium.osm.Relation) -> tuple[int, int]:
    return _TYPE_ORDER[type(entity)], entity.id


def examine(source: OsmFile, scratch: Path | None = None) -> FileState:
    """Reads the whole file, so that a cut or wrong one is refused before anything is built on it."""
    if not source.path.stat().st_size:
        raise InvalidArgument(notices.MapEmpty(source.label))
    if _is_json(source):
        raise InvalidArgument(notices.MapIsJson(source.label))
    marks = read_marks(source.path, source.format)
    with _explaining_failures(source, marks):
        header = source.objects().header
        if header.has_multiple_object_versions:
            raise InvalidArgument(notices.MapHasHistory(source.label))
        is_large = source.path.stat().st_size > _CHECKED_WHOLE_UP_TO_BYTES
        filters = [osmium.filter.EmptyTagFilter()] if is_large and header.get("sorting") == "Type_then_ID" else []
        contents = _contents(element_lists(source.path, _OBJECTS, scratch, *filters))
        if marks.server_error:
            raise InvalidArgument(notices.ServerGaveUp(source.label, clean(marks.server_error)[:_QUOTED_LENGTH]))
        if "n" not in contents.types:
            raise InvalidArgument(notices.MapHasNoNodes(source.label))
        if "w" not in contents.types and _has_many_bare_nodes(source):
            raise InvalidArgument(notices.MapEndsBeforeWays(source.label))
        data_date = _data_date(header, contents.newest_way)
        return FileState(contents.is_sorted, contents.has_negative_ids, data_date, _box(header), marks)


def require_nodes_of_ways(source: OsmFile, state: FileState, scratch: Path) -> None:
    """Refuses a sorted file whose ways cannot be placed."""
    located = source.objects(osmium.osm.NODE | osmium.osm.WAY).with_locations(location_index(source.path, scratch))
    ways: Iterable[Any] = located.with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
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
        if is_for_lack_of_space(error):
            raise
        if marks.has_inline_geometry:
            raise InvalidArgument(notices.WaysLackNodes(source.label)) from None
        raise InvalidArgument(notices.MapUnreadable(source.label, clean(str(error))[:_QUOTED_LENGTH])) from None


def _contents(listed: Iterable[ElementList]) -> _Contents:
    contents, last = _Contents(), (0, 0)
    for types, ids, newest_way in listed:
        ranks = np.select([types == "w", types == "r"], [1, 2])
        rank_steps, id_steps = np.diff(ranks, prepend=last[0]), np.diff(ids, prepend=last[1])
        contents.is_sorted &= bool((np.where(rank_steps, rank_steps, id_steps) > 0).all() and ids.min() > 0)
        contents.has_negative_ids |= bool(ids.min() < 0)
        contents.types.update(kind for kind in "nw" if kind in types)
        contents.newest_way = max(contents.newest_way, newest_way)
        last = ranks[-1], ids[-1]
    return contents


def _has_many_bare_nodes(source: OsmFile) -> bool:
    bare = (None for node in source.objects(osmium.osm.NODE) if not node.tags)
    return any(count > _NODES_IN_A_BLOCK // 2 for count, _ in enumerate(bare))


def _data_date(header: osmium.io.Header, newest_way: str) -> date | None:
    try:
        return datetime.fromisoformat(header.get("osmosis_replication_timestamp")).date()
    except ValueError:
        return datetime.fromisoformat(newest_way).date() if newest_way > _BEFORE_OPENSTREETMAP else None


def _box(header: osmium.io.Header) -> BaseGeometry | None:
    box = header.box()
    if not box.valid() or not box.size():
        return None
    return shapely.box(box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat)
