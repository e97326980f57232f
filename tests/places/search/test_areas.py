import pytest
import shapely

from tests.support.toy_map import ToyMap
from tests.support.toy_places import ToyFinder, index_of
from thataway.core.errors import InvalidArgument, NotCovered, NotFound
from thataway.core.geo import Point
from thataway.places.query import Bias, Query
from thataway.places.search.notices import JustOutside

LYON, PARIS, PARIS_TEXAS = Point(45.76, 4.84), Point(48.8566, 2.3522), Point(33.6609, -95.5555)
DRAWING = """
    a-----------b
    | p-q       |
    | | |1  2 3 | 4  5
    | s-r  6  7 |
    d-----------c  8
"""


@pytest.fixture(scope="module")
def town():
    town = ToyMap(DRAWING, corner=Point(50.781, 6.07), cell_m=200).way("abcda")
    town.relation({"abcda": "outer"}, type="boundary", boundary="administrative", admin_level=8, name="Aachen")
    town.way("pqrsp", leisure="park", name="Westpark")
    town.tag("1", amenity="cafe", name="Parkblick", opening_hours="Mo-Su 18:00-23:00", wheelchair="no")
    town.tag("2", amenity="cafe", name="Beanery", brand="Beanery", opening_hours="Mo-Su 08:00-20:00")
    town.tag("3", amenity="bar", name="Nachteule").tag("4", amenity="cafe", name="Grenzcafé")
    town.tag("5", amenity="pharmacy", name="Adler").tag("6", amenity="toilets").tag(
        "8", tourism="hotel", name="Hotel Paris"
    )
    return town.tag("7", amenity="cafe", name="Rampe", wheelchair="yes")


@pytest.fixture(scope="module")
def finder(town, tmp_path_factory):
    lyon = (
        ToyMap("a b", corner=LYON)
        .tag("a", amenity="cafe", name="Beanery", brand="Beanery")
        .tag("b", amenity="bar", name="Nachteule")
    )
    return ToyFinder([index_of(one, tmp_path_factory.mktemp("areas")) for one in (town, lyon)])


def test_in_means_inside_the_boundary(finder):
    assert set(finder.names("cafes in Aachen")) == {"Parkblick", "Beanery", "Rampe"}


def test_a_named_place_just_outside_the_town_is_found_and_said_to_be_outside(finder):
    answer = finder.ask("Grenzcafé, Aachen")
    assert (answer.places[0].name, answer.notices) == ("Grenzcafé", (JustOutside("Grenzcafé", "Aachen"),))


def test_a_kind_that_the_town_lacks_gives_the_nearest_with_a_notice(finder):
    answer = finder.ask("pharmacy in Aachen")
    assert (answer.places[0].name, "None is recorded in Aachen" in str(answer.notices[0])) == ("Adler", True)


@pytest.mark.parametrize("typed", ["cafes near Westpark, Aachen", "nearest cafe to Westpark", "cafes Westpark Aachen"])
def test_near_a_park_is_measured_from_its_edge(finder, typed):
    entry = finder.ask(typed).entries[0]
    assert (entry.place.name, round(entry.distance_m, -1)) == ("Parkblick", 200)


def test_kinds_in_a_quarter_are_not_the_one_place_that_is_named_after_it(finder_of):
    town = ToyMap("q a b").tag("q", place="quarter", name="Rosviertel").tag("a", amenity="cafe", name="Rosviertel Cafe")
    assert len(finder_of(town.tag("b", amenity="cafe", name="Rampe")).names("cafes in Rosviertel, Aachen")) == 2


def test_several_kinds_at_once_and_unnamed_amenities_are_found(finder, town):
    assert {"Nachteule", "Beanery"} <= set(finder.names("cafes or bars near Westpark, Aachen"))
    assert finder.first("toilets in Aachen").point == town["6"]


def test_a_filter_drops_what_is_known_to_fail_and_puts_the_unknown_last(finder):
    assert finder.names("cafes in Aachen open now") == ["Beanery", "Rampe"]
    assert finder.names("wheelchair accessible cafes near Westpark, Aachen") == ["Rampe", "Beanery", "Grenzcafé"]


@pytest.mark.parametrize(
    "typed", ["cafes in Aachen that are not wheelchair accessible", "cafes in Aachen without wheelchair access"]
)
def test_a_negated_condition_is_not_read_as_its_opposite(finder, typed):
    answer = finder.ask(typed)
    assert "Parkblick" in [place.name for place in answer.places]
    assert not answer.asked.attributes
    assert "wheelchair" in answer.asked.ignored


