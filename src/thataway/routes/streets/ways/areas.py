"""Adds straight ways across squares and platforms, which are mapped only as outlines."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from thataway.core.geo import METRES_PER_DEGREE
from thataway.routes.arrays import Array, offsets_of, spans
from thataway.routes.streets.ways.table import DEGREE, WayTable

_SECTORS = 12
"""Each point is joined to the nearest one that it sees in each of this many directions."""
_TRIED_PER_SECTOR = 2
_TOLERANCE_M = 0.7
"""How far a crossing may cut a corner, and the least bend in an outline that counts as one."""
_SMALLEST_M2 = 150
"""A smaller area is as quickly walked round."""
_SMALLEST_OBSTACLE_M2 = 30
"""A tree pit or a bench lengthens no walk."""
_SEAM_SPACING_M = 10
"""Where two areas meet, one may pass from one to the other this often."""
_MOST_POINTS = 600


def with_crossings(table: WayTable) -> WayTable:
    if not table.areas:
        return table
    finder = _CrossingFinder(table)
    crossings = [finder.across(rows) for rows in table.areas]
    ways = table.ways[np.repeat([rows[0] for rows in table.areas], list(map(len, crossings)))]
    ways["count"], ways["id"] = 2, 0
    nodes = table.nodes[np.concatenate(crossings).ravel()]
    return replace(table, ways=np.concatenate([table.ways, ways]), nodes=np.concatenate([table.nodes, nodes]), areas=())


class _CrossingFinder:
    def __init__(self, table: WayTable) -> None:
        self._nodes, self._counts = table.nodes, table.ways["count"]
        self._firsts = offsets_of(self._counts)
        self._by_id = np.argsort(table.nodes["id"])
        self._ids = table.nodes["id"][self._by_id]
        is_level = np.array([not {"bridge", "tunnel", "area"} & text.keys() for text in table.texts])
        self._is_level = is_level[table.ways["tags"]]
        self._is_outline = np.zeros(len(table.ways), bool)
        self._is_outline[np.concatenate(table.areas)] = True

    def across(self, rows: Sequence[int]) -> Array:
        """Pairs of rows of nodes."""
        none, first = np.zeros((0, 2), np.int64), self._firsts[rows[0]]
        if len(rows) == 1 and self._nodes["id"][first] != self._nodes["id"][first + self._counts[rows[0]] - 1]:
            return none
        outline = self._nodes_of(np.array(rows))
        touching = self._touching(outline, rows)
        if len(touching) < 2:
            return none
        origin = self._nodes[outline[0]]
        owners = np.repeat(np.arange(len(rows)), self._counts[rows])
        lines = np.asarray(shapely.linestrings(self._flat(outline, origin), indices=owners))
        area: Any = shapely.build_area(shapely.union_all(lines))
        if area.area < _SMALLEST_M2:
            return none
        area = _without_small_holes(area)
        roomy = area.buffer(_TOLERANCE_M, join_style="mitre")
        shapely.prepare(roomy)
        # A path that enters the area may end or fork inside it.
        entering = np.unique(self._ways_of(touching))
        inside = self._nodes_of(entering[self._is_level[entering]])
        inside = inside[shapely.contains_xy(area, self._flat(inside, origin))]
        bends = outline[np.isin(self._flat(outline, origin) @ [1, 1j], _inward_corners(area))]
        is_seam = self._is_outline[self._ways_of(touching)]
        cells = np.floor(self._flat(touching[is_seam], origin) / _SEAM_SPACING_M) @ [1, 1j]
        seams = touching[is_seam][np.unique(cells, return_index=True)[1]]
        points = np.concatenate([touching[~is_seam], seams, inside, bends])
        points = points[np.sort(np.unique(self._nodes["id"][points], return_index=True)[1])][:_MOST_POINTS]
        pairs: Array = points[_sight_lines(self._flat(points, origin), roomy, area)]
        return pairs

    def _nodes_of(self, rows: Array) -> Array:
        return spans(self._firsts[rows], self._counts[rows])

    def _ways_of(self, nodes: Array) -> Array:
        return np.searchsorted(self._firsts, nodes, "right") - 1

    def _touching(self, outline: Array, rows: Sequence[int]) -> Array:
        """The nodes of other ways that lie on an outline."""
        ids = np.unique(self._nodes["id"][outline])
        firsts = np.searchsorted(self._ids, ids)
        shared = self._by_id[spans(firsts, np.searchsorted(self._ids, ids, "right") - firsts)]
        others: Array = shared[~np.isin(self._ways_of(shared), rows)]
        return others

    def _flat(self, rows: Array, origin: Array) -> Array:
        nodes, scale = self._nodes[rows], METRES_PER_DEGREE / DEGREE
        east = (nodes["lng"] - float(origin["lng"])) * scale * math.cos(math.radians(origin["lat"] / DEGREE))
        return np.column_stack([east, (nodes["lat"] - float(origin["lat"])) * scale])


def _without_small_holes(area: Any) -> Any:
    if area.geom_type == "Polygon" and not area.interiors:
        return area
    parts = [shapely.get_rings(part) for part in shapely.get_parts(area)]
    kept = (
        shapely.Polygon(shell, [h for h in holes if shapely.Polygon(h).area >= _SMALLEST_OBSTACLE_M2])
        for shell, *holes in parts
    )
    return shapely.union_all(list(kept))


def _inward_corners(area: shapely.Geometry) -> Array:
    """As complex numbers. A shortest way bends only at a corner that juts into the area."""
    found = [np.zeros(0, complex)]
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shapely.simplify(area, _TOLERANCE_M)))):
        corners = shapely.get_coordinates(ring) @ [1, 1j]
        sides = np.diff(corners)
        found.append(corners[:-1][(sides * np.roll(sides, 1).conj()).imag < 0])
    return np.concatenate(found)


def _sight_lines(points: Array, roomy: shapely.Geometry, area: shapely.Geometry) -> Array:
    """Pairs of indexes. Lines that only follow the outline are left out, since that is a way already."""
    starts, ends = np.nonzero(~np.eye(len(points), dtype=bool))
    spots = points @ [1, 1j]
    steps = spots[ends] - spots[starts]
    sectors = starts * _SECTORS + np.floor(np.angle(steps) / math.tau * _SECTORS).astype(int) % _SECTORS
    order = np.argsort(sectors + np.abs(steps) / (np.abs(steps).max(initial=0) + 1), kind="stable")
    order = order[np.arange(len(order)) - np.searchsorted(sectors[order], sectors[order]) < _TRIED_PER_SECTOR]
    keys = np.minimum(starts, ends)[order] * len(points) + np.maximum(starts, ends)[order]
    tried, which = np.unique(keys, return_inverse=True)
    pairs = np.column_stack(np.divmod(tried, len(points)))
    # Most lines that leave the area do so at their middle, which is much quicker to test.
    is_seen = shapely.contains_xy(roomy, points[pairs].mean(axis=1))
    is_seen[is_seen] = shapely.covers(roomy, shapely.linestrings(points[pairs[is_seen]]))
    nearest = np.unique(sectors[order][is_seen[which]], return_index=True)[1]
    pairs = pairs[np.unique(which[is_seen[which]][nearest])]
    inner = shapely.buffer(area, -_TOLERANCE_M, join_style="mitre")
    crossing: Array = pairs[shapely.contains_xy(inner, points[pairs].mean(axis=1))]
    return crossing
