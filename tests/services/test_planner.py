"""Who answers a trip: a region, a server, or an error."""

import json
import time

import httpx2
import pytest

from tests.support.loopback import Answer
from tests.support.roads import LIVE, TUESDAY_NOON, ask, drive, notices, toy_home, way_of
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from tests.support.valhalla_server import valhalla_api
from thataway.core.errors import NotCovered, NotFound, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.services.context import Services

HERE = ToyMap("a---b---c").way("abc", highway="residential", name="Home Street")
ABROAD = (
    ToyMap("a--b---c--d        x-y\n   e---f", Point(48.85, 2.35), cell_m=200)
    .way("ab", highway="primary", name="Rue Haute")
    .way("bc", highway="primary", motor_vehicle__conditional="no @ (07:00-09:00)")
    .way("cd", highway="primary")
    .way("befc", highway="primary")
    .way("xy", highway="primary")
)
COLORADO = [(38.429719, -108.827425), (38.460433, -108.8817)]


@pytest.fixture
def home(built_once):
    return toy_home(built_once, "planner-here", HERE)


@pytest.fixture
def abroad(built_once):
    return toy_home(built_once, "planner-abroad", ABROAD)


@pytest.fixture
def server(abroad, loopback, tmp_path):
    return loopback(valhalla_api(abroad, tmp_path))


@pytest.fixture
def thataway(home, server, open_thataway):
    return open_thataway(home, valhalla_url=server.url, now=TUESDAY_NOON)


def test_without_a_server_the_error_names_both_remedies(home, open_thataway):
    for mode in ("DRIVE", "TRANSIT"):
        with pytest.raises(NotCovered, match=r"thataway add .*--online.*--valhalla-url"):
            drive(open_thataway(home), ABROAD, "ad", travelMode=mode)


@pytest.mark.parametrize(("roads", "mode"), [(ABROAD, "DRIVE"), (HERE, "TRANSIT")])
def test_where_offline_overrules_online_the_error_says_to_drop_it(home, open_thataway, roads, mode):
    with pytest.raises(NotCovered, match="without --offline") as refusal:
        drive(open_thataway(home, online=True, offline=True), roads, "ac", travelMode=mode)
    assert "--online" not in str(refusal.value)


def test_transit_without_a_timetable_is_not_no_route(home, open_thataway):
    with pytest.raises(NotCovered, match=r"no timetable here.*--gtfs"):
        drive(open_thataway(home), HERE, "ac", travelMode="TRANSIT")


def test_a_covered_trip_never_goes_out(thataway, server):
    assert way_of(drive(thataway, HERE, "ac"), HERE) == "abc"
    with pytest.raises(NotFound, match="more than 1 km"):
        ask(thataway, [HERE["a"], (HERE["a"].lat + 0.02, HERE["a"].lng)])
    assert not server.asked


@pytest.mark.parametrize(
    ("marks", "fields"),
    [
        ("ad", {"includeDirections": True, "languageCode": "fr"}),
        ("ad", {"arrivalTime": "2027-01-06T12:00:00+01:00", "computeAlternativeRoutes": True}),
        ("acbd", {"travelMode": "WALK", "optimizeWaypointOrder": True, "routeModifiers": {"avoidFerries": True}}),
        ("ay", {"travelMode": "BICYCLE"}),
    ],
)
def test_a_server_takes_the_way_that_the_same_region_would(thataway, server, abroad, open_thataway, marks, fields):
    remote, local = (drive(one, ABROAD, marks, **fields) for one in (thataway, open_thataway(abroad, now=TUESDAY_NOON)))
    assert remote.keys() == local.keys()
    if "routes" in local:
        assert (way_of(remote, ABROAD), remote["routes"][0].keys()) == (
            way_of(local, ABROAD),
            local["routes"][0].keys(),
        )
    assert server.asked


@pytest.mark.parametrize(("field", "kind"), [("departureTime", 1), ("arrivalTime", 2)])
def test_a_server_is_told_the_local_time(thataway, server, field, kind):
    drive(thataway, ABROAD, "ad", **{field: "2027-01-06T07:03:00Z"})
    assert json.loads(server.asked[0].body)["date_time"] == {"type": kind, "value": "2027-01-06T08:00"}


@pytest.mark.parametrize("field", ["departureTime", "arrivalTime"])
def test_a_trip_with_many_stops_is_sent_in_parts_of_ten(thataway, server, field):
    answer = drive(thataway, ABROAD, "ad" * 13 + "a", includeDirections=True, **{field: "2027-01-06T14:00:00+01:00"})
    sent = sorted((json.loads(asked.body) for asked in server.asked), key=lambda one: one["date_time"]["value"])
    assert [len(one["locations"]) for one in sent] == [10, 10, 9]
    assert len({one["date_time"]["value"] for one in sent}) == 3
    assert len(answer["routes"][0]["legs"]) == 26
    assert way_of(answer, ABROAD) == "abcdcb" * 13 + "a"


def test_a_repeated_trip_is_answered_from_the_cache(thataway, server):
    assert drive(thataway, ABROAD, "ad") == drive(thataway, ABROAD, "ad")
    assert len(server.asked) == 1


def test_a_server_has_no_live_traffic_and_moves_no_point(thataway):
    assert "No live traffic data" in notices(drive(thataway, ABROAD, "ad", **LIVE))
    with pytest.raises(NotFound, match="more than 1 km"):
        ask(thataway, [ABROAD["a"], (48.9, 2.35)])


def test_the_limits_of_a_server_are_passed_on(thataway):
    with pytest.raises(NotCovered, match="exceeds the max distance limit"):
        ask(thataway, [ABROAD["a"], (43.3, 5.4)], travelMode="WALK")


@pytest.mark.parametrize(
    "reply", [Answer(status=500), Answer(status=404), Answer(b"<html>"), Answer({"trip": {}}), Answer([], 400)]
)
def test_a_failing_server_is_an_error_and_never_no_route(thataway, server, reply):
    server.respond = lambda _: reply
    with pytest.raises(Unavailable, match="Your Valhalla server"):
        drive(thataway, ABROAD, "ad")


def test_a_recorded_answer_in_miles_is_read(thataway, server):
    recorded = shared("services/valhalla/route-auto.json").read_bytes()
    server.respond = lambda _: Answer(recorded)
    (route,) = ask(thataway, COLORADO, includeDirections=True)["routes"]
    assert (route["distanceMeters"], route["duration"]) == (10086, "605s")
    assert route["legs"][0]["steps"][0]["instruction"] == "Drive west on State Highway 141/CO 141."
    with pytest.raises(NotFound, match="more than 1 km"):
        ask(thataway, [COLORADO[0], (38.5, -108.9)])


def test_the_public_server_is_named_credited_and_asked_once_a_second(home, server, open_thataway):
    sent = []

    def to_loopback(request):
        sent.append((time.monotonic(), request))
        return httpx2.Response(200, content=httpx2.post(server.url + request.url.path, content=request.content).content)

    thataway = open_thataway(home, online=True, offline=False)
    settings = thataway.services.settings
    thataway.services = Services(settings, Http(settings, httpx2.MockTransport(to_loopback)))
    thataway.context = thataway.context._replace(services=thataway.services)
    answers = [drive(thataway, ABROAD, marks) for marks in ("ad", "da")]
    (first_at, request), (second_at, _) = sent
    assert (request.url.host, request.headers["x-client-id"]) == ("valhalla1.openstreetmap.de", "thataway")
    assert request.headers["user-agent"].startswith("Thataway/")
    assert second_at - first_at > 0.5
    assert "fixthemap" in answers[0]["routes"][0]["attribution"]["title"]
