"""Makes one record of each place, however many objects it is mapped as."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.shapes import point_of, radius_of
from thataway.places.sources.osm.features import Site
from thataway.places.sources.osm.naming import surest_first
from thataway.places.sources.osm.tagging import kind_of, record_of

# Anything smaller is as good as a point.
_OUTLINED_FROM_M = 30
_TOLERANCE_DEGREES = 0.00003
_CORNERS_OF_A_RING = 4
_WORTH_OF_CONFIDENCE = 0.25
# Namesakes are compared only with those just south of them, so that a chain's branches take linear time.
_NEIGHBOURS_COMPARED = 40


def site_kind(site: Site) -> Kind:
    return kind_of(site.tags, is_node=not site.wkb)


def site_record(site: Site, kind: Kind) -> Record:
    origin, point = Origin(site.origin), site.box.centre
    if not site.wkb:
        record = record_of(PlaceId(origin, site.number, point), kind, site.tags)
        record.prominence = max(0, record.prominence - _WORTH_OF_CONFIDENCE * (1 - site.confidence))
        return record
    if radius_of(site.box) < _OUTLINED_FROM_M:
        return record_of(PlaceId(origin, site.number, point), kind, site.tags, site.box)
    shape = shapely.from_wkb(site.wkb)
    if isinstance(shape, shapely.LineString) and shape.is_closed and len(shape.coords) >= _CORNERS_OF_A_RING:
        shape = shapely.Polygon(shapely.get_coordinates(shape))
        shape = shape if shape.is_valid else shapely.make_valid(shape, method="structure")
    record = record_of(PlaceId(origin, site.number, point_of(shape)), kind, site.tags, site.box)
    record.wkb = simplified_wkb(shape)
    return record


def simplified_wkb(shape: BaseGeometry) -> bytes:
    """Keeping a shape valid is slow, and only areas need it."""
    is_area = isinstance(shape, shapely.Polygon | shapely.MultiPolygon)
    return shapely.to_wkb(shapely.simplify(shape, _TOLERANCE_DEGREES, preserve_topology=is_area))


def without_duplicates(records: Iterable[Record]) -> Iterator[Record]:
    by_name: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        if "name" in record.tags and record.names:
            by_name[record.names[0][0]].append(record)
        else:
            yield record
    for namesakes in by_name.values():
        kept: list[Record] = []
        for record in sorted(namesakes, key=lambda record: record.point):
            recent = range(max(0, len(kept) - _NEIGHBOURS_COMPARED), len(kept))
            twin = next((index for index in recent if same_place(kept[index], record)), None)
            if twin is None:
                kept.append(record)
            else:
                kept[twin] = _merged(kept[twin], record)
        yield from kept


def _merged(one: Record, other: Record) -> Record:
    """Merges duplicates into the more prominent. A town keeps its centre and gains its boundary."""
    main, extra = sorted(
        (one, other), key=lambda r: (r.kind is not Kind.POINT_OF_INTEREST and bool(r.wkb), -r.prominence)
    )
    larger = max((main, extra), key=lambda record: (bool(record.wkb), record.radius_m))
    merged = record_of(main.id, main.kind, {**extra.tags, **main.tags}, larger.extent)
    merged.names = surest_first(dict(extra.names) | dict(main.names) | dict(merged.names))
    merged.wkb = larger.wkb
    return merged
