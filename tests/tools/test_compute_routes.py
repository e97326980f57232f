import json
import random
import statistics
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.roads import LIVE, ask, notices, seconds, waypoint
from thataway.core import polyline
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.geo import Point
from thataway.tools.common.json_schema import input_schema, output_schema
from thataway.tools.compute_routes import TOOL

NOW = "2023-06-14T09:00:00Z"
STATION, HOSPITAL = Point(51.5889, -2.9995), Point(51.5797, -2.9935)
SUBURB = Point(51.5875, -2.9525)


@pytest.fixture
def newport(home_with, open_thataway):
    return open_thataway(home_with("newport", gtfs=["newport.zip"]), now=NOW)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"departureTime": "2023-06-15T09:00:00Z", "arrivalTime": "2023-06-15T10:00:00Z"}, "only one of"),
        ({"departureTime": "2023-06-15T09:00:00"}, "with an offset"),
        ({"departureTime": 1686819600}, "RFC 3339"),
        ({"arrivalTime": "tomorrow"}, "RFC 3339"),
        ({"departureTime": "2023-06-14T08:50:00Z"}, "in the past.*It is now 2023-06-14T09:00:00Z"),
        ({"arrivalTime": "0001-01-01T00:00:00+14:00", "travelMode": "WALK"}, "arrivalTime is in the past"),
        ({"departureTime": "2024-06-14T09:00:00Z"}, "365 days"),
        ({"departureTime": "2023-06-07T08:00:00Z", "travelMode": "TRANSIT"}, "7 days back"),
        ({"departureTime": "2023-09-23T09:00:00Z", "travelMode": "TRANSIT"}, "100 days ahead"),
        ({"travelMode": "TRANSIT", "intermediateWaypoints": [waypoint(STATION)]}, "cannot be used with TRANSIT"),
        ({"travelMode": "WALK", **LIVE}, "does not apply to WALK"),
        ({"travelMode": "BICYCLE", **LIVE}, "does not apply to BICYCLE"),
        ({"travelMode": "FLY"}, "BICYCLE"),
        ({"intermediateWaypoints": [waypoint(STATION)] * 26}, "at most 25"),
        ({"destination": None}, "destination is required"),
    ],
)
def test_a_request_that_breaks_a_rule_is_told_which(open_thataway, fields, cause):
    with pytest.raises(InvalidArgument, match=cause):
        ask(open_thataway(now=NOW), [STATION, HOSPITAL], **fields)


def test_the_tool_is_within_its_share_of_the_list():
    listed = [TOOL.description, input_schema(TOOL.request), output_schema(TOOL.response)]
    assert len(json.dumps(listed, separators=(",", ":"))) < 7500


def test_googles_request_gets_googles_keys_and_a_title_that_names_the_ends(newport):
    answer = newport.call(
        "compute_routes",
        {
            "origin": {"address": "Newport Cathedral, Newport"},
            "destination": {"address": "Royal Gwent Hospital"},
            "travel_mode": "ROUTE_TRAVEL_MODE_UNSPECIFIED",
            "routingPreference": "ROUTING_PREFERENCE_UNSPECIFIED",
        },
    )
    (route,) = answer.pop("routes")
    assert (answer, set(route)) == ({}, {"distanceMeters", "duration", "attribution", "retrievalToken"})
    origin, destination = route["attribution"]["title"].removesuffix(" - OpenStreetMap").split(" to ")
    assert "Cathedral" in origin
    assert destination.startswith("Royal Gwent Hospital, ")
    assert 300 < route["distanceMeters"] < 2500


def test_directions_have_times_ends_and_steps_in_the_language(newport):
    asked = {"includeDirections": True, "arrivalTime": "2023-06-14T12:00:00+01:00", "languageCode": "de-AT"}
    answer = ask(newport, [STATION, HOSPITAL, SUBURB], **asked)
    (route,) = answer["routes"]
    departure, arrival = (datetime.fromisoformat(route[key]) for key in ("departureTime", "arrivalTime"))
    assert (route["arrivalTime"], route["timeZone"]) == ("2023-06-14T11:00:00Z", "Europe/London")
    assert (arrival - departure).total_seconds() == seconds(answer)
    first, second = route["legs"]
    assert first["end"] == second["start"]
    assert first["end"]["location"] == waypoint(HOSPITAL)["latLng"]
    assert any("abbiegen" in step["instruction"] for step in second["steps"])
    assert sum(step["distanceMeters"] for step in second["steps"]) == pytest.approx(second["distanceMeters"], abs=20)


def test_no_walking_step_is_a_mere_jog(newport):
    steps = ask(newport, [STATION, SUBURB], travelMode="WALK", includeDirections=True)["routes"][0]["legs"][0]["steps"]
    assert min(step["distanceMeters"] for step in steps[:-2]) >= 10


def test_a_drive_to_a_place_whose_nearest_road_is_cut_off_takes_the_next(home_with, open_thataway):
    kiasma, market = Point(60.17205, 24.93665), Point(60.16745, 24.95260)
    assert (
        1000 < ask(open_thataway(home_with("helsinki-centre")), [kiasma, market])["routes"][0]["distanceMeters"] < 3000
    )


