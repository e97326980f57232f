import json
import random

import jsonschema
import pytest

from tests.routes.analysis.valley import NOW, VALLEY, at, remote_only, route, seconds, toy_home, valhalla_server
from tests.support.loopback import Answer
from tests.support.toy_map import ToyMap
from thataway.core.errors import InvalidArgument, NotCovered, NotFound, Unavailable
from thataway.core.geo import Point
from thataway.tools.common.json_schema import output_schema
from thataway.tools.compute_route_matrix import TOOL


def matrix(thataway, origins, destinations=(), **options):
    return thataway.call("compute_route_matrix", {"origins": origins, "destinations": list(destinations), **options})


def marked(marks):
    return [at(VALLEY[mark]) for mark in marks]


def column(answer, field):
    return [row[field] for row in answer["rows"]]


def assert_agrees_with_routes(thataway, locations, pairs, **options):
    durations = column(matrix(thataway, locations, **options), "durationSeconds")
    for start, end in pairs:
        try:
            routes = route(thataway, locations[start], locations[end], **options)
        except (InvalidArgument, NotFound):  # Too long a walk, or no road on the island.
            routes = []
        expected = pytest.approx(seconds(routes[0]["duration"]), rel=0.02, abs=2) if routes else None
        assert durations[start][end] == expected, (locations[start], locations[end])


@pytest.fixture
def valley(built_once, open_thataway):
    return open_thataway(toy_home(built_once, "valley", VALLEY), now=NOW)


def test_a_row_is_an_origin_and_one_way_streets_count(valley):
    distances = column(matrix(valley, marked("kj")), "distanceMeters")
    assert distances == [[0, pytest.approx(800, abs=10)], [pytest.approx(1200, abs=10), 0]]


def test_names_ids_and_positions_are_each_shown_as_what_they_were_taken_to_be(valley):
    (lidl,) = valley.call("search_places", {"textQuery": "Lidl, Aachen"})["places"]
    answer = matrix(valley, [{"address": "Wayside"}, {"placeId": lidl["id"]}], marked("e"))
    assert [label.split(",")[0] for label in answer["origins"]] == ["Wayside", "Lidl"]
    assert answer["destinations"] == [str(VALLEY["e"])]
    assert answer["attribution"]["title"].endswith(" - OpenStreetMap")


def test_an_unreachable_pair_is_null_and_spoils_no_other(valley):
    answer = matrix(valley, marked("am"), marked("en"))
    assert [[cell is not None for cell in row] for row in column(answer, "durationSeconds")] == [
        [True, False],
        [False, True],
    ]
    jsonschema.validate(answer, output_schema(TOOL.response))


def test_a_point_far_from_any_road_gets_no_figures_and_a_notice(valley):
    answer = matrix(valley, marked("aq"), marked("eq"))
    assert column(answer, "distanceMeters") == [[pytest.approx(2800, abs=20), None], [None, None]]
    assert "more than 1 km from any road open to cars" in answer["notices"][0]


def test_a_point_some_way_from_its_road_gets_a_notice(valley):
    assert "500 m from the nearest road" in matrix(valley, marked("p"), marked("e"))["notices"][0]


def test_a_point_outside_the_regions_is_an_error(valley):
    with pytest.raises(NotCovered):
        matrix(valley, marked("a"), [at(Point(48.85, 2.35))])


@pytest.mark.parametrize("count", [0, 26])
def test_a_side_holds_from_1_to_25_places(valley, count):
    with pytest.raises(InvalidArgument, match="origins"):
        matrix(valley, marked("a" * count))


def test_a_server_gives_the_same_distances_as_a_region(valley, loopback, open_thataway, built_once, tmp_path):
    server = valhalla_server(loopback, built_once, tmp_path)
    remote = remote_only(built_once, open_thataway, server)
    tables = [column(matrix(one, marked("bkm"), marked("ejn")), "distanceMeters") for one in (remote, valley)]
    assert tables[0] == [pytest.approx(row, abs=20) for row in tables[1]]


@pytest.mark.parametrize("figures", [[], {"durations": [[1]], "distances": [[1]]}, {"durations": [["x", 1]]}])
def test_a_servers_table_of_the_wrong_shape_is_an_error(valley, loopback, open_thataway, built_once, tmp_path, figures):
    server = valhalla_server(loopback, built_once, tmp_path)
    honest, wrong = server.respond, Answer({"sources_to_targets": figures, "units": "kilometers"})
    server.respond = lambda asked: wrong if asked.path == "/sources_to_targets" else honest(asked)
    with pytest.raises(Unavailable):
        matrix(remote_only(built_once, open_thataway, server), marked("a"), marked("ej"))


