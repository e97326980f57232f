"""Rewrites the words that say where, if the gazetteer would not know them as they were typed."""

from collections.abc import Iterator
from itertools import pairwise

from thataway.core.geo import Point
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.language import load_table
from thataway.places.search.text import Text

_TABLE = load_table("qualifiers")
_COMPASS = frozenset(load_table("addresses")["compass"].split())
_INFLECTIONS = [
    (frozenset(rule.get("after", "").split()), rule.get("country"), [end.split(":") for end in rule["endings"].split()])
    for rule in _TABLE["inflections"]
]
_LONGEST_NAME = 3
_SHORTEST_STEM = 2
_SMALLEST_INFLECTED = 15_000


def plainly_qualified(text: Text, gazetteer: Gazetteer) -> str | None:
    if len(text) == 1:
        return None
    return _without_compass(text, gazetteer) or _without_region(text, gazetteer) or _uninflected(text, gazetteer)


def in_local_words(text: Text, country_code: str) -> Text | None:
    """ "Moskovskaya Street" as "Moskovskaya улица". None if no word has another form."""
    rules = (rule for rule in _TABLE["local_words"] if country_code in rule.get("countries", country_code))
    words = {word: local for rule in rules for word, local in rule["words"].items()}
    if words.keys().isdisjoint(token.word for token in text.tokens):
        return None
    return Text.read("".join(gap + words.get(word, typed) for word, typed, gap in text.tokens), text.language)


def _without_compass(text: Text, gazetteer: Gazetteer) -> str | None:
    """ "Newport, South Wales" as "Newport, Wales". South Carolina is a state of its own, and stays."""
    named = gazetteer.named
    for at in range(max(1, len(text) - _LONGEST_NAME - 1), len(text) - 1):
        if text.tokens[at].word in _COMPASS and not named(text.folded(at)):
            states = [one.area for one in named(text.folded(at + 1)) if not one.area.is_settlement]
            if any(state.contains(town) for town in _areas_before(text, at, gazetteer) for state in states):
                return f"{text.part(0, at)}, {text.part(at + 1)}"
    return None


def _without_region(text: Text, gazetteer: Gazetteer) -> str | None:
    """ "Newport, Dyfed" as "Newport, Pembrokeshire, Wales, United Kingdom"."""
    for start, end in pairwise([*text.commas(), len(text)]):
        # A postcode may follow the region's name.
        last = next((at for at in range(start, end) if not text.tokens[at].word.isalpha()), end)
        if not (region := _TABLE["regions"].get(text.folded(start, last))):
            continue
        lat, lng, radius_km = region
        for town in _areas_before(text, start, gazetteer):
            if town.is_settlement and town.point.distance_to(Point(lat, lng)) <= radius_km * 1000:
                address = gazetteer.address(town)
                is_new = text.folded(start, last) not in Text.read(address).folded()
                return f"{text.part(0, start)}, {address}" if is_new else None
    return None


def _areas_before(text: Text, end: int, gazetteer: Gazetteer) -> Iterator[Area]:
    for start in range(max(0, end - _LONGEST_NAME), end):
        yield from (match.area for match in gazetteer.named(text.folded(start, end)))


def _uninflected(text: Text, gazetteer: Gazetteer) -> str | None:
    """ "Kawiarnie w Krakowie" as "Kawiarnie, Kraków"."""
    before, word = (token.word for token in text.tokens[-2:])
    for prepositions, country, endings in _INFLECTIONS:
        if prepositions and before not in prepositions:
            continue
        towns = [
            area
            for typed, plain in endings
            if word.endswith(typed) and len(word) - len(typed) >= _SHORTEST_STEM
            for area, quality, _ in gazetteer.named(word.removesuffix(typed) + plain)
            if area.level is Level.TOWN and area.population >= _SMALLEST_INFLECTED
            if (area.country_code == country and quality >= BELIEVABLE_QUALITY) or prepositions
        ]
        town = max(towns, key=lambda area: area.population, default=None)
        rest = text.part(0, len(text) - 1 - bool(prepositions))
        is_as_typed = town and any(
            one.area.population >= town.population and one.quality >= BELIEVABLE_QUALITY
            for one in gazetteer.named(word)
        )
        if town and rest and not is_as_typed and (prepositions or rest.category):
            return f"{rest}, {town.name}, {town.country_code}"
    return None
