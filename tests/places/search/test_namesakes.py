import pytest

from tests.support.toy_map import ToyMap
from thataway.core.errors import InvalidArgument, NotCovered, NotFound
from thataway.core.geo import Point
from thataway.places.query import Bias, Query

MANHATTAN, MALE, TOKYO = Point(40.754, -73.984), Point(4.175, 73.509), Point(35.69, 139.69)


def one_place(corner=None, **tags):
    return (
        (ToyMap("a b", corner=corner) if corner else ToyMap("a b")).tag("a", **tags).tag("b", shop="books", name="Zed")
    )


@pytest.mark.parametrize("name", ["Lake Forest Park", "Soho"])
def test_a_waypoint_is_not_a_small_namesake_on_another_coast(finder_of, name):
    finder = finder_of(one_place(MANHATTAN, amenity="cafe", name="Rampe"))
    with pytest.raises(NotFound, match="not found near the rest of the trip"):
        finder.resolve_together([MANHATTAN, name], bias=None, language="")


def test_a_waypoint_is_the_place_next_door_and_not_a_far_village(finder_of):
    island = one_place(MALE, place="islet", name="Villingili", wikidata="Q1")
    ends = finder_of(island).resolve_together(["Male, Maldives", "Villingili"], bias=None, language="")
    assert ends[1].place.point == island["a"]


def test_a_small_town_within_a_days_drive_or_named_in_full_is_a_waypoint(finder_of):
    finder = finder_of(one_place(MANHATTAN, amenity="cafe", name="Rampe"))
    for ends, country_code in ((["Munich", "Hallstatt"], "AT"), ([MANHATTAN, "Aspen, Colorado"], "US")):
        assert finder.resolve_together(ends, bias=None, language="")[1].place.country_code == country_code


def test_a_bare_name_of_a_business_may_be_a_namesake_and_says_so_once(finder_of):
    town = one_place(amenity="restaurant", name="Mount Zork")
    finder = finder_of(town)
    for notices in (finder.ask("Mount Zork").notices, finder.resolve(Query("Mount Zork")).notices):
        assert ["may be only a namesake" in str(notice) for notice in notices] == [True]
    assert not finder.ask("Mount Zork, Aachen").notices
    assert not finder.ask("Mount Zork", bias=Bias(town["b"])).notices


@pytest.mark.parametrize("name", ["Cardiff Bay", "Cardiff Central", "Bristol Parkway"])
def test_the_word_after_a_city_is_not_a_far_area_to_install(finder_of, name):
    with pytest.raises(NotFound) as miss:
        finder_of(one_place(amenity="cafe", name="Rampe")).resolve(Query(name))
    assert not isinstance(miss.value, NotCovered) or f": {name.split()[0]}, " in str(miss.value)


def test_a_stop_is_not_what_it_is_named_after(finder_of):
    town = ToyMap("a b c").tag("a", railway="station", name="Krankenhaus").tag("b", amenity="hospital", name="Luisen")
    finder = finder_of(town.tag("c", highway="bus_stop", name="Shuttle to Orly and Beauvais Airports"))
    assert finder.names("krankenhaus Aachen") == ["Luisen"]
    with pytest.raises(NotCovered, match="Orly"):
        finder.ask("Orly airport", bias=Bias(town["c"]))


def test_a_town_and_a_rare_kind_of_place_lead_to_the_place_so_named(finder_of):
    finder = finder_of(one_place(leisure="nature_reserve", name="NABU Aachen Wetlands"))
    assert finder.resolve(Query("Aachen Wetlands")).place.name == "NABU Aachen Wetlands"
    with pytest.raises(InvalidArgument, match="a kind of place"):
        finder.resolve(Query("Aachen Glaciers"))