@pytest.mark.parametrize("typed", ["Hauptbahnhof", "Forest Park", "Columbus Circle"])
def test_a_far_town_does_not_take_a_name_that_is_missing_near_the_bias(finder, town, typed):
    assert finder.names(typed, bias=Bias(town["2"])) == []


def test_a_kind_is_searched_round_a_bias_or_a_position_in_the_text(finder, town):
    assert finder.names("cafes", bias=Bias(town["4"]))[0] == "Grenzcafé"
    assert finder.names(f"cafes near {town['4']}")[0] == "Grenzcafé"


@pytest.mark.parametrize("typed", ["restaurants", "cafes near me"])
def test_a_kind_with_no_place_asks_where(finder, typed):
    with pytest.raises(InvalidArgument, match="Say where"):
        finder.ask(typed)


def test_a_town_in_the_text_beats_the_bias(finder, town):
    assert finder.first("Beanery in Lyon", bias=Bias(town["2"])).point == LYON


@pytest.mark.parametrize(
    "typed",
    [
        "Beanery, Paris",
        "Beanery Paris",
        "Nachteule in Paris",
        "hotels Paris",
        "hotel, Paris",
        "cafes near Westpark, Paris",
    ],
)
def test_an_uncovered_town_never_gives_a_namesake(finder, typed):
    with pytest.raises(NotCovered, match="Paris, Île-de-France"):
        finder.ask(typed)


@pytest.mark.parametrize("typed", ["Beanery", "Nachteule", "cafes"])
def test_an_uncovered_bias_never_gives_a_namesake(finder, typed):
    with pytest.raises(NotCovered):
        finder.ask(typed, bias=Bias(PARIS))


@pytest.mark.parametrize("typed", ["Fresco of Liberty", "coffee shops near Golden Gate Rotunda"])
def test_a_word_of_a_name_is_not_reported_as_an_uncovered_town(finder, typed):
    assert "Only the installed regions were searched" in str(finder.ask(typed).notices[0])


def test_a_miss_in_a_partly_covered_town_says_so(finder):
    assert "only partly covered" in str(finder.ask("Zephyr Tailoring, Lyon").notices[0])
    assert "only partly covered" not in str(finder.ask("Zephyr Tailoring, Aachen").notices[0])


def test_a_misspelt_town_is_corrected(finder):
    assert finder.names("Nachteule, Aahcen") == ["Nachteule"]


def test_a_small_installed_namesake_of_a_great_city_needs_its_state(finder_of):
    finder = finder_of(ToyMap("a", corner=PARIS_TEXAS).tag("a", amenity="cafe", name="Beanery"))
    assert finder.names("Beanery, Paris, TX") == ["Beanery"]
    with pytest.raises(NotCovered, match="France"):
        finder.ask("Beanery, Paris")


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("Paris", "Paris, Île-de-France"),
        ("Paris, TX", "Paris, Texas"),
        ("White Plains NY", "White Plains, New York"),
        ("北京", "Beijing"),
        ("仙台", "Sendai"),
        ("Halle", "Halle (Saale)"),
    ],
)
def test_towns_are_found_anywhere(finder, typed, label):
    assert finder.first(typed).label.startswith(label)


def test_a_translation_of_a_towns_name_is_not_taken_for_the_town(finder):
    assert finder.first("White House").country_code == "US"


def test_a_town_will_do_only_where_the_text_names_one(finder):
    resolution = finder.resolve(Query("25 Cannon Street, London, UK"), town_will_do=True)
    assert (resolution.place.name, resolution.certain) == ("London", False)
    for typed in ("Zork National Park, USA", "Washington Zork Park"):
        with pytest.raises(NotFound):
            finder.resolve(Query(typed), town_will_do=True)


def test_waypoints_give_each_other_context(finder, town):
    ends = finder.resolve_together(["Beanery, Lyon", "Nachteule"], bias=None, language="")
    assert ends[1].place.point.distance_to(LYON) < 200
    assert finder.resolve_together(["Beanery", town["3"]], bias=None, language="")[0].place.point == town["2"]
    with pytest.raises(NotCovered, match="Paris"):
        finder.resolve_together(["Nachteule", "Eiffel Tower, Paris"], bias=None, language="")


def test_a_search_within_a_shape_keeps_to_it(finder, town):
    corridor = shapely.LineString([town[mark][::-1] for mark in "25"]).buffer(0.0005)
    assert {place.name for place in finder.search_within(Query("cafes", limit=50), corridor).places} == {
        "Beanery",
        "Grenzcafé",
    }
    assert [place.point for place in finder.search_within(Query("Beanrey", limit=50), corridor).places] == [town["2"]]
