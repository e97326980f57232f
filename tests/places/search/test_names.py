import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.toy_map import ToyMap
from tests.support.toy_places import ToyFinder, index_of
from thataway.core.errors import NotFound, ThatawayError
from thataway.core.geo import Point
from thataway.places.query import Bias, Query
from thataway.places.search.notices import ClosestSpelling, MatchesInPart, Unmatched


@pytest.fixture(scope="module")
def aachen(tmp_path_factory):
    town = ToyMap("a b c d e f g h i j k l m n o p q").tag("q", leisure="park", name="Westpark")
    town.tag("a", amenity="cafe", name="Take31")
    town.tag("b", amenity="pub", name="O'Malley's", old_name="The Red Lion")
    town.tag("c", tourism="museum", name="Museum für Moderne Kunst", name__en="Museum of Modern Art", phone="+49 241 1")
    town.tag("d", amenity="restaurant", name="Grüne Laterne")
    town.tag("e", tourism="hotel", name="Bellevue")
    town.tag("f", shop="deli", name="Central Park Deli")
    town.tag("g", amenity="restaurant", name="Ruby")
    town.tag("h", shop="books", name="Книжный мир")
    town.tag("i", amenity="fast_food", name="Subway", brand="Subway")
    town.tag("j", office="government", name="United Nations Liaison Bureau")
    town.tag("k", shop="vacant", name="Woolworth")
    town.tag("l", disused__amenity="cinema", building="yes", name="Gloria Palast")
    town.tag("m", amenity="bar", name="Studio 54")
    town.tag("n", shop="clothes", name="Mango")
    town.tag("o", amenity="cafe", name="The Coffee Shop")
    town.tag("p", tourism="hotel", name="Hotel Paris")
    return ToyFinder([index_of(town, tmp_path_factory.mktemp("names"))])


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Take 31", "Take31"),
        ("omalleys", "O'Malley's"),
        ("The Red Lion", "O'Malley's"),
        ("Museum of Modern Art", "Museum für Moderne Kunst"),
        ("MoMA", "Museum für Moderne Kunst"),
        ("gruene laterne", "Grüne Laterne"),
        ("grune laterne", "Grüne Laterne"),
        ("Laterne", "Grüne Laterne"),
        ("Grüne Latrene", "Grüne Laterne"),
        ("Hotel Bellevue", "Bellevue"),
        ("Knizhnyy mir", "Книжный мир"),
        ("Subway", "Subway"),
        ("UN Liaison Bureau", "United Nations Liaison Bureau"),
        ("The Coffee Shop", "The Coffee Shop"),
        ("Hotel Paris", "Hotel Paris"),
    ],
)
def test_a_name_is_found_however_it_is_typed(aachen, typed, name):
    assert aachen.names(f"{typed}, Aachen") == [name]


@pytest.mark.parametrize(
    "typed",
    [
        "Central Park",
        "Studio 55",
        "Take 32",
        "Tango",
        "Bellevue Pharmacy",
        "Rote Laterne",
    ],
)
def test_a_name_that_is_not_there_gives_no_look_alike(aachen, typed):
    answer = aachen.ask(f"{typed}, Aachen")
    assert not answer.places
    assert "Nothing in the map data" in str(answer.notices[0])


def test_a_name_with_a_word_left_over_is_at_most_offered_and_never_acted_on(aachen):
    answer = aachen.ask("Ruby Tuesday, Aachen")
    assert not answer.places or answer.notices == (Unmatched("Tuesday", "Ruby"),)
    with pytest.raises(NotFound):
        aachen.resolve(Query("Ruby Tuesday, Aachen"))


def test_a_park_in_lower_case_is_a_park_and_never_the_shop_named_after_one(aachen):
    answer = aachen.ask("central park, Aachen")
    assert ([place.name for place in answer.places], answer.asked.ignored) == (["Westpark"], "central")
    assert answer.notices


@pytest.mark.parametrize("typed", ["Woolworth", "Gloria Palast"])
def test_a_place_that_has_closed_down_is_not_found(aachen, typed):
    assert aachen.names(f"{typed}, Aachen") == []


def test_a_corrected_name_is_pointed_out_and_is_not_certain(aachen):
    assert aachen.resolve(Query("Grüne Laterne, Aachen")).certain
    resolution = aachen.resolve(Query("Grüne Latrene, Aachen"))
    assert (resolution.certain, resolution.notices) == (False, (ClosestSpelling("Grüne Laterne"),))


def test_a_part_of_a_name_is_pointed_out(aachen):
    assert aachen.ask("Laterne, Aachen").notices == (MatchesInPart("Grüne Laterne"),)
    resolution = aachen.resolve(Query("Laterne, Aachen"))
    assert (resolution.certain, resolution.notices) == (False, (MatchesInPart("Grüne Laterne"),))


@pytest.mark.parametrize(
    "typed", ["MoMA Aachen phone number", "what is the phone number of MoMA in Aachen?", "MoMA phone number, Aachen"]
)
def test_the_fact_that_is_asked_for_is_in_the_summary(aachen, typed):
    assert "+49 241 1" in aachen.describe(aachen.ask(typed), "")


