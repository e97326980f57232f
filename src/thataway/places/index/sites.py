"""Makes one record of each place, however many objects it is mapped as."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.shapes import points_of, radius_of
from thataway.places.sources.osm.features import Site
from thataway.places.sources.osm.naming import surest_first
from thataway.places.sources.osm.tagging import kind_of, record_of

# Anything smaller is as good as a point.
_OUTLINED_FROM_M = 30
_TOLERANCE_DEGREES = 0.00003
_CORNERS_OF_A_RING = 4
_AREA_TYPES = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)
_WORTH_OF_CONFIDENCE = 0.25
# Namesakes are compared only with those just south of them, so that a chain's branches take linear time.
_NEIGHBOURS_COMPARED = 40


def site_kind(site: Site) -> Kind:
    return kind_of(site.tags, is_node=not site.wkb)


def site_records(sites: Sequence[Site]) -> list[Record]:
    large = [at for at, site in enumerate(sites) if site.wkb and radius_of(site.box) >= _OUTLINED_FROM_M]
    outlines = dict(zip(large, outlines_of(_filled(shapely.from_wkb([sites[at].wkb for at in large]))), strict=True))
    return [_record(site, *outlines.get(at) or (site.box.centre, b"")) for at, site in enumerate(sites)]


def _record(site: Site, point: Point, wkb: bytes) -> Record:
    place_id = PlaceId(Origin(site.origin), site.number, point)
    record = record_of(place_id, site_kind(site), site.tags, site.box if site.wkb else None, site.fame)
    record.prominence = max(0, record.prominence - _WORTH_OF_CONFIDENCE * (1 - site.confidence))
    record.wkb = wkb
    return record


def _filled(shapes: NDArray[Any]) -> NDArray[Any]:
    """A closed line becomes the area within it."""
    rings = np.flatnonzero(shapely.is_closed(shapes) & (shapely.get_num_points(shapes) >= _CORNERS_OF_A_RING))
    corners, owners = shapely.get_coordinates(shapes[rings], return_index=True)
    shapes[rings] = shapely.polygons(shapely.linearrings(corners, indices=owners))
    crossed = rings[~shapely.is_valid(shapes[rings])]
    shapes[crossed] = shapely.make_valid(shapes[crossed], method="structure")
    return shapes


def outlines_of(shapes: NDArray[Any]) -> Iterator[tuple[Point, bytes]]:
    """The middle of each shape, and the shape simplified. Keeping one valid is slow, and only areas need it."""
    simple, is_area = shapes.copy(), np.isin(shapely.get_type_id(shapes), _AREA_TYPES)
    simple[is_area] = shapely.simplify(shapes[is_area], _TOLERANCE_DEGREES)
    simple[~is_area] = shapely.simplify(shapes[~is_area], _TOLERANCE_DEGREES, preserve_topology=False)
    return zip(points_of(shapes), shapely.to_wkb(simple), strict=True)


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
    merged = record_of(main.id, main.kind, {**extra.tags, **main.tags}, larger.extent, max(one.fame, other.fame))
    merged.names = surest_first(dict(extra.names) | dict(main.names) | dict(merged.names))
    merged.wkb = larger.wkb
    return merged
