import pytest

from tests.support.toy_map import ToyMap
from tests.support.toy_places import ToyFinder, index_of
from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.query import Query

DRAWING = """
    1 2 3 4 5     x
    a-------------b------c
                  |  6
    7---------8   | 9
    e-------------d------f
      p  q   r
"""


@pytest.fixture(scope="module")
def town():
    town = ToyMap(DRAWING, cell_m=30)
    town.way("abc", highway="residential", name="Hauptstraße").way("xbd", highway="primary", name="West 5th Avenue")
    town.way("ed", highway="residential", name="Jessop Road").way("df", highway="residential", name="Jessop Close")
    for mark, number in zip("12345", ("5", "12A", "1-4", "11 bis", "12"), strict=True):
        town.tag(mark, addr__street="Hauptstraße", addr__housenumber=number, addr__postcode="52062")
    town.tag("6", addr__street="West 5th Avenue", addr__housenumber="1600")
    town.tag("7", addr__street="Jessop Road", addr__housenumber="2").tag(
        "8", addr__street="Jessop Road", addr__housenumber="12"
    )
    town.way("78", addr__interpolation="even").tag("9", addr__street="Jessop Close", addr__housenumber="2")
    town.tag("p", addr__place="Kleindorf", addr__housenumber="3").tag("q", addr__housenumber="77")
    town.tag("r", shop="bakery", name="Lindner", addr__street="Jessop Road", addr__housenumber="9")
    return town.relation({"q": "house", "ed": "street"}, type="associatedStreet", name="Jessop Road")


@pytest.fixture(scope="module")
def finder(town, tmp_path_factory):
    return ToyFinder([index_of(town, tmp_path_factory.mktemp("addresses"))])


@pytest.mark.parametrize(
    ("typed", "mark"),
    [
        ("Hauptstr. 5, Aachen", "1"),
        ("5 Haupt Strasse Aachen", "1"),
        ("Aachen, Hauptstraße Nr. 5", "1"),
        ("Hauptstraße 5, 52062 Aachen, Deutschland", "1"),
        ("Hauptstraße 12 a, Aachen", "2"),
        ("Hauptstraße 12, Aachen", "5"),
        ("Hauptstraße 1-4, Aachen", "3"),
        ("Hauptstraße 3, Aachen", "3"),
        ("11 bis Hauptstraße, Aachen", "4"),
        ("1600 W Fifth Ave, Aachen", "6"),
        ("Flat 2, 1600 West 5th Avenue, Aachen", "6"),
        ("3rd floor, 1600 W 5th Ave #12, Aachen", "6"),
        ("2 Jessop Rd, Aachen", "7"),
        ("2 Jessop Close, Aachen", "9"),
        ("Kleindorf 3, Aachen", "p"),
        ("77 Jessop Road, Aachen", "q"),
        ("Lindner, Jessop Road 9, Aachen", "r"),
        ("Hauptstraße & W 5th Ave, Aachen", "b"),
        ("corner of Jessop Road and West Fifth Avenue, Aachen", "d"),
    ],
)
def test_an_address_gives_its_building(finder, town, typed, mark):
    resolution = finder.resolve(Query(typed))
    assert resolution.place.point.distance_to(town[mark]) < 1
    assert resolution.certain


def test_a_number_on_an_interpolation_line_is_estimated_and_said_to_be(finder, town):
    answer = finder.ask("6 Jessop Road, Aachen")
    assert answer.places[0].point.distance_to(town["7"]) == pytest.approx(0.4 * 300, abs=2)
    assert "estimated" in str(answer.notices[0])


def test_a_missing_number_gives_the_street_said_to_be_approximate(finder):
    (entry,) = finder.ask("Hauptstraße 99, Aachen").entries
    assert (entry.place.kind, entry.place.name, entry.approximate) == (Kind.STREET, "Hauptstraße", True)


def test_a_name_at_another_address_than_the_one_given_is_not_certain(finder):
    resolution = finder.resolve(Query("Lindner, Hauptstraße 5, Aachen"))
    assert (resolution.place.name, resolution.certain) == ("Lindner", False)


