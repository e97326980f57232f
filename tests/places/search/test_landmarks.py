"""The packaged landmarks as a source of the search."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.toy_map import ToyMap
from tests.support.toy_places import ToyFinder
from thataway.core.errors import InvalidArgument, NotCovered, NotFound, ThatawayError
from thataway.core.geo import Point
from thataway.core.ids import Origin
from thataway.places.landmarks.notices import LandmarkNamesake, LandmarkTaken, RoughPosition, WideLandmark
from thataway.places.query import Bias, Query, Resolution

EIFFEL_TOWER, SFMOMA, AACHEN = Point(48.8584, 2.2945), Point(37.7857, -122.401), Point(50.7753, 6.0839)


@pytest.fixture(scope="module")
def bare():
    return ToyFinder([])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Eiffel Tower", "Eiffel Tower"),
        ("tour eiffel paris", "Eiffel Tower"),
        ("エッフェル塔", "Eiffel Tower"),
        ("Eifel tower", "Eiffel Tower"),
        ("Petra", "Petra"),
        ("Petra, Jordan", "Petra"),
        ("Uluru", "Uluru"),
        ("Great Wall at Mutianyu", "Mutianyu Great Wall"),
        ("Meteora clifftops", "Meteora"),
        ("Place Vendôme", "Place Vendôme"),
        ("Library of Congress", "Library of Congress"),
        ("悉尼歌剧院", "Sydney Opera House"),
        ("SF MoMA", "San Francisco Museum of Modern Art"),
        ("Golden Gate Park", "Golden Gate Park"),
        ("Parque Nacional Zion", "Zion National Park"),
        ("Angkor Wat temple Cambodia", "Angkor Wat"),
        ("Victoria Falls Zambia", "Victoria Falls"),
        ("Taj Mahal, Agra, Uttar Pradesh, India", "Taj Mahal"),
        ("what time does the British Museum open", "British Museum"),
        ("Natural History Museum London", "Natural History Museum"),
        ("Heathrow Airport", "London Heathrow Airport"),
        ("LAX", "Los Angeles International Airport"),
        ("Changi airport", "Singapore Changi Airport"),
        ("Lake Michigan", "Lake Michigan"),
    ],
)
def test_a_landmark_is_found_with_nothing_installed(bare, text, name):
    place = bare.first(text)
    assert place.name == name
    assert place.id.origin is not Origin.GEONAMES


@pytest.mark.parametrize(
    ("text", "country_code"),
    [("Petra, Greece", "GR"), ("Alhambra, CA", "US"), ("Niagara Falls, NY", "US"), ("Hampton", "US"), ("Tivoli", "IT")],
)
def test_a_town_keeps_its_name(bare, text, country_code):
    place = bare.first(text)
    assert (place.id.origin, place.country_code) == (Origin.GEONAMES, country_code)


@pytest.mark.parametrize(
    "text",
    [
        "Eiffel Tower, Paris, Texas",
        "central park aachen",
        "Taj Mahal Restaurant",
        "Great Wall restaurant",
        "Petra Jewellers",
        "10 Wall Street",
        "science museum",
        "Central Station",
        "beach near Venice",
        "castle in Leeds",
        "hotel in Luxor",
        "airports in Paris",
        "LLB",
    ],
)
def test_other_things_are_not_taken_for_a_landmark(bare, text):
    places = []
    with suppress(NotCovered, InvalidArgument):
        places = bare.ask(text).places
    assert {place.id.origin for place in places} <= {Origin.GEONAMES}


@pytest.mark.parametrize("text", ["coffee shops near Golden Gate Park", "Starbucks, Golden Gate Park"])
def test_a_landmark_settles_where_a_query_is_about(bare, text):
    with pytest.raises(NotCovered, match="Golden Gate Park, San Francisco"):
        bare.ask(text)


def test_a_station_of_a_city_is_not_that_of_its_neighbour(bare):
    station = bare.first("Penn Station Newark NJ")
    assert station.name.startswith("Newark Penn")
    assert "New Jersey" in station.address


def test_a_range_is_too_large_to_search(bare):
    with pytest.raises(InvalidArgument, match="too large"):
        bare.ask("hotels in the Andes")


def test_doubts_are_said(bare):
    def said(text):
        return {type(notice) for notice in bare.ask(text).notices}

    assert said("Eiffel Tower") == set()
    assert said("SF MoMA") == {RoughPosition}
    assert said("Machu Pichu") == {LandmarkTaken}
    assert said("Science Museum") == {LandmarkTaken}
    assert said("Paris airport") == {LandmarkNamesake}


def test_the_bias_chooses_among_namesakes(bare):
    place = bare.first("Union Station", bias=Bias(Point(43.65, -79.38)))
    assert place.name == "Toronto Union Station"
    with pytest.raises(NotCovered, match="bias"):
        bare.ask("Union Station", bias=Bias(Point(45.52, -122.68)))


def test_the_weather_is_at_the_landmark(bare):
    found = [bare.resolve(Query(text), town_will_do=True).place.country_code for text in ("Petra", "Uluru", "Heathrow")]
    assert found == ["JO", "AU", "GB"]


@pytest.mark.parametrize(
    ("text", "credit"),
    [("Uluru", "Thataway's model-written landmarks"), ("LHR", "OpenTravelData"), ("Lake Huron", "Natural Earth")],
)
def test_an_id_gives_the_place_back_with_its_credit(bare, text, credit):
    place = bare.first(text)
    assert (bare.lookup(place.id), place.credit.name) == (place, credit)


def test_it_is_named_in_the_language_asked_for(bare):
    assert bare.first("Eiffel Tower", language="de").name == "Eiffelturm"


def test_it_outranks_a_small_namesake_unless_the_query_is_placed_there(finder_of):
    finder = finder_of(ToyMap("a").tag("a", amenity="restaurant", name="Taj Mahal"))
    answer = finder.ask("Taj Mahal")
    assert (answer.places[0].country_code, type(answer.notices[0])) == ("IN", LandmarkNamesake)
    assert finder.first("Taj Mahal Aachen").id.origin is Origin.NODE
    assert finder.first("Taj Mahal", bias=Bias(AACHEN)).id.origin is Origin.NODE


def test_local_data_gives_the_exact_place_under_any_of_its_names(finder_of):
    town = ToyMap("a b c", corner=EIFFEL_TOWER).tag("a", man_made="tower", name="Tour Eiffel")
    finder = finder_of(town.tag("b", highway="bus_stop", name="Tour Eiffel").tag("c", amenity="cafe", name="Gustave"))
    tower = finder.first("エッフェル塔")
    assert (tower.id.origin, tower.point) == (Origin.NODE, town["a"])
    assert finder.names("cafes near Eiffelturm") == ["Gustave"]


def test_a_route_never_ends_at_a_rough_position(bare, finder_of):
    rough = bare.resolve(Query("SF MoMA"))
    for found in (rough, Resolution(bare.lookup(rough.place.id))):
        with pytest.raises(NotCovered, match="rough position"):
            bare.exact(found)
    with pytest.raises(NotFound, match="rough position"):
        finder_of(ToyMap("a", corner=SFMOMA).tag("a", amenity="cafe", name="Zed")).exact(rough)
    mapped = finder_of(ToyMap("a", corner=SFMOMA).tag("a", tourism="museum", name="SFMOMA")).exact(rough)
    assert (mapped.place.id.origin, mapped.notices) == (Origin.NODE, ())


def test_a_route_may_end_at_a_confirmed_position(bare):
    assert bare.exact(bare.resolve(Query("Eiffel Tower"))).place.point == EIFFEL_TOWER
    assert type(bare.exact(bare.resolve(Query("Yellowstone"))).notices[0]) is WideLandmark


WORDS = [
    "Eiffel",
    "Tower",
    "near",
    "in",
    "the",
    "Paris",
    ",",
    "cafes",
    "JFK",
    "airport",
    "東京タワー",
    "10",
    "Louvre",
    "of",
]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7))
def test_any_mix_of_landmark_words_is_answered_or_refused(bare, words):
    with suppress(ThatawayError):
        answer = bare.ask(" ".join(words))
        assert answer.places or answer.notices


def test_a_hotel_that_is_named_after_a_museum_is_not_that_landmark(finder_of):
    town = ToyMap("a", corner=Point(48.855, 2.345)).tag("a", tourism="hotel", name="Louvre")
    assert finder_of(town).first("卢浮宫").point.distance_to(town["a"]) > 500
