"""Joins the ways and the houses of each street into one record."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import orjson
import shapely

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind
from thataway.core.text import clean
from thataway.places.house_numbers import number_keys
from thataway.places.index.sites import outlines_of
from thataway.places.record import House, Record, Tags
from thataway.places.sources.osm.features import Address, Site
from thataway.places.sources.osm.tagging import record_of
from thataway.places.terms import street_key

# Pieces of one name that lie further apart, about 500 m, are different streets.
_GAP_DEGREES = 0.005
_SAME_HOUSE_M = 250
# The header of a geometry collection in well-known binary. Joining bytes is far quicker than joining shapes.
_COLLECTION, _COLLECTION_TYPE = struct.Struct("<BII"), 7
_KEPT_KEYS = ("highway", "ref", "wikipedia", "wikidata")


@dataclass(slots=True, eq=False)
class _Street:
    box: Box
    ways: list[Site] = field(default_factory=list)
    addresses: list[Address] = field(default_factory=list)


def street_records(ways: Sequence[Site], addresses: Iterable[Address], quarters: Iterable[Site]) -> Iterator[Record]:
    """Where houses are numbered by quarter, as in Japan, the quarter lends its names to their street."""
    by_name: defaultdict[str, list[_Street]] = defaultdict(list)
    for way in ways:
        _street_at(by_name[street_key(way.tags["name"])], *way.box).ways.append(way)
    # In bilingual towns, the houses may use another of the street's names.
    aliases = {
        street_key(name): street_key(way.tags["name"])
        for way in ways
        for key, name in way.tags.items()
        if key[:5] == "name:"
    }
    for address in addresses:
        key, house = street_key(address.street), address.house
        streets = by_name[key if key in by_name else aliases.get(key, key)]
        _street_at(streets, house.lat, house.lng, house.lat, house.lng).addresses.append(address)
    names = {street_key(quarter.tags["name"]): quarter.tags for quarter in quarters if "name" in quarter.tags}
    found = [(key, street) for key, streets in by_name.items() for street in streets]
    outlines = outlines_of(shapely.from_wkb([_wkb(street.ways) for _, street in found if street.ways]))
    for key, street in found:
        record = _record(street, *next(outlines)) if street.ways else _record_by_houses(street, _lent(key, names))
        if street.addresses:
            record.packed_houses = orjson.dumps(_by_number(street.addresses), default=tuple)
        yield record


def _street_at(streets: list[_Street], south: float, west: float, north: float, east: float) -> _Street:
    """Finds or adds the street of this name that a box touches, merging any that the box bridges."""
    kept = None
    for street in streets[:]:
        box = street.box
        if box[0] - _GAP_DEGREES > north or south > box[2] + _GAP_DEGREES:
            continue
        if box[1] - _GAP_DEGREES > east or west > box[3] + _GAP_DEGREES:
            continue
        if kept is None:
            kept = street
            if not (box[0] <= south and box[1] <= west and north <= box[2] and east <= box[3]):
                kept.box = _joined(box, south, west, north, east)
        else:
            kept.box = _joined(kept.box, *box)
            kept.ways += street.ways
            kept.addresses += street.addresses
            streets.remove(street)
    if kept is None:
        streets.append(kept := _Street(Box(south, west, north, east)))
    return kept


def _joined(box: Box, south: float, west: float, north: float, east: float) -> Box:
    return Box(min(box.south, south), min(box.west, west), max(box.north, north), max(box.east, east))


def _by_detail(ways: list[Site]) -> list[Site]:
    """The way with most tags, which comes last, is usually the carriageway and not a path beside it."""
    return sorted(ways, key=lambda way: len(way.tags))


def _wkb(ways: list[Site]) -> bytes:
    return _COLLECTION.pack(1, _COLLECTION_TYPE, len(ways)) + b"".join([way.wkb for way in _by_detail(ways)])


def _record(street: _Street, point: Point, wkb: bytes) -> Record:
    ways = _by_detail(street.ways)
    tags = {key: value for way in ways for key, value in way.tags.items() if "name" in key or key in _KEPT_KEYS}
    first = min(ways, key=lambda way: way.number)
    record = record_of(PlaceId(Origin(first.origin), first.number, point), Kind.STREET, tags, street.box)
    record.wkb = wkb
    return record


def _lent(key: str, quarters: Mapping[str, Tags]) -> Tags:
    """The translations of a quarter's name. Its numbered parts are seldom mapped, and take those of the whole."""
    whole, _, part = key.rpartition(" ")
    tags, suffix = (
        (quarters.get(key, {}), "") if key in quarters or not part.isdigit() else (quarters.get(whole, {}), f" {part}")
    )
    return {tag: name + suffix for tag, name in tags.items() if tag[:5] == "name:"}


def _record_by_houses(street: _Street, translations: Tags) -> Record:
    centre = street.box.centre
    middle = min(street.addresses, key=lambda address: _point(address.house).distance_to(centre))
    tags = {**translations, "name": middle.street}
    return record_of(PlaceId.at(_point(middle.house)), Kind.STREET, tags, street.box)


def _point(house: House) -> Point:
    return Point(house.lat, house.lng)


def _by_number(addresses: list[Address]) -> dict[str, list[House]]:
    """One house a number: the one that bears just that number, and the building before the shops in it."""
    entries = [
        (position > 0, house.interpolated, is_tenant, key, house)
        for _, house, is_tenant, unit in addresses
        for position, key in enumerate(number_keys(house.house_number, unit))
    ]
    houses: dict[str, list[House]] = {}
    for _, _, _, key, house in sorted(entries):
        same = houses.setdefault(key, [])
        if not same or all(_point(other).distance_to(_point(house)) > _SAME_HOUSE_M for other in same):
            same.append(_cleaned(house))
    return houses


def _cleaned(house: House) -> House:
    text = house.house_number + house.postcode + house.town
    if clean(text) == text:
        return house
    return house._replace(
        house_number=clean(house.house_number), postcode=clean(house.postcode), town=clean(house.town)
    )


def postcode_records(addresses: Iterable[Address]) -> Iterator[Record]:
    """A record for each postcode, at the median position of its houses."""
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
