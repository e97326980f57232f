"""Texts that are a position already, or nearly: coordinates, plus codes and postcodes."""

import re
from dataclasses import replace

from thataway.core.geo import Box, Point
from thataway.core.place import Kind, Place
from thataway.places.coordinates import parse_point
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.postcodes import Postcodes
from thataway.places.plus_codes import find_plus_code
from thataway.places.query import Query, Resolution
from thataway.places.search.coverage import Sources
from thataway.places.search.positions import record_at
from thataway.places.search.presenting import place_of
from thataway.places.search.text import Text
from thataway.places.source import Wanted
from thataway.places.terms import STREET_TYPES, word_terms

_IN_EVERY_POSITION = re.compile(r"[\d+＋]")
_LONGEST_POSTCODE_QUERY = 8
_MOST_POSTCODE_TOKENS = 2
_SHORTEST_POSTCODE = 4
_PIECES_OF_A_POSTCODE = 8
_ROUND_A_TOWN_M = 15_000
_NEAR_A_TOWN_M = 30_000


class DirectReader:
    def __init__(self, gazetteer: Gazetteer, postcodes: Postcodes, sources: Sources) -> None:
        self._gazetteer = gazetteer
        self._postcodes = postcodes
        self._sources = sources

    def position(self, query: Query) -> Place | None:
        if not _IN_EVERY_POSITION.search(query.text):
            return None
        if point := parse_point(query.text):
            return self.at(point, query.language)
        code = find_plus_code(query.text)
        if code is None:
            return None
        near = query.bias.centre if query.bias and not code.locality else None
        if code.is_short and code.locality:
            readings = self._gazetteer.readings(code.locality, query.bias, query.region_code)
            near = next((one.area.point for one in readings if one.area.is_settlement), None)
        elif code.locality and not self._gazetteer.find(code.locality):
            return None
        return self.at(code.point(near), query.language, code.code)

    def at(self, point: Point, language: str, name: str = "") -> Place:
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

    def postcode(self, text: Text, query: Query) -> Resolution | None:
        """A region's own postcodes go first: they are exact, and need no download."""
        digits = [at for at, token in enumerate(text.tokens) if not token.word.isalpha()]
        if not digits or len(text) > _LONGEST_POSTCODE_QUERY or digits[-1] - digits[0] >= _MOST_POSTCODE_TOKENS:
            return None
        if len(text.glued(digits[0], digits[-1] + 1)) < _SHORTEST_POSTCODE - 1 or _is_street_address(text):
            return None
        for start, end in ((digits[0], digits[0] + _MOST_POSTCODE_TOKENS), (digits[0], digits[-1] + 1)):
            if len(text.glued(start, end)) >= _SHORTEST_POSTCODE and (place := self._local(text, start, end, query)):
                return Resolution(place)
        return self._postcodes.find(query.text, query.region_code, query.bias, query.language)

    def _local(self, text: Text, start: int, end: int, query: Query) -> Place | None:
        others = str(text.without(start, end))
        readings = self._gazetteer.readings(others.upper(), query.bias, query.region_code) if others else []
        areas = [reading.area for reading in readings if not reading.rest]
        if others and not areas:
            return None
        wanted = Wanted(keys=[text.glued(start, end)], kinds=[Kind.POSTCODE])
        hits = [hit for index in self._sources.installed() for hit in index.find(wanted, None, _PIECES_OF_A_POSTCODE)]
        for record in (hit.load() for hit in sorted(hits, key=lambda hit: -hit.radius_m)):
            country_code = record.locality.country_code
            fitting = (
                Box.around(area.point, area.radius_m + _ROUND_A_TOWN_M).holds(record.point)
                for area in areas
                if area.country_code == country_code
            )
            if any(fitting) if areas else query.region_code in ("", country_code):
                return place_of(record, self._gazetteer, query.language)
        return None


def _is_street_address(text: Text) -> bool:
    """A short number with a street type in the same part of the text."""
    first = text.tokens[: next(iter(text.commas()), len(text))]
    is_numbered = any(token.word[0].isdigit() and len(token.word) < _SHORTEST_POSTCODE for token in first)
    return is_numbered and any(word_terms(token.word)[-1] in STREET_TYPES for token in first)
