"""Streams the places, addresses, entrances and coasts of an extract."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter, TagFilter
from osmium.osm import RELATION, WAY

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin
from thataway.core.osm_columns import Elements, nodes_and_ways
from thataway.core.osm_io import only_for, tags_of
from thataway.places.index.spill import Spill, typed
from thataway.places.record import House, Tags
from thataway.places.shapes import box_of
from thataway.places.sources.osm.addresses import interpolate, street_and_number
from thataway.places.sources.osm.tagging import AMENITY_KEYS, RELATION_TYPES, is_place

_NODE, _WAY, _RELATION = Origin.NODE.value, Origin.WAY.value, Origin.RELATION.value
_COASTLINE = ("natural", "coastline")
_PLACE_KEYS = frozenset({"name", "name:en", "addr:housename", "public_transport", "railway", *AMENITY_KEYS})
_ADDRESS_KEYS = frozenset({"addr:housenumber", "addr:full"})
_WANTED_KEYS = (*_PLACE_KEYS, *_ADDRESS_KEYS)
_GATES = frozenset({"gate", "entrance", "kissing_gate", "turnstile"})
_SHUT_ENTRANCES = frozenset({"emergency", "exit", "service", "no", "garage"})


class Site(NamedTuple):
    """A place, or a piece of a street."""

    origin: str
    number: int
    tags: Tags
    box: Box
    wkb: bytes
    """Empty for a node."""
    confidence: float = 1
    """How sure its source is that it exists."""
    fame: float = 0
    """What is known of it beyond its tags."""


class Address(NamedTuple):
    street: str
    house: House
    is_tenant: bool
    """It is the address of a shop or the like, not of the building itself."""
    unit: str = ""


class Entrance(NamedTuple):
    point: Point
    is_main: bool


class Coast(NamedTuple):
    wkb: bytes


type Feature = Site | Address | Entrance | Coast


class FeatureReader:
    """Keeps relations and their members on disk, in the spill.

    It builds areas itself: osmium's assembler drops the relations that an extract has cut, and those of type `site`.
    """

    def __init__(self, extract: Path, scratch: Path, spill: Spill) -> None:
        self._extract = extract
        self._spill = spill
        self._scratch = scratch
        self._member_ids: set[int] = set()
        self._relation_count = 0
        self._streets_of_houses: dict[tuple[str, int], str] = {}
        self._interpolation_ends: dict[int, Address | None] = {}

    def read(self) -> Generator[tuple[Point, Feature]]:
        self._list_members()
        nodes = KeyFilter(*_WANTED_KEYS, "entrance"), TagFilter(*(("barrier", gate) for gate in _GATES))
        ways = KeyFilter(*_WANTED_KEYS, "addr:interpolation"), TagFilter(_COASTLINE), IdFilter(self._member_ids)
        for batch in nodes_and_ways(self._extract, self._scratch, nodes, ways):
            yield from self._nodes_and_ways(batch)
        for index in range(self._relation_count):
            yield from self._relation(*self._spill.items(("relation", index))[0])

    def _list_members(self) -> None:
        """Lists the relations and interpolation lines, whose members come before them in the file."""
        objects = osmium.FileProcessor(self._extract, WAY | RELATION)
        objects.with_filter(only_for(WAY, KeyFilter("addr:interpolation")))
        objects.with_filter(only_for(RELATION, TagFilter(*(("type", kind) for kind in RELATION_TYPES))))
        item: Any
        for item in objects:
            if item.is_way():
                self._interpolation_ends.update(dict.fromkeys(node.ref for node in item.nodes))
                continue
            tags = tags_of(item)
            if tags["type"] == "associatedStreet":
                houses = ((member.type, member.ref) for member in item.members if member.role != "street")
                self._streets_of_houses.update(dict.fromkeys(houses, tags.get("name", "")))
            elif is_place(tags) or not _ADDRESS_KEYS.isdisjoint(tags):
                ways = [member.ref for member in item.members if member.type == "w"]
                self._member_ids.update(ways)
                self._spill.add(("relation", self._relation_count), (item.id, tags, ways))
                self._relation_count += 1

    def _nodes_and_ways(self, batch: Elements) -> Iterator[tuple[Point, Feature]]:
        lines = batch.lines(bridging=True)  # Only the extent and the position of a cut way matter here.
        is_node, numbers = (batch.types == _NODE).tolist(), batch.ids.tolist()
        edges = lines.bounds()[:, [1, 0, 3, 2]]
        centres = np.column_stack([(edges[:, 0] + edges[:, 2]) / 2, edges[:, 1] + (edges[:, 3] - edges[:, 1]) / 2])
        columns = map(dict, batch.tags(lines.rows)), typed(Box, edges.tolist()), typed(Point, centres.tolist())
        for row, tags, box, centre, wkb in zip(lines.rows.tolist(), *columns, lines.wkb(), strict=True):
            if is_node[row]:
                yield from self._node(numbers[row], tags, box, centre)
            else:
                yield from self._way(numbers[row], tags, box, centre, wkb, partial(batch.node_ids_of, row))

    def _node(self, number: int, tags: Tags, box: Box, point: Point) -> Iterator[tuple[Point, Feature]]:
        is_entrance = tags.get("entrance", "no") not in _SHUT_ENTRANCES or tags.get("barrier") in _GATES
        if is_entrance and tags.get("access") not in ("private", "no"):
            yield point, Entrance(point, tags.get("entrance") == "main")
        is_site = _is_site(tags)
        if address := self._address(_NODE, number, tags, point, is_tenant=is_site):
            if number in self._interpolation_ends:
                self._interpolation_ends[number] = address
            yield point, address
        if is_site:
            yield point, Site(_NODE, number, tags, box, b"")

    def _way(
        self, number: int, tags: Tags, box: Box, centre: Point, wkb: bytes, nodes: Callable[[], list[int]]
    ) -> Iterator[tuple[Point, Feature]]:
        if number in self._member_ids:
            self._spill.add(("way", number), wkb)
        if tags.get("natural") == "coastline":
            yield centre, Coast(wkb)
        if "addr:interpolation" in tags and not _is_closed(nodes()):
            ends = [end for node in nodes() if (end := self._interpolation_ends.get(node))]
            known = [end.house for end in ends]
            for house in interpolate(number, shapely.from_wkb(wkb), known, tags["addr:interpolation"]):
                yield house.id.point, Address(ends[0].street, house, True)
        # The ways of a boundary often repeat its name.
        elif tags.get("boundary") != "administrative" or "highway" in tags or _is_closed(nodes()):
            if address := self._address(_WAY, number, tags, centre, is_tenant=False):
                yield centre, address
            if _is_site(tags):
                yield centre, Site(_WAY, number, tags, box, wkb)

    def _relation(self, number: int, tags: Tags, ways: list[int]) -> Iterator[tuple[Point, Feature]]:
        lines = [wkb for way in dict.fromkeys(ways) for wkb in self._spill.items(("way", way))]
        if not lines:
            return
        shape: Any = shapely.multilinestrings(shapely.from_wkb(lines))
        if len(lines) == len(set(ways)) and not (area := shapely.build_area(shapely.node(shape))).is_empty:
            shape = area
        elif tags.get("boundary") == "administrative":
            return  # What is left of a cut boundary says nothing of where its town is.
        box = box_of(shape)
        if address := self._address(_RELATION, number, tags, box.centre, is_tenant=False):
            yield box.centre, address
        if _is_site(tags):
            yield box.centre, Site(_RELATION, number, tags, box, shape.wkb)

    def _address(self, origin: str, number: int, tags: Tags, centre: Point, *, is_tenant: bool) -> Address | None:
        if _ADDRESS_KEYS.isdisjoint(tags):
            return None
        if "addr:street" not in tags and (street := self._streets_of_houses.get((origin, number))):
            tags = {**tags, "addr:street": street}
        street, house_number = street_and_number(tags)
        lat, lng = centre
        postcode, town = tags.get("addr:postcode", ""), tags.get("addr:city", "")
        house = House(origin, number, round(lat, 7), round(lng, 7), house_number, postcode, town, False)
        return Address(street, house, is_tenant, tags.get("addr:unit", "")) if street and house_number else None


def _is_site(tags: Tags) -> bool:
    return not _PLACE_KEYS.isdisjoint(tags) and is_place(tags)


def _is_closed(nodes: list[int]) -> bool:
    return nodes[0] == nodes[-1]
