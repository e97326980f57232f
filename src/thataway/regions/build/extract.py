"""Normalises, clips and merges map files. A normal file is sorted PBF, with positive IDs and no deleted objects."""

import heapq
from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.ids import FIRST_UNPUBLISHED_NUMBER
from thataway.core.osm_io import osm_writer
from thataway.regions.build.osm_files import FileState, OsmFile, order_of

_UNPUBLISHED_PER_SOURCE = 1 << 32
"""Every editor counts down from -1, so each source's new objects get a range of their own."""
_NODES_IN_A_BATCH = 200_000
_AREA_RELATIONS = osmium.filter.TagFilter(("type", "multipolygon"), ("type", "boundary"))


def normalise(source: OsmFile, state: FileState, position: int, folder: Path) -> OsmFile:
    """The source itself, if it is normal already, else a copy in the folder."""
    if state.marks.deleted:
        source = _without(source, state.marks.deleted, folder)
    if state.has_negative_ids:
        source = _renumber(source, FIRST_UNPUBLISHED_NUMBER + position * _UNPUBLISHED_PER_SOURCE, folder)
    if state.is_sorted and source.format == "pbf":
        return source
    normal = source._replace(path=folder / "normal.osm.pbf")
    with _writer(normal.path) as writer:
        if state.is_sorted:
            osmium.apply(source.file, writer)
        else:
            _write_once_each(_sort(source, folder), writer)
    return normal


def clip(source: OsmFile, boundary: BaseGeometry, folder: Path) -> OsmFile:
    """What lies within the boundary, with the ways and areas that cross it kept whole."""
    inside = osmium.IdTracker()
    for number in _nodes_within(source, boundary):
        inside.add_node(number)
    inside.complete_forward_references(source.file)
    # Completing every relation would bring in whole coach routes and rivers.
    relations = [relation.id for relation in source.objects(osmium.osm.RELATION).with_filter(inside.id_filter())]
    areas = source.objects(osmium.osm.RELATION).with_filter(inside.id_filter()).with_filter(_AREA_RELATIONS)
    for area in areas:
        inside.add_references(area)
    inside.relation_ids().clear()
    inside.complete_backward_references(source.file)
    for number in relations:
        inside.add_relation(number)
    clipped = source._replace(path=folder / "clipped.osm.pbf")
    with _writer(clipped.path) as writer:
        osmium.apply(source.file, inside.id_filter(), writer)
    return clipped


def merge(sources: Sequence[OsmFile], target: Path) -> None:
    """Joins normal files. Of an object that several hold, the newest version is kept."""
    previous = None
    with _writer(target) as writer:
        for order, _, _, entity in heapq.merge(*(_keyed(source, place) for place, source in enumerate(sources))):
            if order != previous:
                writer.add(entity)
            previous = order


def _without(source: OsmFile, deleted: Container[tuple[str, int]], folder: Path) -> OsmFile:
    remaining = source._replace(path=folder / "remaining.osm.pbf")
    with _writer(remaining.path) as writer:
        for entity in source.objects():
            if (entity.type_str(), entity.id) not in deleted:
                writer.add(entity)
    return remaining


def _sort(source: OsmFile, folder: Path) -> OsmFile:
    # This holds the file in memory. Files of a country's size come sorted.
    sorter, in_order = osmium.MergeInputReader(), source._replace(path=folder / "sorted.osm.pbf")
    sorter.add_buffer(source.path.read_bytes(), source.format)
    with _writer(in_order.path) as writer:
        sorter.apply(writer, simplify=False)
    return in_order


def _write_once_each(source: OsmFile, writer: osmium.SimpleWriter) -> None:
    """Overpass repeats an object without its tags, where a way refers to it."""
    entities: Iterable[Any] = source.objects()
    ranked = ((order_of(one), one.version, len(one.tags), place) for place, one in enumerate(entities))
    best = {max(copies)[-1] for _, copies in groupby(ranked, itemgetter(0))}
    for place, entity in enumerate(source.objects()):
        if place in best:
            writer.add(entity)


def _keyed(source: OsmFile, position: int) -> Iterator[tuple[tuple[int, int], tuple[int, int], int, Any]]:
    entity: Any
    for entity in source.objects():
        # Some extracts cut ways short at their edge without raising the version.
        length = len(entity.nodes) if type(entity) is osmium.osm.Way else 0
        yield order_of(entity), (-entity.version, -length), position, entity


def _renumber(source: OsmFile, first: int, folder: Path) -> OsmFile:
    def positive(number: int) -> int:
        return number if number >= 0 else first - number

    renumbered = source._replace(path=folder / "renumbered.osm.pbf")
    with _writer(renumbered.path) as writer:
        for entity in source.objects():
            if isinstance(entity, osmium.osm.Node):
                writer.add_node(entity.replace(id=positive(entity.id)))
            elif isinstance(entity, osmium.osm.Way):
                writer.add_way(entity.replace(id=positive(entity.id), nodes=[positive(n.ref) for n in entity.nodes]))
            elif isinstance(entity, osmium.osm.Relation):
                members = [(member.type, positive(member.ref), member.role) for member in entity.members]
                writer.add_relation(entity.replace(id=positive(entity.id), members=members))
    return renumbered


def _nodes_within(source: OsmFile, boundary: BaseGeometry) -> Iterator[int]:
    _, south, _, north = boundary.bounds
    shapely.prepare(boundary)
    batch = array("d")

    def flush_batch() -> list[int]:
        numbers, lngs, lats = np.array(batch).reshape(-1, 3).T
        del batch[:]
        kept: list[int] = numbers[shapely.intersects_xy(boundary, lngs, lats)].astype(np.int64).tolist()
        return kept

    node: Any
    for node in source.objects(osmium.osm.NODE):
        location = node.location
        if south <= (lat := location.lat_without_check()) <= north:
            batch.extend((node.id, location.lon_without_check(), lat))
            if len(batch) >= 3 * _NODES_IN_A_BATCH:
                yield from flush_batch()
    yield from flush_batch()


def _writer(path: Path) -> AbstractContextManager[osmium.SimpleWriter]:
    # The names of mappers are personal data, and nothing here needs them.
    return osm_writer(path, "pbf,add_metadata=version+timestamp")
