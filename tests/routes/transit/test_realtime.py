from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from google.transit.gtfs_realtime_pb2 import FeedMessage
from hypothesis import given
from hypothesis import strategies as st

from tests.routes.transit.toy import TOWN, ToyFeed, at, bulletin, rides, told, trip, update
from tests.support.loopback import Answer
from tests.support.shared import shared
from thataway.core.cancellation import Cancellation, Cancelled
from thataway.core.clock import Clock
from thataway.core.errors import Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.place import Place
from thataway.core.settings import Settings
from thataway.routes.transit.board import BoardQuery
from thataway.routes.transit.days import ServiceCalendar
from thataway.routes.transit.layout import TimetableArrays, key_of
from thataway.routes.transit.notices import AgencyWarning, NoLiveTimes
from thataway.routes.transit.realtime import Realtime
from thataway.routes.transit.router import JourneyQuery, Router
from thataway.routes.transit.search_state import ACCESS_WALK

NOW = at("07:55")
LATE = update("1", {"stop_sequence": 1, "departure": {"delay": 300}})


def buses():
    return ToyFeed().trip("1", "A 8:00, B 8:10, C 8:20, D 8:30").trip("2", "A 8:20, B 8:30, C 8:40, D 8:50")


@pytest.fixture
def plan(timetables, tmp_path):
    def plan_with(
        *entities, feed=None, feeds=(), issued=NOW, now=NOW, start="A", end="D", time="07:55", live=True, **options
    ):
        (tmp_path / "live.pb").write_bytes(bulletin(issued, *entities))
        opened = timetables(*(feeds or [feed or buses()]), live=[tmp_path / "live.pb"], now=now)
        return opened.plan(trip(start, end, time, live=live, **options))

    return plan_with


def test_a_delay_holds_to_the_end_of_the_trip_and_lets_a_latecomer_catch_it(plan):
    found = plan(LATE, time="08:03")
    assert (told(found.routes[0]), found.notices) == (["1 A 08:05 D 08:35"], [])
    assert (rides(found.routes[0])[0].board.delay_s, rides(found.routes[0])[0].alight.delay_s) == (300, 300)


def test_delays_are_used_only_when_asked_for(plan):
    assert told(plan(LATE, live=False).routes[0]) == ["1 A 08:00 D 08:30"]


def test_todays_delay_says_nothing_of_tomorrow(plan):
    found = plan(LATE, time=at("07:55", "2027-03-03"))
    assert told(found.routes[0]) == ["1 A 08:00 D 08:30"]
    assert found.notices == [NoLiveTimes(("1",))]


def test_a_stale_feed_is_dropped(plan):
    found = plan(LATE, issued=NOW - timedelta(minutes=11))
    assert (told(found.routes[0]), len(found.notices)) == (["1 A 08:00 D 08:30"], 1)


@pytest.mark.parametrize(
    "news",
    [
        update("1", schedule_relationship="CANCELED"),
        update("1", {"stop_id": "D", "schedule_relationship": "SKIPPED"}),
        update("1", {"stop_sequence": 1, "schedule_relationship": "SKIPPED"}),
        update("1", {"stop_id": "B", "arrival": {"time": int(at("08:45").timestamp())}}),
        update("1", {"stop_id": "B", "departure": {"delay": -1000}}),
    ],
)
def test_the_next_bus_is_taken_when_the_first_is_cancelled_skips_is_overtaken_or_has_gone(plan, news):
    assert told(plan(news).routes[0]) == ["2 A 08:20 D 08:50"]


def test_a_delay_ends_where_the_feed_has_no_data(plan):
    stops = {"stop_id": "A", "departure": {"delay": 120}}, {"stop_id": "C", "schedule_relationship": "NO_DATA"}
    (ride,) = rides(plan(update("1", *stops)).routes[0])
    assert (ride.board.delay_s, ride.alight.delay_s, ride.alight.time) == (120, None, at("08:30"))


def test_an_update_without_a_date_finds_yesterdays_night_bus(plan):
    feed, now = ToyFeed().trip("1", "A 25:00, D 25:30"), at("00:55")
    assert told(plan(LATE, feed=feed, issued=now, now=now, time="00:55").routes[0]) == ["1 A 01:05 D 01:35"]


