"""Streams the places, addresses, entrances and coasts of an extract."""

from collections.abc import Generator, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter, TagFilter
from osmium.osm import NODE, RELATION, WAY

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin
from thataway.core.opl import Corners, elements, line_wkb, locator_of, node_ids_in, position_in, stretches_in, tags_in
from thataway.core.osm_io import location_index
from thataway.places.index.spill import Spill
from thataway.places.record import House, Tags
from thataway.places.shapes import box_of
from thataway.places.sources.osm.addresses import STEPS, interpolate, street_and_number
from thataway.places.sources.osm.tagging import AMENITY_KEYS, RELATION_TYPES, is_place

_NODE, _WAY, _RELATION = Origin.NODE.value, Origin.WAY.value, Origin.RELATION.value
_COASTLINE = ("natural", "coastline")
_PLACE_KEYS = frozenset({"name", "name:en", "addr:housename", "public_transport", "railway", *AMENITY_KEYS})
_WANTED_KEYS = (*_PLACE_KEYS, "addr:housenumber")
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
    """Keeps node positions and the members of relations on disk, in `scratch`.

    It builds areas itself: osmium's assembler drops the relations that an extract has cut, and those of type `site`.
    """

    def __init__(self, extract: Path, scratch: Path, spill: Spill) -> None:
        self._extract = extract
        self._spill = spill
        self._scratch, self._locator = scratch, locator_of(location_index(extract, scratch))
        self._member_ids: set[int] = set()
        self._coast_ids: set[int] = set()
        self._relation_count = 0
        self._streets_of_houses: dict[tuple[str, int], str] = {}
        self._interpolation_ends: dict[int, Address | None] = {}

    def read(self) -> Generator[tuple[Point, Feature]]:
        self._list_members()
        nodes, ways = KeyFilter(*_WANTED_KEYS, "entrance", "barrier"), KeyFilter(*_WANTED_KEYS, "addr:interpolation")
        nodes.enable_for(NODE)
        ways.enable_for(WAY)
        for name, tags, rest in elements(self._extract, NODE | WAY, self._scratch, self._locator, nodes, ways):
            yield from (self._node if name[0] == _NODE else self._way)(int(name[1:]), tags_in(tags), rest)
        yield from self._coasts_and_members()
        for index in range(self._relation_count):
            yield from self._relation(*self._spill.items(("relation", index))[0])

    def _list_members(self) -> None:
        """Lists the relations, coasts and interpolation lines, whose members come before them in the file."""
        objects = osmium.FileProcessor(self._extract, WAY | RELATION)
        lines = TagFilter(_COASTLINE, *(("addr:interpolation", step) for step in STEPS))
        relations = TagFilter(*(("type", kind) for kind in RELATION_TYPES))
        lines.enable_for(WAY)
        relations.enable_for(RELATION)
        objects.with_filter(lines).with_filter(relations)
        item: Any
        for item in objects:
            if item.is_way():
                if "addr:interpolation" in item.tags:
                    self._interpolation_ends.update(dict.fromkeys(node.ref for node in item.nodes))
                else:
                    self._coast_ids.add(item.id)
                continue
            tags = _tags(item)
            if tags["type"] == "associatedStreet":
                houses = ((member.type, member.ref) for member in item.members if member.role != "street")
                self._streets_of_houses.update(dict.fromkeys(houses, tags.get("name", "")))
            elif is_place(tags) or "addr:housenumber" in tags:
                ways = [member.ref for member in item.members if member.type == "w"]
                self._member_ids.update(ways)
                self._spill.add(("relation", self._relation_count), (item.id, tags, ways))
                self._relation_count += 1

    def _node(self, number: int, tags: Tags, position: str) -> Iterator[tuple[Point, Feature]]:
        if not (point := position_in(position)):
            return
        is_entrance = tags.get("entrance", "no") not in _SHUT_ENTRANCES or tags.get("barrier") in _GATES
        if is_entrance and tags.get("access") not in ("private", "no"):
            yield point, Entrance(point, tags.get("entrance") == "main")
        is_site = _is_site(tags)
        if address := self._address(_NODE, number, tags, point, is_tenant=is_site):
            if number in self._interpolation_ends:
                self._interpolation_ends[number] = address
            yield point, address
        if is_site:
            yield point, Site(_NODE, number, tags, Box(*point, *point), b"")

    def _way(self, number: int, tags: Tags, nodes: str) -> Iterator[tuple[Point, Feature]]:
        if "addr:interpolation" in tags and not _is_closed(nodes):
            yield from self._interpolated(number, nodes, tags["addr:interpolation"])
            return
        # The ways of a boundary often repeat its name.
        if tags.get("boundary") == "administrative" and not _is_closed(nodes) and "highway" not in tags:
            return
        if ((is_site := _is_site(tags)) or "addr:housenumber" in tags) and (corners := _corners(nodes)):
            box = _box_of_line(corners)
            centre = box.centre
            if address := self._address(_WAY, number, tags, centre, is_tenant=False):
                yield centre, address
            if is_site:
                yield centre, Site(_WAY, number, tags, box, line_wkb(corners))

    def _interpolated(self, number: int, nodes: str, step: str) -> Iterator[tuple[Point, Feature]]:
        ends = [end for node in node_ids_in(nodes) if (end := self._interpolation_ends.get(node))]
        if ends and (corners := _corners(nodes)):
            for house in interpolate(number, shapely.LineString(corners), [end.house for end in ends], step):
                yield house.id.point, Address(ends[0].street, house, True)

    def _coasts_and_members(self) -> Iterator[tuple[Point, Feature]]:
        """Yields the coasts, and sets aside the lines that relations need."""
        wanted = IdFilter(self._member_ids | self._coast_ids)
        for name, _, nodes in elements(self._extract, WAY, self._scratch, wanted, self._locator):
            number, corners = int(name[1:]), _corners(nodes)
            line = line_wkb(corners) if corners else b""
            if number in self._member_ids:
                self._spill.add(("way", number), line)
            if line and number in self._coast_ids:
                yield _box_of_line(corners).centre, Coast(line)

    def _relation(self, number: int, tags: Tags, ways: list[int]) -> Iterator[tuple[Point, Feature]]:
        lines = [wkb for way in dict.fromkeys(ways) for wkb in self._spill.items(("way", way)) if wkb]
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
        if "addr:housenumber" not in tags:
            return None
        if "addr:street" not in tags and (street := self._streets_of_houses.get((origin, number))):
            tags = {**tags, "addr:street": street}
        street, house_number = street_and_number(tags)
        lat, lng = centre
        postcode, town = tags.get("addr:postcode", ""), tags.get("addr:city", "")
        house = House(origin, number, round(lat, 7), round(lng, 7), house_number, postcode, town, False)
        return Address(street, house, is_tenant, tags.get("addr:unit", "")) if street else None


def _is_site(tags: Tags) -> bool:
    return not _PLACE_KEYS.isdisjoint(tags) and is_place(tags)


def _is_closed(nodes: str) -> bool:
    numbers = node_ids_in(nodes)
    return numbers[:1] == numbers[-1:]


def _corners(nodes: str) -> Corners:
    """One line even if the way is cut, since only its extent and position matter here."""
    stretches = stretches_in(nodes)
    return stretches[0] if len(stretches) == 1 else list(chain.from_iterable(stretches))


def _box_of_line(corners: Corners) -> Box:
    lngs, lats = zip(*corners, strict=True)
    return Box(min(lats), min(lngs), max(lats), max(lngs))


def _tags(item: Any) -> dict[str, str]:
    # Stopping by count spares a C++ exception an object, which would take most of the time.
    tags = item.tags
    return dict(islice(tags, len(tags)))
