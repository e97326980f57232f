"""Reads the table of ways from an OpenStreetMap extract."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import osmium
from osmium.filter import IdFilter, KeyFilter, TagFilter

from thataway.core.osm_columns import Elements, TagPairs, nodes_and_ways
from thataway.core.osm_io import tags_of
from thataway.core.text import clean
from thataway.routes.arrays import Array, offsets_of, record, records, spans
from thataway.routes.streets.rules.roads import is_open_area, kind_of
from thataway.routes.streets.ways.table import (
    DEGREE,
    NODE_ROW,
    SHORE_SEGMENT,
    TAGGED_NODE,
    WAY_ROW,
    Numbering,
    Restriction,
    Tags,
    WayTable,
)

_RULES = re.compile(
    r"(access|vehicle|motor_vehicle|motorcar|bicycle|foot|oneway|maxspeed|cycleway|toll|lanes)(:.*)?|highway|route|ferry"
    r"|railway|public_transport|man_made|natural|area|junction|service|footway|path|bridge|tunnel|covered|indoor|surface"
    r"|tracktype|smoothness|sac_scale|conveying|wheelchair|motorroad|duration|barrier|locked|crossing|traffic_calming"
    r"|impassable|sidewalk|direction|traffic_signals:direction"
)
_LABELS = re.compile(r"(name|destination)(:.*)?|ref|int_ref|junction:ref")
_RULES_CACHED = 50_000
_GROUPS = [lru_cache(_RULES_CACHED)(keys.fullmatch) for keys in (_RULES, _LABELS)]
"""Tell the keys of rules, and those of labels."""
_NODE_KEYS = ("highway", "barrier", "railway", "traffic_calming")
_WAY_KEYS = ("highway", "route", "railway", "public_transport", "man_made", "natural")
_NOWHERE = 91
"""Stands for the latitude and longitude of a node that the extract lacks."""
_WHOLE_WAY = record(id="i8", tags="i4", label="i4", count="i4", multipolygon="i4")
"""A way before it is cut where nodes are missing. It may stand for a multipolygon, which then has a number."""


def read_ways(extract: Path, scratch: Path) -> WayTable:
    reader = _Reader()
    relations = osmium.FileProcessor(extract, osmium.osm.RELATION)
    for relation in relations.with_filter(TagFilter(("type", "multipolygon"), ("type", "restriction"))):
        reader.take_relation(relation)
    ways = KeyFilter(*_WAY_KEYS), IdFilter(reader.outlines)
    for batch in nodes_and_ways(extract, scratch, [KeyFilter(*_NODE_KEYS)], ways):
        reader.take_nodes(batch)
        reader.take_ways(batch)
    return reader.table()


class _Reader:
    def __init__(self) -> None:
        self.outlines: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        """For a way's ID: the tags, label and number of each multipolygon that it outlines."""
        self._texts: Numbering[TagPairs] = Numbering({(): 0})
        self._tagged_nodes = [np.zeros(0, TAGGED_NODE)]
        self._restrictions: list[Restriction] = []
        self._ways, self._nodes = [np.zeros(0, _WHOLE_WAY)], [np.zeros(0, NODE_ROW)]
        self._multipolygons = 0

    def take_relation(self, relation: Any) -> None:
        tags = _parsed(tags_of(relation).items())
        if tags["type"] == "restriction":
            roles = _roles(relation)
            parts = (roles["w", "from"], roles["n", "via"], roles["w", "via"], roles["w", "to"])
            self._restrictions.append(Restriction(tags, *parts))
        elif is_open_area(tags := tags | {"area": "yes"}):
            roles = _roles(relation)
            self._multipolygons += 1
            rules, label = (self._texts[tuple(tag for tag in tags.items() if keys(tag[0]))] for keys in _GROUPS)
            for way in {*roles["w", "outer"], *roles["w", "inner"], *roles["w", ""]}:
                self.outlines[way].append((rules, label, self._multipolygons))

    def take_nodes(self, batch: Elements) -> None:
        rows = np.flatnonzero(batch.types == "n")
        tags = [self._texts[text] for text in map(operator.add, *(batch.tags(rows, keys) for keys in _GROUPS))]
        self._tagged_nodes.append(records(TAGGED_NODE, len(rows), id=batch.ids[rows], tags=tags))

    def take_ways(self, batch: Elements) -> None:
        rows = np.flatnonzero(batch.types == "w")
        wanted = []
        columns = rows.tolist(), batch.ids[rows].tolist(), *(batch.tags(rows, keys) for keys in _GROUPS)
        for row, way, rules, label in zip(*columns, strict=True):
            if _is_wanted(rules):
                wanted.append((row, way, self._texts[rules], self._texts[label], 0))
            if way in self.outlines:
                wanted += [(row, 0, *outline) for outline in self.outlines[way]]
        rows, ids, tags, labels, areas = np.array(wanted, np.int64).reshape(-1, 5).T
        corners, are_held, owners = batch.nodes
        firsts, ends = np.searchsorted(owners, [rows, rows + 1])
        ways = records(_WHOLE_WAY, len(rows), id=ids, tags=tags, label=labels, count=ends - firsts, multipolygon=areas)
        self._ways.append(ways)
        nodes = spans(firsts, ends - firsts)
        lngs, lats = np.rint(np.where(are_held[nodes], corners[nodes].T, _NOWHERE) * DEGREE)
        self._nodes.append(records(NODE_ROW, len(nodes), id=batch.node_ids[nodes], lat=lats, lng=lngs))

    def table(self) -> WayTable:
        texts = list(map(_parsed, self._texts))
        whole, nodes = np.concatenate(self._ways), np.concatenate(self._nodes)
        self._nodes.clear()
        rows, firsts, counts = _present_runs(nodes, whole["count"])
        is_shore = np.array([_is_shore(text) for text in texts])[whole["tags"][rows]]
        shore = _segments(nodes, firsts[is_shore], counts[is_shore])
        # The outlines of multipolygons come last, wherever the batches ended.
        kept = np.flatnonzero(~is_shore)
        kept = kept[np.argsort(whole["multipolygon"][rows[kept]] > 0, kind="stable")]
        whole, firsts, counts = whole[rows[kept]], firsts[kept], counts[kept]
        ways = records(WAY_ROW, len(whole), id=whole["id"], tags=whole["tags"], label=whole["label"], count=counts)
        areas = defaultdict(list)
        for row in np.flatnonzero(np.array([is_open_area(text) for text in texts])[ways["tags"]]).tolist():
            areas[-whole["multipolygon"][row] or row].append(row)
        nodes, tagged = nodes[spans(firsts, counts)], np.concatenate(self._tagged_nodes)
        return WayTable(ways, nodes, texts, tagged, self._restrictions, list(areas.values()), shore)


