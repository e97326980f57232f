import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.toy_map import ToyMap
from thataway.core.errors import InvalidArgument, NotCovered
from thataway.core.geo import Point
from thataway.places.query import Bias, Query
from thataway.places.search.notices import AlternativeMissing, NothingCalled, TopicNotAnswered
from thataway.places.search.words.annotation import Annotation
from thataway.places.vocabulary.meanings import DistanceLimit

NEWPORT, HELSINKI = Point(51.588, -2.998), Point(60.17, 24.94)


@pytest.fixture
def town():
    return (
        ToyMap("n\n\n\n\n\nt a         m           o\n\n\n\ns")
        .tag("t", tourism="attraction", name="Zeno Tower", wikidata="Q1", opening_hours="09:00-17:00")
        .tag("o", tourism="museum", name="Orla Museum", wikidata="Q2")
        .tag("n", amenity="cafe", name="Norda")
        .tag("s", amenity="cafe", name="Suda")
        .tag("a", amenity="cafe", name="Apuda")
        .tag("m", amenity="cafe", name="Meza")
    )


def shop_in(corner):
    return ToyMap("a b", corner=corner).tag("a", amenity="cafe", name="Rampe").tag("b", shop="books", name="Gwent Zed")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("within 500 m of", DistanceLimit(500)),
        ("within 1.5 km of", DistanceLimit(1_500)),
        ("within 1,500 m of", DistanceLimit(1_500)),
        ("within 0.125 km", DistanceLimit(125)),
        ("within half a mile of", DistanceLimit(804.672)),
        ("within 1/4 mile of", DistanceLimit(402.336)),
        ("within .5 km of", DistanceLimit(500)),
        ("within a mile and a half of", DistanceLimit(2_414.016)),
        ("within a mile of me", DistanceLimit(1_609.344)),
        ("im Umkreis von 2km um", DistanceLimit(2_000)),
        ("within a ten minute walk of", DistanceLimit()),
        ("hotels west of", DistanceLimit(bearing=270)),
        ("University of the West of England", None),
        ("One Mile End", None),
    ],
)
def test_a_limit_is_read_with_its_unit(text, limit):
    assert Annotation(text).limit == limit


@given(
    st.lists(
        st.sampled_from(
            [
                "within",
                "a",
                "half",
                "quarter",
                "0",
                "1.5",
                "000",
                "km",
                "m",
                "of",
                "me",
                "people",
                "cafes",
                "north",
                "under",
                "min",
            ]
        )
    )
)
def test_no_run_of_amount_words_gives_an_impossible_limit(words):
    limit = Annotation(" ".join(words)).limit
    assert limit is None or limit.metres is None or limit.metres >= 0


def test_a_stated_distance_is_a_limit(finder_of, town):
    finder = finder_of(town)
    metres = round(town["t"].distance_to(town["a"])) + 5
    assert len(finder.names("cafes near Zeno Tower")) == 4
    assert finder.names(f"cafes within {metres} m of Zeno Tower") == ["Apuda"]
    assert finder.names(f"cafes within {metres} m of {town['t']}") == ["Apuda"]
    assert finder.names(f"cafes within {metres} m", bias=Bias(town["t"])) == ["Apuda"]


@pytest.mark.parametrize(("wanted", "nearest"), [("cafes", "Apuda"), ("Meza", "Meza")])
def test_with_none_inside_the_limit_one_beyond_it_is_only_mentioned(finder_of, town, wanted, nearest):
    answer = finder_of(town).ask(f"{wanted} within 5 m of Zeno Tower")
    assert not answer.places
    assert f"none within 5 m of Zeno Tower. One, {nearest}, lies" in str(answer.notices[0])


@pytest.mark.parametrize("text", ["cafes within 5 minutes of Zeno Tower", "cafes in Aachen within 1 km"])
def test_a_limit_that_is_not_applied_is_admitted(finder_of, town, text):
    answer = finder_of(town).ask(text)
    assert answer.places
    assert any("is not checked" in str(notice) or "was not applied" in str(notice) for notice in answer.notices)


def test_a_side_of_a_place_leaves_out_the_other_sides(finder_of, town):
    finder = finder_of(town)
    assert finder.names("cafes north of Zeno Tower") == ["Norda"]
    assert finder.names("cafes east of Zeno Tower") == ["Apuda", "Meza"]


def test_between_two_places_means_near_the_point_halfway(finder_of, town):
    answer = finder_of(town).ask("cafes halfway between Zeno Tower and Orla Museum, Aachen")
    assert answer.places[0].name == "Meza"
    assert "halfway between Zeno Tower" in str(answer.notices[-1])


def test_either_of_two_names_gives_both_and_says_which_is_absent(finder_of, town):
    finder = finder_of(town)
    assert finder.names("Meza or Suda near Zeno Tower") == ["Suda", "Meza"]
    assert finder.ask("Meza or Quux in Aachen").notices == (AlternativeMissing("Quux"),)


@pytest.mark.parametrize("text", ["Zeno Tower history", "history of Zeno Tower", "Zeno Tower events tonight"])
def test_a_topic_gives_the_place_that_it_is_about(finder_of, town, text):
    answer = finder_of(town).ask(text)
    assert answer.places[0].name == "Zeno Tower"
    assert TopicNotAnswered() in answer.notices


def test_a_topic_in_a_name_is_not_dropped_to_leave_a_kind_of_place(finder_of, town):
    answer = finder_of(town).ask("Aachen Museum of Architecture")
    assert not answer.places or NothingCalled("Aachen Museum of Architecture") in answer.notices


