"""Place IDs, route tokens and remembered pins from release 0.1.0 mean what they meant."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.serving import Served, ToolError
from thataway.core.geo import Point
from thataway.routes.analysis.tokens import read_token

RELEASED = Path(__file__).parent / "released"
ANSWERS = json.loads((RELEASED / "answers.json").read_bytes())
FIRST, SECOND = ({"X-Goog-Api-Key": key} for key in ("first-key", "second-key"))


@pytest.fixture(scope="module")
def upgraded(sample_settings, tmp_path_factory):
    home = tmp_path_factory.mktemp("upgraded")
    shutil.copytree(sample_settings["home"] / "sample", home / "sample")
    shutil.copy(RELEASED / "state.sqlite", home)
    with Served(home=home, tools="all", api_keys="first-key,second-key", now="2027-03-04T06:00:00Z") as server:
        yield server


def at(location):
    return Point(location["latitude"], location["longitude"])


@pytest.mark.parametrize("old", ANSWERS["places"], ids=lambda old: old["title"])
def test_a_place_id_gives_the_same_place(upgraded, old):
    [new] = upgraded.call("search_places", {"textQuery": old["id"]}, FIRST)["places"]
    assert at(new["location"]).distance_to(at(old["location"])) < 1
    assert (new["id"], new["attribution"]["title"]) == (old["id"], old.get("titleById", old["title"]))


@pytest.mark.parametrize("old", ANSWERS["tokens"], ids=lambda old: old["distanceMeters"])
def test_a_route_token_gives_the_trip_that_it_was_made_for(upgraded, old):
    [route] = upgraded.call("compute_routes", old["request"], FIRST)["routes"]
    then, now = read_token(old["token"]), read_token(route["retrievalToken"])
    assert (then.time, then.arrive_by, then.modifiers) == (now.time, now.arrive_by, now.modifiers)
    assert all(
        one.point.distance_to(other.point) < 100 for one, other in zip(then.waypoints, now.waypoints, strict=True)
    )
    assert upgraded.call("search_along_route", {"textQuery": "cafes", "retrievalToken": old["token"]}, FIRST)["results"]


@pytest.mark.parametrize("old", ANSWERS["pins"], ids=lambda old: old["id"])
def test_a_pin_is_remembered_for_the_key_that_resolved_it_and_for_no_other(upgraded, old):
    trip = {"origin": {"placeId": old["id"]}, "destination": {"latLng": old["location"]}, "travelMode": "WALK"}
    assert upgraded.call("compute_routes", trip, FIRST)["routes"][0].get("distanceMeters", 0) < 80
    with pytest.raises(ToolError, match="does not know"):
        upgraded.call("compute_routes", trip, SECOND)
