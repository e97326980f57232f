from datetime import UTC, datetime, timedelta

import pytest
from google.transit.gtfs_realtime_pb2 import FeedMessage
from hypothesis import given
from hypothesis import strategies as st

from tests.routes.transit.toy import ToyFeed, at, bulletin, no_turns, rides, told, trip, update
from tests.support.loopback import Answer
from tests.support.shared import shared
from thataway.core.clock import Clock
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.place import Place
from thataway.core.settings import Settings
from thataway.routes.transit.board import BoardQuery
from thataway.routes.transit.days import Calendar
from thataway.routes.transit.layout import TimetableArrays, key_of
from thataway.routes.transit.predictions import pack, predict
from thataway.routes.transit.realtime import Realtime

NOW = at("07:55")
LATE = update("1", {"stop_sequence": 1, "departure": {"delay": 300}})


def buses():
    return ToyFeed().trip("1", "A 8:00, B 8:10, C 8:20, D 8:30").trip("2", "A 8:20, B 8:30, C 8:40, D 8:50")


@pytest.fixture
def plan(timetables, tmp_path):
    def plan_with(*entities, feed=None, issued=NOW, now=NOW, start="A", end="D", time="07:55", live=True, **options):
        (tmp_path / "live.pb").write_bytes(bulletin(issued, *entities))
        opened = timetables(feed or buses(), live=[tmp_path / "live.pb"], now=now)
        return opened.plan(trip(start, end, time, live=live, **options), no_turns)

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
    assert found.notices == ["There is no live data for line 1, so the times are the timetable's."]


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
    assert "Toy Lines warns: Closed (de)" in found.notices


@pytest.mark.parametrize(("user_set", "ride"), [(True, "1 A 08:05 D 08:35"), (False, "1 A 08:00 D 08:30")])
def test_offline_only_a_url_that_the_user_gave_is_read(timetables, loopback, user_set, ride):
    server = loopback(lambda asked: Answer(bulletin(NOW, LATE)))
    opened = timetables(buses(), live=[server.url], live_user_set=user_set)
    assert told(opened.plan(trip("A", "D", "07:55", live=True), no_turns).routes[0]) == [ride]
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


@given(st.lists(STOP_UPDATES, max_size=5), st.sampled_from(["", "20270302", "99991231", "soon"]))
def test_no_update_makes_a_run_go_back_in_time(tables, stops, day):
    message = FeedMessage.FromString(bulletin(NOW, update("1", *stops, start_date=day)))
    live = pack(predict(tables, Calendar(tables), 0, [message.entity[0].trip_update], int(NOW.timestamp())))
    assert len(live.runs) == (day in ("", "20270302"))
    assert live.times.ravel().tolist() == sorted(live.times.ravel())


@given(st.integers(0, 200), st.binary(max_size=4))
def test_damaged_bytes_give_sound_news_or_none(tables, tmp_path_factory, position, noise):
    content = bytearray(bulletin(NOW, LATE, alert("Works", {"route_id": "1"})))
    content[position % len(content) : position % len(content) + len(noise)] = noise
    (path := tmp_path_factory.getbasetemp() / "damaged.pb").write_bytes(content)
    fed = TimetableArrays(**vars(tables) | {"feeds": [tables.feeds[0]._replace(live=[str(path)])]})
    realtime = Realtime(fed, Calendar(fed), Clock(NOW), Http(Settings()))
    news = realtime.news()
    realtime.close()
    assert len(news.live.slots) in (0, 4)
    assert all(isinstance(one.text_in("en"), str) for alerts in news.alerts.values() for one in alerts)
