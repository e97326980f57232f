"""Works out the area that an extract covers, from where its streets and places lie."""

import math
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument
from thataway.core.geo import METRES_PER_DEGREE
from thataway.core.ways import WayLines
from thataway.regions.build import notices
from thataway.regions.build.osm_files import OsmFile

MARGIN_M = 200
"""How far coverage reaches beyond the last street."""
BRIDGED_GAP_RANGE_M = (2_000, 25_000)
BRIDGED_SHARE_OF_SPREAD = 0.2
"""Gaps count as covered up to a width that grows with the extract: a town's park, a county's desert, a lagoon."""
FILLED_HOLE_KM2 = 500
"""A larger hole is taken for an enclave that the extract leaves out, as Brandenburg may leave out Berlin."""
MAIN_PATCH_SHARE = 0.2
"""A patch with this much of the largest one's data always counts."""
OUTLIER_SHARE = 0.02
"""A separate patch with less of the data than this counts only if it has local streets or places."""
LOCAL_CELLS_OF_A_SETTLEMENT = 4
RIBBON_ELONGATION = 100
"""A separate patch whose perimeter squared is this many times its area is a route that leaves the extract."""
BOX_HOLDS_SHARE = 0.95
BOX_FILLED_SHARE = 0.75
"""The box in a file's header is its boundary if the data keeps to it and fills it. Often it is neither."""

_LOCAL_STREETS = frozenset({"residential", "living_street", "service", "pedestrian", "footway", "path", "track"})
_PLACE_KEYS = ("amenity", "shop", "tourism", "leisure", "office", "craft", "historic", "addr:housenumber")
_FINEST_CELL_DEGREES = 2**-10
_MAX_CELLS = 40_000
_SHAPES_IN_A_BATCH = 20_000
_SIDES_OF_A_CORNER = 12
_LONGEST_STREET_DEGREES = 3
_DECIMALS = 5
_EARTH = shapely.box(-180, -90, 180, 90)


class _Cells:
    """The squares of a grid that hold data. The grid grows coarser with the area, so memory does not grow."""

    def __init__(self) -> None:
        self.size = _FINEST_CELL_DEGREES
        # A cell is column + row * 1j, which numpy can sort and compare as one number.
        self.used = np.empty(0, complex)
        self.local = np.empty(0, complex)

    def add(self, shapes: NDArray[Any], are_local: NDArray[np.bool_]) -> None:
        # A misplaced node stretches its street across the world, and that line is not to be filled in.
        lengths = shapely.length(shapes)
        shapes = np.where(lengths > 0, shapes, shapely.centroid(shapes))  # GEOS cannot segmentize a line of no length.
        steps = np.where(lengths < _LONGEST_STREET_DEGREES, 2 * self.size, np.inf)
        points, owners = shapely.get_coordinates(shapely.segmentize(shapes, steps), return_index=True)
        cells = np.floor(points / self.size).view(complex).ravel()
        self.used, self.local = np.union1d(self.used, cells), np.union1d(self.local, cells[are_local[owners]])
        while len(self.used) > _MAX_CELLS:
            self.size *= 2
            self.used, self.local = (
                np.unique(np.floor(_xy(kept) / 2).view(complex)) for kept in (self.used, self.local)
            )

    def centres(self, cells: NDArray[Any]) -> NDArray[np.float64]:
        return (_xy(cells) + 0.5) * self.size


def outline(source: OsmFile, stated_box: BaseGeometry | None, scratch: Path) -> BaseGeometry:
    cells = _Cells()
    for batch in batched(_streets_and_places(source, scratch), _SHAPES_IN_A_BATCH):
        shapes, are_local = zip(*batch, strict=True)
        cells.add(shapely.from_wkb(shapes), np.array(are_local))
    if not len(cells.used):
        raise InvalidArgument(notices.MapHasNoStreetsOrPlaces(source.label))
    used = cells.centres(cells.used)
    # Degrees of longitude are scaled so that distances are about the same in all directions.
    scale = np.array([max(0.1, math.cos(math.radians(np.median(used[:, 1])))), 1]) * METRES_PER_DEGREE
    patches = _fill(used * scale, cells.size * METRES_PER_DEGREE)
    kept = shapely.union_all(_without_outliers(patches, used * scale, cells.centres(cells.local) * scale))
    area = shapely.transform(kept, lambda points: points / scale)
    if stated_box and _fits(stated_box, area, used):
        area = shapely.intersection(area.union(stated_box), stated_box.buffer(MARGIN_M / scale[0], join_style="mitre"))
    return shapely.intersection(area, _EARTH)


