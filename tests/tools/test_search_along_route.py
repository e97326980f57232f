import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.routes.analysis.valley import DATE_LINE, NOW, VALLEY, at, names, route, seconds, toy_home
from tests.support.toy_map import ToyMap
from thataway.core import polyline
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.geo import Point
from thataway.services.context import Context
from thataway.tools.search_along_route import TOOL

HIGH_STREET = {"origin": at(VALLEY["a"]), "destination": at(VALLEY["e"])}
TRAFFIC = "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL"
ACROSS_AACHEN = [at(Point(50.7905, 6.0545)), at(Point(50.7560, 6.1320))]


def along(thataway, query="cafes", **request):
    return thataway.call("search_along_route", {"textQuery": query, **request})


def detours(answer):
    return dict(
        zip(names(answer), (seconds(one["detourSummary"]["detourDuration"]) for one in answer["results"]), strict=True)
    )


@pytest.fixture
def valley(built_once, open_thataway):
    return open_thataway(toy_home(built_once, "valley", VALLEY), now=NOW)


@pytest.fixture
def aachen(home_with, open_thataway):
    return open_thataway(home_with("aachen"), now=NOW)


def test_places_are_ranked_by_the_way_there_and_not_by_the_straight_line(valley):
    answer = along(valley, routeEndpoints=HIGH_STREET)
    assert set(names(answer)[:2]) == {"Wayside", "Last Stop"}
    assert names(answer)[2:] == ["Far Bank", "Loop Cafe"]
    assert answer["results"][0]["detourSummary"] == {"detourDuration": "0s", "localizedDetourDistance": "0 m"}


def test_a_one_way_street_costs_a_detour_in_one_direction_only(valley):
    back = {"origin": HIGH_STREET["destination"], "destination": HIGH_STREET["origin"]}
    distances = [
        dict(zip(names(answer), answer["results"], strict=True))["Loop Cafe"]["detourSummary"][
            "localizedDetourDistance"
        ]
        for answer in (along(valley, routeEndpoints=HIGH_STREET), along(valley, routeEndpoints=back))
    ]
    assert distances == ["2.0 km", "400 m"]


def test_a_place_that_no_road_leads_to_is_not_offered(valley):
    answer = along(valley, "Island Cafe", routeEndpoints=HIGH_STREET)
    assert "results" not in answer
    assert "none can be reached" in answer["notices"][0]


def test_finding_nothing_says_where_it_looked(valley):
    assert "within 5 km of the route" in along(valley, "casinos", routeEndpoints=HIGH_STREET)["notices"][0]


@pytest.mark.parametrize("query", ["Lidl", "lidl", "supermarkets", "Supermarkt"])
def test_a_chain_is_found_by_name_or_kind(valley, query):
    assert names(along(valley, query, routeEndpoints=HIGH_STREET)) == ["Lidl"]


def test_a_place_that_is_known_to_fit_beats_nearer_ones_of_which_it_is_unknown(valley):
    assert names(along(valley, "vegan cafes", routeEndpoints=HIGH_STREET))[0] == "Loop Cafe"


def test_the_summary_cites_each_result_with_its_detour_in_the_language_asked(valley):
    answer = along(valley, routeEndpoints=HIGH_STREET, languageCode="de", pageSize=4, includeExtendedDetails=True)
    last = answer["summary"].split("\n\n")[3]
    assert last.startswith("**Loop Cafe** [3]")
    assert "Umweg" in last
    assert "2,0 km" in last
    assert answer["results"][3]["place"]["details"]["name"] == "Loop Cafe"


def test_the_region_code_sets_the_units(valley):
    answer = along(valley, "Loop Cafe", routeEndpoints=HIGH_STREET, regionCode="US")
    assert answer["results"][0]["detourSummary"]["localizedDetourDistance"] == "1.2 mi"


def test_a_polyline_is_followed_even_where_it_is_not_the_best_way_and_gives_no_durations(valley):
    answer = along(valley, encodedPolyline=polyline.encode(VALLEY[mark] for mark in "afghie"))
    assert names(answer)[0] == "Far Bank"
    assert answer["results"][0]["detourSummary"] == {"localizedDetourDistance": "0 m"}


def test_a_token_keeps_the_stops_of_its_route_on_another_replica(valley, built_once, open_thataway, tmp_path):
    (found,) = route(valley, *(at(VALLEY[mark]) for mark in "aha"))
    replica = open_thataway(toy_home(built_once, "valley", VALLEY), now="2027-03-01T00:00:00Z")
    answer = along(replica, retrievalToken=found["retrievalToken"])
    assert detours(answer)["Far Bank"] <= 1
    assert "notices" not in answer


