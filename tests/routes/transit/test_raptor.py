"""RAPTOR against a search that tries every ride, on random timetables that use every feature at once."""

import random
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

from tests.routes.transit.toy import TOWN, WEEKDAYS, ToyFeed, at, bulletin, update
from thataway.core.clock import Clock
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.routes.transit.days import HORIZON_S
from thataway.routes.transit.layout import TimetableArrays, key_of
from thataway.routes.transit.realtime import Realtime
from thataway.routes.transit.rides import RideView
from thataway.routes.transit.router import MAX_RIDES, JourneyQuery, Router
from thataway.routes.transit.search_state import ACCESS_WALK

STOPS = [f"s{number}" for number in range(9)]
MIDNIGHT = int(at("00:00").timestamp())
DAYS = range(-4, 4)
SAME_STOP_S = 60
SPACING_DEGREES = 0.003
"""Stops lie off the map, and too far apart for any change that transfers.txt does not give."""


class Run(NamedTuple):
    trip: str
    line: str
    day: int
    calls: list
    """Stop, arrival, departure, may board, may alight."""


def clock_text(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:00"


class World:
    def __init__(self, seed):
        self.random, self.feed = random.Random(seed), ToyFeed()
        self.runs, self.rules, self.links, self.updates, self.lines = [], {}, set(), [], {}
        self.operates = {"daily": lambda day: True, "some": lambda day: day in (-1, 1, 2)}
        weekly = {name: int(name in ("monday", "tuesday", "wednesday")) for name in WEEKDAYS}
        self.feed.add("calendar", service_id="some", **weekly, start_date="20270101", end_date="20271231")
        self.feed.add("calendar_dates", service_id="some", date="20270302", exception_type=2)
        self.feed.add("calendar_dates", service_id="some", date="20270304", exception_type=1)
        for number, stop in enumerate(STOPS):
            self.feed.stop(stop, (TOWN["Z"].lat - number * SPACING_DEGREES, TOWN["Z"].lng))
        for line in "abcdef":
            stops = self.random.choices(STOPS, k=self.random.randint(2, 5))
            for number in range(self.random.randint(1, 5)):
                self.add_trip(f"{line}{number}", line, stops, self.random.choice([0, 8, 9, 23, 24]) * 3600)
        for _ in range(14):
            self.add_rule()
        for number in range(3):
            self.add_extra_trip(f"x{number}")

    def add_extra_trip(self, name):
        """Rules for single lines and trips are not applied to it exactly, so it keeps to stops without them."""
        ruled = {stop for start, end, *named in self.rules if any(named) for stop in (start, end)}
        free = sorted({row["stop_id"] for row in self.feed.files["stop_times"]} - ruled)
        times = sorted(MIDNIGHT + 8 * 3600 + self.random.randrange(120) * 60 for _ in range(3))
        calls = [(self.random.choice(free), time, time, True, True) for time in times if free]
        stops = ({"stop_id": stop, "arrival": {"time": time}} for stop, time, *_ in calls)
        self.updates.append(update(name, *stops, route_id="a", schedule_relationship="NEW"))
        self.runs.append(Run(name, "a", 0, calls))

    def add_trip(self, name, line, stops, start, *, may_repeat=True):
        pick, calls = self.random, []
        time = start + pick.randrange(40) * 60
        for stop in stops:
            leaves = time + pick.choice([0, 0, 120])
            calls.append((stop, time, leaves, pick.random() > 0.08, pick.random() > 0.08))
            time = leaves + pick.randrange(15) * 60
        text = ",".join(
            f"{stop} {clock_text(arrives)}/{clock_text(leaves)} pickup_type={int(not on)} drop_off_type={int(not off)}"
            for stop, arrives, leaves, on, off in calls
        )
        service, shifts = pick.choice(["daily", "daily", "some"]), [0]
        self.feed.trip(name, text, line=line, service_id=service)
        self.lines[name] = line
        if may_repeat and pick.random() < 0.1:
            window = {"start_time": clock_text(calls[0][2] + 600), "end_time": clock_text(calls[0][2] + 2400)}
            self.feed.add("frequencies", trip_id=name, **window, headway_secs=600, exact_times=pick.randint(0, 1))
            shifts = [600, 1200, 1800]
        elif pick.random() < 0.3:
            self.add_trip(f"{name}+", line, [stops[-1], *pick.choices(STOPS, k=2)], calls[-1][2], may_repeat=False)
            self.feed.rule("", "", 4, from_trip_id=name, to_trip_id=f"{name}+")
            self.links.add((name, f"{name}+"))
        for day, shift in product(filter(self.operates[service], DAYS), shifts):
            delay = self.add_live_data(name) if day == 0 and shifts == [0] else 0
            if delay is not None:
                zero = MIDNIGHT + day * 86_400 + shift + delay
                self.runs.append(Run(name, line, day, [(s, zero + a, zero + d, on, off) for s, a, d, on, off in calls]))

    def add_live_data(self, name):
        delay = self.random.choice([0, 0, 0, 0, -120, 300, 1500, None])
        if delay is None:
            self.updates.append(update(name, start_date="20270302", schedule_relationship="CANCELED"))
        elif delay:
            self.updates.append(update(name, {"stop_sequence": 1, "arrival": {"delay": delay}}, start_date="20270302"))
        return delay

    def add_rule(self):
        pick = self.random
        start = pick.choice(STOPS)
        end = pick.choice([start, pick.choice(STOPS)])
        scopes = pick.choice([("", "")] * 4 + [("route", "route"), ("", "route"), ("trip", ""), ("trip", "trip")])
        named = [scope and pick.choice(list(self.lines) if scope == "trip" else "abcdef") for scope in scopes]
        seconds = pick.choice([None, 0, 300]) if start == end else pick.choice([2000, 2400])
        if (key := (start, end, *named)) not in self.rules:
            self.rules[key] = seconds
            more = {f"{side}_{s}_id": n for side, s, n in zip(("from", "to"), scopes, named, strict=True) if s}
            self.feed.rule(start, end, 3 if seconds is None else 2, seconds, **more)

    def change_s(self, start, before, end, after):
        for named in (
            (before.trip, after.trip),
            (before.trip, ""),
            (before.line, after.line),
            ("", after.line),
            ("", ""),
        ):
            if (start, end, *named) in self.rules:
                return self.rules[start, end, *named]
        return SAME_STOP_S if start == end else None

    def exits(self, run, position):
        """Wherever one can get off after boarding there, staying aboard included."""
        found = [(run, stop, arrives) for stop, arrives, _, _, off in run.calls[position + 1 :] if off]
        for onward in self.runs:
            if (
                (run.trip, onward.trip) in self.links
                and onward.day == run.day
                and onward.calls[0][2] >= run.calls[-1][1]
            ):
                found += self.exits(onward, 0)
        return found

    def all_journeys(self):
        """Origin and destination -> every (departure, arrival, rides) that needs no more rides than it must."""
        boardings = [(run, at, call) for run in self.runs for at, call in enumerate(run.calls[:-1]) if call[3]]
        exits = [self.exits(run, position) for run, position, _ in boardings]
        onward = [
            {
                index
                for index, (after, _, (end, _, leaves, *_)) in enumerate(boardings)
                for before, start, arrives in own
                if arrives <= leaves
                and (seconds := self.change_s(start, before, end, after)) is not None
                and arrives + seconds <= leaves
            }
            for own in exits
        ]
        journeys = {pair: set() for pair in product(STOPS, repeat=2)}
        for first, (_, _, (origin, _, leaves, *_)) in enumerate(boardings):
            seen, frontier = set(), {first}
            for rides in range(1, MAX_RIDES + 1):
                for _, stop, arrives in (one for index in frontier for one in exits[index]):
                    journeys[origin, stop].add((leaves, arrives, rides))
                seen |= frontier
                frontier = set().union(*(onward[index] for index in frontier)) - seen
        return journeys


def frontier_of(journeys, moment, arrive_by):
    """The best end for each number of rides that beats all with fewer."""
    sign, found = -1 if arrive_by else 1, []
    ends = [
        (rides, sign * (d if arrive_by else a))
        for d, a, rides in journeys
        if (a <= moment if arrive_by else d >= moment)
    ]
    for rides, end in sorted(ends):
        if end - sign * moment <= HORIZON_S and (not found or end < sign * found[-1][1]):
            found.append((rides, sign * end))
    return found


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(5, 40))]
)
def test_raptor_agrees_with_trying_every_ride(build, seed):
    world = World(seed)
    folder, (report,) = build(world.feed)
    assert (report.error, report.warnings) == (None, ())
    router = Router(tables := TimetableArrays.load(folder))
    realtime = Realtime(tables, router.calendar, Clock(at("08:00")), Http(Settings()), {})
    live_data, solved = realtime.merge([realtime.read([0], bulletin(at("08:00"), *world.updates))]), 0
    reach = {
        s: np.array([(row, 0, 0) for row in np.flatnonzero(tables.stops["key"] == key_of(s))], ACCESS_WALK)
        for s in STOPS
    }
    for ((origin, destination), every), arrive_by in product(world.all_journeys().items(), (False, True)):
        for hour in (0, 8, 9, 23):
            moment = MIDNIGHT + hour * 3600 + world.random.randrange(60) * 60
            query = JourneyQuery(reach[origin], reach[destination], moment, arrive_by, live=live_data.live)
            found = router.search(query, HORIZON_S)
            assert [(j.rides, j.departure if arrive_by else j.arrival) for j in found.journeys] == frontier_of(
                every, moment, arrive_by
            )
            for journey in found.journeys:
                tight = router.tightened(found, journey)
                end = journey.departure if arrive_by else journey.arrival
                within = {one for one in every if one[2] <= journey.rides}
                assert (tight.arrival if arrive_by else tight.departure) == frontier_of(within, end, not arrive_by)[-1][
                    1
                ]
                views = [RideView(tables, segment, live_data) for segment in tight.segments]
                times = [time for view in views for time in (view.leaves, view.arrives)]
                assert times == sorted(times)
                assert (times[0], times[-1], sum(not s.stays_aboard for s in tight.segments)) in every
                assert (times[0], times[-1]) == (tight.departure, tight.arrival)
                solved += 1
    assert solved > 100