def as_text(shape: BaseGeometry) -> str:
    areas = [part for part in shapely.get_parts(shapely.set_precision(shape, 10**-_DECIMALS)) if part.area]
    return str(shapely.to_wkt(shapely.multipolygons(areas), rounding_precision=_DECIMALS))


def _streets_and_places(source: OsmFile, scratch: Path) -> Iterator[tuple[bytes, bool]]:
    """Each as well-known binary, and whether it is local: a place or minor street, not a through road."""
    places, streets = osmium.filter.KeyFilter(*_PLACE_KEYS), osmium.filter.KeyFilter("highway")
    places.enable_for(osmium.osm.NODE)
    streets.enable_for(osmium.osm.WAY)
    factory, lines = osmium.geom.WKBFactory(), WayLines()
    entity: Any
    for entity in source.located(scratch).with_filter(places).with_filter(streets):
        if entity.is_node():
            if entity.location.valid():
                yield bytes.fromhex(factory.create_point(entity)), True
            continue
        is_local = entity.tags["highway"] in _LOCAL_STREETS
        yield from ((line, is_local) for line in lines.of(entity))


def _fill(centres: NDArray[np.float64], cell_m: float) -> list[BaseGeometry]:
    """The morphological closing of the points (a buffer out, then in), without small holes."""
    spread = float(np.hypot(*np.subtract(*np.percentile(centres, [75, 25], axis=0))))
    narrowest, widest = BRIDGED_GAP_RANGE_M
    reach = max(min(max(narrowest, BRIDGED_SHARE_OF_SPREAD * spread), widest) / 2, 2 * cell_m)
    # Buffering one hull for each block of cells is much quicker than buffering every cell.
    blocks = np.unique(np.floor(centres / reach).view(complex).ravel(), return_inverse=True)[1]
    order = np.argsort(blocks, kind="stable")
    hulls = shapely.convex_hull(shapely.multipoints(centres[order], indices=blocks[order]))
    # A round corner is drawn as a polygon inside its circle, which must still reach all the way.
    radius = (reach + MARGIN_M + cell_m / 2) / math.cos(math.pi / (4 * _SIDES_OF_A_CORNER))
    grown = shapely.union_all(shapely.buffer(hulls, radius, quad_segs=_SIDES_OF_A_CORNER))
    solid = shapely.union_all([_without_small_holes(part) for part in shapely.get_parts(grown)])
    return list(shapely.get_parts(shapely.buffer(solid, -reach, quad_segs=_SIDES_OF_A_CORNER).simplify(cell_m / 2)))


def _without_small_holes(polygon: shapely.Polygon) -> shapely.Polygon:
    holes = [ring for ring in polygon.interiors if shapely.Polygon(ring).area > FILLED_HOLE_KM2 * 1000**2]
    return shapely.Polygon(polygon.exterior, holes)


def _without_outliers(
    patches: list[BaseGeometry], used: NDArray[np.float64], local: NDArray[np.float64]
) -> list[BaseGeometry]:
    def counts(points: NDArray[np.float64]) -> NDArray[np.intp]:
        owners = shapely.STRtree(np.asarray(shapely.points(points))).query(np.array(patches), predicate="contains")[0]
        return np.bincount(owners, minlength=len(patches))

    sizes = counts(used)
    are_settled = (sizes >= OUTLIER_SHARE * len(used)) | (counts(local) >= LOCAL_CELLS_OF_A_SETTLEMENT)
    are_ribbons = shapely.length(patches) ** 2 > RIBBON_ELONGATION * shapely.area(patches)
    are_kept = (sizes >= MAIN_PATCH_SHARE * sizes.max()) | (are_settled & ~are_ribbons)
    return [patch for patch, is_kept in zip(patches, are_kept, strict=True) if is_kept]


def _fits(box: BaseGeometry, area: BaseGeometry, used: NDArray[np.float64]) -> bool:
    held = shapely.intersects_xy(box, used[:, 0], used[:, 1]).mean()
    return bool(held >= BOX_HOLDS_SHARE and box.intersection(area).area >= BOX_FILLED_SHARE * box.area)


def _xy(cells: NDArray[Any]) -> NDArray[np.float64]:
    return cells.view(np.float64).reshape(-1, 2)
