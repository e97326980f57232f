"""Completes a half-typed name or address, from the indexes at hand and the packaged places. Nothing is fetched."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thataway.core.geo import Box, Point
from thataway.core.place import Kind, Place
from thataway.places.describe.naming import kind_of
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Naming
from thataway.places.house_numbers import find_house, number_key
from thataway.places.index.reader import PlaceIndex
from thataway.places.landmarks.atlas import Atlas, as_area
from thataway.places.record import Record
from thataway.places.search.names.addresses import house_record
from thataway.places.search.presenting import place_of
from thataway.places.terms import terms_of, word_terms

MOST_SUGGESTIONS = 7

_SHORTEST, _SHORTEST_WORLDWIDE, _MOST_WORDS = 2, 3, 8
_RADII_M = (2_000, 20_000)
_HITS, _WORLDWIDE_HITS = 30, 10
_WHOLE_NAME, _START_OF_NAME, _WORDS_OF_NAME = 1.0, 0.85, 0.6
_PROMINENCE_WEIGHT, _NEARNESS_WEIGHT, _HOUSE_BONUS = 0.8, 0.65, 0.5
_QUALIFIER_COST, _OTHER_NAME_COST = 0.2, 0.25
_NEAR_M, _FAR_M = 1_000, 300_000
_SAME_PLACE_M, _SAME_TOWN_M = 300, 10_000


class _Suggestion(NamedTuple):
    place: Place
    fit: float
    """Of the best of its names."""
    prominence: float


class Suggester:
    def __init__(self, indexes: Sequence[PlaceIndex], atlas: Atlas, near: Point) -> None:
        self._indexes, self._atlas, self._gazetteer, self._near = indexes, atlas, atlas.gazetteer, near

    def suggest(self, text: str) -> list[Place]:
        """The likeliest first. The text starts a name, and may have a house number or words of its kind or address."""
        words = fold(text).split()
        if len("".join(words)) < _SHORTEST or len(words) > _MOST_WORDS:
            return []
        scored = [(self._score(house) + _HOUSE_BONUS, house.place) for house in self._houses(words)]
        for cut in range(len(words), 0, -1):
            name, qualifiers = words[:cut], words[cut:]
            for one in [*self._local(name), *self._worldwide(name, is_whole=bool(qualifiers))]:
                if _has_words(f"{kind_of(one.place, 'en')} {one.place.address}", qualifiers):
                    fit = max(_fit(fold(one.place.name), name), one.fit - _OTHER_NAME_COST)
                    scored.append((self._score(one._replace(fit=fit)) - _QUALIFIER_COST * bool(qualifiers), one.place))
        chosen: list[Place] = []
        for _, place in sorted(scored, key=lambda entry: -entry[0]):
            if len(chosen) < MOST_SUGGESTIONS and not any(_is_repeat(place, other) for other in chosen):
                chosen.append(place)
        return chosen

    def _score(self, one: _Suggestion) -> float:
        remoteness = math.log1p(one.place.point.distance_to(self._near) / _NEAR_M) / math.log1p(_FAR_M / _NEAR_M)
        return one.fit + _PROMINENCE_WEIGHT * one.prominence - _NEARNESS_WEIGHT * min(1, remoteness)

    def _records(self, words: list[str]) -> Iterator[tuple[Record, float]]:
        boxes = [*(Box.around(self._near, radius_m) for radius_m in _RADII_M), None]
        for index in self._indexes:
            hits = {hit.number: hit for box in boxes for hit in index.completing(" ".join(words), box, _HITS)}
            for record in (hit.load() for hit in hits.values()):
                if fit := max((_fit(name, words) * sureness for name, sureness in record.names), default=0):
                    yield record, fit

    def _local(self, words: list[str]) -> Iterator[_Suggestion]:
        for record, fit in self._records(words):
            yield _Suggestion(place_of(record, self._gazetteer, ""), fit, record.prominence)

    def _houses(self, words: list[str]) -> Iterator[_Suggestion]:
        for number, name in ((words[0], words[1:]), (words[-1], words[:-1])):
            if number[0].isdigit() and len("".join(name)) >= _SHORTEST:
                for street, fit in self._records(name):
                    for house, _ in find_house(street, [number_key(number)])[:1]:
                        yield _Suggestion(
                            place_of(house_record(street, house), self._gazetteer, ""), fit, street.prominence
                        )

    def _worldwide(self, words: list[str], *, is_whole: bool) -> Iterator[_Suggestion]:
        """Towns and landmarks. A town's name that other words follow is whole."""
        typed, gazetteer = " ".join(words), self._gazetteer
        if len(typed) < _SHORTEST_WORLDWIDE:
            return
        if is_whole:
            towns = [(typed, match.area) for match in gazetteer.named(typed) if match.naming <= Naming.VARIANT]
        else:
            towns = gazetteer.starting_with(typed, _WORLDWIDE_HITS)
        for name, area in towns:
            yield _Suggestion(gazetteer.place(area), _fit(name, words), area.prominence)
        for landmark in self._atlas.table.starting_with("".join(words), _WORLDWIDE_HITS):
            # An installed region knows it better.
            if not any(index.coverage.holds(landmark.point) for index in self._indexes):
                fit = max(_fit(fold(name), words) for name in landmark.names)
                yield _Suggestion(self._atlas.place(landmark), fit, as_area(landmark).prominence)


def _fit(folded: str, words: Sequence[str]) -> float:
    name, typed = folded.replace(" ", ""), "".join(words)
    if name.startswith(typed):
        return _WHOLE_NAME if name == typed else _START_OF_NAME
    return _WORDS_OF_NAME if _has_words(folded, words) else 0


def _has_words(text: str, words: Sequence[str]) -> bool:
    """Whether each word starts one of the text's, or is another form of one: "rd" for "Road"."""
    folded = fold(text)
    return all(f" {word}" in f" {folded}" or set(word_terms(word)) <= set(terms_of(folded)) for word in words)


def _is_repeat(place: Place, other: Place) -> bool:
    """The stops on both sides of a road are one suggestion, and so is a town that two sources know."""
    is_wide = place.kind is other.kind and place.kind is not Kind.POINT_OF_INTEREST
    gap_m = place.point.distance_to(other.point)
    return place.id == other.id or (
        place.name == other.name
        and (
            gap_m < _SAME_PLACE_M
            or (
                is_wide and (place.address == other.address or (place.kind is not Kind.STREET and gap_m < _SAME_TOWN_M))
            )
        )
    )
