"""The tables name only kinds that a place can have."""

import pytest

from scripts import build_needs
from thataway.places.language import LANGUAGE_DATA, read_lines
from thataway.places.vocabulary.categories import PRIMARY_KEYS
from thataway.places.vocabulary.guidebook import _lists
from thataway.places.vocabulary.kinds import kinds
from thataway.places.vocabulary.weights import _fallbacks, parse_weights

FAMILIES = {*PRIMARY_KEYS, *kinds().facets, "has", "is", "grocer", "guide", "hint"}


def need_keys():
    headings = {entry.kinds for entry in build_needs.entries()}
    return {key for heading in headings for key in parse_weights(heading)}


@pytest.mark.parametrize(
    "keys",
    [need_keys, lambda: set(_fallbacks()).union(*_fallbacks().values()), lambda: set().union(*_lists().values())],
    ids=["needs", "fallbacks", "guidebook"],
)
def test_every_kind_is_one_that_tags_can_give(keys):
    assert {key for key in keys() if key.partition("/")[0] not in FAMILIES} == set()
    assert {key for key in keys() if key.partition("/")[0] in PRIMARY_KEYS and not kinds().is_place(key)} == set()
    assert {key for key in keys() if key in kinds().replaced} == set()


def test_every_list_and_every_origin_of_food_exists():
    concepts = {line.split(":")[0].split()[0] for line in read_lines(LANGUAGE_DATA / "name_words.txt")}
    assert {key for key in need_keys() if key.startswith("guide/")} == set(_lists())
    assert {key.removeprefix("grocer/") for key in need_keys() if key.startswith("grocer/")} <= concepts
