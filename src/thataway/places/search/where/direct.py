"""Reads texts that are a place already, or nearly: IDs, coordinates, plus codes and postcodes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from thataway.core.geo import Box, Point
from thataway.core.ids import ID_PREFIX, RESOURCE_PREFIX, Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.places.coordinates import parse_point
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.postcodes import Postcodes
from thataway.places.plus_codes import find_plus_code
from thataway.places.query import Query, Resolution
from thataway.places.search.presenting import place_of
from thataway.places.search.where.coverage import Sources
from thataway.places.search.where.positions import house_with, record_at
from thataway.places.search.words.text import Mask, Text, first, hull, positions, span
from thataway.places.source import NameSource, Wanted
from thataway.places.terms import STREET_TYPES

_IN_EVERY_POSITION = re.compile(r"[\d+＋]")
_ID = re.compile(rf"(?:{RESOURCE_PREFIX})?{ID_PREFIX}[\w-]{{24}}", re.ASCII)
_INDEXED_ORIGINS = frozenset({Origin.NODE, Origin.WAY, Origin.RELATION, Origin.OVERTURE, Origin.OVERTURE_STREET})
_MOVED_AT_MOST_M = 2_000
_LONGEST_POSTCODE_QUERY, _MOST_POSTCODE_WORDS = 8, 2
_SHORTEST_POSTCODE = 4
_PIECES_OF_A_POSTCODE = 8
_ROUND_A_TOWN_M, _NEAR_A_TOWN_M, _SAME_COUNTRY_M = 15_000, 30_000, 100_000


class DirectReader:
    def __init__(
        self, gazetteer: Gazetteer, postcodes: Postcodes, sources: Sources, name_sources: Sequence[NameSource]
    ) -> None:
        self._name_sources = name_sources
        self._gazetteer = gazetteer
        self._postcodes = postcodes
        self._sources = sources

    def place(self, query: Query, text: Text, mask: Mask) -> Resolution | None:
        """The place that a stretch of a query gives outright."""
        # Signs such as the minus of a latitude have no token.
        start = text.tokens[first(mask) - 1].end if first(mask) > 0 else 0
        end = text.tokens[mask.bit_length()].start if mask.bit_length() < len(text) else None
        typed = text.typed[start:end].strip(" ,?")
        if _ID.fullmatch(typed) and not typed.islower():
            place_id = PlaceId.parse(typed)
            return Resolution(self.by_id(place_id, query.language) or replace(Place.at(place_id.point), id=place_id))
        if not _IN_EVERY_POSITION.search(typed):
            return None
        query = query if typed == query.text else replace(query, text=typed)
        return Resolution(place) if (place := self._position(query)) else self._postcode(query, text, mask)

    def by_id(self, place_id: PlaceId, language: str) -> Place | None:
        if place_id.origin is Origin.GEONAMES and (area := self._gazetteer.by_id(place_id.number)):
            return self._gazetteer.place(area, language)
        if place_id.origin not in _INDEXED_ORIGINS:
            other = next(filter(None, (source.by_id(place_id) for source in self._name_sources)), None)
            return place_of(other, self._gazetteer, language) if other else None
        indexes = self._sources.installed_near(place_id.point, _MOVED_AT_MOST_M)
        record = next(filter(None, (index.by_id(place_id) for index in indexes)), None)
        if record and record.kind is Kind.STREET:
            record = replace(record, id=place_id)  # It may stand for one spot on the street.
        record = record or house_with(place_id, indexes)
        return place_of(record, self._gazetteer, language) if record else None

    def _position(self, query: Query) -> Place | None:
        if point := parse_point(query.text):
            return self._at(point, query.language)
        code = find_plus_code(query.text)
        if code is None:
            return None
        near = query.bias.centre if query.bias and not code.locality else None
        if code.is_short and code.locality:
            readings = self._gazetteer.readings(code.locality, query.bias, query.region_code)
            near = next((one.area.point for one in readings if one.area.is_settlement), None)
        elif code.locality and not self._gazetteer.find(code.locality):
            return None
        return self._at(code.point(near), query.language, code.code)

    def _at(self, point: Point, language: str, name: str = "") -> Place:
        """The position itself, with the address of what is there."""
        place = Place.at(point, name)
        if record := record_at(point, self._sources.installed_near(point, 0)):
            there = place_of(record, self._gazetteer, language)
            return replace(place, address=there.label, country_code=there.country_code)
        town = self._gazetteer.nearest_town(point)
        if town is None or town.point.distance_to(point) > town.radius_m + _NEAR_A_TOWN_M:
            return place
        there = self._gazetteer.place(town, language)
        is_in_town = town.point.distance_to(point) <= town.radius_m
        return replace(place, address=there.label if is_in_town else there.address, country_code=town.country_code)

    def _postcode(self, query: Query, text: Text, mask: Mask) -> Resolution | None:
        """A region's own postcodes go first: they are exact, and need no download."""
        words = {at: text.tokens[at].word for at in positions(mask & text.whole_words)}
        code = hull(sum(1 << at for at, word in words.items() if not word.isalpha()))
        if (
            len(words) > _LONGEST_POSTCODE_QUERY
            or not 0 < (code & text.whole_words).bit_count() <= 2 * _MOST_POSTCODE_WORDS
        ):
            return None
        written = "".join(words.get(at, "") for at in positions(code))
        is_short = len(written) < _SHORTEST_POSTCODE
        if len(written) < _SHORTEST_POSTCODE - 1 or (
            is_short and any(token.term in STREET_TYPES for token in text.tokens)
        ):
            return None
        code = span(first(code), next((at for at in words if at >= code.bit_length()), mask.bit_length()))
        place = None if is_short else self._local(written, text.quote(mask & ~code), query)
        return (
            Resolution(place)
            if place
            else self._postcodes.find(query.text, query.region_code, query.bias, query.language)
        )

    def _local(self, code: str, others: str, query: Query) -> Place | None:
        wanted = Wanted(keys=[code], kinds=[Kind.POSTCODE])
        readings = self._gazetteer.readings(others.upper(), query.bias, query.region_code) if others else []
        areas = [reading.area for reading in readings if not reading.rest]
        if others and not areas:
            return None
        hits = [hit for index in self._sources.installed() for hit in index.find(wanted, None, _PIECES_OF_A_POSTCODE)]
        for record in (hit.load() for hit in sorted(hits, key=lambda hit: -hit.radius_m)):
            country_code = record.locality.country_code
            fitting = (
                Box.around(area.point, area.radius_m + _ROUND_A_TOWN_M).holds(record.point)
                for area in areas
                if area.country_code == country_code
            )
            # Many countries share codes of five digits.
            is_near = not query.bias or query.bias.centre.distance_to(record.point) <= _SAME_COUNTRY_M
            if any(fitting) if areas else query.region_code == country_code or (is_near and not query.region_code):
                return place_of(record, self._gazetteer, query.language)
        return None
