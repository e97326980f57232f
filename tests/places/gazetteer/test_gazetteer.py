import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import pelias
from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Bias


@pytest.fixture
def label(gazetteer):
    def of(text, language="", **preferences):
        found = gazetteer.find(text, **preferences)
        return found and gazetteer.place(found.area, language).label

    return of


def test_capitals_and_us_cities_are_found_first(gazetteer):
    def first_result(text, region_code):
        found = gazetteer.find(text, region_code=region_code)
        return found and pelias.Answer(found.area.name, found.area.country_code)

    score = pelias.score(first_result)
    assert score.share_right >= pelias.TARGET, score.misses


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("Munich", ["München", "Munchen", "MUENCHEN", "Мюнхен", "慕尼黑", "ミュンヘン", "Monaco di Baviera"]),
        ("Beijing", ["北京", "北京市", "Peking", "中国北京"]),
        ("Sendai", ["仙台", "宮城県仙台市"]),
        ("Cairo", ["القاهرة"]),
        ("Seoul", ["서울", "서울특별시"]),
        ("Köln", ["Cologne", "Koeln"]),
        ("Mumbai", ["Bombay"]),
        ("Fort Worth", ["Ft. Worth"]),
        ("Saint Petersburg", ["St Petersburg"]),
        ("Halle (Saale)", ["Halle", "Halle (Saale)", "Halle, Germany"]),
        ("New York City", ["NYC", "New York", "New York, NY, USA"]),
        ("Washington", ["Washington DC", "Washington, D.C."]),
        ("Los Angeles", ["LA", "L.A."]),
        ("Texas", ["TX", "Texas, US"]),
        ("United Kingdom", ["UK", "the U.K.", "GBR", "Royaume-Uni"]),
    ],
)
def test_an_area_is_found_under_any_spelling(gazetteer, name, texts):
    assert {text: gazetteer.find(text).area.name for text in texts} == dict.fromkeys(texts, name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paris", "Paris, Île-de-France, France"),
        ("Paris, TX", "Paris, Texas, United States"),
        ("white plains ny", "White Plains, New York, United States"),
        ("London, UK", "London, England, United Kingdom"),
        ("Canada, London", "London, Ontario, Canada"),
        ("Newport, Wales", "Newport, Wales, United Kingdom"),
        ("Lafayette, LA", "Lafayette, Louisiana, United States"),
        ("Brooklyn, NYC", "Brooklyn, New York, United States"),
        ("Mitte, Berlin", "Mitte, Berlin, Germany"),
        ("San Juan, PR, USA", "San Juan, Puerto Rico"),
        ("West Virginia", "West Virginia, United States"),
        ("São Paulo", "São Paulo, Brazil"),
        ("Oklahoma", "Oklahoma, United States"),
        ("Mexico", "Mexico"),
    ],
)
def test_qualifiers_and_prominence_settle_the_area(label, text, expected):
    assert label(text) == expected


@pytest.mark.parametrize(
    "text", ["Paris, Germany", "Aachen, TX", "Jersey City, NYC", "Eiffel Tower, Paris", "and", "?", ""]
)
def test_a_contradiction_or_another_thing_is_no_area(gazetteer, text):
    assert gazetteer.find(text) is None


@pytest.mark.parametrize("name", ["Frisco", "New Delhi", "Brasília", "Tunis", "Cancún", "Granada"])
def test_a_towns_own_name_beats_a_larger_places_other_name(gazetteer, name):
    area = gazetteer.find(name).area
    assert area.name == name
    assert gazetteer.find(f"{name}, {area.country_code}").area == area


@pytest.mark.parametrize(
    "word", ["hotel", "restaurant", "museum", "the", "and", "for", "gym", "atm", "lax", "from", "far", "free"]
)
def test_an_ordinary_word_is_no_believable_area(gazetteer, word):
    assert [match for match in gazetteer.named(word) if match.quality >= BELIEVABLE_QUALITY] == []


def test_bias_and_region_choose_among_namesakes_but_yield_to_a_qualifier(label):
    maine = Bias(Point(43.7, -70.3))
    assert label("Portland") == label("Portland, OR", bias=maine) == "Portland, Oregon, United States"
    assert label("Portland", bias=maine) == "Portland, Maine, United States"
    assert label("Birmingham", region_code="US") == "Birmingham, Alabama, United States"
    assert label("Paris", region_code="US") == label("Paris")


