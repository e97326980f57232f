"""Cuts the table of ways into the edges of a graph."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import orjson

from thataway.routes.arrays import Array, find, frozen, grouped, metres_between, offsets_of, paired, records, spans
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import (
    DEGREE,
    EDGE,
    JUNCTION,
    MODES,
    POINT,
    TOWN,
    WAY,
    Access,
    Form,
    RoadClass,
    Trait,
)
from thataway.routes.streets.network.spatial import curve_positions, pack_boxes
from thataway.routes.streets.rules import roads
from thataway.routes.streets.rules.access import (
    DIRECTIONS,
    NOT_ABOUT_ACCESS,
    barrier_rule,
    stops_wheelchairs,
    way_rules,
)
from thataway.routes.streets.rules.locales import locales_at
from thataway.routes.streets.rules.schedules import Locale, ScheduleBook
from thataway.routes.streets.ways.areas import with_crossings
from thataway.routes.streets.ways.table import Tags, WayTable

_POINTS_AT_ONCE = 20_000
_FASTEST_FERRY_KMH = 130
"""A duration that needs more than this is a slip, such as hours written for minutes."""


def cut_ways(table: WayTable, book: ScheduleBook) -> tuple[Graph, Array]:
    """The graph, and the node ID of each of its junctions."""
    table = with_crossings(table)
    nodes, counts = table.nodes, table.ways["count"]
    firsts = offsets_of(counts)
    node_tags, traits = _node_tags(table)
    starts, ends, tails, junction_nodes = _cuts(nodes, firsts + counts - 1, traits & Trait.BARRIER > 0)
    sizes = ends - starts + 1
    points, point_traits = _points(nodes, traits, spans(starts, sizes))
    edges = records(EDGE, len(starts), start=tails[::2], end=tails[1::2], first=offsets_of(sizes))
    edges["last"] = edges["first"] + sizes - 1
    edges["way"] = np.searchsorted(firsts, starts, "right") - 1
    edges["metres"] = _lengths(points, edges)
    ways = _ways(table, nodes[firsts + counts // 2], np.bincount(edges["way"], edges["metres"], len(counts)), book)
    junctions = _junctions(nodes[junction_nodes], node_tags[junction_nodes], traits[junction_nodes], table.texts, book)
    first_arcs, leaving = grouped(tails, np.arange(len(tails), dtype=np.int32), len(junctions))
    is_open = (ways["access"] != Access.NO).any(axis=2)
    text_starts, text_bytes = _packed(table.texts)
    arrays = {
        "points": points,
        "point_traits": point_traits,
        "heights": np.zeros(0, np.float32),
        "towns": np.zeros(0, TOWN),
        "edges": edges,
        "junctions": junctions,
        "ways": ways,
        "first_arcs": first_arcs.astype(np.int32),
        "leaving": leaving,
        "boxes": pack_boxes(points, edges, (is_open @ (1 << np.arange(len(MODES))))[edges["way"]]),
        "text_starts": text_starts,
        "text_bytes": text_bytes,
        "shore": table.shore[np.argsort(table.shore["lat"][:, 0])],
    }
    return Graph(**{name: frozen(array) for name, array in arrays.items()}), nodes["id"][junction_nodes]


def _node_tags(table: WayTable) -> tuple[Array, Array]:
    """For each node of each way, the row of its tags and its traits."""
    tagged = np.sort(table.tagged_nodes, order="id")
    tags = np.append(tagged["tags"], np.int32(0))[find(tagged["id"], table.nodes["id"])]
    traits = np.zeros(len(table.texts), np.uint8)
    for row in np.unique(tagged["tags"]):
        traits[row] = roads.traits_of(table.texts[row])
    return tags, traits[tags]


def _cuts(nodes: Array, lasts: Array, is_barrier: Array) -> tuple[Array, Array, Array, Array]:
    """The first and the last node of each edge, the junction at the tail of each arc, and a node of each junction."""
    ids = _joined_at_the_meridian(nodes)
    is_last = np.zeros(len(nodes), bool)
    is_last[lasts] = True
    cuts = np.flatnonzero(is_last | np.roll(is_last, 1) | _repeated(ids) | is_barrier)
    starts, ends = cuts[:-1][~is_last[cuts[:-1]]], cuts[1:][~is_last[cuts[:-1]]]
    # A node that is listed twice running would make a loop, by which a banned turn could be made.
    is_doubled = (ends == starts + 1) & (ids[starts] == ids[ends])
    starts, ends = starts[~is_doubled], ends[~is_doubled]
    # Neighbours on the ground become neighbours in memory.
    order = np.argsort(curve_positions(nodes[(starts + ends) // 2]), kind="stable")
    starts, ends = starts[order], ends[order]
    tail_nodes = np.column_stack([starts, ends]).ravel()
    _, examples, numbers = np.unique(ids[tail_nodes], return_index=True, return_inverse=True)
    return starts, ends, np.argsort(np.argsort(examples))[numbers].astype(np.int32), tail_nodes[np.sort(examples)]


def _points(nodes: Array, traits: Array, rows: Array) -> tuple[Array, Array]:
    return records(POINT, len(rows), lat=nodes["lat"][rows], lng=nodes["lng"][rows]), traits[rows]


def _packed(texts: Sequence[Tags]) -> tuple[Array, Array]:
    """One at a time, because each result of orjson holds on to kilobytes."""
    packed, starts = bytearray(), [0]
    for text in texts:
        packed += orjson.dumps(text)
        starts.append(len(packed))
    return np.array(starts), np.frombuffer(packed, np.uint8)


def _joined_at_the_meridian(nodes: Array) -> Array:
    """The IDs of nodes. A road is cut at the 180th meridian into two nodes with one latitude, which get one ID."""
    ids = nodes["id"].copy()
    rows = np.flatnonzero(np.abs(nodes["lng"]) >= 180 * DEGREE - 10)
    rows = rows[np.argsort(nodes["lat"][rows])]
    is_new = np.diff(nodes["lat"][rows], prepend=-91.0 * DEGREE) > DEGREE // 100_000
    ids[rows] = ids[rows[is_new]][np.cumsum(is_new) - 1]
    return ids


def _repeated(ids: Array) -> Array:
    ordered = np.sort(ids)
    return find(ordered[1:][ordered[1:] == ordered[:-1]], ids) >= 0


def _lengths(points: Array, edges: Array) -> Array:
    reached = np.zeros(len(points))
    for first in range(0, len(points), _POINTS_AT_ONCE):
        lats, lngs = (points[axis][first : first + _POINTS_AT_ONCE + 1] / DEGREE for axis in ("lat", "lng"))
        steps = metres_between({"lat": lats[:-1], "lng": lngs[:-1]}, {"lat": lats[1:], "lng": lngs[1:]})
        reached[first + 1 : first + len(lats)] = reached[first] + np.cumsum(steps)
    lengths: Array = reached[edges["last"]] - reached[edges["first"]]
    return lengths


def _ways(table: WayTable, middles: Array, lengths_m: Array, book: ScheduleBook) -> Array:
    """The tags are read once for each locale that they occur in."""
    locales, locale_of = locales_at(middles)
    keys, key_of = np.unique(paired(table.ways["tags"], locale_of), return_inverse=True)
    kinds, access = np.zeros(len(keys), WAY), cache(partial(_access, book))
    for row, key in enumerate(keys.tolist()):
        kinds[row] = _way(table.texts[key >> 32], locales[key & 0xFFFFFFFF], access)
    ways: Array = kinds[key_of]
    for name in ("id", "tags", "label"):
        ways[name] = table.ways[name]
    for row in np.flatnonzero(ways["road_class"] == RoadClass.FERRY).tolist():
        seconds = roads.duration_s(table.texts[ways["tags"][row]])
        kmh = 3.6 * lengths_m[row] / seconds if seconds else 0
        ways["ferry_kmh"][row] = kmh if kmh <= _FASTEST_FERRY_KMH else 0
    return ways


def _way(
    tags: Tags, locale: Locale, access: Callable[[tuple[tuple[str, str], ...], Locale], dict[str, object]]
) -> tuple[object, ...]:
    columns = {
        "form": roads.form_of(tags, locale.country),
        **access(tuple(tag for tag in tags.items() if not tag[0].startswith(NOT_ABOUT_ACCESS)), locale),
        "limit_kmh": [roads.limit_kmh(tags, direction) for direction in DIRECTIONS],
        "road_class": RoadClass[roads.rule_book()["kinds"][roads.kind_of(tags)]["class"]],
        "lanes": roads.lanes_of(tags),
        "country": locale.country.encode(),
    }
    return tuple(columns.get(name, 0) for name in WAY.names or ())


def _access(book: ScheduleBook, tags: tuple[tuple[str, str], ...], locale: Locale) -> dict[str, object]:
    rules = [[way_rules(dict(tags), locale.country, mode, direction) for direction in DIRECTIONS] for mode in MODES]
    return {
        "schedule": [[book.number(both, locale) for both in directions] for directions in rules],
        "access": [[max(rule.best for rule in both) for both in directions] for directions in rules],
    }


def _junctions(nodes: Array, tags: Array, traits: Array, texts: Sequence[Tags], book: ScheduleBook) -> Array:
    junctions = records(JUNCTION, len(nodes), lat=nodes["lat"], lng=nodes["lng"], tags=tags, traits=traits)
    barriers = np.flatnonzero(traits & Trait.BARRIER)
    locales, locale_of = locales_at(nodes[barriers])
    keys, key_of = np.unique(paired(tags[barriers], locale_of), return_inverse=True)
    kinds = np.zeros(len(keys), JUNCTION)
    for kind, key in zip(kinds, keys.tolist(), strict=True):
        text = texts[key >> 32]
        rules = [barrier_rule(text, mode) for mode in MODES]
        kind["access"] = [rule.best for rule in rules]
        kind["schedule"] = [book.number([rule], locales[key & 0xFFFFFFFF]) for rule in rules]
        kind["form"] = Form.NO_WHEELCHAIR * stops_wheelchairs(text) | Form.TOLL * (text["barrier"] == "toll_booth")
    for name in ("access", "schedule", "form"):
        junctions[name][barriers] = kinds[name][key_of]
    return junctions
