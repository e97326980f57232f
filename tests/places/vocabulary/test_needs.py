import marisa_trie
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts import build_needs
from thataway.core.geo import Point
from thataway.places.folding import fold
from thataway.places.vocabulary.centres import find_centres
from thataway.places.vocabulary.hints import hints
from thataway.places.vocabulary.need_tables import CLASS, COMPILED
from thataway.places.vocabulary.needs import Topic, find_needs, fit, with_fallbacks
from thataway.places.vocabulary.wording import read_wording


def needs(text):
    return find_needs(read_wording(fold(text).split()).words)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("get a key cut", "craft/key_cutter"),
        ("where can I have my keys copied", "shop/locksmith"),
        ("report a stolen wallet", "amenity/police"),
        ("my wallet was stolen", "amenity/police"),
        ("sunscreen", "amenity/pharmacy"),
        ("where to watch the sunset", "tourism/viewpoint"),
        ("Fahrradreparatur", "shop/bicycle"),
        ("Halsschmerztabletten kaufen", "amenity/pharmacy"),
        ("faire réparer mon vélo", "shop/bicycle"),
        ("dónde comprar pañales", "shop/chemist"),
        ("cambiare i soldi", "amenity/bureau_de_change"),
        ("enviar uma encomenda", "amenity/post_office"),
        ("fiets huren", "amenity/bicycle_rental"),
        ("gdzie kupić kwiaty", "shop/florist"),
        ("mistä saa särkylääkettä", "amenity/pharmacy"),
        ("ayakkabımı tamir ettirmek", "shop/shoe_repair"),
        ("где починить ноутбук", "shop/computer"),
        ("自転車の修理", "shop/bicycle"),
        ("哪里可以寄包裹", "amenity/post_office"),
        ("환전 하는 곳", "amenity/bureau_de_change"),
        ("أين أجد الدواء", "amenity/pharmacy"),
        ("things to do with kids", "guide/kids"),
        ("comprar un pastel", "shop/pastry"),
        ("manger des sushis", "cuisine/sushi"),
        ("top places to eat", "amenity/restaurant"),
        ("top attractions", "guide/sights"),
        ("have my trousers shortened", "shop/tailor"),
        ("dislocated shoulder", "amenity/hospital/emergency"),
        ("rabies shot for my puppy", "amenity/veterinary"),
        ("forgot my umbrella on the bus", "amenity/lost_property_office"),
        ("borrow a chainsaw", "shop/tool_hire"),
        ("sinus tablets", "amenity/pharmacy"),
        ("goggles for skiing", "shop/sports"),
        ("braised venison", "amenity/restaurant"),
        ("Korean classes", "education/language_school"),
        ("have my diploma framed", "shop/frame"),
        ("pay the electricity bill", "office/energy_supplier"),
        ("vendre mon appartement", "office/estate_agent"),
        ("látnivalók", "guide/sights"),
    ],
)
def test_a_need_gives_its_kind_first(text, kind):
    assert {need.kinds.get(kind) for need in needs(text)} == {1}


@pytest.mark.parametrize(
    ("text", "exact", "general"),
    [
        ("indoor trampoline for a 6-year-old", "leisure/trampoline_park", "leisure/indoor_play"),
        ("acupuncture", "healthcare/alternative/acupuncture", "healthcare/physiotherapist"),
        ("padel", "sport/padel", "sport/tennis"),
        ("my glasses snapped", "shop/optician", "healthcare/optometrist"),
        ("elementary school", "education/school/primary", "education/school"),
        ("overstayed my visa", "government/migration", "amenity/townhall"),
        ("feed the goats", "tourism/zoo/petting", "tourism/zoo"),
        ("sleep in my campervan", "tourism/caravan_site", "tourism/camp_site"),
    ],
)
def test_an_exact_kind_goes_before_a_general_one(text, exact, general):
    (need,) = needs(text)
    assert need.kinds[exact] == 1 > need.kinds[general]


@pytest.mark.parametrize("text", ["Empire State Building", "Hauptstraße 5", "Central Park", "key", "東京タワー"])
def test_a_name_is_no_need(text):
    assert needs(text) == []


def test_a_dish_falls_back_to_its_cuisine_and_then_to_restaurants():
    (need,) = needs("bibimbap")
    places = ["cuisine/bibimbap", "cuisine/korean", "cuisine/asian", "amenity/restaurant", "shop/shoes"]
    fits = [fit(need.kinds, [key]) for key in places]
    assert need.topic is Topic.DISH
    assert fits == sorted(set(fits), reverse=True)
    assert fits[-1] == 0


def test_a_plain_kind_has_fallbacks():
    kinds = with_fallbacks(frozenset({"amenity/atm"}))
    assert kinds["amenity/atm"] == 1 > kinds["amenity/bank"] > 0


def test_words_far_apart_are_not_one_need():
    assert needs("key west florida ocean road cut") == []
    assert needs("crate digging independent shop") == []


def test_every_class_in_the_tables_is_defined():
    used = {stem for entry in build_needs.entries() for stem in entry.stems if stem.startswith(CLASS)}
    assert used <= {name for name, _ in build_needs.class_members()}


def test_the_compiled_tables_are_current():
    assert dict(marisa_trie.BytesTrie().mmap(COMPILED).items()) == build_needs.compiled(), "run scripts/build_needs.py"


@pytest.mark.parametrize(
    ("text", "found", "is_old"),
    [
        ("cafe in Aachen old town", "old town", True),
        ("hotels historic city centre Porto", "historic city centre", True),
        ("Helsingin keskustassa", "keskustassa", False),
        ("北京市中心酒店", "市中心", False),
    ],
)
def test_a_centre_is_found(text, found, is_old):
    words = [part for word in fold(text).split() for part in ([word] if word.isascii() else word)]
    (span,) = find_centres(words)
    assert ("".join(words[span.start : span.end]), span.is_old) == (found.replace(" ", ""), is_old)


def test_a_centre_is_not_found_inside_a_word():
    assert find_centres(["centralia", "limitte"]) == []


@given(
    st.lists(st.sampled_from(["key", "cut", "buy", "bike", "the", "修", "理", "車", "fahrradkauf", "1"]), max_size=40)
)
def test_needs_lie_inside_the_words(words):
    assert all(0 <= need.start < need.end <= len(words) for need in find_needs(words))


@pytest.mark.parametrize("text", ["Los Angeles", "India", "France", "missä", "wir wollen", "dans", "такой", "desert"])
def test_a_place_or_a_small_word_is_not_taken_for_a_foreign_need(text):
    assert needs(text) == []


def test_words_with_other_meanings_are_weak():
    assert [need.strength < 1 for text in ("engine", "oil change") for need in needs(text)] == [True, False]


def test_food_from_abroad_is_sought_in_shops_that_are_named_for_it():
    (need,) = needs("Asian supermarket")
    keys = ("shop/supermarket", "shop")
    assert (
        fit(need.kinds, hints("asia markt", keys, Point(0, 0)))
        > fit(need.kinds, [*hints("edeka", keys, Point(0, 0)), *keys])
        > 0
    )
