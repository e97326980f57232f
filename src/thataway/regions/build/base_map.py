"""A region's streets as bare lines, for the map to draw where it has no tiles."""

from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely

from thataway.core.geo import Box, Point
from thataway.core.progress import Progress
from thataway.core.ways import WayLines
from thataway.regions.build.osm_files import OsmFile

RANKS = (
    ("motorway", "trunk"),
    ("primary",),
    ("secondary",),
    ("tertiary",),
    ("unclassified", "residential", "living_street", "pedestrian"),
)
"""Values of `highway`, the main streets first."""
MAX_LINES_SHOWN = 5000

_STAGE = "Drawing the base map"
_POINTS, _LINES = "points.f32", "lines.npy"
_LINE = np.dtype([("rank", "u1"), ("box", "<f4", 4), ("start", "<i8"), ("size", "<i4")])
_RANK_OF = {highway: rank for rank, values in enumerate(RANKS) for highway in values}
_TOLERANCE_DEGREES = 0.00003
_LINES_IN_A_BATCH = 20_000


def build_base_map(extract: Path, folder: Path, scratch: Path, progress: Progress) -> None:
    tables, written = [np.empty(0, _LINE)], 0
    with (folder / _POINTS).open("wb") as file:
        for batch in batched(_streets(extract, scratch), _LINES_IN_A_BATCH):
            progress(_STAGE, 0)
            ranks, shapes = zip(*batch, strict=True)
            lines = shapely.simplify(shapely.from_wkb(shapes), _TOLERANCE_DEGREES)
            table = np.empty(len(lines), _LINE)
            table["rank"], table["box"], table["size"] = ranks, shapely.bounds(lines), shapely.get_num_points(lines)
            table["start"] = written + np.cumsum(table["size"]) - table["size"]
            written += int(table["size"].sum())
            tables.append(table)
            shapely.get_coordinates(lines).astype("<f4").tofile(file)
    whole = np.concatenate(tables)
    np.save(folder / _LINES, whole[np.argsort(whole["rank"], kind="stable")])
    progress(_STAGE, 1)


def _streets(extract: Path, scratch: Path) -> Iterator[tuple[int, bytes]]:
    lines = WayLines()
    ways = OsmFile(extract, extract.name).located(scratch).with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
    way: Any
    for way in ways.with_filter(osmium.filter.TagFilter(*(("highway", highway) for highway in _RANK_OF))):
        yield from ((_RANK_OF[way.tags["highway"]], line) for line in lines.of(way))


class BaseMap:
    def __init__(self, folder: Path) -> None:
        self._lines = np.load(folder / _LINES, mmap_mode="r")
        self._points = np.memmap(folder / _POINTS, "<f4", "r").reshape(-1, 2) if len(self._lines) else np.empty((0, 2))

    def lines_in(self, box: Box) -> Iterator[tuple[int, list[Point]]]:
        """Each street with its rank. Where there are too many, the minor ranks are left out."""
        west, south, east, north = self._lines["box"].T
        seen = self._lines[(west <= box.east) & (east >= box.west) & (south <= box.north) & (north >= box.south)]
        if len(seen) > MAX_LINES_SHOWN:
            first_cut = seen["rank"][MAX_LINES_SHOWN]
            seen = seen[seen["rank"] < first_cut] if first_cut > seen["rank"][0] else seen[:MAX_LINES_SHOWN]
        for rank, _, start, size in seen.tolist():
            yield rank, [Point(lat, lng) for lng, lat in self._points[start : start + size].tolist()]
