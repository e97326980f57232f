"""Answers that a release once got wrong."""

import pytest

from tests.support.toy_map import ToyMap
from thataway.core.errors import NotCovered, NotFound
from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.query import Query
from thataway.places.search.notices import TooUncertain
from thataway.places.sources.osm.tagging import record_of
from thataway.places.vocabulary.meanings import Attribute

NEWPORT, MANHATTAN, HELSINKI = Point(51.588, -2.998), Point(40.72, -74.0), Point(60.17, 24.94)
MONACO, BRISBANE, PRAGUE, MINSK = Point(43.735, 7.42), Point(-27.47, 153.02), Point(50.08, 14.42), Point(53.9, 27.56)
MADRID, SEOUL, BANGKOK, CAIRO = Point(40.417, -3.70), Point(37.566, 126.978), Point(13.754, 100.50), Point(30.06, 31.25)


def test_a_landmark_that_is_not_mapped_is_not_another_of_its_kind(finder_of):
    city_hall = ToyMap("a", corner=HELSINKI).tag("a", amenity="townhall", name="Kaupungintalo", name__en="City Hall")
    assert finder_of(city_hall).names("Finlandia Hall") == []
    dom = ToyMap("a").tag("a", amenity="place_of_worship", building="cathedral", name="Aachener Dom", wikidata="Q1")
    assert finder_of(dom).names("St Paul's Cathedral") == ["St Paul's Cathedral"]
    hotel = ToyMap("a b", corner=MONACO).tag("a", tourism="hotel", name="Hôtel Hermitage", wikidata="Q1")
    assert finder_of(hotel.tag("b", tourism="museum", name="Musée Naval")).names("Hermitage Museum") == [
        "Hermitage Museum"
    ]


def test_a_state_and_its_zip_code_are_no_floor(finder_of):
    with pytest.raises(NotCovered, match="Florida"):
        finder_of(ToyMap("a").tag("a", shop="books", name="Zed")).ask("100 Main St, Naples, FL 34102")


def test_a_kind_at_an_address_is_the_one_there(finder_of):
    town = ToyMap("a-------b\np       q", corner=MANHATTAN, cell_m=100).way("ab", highway="primary", name="8th Avenue")
    town.tag("p", amenity="post_office", name="Midtown Station", wikidata="Q1")
    town.tag("q", amenity="post_office", name="Farley", addr__street="8th Avenue", addr__housenumber="421")
    assert finder_of(town).first("Post Office 421 8th Ave, New York, NY 10001").name == "Farley"


def test_capitals_do_not_turn_a_kind_into_a_name(finder_of):
    finder = finder_of(ToyMap("a", corner=MANHATTAN).tag("a", amenity="bar", name="Birdland"))
    assert finder.names("Jazz Bars in New York") == finder.names("jazz bars in new york") == ["Birdland"]


def test_a_street_named_after_the_uncovered_town_is_not_the_answer(finder_of):
    town = ToyMap("a-b c", corner=NEWPORT).way("ab", highway="primary", name="Cardiff Road")
    finder = finder_of(town.tag("c", leisure="golf_course", name="Llanwern Golf Club"))
    with pytest.raises(NotCovered, match="Cardiff"):
        finder.ask("Cardiff Road, Cardiff")
    club = finder.ask("Newport Golf Club")
    assert club.notices


def test_a_filter_after_an_unknown_county_still_applies(finder_of):
    town = ToyMap("a b", corner=NEWPORT).tag("a", amenity="cafe", name="Steps", wheelchair="no")
    answer = finder_of(town.tag("b", amenity="cafe", name="Ramp")).ask("cafes in Newport, Gwent, wheelchair accessible")
    assert ([place.name for place in answer.places], answer.asked.attributes) == (["Ramp"], (Attribute.WHEELCHAIR,))


def test_a_stray_word_is_no_far_area_to_install(finder_of):
    assert finder_of(ToyMap("a").tag("a", amenity="cafe", name="Rampe")).names("cafe in Aachen old town") == ["Rampe"]
    stadium = ToyMap("a", corner=MONACO).tag(
        "a", leisure="stadium", sport="soccer", name="Stade Louis-II", wikidata="Q1"
    )
    assert finder_of(stadium).names("AS Monaco football stadium") == ["Stade Louis-II"]


def test_places_at_one_position_are_all_found(finder_of):
    town = ToyMap("abc", cell_m=0)
    for mark, name in zip("abc", ("Uno", "Due", "Tre"), strict=True):
        town.tag(mark, amenity="restaurant", name=name)
    assert sorted(finder_of(town).names("restaurants in Aachen")) == ["Due", "Tre", "Uno"]


