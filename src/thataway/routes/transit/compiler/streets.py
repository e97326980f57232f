"""Streams an extract into a graph of the ways that people may walk on."""

import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import osmium
from osmium.osm import Node, TagList, Way

from thataway.routes.arrays import Array, frozen, grouped, metres_between, records, spans
from thataway.routes.kernel import kernel
from thataway.routes.transit.flood import CELLS_PER_DEGREE, CELLS_PER_ROW, MAX_EDGE_M, FootGraph
from thataway.routes.transit.layout import EDGE, NODE

MIN_ISLAND_M = 800
"""Smaller sets of ways that join no others are scraps, such as a platform, on which a walk would be trapped."""

_ROADS = ("trunk", "primary", "secondary", "tertiary")
_OPEN_TO_WALKERS = frozenset({
    *_ROADS, *(f"{road}_link" for road in _ROADS), "unclassified", "residential", "living_street", "service", "road",
    "track", "pedestrian", "footway", "path", "steps", "cycleway", "bridleway", "corridor", "platform", "elevator",
})  # fmt: skip
_UNBUILT = frozenset({"construction", "proposed", "abandoned", "razed"})
_ALLOWED = frozenset({"yes", "designated", "permissive", "official", "destination"})
_FORBIDDEN = frozenset({"no", "private"})
_WKB_HEADER_DIGITS = 18
_GAP = np.full(2, np.nan).tobytes()
_STEPS_PER_DEGREE = 10_000_000


def read_streets(extract: Path, scratch: Path) -> FootGraph:
    starts, ends, has_steps = _cut_long(*_read_segments(extract, scratch))
    # Ways meet where they share a position.
    keys, numbers = np.unique(np.concatenate([_position_keys(starts), _position_keys(ends)]), return_inverse=True)
    nodes, cm = np.empty(len(keys), NODE), np.ceil(metres_between(starts, ends) * 100)
    here, there = numbers[: len(starts)], numbers[len(starts) :]
    nodes[here], nodes[there] = starts, ends
    kept = _on_large_islands(here, there, cm, len(nodes)) & (here != there)
    here, there, cm, has_steps = here[kept], there[kept], cm[kept], has_steps[kept]
    rows, columns = (
        ((nodes[axis] + shift) * CELLS_PER_DEGREE).astype(int) for axis, shift in (("lat", 90), ("lng", 180))
    )
    cells, used = rows * CELLS_PER_ROW + columns, np.union1d(here, there)
    order = used[np.argsort(cells[used], kind="stable")]
    renumbered = np.empty(len(nodes), np.int32)
    renumbered[order] = np.arange(len(order))
    owners, targets = renumbered[np.concatenate([here, there])], renumbered[np.concatenate([there, here])]
    edges = records(EDGE, len(owners), node=targets, cm=np.tile(cm, 2), has_steps=np.tile(has_steps, 2))
    edge_starts, edges = grouped(owners, edges, len(order))
    return FootGraph(*map(frozen, (nodes[order], cells[order], edge_starts.astype(np.uint32), edges)))


def _read_segments(extract: Path, scratch: Path) -> tuple[Array, Array, Array]:
    lines, steps, gates = bytearray(), bytearray(), []
    factory = osmium.geom.WKBFactory()
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        barriers, highways = osmium.filter.KeyFilter("barrier"), osmium.filter.KeyFilter("highway")
        barriers.enable_for(osmium.osm.NODE)
        highways.enable_for(osmium.osm.WAY)
        found = (
            osmium.FileProcessor(extract, osmium.osm.NODE | osmium.osm.WAY)
            .with_locations(f"sparse_file_array,{Path(folder) / 'positions'}")
            .with_filter(barriers)
            .with_filter(highways)
        )
        for thing in found:
            if isinstance(thing, Way) and _is_walkable(thing.tags):
                for line in _lines_of(thing, factory):
                    lines += line + _GAP
                    steps += bytes([_stops_wheelchairs(thing.tags)]) * (len(line) // len(_GAP) + 1)
            elif isinstance(thing, Node) and thing.location.valid() and _is_closed(thing.tags):
                gates.append((thing.lat, thing.lon))
    lng, lat = np.frombuffer(lines).reshape(-1, 2).T
    points, passable = records(NODE, len(lat), lat=lat, lng=lng), ~np.isnan(lat)
    passable[passable] = ~np.isin(_position_keys(points[passable]), _position_keys(np.array(gates, NODE)))
    firsts = np.flatnonzero(passable[:-1] & passable[1:])
    return points[firsts], points[firsts + 1], np.frombuffer(steps, bool)[firsts]


def _is_closed(tags: TagList) -> bool:
    return (tags.get("foot") or tags.get("access")) in _FORBIDDEN


def _is_walkable(tags: TagList) -> bool:
    if tags.get("foot") in _ALLOWED:
        return tags["highway"] not in _UNBUILT
    return tags["highway"] in _OPEN_TO_WALKERS and not _is_closed(tags) and tags.get("motorroad") != "yes"


def _stops_wheelchairs(tags: TagList) -> bool:
    wheelchair = tags.get("wheelchair")
    if tags["highway"] == "steps":
        return "yes" not in (wheelchair, tags.get("ramp:wheelchair"))
    return wheelchair == "no"


def _lines_of(way: Way, factory: osmium.geom.WKBFactory) -> Iterator[bytes]:
    """Longitudes and latitudes as doubles. A way that leaves the extract comes in pieces."""
    try:
        yield bytes.fromhex(factory.create_linestring(way)[_WKB_HEADER_DIGITS:])
    except (osmium.InvalidLocationError, RuntimeError):
        for present, nodes in groupby(way.nodes, lambda node: node.location.valid()):
            if present:
                yield np.array([(node.lon, node.lat) for node in nodes]).tobytes()


def _position_keys(points: Array) -> Array:
    lat, lng = (np.rint(points[axis] * _STEPS_PER_DEGREE).astype(np.int64) for axis in ("lat", "lng"))
    keys: Array = (lat << 32) + lng
    return keys


def _cut_long(starts: Array, ends: Array, has_steps: Array) -> tuple[Array, Array, Array]:
    pieces = np.ceil(metres_between(starts, ends) / MAX_EDGE_M).astype(np.int32)
    whole, piece = np.repeat(np.arange(len(pieces)), pieces), spans(np.zeros_like(pieces), pieces)
    cut = starts[whole], ends[whole]
    for axis in ("lat", "lng"):
        step = ((ends[axis] - starts[axis] + 180) % 360 - 180)[whole] / pieces[whole]
        cut[0][axis] += step * piece
        cut[1][axis][:-1] = np.where(piece[1:] > 0, cut[0][axis][1:], cut[1][axis][:-1])
    return *cut, has_steps[whole]


def _on_large_islands(here: Array, there: Array, cm: Array, node_count: int) -> Array:
    roots = np.arange(node_count)
    _join(here, there, roots)
    lengths = np.bincount(roots[here], cm)
    large: Array = lengths[roots[here]] >= min(MIN_ISLAND_M * 100, lengths.max(initial=0) / 10)
    return large


@kernel
def _join(here: Array, there: Array, roots: Array) -> None:
    """Give each node the lowest node that it is connected to."""
    for edge in range(len(here)):
        one, another = here[edge], there[edge]
        while roots[one] != roots[another]:
            if roots[one] < roots[another]:
                one, another = another, one
            above, roots[one] = roots[one], roots[another]
            one = above
    for node in range(len(roots)):
        roots[node] = roots[roots[node]]
