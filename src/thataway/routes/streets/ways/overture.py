"""Reads the table of ways from Overture's segments.

A segment has connectors and rules at fractions of its length. It is cut at each of those, so that every way has one set
of tags. A city has few distinct rules, so only those are translated in Python.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from thataway.routes.arrays import Array, records, spans
from thataway.routes.streets.rules.roads import kind_of
from thataway.routes.streets.ways.overture_tags import RULES, finished, kind_tags, name_tags, restriction_tags
from thataway.routes.streets.ways.signals import with_guessed_signals
from thataway.routes.streets.ways.table import DEGREE, NODE_ROW, WAY_ROW, Numbering, Restriction, WayTable

SEGMENT_COLUMNS = (
    *("id", "bbox", "geometry", "subtype", "class", "names.primary", "names.common", "connectors"),
    *("prohibited_transitions", *RULES),
)

_ECCENTRICITY_SQUARED = 0.00669438
_LABEL_KEYS = ("name", "ref")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Vertices:
    """The vertices of all segments, end to end."""

    def __init__(self, geometry: pa.Array) -> None:
        points, self.segment = shapely.get_coordinates(
            shapely.from_wkb(geometry.to_numpy(zero_copy_only=False)), return_index=True
        )
        self.lng, self.lat = points.T
        self.first = np.searchsorted(self.segment, np.arange(len(geometry)))
        self.last = np.append(self.first[1:], len(points)) - 1
        # Overture measures along the ellipsoid, where a degree east and a degree north differ by more than the cosine.
        latitude = np.radians(self.lat)
        east = np.cos(latitude) * (1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2) / (1 - _ECCENTRICITY_SQUARED)
        steps = np.hypot(np.diff(self.lat, prepend=0), np.diff(self.lng, prepend=0) * east)
        steps[self.first] = 1 / DEGREE
        self._along = np.cumsum(steps)

    def at(self, segments: Array, fractions: Array) -> Array:
        """The vertex nearest to each fraction of a segment. Connectors and the ends of rules lie on vertices."""
        first, last = self.first[segments], self.last[segments]
        wanted = self._along[first] + fractions * (self._along[last] - self._along[first])
        after = np.clip(np.searchsorted(self._along, wanted), first + 1, last)
        nearest: Array = after - (wanted - self._along[after - 1] < self._along[after] - wanted)
        return nearest


class _Rules(NamedTuple):
    """Tags that hold from one vertex to another."""

    starts: Array
    ends: Array
    numbers: Array
    tags: list[dict[str, str]]


def read_segments(rows: pa.Table | None) -> WayTable:
    """A segment that occurs twice, as one on the border of two cells does, is read once."""
    if not rows:
        return WayTable(np.zeros(0, WAY_ROW), np.zeros(0, NODE_ROW), [{}])
    _, once = np.unique(_codes(rows["id"].combine_chunks()), return_index=True)
    columns = {name: rows[name].take(once).combine_chunks() for name in rows.column_names}
    vertices = _Vertices(columns["geometry"])
    connectors = pc.list_flatten(columns["connectors"])
    joints = vertices.at(_owners(columns["connectors"]), pc.struct_field(connectors, "at").to_numpy())
    connector_ids = pc.struct_field(connectors, "connector_id").dictionary_encode()
    node_ids = np.arange(len(vertices.lat)) + len(connector_ids.dictionary)
    node_ids[joints] = connector_ids.indices.to_numpy()

    rules = list(_rules(columns, vertices))
    cuts = np.unique(np.concatenate([joints, *(ends for one in rules for ends in one[:2])]))
    is_way = vertices.segment[cuts[:-1]] == vertices.segment[cuts[1:]]
    starts, ends = cuts[:-1][is_way], cuts[1:][is_way]
    texts, tags, labels = _texts(rules, starts)
    kept = np.flatnonzero(np.array([bool(kind_of(text)) for text in texts])[tags])
    starts, ends = starts[kept], ends[kept]

    count = ends - starts + 1
    ways = records(WAY_ROW, len(kept), id=np.arange(len(kept)) + 1, tags=tags[kept], label=labels[kept], count=count)
    used = spans(starts, count)
    lat, lng = (np.rint(degrees[used] * DEGREE) for degrees in (vertices.lat, vertices.lng))
    turns = _Turns(columns["id"], connector_ids.dictionary, vertices.segment[starts], node_ids[starts], node_ids[ends])
    restrictions = list(turns.restrictions(columns["prohibited_transitions"]))
    return with_guessed_signals(
        WayTable(
            ways, records(NODE_ROW, len(used), id=node_ids[used], lat=lat, lng=lng), texts, restrictions=restrictions
        )
    )


def _rules(columns: dict[str, pa.Array], vertices: _Vertices) -> Iterator[_Rules]:
    kinds = pa.StructArray.from_arrays([columns["subtype"], columns["class"]], ["subtype", "class"])
    for values, translate in ((kinds, kind_tags), (columns["names"], name_tags)):
        distinct, numbers = _distinct(values)
        yield _Rules(vertices.first, vertices.last, numbers, list(map(translate, distinct)))
    for name, read_rule in RULES.items():
        rules, owners = pc.list_flatten(columns[name]), _owners(columns[name])
        if not len(rules):
            continue
        between = pc.struct_field(rules, "between")
        fractions = np.tile([0.0, 1.0], (len(rules), 1))
        fractions[_owners(between)[::2]] = pc.list_flatten(between).to_numpy().reshape(-1, 2)
        fields = [field for field in rules.type.names if field != "between"]
        distinct, numbers = _distinct(pa.StructArray.from_arrays([rules.field(field) for field in fields], fields))
        starts, ends = (vertices.at(owners, fraction) for fraction in np.sort(fractions).T)
        yield _Rules(starts, ends, numbers, list(map(read_rule, distinct)))


def _texts(all_rules: list[_Rules], starts: Array) -> tuple[list[dict[str, str]], Array, Array]:
    """The distinct tags and labels, and the row of each for the ways that begin at `starts`."""
    translated: list[dict[str, str]] = []
    way_parts, rule_parts = [], []
    for rules in all_rules:
        first = np.searchsorted(starts, rules.starts)
        count = np.searchsorted(starts, rules.ends) - first
        way_parts.append(spans(first, count))
        rule_parts.append(np.repeat(rules.numbers, count) + len(translated))
        translated += rules.tags
    order = np.argsort(ways := np.concatenate(way_parts), kind="stable")
    offsets = np.searchsorted(ways[order], np.arange(len(starts) + 1))
    distinct, numbers = _distinct(pa.LargeListArray.from_arrays(offsets, np.concatenate(rule_parts)[order]))
    texts: Numbering[tuple[tuple[str, str], ...]] = Numbering({(): 0})
    rows = []
    for applied in distinct:
        tags = finished({key: value for number in applied for key, value in translated[number].items()})
        label = tuple((key, tags.pop(key)) for key in list(tags) if key.startswith(_LABEL_KEYS))
        rows.append((texts[tuple(tags.items())], texts[label]))
    tags_of, label_of = np.array(rows, np.int64).reshape(-1, 2)[numbers].T
    return list(map(dict, texts)), tags_of, label_of


class _Turns:
    """Follows prohibited transitions along the ways that their segments were cut into."""

    def __init__(
        self, segment_ids: pa.Array, connector_ids: pa.Array, owners: Array, starts: Array, ends: Array
    ) -> None:
        self._segment_ids, self._connector_ids = segment_ids, connector_ids
        self._owners, self._starts, self._ends = owners, starts, ends

    def restrictions(self, column: pa.Array) -> Iterator[Restriction]:
        transitions = pc.list_flatten(column)
        if not len(transitions):
            return
        steps = pc.list_flatten(pc.struct_field(transitions, "sequence"))
        segments = pc.index_in(pc.struct_field(steps, "segment_id"), self._segment_ids).to_pylist()
        nodes = pc.index_in(pc.struct_field(steps, "connector_id"), self._connector_ids).to_pylist()
        taken = 0
        for owner, transition in zip(_owners(column).tolist(), transitions.to_pylist(), strict=True):
            mine = slice(taken, taken := taken + len(transition["sequence"] or ()))
            tags = restriction_tags(transition["when"])
            if tags and nodes[mine] and None not in (*segments[mine], *nodes[mine]):
                yield self._restriction(tags, owner, transition, segments[mine], nodes[mine])

    def _restriction(
        self, tags: dict[str, str], owner: int, transition: dict[str, Any], segments: list[int], nodes: list[int]
    ) -> Restriction:
        reverse = {"forward": "backward", "backward": "forward"}.get((transition["when"] or {}).get("heading", ""))
        via_ways = [
            way
            for segment, *pair in zip(segments, nodes, nodes[1:], strict=False)
            for way in self._between(segment, pair)
        ]
        from_ways = self._leaving(owner, nodes[0], reverse)
        to_ways = self._leaving(segments[-1], nodes[-1], transition["final_heading"])
        return Restriction(tags, from_ways, [] if nodes[1:] else nodes, via_ways, to_ways)

    def _ways_of(self, segment: int) -> range:
        return range(*np.searchsorted(self._owners, [segment, segment + 1]))

    def _leaving(self, segment: int, node: int, heading: str | None) -> list[int]:
        """The IDs of a segment's ways that lead away from a node, in one heading or in both."""
        return [
            way + 1
            for way in self._ways_of(segment)
            if (heading != "backward" and self._starts[way] == node)
            or (heading != "forward" and self._ends[way] == node)
        ]

    def _between(self, segment: int, nodes: list[int]) -> range:
        ways = self._ways_of(segment)
        bounds = [way for way in ways if self._starts[way] in nodes] + [ways.stop]
        return range(bounds[0] + 1, bounds[1] + 1) if len(bounds) > 1 else range(0)


