"""A region's streets, railways, water and parks, for the map to draw where it has no tiles.

`lines.npy` has a row for each line, and for each ring of an area. It points into `points.u32`, which holds Web Mercator
positions, and into `names.txt`. Rows are sorted by the zoom from which they show, and then along a space-filling curve,
so that the box of each block of rows in `blocks.npy` serves as an index.
"""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from thataway.core.mercator import TILE_PX, WORLD, MapTile, project
from thataway.core.progress import Progress
from thataway.regions.build.base_map_features import AREAS, FIRST_ZOOM, MapFeature, MapLayer, map_features

MAX_LINES_IN_A_TILE = 20_000

_STAGE = "Drawing the base map"
_POINTS, _LINES, _BLOCKS, _NAMES = "points.u32", "lines.npy", "blocks.npy", "names.txt"
_ROW = np.dtype(
    [
        *[("layer", "u1"), ("zoom", "u1"), ("is_hole", "?"), ("box", "<u4", 4)],
        *[("start", "<i8"), ("size", "<i4"), ("name_start", "<i8"), ("name_size", "<u2")],
    ]
)
_SMALLEST_AREA_PX = 4
_FEATURES_IN_A_BATCH = 20_000
_ROWS_IN_A_BLOCK = 256


def build_base_map(extract: Path, coverage: BaseGeometry, folder: Path, scratch: Path, progress: Progress) -> None:
    tables = [np.empty(0, _ROW)]
    with (folder / _POINTS).open("wb") as points, (folder / _NAMES).open("wb") as names:
        for batch in batched(map_features(extract, coverage, scratch), _FEATURES_IN_A_BATCH):
            progress(_STAGE, 0)
            tables.append(_write(batch, points, names))
    rows = np.concatenate(tables)
    rows = rows[np.lexsort([_z_order(rows["box"]), rows["zoom"]])]
    starts = np.arange(0, len(rows), _ROWS_IN_A_BLOCK)
    corners = np.minimum.reduceat(rows["box"][:, :2], starts), np.maximum.reduceat(rows["box"][:, 2:], starts)
    np.save(folder / _LINES, rows)
    np.save(folder / _BLOCKS, np.hstack(corners))
    progress(_STAGE, 1)


def _write(features: Sequence[MapFeature], points: BinaryIO, names: BinaryIO) -> NDArray[Any]:
    """Appends the features' points and names to the files, and gives their rows."""
    layers, texts, shapes = zip(*features, strict=True)
    parts, owners = shapely.get_parts(shapely.transform(shapely.from_wkb(shapes), project), return_index=True)
    is_area = shapely.get_dimensions(parts) > 1
    rings, polygons = shapely.get_rings(parts[is_area], return_index=True)
    lines = np.concatenate([rings, parts[~is_area]])
    owners = np.concatenate([owners[is_area][polygons], owners[~is_area]])

    rows = np.zeros(len(lines), _ROW)
    rows["layer"], rows["box"] = np.array(layers)[owners], shapely.bounds(lines)
    rows["zoom"] = np.array([FIRST_ZOOM[layer] for layer in MapLayer])[rows["layer"]]
    widths = np.sqrt(shapely.area(shapely.polygons(rings))).clip(1)
    visible_from = np.ceil(np.log2(_SMALLEST_AREA_PX * WORLD / TILE_PX / widths))
    rows["zoom"][: len(rings)] = np.maximum(rows["zoom"][: len(rings)], visible_from)
    rows["is_hole"][: len(rings)] = np.diff(polygons, prepend=-1) == 0

    sizes = shapely.get_num_points(lines)
    rows["size"], rows["start"] = sizes, points.tell() // 8 + np.cumsum(sizes) - sizes
    points.write(shapely.get_coordinates(lines).astype("<u4").tobytes())
    encoded = [text.encode() for text in texts]
    sizes = np.array(list(map(len, encoded)))
    rows["name_size"], rows["name_start"] = sizes[owners], (names.tell() + np.cumsum(sizes) - sizes)[owners]
    names.writelines(encoded)
    return rows


def _z_order(boxes: NDArray[np.uint32]) -> NDArray[np.uint64]:
    x, y = boxes[:, :2].astype(np.uint64).T
    keys = np.zeros(len(boxes), np.uint64)
    for bit in range(31, 13, -1):
        keys = keys << 2 | (x >> bit & 1) << 1 | y >> bit & 1
    return keys


class LayerShapes(NamedTuple):
    layer: MapLayer
    shapes: NDArray[Any]
    """In Web Mercator: lines, or for an area a polygon for each ring."""
    are_holes: NDArray[np.bool_]
    names: list[str]


class BaseMap:
    def __init__(self, folder: Path) -> None:
        self._rows, self._blocks = np.load(folder / _LINES, mmap_mode="r"), np.load(folder / _BLOCKS)
        self._points, self._names = _mapped(folder / _POINTS, "<u4").reshape(-1, 2), _mapped(folder / _NAMES, "u1").data

    def layers_in(self, tile: MapTile) -> Iterator[LayerShapes]:
        """What shows at a tile's zoom, uncut. Where that is too much, what shows last is left out."""
        blocks = np.flatnonzero(_meet(self._blocks, tile) & (self._rows["zoom"][::_ROWS_IN_A_BLOCK] <= tile.zoom))
        numbers = (blocks[:, None] * _ROWS_IN_A_BLOCK + np.arange(_ROWS_IN_A_BLOCK)).ravel()
        rows = self._rows[numbers[numbers < len(self._rows)]]
        rows = rows[_meet(rows["box"], tile) & (rows["zoom"] <= tile.zoom)][:MAX_LINES_IN_A_TILE]
        for layer in map(MapLayer, np.unique(rows["layer"]).tolist()):
            own = rows[rows["layer"] == layer]
            spans = own[["name_start", "name_size"]].tolist()
            names = [str(self._names[start : start + size], "utf-8") for start, size in spans]
            yield LayerShapes(layer, self._shapes(own, layer in AREAS), own["is_hole"], names)

    def _shapes(self, rows: NDArray[Any], are_rings: bool) -> Any:
        sizes = rows["size"]
        owners = np.repeat(np.arange(len(rows)), sizes)
        points = self._points[(rows["start"] - (np.cumsum(sizes) - sizes))[owners] + np.arange(len(owners))]
        if are_rings:
            return shapely.polygons(shapely.linearrings(points, indices=owners))
        return shapely.linestrings(points, indices=owners)


def _mapped(path: Path, dtype: str) -> NDArray[Any]:
    return np.memmap(path, dtype, "r") if path.stat().st_size else np.empty(0, dtype)


def _meet(boxes: NDArray[np.uint32], tile: MapTile) -> NDArray[np.bool_]:
    left, top, right, bottom = tile.bounds
    return (boxes[:, 0] < right) & (boxes[:, 2] >= left) & (boxes[:, 1] < bottom) & (boxes[:, 3] >= top)
