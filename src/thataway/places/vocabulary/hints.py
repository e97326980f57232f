"""The kinds that a place's name speaks for where its tags are silent, as "Sushi Yama" does for a cuisine."""

from collections.abc import Collection
from functools import lru_cache

from thataway.places.name_words import CONCEPT, concepts_of, kinds_named, name_terms
from thataway.places.vocabulary.categories import CUISINE
from thataway.places.vocabulary.needs import Topic, find_needs
from thataway.places.vocabulary.weights import HINT, groups

GROCER = "grocer/"
"""Before a concept in the name of a food shop, which is usually where its goods are from."""

_NAMES_CACHED = 10_000
_FIRST_CHOICE = 0.9
# Places of these kinds, or of no kind, may be anything.
_VAGUE = ("building", "landuse", "tourism/attraction", "historic/building", "office/company", "man_made/tower")
_TRADES = ("shop/", "craft/")
_UNTELLING = frozenset({"shop", "public_transport/station", "public_transport/platform", "tourism/information"})


@lru_cache(_NAMES_CACHED)
def hints(folded_name: str, keys: tuple[str, ...]) -> tuple[str, ...]:
    """Index keys for a point of interest with these keys."""
    if not groups()["eats_and_drinks"].isdisjoint(keys):
        hinted = _first_choices(folded_name, (Topic.DISH, Topic.CUISINE), (CUISINE,))
    elif not groups()["sells_groceries"].isdisjoint(keys):
        # "Asia Markt", or a shop with a `cuisine` tag.
        words = [*name_terms(folded_name), *(key.removeprefix(CUISINE) for key in keys if key.startswith(CUISINE))]
        return tuple(
            sorted({GROCER + concept.removeprefix(CONCEPT) for word in words for concept in concepts_of(word)})
        )
    elif "shop" in keys or "craft" in keys:
        hinted = _first_choices(folded_name, (Topic.ERRAND,), _TRADES)
    elif all("/" not in key or key.startswith(_VAGUE) for key in keys):
        hinted = set().union(*map(kinds_named, name_terms(folded_name))) - _UNTELLING
    else:
        return ()
    return tuple([HINT + key for key in sorted(hinted) if key not in keys])


def _first_choices(folded_name: str, topics: Collection[Topic], families: tuple[str, ...]) -> set[str]:
    needs = [need for need in find_needs(folded_name.split()) if need.topic in topics and need.strength == 1]
    choices = (key for need in needs for key, weight in need.kinds.items() if weight >= _FIRST_CHOICE)
    return {key for key in choices if key.startswith(families)}
