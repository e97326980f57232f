from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thataway.places.folding import fold
from thataway.places.vocabulary.lexicon import own_wording
from thataway.places.vocabulary.meanings import NOW, Attribute, Fact, OpeningTime, Role, Wish
from thataway.places.vocabulary.wording import gathered, narrowed, read_wording


def read(text, language=""):
    return read_wording(fold(text).split(), language)


def asked(text):
    return gathered(read(text).phrases)


def kinds(text, language=""):
    return [phrase for phrase in read(text, language).phrases if phrase.role is Role.CATEGORY]


def unknown_words(text):
    wording = read(text)
    known = {at for phrase in wording.phrases for at in range(phrase.start, phrase.end)}
    return [word for at, word in enumerate(wording.words) if at not in known]


def at(hour, minute=0):
    return hour * 60 + minute, hour * 60 + minute + 1


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("somewhere for a coffee", "amenity/cafe"),
        ("a restaurant for dinner", "amenity/restaurant"),
        ("a hotel to stay at", "tourism/hotel tourism/motel"),
        ("bank branch", "amenity/bank"),
        ("chemist or pharmacy", "amenity/pharmacy"),
        ("drugstore", "amenity/pharmacy shop/chemist"),
        ("gas stations", "amenity/fuel"),
        ("EV charger", "amenity/charging_station/car"),
        ("where can I get a haircut", "shop/hairdresser"),
        ("locksmiths", "shop/locksmith craft/locksmith"),
        ("sushi bar", "cuisine/sushi"),
        ("thai food", "cuisine/thai"),
        ("Bäckereien", "shop/bakery shop/pastry"),
        ("une pharmacie", "amenity/pharmacy"),
        ("ラーメン屋", "cuisine/ramen"),
        ("咖啡廳", "amenity/cafe"),
        ("약국", "amenity/pharmacy"),
        ("knihkupectví", "shop/books"),
        ("könyvtár", "amenity/library"),
    ],
)
def test_everyday_wording_finds_its_kind_of_place(text, keys):
    assert reduce(narrowed, [kind.meaning for kind in kinds(text)]) == set(keys.split())


@pytest.mark.parametrize("text", ["Park Hotel", "Museum Cafe"])
def test_two_unrelated_kinds_have_no_one_meaning(text):
    assert narrowed(*(kind.meaning for kind in kinds(text))) is None


@pytest.mark.parametrize("text", ["Subway", "Plaza", "Paul", "the", "Apple"])
def test_a_name_is_not_a_category(text):
    assert kinds(text) == []


def test_the_language_asked_for_makes_its_words_surer():
    assert kinds("könyvtár")[0].strength < kinds("könyvtár", "hu")[0].strength < kinds("library")[0].strength


def test_attributes_and_wishes_are_told_from_the_category():
    text = "best rated cheap pets friendly cafes with free wifi"
    assert [kind.meaning for kind in kinds(text)] == [{"amenity/cafe"}]
    assert asked(text).attributes == (Attribute.DOGS, Attribute.WIFI)
    assert asked(text).wishes == (Wish.RATINGS, Wish.PRICES)


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("cafes", None),
        ("open cafes", NOW),
        ("cafes open right now", NOW),
        ("cafes open at 9pm", OpeningTime(minutes=at(21))),
        ("cafes open at 9:30 p.m. on Sunday", OpeningTime((6,), None, at(21, 30))),
        ("cafes open at 5", OpeningTime(minutes=at(17))),
        ("cafes open at 05:00", OpeningTime(minutes=at(5))),
        ("cafes open at 12pm", OpeningTime(minutes=at(12))),
        ("cafes open tomorrow at 7am", OpeningTime((), 1, at(7))),
        ("cafes open friday 21:00", OpeningTime((4,), None, at(21))),
        ("bars open tonight at 1", OpeningTime((), 0, at(25))),
        ("bars open until 2am", OpeningTime(minutes=at(25, 59))),
        ("bars open after 11", OpeningTime(minutes=at(23))),
        ("bars open after midnight", OpeningTime(minutes=at(24))),
        ("museums open on Saturday or Sunday", OpeningTime((5, 6))),
        ("24/7 pharmacy", OpeningTime(minutes=(0, 1440), throughout=True)),
        ("Apotheke am Sonntag um 12 Uhr geöffnet", OpeningTime((6,), None, at(12))),
        ("restaurants ouverts le dimanche à 21h30", OpeningTime((6,), None, at(21, 30))),
        ("22時まで営業しているスーパー", OpeningTime(minutes=at(21, 59))),
    ],
)
def test_times_are_read(text, when):
    assert asked(text).when == when


def test_a_house_number_is_not_a_time():
    assert asked("pharmacy open at 5 Main Street").when == NOW


@pytest.mark.parametrize(
    ("text", "name", "fact"),
    [
        ("SF MoMA phone number", "sf moma", Fact.PHONE),
        ("how do I call Hao Noodle", "hao", Fact.PHONE),
        ("is Pizza Hut open today", "hut", Fact.OPEN),
        ("what time does Louvre close", "louvre", Fact.HOURS),
        ("where is Grashaus", "grashaus", Fact.ADDRESS),
        ("Öffnungszeiten von Rewe", "rewe", Fact.HOURS),
        ("東京タワーの営業時間", fold("東京タワー"), Fact.HOURS),
    ],
)
def test_a_question_is_told_from_its_name(text, name, fact):
    assert "".join(unknown_words(text)) == name.replace(" ", "")
    assert fact in asked(text).facts


def test_unspaced_text_is_cut_at_its_phrases():
    wording = read("渋谷駅の近くのラーメン")
    near = next(phrase for phrase in wording.phrases if phrase.role is Role.AFTER_NEAR)
    assert "".join(wording.words[: near.start]) == fold("渋谷駅")
    assert wording.phrases[-1].meaning == {"cuisine/ramen"}


def test_a_short_joining_word_of_another_language_is_part_of_a_name():
    assert unknown_words("W 16th St") == ["w", "16th", "st"]


KNOWN = sorted({phrase for _, _, phrase in own_wording()})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(KNOWN) | st.text(max_size=6) | st.integers(0, 60).map(str), max_size=8),
    st.sampled_from(["", "de", "zh_TW"]) | st.text(max_size=5),
)
def test_any_text_gives_ordered_phrases_and_loses_no_word(parts, language):
    text = " ".join(parts)
    wording = read(text, language)
    assert "".join(wording.words) == fold(text).replace(" ", "")
    edges = [edge for phrase in wording.phrases for edge in (phrase.start, phrase.end)]
    assert edges == sorted(edges)
    if (when := gathered(wording.phrases).when) and when.minutes:
        assert 0 <= when.minutes[0] < when.minutes[1] <= 2 * 1440
