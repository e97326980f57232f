import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from tests.support.loopback import Answer
from tests.support.roads import LIVE, TUESDAY_NOON, drive, notices, seconds, toy_home, way_of
from tests.support.serving import wait_until
from tests.support.toy_map import ToyMap
from thataway.core.geo import METRES_PER_DEGREE

TOWN = (
    ToyMap(
        """
    a----b--------------------c----d
         |                    |
         |                    |
         |                    |
         e--------------------f
    """,
    )
    .way("ab", highway="primary", name="High Street")
    .way("bc", highway="primary", name="High Street")
    .way("cd", highway="primary", name="High Street")
    .way("befc", highway="primary", name="Back Road")
)
DIRECT, AROUND = "abcd", "abefcd"
NO_DATA = "No live traffic data covers this trip"


def feature(marks, north_m=0, **properties):
    line = [[TOWN[mark].lng, TOWN[mark].lat + north_m / METRES_PER_DEGREE] for mark in marks]
    geometry = {"type": "LineString", "coordinates": line}
    return {"type": "Feature", "geometry": geometry, "properties": {"expires": "2099-01-01T00:00:00Z", **properties}}


def collection(*features):
    header = {"feed_info": {"version": "4.2"}} if any("core_details" in one["properties"] for one in features) else {}
    return json.dumps({"type": "FeatureCollection", "features": features} | header)


@pytest.fixture
def home(built_once):
    return toy_home(built_once, "traffic", TOWN)


@pytest.fixture
def with_traffic(home, open_thataway, tmp_path):
    def open_one(*features, now=TUESDAY_NOON):
        (tmp_path / "traffic.json").write_text(collection(*features))
        return open_thataway(home, now=now, traffic=str(tmp_path / "traffic.json"))

    return open_one


def test_a_closure_diverts_only_its_direction_and_only_on_request(with_traffic):
    thataway = with_traffic(feature("bc", closed=True))
    diverted, opposite = drive(thataway, TOWN, "ad", **LIVE), drive(thataway, TOWN, "da", **LIVE)
    assert (way_of(diverted, TOWN), notices(diverted)) == (AROUND, "")
    assert way_of(opposite, TOWN) == DIRECT[::-1]
    assert NO_DATA in notices(opposite)
    assert way_of(drive(thataway, TOWN, "ad"), TOWN) == DIRECT
    assert way_of(drive(thataway, TOWN, "ad", departureTime=TUESDAY_NOON), TOWN) == DIRECT


@pytest.mark.parametrize("now", [TUESDAY_NOON, "2019-06-01T12:00:00Z", None])
@pytest.mark.parametrize("alternatives", [False, True])
def test_a_jam_slows_or_diverts_a_trip_on_any_clock(with_traffic, now, alternatives):
    thataway = with_traffic(feature("cd", speed_kmh=6), feature("bc", speed_kmh=6), now=now)
    usual, live = drive(thataway, TOWN, "cd"), drive(thataway, TOWN, "cd", **LIVE)
    assert seconds(usual) < 30
    assert seconds(live) == pytest.approx(250 / 6 * 3.6, rel=0.2)
    assert not notices(live)
    assert way_of(drive(thataway, TOWN, "ad", computeAlternativeRoutes=alternatives, **LIVE), TOWN) == AROUND


def test_a_speed_on_part_of_a_road_slows_only_that_part(with_traffic):
    half = feature("cd", speed_kmh=6)
    (start, end) = half["geometry"]["coordinates"]
    end[0] = (start[0] + end[0]) / 2
    assert 70 < seconds(drive(with_traffic(half), TOWN, "cd", **LIVE)) < 100


@pytest.mark.parametrize("condition", [{"closed": True}, {"speed_kmh": 2}])
def test_what_has_expired_is_ignored(with_traffic, condition):
    answer = drive(with_traffic(feature("bc", expires="2027-01-05T10:59:00Z", **condition)), TOWN, "ad", **LIVE)
    assert way_of(answer, TOWN) == DIRECT
    assert NO_DATA in notices(answer)


def test_live_speeds_say_nothing_of_tomorrow(with_traffic):
    answer = drive(with_traffic(feature("bc", speed_kmh=2)), TOWN, "ad", departureTime="2027-01-06T12:00:00Z", **LIVE)
    assert way_of(answer, TOWN) == DIRECT
    assert NO_DATA in notices(answer)


def test_a_live_speed_fades_over_an_hour(with_traffic):
    thataway = with_traffic(feature("cd", speed_kmh=6))
    now, later = (
        seconds(drive(thataway, TOWN, "cd", departureTime=f"2027-01-05T11:{minute}:00Z", **LIVE))
        for minute in ("00", "30")
    )
    assert later == pytest.approx((now + seconds(drive(thataway, TOWN, "cd"))) / 2, abs=3)


def test_swapped_coordinates_are_told(with_traffic):
    swapped = feature("bc", closed=True)
    swapped["geometry"]["coordinates"] = [corner[::-1] for corner in swapped["geometry"]["coordinates"]]
    answer = drive(with_traffic(swapped), TOWN, "ad", **LIVE)
    assert way_of(answer, TOWN) == DIRECT
    assert "latitude and longitude swapped" in notices(answer)


def work_zone(geometry, description):
    details = {
        "event_type": "work-zone",
        "road_names": ["High Street"],
        "direction": "eastbound",
        "description": description,
    }
    period = {"start_date": "2027-01-01T00:00:00Z", "end_date": "2027-02-01T00:00:00Z"}
    properties = {"core_details": details, "vehicle_impact": "all-lanes-closed", **period}
    return {"type": "Feature", "id": "1", "geometry": geometry, "properties": properties}


