"""Door to door, one behaviour at a time."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from tests.routes.transit.toy import CELL_M, TOWN, WEEKDAYS, ToyFeed, at, rides, told, trip
from thataway.core.errors import NotCovered, NotFound
from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.core.place import Credit
from thataway.routes.transit.walks import pace
from thataway.routes.trip import Mode, Modifiers

WHEELCHAIR = Modifiers(wheelchair=True)


def one_bus(**feed):
    return ToyFeed(**feed).trip("1", "A 8:00, B 8:10, D 8:30")


def two_buses(second="B 8:12, D 8:30"):
    return ToyFeed().trip("1", "A 8:00, B 8:10").trip("2", second).trip("3", "B 9:00, D 9:20")


@pytest.mark.parametrize(("time", "arrive_by"), [("07:20", False), ("09:00", True)])
def test_the_duration_runs_from_setting_out_as_late_as_possible_to_arriving(best, time, arrive_by):
    route, walk_s = best(one_bus(), "o", "d", time, arrive_by=arrive_by), 2 * CELL_M / pace(False)
    assert (at("08:00") - route.departure).total_seconds() == pytest.approx(walk_s, abs=2)
    assert route.legs[0].duration_s == (route.arrival - route.departure).total_seconds()
    assert route.legs[0].duration_s == pytest.approx(1800 + 2 * walk_s, abs=4)
    assert [step.mode for step in route.legs[0].steps] == [Mode.WALK, Mode.TRANSIT, Mode.WALK, Mode.WALK]
    assert route.legs[0].distance_m == pytest.approx(TOWN["o"].distance_to(TOWN["d"]), rel=0.002)
    assert route.credits == [Credit("Toy Lines", "https://toy.example")]


def test_an_earlier_first_bus_that_only_makes_a_longer_wait_is_not_taken(best):
    feed = two_buses().trip("0", "A 7:30, B 7:40")
    assert told(best(feed, "A", "D", "07:00")) == ["1 A 08:00 B 08:10", "2 B 08:12 D 08:30"]


def test_a_stop_across_the_river_is_as_far_as_the_bridge_makes_it(best):
    feed = ToyFeed().trip("1", "A 8:00, E 8:20").trip("2", "A 8:00, G 8:40")
    assert told(best(feed, "A", "F", "07:55")) == ["2 A 08:00 G 08:40"]


def test_one_changes_between_feeds_and_both_agencies_are_credited(best, timetables):
    feeds = ToyFeed("North").trip("1", "A 8:00, B 8:10"), ToyFeed("South").trip("1", "b 8:20, D 8:30")
    (route,) = timetables(*feeds).plan(trip("A", "D", "07:55")).routes
    assert told(route) == ["1 A 08:00 B 08:10", "1 b 08:20 D 08:30"]
    assert route.legs[0].steps[1].distance_m == pytest.approx(2 * CELL_M, abs=2)
    assert [credit.name for credit in route.credits] == ["North", "South"]


def test_feeds_in_different_zones_meet_on_one_clock(timetables):
    feeds = ToyFeed().trip("1", "A 8:00, B 8:10"), ToyFeed(zone="Europe/London").trip("2", "B 7:15, D 7:30")
    (route,) = timetables(*feeds).plan(trip("A", "D", "07:55")).routes
    assert route.arrival == at("08:30")


def test_a_stop_shows_its_own_zone(best):
    feed = ToyFeed().stop("D", stop_timezone="Europe/Helsinki").trip("1", "A 8:00, D 8:30")
    assert told(best(feed, "A", "D", "07:55")) == ["1 A 08:00 D 09:30"]


def test_walking_alone_is_offered_when_it_is_sooner_and_is_said_to_be_a_walk(timetables):
    plan = timetables(ToyFeed().trip("1", "B 8:30, b 8:31")).plan(trip("B", "b", "08:00"))
    assert (rides(plan.routes[0]), plan.routes[0].departure) == ([], at("08:00"))
    assert "is a walk" in str(plan.notices[0])


def test_a_trip_to_where_one_is_takes_no_time(best):
    assert best(one_bus(), "A", "A", "07:55").legs[0].duration_s == 0


def test_alternatives_differ_in_changes_or_time_and_come_best_first(timetables):
    feed = two_buses().trip("slow", "A 8:00, D 8:45").trip("later", "A 8:20, D 8:50").trip("worse", "A 8:10, D 8:55")
    routes = timetables(feed).plan(trip("A", "D", "07:55", alternatives=True)).routes
    assert [[ride.line for ride in rides(route)] for route in routes] == [["1", "2"], ["slow"], ["later"]]


def test_alternatives_by_arrival_go_back_in_time(timetables):
    feed = one_bus().trip("0", "A 7:30, D 8:00").trip("late", "A 8:30, D 9:00")
    routes = timetables(feed).plan(trip("A", "D", "08:45", alternatives=True, arrive_by=True)).routes
    assert [route.departure for route in routes] == [at("08:00"), at("07:30")]


def test_a_change_that_saves_a_minute_is_not_worth_making(best):
    assert told(best(two_buses().trip("direct", "A 8:00, D 8:31"), "A", "D", "07:55")) == ["direct A 08:00 D 08:31"]


def test_yesterdays_trip_past_midnight_is_found_even_after_the_last_day(best):
    feed = ToyFeed(last="20270301").trip("N", "A 25:10, D 25:40")
    assert best(feed, "A", "D", "01:00").departure == at("01:10")


@pytest.mark.parametrize(("day", "leaves"), [("2027-03-28", "2027-03-27T23:30Z"), ("2027-10-31", "2027-10-31T00:30Z")])
def test_times_count_from_noon_less_twelve_hours_when_the_clocks_change(best, day, leaves):
    route = best(ToyFeed().trip("N", "A 1:30, D 4:30"), "A", "D", at("00:00", day))
    assert f"{route.departure.astimezone(ZoneInfo('UTC')):%Y-%m-%dT%H:%MZ}" == leaves
    assert route.legs[0].duration_s == route.legs[0].steps[0].duration_s == 3 * 3600


def test_a_long_wait_for_the_next_day_of_service_is_told(timetables):
    feed = one_bus().add("calendar_dates", service_id="daily", date="20270302", exception_type=2)
    plan = timetables(feed).plan(trip("A", "D", "07:00"))
    assert plan.routes[0].departure == at("08:00", "2027-03-03")
    assert "08:00 CET on 2027-03-03, 25 h 0 min after" in str(plan.notices[0])


@pytest.mark.parametrize(
    ("time", "arrive_by", "said"),
    [("07:20", False, "sets out at 08:00 CET on 2027-03-02, 40 min after"), ("09:00", True, "30 min before")],
)
def test_an_answer_without_times_tells_of_a_shorter_wait(timetables, time, arrive_by, said):
    plans = [
        timetables(one_bus()).plan(trip("A", "D", time, arrive_by=arrive_by, with_steps=steps))
        for steps in (False, True)
    ]
    assert said in str(plans[0].notices[0])
    assert plans[1].notices == []


def test_alternatives_without_directions_say_when_each_runs(timetables):
    feed = one_bus().trip("express", "A 8:30, D 8:45")
    plan = timetables(feed).plan(trip("A", "D", "07:55", alternatives=True, with_steps=False))
    assert "Tue 08:00 to 08:30; Tue 08:30 to 08:45" in str(plan.notices[0])


def test_weekdays_are_kept(best):
    feed = one_bus().trip("Sunday", "A 7:58, D 8:05", service_id="sun")
    feed.add(
        "calendar",
        service_id="sun",
        **{d: int(d == "sunday") for d in WEEKDAYS},
        start_date=20270101,
        end_date=20271231,
    )
    assert [rides(best(feed, "A", "D", at("07:55", day)))[0].line for day in ("2027-03-06", "2027-03-07")] == [
        "1",
        "Sunday",
    ]


@pytest.mark.parametrize(("exact", "headway_s"), [(1, None), (0, 600)])
def test_frequencies_repeat_a_trip_and_only_headways_are_called_estimates(timetables, exact, headway_s):
    feed = ToyFeed().trip("M", "A 0:00, D 0:20")
    feed.add("frequencies", trip_id="M", start_time="8:00:00", end_time="9:00:00", headway_secs=600, exact_times=exact)
    opened = timetables(feed)
    plan = opened.plan(trip("A", "D", "08:41"))
    assert (told(plan.routes[0]), rides(plan.routes[0])[0].headway_s) == (["M A 08:50 D 09:10"], headway_s)
    assert any("estimates" in str(notice) for notice in plan.notices) == (not exact)
    assert opened.plan(trip("A", "D", "08:51")).routes[0].departure.day == 3


def test_blank_times_follow_the_distance(best):
    assert told(best(ToyFeed().trip("1", "A 8:00, B -, D 8:30"), "B", "D", "07:55")) == ["1 B 08:10 D 08:30"]


def test_a_trip_written_with_a_wrap_at_midnight_ends_the_next_day(best):
    assert best(ToyFeed().trip("N", "A 23:50, D 0:20"), "A", "D", "23:00").arrival == at("00:20", "2027-03-03")


@pytest.mark.parametrize("calls", ["A 8:00 pickup_type=1, D 8:10", "A 8:00, D 8:10 drop_off_type=1"])
def test_limits_on_getting_on_and_off_are_kept(best, calls):
    assert told(best(one_bus().trip("express", calls), "A", "D", "07:55")) == ["1 A 08:00 D 08:30"]


def test_a_ride_that_must_be_booked_is_told(timetables):
    plan = timetables(ToyFeed().trip("T", "A 8:00 pickup_type=2, D 8:10")).plan(trip("A", "D", "07:55"))
    assert list(map(str, plan.notices)) == ["A ride on line T must be booked with the agency beforehand."]


@pytest.mark.parametrize(
    ("second", "rules", "line"),
    [
        ("8:10", [], "3"),
        ("8:11", [], "2"),
        ("8:10", [(1, "", {})], "2"),
        ("8:12", [(2, 180, {})], "3"),
        ("8:12", [(3, "", {"from_route_id": "1", "to_route_id": "2"})], "3"),
        ("8:12", [(2, 600, {}), (2, 60, {"from_trip_id": "1", "to_trip_id": "2"})], "2"),
        ("8:12", [(0, "", {"to_route_id": "2"}), (3, "", {})], "2"),
    ],
)
def test_the_most_specific_transfer_rule_decides_a_change(best, second, rules, line):
    feed = two_buses(f"B {second}, D 8:30")
    for kind, seconds, scope in rules:
        feed.rule("B", "B", kind, seconds, **scope)
    assert rides(best(feed, "A", "D", "07:55"))[1].line == line


def station(feed):
    feed.stop("X", location_type=1, stop_name="Far Central")
    for platform in "12":
        feed.stop(f"X{platform}", stop_name="Far Central", parent_station="X", platform_code=platform)
    return feed.trip("1", "A 8:00, X1 8:10").trip("0", "X2 8:11, D 8:20").trip("2", "X2 8:13, D 8:30")


def test_platforms_of_a_station_are_two_minutes_apart_even_beyond_the_map(best):
    steps = best(station(ToyFeed()), "A", "D", "07:55").legs[0].steps
    assert steps[-1].instruction == "Bus 2 towards D: board at Far Central (platform 2), get off at D."


def test_a_change_between_platforms_that_share_their_nearest_point_of_a_street_is_one_step(best):
    lat, lng = TOWN["o"]
    feed = ToyFeed().stop("o", location_type=1)
    for platform, north_m in (("o1", 100), ("o2", 143.5)):
        feed.stop(platform, Point(lat + north_m / METRES_PER_DEGREE, lng - 0.001), parent_station="o")
    feed.trip("1", "B 8:00, o1 8:10").trip("2", "o2 8:15, D 8:30")
    _, change, _ = best(feed, "B", "D", "07:55").legs[0].steps
    assert (change.instruction, change.distance_m) == ("Walk to o2.", 60)


def test_a_rule_for_a_station_holds_for_its_platforms(best):
    feed = station(ToyFeed()).trip("3", "X2 8:20, D 8:40").rule("X", "X", 2, 300)
    assert rides(best(feed, "A", "D", "07:55"))[1].line == "3"


def test_a_walk_between_stops_beyond_the_map_is_called_an_estimate(timetables):
    feed = ToyFeed().trip("1", "A 8:00, X 8:10").trip("2", "Y 8:20, D 8:30")
    plan = timetables(feed).plan(trip("A", "D", "07:55", with_shape=True))
    assert list(map(str, plan.notices)) == [
        "The change at Y lies beyond the map's streets, so its walk is an estimate."
    ]


@pytest.mark.parametrize("arrive_by", [False, True])
@pytest.mark.parametrize("by_rule", [False, True])
def test_one_stays_aboard_where_the_vehicle_goes_on(best, by_rule, arrive_by):
    block = {} if by_rule else {"block_id": "x"}
    feed = ToyFeed().trip("1", "A 8:00, B 8:10 drop_off_type=1", **block).trip("2", "B 8:10, D 8:30", **block)
    if by_rule:
        feed.rule("", "", 4, from_trip_id="1", to_trip_id="2")
    route = best(feed, "A", "D", "08:40" if arrive_by else "07:55", arrive_by=arrive_by)
    assert [ride.stay_aboard for ride in rides(route)] == [False, True]
    assert route.legs[0].steps[1].instruction.startswith("Stay aboard at B.")


def test_a_rule_can_forbid_staying_aboard(best):
    feed = ToyFeed().trip("1", "A 8:00, B 8:10", block_id="x").trip("2", "B 8:10, D 8:30", block_id="x")
    assert best(feed.rule("", "", 5, from_trip_id="1", to_trip_id="2"), "A", "D", "07:55").arrival.day == 3


def test_a_wheelchair_avoids_steps_and_what_is_marked_inaccessible(timetables):
    feed = ToyFeed().stop("C", wheelchair_boarding=2).trip("high", "B 8:30, D 8:35", wheelchair_accessible=2)
    opened = timetables(feed.trip("1", "B 8:30, C 8:33").trip("2", "C 8:35, D 8:38").trip("low", "B 8:40, D 8:50"))
    on_foot, on_wheels = (opened.plan(trip("h", "D", "08:00", modifiers=m)) for m in (Modifiers(), WHEELCHAIR))
    assert [rides(plan.routes[0])[0].line for plan in (on_foot, on_wheels)] == ["high", "low"]
    walks = ([step for step in plan.routes[0].legs[0].steps if not step.ride] for plan in (on_foot, on_wheels))
    assert [round(sum(step.distance_m for step in steps) / CELL_M) for steps in walks] == [1, 5]
    assert "take wheelchairs" in str(on_wheels.notices[0])
    assert "Kerbs and slopes" in str(on_wheels.notices[1])


def test_a_ride_follows_its_shape_even_where_that_passes_a_stop_twice(best):
    feed = ToyFeed().trip("1", "A 8:00, C 8:20, B 8:30", shape_id="s")
    for sequence, mark in enumerate("oBCXBh"):
        lat, lng = TOWN[mark]
        feed.add("shapes", shape_id="s", shape_pt_lat=lat, shape_pt_lon=lng, shape_pt_sequence=sequence)
    route = best(feed, "o", "B", "07:50", with_shape=True)
    expected = sum(TOWN[here].distance_to(TOWN[there]) for here, there in pairwise("oCXB"))
    assert route.legs[0].distance_m == pytest.approx(expected, rel=0.002)
    assert sum(here.distance_to(there) for here, there in pairwise(route.shape)) == pytest.approx(expected, rel=0.002)


def test_a_shape_that_misses_the_stops_is_not_used(best):
    feed = ToyFeed().trip("1", "A 8:00, B 8:30", shape_id="s")
    for sequence, (lat, lng) in enumerate([Point(0, 0), Point(1, 1)]):
        feed.add("shapes", shape_id="s", shape_pt_lat=lat, shape_pt_lon=lng, shape_pt_sequence=sequence)
    assert best(feed, "A", "B", "07:50", with_shape=True).shape == [TOWN["A"], TOWN["B"]]


def test_walks_have_their_turns_and_arrive_only_at_the_end(best):
    (leg,) = best(one_bus(), "o", "d", "07:00").legs
    assert [step.instruction for step in leg.steps if not step.ride] == [
        "Head east.",
        "Head east.",
        "You have arrived.",
    ]
    assert sum(step.duration_s for step in leg.steps) == pytest.approx(leg.duration_s)


def test_the_sign_at_the_stop_outranks_the_trips(best):
    feed = ToyFeed().trip("1", "A 8:00 stop_headsign=Centre, B 8:10, D 8:30", trip_headsign="Depot")
    assert [rides(best(feed, start, "D", "07:55"))[0].headsign for start in "AB"] == ["Centre", "Depot"]


@pytest.mark.parametrize("day", ["2026-12-31", "2028-01-01"])
def test_a_date_without_a_timetable_is_an_error_that_gives_the_dates(best, day):
    with pytest.raises(NotCovered, match=f"{day}.*Toy Lines covers 2027-01-01 to 2027-12-31"):
        best(one_bus(), "A", "D", at("07:55", day))


def test_a_valid_feed_elsewhere_does_not_hide_that_the_local_one_has_expired(timetables):
    opened = timetables(one_bus(agency="Old", last="20270131"), ToyFeed().trip("9", "G 8:00, n 8:05"))
    with pytest.raises(NotCovered, match="Old covers 2027-01-01 to 2027-01-31"):
        opened.plan(trip("A", "B", "07:55"))


def test_a_route_found_without_an_expired_feed_says_so(timetables):
    plan = timetables(one_bus(agency="Old", last="20270131"), one_bus()).plan(trip("A", "B", "07:55"))
    assert "Old covers 2027-01-01 to 2027-01-31" in str(plan.notices[0])


def test_an_end_far_from_any_stop_is_not_covered_rather_than_without_a_route(best):
    with pytest.raises(NotCovered, match=r"stop within a walk of 4,000 m of C"):
        best(one_bus(), "A", "C", "07:55")


def test_an_end_far_from_any_street_is_refused(best):
    with pytest.raises(NotFound, match="more than 1 km from any road or path"):
        best(one_bus(), "Z", "D", "07:55")


def test_no_way_in_the_timetable_is_an_empty_plan(timetables):
    plan = timetables(one_bus()).plan(trip("D", "A", "07:55"))
    assert not plan.routes
    assert "no journey in the 48 hours after" in str(plan.notices[0])


def test_many_threads_get_the_answers_that_one_gets(timetables):
    opened, asked = (
        timetables(two_buses()),
        [trip("o", "d", f"07:{minute:02}", with_shape=True) for minute in range(60)],
    )
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda one: opened.plan(one), asked)) == [opened.plan(t) for t in asked]
