"""The names under which a place is found, each with how surely it names the place."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import marisa_trie

from thataway.core.clock import country_at
from thataway.core.geo import Point
from thataway.places.folding import UNSPACED_RUN, fold, spellings
from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.language import LANGUAGE_DATA, has_latin, load_table
from thataway.places.record import Name, Tags
from thataway.places.romanising import HAN, romanised
from thataway.places.terms import MINOR

BRANDS = LANGUAGE_DATA / "brands.marisa"
"""A chain's folded names, joined by semicolons, under each of its `brand_key`s."""

_KEYS_CACHED, _NAMES_CACHED = 10_000, 50_000
_TRANSLATION_WEIGHT = 0.98
_PART_WEIGHT = 0.95
_DERIVED_WEIGHT = 0.85
_ACRONYM_LETTERS = range(3, 8)
_LONGEST_REMARK = 90
_READ_IN_PINYIN = frozenset({"CN", "TW", "SG"})
_BRAND_KEYS = ("amenity", "shop", "tourism", "leisure", "office")

_TABLE = load_table("tags")
_NAME_KEY = re.compile(rf"({'|'.join(_TABLE['names'])})(?:_\d)?(:[a-z]{{2,3}}(?:[-_]\w+)*)?")
_NAME_PARTS = re.compile(r" [/|] |[()（）]")
_REMARKS: dict[str, float] = _TABLE["remarks"]
_PAGE_PREFIX = re.compile(r"^(?:Category|[a-z]{2,3}):")
_spellings = lru_cache(_NAMES_CACHED)(spellings)


@lru_cache(_KEYS_CACHED)
def name_weight(key: str) -> float:
    """How surely a tag names its place; 0 if it is no name."""
    found = _NAME_KEY.fullmatch(key)
    return round(_TABLE["names"][found[1]] * (_TRANSLATION_WEIGHT if found[2] else 1), 3) if found else 0


def surest_first(names: dict[str, float]) -> list[Name]:
    return sorted(names.items(), key=lambda name: -name[1])


def written_names(tags: Tags, *, is_stop: bool) -> dict[str, float]:
    """The folded names that the tags spell out."""
    names: dict[str, float] = {}
    for text, weight in _texts(tags, is_stop):
        for spelling in _spellings(text):
            if weight > names.get(spelling, 0):
                names[spelling] = weight
    return names


def _texts(tags: Tags, is_stop: bool) -> Iterator[Name]:
    for key, value in tags.items():
        if not (weight := name_weight(key)) or (is_stop and key.startswith("operator")):
            continue
        yield _PAGE_PREFIX.sub("", value) if key.startswith("wikipedia") else value, weight
        if ";" in value:
            yield from ((part, weight) for part in value.split(";"))
        elif key.startswith("name") and len(parts := _NAME_PARTS.split(value)) > 1:
            # What stands in brackets is as often a remark as a name.
            yield from ((part, round(weight * _PART_WEIGHT, 3)) for part in (parts if " / " in value else parts[:1]))
    if "branch" in tags and "name" in tags:
        yield f"{tags['name']} {tags['branch']}", _PART_WEIGHT
    if "highway" in tags and "ref" in tags and not is_stop:
        yield from ((ref, _DERIVED_WEIGHT) for ref in tags["ref"].split(";"))


def derived_names(tags: Tags, written: Sequence[str], point: Point, *, is_landmark: bool) -> dict[str, float]:
    """Names that no tag spells out: initials, Latin spellings, a chain's other names, an embassy's country."""
    names = [*_acronyms(tags)] if is_landmark else []
    if "name" in tags and not tags["name"].isascii() and not any(map(has_latin, written)):
        names += _romanised(written, point)
    if written and (chain := _brands().get(brand_key(tags.get("brand:wikidata") or written[0], tags))):
        names += chain[0].decode().split(";")
    if (role := tags.get("diplomatic") or tags.get("amenity")) in ("embassy", "consulate"):
        country = shared_gazetteer().country(tags.get("country", ""))
        names += [fold(f"{role} {country.name}")] if country else []
    return dict.fromkeys(names, _DERIVED_WEIGHT)


def remarks(tags: Tags) -> dict[str, float]:
    """Words that describe a sight without naming it, such as its architect. They count as very weak names."""
    texts = ((_PAGE_PREFIX.sub("", tags[key]), _REMARKS[key]) for key in sorted(tags.keys() & _REMARKS.keys()))
    return {folded: weight for text, weight in texts if len(text) <= _LONGEST_REMARK and (folded := fold(text))}


def brand_key(brand: str, tags: Tags) -> str:
    """A chain's Wikidata item or folded name, with its kind of place: Tesco's banks are not its supermarkets."""
    return next((f"{brand}|{tags[key]}" for key in _BRAND_KEYS if key in tags), "")


def _acronyms(tags: Tags) -> Iterator[str]:
    for key in ("name", "name:en"):
        words = fold(tags.get(key, "")).split()
        # "The Museum of Modern Art" may be MoMA or MMA.
        for kept in (words[1:] if words and words[0] in MINOR else words, [w for w in words if w not in MINOR]):
            if len(kept) in _ACRONYM_LETTERS and all(word.isascii() and word.isalpha() for word in kept):
                yield "".join(word[0] for word in kept)


def _romanised(written: Sequence[str], point: Point) -> list[str]:
    """Han characters have one reading only in Mandarin."""
    unspaced = [name for name in written if UNSPACED_RUN.search(name)]
    readable = (name for name in unspaced if not HAN.search(name) or country_at(point) in _READ_IN_PINYIN)
    return romanised(next(readable, ""))


@cache
def _brands() -> marisa_trie.BytesTrie:
    return marisa_trie.BytesTrie().mmap(str(BRANDS))