def test_a_road_with_alternating_traffic_is_passable_with_a_notice(with_traffic):
    thataway = with_traffic(work_zone(feature("bc")["geometry"], "Alternating traffic due to bridge work."))
    answer = drive(thataway, TOWN, "ad", **LIVE)
    assert way_of(answer, TOWN) == DIRECT
    assert "takes turns in one lane on High Street" in notices(answer)
    assert "takes turns" not in notices(drive(thataway, TOWN, "ef", **LIVE))


def test_a_closure_at_one_point_closes_the_direction_that_it_names(with_traffic):
    middle = [(TOWN["b"].lng + TOWN["c"].lng) / 2, TOWN["b"].lat]
    thataway = with_traffic(work_zone({"type": "MultiPoint", "coordinates": [middle]}, "Road closed."))
    assert way_of(drive(thataway, TOWN, "ad", **LIVE), TOWN) == AROUND
    assert way_of(drive(thataway, TOWN, "da", **LIVE), TOWN) == DIRECT[::-1]


def test_trips_at_once_each_see_the_closures_of_their_own_time(with_traffic):
    thataway = with_traffic(feature("bc", closed=True, starts="2027-01-06T08:00:00Z", expires="2027-01-06T10:00:00Z"))
    cases = [
        ({}, DIRECT),
        ({"departureTime": "2027-01-06T07:50:00Z"}, DIRECT),
        ({"departureTime": "2027-01-06T07:59:30Z"}, AROUND),
        ({"departureTime": "2027-01-06T09:00:00Z"}, AROUND),
        ({"departureTime": "2027-01-06T10:00:00Z"}, DIRECT),
        ({"arrivalTime": "2027-01-06T10:01:00Z"}, AROUND),
    ] * 10
    with ThreadPoolExecutor(8) as pool:
        ways = list(pool.map(lambda case: way_of(drive(thataway, TOWN, "ad", **case[0], **LIVE), TOWN), cases))
    assert ways == [expected for _, expected in cases]


def test_closures_that_cut_every_way_are_named_as_the_cause(with_traffic):
    answer = drive(with_traffic(feature("bc", closed=True), feature("ef", closed=True)), TOWN, "ad", **LIVE)
    assert "routes" not in answer
    assert "closures leave no way" in notices(answer)


def test_a_changed_file_is_picked_up_and_the_region_is_untouched(with_traffic, tmp_path, home):
    before = {path: path.stat().st_mtime_ns for path in (home / "regions").rglob("*.npy")}
    thataway = with_traffic(feature("bc", closed=True))
    assert way_of(drive(thataway, TOWN, "ad", **LIVE), TOWN) == AROUND
    (tmp_path / "traffic.json").write_text(collection())
    wait_until(lambda: way_of(drive(thataway, TOWN, "ad", **LIVE), TOWN) == DIRECT, 10)
    assert before == {path: path.stat().st_mtime_ns for path in (home / "regions").rglob("*.npy")}


def test_a_broken_source_is_told_and_the_others_apply(home, open_thataway, loopback, caplog):
    server = loopback(
        lambda asked: Answer(collection(feature("bc", closed=True)).encode() if asked.path == "/good" else b"{")
    )
    thataway = open_thataway(home, traffic=f"{server.url}/bad?key=secret,{server.url}/good")
    answer = drive(thataway, TOWN, "ad", **LIVE)
    assert way_of(answer, TOWN) == AROUND
    assert "could not be read" in notices(answer)
    assert "valid JSON" in caplog.text


def test_without_a_source_the_answer_says_so(home, open_thataway):
    assert "no source of traffic data" in notices(drive(open_thataway(home), TOWN, "ad", **LIVE))


def here_result(marks, **flow):
    links = [{"points": [TOWN[mark]._asdict() for mark in pair]} for pair in pairwise(marks)]
    return {
        "location": {"shape": {"links": links}},
        "currentFlow": {"traversability": "open", "confidence": 0.9, **flow},
    }


def test_here_speeds_are_fetched_once_for_a_square_and_credited(home, open_thataway, loopback):
    parts = [{"length": 1050, "traversability": "closed"}, {"length": 250, "speed": 2.0, "confidence": 0.9}]
    server = loopback(lambda _: Answer({"results": [here_result("bcd", speed=9, subSegments=parts)]}))
    thataway = open_thataway(home, now=TUESDAY_NOON, traffic_api_key="k", traffic_api_url=server.url)
    drive(thataway, TOWN, "ab")
    assert not server.asked
    answer = drive(thataway, TOWN, "cd", **LIVE)
    assert seconds(answer) == pytest.approx(125, rel=0.15)
    assert answer["routes"][0]["attribution"]["title"].endswith(" - OpenStreetMap, HERE")
    assert way_of(drive(thataway, TOWN, "ad", **LIVE), TOWN) == AROUND
    assert {asked.path for asked in server.asked} == {"/v7/flow"}
    assert sorted(asked.query["in"] for asked in server.asked) == ["bbox:6,50.7,6.1,50.8", "bbox:6.1,50.7,6.2,50.8"]
    assert server.asked[0].query | {"in": ""} == {"in": "", "locationReferencing": "shape", "apiKey": "k"}


@pytest.mark.parametrize(
    "reply", [Answer(status=401), Answer({"results": [here_result("bc", speed=1, confidence=0.5)]})]
)
def test_a_refusal_or_a_guess_from_here_is_not_live_data(home, open_thataway, loopback, reply):
    thataway = open_thataway(home, traffic_api_key="k", traffic_api_url=loopback(lambda _: reply).url)
    answer = drive(thataway, TOWN, "ad", **LIVE)
    assert way_of(answer, TOWN) == DIRECT
    assert NO_DATA in notices(answer)
