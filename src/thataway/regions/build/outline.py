"""Works out the area that an extract covers, from where its streets and places lie."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from osmium.filter import KeyFilter
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument
from thataway.core.geo import METRES_PER_DEGREE
from thataway.core.osm_columns import Lines, nodes_and_ways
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

_LOCAL_STREETS = ("residential", "living_street", "service", "pedestrian", "footway", "path", "track")
_PLACE_KEYS = ("amenity", "shop", "tourism", "leisure", "office", "craft", "historic", "addr:housenumber")
_FINEST_CELL_DEGREES = 2**-10
_MAX_CELLS = 40_000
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

    def add(self, lines: Lines, are_local: NDArray[np.bool_]) -> None:
        points, owners = _points_along(lines, 2 * self.size)
        cells, are_local = np.floor(points / self.size).view(complex).ravel(), are_local[owners]
        is_new = (np.diff(cells, prepend=np.nan) != 0) | (are_local != np.roll(are_local, 1))
        self.used, self.local = np.union1d(self.used, cells[is_new]), np.union1d(self.local, cells[is_new & are_local])
        while len(self.used) > _MAX_CELLS:
            self.size *= 2
            self.used, self.local = (
                np.unique(np.floor(_xy(kept) / 2).view(complex)) for kept in (self.used, self.local)
            )

    def centres(self, cells: NDArray[Any]) -> NDArray[np.float64]:
        return (_xy(cells) + 0.5) * self.size


def outline(source: OsmFile, stated_box: BaseGeometry | None, scratch: Path) -> BaseGeometry:
    cells = _Cells()
    for batch in nodes_and_ways(source.path, scratch, [KeyFilter(*_PLACE_KEYS)], [KeyFilter("highway")]):
        lines = batch.lines()
        cells.add(lines, ((batch.types == "n") | batch.having("highway", _LOCAL_STREETS))[lines.rows])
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


def _points_along(lines: Lines, step: float) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The corners, with points between them that are at most a step apart; and the line of each."""
    owners = np.repeat(np.arange(len(lines.rows)), np.diff(lines.starts))
    moves = np.roll(lines.corners, -1, axis=0) - lines.corners
    moves[lines.starts[1:] - 1] = 0
    lengths = np.hypot(*moves.T)
    # A misplaced node stretches its street across the world, and that line is not to be filled in.
    lengths[np.bincount(owners, lengths)[owners] >= _LONGEST_STREET_DEGREES] = 0
    counts = np.ceil(lengths / step).astype(int).clip(1)
    corners = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(corners)) - (np.cumsum(counts) - counts)[corners]) / counts[corners]
    return lines.corners[corners] + moves[corners] * shares[:, None], owners[corners]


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