def test_a_token_from_before_the_map_changed_says_so(valley, built_once, open_thataway):
    (found,) = route(valley, at(VALLEY["b"]), at(VALLEY["g"]))
    bridged = ToyMap("a")
    bridged.__dict__.update(VALLEY.__dict__, _ways=dict(VALLEY._ways))
    bridged.way("bg", highway="secondary")
    newer = open_thataway(toy_home(built_once, "valley-bridged", bridged), now=NOW)
    assert "has changed" in along(newer, retrievalToken=found["retrievalToken"])["notices"][0]


def test_a_closure_takes_a_place_off_the_list_only_under_traffic(built_once, open_thataway, tmp_path):
    line = [[VALLEY[mark].lng, VALLEY[mark].lat] for mark in "dk"]
    closure = {
        "type": "Feature",
        "properties": {"closed": True, "expires": "2030-01-01T00:00:00Z"},
        "geometry": {"type": "LineString", "coordinates": line},
    }
    feed = tmp_path / "closures.geojson"
    feed.write_text(json.dumps({"type": "FeatureCollection", "features": [closure]}))
    thataway = open_thataway(toy_home(built_once, "valley", VALLEY), now=NOW, traffic=[str(feed)])
    assert "Loop Cafe" in names(along(thataway, routeEndpoints=HIGH_STREET))
    live = along(thataway, routeEndpoints=HIGH_STREET, routingPreference=TRAFFIC)
    assert sorted(names(live)) == ["Far Bank", "Last Stop", "Wayside"]


def test_traffic_without_any_data_says_so(valley):
    assert "No live traffic" in along(valley, routeEndpoints=HIGH_STREET, routingPreference=TRAFFIC)["notices"][0]


def test_results_are_spread_along_a_long_route(built_once, open_thataway):
    toy = ToyMap("a123456--b------c-------7-----d---------8---e", cell_m=1000)
    toy.way("a123456bc7d8e", highway="primary")
    for mark in "12345678":
        toy.tag(mark, amenity="fuel", name=f"Fuel {mark}")
    thataway = open_thataway(toy_home(built_once, "long-road", toy), now=NOW)
    answer = along(thataway, "gas stations", routeEndpoints={"origin": at(toy["a"]), "destination": at(toy["e"])})
    assert len(names(answer)) == 5
    assert {"Fuel 7", "Fuel 8"} < set(names(answer))
    assert max(detours(answer).values()) <= 2


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [
        ({}, "exactly one"),
        ({"routeEndpoints": HIGH_STREET, "encodedPolyline": "??"}, "found routeEndpoints and encodedPolyline"),
        ({"retrievalToken": "rt1AAAAAAAAAAAAAAAA"}, "damaged"),
        ({"retrievalToken": "x", "travelMode": "WALK"}, "stands for a drive"),
        ({"routeEndpoints": HIGH_STREET, "travelMode": "TRANSIT"}, "travelMode"),
        ({"routeEndpoints": HIGH_STREET, "travelMode": "WALK", "routingPreference": TRAFFIC}, "traffic"),
        ({"encodedPolyline": "??"}, "two points"),
        ({"encodedPolyline": "not a line"}, "damaged"),
    ],
)
def test_a_bad_request_names_its_fault(valley, request_, complaint):
    with pytest.raises(InvalidArgument, match=complaint):
        along(valley, **request_)


def test_fields_sent_empty_beside_the_route_are_filler(valley):
    assert names(along(valley, routeEndpoints=HIGH_STREET, retrievalToken="", encodedPolyline=""))
    assert names(along(valley, routeEndpoints={}, encodedPolyline=polyline.encode([VALLEY["a"], VALLEY["e"]])))


def test_ends_that_no_road_joins_are_an_error(valley):
    with pytest.raises(NotFound, match="no DRIVE route"):
        along(valley, routeEndpoints={"origin": at(VALLEY["a"]), "destination": at(VALLEY["n"])})


def test_a_route_of_no_length_is_searched_around_its_one_point(valley):
    assert (
        names(along(valley, routeEndpoints={"origin": at(VALLEY["a"]), "destination": at(VALLEY["a"])}))[0] == "Wayside"
    )


def test_the_map_gets_the_route_and_a_pin_for_each_result(valley):
    request = {"textQuery": "cafes", "routeEndpoints": HIGH_STREET}
    drawing = TOOL.call(request, Context(valley.services, wants_drawing=True)).drawing
    assert [pin.mark for pin in drawing.pins] == ["0", "1", "2", "3"]
    assert drawing.lines[0][-1].distance_to(VALLEY["e"]) < 1


