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
        origin = self._nodes[outline[0]]
        corners = self._flat(outline, origin)
        if np.ptp(corners.real) * np.ptp(corners.imag) < _SMALLEST_M2:
            return none
        touching, others = self._touching(outline, rows)
        if len(touching) < 2:
            return none
        owners = np.repeat(np.arange(len(rows)), self._counts[rows])
        area = _enclosed(np.asarray(shapely.linestrings(corners.real, corners.imag, indices=owners)))
        if area.area < _SMALLEST_M2:
            return none
        area = _without_small_holes(area)
        # A path that enters the area may end or fork inside it.
        entering = np.unique(others)
        inside = self._nodes_of(entering[self._is_level[entering]])
        inside = inside[_holds(area, self._flat(inside, origin))]
        inward = _inward_corners(area)
        bends = outline[[corner in inward for corner in corners.tolist()]]
        is_seam = self._is_outline[others]
        spots = self._flat(touching[is_seam], origin) / _SEAM_SPACING_M
        seams = touching[is_seam][np.unique(np.floor(spots.real) + 1j * np.floor(spots.imag), return_index=True)[1]]
        points = np.concatenate([touching[~is_seam], seams, inside, bends])
        points = points[np.sort(np.unique(self._nodes["id"][points], return_index=True)[1])][:_MOST_POINTS]
        pairs: Array = points[_sight_lines(self._flat(points, origin), area)]
        return pairs

    def _nodes_of(self, rows: Array) -> Array:
        return spans(self._firsts[rows], self._counts[rows])

    def _touching(self, outline: Array, rows: Sequence[int]) -> tuple[Array, Array]:
        """The nodes of other ways that lie on an outline, and those ways."""
        ids = np.unique(self._nodes["id"][outline])
        firsts = self._ids.searchsorted(ids)
        shared = self._by_id[spans(firsts, self._ids.searchsorted(ids, "right") - firsts)]
        ways = self._firsts.searchsorted(shared, "right") - 1
        is_other = (ways[:, None] != rows).all(axis=1)
        return shared[is_other], ways[is_other]

    def _flat(self, rows: Array, origin: Array) -> Array:
        """Metres east and north, as complex numbers."""
        nodes, scale, (_, lat, lng) = self._nodes.take(rows), METRES_PER_DEGREE / DEGREE, origin.item()
        east = (nodes["lng"] - float(lng)) * scale * math.cos(math.radians(lat / DEGREE))
        spots: Array = east + 1j * ((nodes["lat"] - float(lat)) * scale)
        return spots


def _enclosed(lines: Array) -> Any:
    if len(lines) == 1 and shapely.is_ring(lines[0]):
        return shapely.polygons(shapely.get_coordinates(lines))
    return shapely.build_area(shapely.union_all(lines))


def _holds(area: Any, spots: Array) -> Array:
    holds: Array = shapely.contains_xy(area, spots.real, spots.imag)
    return holds


def _without_small_holes(area: Any) -> Any:
    if area.geom_type == "Polygon" and not area.interiors:
        return area
    parts = [shapely.get_rings(part) for part in shapely.get_parts(area)]
    kept = (
        shapely.Polygon(shell, [h for h in holes if shapely.Polygon(h).area >= _SMALLEST_OBSTACLE_M2])
        for shell, *holes in parts
    )
    return shapely.union_all(list(kept))


def _inward_corners(area: shapely.Geometry) -> set[complex]:
    """As complex numbers. A shortest way bends only at a corner that juts into the area."""
    found: set[complex] = set()
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shapely.simplify(area, _TOLERANCE_M)))):
        corners = shapely.get_coordinates(ring) @ [1, 1j]
        sides = np.diff(corners, prepend=corners[-2])
        found.update(corners[:-1][(sides[1:] * sides[:-1].conj()).imag < 0].tolist())
    return found


def _sight_lines(spots: Array, area: shapely.Geometry) -> Array:
    """Pairs of indexes. Lines that only follow the outline are left out, since that is a way already."""
    starts, ends = np.nonzero(~np.eye(len(spots), dtype=bool))
    steps = spots[ends] - spots[starts]
    lengths = np.abs(steps)
    sectors = starts * _SECTORS + np.floor(np.angle(steps) / math.tau * _SECTORS).astype(int) % _SECTORS
    order = np.argsort(sectors + lengths / (lengths.max(initial=0) + 1), kind="stable")
    sectors, is_tried = sectors[order], np.ones(len(order), bool)
    is_tried[_TRIED_PER_SECTOR:] = sectors[_TRIED_PER_SECTOR:] != sectors[:-_TRIED_PER_SECTOR]
    starts, ends, sectors = starts[order[is_tried]], ends[order[is_tried]], sectors[is_tried]
    tried, which = np.unique(np.minimum(starts, ends) * len(spots) + np.maximum(starts, ends), return_inverse=True)
    pairs = np.column_stack(np.divmod(tried, len(spots)))
    tips = spots[pairs]
    middles = (tips[:, 0] + tips[:, 1]) / 2
    roomy, inner = np.asarray(shapely.buffer(area, [_TOLERANCE_M, -_TOLERANCE_M], join_style="mitre"))
    shapely.prepare(roomy)
    # Most lines that leave the area do so at their middle, which is much quicker to test.
    is_seen = _holds(roomy, middles)
    is_seen[is_seen] = shapely.covers(roomy, shapely.linestrings(tips[is_seen].real, tips[is_seen].imag))
    nearest = np.unique(sectors[is_seen[which]], return_index=True)[1]
    kept = np.unique(which[is_seen[which]][nearest])
    crossing: Array = pairs[kept[_holds(inner, middles[kept])]]
    return crossing
