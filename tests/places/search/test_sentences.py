"""The ways in which a request is put round its kind of place, its landmark or its address."""

import pytest

from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.places.search.words.annotation import Annotation

NEWPORT = Point(51.5877, -2.9983)


@pytest.fixture
def town(finder_of):
    town = ToyMap("a b c" + " " * 40 + "d e").tag("a", tourism="museum", name="Zorbel Museum", wikidata="Q1")
    town.tag("b", amenity="cafe", name="Numbat").tag(
        "c", amenity="pharmacy", name="Wombat", opening_hours="Mo-Fr 09:00-18:00"
    )
    town.tag("d", amenity="cafe", name="Quokka", wikidata="Q2")
    return finder_of(town.tag("e", amenity="pharmacy", name="Bilby", opening_hours="24/7"))


@pytest.mark.parametrize(
    "text",
    [
        "must-visit coffee shops in Aachen",
        "hidden gem cafes Aachen",
        "Aachen cafes worth visiting",
        "where to go for coffee in Aachen",
        "cafés imperdíveis em Aachen",
        "cafeterías en Aachen",
    ],
)
def test_the_kind_is_asked_for_whatever_is_said_of_it(town, text):
    assert set(town.names(text)) == {"Numbat", "Quokka"}


@pytest.mark.parametrize("text", ["cafes in downtown Aachen", "アーヘン中心部のカフェ", "亚琛市中心的咖啡馆"])
def test_a_better_known_place_outside_the_centre_is_not_listed(finder_of, text):
    town = ToyMap("a b c" + " " * 40 + "d").tag("d", amenity="cafe", name="Quokka", wikidata="Q2")
    town.tag("a", amenity="cafe", name="Numbat").tag("b", place="suburb", name="Innenstadt")
    assert finder_of(town).names(text) == ["Numbat"]


@pytest.mark.parametrize("text", ["must-visit in Aachen", "where to go in Aachen", "Aachen in one day"])
def test_praise_alone_asks_for_sights(town, text):
    assert town.names(text)[0] == "Zorbel Museum"


@pytest.mark.parametrize(
    "text",
    ["Zorbel Museum nearby cafes", "Zorbel Museum Aachen nearby cafes", "cafe after visiting Zorbel Museum Aachen"],
)
def test_a_kind_is_sought_round_the_landmark_that_comes_with_it(town, text):
    assert town.names(text)[0] == "Numbat"


def test_the_weather_is_no_place_to_search_round(town):
    answer = town.ask("cafe in Aachen for a rainy day")
    assert answer.places[0].name == "Quokka"
    assert not any("taken to be" in str(notice) for notice in answer.notices)


def test_a_day_after_the_town_is_a_time(town):
    assert town.names("pharmacy in Aachen on Sunday") == ["Bilby"]


@pytest.mark.parametrize("text", ["헬싱키 카페", "ヘルシンキ カフェ"])
def test_a_town_and_a_kind_with_a_space_between_are_no_name(finder_of, text):
    town = ToyMap("a", corner=Point(60.1695, 24.9354)).tag("a", amenity="cafe", name="Numbat")
    answer = finder_of(town).ask(text)
    assert ([place.name for place in answer.places], list(answer.notices)) == (["Numbat"], [])


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        ("Burgen", "historic/castle"),
        ("zwembaden", "leisure/swimming_pool"),
        ("kirkkoja", "amenity/place_of_worship/christian"),
        ("księgarnie", "shop/books"),
        ("parkları", "leisure/park"),
        ("музеев", "tourism/museum"),
        ("biblioteche", "amenity/library"),
    ],
)
def test_a_kind_is_known_in_the_plural(word, kind):
    assert [one.weights.get(kind) for one in Annotation(word).kinds] == [1]


@pytest.mark.parametrize("name", ["Vons", "Vans"])
def test_a_name_is_not_the_plural_of_a_small_word(finder_of, name):
    town = ToyMap("a b").tag("a", shop="supermarket", name="Numbat", wikidata="Q1")
    assert finder_of(town.tag("b", shop="supermarket", name=name)).names(f"{name} grocery Aachen")[0] == name


def test_a_station_may_have_its_railway_before_it(finder_of):
    town = ToyMap("a b").tag("a", railway="station", public_transport="station", train="yes", name="Zorbel")
    town.tag("b", amenity="school", name="Zorbel Junior School")
    assert finder_of(town).names("JR Zorbel Station, Aachen")[0] == "Zorbel"


def test_the_station_in_a_town_is_not_sought_near_itself(finder_of):
    town = ToyMap("a", corner=NEWPORT).tag(
        "a", railway="station", public_transport="station", train="yes", name="Newport"
    )
    assert [place.point for place in finder_of(town).ask("the train station in Newport, Wales").places] == [town["a"]]


def test_a_notice_says_what_an_unnamed_place_is(finder_of):
    answer = finder_of(ToyMap("a").tag("a", amenity="toilets")).ask("marble toilets Quibble Aachen")
    assert "The closest is an unnamed" in str(answer.notices[0])


@pytest.mark.parametrize(
    "text",
    [
        "Landstraße 1300 #200, Aachen",
        "52062 Aachen, Landstraße 1300",
        "Germany, Aachen, Landstraße 1300",
        "Landstraße Street 1300, Aachen",
    ],
)
def test_a_house_is_found_among_the_pieces_of_its_street(finder_of, text):
    town = ToyMap("h\n" + (" " * 20).join(["a-b", "c-d", "e-f", "i-j"]), cell_m=30)
    for piece in ("ab", "cd", "ef", "ij"):
        town.way(piece, highway="residential", name="Landstraße")
    answer = finder_of(town.tag("h", addr__street="Landstraße", addr__housenumber="1300")).ask(text)
    assert (answer.places[0].point, list(answer.notices)) == (town["h"], [])


def test_a_joining_word_with_nothing_to_join_is_a_name(finder_of):
    finder = finder_of(ToyMap("a").tag("a", amenity="cafe", name="Numbat"))
    assert not any(place.name == "Aachen" for place in finder.ask("le corner aachen").places)