@pytest.mark.parametrize("mode", ["DRIVE", "WALK", "BICYCLE"])
def test_a_detour_is_what_compute_routes_adds_for_that_stop(aachen, mode):
    ends = [at(Point(50.7800, 6.0750)), at(Point(50.7700, 6.0900))]
    answer = along(aachen, "pharmacy", routeEndpoints={"origin": ends[0], "destination": ends[1]}, travelMode=mode)
    direct = seconds(route(aachen, *ends, travelMode=mode)[0]["duration"])
    assert len(answer["results"]) == 5
    assert len(json.dumps(answer)) < 4000
    for result in answer["results"]:
        via = route(aachen, ends[0], {"placeId": result["place"]["id"]}, ends[1], travelMode=mode)[0]
        added = max(0, seconds(via["duration"]) - direct)
        assert seconds(result["detourSummary"]["detourDuration"]) == pytest.approx(added, abs=10)


def test_each_alternative_has_a_token_that_gives_its_own_line(aachen):
    routes = route(aachen, *ACROSS_AACHEN, computeAlternativeRoutes=True, includePolyline=True)
    assert len(routes) > 1
    for found in routes:
        request = {"textQuery": "bakery", "retrievalToken": found["retrievalToken"]}
        answer = TOOL.call(request, Context(aachen.services, wants_drawing=True))
        (line,) = answer.drawing.lines
        assert all(min(map(point.distance_to, line)) < 45 for point in polyline.decode(found["encodedPolyline"])[::5])
        assert answer.results


@pytest.mark.parametrize("query", ["pharmacies in Aachen", "pharmacy along the way", "Apotheke"])
def test_a_query_may_say_where_or_not(aachen, query):
    answer = along(aachen, query, routeEndpoints=dict(zip(HIGH_STREET, ACROSS_AACHEN, strict=True)))
    assert answer["summary"].count("pharmacy") == 5


def test_the_far_side_of_a_motorway_costs_the_way_round_by_its_exits(built_once, open_thataway):
    toy = ToyMap(
        """
        .        1
        f-------g-h---------e
        a-------b-c---------d
        .        2
        """,
        cell_m=200,
    )
    toy.points |= {mark: toy[mark]._replace(lat=(toy[mark].lat + toy[road].lat) / 2) for mark, road in ("1g", "2b")}
    toy.way("abcd", highway="motorway", oneway="yes").way("ehgf", highway="motorway", oneway="yes")
    toy.way("de", highway="primary").way("fa", highway="primary")
    for ramp, name in (("h1g", "Westbound"), ("b2c", "Eastbound")):
        toy.way(ramp, highway="unclassified", oneway="yes").tag(ramp[1], amenity="fuel", name=name)
    thataway = open_thataway(toy_home(built_once, "motorway", toy), now=NOW)
    answer = along(thataway, "fuel", routeEndpoints={"origin": at(toy["a"]), "destination": at(toy["d"])})
    assert names(answer) == ["Eastbound", "Westbound"]
    assert answer["results"][1]["detourSummary"]["localizedDetourDistance"] == "8.4 km"


def test_an_answer_of_compute_routes_with_25_stops_and_its_token_stays_small(aachen):
    found = [
        aachen.call("search_places", {"textQuery": f"{kind} in Aachen", "pageSize": 9})["places"]
        for kind in ("pharmacies", "supermarkets", "hotels")
    ]
    routes = route(aachen, *({"placeId": place["id"]} for places in found for place in places))
    assert len(json.dumps(routes)) < 4000
    assert "notices" not in along(aachen, "gas stations", retrievalToken=routes[0]["retrievalToken"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(sorted(VALLEY.points.values())) | st.just(Point(0, 179.9)), max_size=8))
def test_any_polyline_gets_an_answer_or_a_reason(valley, points):
    try:
        answer = along(valley, encodedPolyline=polyline.encode(points))
    except (InvalidArgument, NotFound):
        return
    assert answer.get("results") or answer["notices"]


def test_a_route_across_the_180th_meridian_has_its_stops_on_both_sides(built_once, open_thataway):
    islands = open_thataway(toy_home(built_once, "date-line", DATE_LINE), now=NOW)
    ends = {"origin": at(DATE_LINE["a"]), "destination": at(DATE_LINE["f"])}
    (drive,) = route(islands, *ends.values(), includePolyline=True)
    for way in ({"routeEndpoints": ends}, {"retrievalToken": drive["retrievalToken"]}):
        assert detours(along(islands, **way)) == {"Today": 0, "Yesterday": 0}
    answer = along(islands, encodedPolyline=drive["encodedPolyline"])
    assert names(answer) == ["Today", "Yesterday"]
    assert "1.6 km" in answer["summary"]
    assert "notices" not in answer
