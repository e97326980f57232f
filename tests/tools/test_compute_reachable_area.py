import json

import pytest
import shapely

from tests.routes.analysis.valley import (
    DATE_LINE,
    NOW,
    VALLEY,
    at,
    names,
    remote_only,
    route,
    seconds,
    toy_home,
    valhalla_server,
)
from tests.support.loopback import Answer
from thataway.core.errors import InvalidArgument, NotFound, Unavailable
from thataway.core.geo import Point
from thataway.services.context import Context
from thataway.tools.compute_reachable_area import TOOL

MARKET = at(Point(50.7762, 6.0838))


def reach(thataway, origin, minutes, **options):
    return thataway.call("compute_reachable_area", {"origin": origin, "minutes": minutes, **options})


def outline(answer):
    return shapely.geometry.shape(answer["area"]["outline"])


def holds(answer, point):
    return shapely.intersects_xy(outline(answer), point.lng, point.lat)


@pytest.fixture
def valley(built_once, open_thataway):
    return open_thataway(toy_home(built_once, "valley", VALLEY), now=NOW)


@pytest.fixture
def aachen(home_with, open_thataway):
    return open_thataway(home_with("aachen"), now=NOW)


def test_the_area_runs_along_the_streets_as_far_as_the_time_allows(valley):
    answer = reach(valley, at(VALLEY["b"]), 10, travelMode="WALK")
    assert answer["area"]["furthestMeters"]["west"] == pytest.approx(850, abs=120)
    assert holds(answer, VALLEY["c"])
    assert not holds(answer, VALLEY["e"])


def test_a_place_that_is_near_but_takes_too_long_is_left_out(valley):
    assert names(reach(valley, at(VALLEY["b"]), 10, travelMode="WALK", textQuery="cafes")) == ["Wayside"]


def test_with_no_place_in_reach_it_says_so(valley):
    answer = reach(valley, at(VALLEY["b"]), 2, travelMode="WALK", textQuery="Lidl")
    assert "results" not in answer
    assert 'Nothing that matches "Lidl"' in answer["notices"][-1]


def test_an_origin_far_from_any_road_is_an_error(valley):
    with pytest.raises(NotFound, match="more than 1 km"):
        reach(valley, at(VALLEY["q"]), 10)


@pytest.mark.parametrize("minutes", [0, 121])
def test_the_time_is_limited(valley, minutes):
    with pytest.raises(InvalidArgument, match="minutes"):
        reach(valley, at(VALLEY["a"]), minutes)


def test_the_map_gets_the_area_the_origin_and_the_places(valley):
    request = {"origin": at(VALLEY["b"]), "minutes": 10, "travelMode": "WALK", "textQuery": "cafes"}
    drawing = TOOL.call(request, Context(valley.services, wants_drawing=True)).drawing
    assert [pin.mark for pin in drawing.pins] == ["A", "0"]
    assert shapely.Polygon(drawing.areas[0][0]).intersects(shapely.Point(VALLEY["c"]))


def test_a_server_gives_much_the_same_area_as_a_region(valley, loopback, open_thataway, built_once, tmp_path):
    remote = remote_only(built_once, open_thataway, valhalla_server(loopback, built_once, tmp_path))
    areas = [reach(one, at(VALLEY["b"]), 10, travelMode="WALK")["area"] for one in (remote, valley)]
    remote, local = (shapely.geometry.shape(area["outline"]) for area in areas)
    assert (remote & local).area > 0.5 * (remote | local).area
    assert areas[0]["furthestMeters"]["west"] == pytest.approx(areas[1]["furthestMeters"]["west"], rel=0.2)


@pytest.mark.parametrize("body", [[], {}, {"features": [{"geometry": {"type": "Polygon", "coordinates": [[1]]}}]}])
def test_a_servers_area_of_the_wrong_shape_is_an_error(valley, loopback, open_thataway, built_once, tmp_path, body):
    server = valhalla_server(loopback, built_once, tmp_path)
    honest = server.respond
    server.respond = lambda asked: Answer(body) if asked.path == "/isochrone" else honest(asked)
    with pytest.raises(Unavailable):
        reach(remote_only(built_once, open_thataway, server), at(VALLEY["b"]), 10)


def test_places_come_quickest_first_with_the_times_of_compute_routes(aachen):
    answer = reach(aachen, MARKET, 10, travelMode="WALK", textQuery="pharmacies")
    durations = [seconds(result["duration"]) for result in answer["results"]]
    walks = [route(aachen, MARKET, {"placeId": one["place"]["id"]}, travelMode="WALK")[0] for one in answer["results"]]
    assert len(durations) == 5
    assert durations == sorted(durations) == pytest.approx([seconds(walk["duration"]) for walk in walks], abs=3)
    assert "notices" not in answer
    assert len(json.dumps(answer, separators=(",", ":"))) < 4000


def test_the_nearest_are_found_among_hundreds(aachen):
    near, far = (reach(aachen, MARKET, minutes, travelMode="WALK", textQuery="restaurants") for minutes in (3, 60))
    assert names(far) == names(near)


def test_an_area_that_meets_the_edge_of_the_map_says_so_and_stays_small(aachen):
    answer = reach(aachen, MARKET, 30)
    assert "edge of the installed map" in answer["notices"][0]
    assert shapely.get_num_coordinates(outline(answer)) <= 40
    assert outline(answer).is_valid


@pytest.mark.parametrize("origin", "be")
def test_an_area_across_the_180th_meridian_is_cut_there(built_once, open_thataway, origin):
    islands = open_thataway(toy_home(built_once, "date-line", DATE_LINE), now=NOW)
    answer = reach(islands, at(DATE_LINE[origin]), 30, travelMode="WALK", textQuery="cafes")
    assert sorted(names(answer)) == ["Today", "Yesterday"]
    assert all(holds(answer, DATE_LINE[mark]) for mark in "abef")
    assert outline(answer).is_valid
    assert outline(answer).bounds[::2] == (-180, 180)
    assert not holds(answer, Point(-16.8, 0))
    assert answer["area"]["squareKilometers"] < 0.5
    assert max(answer["area"]["furthestMeters"].values()) == pytest.approx(1_650, abs=100)
