"""Weighted kinds of place: what was asked for, then what will do in its place."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from thataway.places.vocabulary.categories import CUISINE, PRIMARY_KEYS
from thataway.places.vocabulary.tables import DATA, read_entries

type Weights = Mapping[str, float]

HINT = "hint/"
"""Before a key that only a place's name speaks for."""

_HINTED = 0.9
_LEAST_HINTED = 0.6
_NEVER_HINTED = ("grocer/", "guide/", "has/", "is/", "sport/")
_LEAST_WEIGHT = 0.2
_ANY_CUISINE = {"amenity/restaurant": 0.25}
_SETS_CACHED = 1024


@cache
def groups() -> dict[str, frozenset[str]]:
    """The keys behind each everyday meaning that spans several kinds."""
    return {name: frozenset(keys.split(", ")) for name, keys in read_entries(DATA / "groups.txt")}


def parse_weights(listed: str) -> dict[str, float]:
    """Reads "shop/optician, amenity/pharmacy .4". A bare name is a group or else a cuisine."""
    weights: dict[str, float] = {}
    for entry in listed.split(", "):
        name, _, weight = entry.partition(" ")
        for key in sorted(groups().get(name) or [_key(name)]):
            weights[key] = max(weights.get(key, 0), float(weight or 1))
    return weights


def _key(name: str) -> str:
    return name if "/" in name or name in PRIMARY_KEYS else CUISINE + name


@cache
def _fallbacks() -> dict[str, dict[str, float]]:
    table: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for names, listed in read_entries(DATA / "fallbacks.txt"):
        for name in names.split(", "):
            table[_key(name)] |= parse_weights(listed)
    return dict(table)


def widened(wanted: Weights) -> dict[str, float]:
    """The wanted kinds with their fall-backs and hints, best first. A weight that is given stands."""
    weights = dict(wanted)
    waiting = list(wanted)
    while waiting:
        key = waiting.pop()
        related = _fallbacks().get(key, {}) | (_ANY_CUISINE if key.startswith(CUISINE) else {})
        for other, share in related.items():
            weight = round(weights[key] * share, 3)
            if other not in wanted and weight >= _LEAST_WEIGHT and weight > weights.get(other, 0):
                weights[other] = weight
                waiting.append(other)
    hinted = [key for key, weight in weights.items() if weight >= _LEAST_HINTED and not key.startswith(_NEVER_HINTED)]
    weights |= {HINT + key: round(_HINTED * weights[key], 3) for key in hinted}
    return dict(sorted(weights.items(), key=lambda entry: -entry[1]))


@lru_cache(_SETS_CACHED)
def with_fallbacks(keys: frozenset[str]) -> Weights:
    return widened(dict.fromkeys(sorted(keys), 1.0))


def fit(kinds: Weights, categories: Iterable[str]) -> float:
    """The best weight that a place with these index keys reaches."""
    return max([kinds.get(key, 0.0) for key in categories], default=0.0)
