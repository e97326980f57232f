"""How to ask Photon for a kind of place, when all that it knows of a place's kind is one tag."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from thataway.places.folding import fold
from thataway.places.vocabulary.categories import CUISINE, classify, label, primary_tags

_KINDS_REMEMBERED = 256
_EATERIES = frozenset({"amenity/restaurant", "amenity/fast_food", "amenity/cafe"})


class KindFilter(NamedTuple):
    tags: Sequence[str]
    """As Photon's `osm_tag` takes them."""
    word: str = ""
    """Where the tags say too little, as for a cuisine or a religion: what a name must hold to show the kind."""


@lru_cache(_KINDS_REMEMBERED)
def kind_filter(keys: frozenset[str], folded_query: str, language: str) -> KindFilter:
    # Some kinds are nothing but their tag, and have no rule.
    plain = {key for key in keys if "/" not in key or not (key.startswith(CUISINE) or primary_tags(frozenset({key})))}
    candidates = primary_tags(keys) | plain
    if telling := {tag for tag in candidates if _tells(tag, keys)}:
        return KindFilter(_written(telling))
    if cuisines := sorted(key.removeprefix(CUISINE).replace("_", " ") for key in keys if key.startswith(CUISINE)):
        return KindFilter(_written(_EATERIES), next((one for one in cuisines if one in folded_query), cuisines[0]))
    names = [label(key, language) for key in sorted(keys)]
    return KindFilter(_written(candidates), next((name for name in names if fold(name) in folded_query), names[0]))


def _tells(tag: str, keys: frozenset[str]) -> bool:
    key, _, value = tag.partition("/")
    found = classify({key: value or "yes"})
    return found is not None and not keys.isdisjoint(found.keys)


def _written(tags: frozenset[str] | set[str]) -> list[str]:
    """A key alone takes in all its values."""
    return sorted(tag.replace("/", ":") for tag in tags if "/" not in tag or tag.partition("/")[0] not in tags)
