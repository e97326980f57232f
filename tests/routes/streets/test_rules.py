"""Restrictions, modifiers and stops, each on its own part of one toy map."""

import json

import pytest

from tests.support.roads import LIVE, TUESDAY_NOON, drive, notices, seconds, toy_home, way_of
from tests.support.toy_map import ToyMap

STREET = {"highway": "residential", "name": "Long Way"}
TOWN = ToyMap(
    """
    a-------------------b--c---d--e      f--g----h--i       j--k---l--m      A--B---C--D--E
                           |   |            |    |             |   |            |   |
                           |   |            n    |             |   |            |   |
                           x---y            |    |             p---q            F---G
                                            o----r


    H--I-----------J--K      L--M---N--O      P--Q---R--S       1--2--3--4--5--6
       |           |            |   |            |   |
       |           |            |   |            |   |
       T-----------U            V---W            X---Y
    """,
    cell_m=100,
)
for marks in ("abc", "de", "cxyd", "fg", "ghi", "gn", "nor", "rh", "jk", "lm", "kpql", "AB", "CD", "BFGC"):
    TOWN.way(marks, **STREET)
for marks in ("HI", "JK", "ITUJ", "LM", "NO", "MVWN", "PQ", "RS", "QXYR", "12", "34"):
    TOWN.way(marks, **STREET)
TOWN.way("cd", highway="residential", name="School Lane", motor_vehicle__conditional="no @ (Mo-Fr 07:00-09:00)")
TOWN.relation(
    {"fg": "from", "g": "via", "gn": "to"}, type="restriction", restriction__conditional="no_right_turn @ (07:00-09:00)"
)
TOWN.way("kl", highway="residential", toll="yes").way(
    "BC", route="ferry", motor_vehicle="yes", foot="yes", duration="00:01"
)
TOWN.way("DE", highway="residential", toll="yes").way("IJ", highway="motorway", oneway="no")
TOWN.way("MN", highway="steps").way("QR", highway="pedestrian").way(
    "23", route="ferry", motor_vehicle="yes", foot="yes"
)
for marks in ("45", "56"):
    TOWN.way(marks, highway="residential", motor_vehicle__conditional="no @ (11:00-22:00)")


@pytest.fixture
def town(built_once, open_thataway):
    return lambda now=TUESDAY_NOON: open_thataway(toy_home(built_once, "rules", TOWN), now=now)


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ({}, "bcde"),
        ({"departureTime": "2027-01-06T08:00:00+01:00"}, "bcxyde"),
        ({"departureTime": "2027-01-06T06:30:00Z"}, "bcxyde"),
        ({"departureTime": "2027-01-06T08:30:00Z"}, "bcde"),
        ({"departureTime": "2027-01-09T08:00:00+01:00"}, "bcde"),
        ({"arrivalTime": "2027-01-06T08:00:00+01:00"}, "bcxyde"),
        ({"departureTime": "2027-01-06T08:00:00+01:00", "computeAlternativeRoutes": True}, "bcxyde"),
    ],
)
def test_a_road_is_shut_in_its_local_hours(town, when, expected):
    assert way_of(drive(town(), TOWN, "be", **when), TOWN) == expected


def test_leaving_now_means_now_on_our_clock(town):
    assert way_of(drive(town("2019-03-06T08:00:00+01:00"), TOWN, "be"), TOWN) == "bcxyde"


def test_a_restriction_that_begins_during_the_trip_is_obeyed(town):
    assert way_of(drive(town(), TOWN, "ae", departureTime="2027-01-06T06:58:00+01:00"), TOWN) == "abcxyde"
    assert way_of(drive(town(), TOWN, "ae", departureTime="2027-01-06T06:45:00+01:00"), TOWN) == "abcde"


def test_a_restriction_that_ends_just_before_the_arrival_is_obeyed(town):
    assert way_of(drive(town(), TOWN, "ea", arrivalTime="2027-01-06T09:02:00+01:00"), TOWN) == "edyxcba"


def test_a_turn_is_banned_only_in_its_hours(town):
    assert way_of(drive(town(), TOWN, "fo"), TOWN) == "fgno"
    assert "fgn" not in way_of(drive(town(), TOWN, "fo", departureTime="2027-01-06T08:00:00+01:00"), TOWN)


