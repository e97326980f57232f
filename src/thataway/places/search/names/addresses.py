"""Turns matched streets into houses and street corners."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

import shapely

from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.house_numbers import find_house, numeric_part
from thataway.places.record import House, Record
from thataway.places.search.names.matching import Matcher
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.notices import EstimatedHouse, MissingHouse
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import AMPERSAND, Mask, first, hull, union
from thataway.places.shapes import nearest_between

_HOUSE_PROMINENCE = 0.2
_LEAST_SHARE = 0.5
_CORNER_GAP_M = 30
_MOST_STREETS = 10


def houses(street: Record, marks: Annotation, matcher: Matcher, allowed: Mask) -> Iterator[NameMatch]:
    """For each number beside the street's name: its houses, or else the street."""
    digits = marks.text.digits
    for number in marks.numbers:
        match = matcher.match(street, allowed & ~number.mask & ~(marks.units & ~marks.postcodes))
        if match.is_exact and match.mask & marks.street_words:
            match = replace(match, mask=match.mask | match.mask << 1 & marks.word("any_street") & allowed)
        mask = match.mask | number.mask
        if match.share < _LEAST_SHARE or number.mask & ~allowed or _gap(match.mask, number.mask) & marks.core:
            continue
        written = union(other.mask for other in marks.numbers if other.mask & number.mask)
        if written & digits & ~mask & ~marks.units or not match.mask & ~digits & ~marks.minor:
            continue
        match = replace(match, mask=mask, number=number.mask, weight=match.weight + matcher.weigh(number.mask))
        typed = number.keys[0].upper()
        found = find_house(street, number.keys)
        for house, is_exact in found:
            estimated = EstimatedHouse() if house.interpolated else None
            doubt = estimated if is_exact else MissingHouse(typed, f"number {house.house_number}")
            yield replace(match, record=house_record(street, house), approximate=doubt)
        if not found:
            yield replace(
                match, record=_near_number(street, typed), approximate=MissingHouse(typed, "a point on the street")
            )


def corners(marks: Annotation, matches: Sequence[NameMatch]) -> list[NameMatch]:
    """Where two streets meet that the query joins with "and", "at" or "&"."""
    joins, tokens = marks.word("corner_joins"), marks.text.tokens
    streets = [
        one for one in matches if one.record.kind is Kind.STREET and not one.number and one.share >= _LEAST_SHARE
    ]
    streets.sort(key=lambda one: -one.worth)
    found: dict[Mask, NameMatch] = {}
    for one, other in permutations(streets[:_MOST_STREETS], 2):
        gap, mask = _gap(one.mask, other.mask), hull(one.mask | other.mask)
        if one.mask.bit_length() > first(other.mask) or gap & marks.core & ~joins or mask in found:
            continue
        if not (gap & joins or tokens[first(other.mask)].gap == AMPERSAND):
            continue
        shape, other_shape = one.record.shape(), other.record.shape()
        if shape and other_shape and one.record.id != other.record.id:
            point, gap_m = nearest_between(shape, other_shape)
            if gap_m <= _CORNER_GAP_M:
                name = " & ".join(street.record.tags.get("name", "") for street in (one, other))
                place_id = PlaceId.at(_rounded(point))
                record = Record(
                    place_id, Kind.POSITION, {"name": name}, (), (), _HOUSE_PROMINENCE, locality=one.record.locality
                )
                worse = min(one, other, key=lambda street: street.share)
                found[mask] = replace(
                    worse, record=record, mask=mask, weight=one.weight + other.weight, number=gap | other.mask
                )
    return list(found.values())


def house_record(street: Record, house: House) -> Record:
    """A house as a record of its own. Its street's names stay with it, to be shown in the language asked for."""
    tags = {key: name for key, name in street.tags.items() if key.startswith("name")}
    tags |= {"addr:housenumber": house.house_number, "addr:postcode": house.postcode, "addr:city": house.town}
    return Record(house.id, Kind.ADDRESS, tags, street.names, (), _HOUSE_PROMINENCE, locality=street.locality)


def _gap(one: Mask, other: Mask) -> Mask:
    return hull(one | other) & ~hull(one) & ~hull(other)


def _near_number(street: Record, number: str) -> Record:
    """The street, at the point nearest to the house whose number is closest."""
    wanted = numeric_part(number) or 0
    numbered = [(known, house) for house in street.houses() if (known := numeric_part(house.house_number)) is not None]
    if not (numbered and (shape := street.shape())):
        return street
    _, closest = min(numbered, key=lambda entry: abs(entry[0] - wanted))
    point, _ = nearest_between(shape, shapely.Point(closest.lng, closest.lat))
    return replace(street, id=street.id._replace(point=_rounded(point)))


def _rounded(point: Point) -> Point:
    return Point(round(point.lat, 7), round(point.lng, 7))
