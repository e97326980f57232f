"""Finds which of Overture's places OpenStreetMap lacks. One that both have is served from OpenStreetMap alone."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from rapidfuzz import fuzz

from thataway.core.geo import Box, Point
from thataway.core.place import Kind
from thataway.places.name_words import kinds_named, name_terms, sound_key
from thataway.places.record import Record
from thataway.places.sources.osm.tagging import is_stop, main_tag

_SAME_NAME_M = 300
_SAME_BRANCH_M = 120
"""Also for names that only resemble each other. Overture often has the address's position, not the door's."""
_SAME_LANDMARK_M = 5_000
"""Overture has stray copies of well-known places, made by their visitors."""
_SURE_NAME = 0.8
_SAME_SPELLING = 88
_SHORTEST_TELLING_TERM = 3
_PHONE_DIGITS = 7
_TENANTS_COMPARED, _NAMES_CACHED = 8, 10_000
_NUMBER = re.compile(r"\d+")
_SQUARE_DEGREES = 0.005
_MAX_REACH_M = 3_000
_EATING = {("amenity", value) for value in ("restaurant", "fast_food", "cafe", "bar", "pub", "ice_cream")}
_EATING |= {("shop", value) for value in ("bakery", "deli", "coffee", "pastry")}

type _Square = tuple[int, int]


class _Name(NamedTuple):
    joined: str
    terms: frozenset[str]
    telling: frozenset[str]
    """Without the words for a kind of place."""


class _Site(NamedTuple):
    record: Record
    names: list[_Name]
    phone: str

    @classmethod
    def of(cls, record: Record) -> "_Site":
        names = [_name(name) for name, weight in record.names if weight >= _SURE_NAME]
        return cls(record, names, _phone(record))

    @property
    def keys(self) -> set[str]:
        """Two sites with no key in common are not compared."""
        return {
            self.phone,
            *(key for name in self.names for key in (name.joined, *name.telling, *map(sound_key, name.telling))),
        } - {""}


def unmapped(listed: Sequence[Record], mapped: Sequence[Record]) -> Sequence[Record]:
    """Those of `listed`, from Overture, that are none of `mapped`."""
    if not listed or not mapped:
        return listed
    by_key: defaultdict[tuple[_Square, str], list[_Site]] = defaultdict(list)
    landmarks: defaultdict[str, list[Record]] = defaultdict(list)
    for record in mapped:
        site = _Site.of(record)
        for entry in product(_squares(record.point, min(record.radius_m, _MAX_REACH_M) + _SAME_NAME_M), site.keys):
            by_key[entry].append(site)
        if (record.fame or record.kind is not Kind.POINT_OF_INTEREST) and "brand" not in record.tags and site.names:
            landmarks[site.names[0].joined].append(record)

    def is_mapped(record: Record) -> bool:
        site, square = _Site.of(record), _square(record.point)
        namesakes = landmarks.get(site.names[0].joined, ()) if site.names else ()
        return any(_is_copy_of_landmark(record, one) for one in namesakes) or any(
            _are_one_place(site, other) for key in site.keys for other in by_key.get((square, key), ())
        )

    return [record for record in listed if not is_mapped(record)]


def distinct(listed: Sequence[Record]) -> Iterator[Record]:
    """Overture's places, the surest first, without its own repeats under other spellings of a name.

    A repeat has the kind, and the address or phone number, of an earlier one. So few pairs need their names compared.
    """
    earlier: defaultdict[object, deque[Record]] = defaultdict(lambda: deque(maxlen=_TENANTS_COMPARED))
    for record in listed:
        tags, kind = record.tags, main_tag(record.tags)
        house = "addr:housenumber" in tags and (tags["addr:housenumber"], tags.get("addr:street", "").partition(" ")[0])
        keys = [(kind, fact) for fact in (house, _phone(record)) if kind and fact and record.names]
        if not any(_is_repeat(record, other) for key in keys for other in earlier[key]):
            for key in keys:
                earlier[key].append(record)
            yield record


def _is_repeat(one: Record, other: Record) -> bool:
    if one.point.distance_to(other.point) > _SAME_BRANCH_M:
        return False
    mine, theirs = _name(one.names[0][0]), _name(other.names[0][0])
    has_same_numbers = _NUMBER.findall(mine.joined) == _NUMBER.findall(theirs.joined)
    is_part = bool(mine.telling & theirs.telling) and (mine.terms <= theirs.terms or theirs.terms <= mine.terms)
    return has_same_numbers and (is_part or fuzz.ratio(mine.joined, theirs.joined) >= _SAME_SPELLING)


def _phone(record: Record) -> str:
    digits = "".join(_NUMBER.findall(record.tags.get("phone") or record.tags.get("contact:phone", "")))
    return digits[-_PHONE_DIGITS:] if len(digits) >= _PHONE_DIGITS else ""


def _is_copy_of_landmark(listed: Record, landmark: Record) -> bool:
    """A restaurant may be named after a landmark, and is no copy of it."""
    is_namesake = main_tag(listed.tags) in _EATING and not _are_of_one_kind(listed, landmark)
    return not is_namesake and listed.point.distance_to(landmark.point) - landmark.radius_m <= _SAME_LANDMARK_M


def _are_one_place(listed: _Site, mapped: _Site) -> bool:
    one, other = listed.record, mapped.record
    gap_m, is_same_kind = one.point.distance_to(other.point) - other.radius_m, _are_of_one_kind(one, other)
    if other.kind is not Kind.POINT_OF_INTEREST or (is_stop(other.tags) and not is_stop(one.tags)):
        return False  # Stops and quarters are named after what is in them.
    pairs = list(product(listed.names, mapped.names))
    if gap_m > _SAME_BRANCH_M:
        is_chain = "brand" in one.tags or "brand" in other.tags
        return gap_m <= _SAME_NAME_M and not is_chain and any(a.joined == b.joined for a, b in pairs)
    if is_same_kind and listed.phone and listed.phone == mapped.phone:
        return True
    return any(_are_one_name(a, b, is_same_kind) for a, b in pairs)


def _are_one_name(one: _Name, other: _Name, is_same_kind: bool) -> bool:
    if fuzz.ratio(one.joined, other.joined) >= _SAME_SPELLING:
        return True
    if one.telling.isdisjoint(other.telling):
        return False
    if is_same_kind:
        return one.telling <= other.telling or other.telling <= one.telling
    # "Zimt" is "Café Zimt", but "Hotel Adler" is not "Restaurant Adler".
    return one.telling == other.telling and (one.terms <= other.terms or other.terms <= one.terms)


def _are_of_one_kind(one: Record, other: Record) -> bool:
    mine, theirs = main_tag(one.tags), main_tag(other.tags)
    is_shop = bool(mine and theirs and mine[0] == theirs[0] == "shop")
    return (mine is not None and mine == theirs) or is_shop or {mine, theirs} <= _EATING


@lru_cache(_NAMES_CACHED)
def _name(folded: str) -> _Name:
    terms = frozenset(name_terms(folded))
    telling = (term for term in terms if not kinds_named(term))
    long_enough = (term for term in telling if len(term) >= _SHORTEST_TELLING_TERM or not term.isascii())
    return _Name(folded.replace(" ", ""), terms, frozenset(long_enough) - {"the", "and"})


def _square(point: Point) -> _Square:
    return math.floor(point.lat / _SQUARE_DEGREES), math.floor(point.lng / _SQUARE_DEGREES)


def _squares(point: Point, radius_m: float) -> Iterator[_Square]:
    box = Box.around(point, radius_m)
    (south, west), (north, east) = _square(Point(box.south, box.west)), _square(Point(box.north, box.east))
    return product(range(south, north + 1), range(west, east + 1))
