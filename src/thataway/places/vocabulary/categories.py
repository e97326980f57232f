"""Classifies an object's tags into kinds of place, and labels the kinds.

A key is the ID of an iD preset ("amenity/cafe"), a facet ("cuisine/sushi") or an attribute ("has/wifi").
Built regions hold these keys, so they must keep their meaning.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from thataway.places.vocabulary.attributes import recorded_attributes, values_of
from thataway.places.vocabulary.kinds import kinds, lineage
from thataway.places.vocabulary.meanings import Verdict
from thataway.places.vocabulary.tables import DATA, language_chain, read_entries, read_packed

PRIMARY_KEYS = frozenset(kinds().primary)
CUISINE = "cuisine/"

_PRESETS = DATA / "presets"
_NO_KIND = frozenset({"no", "none", "vacant", "disused", "abandoned", "construction", "proposed"})
_PRIVATE = frozenset({"private", "no", "permit", "employees", "residents", "military"})
# These say little about what a thing is, so any other kind goes before them, unless they are landmarks.
_VAGUE = ("sport", "building", "landuse", "tourism/attraction", "historic/building")
# Mappers sometimes put the tags of a business on the whole island or town that it is in.
_INHABITED = frozenset({"island", "city", "town", "village", "suburb"})
_BUSINESSES = ("amenity", "shop", "healthcare", "office", "craft")
_ORDINARY = 0.4
_LANDMARK = 0.7
_KINDS_KEPT = 8192
_RANK = {key: rank for rank, key in enumerate(kinds().primary)}


class Classification(NamedTuple):
    keys: tuple[str, ...]
    """Every key under which to index it."""
    main: str
    unnamed: bool
    """Whether it is worth finding even without a name."""
    prominence: float
    """From 0 to 1: how likely a name means this kind of place rather than a namesake of another kind."""


class _Rule(NamedTuple):
    key: str
    conditions: tuple[tuple[str, str, bool], ...]
    """Tag, value, and whether the tag must have that value or must not."""

    def fits(self, tags: Mapping[str, str]) -> bool:
        return all(_has(tags, tag, value) is wanted for tag, value, wanted in self.conditions)


def classify(tags: Mapping[str, str]) -> Classification | None:
    """None for what is no kind of place, such as a road or a boundary."""
    found = _classify_kind(_classifying(tags))
    if found is None:
        return None
    has = [attribute.key for attribute, answer in recorded_attributes(tags).items() if answer is Verdict.YES]
    return found._replace(keys=(*found.keys, *has)) if has else found


def main_kind(tags: Mapping[str, str]) -> str:
    """The key that best says what an object is; empty if it is no kind of place."""
    found = _classify_kind(_classifying(tags))
    return found.main if found else ""


def cuisines_of(tags: Mapping[str, str]) -> list[str]:
    return _facet_values(tags.get("cuisine", ""))


def _facet_values(text: str) -> list[str]:
    return ["_".join(value.split()) for value in values_of(text.lower().replace(",", ";"))]


@lru_cache(_KINDS_KEPT)
def label(key: str, language: str = "") -> str:
    """A kind's label. Without a translation: its parent's label, then English, then the tag's own value."""
    family = list(lineage(key))
    for name in language_chain(language):
        labels = _labels(name)
        for kind in family[:-1] or family:
            if kind in labels:
                return labels[kind]
    return family[-2:][0].rpartition("/")[2].replace("_", " ").capitalize()


def primary_tags(keys: frozenset[str]) -> set[str]:
    """The primary tags, written as keys, under which places of these kinds may be recorded."""
    return {tag for tag, rules in _rules().items() if any(not keys.isdisjoint(lineage(rule.key)) for rule in rules)}


@cache
def tags_that_classify() -> frozenset[str]:
    conditions = (condition for rules in _rules().values() for rule in rules for condition in rule.conditions)
    return PRIMARY_KEYS | {tag for tag, _, _ in conditions} | {*kinds().facets, "access"}


def _classifying(tags: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    wanted = tags_that_classify()
    return tuple([pair for pair in tags.items() if pair[0] in wanted])


@lru_cache(_KINDS_KEPT)
def _classify_kind(pairs: tuple[tuple[str, str], ...]) -> Classification | None:
    tags, table = dict(pairs), kinds()
    ignored = _BUSINESSES if tags.get("place") in _INHABITED else ()
    found = [key for tag in table.primary if tag in tags and tag not in ignored for key in _kinds_under(tag, tags)]
    if not found:
        return None
    keys = dict.fromkeys(kind for key in found for kind in lineage(key))
    unnamed = not table.unnamed.isdisjoint(keys) and tags.get("access") not in _PRIVATE
    main = min(found, key=_main_order)
    # Being a building must not lift a bus shelter, but being an attraction lifts a fountain.
    prominence = max(table.prominence(key) for key in found if key == main or table.prominence(key) > _ORDINARY)
    facets = [f"{tag}/{value}" for tag in table.facets if tag in tags for value in _facet_values(tags[tag])]
    return Classification((*keys, *facets), main, unnamed, prominence)


def _kinds_under(tag: str, tags: Mapping[str, str]) -> Iterator[str]:
    for value in values_of(tags[tag]):
        plain = tag if value == "yes" else f"{tag}/{value.replace('/', '_')}"
        if value in _NO_KIND:
            continue
        if fitting := [rule.key for rule in _rules().get(plain, ()) if rule.fits(tags)]:
            yield from fitting
        elif kinds().is_place(plain):
            yield plain


def _main_order(key: str) -> tuple[bool, bool, float, int, int]:
    """The most prominent family goes first (a bank before its cash machine), and within it the most exact kind."""
    family = "/".join(key.split("/")[:2])
    prominence = max(kinds().prominence(key), kinds().prominence(family))
    is_vague = key.startswith(_VAGUE) and prominence < _LANDMARK
    return "/" not in key, is_vague, -prominence, _RANK[key.partition("/")[0]], -len(key)


def _has(tags: Mapping[str, str], tag: str, value: str) -> bool:
    recorded = tags.get(tag)
    if recorded is None:
        return False
    return (
        recorded == value or (value == "*" and recorded != "no") or (";" in recorded and value in values_of(recorded))
    )


@cache
def _rules() -> dict[str, list[_Rule]]:
    """The classification rules, by primary tag written as a key."""
    rules = defaultdict(list)
    for key, tagging in [*(line.split("\t") for line in read_packed(_PRESETS / "tags.gz")), *kinds().taggings]:
        primary, *others = tagging.split()
        pairs = (other.split("=") for other in others)
        conditions = tuple((tag.removesuffix("!"), value, not tag.endswith("!")) for tag, value in pairs)
        rules[primary.removesuffix("=yes").replace("=", "/")].append(_Rule(key, conditions))
    return dict(rules)


@cache
def _labelled_languages() -> frozenset[str]:
    return frozenset(file.name.removesuffix(".gz") for file in (_PRESETS / "labels").iterdir())


def _labels(language: str) -> Mapping[str, str]:
    return _read_labels(language) if language in _labelled_languages() else {}


@cache
def _read_labels(language: str) -> dict[str, str]:
    labels = dict(line.split("\t") for line in read_packed(_PRESETS / "labels" / f"{language}.gz"))
    return labels | {
        name.split()[1]: text for name, text in read_entries(DATA / "labels.txt") if name.split()[0] == language
    }
