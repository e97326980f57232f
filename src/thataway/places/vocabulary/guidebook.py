"""What a guidebook would list: how much a place appeals, why, and an order that mixes the kinds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum, auto
from functools import cache

from thataway.places.record import Record
from thataway.places.vocabulary.categories import PRIMARY_KEYS, main_kind
from thataway.places.vocabulary.fame import is_world_heritage, languages_of
from thataway.places.vocabulary.tables import DATA, read_entries
from thataway.places.vocabulary.weights import HINT

GUIDE = "guide/"
SIGHTS = "guide/sights"

_SHARE_OF_FAME = 0.6
_LISTED_FROM = 0.24
# Fame lifts a plain kind this far towards the best: the one famous bridge of a town is as good as a museum.
_LIFT_OF_FAME = 0.8
# Children would rather see an unknown zoo than a famous gallery.
_FOR_CHILDREN, _FAME_TO_CHILDREN = "guide/kids", 0.3
_REPEATED_KIND = 0.85
_SAME_SITE = 0.6
_SAME_SITE_M = 60
_MANY_LANGUAGES = 5
# A hotel or an office is no sight for being in a famous building, unless it is marked as one.
_EVERYDAY = frozenset({"shop", "office", "education", "healthcare", "amenity", "tourism", "public_transport"})


class Reason(StrEnum):
    """Recorded evidence that a place is worth a visit."""

    WORLD_HERITAGE = auto()
    ATTRACTION = auto()
    WIKIPEDIA = auto()
    HERITAGE = auto()
    LANGUAGES = auto()


def reasons(tags: Mapping[str, str]) -> tuple[Reason, ...]:
    """The strongest first."""
    evidence = {
        Reason.WORLD_HERITAGE: is_world_heritage(tags),
        Reason.ATTRACTION: tags.get("tourism") == "attraction",
        Reason.WIKIPEDIA: "wikipedia" in tags,
        Reason.HERITAGE: tags.get("heritage", "no") != "no" and not is_world_heritage(tags),
        Reason.LANGUAGES: languages_of(tags) >= _MANY_LANGUAGES,
    }
    return tuple(reason for reason, holds in evidence.items() if holds)


@cache
def _lists() -> dict[str, dict[str, float]]:
    lists: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for heading, listed in read_entries(DATA / "guidebook.txt"):
        name, weight = heading.split()
        keys = listed.split(", ")
        subjects = [HINT + key for key in keys if key.partition("/")[0] not in PRIMARY_KEYS]
        lists[GUIDE + name] |= dict.fromkeys([*keys, *subjects], float(weight))
    return dict(lists)


@cache
def _listed_kinds() -> frozenset[str]:
    return frozenset().union(*_lists().values())


def appeal(record: Record, guide: str) -> float:
    """From 0 to 1: how high a place stands in one of the lists, such as "guide/kids"."""
    return _appeal(record.categories, record.fame, guide)


def guides_listing(keys: Collection[str], fame: float) -> list[str]:
    """The index keys of the lists that a place belongs in."""
    if _listed_kinds().isdisjoint(keys):
        return []
    return [guide for guide in _lists() if _appeal(keys, fame, guide) >= _LISTED_FROM]


def _appeal(keys: Collection[str], fame: float, guide: str) -> float:
    weights = _lists()[guide]
    listed = [key for key in keys if key in weights and (key != "building" or _EVERYDAY.isdisjoint(keys))]
    exact = [key for key in listed if not any(other.startswith(f"{key}/") for other in listed)]
    if not exact:
        return 0.0
    weight = max(weights[key] for key in exact)
    fame *= _FAME_TO_CHILDREN if guide.startswith(_FOR_CHILDREN) else 1
    weight += (1 - weight) * _LIFT_OF_FAME * fame
    return weight * (1 - _SHARE_OF_FAME + _SHARE_OF_FAME * fame)


def varied(records: Sequence[Record], scores: Sequence[float]) -> list[int]:
    """The positions of the records, best first. A kind or a site that is already listed counts for less.

    Scores must not be negative.
    """
    families = ["/".join(main_kind(record.tags).split("/")[:2]) for record in records]
    left, order, listed = dict(enumerate(scores)), list[int](), Counter[str]()
    while left:
        best = max(left, key=lambda at: left[at] * _REPEATED_KIND ** listed[families[at]])
        del left[best]
        order.append(best)
        listed[families[best]] += 1
        for at in left:
            if records[at].point.distance_to(records[best].point) <= _SAME_SITE_M:
                left[at] *= _SAME_SITE
    return order
