"""Makes areas of sea from coastlines, which have the land on their left and which an extract's edge cuts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

_TOLERANCE_DEGREES = 1e-5
_BESIDE_DEGREES = 1e-6
_OVERSHOOT = 1.001
_MOST_PROBES = 50_000
_SEA_SHARE = 0.8
"""A gap in a coast joins land and sea into one face. It is drawn as sea only if nearly all of its shore says so."""
_MOST_CORNERS = 2_000


def sea_within(coverage: BaseGeometry, coastlines: Sequence[bytes]) -> Iterator[BaseGeometry]:
    """In pieces that are quick to cut into tiles."""
    if not coastlines:
        return
    merged = shapely.line_merge(shapely.multilinestrings(shapely.from_wkb(coastlines)), directed=True)
    coasts = shapely.get_parts(shapely.simplify(merged, _TOLERANCE_DEGREES))
    edges = shapely.union_all([coverage.boundary, *coasts, *_links_to_the_edge(coasts, coverage)])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    faces = faces[shapely.intersects(coverage, shapely.point_on_surface(faces))]
    on_the_right, on_the_left = _probes_in(faces, coasts)
    for face in faces[on_the_right > _SEA_SHARE * (on_the_right + on_the_left)]:
        yield from _pieces(face)


def _links_to_the_edge(coasts: Any, coverage: BaseGeometry) -> Iterator[BaseGeometry]:
    """A line from each loose end that lies inside the coverage, to just beyond its edge."""
    loose = shapely.get_parts(shapely.boundary(coasts))
    for link in shapely.shortest_line(loose[shapely.contains(coverage, loose)], coverage.boundary):
        start, end = shapely.get_coordinates(link)
        yield shapely.LineString([start, start + (end - start) * _OVERSHOOT])


def _probes_in(faces: Any, coasts: Any) -> list[Any]:
    """How many points just to the right of the coast, and how many just to its left, lie in each face."""
    corners, owners = shapely.get_coordinates(coasts, return_index=True)
    steps = np.diff(corners, axis=0)
    lengths = np.hypot(*steps.T)
    segments = np.flatnonzero((np.diff(owners) == 0) & (lengths > 0))
    segments = segments[:: len(segments) // _MOST_PROBES + 1]
    middles = corners[segments] + steps[segments] / 2
    right = steps[segments, ::-1] * (1, -1) / lengths[segments, None] * _BESIDE_DEGREES
    trees = (shapely.STRtree(shapely.points(middles + side)) for side in (right, -right))
    return [np.bincount(tree.query(faces, "contains")[0], minlength=len(faces)) for tree in trees]


def _pieces(area: BaseGeometry) -> Iterator[BaseGeometry]:
    if shapely.get_num_coordinates(area) <= _MOST_CORNERS:
        yield area
        return
    west, south, east, north = area.bounds
    x, y = (west + east) / 2, (south + north) / 2
    for quarter in ((west, south, x, y), (x, south, east, y), (west, y, x, north), (x, y, east, north)):
        for part in shapely.get_parts(area.intersection(shapely.box(*quarter))):
            if part.area:
                yield from _pieces(part)
