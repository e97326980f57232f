import pytest

from tests.support.toy_map import ToyMap
from tests.support.toy_places import index_of
from thataway.core.geo import Box
from thataway.core.place import Kind
from thataway.places.index import reader


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    town = (
        ToyMap("a b c d-e")
        .tag("a", amenity="theatre", name="Puppentheater Kasper")
        .tag("b", amenity="theatre", name="Stadttheater", wikipedia="de:Stadttheater", wikidata="Q1234")
        .tag("c", amenity="cafe", name="Kasper")
        .way("de", highway="residential", name="Kasperweg")
    )
    return index_of(town, tmp_path_factory.mktemp("town"))


def names(hits):
    return [hit.load().tags["name"] for hit in hits]


def test_the_record_with_most_of_the_words_comes_first(index):
    hits = index.best([{"~puppet": 1}, {"~theatre": 1}, {"unheard": 5}], None, 5)
    assert names(hits) == ["Puppentheater Kasper", "Stadttheater"]


def test_only_the_best_term_of_a_group_counts_and_prominence_breaks_ties(index):
    hits = index.best([{"~puppet": 1, "~theatre": 1}], None, 5)
    assert names(hits) == ["Stadttheater", "Puppentheater Kasper"]
    assert hits[0].fame > hits[1].fame == 0


def test_a_term_may_be_a_category_or_a_whole_name(index):
    assert names(index.best([{"kasper": 1}, {"amenity/cafe": 1}], None, 1)) == ["Kasper"]
    assert names(index.best([{"=kasper": 1}], None, 5)) == ["Kasper"]


def test_a_category_alone_finds_nothing(index):
    assert index.best([{"unheard": 1}, {"amenity/theatre": 1}], None, 5) == []


def test_kinds_and_boxes_filter(index):
    assert names(index.best([{"kasper": 1}], None, 5, [Kind.STREET])) == ["Kasperweg"]
    assert index.best([{"kasper": 1}], Box(10, 10, 10.1, 10.1), 5) == []
    assert index.best([{"unheard": 1}], None, 5, [Kind.STREET]) == []


def test_a_common_word_only_adds_to_records_that_have_a_rare_one(index, monkeypatch):
    monkeypatch.setattr(reader, "_MOST_SCORED", 1)
    assert names(index.best([{"~puppet": 1}, {"kasper": 1}], None, 5)) == ["Puppentheater Kasper"]


def test_frequencies_count_records(index):
    assert (index.frequency("kasper"), index.frequency("amenity/theatre"), index.size) == (3, 2, 4)