def test_places_that_meet_both_wishes_go_before_those_that_meet_one(finder_of):
    town = ToyMap("a b c d e f g h")
    for mark in "abcdef":
        town.tag(mark, amenity="restaurant", name=f"Plain {mark}", wikidata="Q1")
    town.tag("g", amenity="restaurant", name="One", wheelchair="yes")
    town.tag("h", amenity="restaurant", name="Both", wheelchair="yes", diet__vegan="yes")
    assert finder_of(town).names("vegan wheelchair accessible restaurants in Aachen")[:2] == ["Both", "One"]


def test_one_of_our_ids_is_a_query_and_an_anchor(finder_of):
    town = ToyMap("a b     c").tag("a", amenity="atm").tag("b", shop="books", name="Zed").tag("c", amenity="atm")
    finder = finder_of(town)
    shop = finder.first("Zed, Aachen")
    assert finder.first(str(shop.id)) == finder.first(f"places/{shop.id}") == shop
    answer = finder.ask(f"ATM near {shop.id}")
    assert ([place.point for place in answer.places], answer.anchor) == ([town["a"], town["c"]], "Zed")


@pytest.mark.parametrize(
    ("corner", "street", "number", "typed"),
    [
        (BRISBANE, "Wattlebird Street", "58", "3/58 Wattlebird Street, Brisbane"),
        (PRAGUE, "Jeřabinová", "742/6", "Jeřabinová 6, Praha"),
        (PRAGUE, "Jeřabinová", "742/6", "Jeřabinová 742, Praha"),
        (MINSK, "Могилёвская улица", "2 к3", "Минск, ул. Могилёвская, д. 2, корп. 3"),
        (HELSINKI, "Pihlajatie", "4", "Pihlajatie 4 B, Helsinki"),
        (MADRID, "Calle del Almendral", "31", "C/ del Almendral, 31, 3º B, Madrid"),
        (MANHATTAN, "Larkspur Avenue", "41-18", "4118 Larkspur Avenue, New York"),
        (SEOUL, "은행나무로", "12", "서울 은행나무로 12"),
        (BANGKOK, "ถนนสุขุมวิท", "19", "19 ถ.สุขุมวิท, Bangkok"),
        (CAIRO, "شارع مصطفى كامل", "19", "19 شارع مصطفي كامل, Cairo"),
    ],
)
def test_an_address_is_found_as_its_country_writes_it(finder_of, corner, street, number, typed):
    town = ToyMap("a-----b\nh  o  p\n\nc-----d", corner=corner).way("ab", highway="residential", name=street)
    town.way("cd", highway="residential", name=f"{street} 12길").tag("h", addr__street=street, addr__housenumber=number)
    town.tag("o", addr__street=street, addr__housenumber="3").tag("p", addr__street=street, addr__housenumber="2")
    assert finder_of(town).first(typed).point == town["h"]


def test_a_flat_in_a_named_house_is_that_house(finder_of):
    town = ToyMap("a-----b\nh", corner=NEWPORT).way("ab", highway="residential", name="Tanpit Street")
    town.tag("h", building="apartments", addr__housename="Heron Court", addr__street="Tanpit Street")
    assert finder_of(town).first("Flat 7, Heron Court, Tanpit Street").point == town["h"]


def test_a_doubtful_match_is_shown_by_a_search_but_not_acted_on(finder_of):
    town = (
        ToyMap("a b")
        .tag("a", amenity="restaurant", name="Goldener Schwan")
        .tag("b", shop="books", name="Schwan Bücher")
    )
    finder = finder_of(town)
    assert finder.ask("Schwan, Aachen").notices
    with pytest.raises(NotFound) as refusal:
        finder.resolve(Query("Schwan, Aachen"))
    notice = refusal.value.notice
    assert isinstance(notice, TooUncertain)
    assert {place.name for place in notice.places} == {"Goldener Schwan", "Schwan Bücher"}
    assert all(str(place.id) in str(notice) for place in notice.places)


class OneStop:
    def __init__(self, point):
        self.record = record_of(
            PlaceId.at(point), Kind.POINT_OF_INTEREST, {"name": "Quellweide", "highway": "bus_stop"}
        )

    def named(self, name, box):
        return [self.record] * (name == "Quellweide")

    def by_id(self, place_id):
        return self.record if place_id == self.record.id else None


def test_a_stop_that_only_a_timetable_has_is_a_place(finder_of):
    town = ToyMap("a s").tag("a", amenity="cafe", name="Rampe")
    finder = finder_of(town, name_sources=[OneStop(town["s"])])
    assert finder.first("Quellweide bus stop, Aachen").point == town["s"]
    assert finder.ask("cafes near Quellweide, Aachen").anchor == "Quellweide"
    assert finder.lookup(PlaceId.at(town["s"])).name == "Quellweide"