def _owners(lists: pa.Array) -> Array:
    """For each item of some lists, the row that it is in."""
    owners: Array = pc.list_parent_indices(lists).to_numpy()
    return owners


def _distinct(values: pa.Array) -> tuple[list[Any], Array]:
    """The distinct values, and the number of each row's."""
    _, examples, numbers = np.unique(_codes(values), return_index=True, return_inverse=True)
    return values.take(examples).to_pylist(), numbers


def _codes(values: pa.Array) -> Array:
    """A 64-bit hash of each value, however deeply it is nested. Arrow can only compare flat values."""
    codes: Array = np.zeros(len(values), np.uint64)
    if pa.types.is_struct(values.type):
        for field in values.flatten():
            codes = _mixed(codes + _codes(field))
    elif pa.types.is_nested(values.type):
        lists = values.view(pa.list_(values.type.field(0))) if pa.types.is_map(values.type) else values
        owners = _owners(lists)
        positions = np.arange(len(owners)) - np.searchsorted(owners, owners)
        np.add.at(codes, owners, _mixed(_mixed(_codes(pc.list_flatten(lists))) + positions.astype(np.uint64)))
    elif not pa.types.is_null(values.type):
        codes += pc.fill_null(values.dictionary_encode().indices, -1).to_numpy().astype(np.uint64)
    return codes


def _mixed(codes: Array) -> Array:
    codes = (codes + np.uint64(1)) * _MIXER
    mixed: Array = (codes ^ (codes >> np.uint64(29))) * _MIXER
    mixed ^= mixed >> np.uint64(32)
    return mixed