def test_a_language_without_directions_is_told(newport):
    assert "in English" in notices(ask(newport, [STATION, HOSPITAL], includeDirections=True, languageCode="tlh"))


def test_an_arrival_that_cannot_be_made_any_more_is_told(newport):
    assert "which has passed" in notices(
        ask(newport, [STATION, SUBURB], travelMode="WALK", arrivalTime="2023-06-14T09:05:00Z")
    )


@pytest.mark.parametrize("when", [{}, {"arrivalTime": "2023-06-14T12:00:00Z"}])
def test_alternatives_differ(newport, when):
    routes = ask(newport, [Point(51.565, -3.03), SUBURB], computeAlternativeRoutes=True, **when)["routes"]
    assert len({route["encodedPolyline"] for route in routes}) == len(routes) > 1


def test_twenty_five_stops_are_served(newport):
    answer = ask(newport, [STATION, *[SUBURB, HOSPITAL] * 13], includeDirections=True, optimizeWaypointOrder=True)
    assert len(answer["routes"][0]["legs"]) == 26
    assert sorted(answer["routes"][0]["optimizedIntermediateWaypointIndex"]) == list(range(25))


def test_transit_directions_name_the_line_its_stops_and_the_agency(newport):
    (route, *_) = ask(newport, [STATION, SUBURB], travelMode="TRANSIT", includeDirections=True)["routes"]
    steps = route["legs"][0]["steps"]
    ride = next(step["transitDetails"] for step in steps if step["travelMode"] == "TRANSIT")
    assert steps[0]["travelMode"] == "WALK"
    assert route["departureTime"] <= ride["departureStop"]["time"] < ride["arrivalStop"]["time"] <= route["arrivalTime"]
    assert ride["departureStop"]["localTime"].startswith("10:")
    assert (bool(ride["line"]), ride["vehicle"]) == (True, "BUS")
    assert ride["agency"] in route["attribution"]["title"]
    assert route["attribution"]["url"].startswith("http")
    assert "openstreetmap" not in route["attribution"]["url"]


def test_a_wish_to_avoid_ferries_is_not_dropped_in_silence_by_transit(newport):
    answer = ask(newport, [STATION, SUBURB], travelMode="TRANSIT", routeModifiers={"avoidFerries": True})
    assert "may take a ferry" in " ".join(answer["notices"])


TOWN_POINTS = st.builds(Point, st.floats(51.575, 51.593), st.floats(-3.02, -2.96))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TOWN_POINTS, TOWN_POINTS, st.sampled_from(["DRIVE", "WALK", "BICYCLE"]))
def test_a_route_joins_its_ends_or_says_how_far_off_it_is(newport, origin, destination, mode):
    answer = ask(newport, [origin, destination], travelMode=mode)
    for route in answer.get("routes", ()):
        line = polyline.decode(route["encodedPolyline"])
        gap_m = max(line[0].distance_to(origin), line[-1].distance_to(destination))
        assert gap_m < 152 or (gap_m < 1000 and " m from " in notices(answer))
        assert sum(map(Point.distance_to, line, line[1:])) == pytest.approx(route["distanceMeters"], rel=0.03, abs=10)


def median_kmh(thataway, box):
    chance, speeds = random.Random(1), []
    while len(speeds) < 25:
        ends = [Point(chance.uniform(box[0], box[2]), chance.uniform(box[1], box[3])) for _ in range(2)]
        answer = ask(thataway, ends)
        speeds += [3.6 * route["distanceMeters"] / max(1, seconds(answer)) for route in answer.get("routes", ())]
    return statistics.median(speeds)


def test_a_drive_across_a_town_is_at_a_believable_speed(newport):
    assert 20 <= median_kmh(newport, (51.575, -3.02, 51.595, -2.96)) <= 35


@pytest.mark.thorough
def test_a_drive_on_open_roads_is_near_their_limit(home_with, open_thataway):
    answer = ask(open_thataway(home_with("imperial-county")), [Point(32.7735, -115.56), Point(32.7385, -115.9935)])
    assert 85 <= 3.6 * answer["routes"][0]["distanceMeters"] / seconds(answer) <= 115


@pytest.mark.thorough
def test_the_maldives_have_routes_only_where_there_are_roads(home_with, open_thataway):
    thataway = open_thataway(home_with("maldives"))
    male, hulhumale, maafushi, sea = (4.1755, 73.5093), (4.2133, 73.5426), (3.9417, 73.4903), (4.10, 73.58)
    assert 6000 < ask(thataway, [male, hulhumale])["routes"][0]["distanceMeters"] < 12_000
    across = ask(thataway, [male, maafushi], travelMode="WALK")
    assert "routes" not in across or "ferry" in notices(across)
    with pytest.raises(NotFound, match=r"more than 1 km|not covered"):
        ask(thataway, [male, sea])
