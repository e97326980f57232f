"""Joins the ways and the houses of each street into one record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import orjson
import shapely

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.house_numbers import number_keys
from thataway.places.index.sites import simplified_wkb
from thataway.places.record import House, Record
from thataway.places.shapes import point_of
from thataway.places.sources.osm.features import Address, Site
from thataway.places.sources.osm.tagging import record_of
from thataway.places.terms import terms_of

_NAMES_REMEMBERED = 10_000
# Pieces of one name that lie further apart, about 500 m, are different streets.
_GAP_DEGREES = 0.005
_SAME_HOUSE_M = 250
_KEPT_KEYS = ("highway", "ref", "wikipedia", "wikidata")


@dataclass(slots=True)
class _Street:
    box: Box
    ways: list[Site] = field(default_factory=list)
    addresses: list[Address] = field(default_factory=list)


def street_records(ways: Sequence[Site], addresses: Iterable[Address]) -> Iterator[Record]:
    by_name: defaultdict[str, list[_Street]] = defaultdict(list)
    for way in ways:
        _street_at(by_name[_key(way.tags["name"])], way.box).ways.append(way)
    # In bilingual towns, the houses may use another of the street's names.
    aliases = {
        _key(name): _key(way.tags["name"]) for way in ways for key, name in way.tags.items() if key[:5] == "name:"
    }
    for address in addresses:
        key, house = _key(address.street), address.house
        streets = by_name[key if key in by_name else aliases.get(key, key)]
        _street_at(streets, Box(house.lat, house.lng, house.lat, house.lng)).addresses.append(address)
    return (_record(street) for streets in by_name.values() for street in streets)


@lru_cache(_NAMES_REMEMBERED)
def _key(name: str) -> str:
    return " ".join(terms_of(fold(name)))


def _street_at(streets: list[_Street], box: Box) -> _Street:
    """The one of these namesakes that a new piece belongs to. A piece that bridges several joins them."""
    south, west, north, east = box
    near = [
        street
        for street in streets
        if street.box.south - _GAP_DEGREES <= north
        and south <= street.box.north + _GAP_DEGREES
        and street.box.west - _GAP_DEGREES <= east
        and west <= street.box.east + _GAP_DEGREES
    ]
    if not near:
        streets.append(_Street(box))
        return streets[-1]
    kept = near[0]
    kept.box = _joined(kept.box, box)
    for other in near[1:]:
        kept.box = _joined(kept.box, other.box)
        kept.ways += other.ways
        kept.addresses += other.addresses
        streets.remove(other)
    return kept


def _joined(one: Box, other: Box) -> Box:
    if one.south <= other.south and one.west <= other.west and other.north <= one.north and other.east <= one.east:
        return one
    return Box(*map(min, one[:2], other[:2]), *map(max, one[2:], other[2:]))


def _record(street: _Street) -> Record:
    if street.ways:
        # The way with most tags is usually the carriageway, not a path beside it.
        ways = sorted(street.ways, key=lambda way: len(way.tags))
        tags = {key: value for way in ways for key, value in way.tags.items() if "name" in key or key in _KEPT_KEYS}
        shape = shapely.GeometryCollection([shapely.from_wkb(way.wkb) for way in ways])
        first = min(ways, key=lambda way: way.number)
        record = record_of(PlaceId(Origin(first.origin), first.number, point_of(shape)), Kind.STREET, tags, street.box)
        record.wkb = simplified_wkb(shape)
    else:
        middle = min(street.addresses, key=lambda address: address.house.id.point.distance_to(street.box.centre))
        record = record_of(PlaceId.at(middle.house.id.point), Kind.STREET, {"name": middle.street}, street.box)
    if street.addresses:
        record.packed_houses = orjson.dumps(_by_number(street.addresses), default=tuple)
    return record


def _by_number(addresses: list[Address]) -> dict[str, list[House]]:
    """One house a number: the one that bears just that number, and the building before the shops in it."""
    entries = [
        (position > 0, address.house.interpolated, address.is_tenant, key, address.house)
        for address in addresses
        for position, key in enumerate(number_keys(address.house.house_number))
    ]
    houses: dict[str, list[House]] = {}
    for *_, key, house in sorted(entries):
        same = houses.setdefault(key, [])
        if not same or all(Point(o.lat, o.lng).distance_to(Point(house.lat, house.lng)) > _SAME_HOUSE_M for o in same):
            same.append(house)
    return houses


def postcode_records(addresses: Iterable[Address]) -> Iterator[Record]:
    """Each postcode lies at the middle one of its houses."""
    by_code: defaultdict[str, list[House]] = defaultdict(list)
    for address in addresses:
        code = address.house.postcode
        # The first part of a British or Canadian code is used alone, for a district.
        for part in dict.fromkeys((code, code.partition(" ")[0])) if code[:1].isalpha() else [code]:
            by_code[part].append(address.house)
    for code, houses in by_code.items():
        if code and ";" not in code:
            lats, lngs = sorted(house.lat for house in houses), sorted(house.lng for house in houses)
            middle, box = Point(lats[len(lats) // 2], lngs[len(lngs) // 2]), Box(lats[0], lngs[0], lats[-1], lngs[-1])
            yield record_of(PlaceId.at(middle), Kind.POSTCODE, {"name": code}, box)