def test_a_fact_about_a_part_of_a_landmark_is_not_taken_from_another_place(finder_of, town):
    town.tag("t", tourism="attraction", name="Zeno Tower", wikidata="Q1", wikipedia="en:Zeno Tower")
    assert finder_of(town.tag("o", shop="gift", name="Orla")).names("Zeno Tower gift shop hours") == ["Zeno Tower"]


def test_the_plural_of_a_question_word_does_not_make_a_name_a_town(finder_of, town):
    assert finder_of(town.tag("m", leisure="park", name="Bryant Park")).names("Bryant Park reviews") == ["Bryant Park"]


def test_a_region_that_is_no_unit_of_government_tells_which_town(finder_of):
    finder = finder_of(shop_in(NEWPORT))
    assert "Rhode Island" in finder.first("Newport, New England").address
    with pytest.raises(NotCovered, match="Rhode Island"):
        finder.ask("Rampe, Newport, New England")


def test_a_county_that_the_gazetteer_lacks_does_not_hide_its_town(finder_of):
    finder = finder_of(shop_in(NEWPORT))
    assert finder.first("Newport, Gwent").point.distance_to(NEWPORT) < 1_000
    assert finder.names("Rampe, Newport, Gwent NP20 1AA, UK") == ["Rampe"]


def test_an_unknown_word_after_an_installed_town_is_no_slip_for_a_far_one(finder_of):
    resolution = finder_of(shop_in(NEWPORT)).resolve(Query("Rampe, Newport, Ghentt"))
    assert (resolution.place.name, resolution.certain) == ("Rampe", False)
    assert '"Ghentt" were not matched' in str(resolution.notices[-1])


def test_an_inflected_town_is_that_town(finder_of):
    finder = finder_of(shop_in(HELSINKI))
    assert finder.names("kahvilat Helsingissä") == ["Rampe"]
    for text, name in (("кафе в Минске", "Minsk"), ("аптека в Москве", "Moscow"), ("hotele w Krakowie", "Kraków")):
        with pytest.raises(NotCovered, match=name):
            finder.ask(text)


def test_the_size_of_a_party_is_admitted_to_be_unchecked(finder_of, town):
    answer = finder_of(town).ask("cafe for 6 people in Aachen")
    assert answer.places
    assert answer.asked.ignored == "6 people"


def test_a_towns_station_is_its_main_one(finder_of, town):
    town.tag("n", railway="station", public_transport="station", train="yes", name="Aachen West", wikidata="Q3")
    town.tag("o", railway="station", public_transport="station", train="yes", name="Aachen Hauptbahnhof", wikidata="Q4")
    finder = finder_of(town)
    for station in ("Aachen train station", "Aachen Central Station", "Aachen main station"):
        assert finder.first(station).name == "Aachen Hauptbahnhof"
        assert finder.ask(f"cafes near {station}").anchor == "Aachen Hauptbahnhof"


def test_a_name_runs_into_its_address_without_a_comma(finder_of, town):
    address = {"addr:housenumber": "15", "addr:street": "Broadway"}
    town.tag("s", amenity="cafe", name="Meza").tag("t", amenity="cafe", name="Meza", **address)
    town.tag("a", office="company", name="15 Broadway", **address)
    assert finder_of(town).first("Meza 15 Broadway Aachen").point == town["t"]


def test_a_quarter_is_not_the_city_that_is_listed_under_its_name(finder_of):
    quarter = shop_in(Point(39.299, -76.603)).tag("b", place="neighbourhood", name="Old Town")
    assert finder_of(quarter).first("Old Town, Baltimore").name == "Old Town"


def test_in_town_means_here_and_my_hotel_is_unknown(finder_of, town):
    finder, bias = finder_of(town), Bias(town["t"])
    assert finder.first("best coffee in town", bias=bias).name == "Apuda"
    with pytest.raises(InvalidArgument, match="Ask them"):
        finder.ask("cafes near my hotel", bias=bias)


@pytest.mark.parametrize(
    "text", ["220030, г. Минск, пр-т Машерова, д. 9", "пр-т Машерова, 9, Минск", "9 Masherova Avenue, Minsk"]
)
def test_a_street_type_may_be_cut_short_or_in_english_and_a_postcode_may_lead(finder_of, text):
    address = {"addr:housenumber": "9", "addr:street": "проспект Машерова"}
    town = shop_in(Point(53.9, 27.56)).tag("b", building="yes", **address)
    assert finder_of(town).first(text).name == "проспект Машерова 9"


@pytest.mark.parametrize("text", ["museums in Aachen for retired sailors", "museums for retired sailors in Aachen"])
def test_what_a_kind_of_place_is_wanted_for_is_admitted_to_be_unchecked(finder_of, town, text):
    answer = finder_of(town).ask(text)
    assert [place.name for place in answer.places] == ["Orla Museum"]
    assert "retired sailors" in answer.asked.ignored


def test_an_everyday_question_word_beats_a_rare_kind_of_place_in_another_language(finder_of, town):
    town.tag("m", amenity="library", name="Новая библиотека Орла")
    assert finder_of(town).names("Новая библиотека Орла телефон") == ["Новая библиотека Орла"]


@pytest.mark.parametrize(
    ("text", "houses"),
    [
        ("cafes within 50 m of Elm Street", []),
        ("cafes 5 minutes from Elm Street", []),
        ("hotels more than 1 km from Elm Street", []),
        ("cafes within 50 m of 7 Elm Street", ["7"]),
        ("10 People Street", ["10"]),
    ],
)
def test_the_number_of_an_amount_is_no_house_number(text, houses):
    annotation = Annotation(text)
    assert [annotation.text.quote(number.mask) for number in annotation.numbers] == houses
