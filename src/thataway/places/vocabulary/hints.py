"""The kinds that a place's name or country speaks for where its tags are silent, as "Sushi Yama" does for a cuisine."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache

from thataway.core.clock import country_at
from thataway.core.geo import Point
from thataway.places.name_words import CONCEPT, concepts_of, kinds_named, name_terms
from thataway.places.vocabulary.categories import CUISINE
from thataway.places.vocabulary.needs import Need, Topic, sure_needs
from thataway.places.vocabulary.tables import DATA, read_entries
from thataway.places.vocabulary.weights import HINT, fit, groups

GROCER = "grocer/"
"""Before a concept in the name of a food shop, which is usually where its goods are from."""

_NAMES_CACHED = 10_000
_FIRST_CHOICE = 0.9
_FOOD = (Topic.DISH, Topic.CUISINE)
# Places of these kinds, or of no kind, may be anything.
_VAGUE = ("building", "landuse", "tourism/attraction", "historic/building", "office/company", "man_made/tower")
_UNTELLING = frozenset(
    {"shop", "building", "office", "public_transport/station", "public_transport/platform", "tourism/information"}
)


def hints(folded_name: str, keys: tuple[str, ...], point: Point) -> list[str]:
    """More index keys for a point of interest that has these."""
    local = _local_cuisines().get(country_at(point), ()) if not groups()["local_food"].isdisjoint(keys) else ()
    return [*_name_hints(folded_name, keys), *local]


@cache
def _local_cuisines() -> dict[str, list[str]]:
    table = defaultdict(list)
    for cuisine, countries in read_entries(DATA / "local_cuisines.txt"):
        for country in countries.split(", "):
            table[country].append(HINT + CUISINE + cuisine)
    return dict(table)


@lru_cache(_NAMES_CACHED)
def _name_hints(folded_name: str, keys: tuple[str, ...]) -> list[str]:
    terms = name_terms(folded_name)
    if not groups()["sells_groceries"].isdisjoint(keys):
        words = [*terms, *(key.removeprefix(CUISINE) for key in keys if key.startswith(CUISINE))]
        return sorted({GROCER + concept.removeprefix(CONCEPT) for word in words for concept in concepts_of(word)})
    needs = _needs_in(folded_name.split(), terms)
    if not groups()["eats_and_drinks"].isdisjoint(keys):
        hinted = {key for need in needs if need.topic in _FOOD for key in _first_choices(need) if CUISINE in key}
    elif all("/" not in key or key.startswith(_VAGUE) for key in keys):
        hinted = set().union(*map(kinds_named, terms)) - _UNTELLING
        is_trade = "shop" in keys or "craft" in keys
        wanted = (Topic.ERRAND, Topic.PRODUCT) if is_trade else (Topic.ERRAND,)
        hinted.update(key for need in needs if need.topic in wanted for key in _first_choices(need))
    else:
        # The name only promotes a place that would do anyway: a hairdresser's that is called a barber's.
        hinted = {key for need in needs if fit(need.kinds, keys) for key in _first_choices(need)}
        concepts = set().union(*map(concepts_of, terms))
        hinted.update(key for kind, key, named in _subjects() if kind in keys and not concepts.isdisjoint(named))
    return [HINT + key for key in sorted(hinted) if key not in keys]


@cache
def _subjects() -> list[tuple[str, str, list[str]]]:
    """A kind of place, a key for its subject, and the concepts that name the subject."""
    entries = ((*heading.split(), concepts) for heading, concepts in read_entries(DATA / "subjects.txt"))
    return [(kind, key, [CONCEPT + name for name in concepts.split(", ")]) for kind, key, concepts in entries]


def _needs_in(words: list[str], terms: Collection[str]) -> list[Need]:
    """Also in the parts of compounds."""
    has_compound = len(terms) > len(words) and all(map(str.isascii, words))
    needs = [*sure_needs(words), *(sure_needs(list(terms)) if has_compound else ())]
    return [need for need in needs if need.topic is not Topic.GUIDE]


def _first_choices(need: Need) -> Iterator[str]:
    return (key for key, weight in need.kinds.items() if weight >= _FIRST_CHOICE and not key.startswith(HINT))