def test_a_drive_into_a_zone_that_is_shut_at_that_hour_ends_at_its_edge(town):
    answer = drive(town(), TOWN, "16")
    assert way_of(answer, TOWN).startswith("1234")
    assert "6" not in way_of(answer, TOWN)
    assert "The route ends" in notices(answer)


@pytest.mark.parametrize(
    ("marks", "mode", "modifier", "usual", "avoiding"),
    [
        ("jm", "DRIVE", "avoidTolls", "jklm", "jkpqlm"),
        ("HK", "DRIVE", "avoidHighways", "HIJK", "HITUJK"),
        ("AD", "WALK", "avoidFerries", "ABCD", "ABFGCD"),
        ("LO", "WALK", "wheelchair", "LMNO", "LMVWNO"),
    ],
)
def test_a_modifier_takes_the_longer_way(town, marks, mode, modifier, usual, avoiding):
    assert way_of(drive(town(), TOWN, marks, travelMode=mode), TOWN) == usual
    answer = drive(town(), TOWN, marks, travelMode=mode, routeModifiers={modifier: True})
    assert way_of(answer, TOWN) == avoiding
    assert "Kerbs and slopes" in notices(answer) if modifier == "wheelchair" else not notices(answer)


@pytest.mark.parametrize(
    ("marks", "modifier", "what"), [("CE", "avoidTolls", "toll road"), ("14", "avoidFerries", "ferry")]
)
def test_what_cannot_be_avoided_is_used_with_a_notice(town, marks, modifier, what):
    answer = drive(town(), TOWN, marks, routeModifiers={modifier: True})
    assert answer["routes"]
    assert f"a {what}, which could not be avoided" in notices(answer)


def test_a_ferry_comes_with_a_warning_about_the_wait(town):
    assert "timetable is not known" in notices(drive(town(), TOWN, "14"))


def test_a_pedestrian_street_is_walked_but_not_driven(town):
    assert way_of(drive(town(), TOWN, "PS", travelMode="WALK"), TOWN) == "PQRS"
    assert way_of(drive(town(), TOWN, "PS"), TOWN) == "PQXYRS"


def test_stops_are_visited_as_given_unless_their_order_is_optimised(town):
    as_given = drive(town(), TOWN, "adbce")
    best = drive(town(), TOWN, "adbce", optimizeWaypointOrder=True)
    assert "optimizedIntermediateWaypointIndex" not in as_given["routes"][0]
    assert best["routes"][0]["optimizedIntermediateWaypointIndex"] == [1, 2, 0]
    assert way_of(best, TOWN) == "abcde"
    assert seconds(best) < seconds(as_given)


def test_a_stop_on_another_island_leaves_no_route_in_any_order(town):
    assert "routes" not in drive(town(), TOWN, "ajbe", optimizeWaypointOrder=True)


def test_a_trip_with_stops_says_why_it_has_no_alternatives(town):
    answer = drive(town(), TOWN, "abe", computeAlternativeRoutes=True)
    assert len(answer["routes"]) == 1
    assert "with stops" in notices(answer)


def test_a_trip_to_where_it_starts_has_no_length(town):
    assert drive(town(), TOWN, "bb")["routes"][0]["distanceMeters"] == 0


def test_live_speeds_under_a_frozen_clock_never_open_a_road_that_is_shut_then(built_once, open_thataway, tmp_path):
    line = {"type": "LineString", "coordinates": [[TOWN[mark].lng, TOWN[mark].lat] for mark in "bc"]}
    jam = {"geometry": line, "properties": {"speed_kmh": 6, "expires": "2099-01-01T00:00:00Z"}}
    (tmp_path / "jam.json").write_text(json.dumps({"features": [jam]}))
    home = toy_home(built_once, "rules", TOWN)
    thataway = open_thataway(home, now="2019-03-06T08:00:00+01:00", traffic=str(tmp_path / "jam.json"))
    answer = drive(thataway, TOWN, "be", **LIVE)
    assert way_of(answer, TOWN) == "bcxyde"
    assert seconds(answer) > seconds(drive(thataway, TOWN, "be"))