def test_a_close_call_is_reported_with_its_rivals(gazetteer):
    found = gazetteer.find("Springfield")
    assert not found.certain
    assert {rival.name for rival in found.rivals} == {"Springfield"}
    assert gazetteer.find("Springfield, IL").certain
    assert gazetteer.find("Tokyo").certain


def test_a_misspelt_town_is_found_only_on_request_and_never_for_certain(gazetteer):
    assert gazetteer.find("Amstredam, Netherlands") is None
    found = gazetteer.find_misspelt("Amstredam, Netherlands")
    assert (found.area.name, found.certain) == ("Amsterdam", False)


@pytest.mark.parametrize(
    ("text", "rest", "area"),
    [
        ("pets friendly parks in Manhattan, New York", "pets friendly parks in", "Manhattan"),
        ("SF MoMA phone number", "moma phone number", "San Francisco"),
        ("restaurants in mumbai", "restaurants in", "Mumbai"),
        ("Paris TX hotels", "hotels", "Paris"),
        ("1 Main St, Springfield, IL 62701", "1 main st 62701", "Springfield"),
        ("10 High St, Newport NP20 1AA, UK", "10 high st np20 1aa", "Newport"),
        ("東京都渋谷区神南1丁目", "神南 1 丁目", "Shibuya"),
    ],
)
def test_the_first_reading_takes_the_longest_chain_of_areas(gazetteer, text, rest, area):
    first = gazetteer.readings(text)[0]
    assert (" ".join(first.rest), first.area.name) == (rest, area)


@pytest.mark.parametrize("text", ["pharmacy near me", "where to check in", "la boulangerie", "COFFEE NEAR ME"])
def test_small_words_are_not_read_as_codes(gazetteer, text):
    assert gazetteer.readings(text) == []


def test_names_come_in_the_requested_language(label):
    assert label("Munich", "de-AT") == "München, Bayern, Deutschland"
    assert label("Köln", "en") == "Cologne, North Rhine-Westphalia, Germany"
    assert label("London", "fr").startswith("Londres, ")
    assert (label("Germany", "zh-CN"), label("Germany", "zh-TW")) == ("德国", "德國")
    assert label("Paris", "tlh") == label("Paris")


def test_a_place_carries_an_id_that_leads_back_to_its_area(gazetteer):
    area = gazetteer.find("Aachen").area
    place = gazetteer.place(area)
    assert (place.kind, place.country_code, place.credit.url) == (Kind.TOWN, "DE", "https://www.geonames.org/3247449")
    assert gazetteer.by_id(PlaceId.parse(str(place.id)).number) == area
    assert gazetteer.by_id(1) is gazetteer.by_id(2**50) is None


@pytest.mark.parametrize(
    ("point", "name"),
    [
        (Point(50.776, 6.083), "Aachen"),
        (Point(48.858, 2.294), "Paris"),
        (Point(34.07, -118.40), "Beverly Hills"),
        (Point(40.722, -74.06), "Jersey City"),
        (Point(0, -140), None),
    ],
)
def test_a_point_belongs_to_the_town_round_it(gazetteer, point, name):
    town = gazetteer.nearest_town(point)
    assert (town and town.name) == name


def test_a_country_holds_the_points_among_its_towns(gazetteer):
    germany = gazetteer.country("DE")
    assert gazetteer.holds(germany, Point(50.776, 6.083))
    assert not gazetteer.holds(germany, Point(50.63, 5.57))


def test_a_box_may_cross_the_180th_meridian(gazetteer):
    assert {"Suva", "Apia"} <= {town.name for town in gazetteer.towns_in(Box(-20, 177, -13, -171))}


@given(st.floats(-60, 70), st.floats(-180, 180))
def test_a_box_gives_the_towns_that_a_larger_box_has_inside_it(gazetteer, lat, lng):
    box, larger = (Box.around(Point(lat, lng), radius_m) for radius_m in (60_000, 120_000))
    assert set(gazetteer.towns_in(box)) == {town for town in gazetteer.towns_in(larger) if box.holds(town.point)}


@given(
    st.text()
    | st.lists(st.sampled_from(["san", "jose", "CA", ",", "york", "new", "90210", "東京", "都"])).map(" ".join)
)
def test_any_text_is_read_as_nested_areas_and_its_own_words(gazetteer, text):
    for reading in gazetteer.readings(text):
        assert all(word in fold(text) for word in reading.rest)
        assert all(outer.contains(inner) for inner, outer in zip(reading.chain, reading.chain[1:], strict=False))