def test_an_update_names_one_run_of_a_repeated_trip_by_its_start(plan):
    feed = ToyFeed().trip("1", "A 0:00, D 0:30")
    feed.add("frequencies", trip_id="1", start_time="7:00:00", end_time="9:00:00", headway_secs=600, exact_times=1)
    cancelled = update("1", start_time="08:00:00", schedule_relationship="CANCELED")
    assert told(plan(cancelled, feed=feed).routes[0]) == ["1 A 08:10 D 08:40"]


def branches():
    """Line 7 leaves at 8:00 in both directions, and on two branches in one of them."""
    feed = ToyFeed().trip("out", "A 8:00, D 8:30", line="7", direction_id=0)
    return feed.trip("back", "D 8:00, A 8:30", line="7", direction_id=1).trip(
        "short", "A 8:00, B 8:10", line="7", direction_id=0
    )


@pytest.mark.parametrize(
    ("described", "stop", "ride"),
    [
        ({"direction_id": 0}, "D", "7 A 08:05 D 08:35"),
        ({"direction_id": 0, "trip_id": "renumbered", "start_date": ""}, "D", "7 A 08:05 D 08:35"),
        ({"direction_id": 0}, "B", "7 A 08:00 D 08:30"),
        ({"direction_id": 0}, "", "7 A 08:00 D 08:30"),
        ({"direction_id": 1}, "D", "7 A 08:00 D 08:30"),
        ({"direction_id": 0, "start_time": "08:20:00"}, "D", "7 A 08:00 D 08:30"),
    ],
)
def test_an_update_without_a_trip_id_applies_to_the_one_run_that_fits(plan, described, stop, ride):
    named = {"route_id": "7", "start_time": "08:00:00", "start_date": "20270302"} | described
    late = update("", {"stop_sequence": 1, "departure": {"delay": 300}}, {"stop_id": stop}, **named)
    assert told(plan(late, feed=branches()).routes[0]) == [ride]


def calls(text):
    """From "A 08:00, B 08:10"."""
    stops = (call.split() for call in text.split(","))
    return [{"stop_id": stop, "departure": {"time": int(at(time).timestamp())}} for stop, time in stops]


@pytest.mark.parametrize(
    ("stops", "end", "ride"),
    [
        ("A 08:10, B 08:15, C 08:20, D 08:40", "D", "1 A 08:10 D 08:40"),
        ("A 08:10, D 08:40", "D", "1 A 08:10 D 08:40"),
        ("A 08:10, D 08:40", "C", "2 A 08:20 C 08:40"),
        ("A 08:01, C 08:05, B 08:07", "B", "1 A 08:01 B 08:07"),
    ],
)
def test_a_replacement_runs_at_its_own_times_and_stops(plan, stops, end, ride):
    assert told(plan(update("1", *calls(stops), schedule_relationship="REPLACEMENT"), end=end).routes[0]) == [ride]


@pytest.mark.parametrize("relationship", ["NEW", "ADDED"])
@pytest.mark.parametrize("asked", [{"time": "08:01"}, {"time": "08:29", "arrive_by": True}])
def test_an_added_trip_is_ridden_and_changed_to(plan, relationship, asked):
    feed = ToyFeed().trip("1", "A 8:02, B 8:10").trip("2", "C 9:00, D 9:10")
    extra = update("x", *calls("B 08:15, Q 08:17, C 08:20, D 08:25"), route_id="2", schedule_relationship=relationship)
    route = plan(extra, feed=feed, with_shape=True, **asked).routes[0]
    assert told(route) == ["1 A 08:02 B 08:10", "2 B 08:15 D 08:25"]
    assert route.legs[0].distance_m == pytest.approx(TOWN["A"].distance_to(TOWN["D"]), rel=0.01)


def test_a_duplicated_trip_runs_beside_its_original(plan):
    copy = update("1", {"stop_id": "C", "arrival": {"delay": 60}}, schedule_relationship="DUPLICATED")
    copy["trip_update"]["trip_properties"] = {"trip_id": "1b", "start_date": "20270302", "start_time": "08:07:00"}
    assert [told(plan(copy, time=time).routes[0]) for time in ("07:55", "08:01")] == [
        ["1 A 08:00 D 08:30"],
        ["1 A 08:07 D 08:38"],
    ]


def twin(line="Bus 1", calls="A2 8:00, B2 8:10, C2 8:20, D2 8:30"):
    return ToyFeed("National").trip("n", calls, line=line)


