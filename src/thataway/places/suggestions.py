"""Completes a half-typed name or address, from the indexes at hand and the gazetteer. Nothing is fetched for it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thataway.core.geo import Box, Point
from thataway.core.place import Kind, Place
from thataway.places.folding import fold
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.house_numbers import find_house, number_key
from thataway.places.index.reader import PlaceIndex
from thataway.places.record import Record
from thataway.places.search.addresses import house_record
from thataway.places.search.presenting import place_of
from thataway.places.terms import terms_of, word_terms

MOST_SUGGESTIONS = 7

_SHORTEST, _SHORTEST_FOR_TOWNS, _MOST_WORDS = 2, 3, 8
_RADII_M = (2_000, 20_000)
_HITS, _TOWNS, _TOWNS_TO_SIFT = 30, 12, 80
_WHOLE_NAME, _START_OF_NAME, _WORDS_OF_NAME = 1.0, 0.85, 0.6
_PROMINENCE_WEIGHT, _NEARNESS_WEIGHT, _HOUSE_BONUS = 0.8, 0.5, 0.5
_SPLIT_COST, _OTHER_NAME_COST = 0.2, 0.25
_NEAR_M, _FAR_M = 1_000, 300_000
_SAME_PLACE_M, _SAME_TOWN_M = 300, 10_000


class _Suggestion(NamedTuple):
    place: Place
    score: float


def suggest(text: str, near: Point, indexes: Sequence[PlaceIndex], gazetteer: Gazetteer) -> list[Place]:
    """The likeliest first. The text is the start of a name, perhaps with a house number or words of its address."""
    words = fold(text).split()
    if len("".join(words)) < _SHORTEST or len(words) > _MOST_WORDS:
        return []
    found = list(_houses(words, near, indexes, gazetteer))
    for cut in range(len(words), 0, -1):
        name, address = words[:cut], words[cut:]
        named = [*_records(name, near, indexes, gazetteer), *_towns(name, gazetteer, bool(address))]
        for place, score in named:
            if _has_words(place.address, address):
                is_another_name = not _fit(fold(place.name), name)
                found.append(
                    _Suggestion(place, score - _SPLIT_COST * bool(address) - _OTHER_NAME_COST * is_another_name)
                )
        if len(found) >= MOST_SUGGESTIONS:
            break
    chosen: list[Place] = []
    for place, _ in sorted(found, key=lambda one: -one.score - _NEARNESS_WEIGHT * _nearness(one.place.point, near)):
        if len(chosen) < MOST_SUGGESTIONS and not any(_is_repeat(place, other) for other in chosen):
            chosen.append(place)
    return chosen


def _records(words: list[str], near: Point, indexes: Sequence[PlaceIndex], gazetteer: Gazetteer) -> list[_Suggestion]:
    return [_Suggestion(place_of(record, gazetteer, ""), score) for record, score in _completions(words, near, indexes)]


def _completions(words: list[str], near: Point, indexes: Sequence[PlaceIndex]) -> Iterator[tuple[Record, float]]:
    boxes = [*(Box.around(near, radius_m) for radius_m in _RADII_M), None]
    for index in indexes:
        hits = [hit for box in boxes for hit in index.completing(" ".join(words), box, _HITS)]
        for hit in {hit.number: hit for hit in hits}.values():
            record = hit.load()
            if fit := max((_fit(name, words) * sureness for name, sureness in record.names), default=0):
                yield record, fit + _PROMINENCE_WEIGHT * record.prominence


def _houses(
    words: list[str], near: Point, indexes: Sequence[PlaceIndex], gazetteer: Gazetteer
) -> Iterator[_Suggestion]:
    for number, name in ((words[0], words[1:]), (words[-1], words[:-1])):
        if number[0].isdigit() and len("".join(name)) >= _SHORTEST:
            for street, score in _completions(name, near, indexes):
                for house, _ in find_house(street, [number_key(number)])[:1]:
                    yield _Suggestion(place_of(house_record(street, house), gazetteer, ""), score + _HOUSE_BONUS)


def _towns(words: list[str], gazetteer: Gazetteer, is_sifted: bool) -> Iterator[_Suggestion]:
    typed, limit = " ".join(words), _TOWNS_TO_SIFT if is_sifted else _TOWNS
    for name, area in gazetteer.starting_with(typed, limit) if len(typed) >= _SHORTEST_FOR_TOWNS else ():
        yield _Suggestion(gazetteer.place(area), _fit(name, words) + _PROMINENCE_WEIGHT * area.prominence)


def _fit(folded: str, words: Sequence[str]) -> float:
    name, typed = folded.replace(" ", ""), "".join(words)
    if name.startswith(typed):
        return _WHOLE_NAME if name == typed else _START_OF_NAME
    return _WORDS_OF_NAME if _has_words(folded, words) else 0


def _has_words(text: str, words: Sequence[str]) -> bool:
    """Whether each word starts one of the text's, or is another form of one: "rd" for "Road"."""
    folded = fold(text)
    return all(f" {word}" in f" {folded}" or set(word_terms(word)) <= set(terms_of(folded)) for word in words)


def _nearness(point: Point, near: Point) -> float:
    """From 1 close by to 0 far away."""
    return max(0.0, 1 - math.log1p(point.distance_to(near) / _NEAR_M) / math.log1p(_FAR_M / _NEAR_M))


def _is_repeat(place: Place, other: Place) -> bool:
    """The stops on both sides of a road are one suggestion, and so is a town that two sources know."""
    is_wide = place.kind is other.kind and place.kind is not Kind.POINT_OF_INTEREST
    return place.name == other.name and (
        place.point.distance_to(other.point) < _SAME_PLACE_M
        or (is_wide and place.kind is not Kind.STREET and place.point.distance_to(other.point) < _SAME_TOWN_M)
        or (is_wide and place.address == other.address)
    )
