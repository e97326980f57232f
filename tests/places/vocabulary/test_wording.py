import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thataway.places.folding import fold
from thataway.places.vocabulary.lexicon import own_wording
from thataway.places.vocabulary.meanings import NOW, Attribute, Fact, OpeningTime, Role, Wish
from thataway.places.vocabulary.wording import read_wording


def read(text, language=""):
    return read_wording(fold(text).split(), language)


def category(text, language=""):
    wording = read(text, language)
    return wording.as_category(0, len(wording.words))


def names(text):
    wording = read(text)
    return [wording.text(*span) for span in wording.name_spans(0, len(wording.words))]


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
        ("pets friendly parks", "leisure/park leisure/dog_park"),
        ("sushi bar", "cuisine/sushi"),
        ("thai food", "cuisine/thai"),
        ("sushi or ramen restaurants", "cuisine/sushi cuisine/ramen"),
        ("museums, parks and zoos", "tourism/museum leisure/park tourism/zoo"),
        ("museums & parks", "tourism/museum leisure/park"),
        ("Bäckereien", "shop/bakery shop/pastry"),
        ("une pharmacie", "amenity/pharmacy"),
        ("кафе и аптеки", "amenity/cafe amenity/pharmacy"),
        ("ラーメン屋", "cuisine/ramen"),
        ("咖啡廳", "amenity/cafe"),
        ("약국", "amenity/pharmacy"),
        ("knihkupectví", "shop/books"),
        ("könyvtár", "amenity/library"),
    ],
)
def test_everyday_wording_finds_its_kind_of_place(text, keys):
    assert category(text).keys == set(keys.split())


@pytest.mark.parametrize("text", ["Park Hotel", "Pizza Hut", "Museum Cafe", "Subway", "Plaza", "Paul", "the", "Apple"])
def test_a_name_is_not_a_category(text):
    assert category(text) is None


@pytest.mark.parametrize(
    ("text", "key", "ignored"),
    [
        ("best catholic churches", "amenity/place_of_worship/christian", "catholic"),
        ("airport hotels open now", "tourism/hotel", "airport"),
        ("cafe with wifi and velvet armchairs", "amenity/cafe", "velvet armchairs"),
        ("hotel with a gym", "tourism/hotel", "gym"),
    ],
)
def test_what_cannot_be_checked_leaves_the_wider_category(text, key, ignored):
    wording = read(text)
    asked = wording.as_wider_category(0, len(wording.words))
    assert key in asked.keys
    assert asked.ignored == ignored


@pytest.mark.parametrize("text", ["Joe's Pizza", "Hotel Adlon", "Bank of America", "hotels Nowhereville", "hotels"])
def test_a_name_has_no_wider_category(text):
    wording = read(text)
    assert wording.as_wider_category(0, len(wording.words)) is None


def test_the_language_asked_for_makes_its_words_surer():
    assert category("könyvtár").strength < category("könyvtár", "hu").strength < category("library").strength


def test_a_diet_alone_asks_for_somewhere_to_eat():
    asked = category("vegan options")
    assert "amenity/restaurant" in asked.keys
    assert asked.preferred_keys == ("has/vegan",)


def test_attributes_and_wishes_are_told_from_the_category():
    asked = category("best rated cheap pets friendly cafes with free wifi")
    assert asked.keys == {"amenity/cafe"}
    assert asked.attributes == (Attribute.DOGS, Attribute.WIFI)
    assert asked.wishes == (Wish.RATINGS, Wish.PRICES)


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
    assert category(text).when == when


def test_a_house_number_is_not_a_time():
    assert read("pharmacy open at 5 Main Street").asked().when == NOW


@pytest.mark.parametrize(
    ("text", "name", "fact"),
    [
        ("SF MoMA phone number", "sf moma", Fact.PHONE),
        ("how do I call Hao Noodle", "hao noodle", Fact.PHONE),
        ("is Pizza Hut open today", "pizza hut", Fact.OPEN),
        ("what time does Louvre close", "louvre", Fact.HOURS),
        ("where is Grashaus", "grashaus", Fact.ADDRESS),
        ("Öffnungszeiten von Rewe", "rewe", Fact.HOURS),
        ("東京タワーの営業時間", fold("東京タワー"), Fact.HOURS),
    ],
)
def test_a_question_is_peeled_off_its_name(text, name, fact):
    assert names(text)[-1] == name
    assert fact in read(text).asked().facts


def test_a_name_that_holds_other_wording_is_offered_before_it_is_peeled():
    assert names("Ruby Tuesday phone number")[-1] == "ruby tuesday"
    spans = names("Ruby Tuesday opening hours")
    assert spans.index("ruby tuesday") < spans.index("ruby")
    assert read("Ruby Tuesday phone number").asked(without=(0, 2)).when is None


def test_unspaced_text_is_cut_at_its_phrases_and_joins_again():
    wording = read("渋谷駅の近くのラーメン")
    near = next(phrase for phrase in wording.phrases if phrase.role is Role.AFTER_NEAR)
    assert wording.text(0, near.start) == fold("渋谷駅")
    assert wording.as_category(near.end, len(wording.words)).keys == {"cuisine/ramen"}


def test_a_short_joining_word_of_another_language_is_part_of_a_name():
    assert names("W 16th St") == ["w 16th st"]


KNOWN = sorted({phrase for _, _, phrase in own_wording()})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(KNOWN) | st.text(max_size=6) | st.integers(0, 60).map(str), max_size=8),
    st.sampled_from(["", "de", "zh_TW"]) | st.text(max_size=5),
)
def test_any_text_gives_ordered_phrases_and_loses_no_word(parts, language):
    text = " ".join(parts)
    wording = read(text, language)
    count = len(wording.words)
    assert wording.text(0, count) == fold(text)
    edges = [edge for phrase in wording.phrases for edge in (phrase.start, phrase.end)]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= count for start, end in wording.name_spans(0, count))
    asked = wording.as_category(0, count) or wording.as_wider_category(0, count) or wording.asked()
    if asked.when and asked.when.minutes:
        assert 0 <= asked.when.minutes[0] < asked.when.minutes[1] <= 2 * 1440