@pytest.mark.parametrize(
    ("news", "other", "ride"),
    [
        (update("1", schedule_relationship="CANCELED"), twin(), "2 A 08:20 D 08:50"),
        (update("1", {"stop_id": "D", "schedule_relationship": "SKIPPED"}), twin(), "2 A 08:20 D 08:50"),
        (update("1", {"stop_id": "A", "departure": {"delay": 1800}}), twin("Town line"), "2 A 08:20 D 08:50"),
        (update("1", schedule_relationship="CANCELED"), twin("9"), "9 A2 08:00 D2 08:30"),
        (
            update("1", schedule_relationship="CANCELED"),
            twin(calls="A2 8:02, B2 8:12, C2 8:22, D2 8:32"),
            "Bus 1 A2 08:02 D2 08:32",
        ),
    ],
)
def test_live_data_holds_for_the_same_bus_in_another_feed_and_for_no_other(plan, news, other, ride):
    assert told(plan(news, feeds=[buses(), other]).routes[0]) == [ride]


def test_the_board_lists_twins_once_and_added_trips_too(timetables, tmp_path):
    extra = update("x", *calls("A 08:05, D 08:25"), route_id="2", schedule_relationship="NEW")
    (tmp_path / "live.pb").write_bytes(bulletin(NOW, update("1", schedule_relationship="CANCELED"), extra))
    board = timetables(buses(), twin(), live=[tmp_path / "live.pb"]).departures(BoardQuery(Place.at(TOWN["A"]), NOW, 3))
    assert [(f"{one.ride.board.time:%H:%M}", one.cancelled) for one in board.departures] == [
        ("08:00", True),
        ("08:05", False),
        ("08:20", False),
    ]


def test_a_rerouted_trip_is_cancelled_only_where_it_no_longer_calls(timetables, tmp_path):
    rerouted = update("1", *calls("A 08:00, D 08:25"), schedule_relationship="REPLACEMENT")
    (tmp_path / "live.pb").write_bytes(bulletin(NOW, rerouted))
    opened = timetables(buses(), twin(), live=[tmp_path / "live.pb"])
    boards = [opened.departures(BoardQuery(Place.at(TOWN[stop]), NOW, 2)).departures for stop in "AB"]
    assert [[one.cancelled for one in board] for board in boards] == [[False, False], [True, False]]


def test_a_cancelled_call_stops_searching(tables):
    walk, signal = np.array([(0, 0, 0)], ACCESS_WALK), Cancellation()
    signal.cancel()
    with signal.applied(), pytest.raises(Cancelled):
        Router(tables).search(JourneyQuery(walk, walk, int(NOW.timestamp())))


def test_an_alert_reaches_a_twin_and_holds_no_hidden_text(plan):
    hostile = alert("Shut\x1b\u202e\U000e0041\ntoday", {"route_id": "1"}, effect="NO_SERVICE")
    for feeds in ([buses(), twin()], [buses(), twin(calls="A2 8:00:30, B2 8:10, C2 8:20, D2 8:29:30")]):
        assert rides(plan(hostile, feeds=feeds).routes[0])[0].alerts == ("Shut today",)


def test_an_alert_for_one_days_trip_is_not_shown_on_another_day(plan):
    today = alert("Today", {"trip": {"trip_id": "1", "start_date": "20270302"}})
    found = [plan(today, time=at("07:55", day)).routes[0] for day in ("2027-03-02", "2027-03-03")]
    assert [rides(route)[0].alerts for route in found] == [("Today",), ()]


def alert(text, *subjects, **more):
    texts = [{"text": text, "language": "en"}, {"text": f"{text} (de)", "language": "de-DE"}]
    return {"alert": {"informed_entity": subjects, "header_text": {"translation": texts}} | more}


def test_a_ride_carries_the_alerts_that_concern_it_in_the_language_asked_for(plan):
    found = plan(
        alert("Line", {"route_id": "1"}),
        alert("Other line here", {"route_id": "2", "stop_id": "A"}),
        alert("Stop passed", {"stop_id": "B"}),
        alert("Over", {"route_id": "1"}, active_period=[{"end": int(NOW.timestamp())}]),
        alert("Closed", {"stop_id": "D"}, effect="NO_SERVICE"),
        language="de",
    )
    assert rides(found.routes[0])[0].alerts == ("Closed (de)", "Line (de)")
    assert AgencyWarning("Toy Lines", "Closed (de)") in found.notices


