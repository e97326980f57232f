"""Reads the table of ways from an OpenStreetMap extract."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import osmium
from osmium.filter import EntityFilter, IdFilter, KeyFilter, TagFilter

from thataway.core.opl import elements, locator_of, unescaped
from thataway.core.osm_io import location_index
from thataway.core.text import clean
from thataway.routes.arrays import Array, offsets_of, records, spans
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
_NODE_KEYS = ("highway", "barrier", "railway", "traffic_calming")
_WAY_KEYS = ("highway", "route", "railway", "public_transport", "man_made", "natural")
_NUMBERS_ONLY = str.maketrans("nxy,", "    ")
_NOWHERE = 999
"""Stands for the position of a node that the extract lacks."""
_BATCH = 20_000


def read_ways(extract: Path, scratch: Path) -> WayTable:
    reader = _Reader()
    locations = locator_of(location_index(extract, scratch))
    wanted = (
        KeyFilter(*_NODE_KEYS),
        KeyFilter(*_WAY_KEYS),
        TagFilter(("type", "multipolygon"), ("type", "restriction")),
    )
    for one, kind in zip(wanted, (osmium.osm.NODE, osmium.osm.WAY, osmium.osm.RELATION), strict=True):
        one.enable_for(kind)
    takers = {"n": reader.take_node, "w": reader.take_way, "r": reader.take_relation}
    for name, tags, rest in elements(extract, osmium.osm.ALL, scratch, locations, *wanted):
        takers[name[0]](int(name[1:]), tags, rest)
    if reader.outlines:
        members = (EntityFilter(osmium.osm.WAY), IdFilter(reader.outlines))
        for name, _, rest in elements(extract, osmium.osm.WAY, scratch, *members, locations):
            reader.take_outline(int(name[1:]), rest)
    del locations  # It holds the position of every node in the extract.
    return reader.table()


class _Reader:
    def __init__(self) -> None:
        self.outlines: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        """For a way's ID: the number, tags and label of each multipolygon that it outlines."""
        self._texts: Numbering[tuple[str, ...]] = Numbering({(): 0})
        self._is_wanted: dict[int, bool] = {}
        self._tagged_nodes: list[tuple[int, int]] = []
        self._restrictions: list[Restriction] = []
        self._ways: list[tuple[int, int, int, int, int]] = []
        """ID, tags, label, the count of nodes, and the number of the multipolygon that it stands for, or 0."""
        self._unparsed: list[str] = []
        self._nodes = [np.zeros(0, NODE_ROW)]
        self._multipolygons = 0

    def take_node(self, node: int, tags: str, _: str) -> None:
        rules, label = _sorted_out(tags)
        self._tagged_nodes.append((node, self._texts[rules + label]))

    def take_way(self, way: int, tags: str, nodes: str) -> None:
        rules, label = _sorted_out(tags)
        row = self._texts[rules]
        if row not in self._is_wanted:
            parsed = _parsed(rules)
            self._is_wanted[row] = bool(kind_of(parsed)) or _is_shore(parsed)
        if self._is_wanted[row]:
            self._add(way, row, self._texts[label], nodes, 0)

    def take_relation(self, _: int, tags: str, members: str) -> None:
        parsed = _parsed(tags[1:].split(","))
        roles = defaultdict(list)
        for member in filter(None, members[1:].rstrip().split(",")):
            name, _at, role = member.partition("@")
            roles[name[0], role].append(int(name[1:]))
        if parsed["type"] == "restriction":
            parts = (roles["w", "from"], roles["n", "via"], roles["w", "via"], roles["w", "to"])
            self._restrictions.append(Restriction(parsed, *parts))
        elif is_open_area(parsed | {"area": "yes"}):
            self._multipolygons += 1
            rules, label = _sorted_out(f"{tags},area=yes")
            for way in {*roles["w", "outer"], *roles["w", "inner"], *roles["w", ""]}:
                self.outlines[way].append((self._multipolygons, self._texts[rules], self._texts[label]))

    def take_outline(self, way: int, nodes: str) -> None:
        for multipolygon, tags, label in self.outlines[way]:
            self._add(0, tags, label, nodes, multipolygon)

    def table(self) -> WayTable:
        self._parse_nodes()
        texts = list(map(_parsed, self._texts))
        ids, tags, labels, counts, multipolygons = np.array(self._ways, np.int64).reshape(-1, 5).T
        nodes = np.concatenate(self._nodes)
        rows, firsts, counts = _present_runs(nodes, counts)
        is_shore = np.array([_is_shore(text) for text in texts])[tags[rows]]
        shore = _segments(nodes, firsts[is_shore], counts[is_shore])
        rows, firsts, counts = rows[~is_shore], firsts[~is_shore], counts[~is_shore]
        ways = records(WAY_ROW, len(rows), id=ids[rows], tags=tags[rows], label=labels[rows], count=counts)
        areas = defaultdict(list)
        for row in np.flatnonzero(np.array([is_open_area(text) for text in texts])[ways["tags"]]).tolist():
            areas[-multipolygons[rows[row]] or rows[row]].append(row)
        tagged = np.array(self._tagged_nodes, TAGGED_NODE)
        nodes = nodes[spans(firsts, counts)]
        return WayTable(ways, nodes, texts, tagged, self._restrictions, list(areas.values()), shore)

    def _add(self, way: int, tags: int, label: int, nodes: str, multipolygon: int) -> None:
        if count := nodes.count("n"):
            self._ways.append((way, tags, label, count, multipolygon))
            self._unparsed.append(nodes[1:])
        if len(self._unparsed) == _BATCH:
            self._parse_nodes()

    def _parse_nodes(self) -> None:
        text = "".join(self._unparsed).replace("xy", f"x0y{_NOWHERE}").translate(_NUMBERS_ONLY)
        self._unparsed.clear()
        ids, lngs, lats = np.fromstring(text, sep=" ").reshape(-1, 3).T
        lats = np.minimum(lats, 91)
        self._nodes.append(records(NODE_ROW, len(ids), id=ids, lat=np.rint(lats * DEGREE), lng=np.rint(lngs * DEGREE)))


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


@lru_cache(_BATCH)
def _sorted_out(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The tags that are rules, and those that are labels."""
    groups: tuple[list[str], ...] = ([], [], [])
    for tag in text[1:].split(","):
        groups[_group_of(tag.partition("=")[0])].append(tag)
    return tuple(groups[0]), tuple(groups[1])


@cache
def _group_of(key: str) -> int:
    return 0 if _RULES.fullmatch(key) else 1 if _LABELS.fullmatch(key) else 2


def _parsed(tags: Sequence[str]) -> dict[str, str]:
    pairs = (tag.partition("=") for tag in tags)
    return {key: clean(unescaped(value)) for key, _, value in pairs}
