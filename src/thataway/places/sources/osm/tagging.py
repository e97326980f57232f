"""What OpenStreetMap's tags say about an object: whether it is a place, what it is called, how well it is known."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

from thataway.core.geo import Box
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.areas import area_keys
from thataway.places.folding import fold, spellings
from thataway.places.language import load_table
from thataway.places.record import Name, Record, Tags
from thataway.places.shapes import radius_of
from thataway.places.terms import MINOR
from thataway.places.vocabulary.categories import PRIMARY_KEYS, classify
from thataway.places.vocabulary.fame import fame_of
from thataway.places.vocabulary.guidebook import guides_listing
from thataway.places.vocabulary.hints import hints
from thataway.places.vocabulary.stored import stored_tags

_KEYS_REMEMBERED = 10_000
_TRANSLATION_WEIGHT = 0.98
_PART_WEIGHT = 0.95
_ACRONYM_WEIGHT = 0.85
_ACRONYM_LETTERS = range(3, 8)
_ACRONYM_PROMINENCE = 0.42
_PLAIN_PROMINENCE = {Kind.STREET: 0.18, Kind.POINT_OF_INTEREST: 0.08}
_AREA_PROMINENCE = 0.3
# The rest of the scale is left for fame and size.
_SHARE_OF_KIND = 0.6
_ENCYCLOPAEDIA_BONUS = {"wikipedia": 0.12, "wikidata": 0.08, "heritage": 0.02}
_BONUS_PER_DOUBLING_OF_LANGUAGES = 0.03
_BONUS_PER_TENFOLD_SIZE = 0.04
_SMALL_M = 10
_BONUS_PER_TAG = 0.001
_TAGS_COUNTED = 20
_STOP_CEILING = 0.1
_LOWEST_TOWN_LEVEL = 8
_LOWEST_STATE_LEVEL = 6


class _TagSet:
    """Keys, and `key=value` pairs."""

    def __init__(self, listed: str) -> None:
        self._keys = frozenset(entry for entry in listed.split() if "=" not in entry)
        self._pairs = frozenset(tuple(entry.split("=")) for entry in listed.split() if "=" in entry)

    def meets(self, tags: Tags) -> bool:
        return not (self._keys.isdisjoint(tags) and self._pairs.isdisjoint(tags.items()))


_TABLE = load_table("tags")
AMENITY_KEYS: tuple[str, ...] = tuple(_TABLE["amenity_keys"].split())
RELATION_TYPES: tuple[str, ...] = tuple(_TABLE["relation_types"].split())
_AMENITIES = _TagSet(_TABLE["amenity_keys"])
_NOT_PLACES, _CLOSED, _STOPS = (_TagSet(_TABLE[key]) for key in ("not_places", "closed", "stops"))
_FORMER = _TagSet(" ".join(f"{prefix}:{key}" for prefix in _TABLE["closed_prefixes"].split() for key in AMENITY_KEYS))
_KEPT = frozenset(_TABLE["kept"].split())
_SETTLEMENTS = {value: Kind(kind) for kind, values in _TABLE["settlements"].items() for value in values.split()}
_PROMINENCE: dict[str, float] = _TABLE["prominence"]
_RANKED_KEYS = frozenset(entry.partition("=")[0] for entry in _PROMINENCE)
_NAME_KEY = re.compile(rf"({'|'.join(_TABLE['names'])})(?:_\d)?(:[a-z]{{2,3}}(?:[-_]\w+)*)?")
_NAME_PARTS = re.compile(r" [/|] |[()（）]")


def is_place(tags: Tags) -> bool:
    if _CLOSED.meets(tags) and "historic" not in tags and "tourism" not in tags:
        return False
    if "name" in tags or "name:en" in tags or "addr:housename" in tags or "brand" in tags:
        return _AMENITIES.meets(tags) or not (_NOT_PLACES.meets(tags) or _FORMER.meets(tags))
    if tags.get("aeroway") == "terminal":
        return True  # It is the way into its airport.
    found = classify(tags) if len(tags.keys() & PRIMARY_KEYS) > ("building" in tags) else None
    return found is not None and found.unnamed


def is_stop(tags: Tags) -> bool:
    """A pole, a platform or a sign, which is usually named after something nearby."""
    return _STOPS.meets(tags) and tags.get("railway") != "station" and tags.get("amenity") != "bus_station"


def main_tag(tags: Tags) -> tuple[str, str] | None:
    return next(((key, tags[key]) for key in AMENITY_KEYS if key in tags), None)


def kind_of(tags: Tags, *, is_node: bool) -> Kind:
    if settlement := _SETTLEMENTS.get(tags.get("place", "")):
        return settlement
    if tags.get("boundary") == "administrative" and (level := tags.get("admin_level", "")).isdecimal():
        if int(level) <= _LOWEST_STATE_LEVEL:
            return Kind.STATE
        return Kind.TOWN if int(level) <= _LOWEST_TOWN_LEVEL else Kind.DISTRICT
    is_street = "highway" in tags and "name" in tags and not (is_node or is_stop(tags) or _AMENITIES.meets(tags))
    return Kind.STREET if is_street else Kind.POINT_OF_INTEREST


def record_of(place_id: PlaceId, kind: Kind, tags: Tags, extent: Box | None = None) -> Record:
    """A record for an OpenStreetMap object, whichever source it comes from."""
    found = classify(tags) if kind is Kind.POINT_OF_INTEREST else None
    own = {key: value for key, value in tags.items() if key in _KEPT or key[:5] == "addr:" or _name_weight(key)}
    fame = 0 if is_stop(tags) else fame_of(tags)
    tags = stored_tags(tags) | own
    radius_m = radius_of(extent) if extent else _TABLE["reach"].get(tags.get("place") or tags.get("natural"), 0)
    prominence = _prominence(tags, found.prominence * _SHARE_OF_KIND if found else _base(tags, kind), radius_m)
    names = _names(tags)
    if prominence >= _ACRONYM_PROMINENCE and kind is Kind.POINT_OF_INTEREST:
        names = dict.fromkeys(_acronyms(tags), _ACRONYM_WEIGHT) | names
    keys = list(found.keys) if found else []
    if kind is Kind.POINT_OF_INTEREST and "name" in tags and not is_stop(tags):
        keys += sorted(hints(fold(tags["name"]), keys)) + guides_listing(keys, fame)
    if "name" in tags:
        keys += area_keys(kind, keys, radius_m, names)
    return Record(place_id, kind, tags, surest_first(names), keys, prominence, radius_m, extent, fame=fame)


def surest_first(names: dict[str, float]) -> list[Name]:
    return sorted(names.items(), key=lambda name: -name[1])


def _names(tags: Tags) -> dict[str, float]:
    names: dict[str, float] = {}
    for text, weight in _written_names(tags):
        for spelling in spellings(text):
            names[spelling] = max(round(weight, 3), names.get(spelling, 0))
    return names


@lru_cache(_KEYS_REMEMBERED)
def _name_weight(key: str) -> float:
    found = _NAME_KEY.fullmatch(key)
    return float(_TABLE["names"][found[1]] * (_TRANSLATION_WEIGHT if found[2] else 1)) if found else 0


def _written_names(tags: Tags) -> Iterator[Name]:
    for key, value in tags.items():
        if not (weight := _name_weight(key)) or (key.startswith("operator") and is_stop(tags)):
            continue
        yield value.partition(":")[2] if key == "wikipedia" else value, weight
        if ";" in value:
            yield from ((part, weight) for part in value.split(";"))
        elif key.startswith("name") and len(parts := _NAME_PARTS.split(value)) > 1:
            # What stands in brackets is as often a remark as a name.
            yield from ((part, weight * _PART_WEIGHT) for part in (parts if " / " in value else parts[:1]))
    if "branch" in tags and "name" in tags:
        yield f"{tags['name']} {tags['branch']}", _PART_WEIGHT
    if "highway" in tags and "ref" in tags and not is_stop(tags):
        yield from ((ref, _ACRONYM_WEIGHT) for ref in tags["ref"].split(";"))


def _acronyms(tags: Tags) -> Iterator[str]:
    for key in ("name", "name:en"):
        words = fold(tags.get(key, "")).split()
        # "The Museum of Modern Art" may be MoMA or MMA.
        for kept in (words[1:] if words and words[0] in MINOR else words, [w for w in words if w not in MINOR]):
            if len(kept) in _ACRONYM_LETTERS and all(word.isascii() and word.isalpha() for word in kept):
                yield "".join(word[0] for word in kept)


def _base(tags: Tags, kind: Kind) -> float:
    listed = (_PROMINENCE.get(f"{key}={tags[key]}", 0) for key in tags.keys() & _RANKED_KEYS)
    return max(listed, default=0) or _PLAIN_PROMINENCE.get(kind, _AREA_PROMINENCE)


def _prominence(tags: Tags, prominence: float, radius_m: float) -> float:
    prominence += _BONUS_PER_TAG * min(len(tags), _TAGS_COUNTED)
    prominence += _BONUS_PER_TENFOLD_SIZE * math.log10(max(1, radius_m / _SMALL_M))
    # The branches of a chain carry the fame of their brand, which is not their own.
    if "brand" not in tags or "wikipedia" in tags:
        prominence += sum(bonus for key, bonus in _ENCYCLOPAEDIA_BONUS.items() if key in tags)
        prominence += _BONUS_PER_DOUBLING_OF_LANGUAGES * math.log2(1 + sum(key.startswith("name:") for key in tags))
    return round(min(prominence, _STOP_CEILING if is_stop(tags) else 1), 3)
