import json

import pytest

from tests.routes.transit.toy import TOWN, ToyFeed, at, bulletin, update
from tests.support.homes import install
from thataway.core.errors import InvalidArgument, NotCovered, NotFound
from thataway.services.context import Context
from thataway.tools.next_departures import TOOL
from thataway.tools.registry import TOOLS

NOW = at("08:02")


@pytest.fixture(scope="module")
def home(built_once):
    def build(folder):
        feed = ToyFeed().stop("B", stop_name="Old Bridge", platform_code="2").stop("Bx", stop_name="Old Mill")
        feed.trip("late", "B 8:00, D 8:30", line="1", trip_headsign="Docks").trip("gone", "B 8:01, D 8:31", line="1")
        feed.trip("off", "B 8:10, D 8:40", line="1").trip("back", "B 8:07, Bx 8:08, A 8:20", line="2")
        feed.trip("ends", "A 7:50, B 8:03").trip("sets down", "A 7:50, B 8:04 pickup_type=1, D 8:30")
        feed.trip("mill", "Bx 8:06, D 8:30").trip("twin", "Bx 8:06, D 8:30", line="mill")
        news = update("late", {"stop_id": "B", "departure": {"delay": 300}}), update("off", schedule_relationship=3)
        (folder / "live.pb").write_bytes(bulletin(NOW, *news))
        extract = TOWN.write(folder / "town.osm.pbf")
        install(folder, "town", extract, [feed.write(folder / "feed")], live=[folder / "live.pb"])

    return built_once("departures", build)


@pytest.fixture
def ask(home, open_thataway):
    def ask_one(location, home=home, now=NOW, **more):
        where = (
            {"address": location}
            if isinstance(location, str)
            else {"latLng": dict(zip(("latitude", "longitude"), location, strict=True))}
        )
        return TOOL.call({"location": where} | more, Context(open_thataway(home, now=now).services)).to_wire()

    return ask_one


def listed(answer):
    return [f"{one['line']} {one['departureTime'][8:16]}" for one in answer["departures"]]


def test_a_stop_by_name_lists_what_can_be_boarded_there_with_live_delays(ask):
    answer = ask("old bridge", maxResults=4)
    assert listed(answer) == ["1 02T08:05", "2 02T08:07", "1 02T08:10", "1 03T08:00"]
    assert answer["departures"][0] == {
        "departureTime": "2027-03-02T08:05:00+01:00",
        "line": "1",
        "vehicle": "BUS",
        "headsign": "Docks",
        "stop": "Old Bridge",
        "platform": "2",
        "distanceMeters": 0,
        "delay": "300s",
    }
    assert [one.get("cancelled") for one in answer["departures"]] == [None, None, True, None]
    assert answer["returnedLocation"].startswith("Old Bridge, a stop in Stolberg")
    assert answer["attribution"]["title"] == "Departures at Old Bridge - Toy Lines"


def test_a_position_lists_all_stops_near_it_and_each_vehicle_once(ask):
    assert listed(ask(TOWN["B"], maxResults=4)) == ["1 02T08:05", "mill 02T08:06", "2 02T08:07", "1 02T08:10"]


def test_stops_that_are_only_the_nearest_are_said_to_be(ask):
    assert "these are from the nearest" in ask(TOWN["b"])["notices"][-1]


def test_one_line_can_be_asked_for_and_a_wrong_one_gets_the_choices(ask):
    assert listed(ask("Old Bridge", line="2")) == ["2 02T08:07", "2 03T08:07"]
    with pytest.raises(NotFound, match=r"installed timetables have no line .* Their lines there are: 1, 2\."):
        ask("Old Bridge", line="9")


def test_a_date_without_a_timetable_gives_the_dates(ask):
    with pytest.raises(NotCovered, match="covers 2027-01-01 to 2027-12-31"):
        ask("Old Bridge", departureTime="2028-02-01T08:00:00Z")
    with pytest.raises(InvalidArgument, match="between the years"):
        ask("Old Bridge", departureTime="9999-12-31T23:00:00Z")


def test_a_place_without_stops_is_an_error_and_not_an_empty_board(ask):
    with pytest.raises(NotCovered, match="stop within 1,000 m"):
        ask(TOWN["C"])


@pytest.mark.thorough
def test_a_real_bus_station_fits_a_small_answer(ask, home_with):
    home = home_with("newport", gtfs=["newport.zip"])
    answer = ask("Friars Walk, Newport", home, "2023-06-13T08:00:00Z")
    assert [one["departureTime"][:13] for one in answer["departures"]] == ["2023-06-13T09"] * 10
    assert len(json.dumps(answer)) < 4000


@pytest.mark.thorough
def test_a_long_street_says_that_only_some_of_its_stops_are_listed(ask, home_with):
    answer = ask("Cardiff Road, Newport, Wales", home_with("newport", gtfs=["newport.zip"]), "2023-06-13T08:00:00Z")
    assert "only the stops at the centre of Cardiff Road" in answer["notices"][-1]


def test_a_stop_that_only_the_timetable_has_is_a_search_result_and_a_waypoint(home, open_thataway):
    context = Context(open_thataway(home, now=NOW).services)

    def call(tool, **request):
        return TOOLS[tool].call(request, context).to_wire()

    (found,) = call("search_places", textQuery="Old Bridge, Stolberg")["places"]
    assert found["attribution"]["title"] == "Old Bridge - Toy Lines"
    assert call("next_departures", location={"placeId": found["id"]})["returnedLocation"].startswith("Old Bridge")
    for origin in ({"address": "Old Bridge, Stolberg"}, {"placeId": found["id"]}):
        destination = {"latLng": dict(zip(("latitude", "longitude"), TOWN["D"], strict=True))}
        (route,) = call("compute_routes", origin=origin, destination=destination, travelMode="TRANSIT")["routes"]
        assert route["attribution"]["title"].startswith("Old Bridge to ")
