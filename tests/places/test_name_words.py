import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts import build_name_words
from thataway.places.folding import fold
from thataway.places.name_words import COMPILED, index_terms, kinds_named, likeness, name_terms, ordinariness, variants
from thataway.places.terms import terms_of


def terms(text):
    return name_terms(fold(text))


@pytest.mark.parametrize(
    ("asked", "mapped"),
    [
        ("puppet theatre", "Puppentheater"),
        ("city library", "Stadtbibliothek"),
        ("national art museum", "Нацыянальны мастацкі музей"),
        ("national museum modern art", "国立近代美術館"),
        ("old church", "Vanha kirkko"),
        ("new mosque", "Yeni Camii"),
        ("Gorky park", "парк Горького"),
        ("St Mary's church", "Sankt Marienkirche"),
        ("botanic garden", "Jardín Botánico"),
        ("fish market", "سوق السمك"),
        ("Nuremberg castle", "Nuremberger Burg"),
    ],
)
def test_each_word_of_a_translated_name_matches_and_retrieves_the_local_one(asked, mapped):
    for term in terms(asked):
        assert max(likeness(term, other) for other in terms(mapped)) >= 0.7, term
        assert index_terms(fold(mapped)) & {term, *dict(variants(term))}, term


@pytest.mark.parametrize(("one", "other"), [("new", "alte"), ("museum", "kirche"), ("12", "13"), ("paris", "parma")])
def test_different_words_are_not_alike(one, other):
    assert likeness(*terms(one), *terms(other)) == 0


@pytest.mark.parametrize("word", ["director", "capital", "Newport", "freedom", "restaurant"])
def test_an_english_word_is_no_compound(word):
    assert len(terms(word)) == 1


def test_a_word_names_its_kinds():
    assert "amenity/fountain" in kinds_named("brunnen")
    assert not kinds_named("golden")


def test_dictionary_words_are_told_from_names():
    assert [ordinariness(fold(word)) for word in ("equestrian", "Übernachtung", "памятник")] == [1, 1, 1]
    assert [ordinariness(word) for word in ("chopin", "gaudi", "zxqv")] == [0, 0, 0]


@given(st.text(max_size=60))
def test_a_name_is_indexed_under_all_its_terms(text):
    folded = fold(text)
    assert index_terms(folded) >= {*terms_of(folded), *name_terms(folded)}


def test_the_compiled_dictionary_is_current():
    assert COMPILED.read_bytes() == build_name_words.compiled(), "run scripts/build_name_words.py"