def _present_runs(nodes: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Cuts ways where nodes are missing. Gives each run's way, first node and count of nodes."""
    present = nodes["lat"] <= 90 * DEGREE
    continues = present & np.roll(present, 1)
    continues[offsets_of(counts)] = False
    firsts = np.flatnonzero(~continues)
    lengths = np.diff(firsts, append=len(nodes))
    firsts, lengths = firsts[lengths > 1], lengths[lengths > 1]
    return np.searchsorted(offsets_of(counts), firsts, "right") - 1, firsts, lengths


def _segments(nodes: Array, firsts: Array, counts: Array) -> Array:
    ends = nodes[spans(firsts, counts - 1)[:, None] + [0, 1]]
    return records(SHORE_SEGMENT, len(ends), lat=ends["lat"], lng=ends["lng"])


def _is_shore(tags: Tags) -> bool:
    return tags.get("natural") == "coastline" and not kind_of(tags)


@lru_cache(_RULES_CACHED)
def _is_wanted(rules: TagPairs) -> bool:
    tags = _parsed(rules)
    return bool(kind_of(tags)) or _is_shore(tags)


def _roles(relation: Any) -> defaultdict[tuple[str, str], list[int]]:
    """The members' IDs, by their type and role."""
    roles = defaultdict(list)
    for member in relation.members:
        roles[member.type, member.role].append(member.ref)
    return roles


def _parsed(tags: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {clean(key): clean(value) for key, value in tags}
