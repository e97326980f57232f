import json
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.routes.transit.toy import rides
from tests.support.loopback import Answer
from tests.support.shared import shared
from thataway.core.errors import NotCovered, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http, Service
from thataway.core.place import Place
from thataway.core.remote import Remote
from thataway.core.settings import Settings
from thataway.core.state import open_store
from thataway.routes.transit.motis import TRANSITOUS, Motis
from thataway.routes.transit.motis_answer import MotisLeg
from thataway.routes.trip import Mode, Modifiers, Trip

AIRPORT, STATION = Place.at(Point(49.0041, 2.5711), "CDG"), Place.at(Point(48.8439, 2.37708), "Gare de Lyon")
NOTHING = {"itineraries": [], "direct": []}


def recorded(name="journey-transit"):
    return json.loads(shared(f"services/motis/{name}.json").read_bytes())


def trip(**options):
    return Trip([AIRPORT, STATION], Mode.TRANSIT, datetime(2024, 11, 6, 16, 30, 20, tzinfo=UTC), **options)


@pytest.fixture
def server(loopback):
    answer = recorded()  # Here, because a skip in the server's thread would be an error.
    return loopback(lambda asked: Answer(answer))


@pytest.fixture
def motis(server, tmp_path):
    own = Settings(home=tmp_path)
    with closing(Http(own)) as http, closing(open_store(own)) as store:
        yield lambda public=None: Motis(Remote(Service("MOTIS", user_set=True), server.url, public, http, store))


def test_text_is_cleaned_and_no_walk_takes_negative_time():
    stop = {"name": "Gare\x1b\u202e\U000e0041\nNord", "lat": 48.9, "lon": 2.4}
    times = dict.fromkeys(("startTime", "scheduledStartTime", "scheduledEndTime"), "2024-11-06T17:00:00Z")
    leg = MotisLeg.model_validate({"mode": "WALK", "from": stop, "to": stop, "endTime": "2024-11-06T16:59:00Z"} | times)
    step = leg.step(leg.end.name, "en")
    assert (step.instruction, step.duration_s) == ("Walk to Gare Nord.", 0)


def test_a_recorded_journey_becomes_a_route_in_local_time(motis):
    (route,) = motis().plan(trip(with_steps=True, with_shape=True, language="fr")).routes
    ride = rides(route)[0]
    assert (ride.line, ride.vehicle, ride.headsign, ride.board.delay_s) == ("B", "RAIL", "Robinson", None)
    assert (ride.alight.name, ride.alight.time.isoformat()) == ("Châtelet Les Halles", "2024-11-06T18:20:00+01:00")
    assert route.legs[0].duration_s == (route.arrival - route.departure).total_seconds()
    assert 25_000 < route.legs[0].distance_m < 35_000
    assert max(route.shape[0].distance_to(AIRPORT.point), route.shape[-1].distance_to(STATION.point)) < 100
    assert route.legs[0].steps[-1].instruction == "Marchez jusqu’à Gare de Lyon."
    assert [credit.name for credit in route.credits] == ["RER"]


def test_the_public_server_is_credited_with_its_sources(motis):
    assert motis(TRANSITOUS).plan(trip()).routes[0].credits[-1].url == "https://transitous.org/sources/"


def test_the_request_uses_only_parameters_of_the_specification(motis, server):
    plan = motis().plan(trip(arrive_by=True, live=True, modifiers=Modifiers(wheelchair=True)))
    specification, (asked,) = shared("services/motis/openapi.yaml").read_text("utf-8"), server.asked
    own = specification.split(f"  {asked.path}:")[1].split("\n  /api/")[0]
    assert all(f"- name: {name}\n" in own for name in asked.query)
    assert (
        asked.query.items() >= {"time": "2024-11-06T16:30:00Z", "arriveBy": "true", "realtimeMode": "REALTIME"}.items()
    )
    assert ["no live data" in str(plan.notices[-2]), "wheelchairs" in str(plan.notices[-1])] == [True, True]


def test_an_older_server_is_asked_in_its_own_version_from_then_on(motis, server):
    server.respond = lambda asked: Answer(recorded()) if "v5" in asked.path else Answer(status=404)
    planner = motis()
    assert planner.plan(trip()).routes == planner.plan(trip(live=True)).routes
    assert [asked.path for asked in server.asked] == ["/api/v6/plan", "/api/v5/plan", "/api/v5/plan"]


def test_a_walk_is_said_to_be_a_walk(motis, server):
    server.respond = lambda asked: Answer(recorded("journey-direct-walk"))
    plan = motis().plan(trip())
    assert (plan.routes[0].legs[0].duration_s, "is a walk" in str(plan.notices[0])) == (300, True)


def test_no_stops_there_is_not_no_route(motis, server):
    server.respond = lambda asked: Answer(NOTHING if "plan" in asked.path else [])
    with pytest.raises(NotCovered, match="no timetable with a stop near CDG"):
        motis().plan(trip())


@pytest.mark.parametrize("stops", [Answer([{"name": "Gare"}]), Answer({"error": "too many items"}, 500)])
def test_nothing_found_between_stops_is_no_route_with_a_caveat(motis, server, stops):
    server.respond = lambda asked: Answer(NOTHING) if "plan" in asked.path else stops
    plan = motis().plan(trip())
    assert (plan.routes, "may lack a timetable" in str(plan.notices[0])) == ((), True)


def test_a_date_outside_the_servers_timetable_gives_the_dates(motis, server):
    error = "query time 2024-11-06 16:31 is outside of loaded timetable window [2026-09-06 00:00, 2027-10-07 00:00["
    server.respond = lambda asked: Answer({"error": error}, 400)
    with pytest.raises(NotCovered, match="covers 2026-09-06 to 2027-10-06"):
        motis().plan(trip())


@pytest.mark.parametrize("fault", [{"cancelled": True}, {"endTime": "2024-11-06T10:00:00Z"}])
def test_a_journey_that_cannot_be_made_is_not_offered(motis, server, fault):
    answer = recorded()
    answer["itineraries"][0]["legs"][1] |= fault
    server.respond = lambda asked: Answer(answer)
    assert not motis().plan(trip()).routes


@pytest.mark.parametrize("answer", [Answer(b"<html>"), Answer([]), Answer({}), Answer(status=503), Answer(status=403)])
def test_a_failing_server_is_an_error_and_never_no_route(motis, server, answer):
    server.respond = lambda asked: answer
    with pytest.raises(Unavailable, match="MOTIS"):
        motis().plan(trip())


JUNK = st.sampled_from([None, -1, 1e308, "", "0001-01-01T00:00:00Z", [], {}, {"points": "~~~", "precision": 0}])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 4), st.integers(0, 99), JUNK, st.uuids())
def test_no_damaged_answer_crashes(motis, server, position, field, junk, uncached):
    answer = recorded()
    leg = answer["itineraries"][0]["legs"][position]
    leg[list(leg)[field % len(leg)]] = junk
    server.respond = lambda asked: Answer(answer)
    try:
        routes = motis().plan(trip(with_steps=True, with_shape=True, language=uncached.hex)).routes
    except Unavailable:
        return
    assert all(route.legs[0].duration_s >= 0 for route in routes)