def test_a_name_with_its_own_street_is_certain_though_it_stands_far_back(finder_of):
    town = ToyMap("a-b\n\n\n\nh").way("ab", highway="residential", name="Parkweg")
    town.tag("h", tourism="hotel", name="Bellevue", addr__street="Parkweg")
    assert finder_of(town).resolve(Query("Bellevue, Parkweg, Aachen")).certain


def test_a_name_that_reads_as_a_kind_in_a_place_is_found_at_its_address(finder_of):
    town = ToyMap("a b").tag("b", amenity="restaurant", cuisine="indian", name="Tandoori")
    town.tag("a", amenity="restaurant", name="Curry on the Curve", addr__street="Parkweg", addr__housenumber="3")
    assert finder_of(town).names("Curry on the Curve, Parkweg 3, Aachen") == ["Curry on the Curve"]


def test_an_unmapped_shop_gives_its_address_with_a_notice(finder, town):
    answer = finder.ask("Zephyr Tailoring, Hauptstraße 5, Aachen")
    assert answer.places[0].point == town["1"]
    assert '"Zephyr Tailoring" were not matched' in str(answer.notices[0])


def test_a_regions_own_postcode_needs_no_download(finder, town):
    assert finder.first("52062 Aachen").point == town["3"]


def test_coordinates_stay_as_given_and_gain_the_address(finder, town):
    spot = Point(round(town["1"].lat + 0.00005, 6), round(town["1"].lng, 6))
    place = finder.first(f"{spot.lat}, {spot.lng}")
    assert (place.point, place.address) == (spot, "Hauptstraße 5, 52062 Aachen")


@pytest.mark.parametrize("typed", ["Hauptstraße 5", "6 Jessop Road", "Hauptstraße 99", "Lindner", "Kleindorf 3"])
def test_an_id_gives_its_place_back(finder, typed):
    place = finder.first(f"{typed}, Aachen")
    assert finder.lookup(place.id) == place


def test_the_id_of_something_that_is_gone_still_gives_its_position(finder):
    gone = finder.first("Lindner, Aachen").id._replace(number=999)
    assert (finder.lookup(gone).id, finder.lookup(gone).kind) == (gone, Kind.POSITION)


def test_a_number_that_only_the_next_town_has_gives_the_street_in_the_town_named(finder_of):
    town = ToyMap("a-----b\n| c-d |     1\n|  2  |    e-f\nh-----g", corner=Point(50.781, 6.075), cell_m=200)
    town.way("abgha").relation(
        {"abgha": "outer"}, type="boundary", boundary="administrative", admin_level=8, name="Aachen"
    )
    town.way("cd", highway="residential", name="Kirchweg").way("ef", highway="residential", name="Kirchweg")
    town.tag("1", addr__street="Kirchweg", addr__housenumber="40").tag(
        "2", addr__street="Kirchweg", addr__housenumber="2"
    )
    (entry,) = finder_of(town).ask("Kirchweg 40, Aachen").entries
    assert entry.approximate
    assert town["c"].lng <= entry.place.point.lng <= town["d"].lng


def test_a_house_whose_postal_town_is_a_quarter_is_found_under_the_city(finder_of):
    town = ToyMap("a-b\n 1").way("ab", highway="residential", name="Kirchweg")
    town.tag("1", addr__street="Kirchweg", addr__housenumber="40", addr__city="Burtscheid")
    assert finder_of(town).first("Kirchweg 40, Aachen").point == town["1"]


def test_a_japanese_address_needs_no_spaces(finder_of):
    town = ToyMap("a", corner=Point(35.664, 139.699))
    town.tag("a", addr__quarter="神南", addr__neighbourhood="一丁目", addr__block_number="2", addr__housenumber="3")
    finder = finder_of(town)
    assert (
        finder.first("東京都渋谷区神南1-2-3").point == finder.first("東京都渋谷区神南一丁目2番3号").point == town["a"]
    )