@pytest.mark.parametrize("mode", ["DRIVE", "WALK", "BICYCLE"])
def test_a_table_of_real_places_agrees_with_compute_routes(home_with, open_thataway, mode):
    thataway = open_thataway(home_with("aachen"), now=NOW)
    found = thataway.call("search_places", {"textQuery": "supermarkets in Aachen", "pageSize": 10})["places"]
    pairs = random.Random(1).sample([(a, b) for a in range(10) for b in range(10) if a != b], 15)
    assert_agrees_with_routes(thataway, [{"placeId": place["id"]} for place in found], pairs, travelMode=mode)


@pytest.mark.thorough
@pytest.mark.parametrize("mode", ["DRIVE", "WALK"])
def test_no_figure_comes_from_another_island(home_with, open_thataway, mode):
    thataway = open_thataway(home_with("maldives"), now=NOW)
    islands = [(4.1755, 73.5093), (4.1720, 73.5150), (4.1733, 73.4850), (4.2120, 73.5400), (4.2220, 73.5430)]
    islands += [(3.9420, 73.4900), (3.9440, 73.4910), (4.1880, 73.5170), (4.1740, 73.4870), (4.2275, 73.5180)]
    pairs = [(a, b) for a in range(10) for b in range(10) if a != b]
    assert_agrees_with_routes(thataway, [at(Point(*island)) for island in islands], pairs, travelMode=mode)


def test_a_way_round_that_is_many_times_the_straight_line_is_found(built_once, open_thataway):
    toy = ToyMap("a-1-------------------b\nd-2-------------------c", cell_m=200).way("a1bc2d", highway="residential")
    thataway = open_thataway(toy_home(built_once, "hairpin", toy), now=NOW)
    for mode in ("DRIVE", "WALK"):
        (distances,) = column(
            matrix(thataway, [at(toy["1"])], [at(toy["2"]), at(toy["a"])], travelMode=mode), "distanceMeters"
        )
        assert distances == pytest.approx([8200, 400], abs=30)


def test_a_place_whose_nearest_road_leads_nowhere_still_has_figures(sample_settings, open_thataway):
    places = [
        {"address": f"{name}, Helsinki"} for name in ("Kiasma", "Kauppatori", "Ateneum", "Stockmann", "Tuomiokirkko")
    ]
    durations = column(matrix(open_thataway(**sample_settings), places), "durationSeconds")
    assert all(seconds is not None for row in durations for seconds in row)


@pytest.mark.parametrize("mode", ["WALK", "BICYCLE"])
def test_a_server_is_never_led_to_search_backwards_from_few_destinations(
    valley, loopback, open_thataway, built_once, tmp_path, mode
):
    server = valhalla_server(loopback, built_once, tmp_path)
    answer = matrix(remote_only(built_once, open_thataway, server), marked("abcd"), marked("e"), travelMode=mode)
    (sent,) = (json.loads(asked.body) for asked in server.asked if asked.path == "/sources_to_targets")
    assert len(sent["targets"]) >= len(sent["sources"])
    assert [len(row) for row in column(answer, "durationSeconds")] == [1, 1, 1, 1]


def test_a_wheelchair_goes_round_an_escalator_and_is_told_what_is_unknown(built_once, open_thataway):
    toy = ToyMap("s-a--b-t\n\n..c--d").way("sa", highway="footway").way("bt", highway="footway")
    toy.way("ab", highway="steps", conveying="yes").way("acdb", highway="footway")
    thataway = open_thataway(toy_home(built_once, "escalator", toy), now=NOW)
    wheels = {"travelMode": "WALK", "routeModifiers": {"wheelchair": True}}
    for ends in ([at(toy["s"]), at(toy["t"])], [at(toy["t"]), at(toy["s"])]):
        assert route(thataway, *ends, travelMode="WALK")[0]["distanceMeters"] == pytest.approx(350, abs=5)
        walk = thataway.call("compute_routes", {"origin": ends[0], "destination": ends[1], **wheels})
        table = matrix(thataway, ends[:1], ends[1:], **wheels)
        assert [walk["routes"][0]["distanceMeters"], *table["rows"][0]["distanceMeters"]] == pytest.approx(
            [550, 550], abs=5
        )
        assert "Kerbs and slopes" in walk["notices"][0]
        assert table["notices"] == walk["notices"]


@pytest.mark.thorough
def test_a_whole_country_as_a_place_and_a_walk_overseas_each_get_a_notice(home_with, open_thataway):
    thataway = open_thataway(home_with("maldives"), now=NOW)
    male, addu = at(Point(4.1755, 73.5093)), at(Point(-0.63, 73.1))
    assert "has no route" in " ".join(matrix(thataway, [male], [addu], travelMode="WALK")["notices"])
    assert "Maldives is a whole country" in " ".join(matrix(thataway, [male], [{"address": "Maldives"}])["notices"])
