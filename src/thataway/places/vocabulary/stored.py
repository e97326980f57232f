"""The tags that an index must keep so that a place can be filtered and described."""

from collections.abc import Mapping
from functools import cache

from thataway.places.vocabulary.attributes import tags_of_attributes
from thataway.places.vocabulary.categories import tags_that_classify

FACT_TAGS: Mapping[str, tuple[str, ...]] = {
    "hours": ("opening_hours",),
    "phone": ("phone", "contact:phone", "contact:mobile", "mobile"),
    "website": ("website", "contact:website", "url"),
    "email": ("email", "contact:email"),
    "menu": ("website:menu", "contact:menu"),
    "fee": ("charge",),
    "brand": ("brand",),
    "operator": ("operator",),
    "stars": ("stars",),
    "capacity": ("capacity",),
    "description": ("description",),
    "wikipedia": ("wikipedia",),
}
"""The tags that may hold each fact, best first."""


@cache
def described_tags() -> frozenset[str]:
    facts = {tag for tags in FACT_TAGS.values() for tag in tags}
    return tags_that_classify() | tags_of_attributes() | facts | {"addr:street", "addr:housenumber", "name:en"}