@pytest.mark.parametrize(("user_set", "ride"), [(True, "1 A 08:05 D 08:35"), (False, "1 A 08:00 D 08:30")])
def test_offline_only_a_url_that_the_user_gave_is_read(timetables, loopback, user_set, ride):
    server = loopback(lambda asked: Answer(bulletin(NOW, LATE)))
    opened = timetables(buses(), live=[server.url], live_user_set=user_set)
    assert told(opened.plan(trip("A", "D", "07:55", live=True)).routes[0]) == [ride]
    assert bool(server.asked) == user_set


@pytest.mark.parametrize("agency", ["bart", "caltrain"])
def test_real_predictions_are_on_the_departure_board(timetables, build, agency):
    feed, updates = (shared(f"gtfs/realtime/{agency}{ending}") for ending in (".zip", "-trip-updates.pb"))
    message = FeedMessage.FromString(updates.read_bytes())
    now = datetime.fromtimestamp(message.header.timestamp, UTC)
    opened = timetables(feed, live=[updates], now=now)
    calls = [call for entity in message.entity for call in entity.trip_update.stop_time_update]
    predicted, shown = {call.departure.time or call.arrival.time for call in calls}, []
    for _, lat, lng in TimetableArrays.load(build(feed)[0]).band[::7].tolist():
        board = opened.departures(BoardQuery(Place.at(Point(lat, lng)), now, 5))
        shown += [one.ride.board.time.timestamp() for one in board.departures if one.ride.board.delay_s is not None]
    assert len(shown) >= 5
    # The others are delays carried on from an earlier stop.
    assert sum(time in predicted for time in shown) >= 0.9 * len(shown)


def test_really_skipped_stops_are_shown_as_cancelled(timetables, build):
    feed, now = shared("gtfs/realtime/raba.zip"), datetime(2025, 6, 8, 21, 9, tzinfo=UTC)
    stops = TimetableArrays.load(build(feed)[0]).stops
    (skipped,) = stops[stops["key"] == key_of("3027")]
    opened = timetables(feed, live=[shared("gtfs/realtime/raba-trip-updates.pb")], now=now)
    board = opened.departures(BoardQuery(Place.at(Point(skipped["lat"], skipped["lng"])), now, 30))
    assert [one.ride.board.time.day for one in board.departures if one.cancelled] == [9] * 8


def test_a_real_alert_for_an_agency_reaches_its_rides(timetables):
    now, alerts = datetime(2019, 8, 7, 17, 46, tzinfo=UTC), shared("gtfs/realtime/bart-alerts.pb")
    opened = timetables(shared("gtfs/realtime/bart.zip"), live=[alerts], now=now)
    (departure,) = opened.departures(BoardQuery(opened.stops_named("Powell St")[0], now, 1)).departures
    assert (
        FeedMessage.FromString(alerts.read_bytes()).entity[0].alert.header_text.translation[0].text[:20]
        in departure.ride.alerts[0]
    )


@pytest.fixture(scope="module")
def tables(build):
    return TimetableArrays.load(build(buses())[0])


EVENTS = st.fixed_dictionaries(
    {}, optional={"delay": st.integers(-(2**31), 2**31 - 1), "time": st.integers(-(2**63), 2**63 - 1)}
)
STOP_UPDATES = st.fixed_dictionaries(
    {},
    optional={
        "stop_sequence": st.integers(0, 5),
        "stop_id": st.sampled_from("ABDZ"),
        "arrival": EVENTS,
        "departure": EVENTS,
        "schedule_relationship": st.integers(0, 3),
    },
)


def live_data(tables, content):
    realtime = Realtime(tables, ServiceCalendar(tables), Clock(NOW), Http(Settings()), {})
    return realtime.merge([realtime.read([0], content)])


@given(st.lists(STOP_UPDATES, max_size=5), st.sampled_from(["", "20270302", "99991231", "soon"]))
def test_no_update_makes_a_run_go_back_in_time(tables, stops, day):
    live = live_data(tables, bulletin(NOW, update("1", *stops, start_date=day))).live
    assert len(live.runs) == (day in ("", "20270302"))
    assert live.times.ravel().tolist() == sorted(live.times.ravel())


@given(st.integers(0, 200), st.binary(max_size=4))
def test_damaged_bytes_give_sound_live_data_or_none(tables, position, noise):
    content = bytearray(bulletin(NOW, LATE, alert("Works", {"route_id": "1"})))
    content[position % len(content) : position % len(content) + len(noise)] = noise
    with suppress(Unavailable):
        found = live_data(tables, bytes(content))
        assert len(found.live.slots) in (0, 4)
        assert all(isinstance(one.text_in("en"), str) for alerts in found.alerts.values() for one in alerts)