def test_a_name_is_given_in_the_language_asked_for(aachen):
    assert aachen.names("Museum für Moderne Kunst, Aachen", language="en-GB") == ["Museum of Modern Art"]


def test_explain_shows_the_stages_and_the_parts_of_a_score(aachen):
    lines = aachen.explain(Query("Bellevue, Aachen")).splitlines()
    assert {line.split()[0] for line in lines} == {"read", "area", "retrieve", "rank", "decide", "describe"}
    assert any("name share +" in line and "prominence +" in line for line in lines)


def test_the_landmark_goes_before_the_bus_stop_that_is_named_after_it(finder_of):
    town = ToyMap("a  b").tag("a", highway="bus_stop", name="Dom")
    town.tag("b", amenity="place_of_worship", building="cathedral", name="Aachener Dom")
    assert finder_of(town).names("Dom, Aachen") == ["Aachener Dom"]


def test_another_word_in_a_name_makes_it_another_name(finder_of):
    town = ToyMap("a b").tag("a", amenity="fast_food", cuisine="pizza", name="Carnegie Pizza")
    town.tag("b", amenity="theatre", name="The Town Hall", wikipedia="en:The Town Hall")
    assert finder_of(town).names("Carnegie Hall, Aachen") == []


def test_a_sign_leads_to_what_it_is_named_after(finder_of):
    town = ToyMap("a  b").tag("b", historic="castle", name="Burg Frankenberg")
    town.tag("a", tourism="information", information="guidepost", name="Burg Frankenberg", name__en="Frank Keep")
    assert finder_of(town).first("Frank Keep, Aachen").point == town["b"]


def test_an_open_question_gives_the_place_that_it_is_about(aachen):
    assert aachen.names("how old is the Grüne Laterne in Aachen") == ["Grüne Laterne"]


@pytest.mark.parametrize("typed", ["Grüne Laterne", "Wetherby"])
def test_a_bare_name_of_a_business_or_a_village_is_not_certain(aachen, typed):
    resolution = aachen.resolve(Query(typed))
    assert not resolution.certain
    assert resolution.place.label in str(resolution.notices[0])


def test_only_the_user_knows_where_home_is(aachen):
    with pytest.raises(ThatawayError, match="Ask them"):
        aachen.resolve(Query("Home"))


def test_a_node_and_its_building_are_one_place_with_the_facts_of_both(finder_of):
    town = ToyMap("a-b\n|n|\nd-c", cell_m=10).way("abcda", building="yes", name="Lindner", website="https://x.test")
    (place,) = finder_of(town.tag("n", shop="bakery", name="Lindner")).ask("Lindner, Aachen").places
    assert (place.tags["shop"], place.tags["website"]) == ("bakery", "https://x.test")


def test_a_place_in_two_overlapping_regions_is_one_result(finder_of):
    town = ToyMap("a").tag("a", shop="bakery", name="Lindner")
    assert finder_of(town, town).names("Lindner, Aachen") == ["Lindner"]


def test_the_nearest_branch_comes_first_even_among_many(finder_of):
    marks = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
    town = ToyMap(marks, cell_m=150)
    for mark in marks:
        town.tag(mark, amenity="cafe", name="Beanery", **({} if mark == "5" else {"phone": "1", "website": "x"}))
    answer = finder_of(town).ask("Beanery", bias=Bias(town["5"]))
    assert answer.places[0].point == town["5"]
    assert [round(entry.distance_m, -1) for entry in answer.entries] == [0, 150, 150, 300, 300]


def test_scripts_without_spaces_are_matched_by_runs_of_characters(finder_of):
    town = ToyMap("a b  c", corner=Point(35.658, 139.7016))
    town.tag("a", railway="station", name="渋谷").tag("b", amenity="restaurant", cuisine="ramen", name="一蘭")
    finder = finder_of(town.tag("c", amenity="cafe", name="スターバックス コーヒー"))
    assert finder.names("渋谷駅の近くのラーメン") == ["一蘭"]
    assert finder.names("東京 スターバックス") == ["スターバックス コーヒー"]
    assert finder.names("東京 クスバ") == []
    assert finder.names("東京駅") == ["Tokyo Station"]


FRAGMENTS = "near in of the , & ( / - 12 5th A # hotel cafes open Aachen Paris NY 52062 Studio 駅 の近くの ул. flat ' +"


@given(st.one_of(st.text(max_size=60), st.lists(st.sampled_from(FRAGMENTS.split()), max_size=9).map(" ".join)))
def test_any_text_gets_an_answer_or_a_clear_error(aachen, text):
    for bias in (None, Bias(Point(50.7753, 6.0839))):
        try:
            assert len(aachen.ask(text, bias=bias).places) <= 5
            assert aachen.resolve(Query(text, bias), town_will_do=True).place.label
        except ThatawayError as error:
            assert str(error)  # noqa: PT017


def test_a_name_that_is_only_its_town_and_its_kind_is_exact(finder_of):
    town = ToyMap("a b").tag("a", tourism="museum", name="Aachen Museum").tag("b", tourism="museum", name="Orla")
    finder = finder_of(town)
    assert (finder.names("Aachen Museum"), finder.resolve(Query("Aachen Museum")).certain) == (["Aachen Museum"], True)
    assert len(finder.names("Aachen museums")) == 2