def test_a_branch_is_found_by_its_own_address_tags(finder_of):
    town = ToyMap("a - - - - - b").tag("a", amenity="cafe", name="Costa", brand="Costa")
    town.tag("b", amenity="cafe", name="Costa", **{"addr:housenumber": "Southside", "addr:street": "Queensway"})
    resolution = finder_of(town).resolve(Query("Costa, Southside Queensway, Aachen"))
    assert (resolution.place.point, resolution.certain) == (town["b"], True)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Aachen city centre", "Aachen"),
        ("downtown El Centro", "El Centro"),
        ("center of Vaduz", "Vaduz"),
        ("Newport, South Wales", "Newport"),
        ("Rampe, Aachen, western Germany", "Rampe"),
        ("Aachen'da kafe", "Rampe"),
        ("Rampe, D-52062 Aachen", "Rampe"),
        ("3 cafes in Aachen", "Rampe"),
        ("cafeterías en Aachen", "Rampe"),
        ("cafes within 500 m of Zed, Aachen", "Rampe"),
    ],
)
def test_everyday_wording_round_a_town_does_not_hide_it(finder_of, typed, name):
    assert finder_of(one_place(amenity="cafe", name="Rampe")).first(typed).name == name


def test_a_name_is_given_in_a_script_that_the_query_uses(finder_of):
    finder = finder_of(one_place(TOKYO, amenity="cafe", name="青猫", **{"name:en": "Blue Cat"}))
    answer = finder.ask("Blue Cat, Tokyo")
    assert finder.describe(answer, "").startswith("**Blue Cat** [0] (青猫)")
    assert finder.lookup(answer.places[0].id).name == "Blue Cat"
    assert finder.first("青猫").name == finder.first("Blue Cat", language="ja").name == "青猫"


def test_a_stop_that_stands_for_a_missing_landmark_is_not_certain_unless_a_stop_is_asked_for(finder_of):
    finder = finder_of(one_place(highway="bus_stop", name="Belvedere"))
    assert "Only a stop" in str(finder.resolve(Query("Belvedere, Aachen")).notices[0])
    assert finder.resolve(Query("Belvedere bus stop, Aachen")).certain


def test_a_citys_name_and_a_kind_is_not_just_any_such_place(finder_of):
    city = one_place(TOKYO, railway="station", name="Uehara", operator="Tokyo Metro", wikidata="Q1", wikipedia="ja:U")
    finder = finder_of(city.tag("b", historic="castle", name="Aoyama"))
    assert finder.names("Tokyo Station") == ["Tokyo Station"]
    assert 'Nothing is called "Tokyo Castle"' in str(finder.ask("Tokyo Castle").notices[0])


def test_a_kind_after_a_town_is_not_a_village_of_that_name(finder_of):
    with pytest.raises(NotCovered, match="Oxford, England"):
        finder_of(one_place(amenity="cafe", name="Rampe")).resolve(Query("Oxford Hospital"))


def test_a_name_is_not_a_misspelling_of_a_part_of_a_street(finder_of):
    finder = finder_of(ToyMap("a-b").way("ab", highway="residential", name="Merriott Place"))
    assert (finder.names("Marriott, Aachen"), finder.names("Marriott Place, Aachen")) == ([], ["Merriott Place"])


def test_a_waypoint_is_the_stop_near_the_trip_and_not_a_town_overseas(finder_of):
    town = one_place(highway="bus_stop", name="Old Bridge")
    start, _ = finder_of(town).resolve_together(["Old Bridge", town["b"]], bias=None, language="")
    assert start.place.point == town["a"]


@pytest.mark.parametrize(("chain", "name"), [("Boots", "Zeno"), ("Vans", "Orla")])
def test_a_product_with_a_capital_may_be_a_chain_that_the_map_lacks(finder_of, chain, name):
    finder = finder_of(
        ToyMap("a b c\n\nd")
        .tag("a", shop="shoes", name="Zeno")
        .tag("b", shop="car", name="Orla")
        .tag("d", shop="books", name="Zed")
    )
    answer = finder.ask(f"{chain} store in Aachen")
    assert answer.places[0].name == name
    assert "was read as a kind of place" in str(answer.notices[0])
    assert not finder.ask("Shoe store in Aachen").notices
