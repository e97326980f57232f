"""The walks of a journey are those of the mode WALK."""

import random

import pytest

from tests.routes.transit.toy import ToyFeed, at, told
from tests.support.networks import path_between
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.walks import StopWalks, on_foot
from thataway.routes.trip import Mode, Modifiers, Trip

DRAWING = "ogA" + "-" * 60 + "B\n.\n.\nc d\n.\n.\nz"


@pytest.fixture
def plan(timetables, tmp_path):
    def plan_on(town, start="o", time="07:30", calls="A 8:00, B 8:10", **asked):
        feed = ToyFeed().stop("A", town["A"]).stop("B", town["B"]).trip("1", calls)
        trip = Trip(
            [Place.at(town[mark], mark) for mark in (start, "B")], Mode.TRANSIT, at(time), with_steps=True, **asked
        )
        return timetables(feed, extract=town.write(tmp_path / f"{id(town)}.osm.pbf")).plan(trip)

    return plan_on


def town(**short_cut):
    return ToyMap(DRAWING, cell_m=100).way("ocdAB", highway="residential", name="Long Way").way("ogA", **short_cut)


def walked_m(plan):
    return sum(step.distance_m for step in plan.routes[0].legs[0].steps if not step.ride)


@pytest.mark.parametrize(
    ("way", "gate", "cells"),
    [
        ({"highway": "path"}, {"barrier": "gate"}, 2),
        ({"highway": "path"}, {"barrier": "gate", "access": "private"}, 8),
        ({"highway": "service", "access": "private"}, {}, 8),
        ({"highway": "service", "access": "private", "foot": "yes"}, {}, 2),
        ({"highway": "primary", "foot": "no"}, {}, 8),
        ({"highway": "residential", "oneway": "-1"}, {}, 2),
        ({"route": "ferry"}, {}, 8),
    ],
)
def test_walks_keep_to_ways_that_are_open_to_walkers(plan, way, gate, cells):
    assert walked_m(plan(town(**way).tag("g", **gate))) == pytest.approx(100 * cells, abs=1)


@pytest.mark.parametrize(("hour", "cells"), [(5, 8), (10, 2)])
def test_a_park_is_crossed_only_while_its_gate_is_open(plan, hour, cells):
    park = town(highway="path").tag("g", barrier="gate", access__conditional="no @ (20:00-07:00)")
    assert walked_m(plan(park, time=f"{hour:02}:30", calls=f"A {hour}:50, B {hour}:59")) == pytest.approx(
        100 * cells, abs=1
    )


def test_a_wheelchair_goes_round_steps(plan):
    found = plan(town(highway="steps"), modifiers=Modifiers(wheelchair=True))
    assert walked_m(found) == pytest.approx(800, abs=1)
    assert (at("08:00") - found.routes[0].departure).total_seconds() == pytest.approx(720, abs=2)


def test_the_gap_to_the_street_takes_time_and_is_told(plan):
    found = plan(town(highway="path"), start="z")
    assert (told(found.routes[0]), walked_m(found)) == (["1 A 08:00 B 08:10"], pytest.approx(500, abs=1))
    assert (at("08:00") - found.routes[0].departure).total_seconds() == pytest.approx(600, abs=2)
    assert "z is 300 m from the nearest street" in " ".join(map(str, found.notices))


def test_a_stop_on_a_platform_that_joins_nothing_is_reached_from_the_street(plan):
    drawing = "    PAQ\n.\n.\no" + "-" * 300 + "B"
    island = ToyMap(drawing, cell_m=20).way("oB", highway="residential").way("PAQ", railway="platform")
    assert told(plan(island).routes[0]) == ["1 A 08:00 B 08:10"]


@pytest.mark.thorough
def test_short_walks_in_newport_are_the_same_in_both_modes(build, timetables, streets_in):
    extract, feed, chance = shared("osm/newport.osm.pbf"), shared("gtfs/newport.zip"), random.Random(338)
    streets, tables = streets_in(extract), TimetableArrays.load(build(feed, extract=extract)[0])
    served = tables.band["stop"][tables.stop_hits["edge"][tables.band["stop"], 0] >= 0]
    walks, night = (
        StopWalks(streets, tables.stops, tables.stop_hits, served, wheelchair=False),
        at("03:00", "2023-06-14"),
    )
    transit, compared, unlisted, different = timetables(feed, extract=extract, now=night), 0, 0, []
    while compared < 338:
        stop = chance.choice(served.tolist())
        door = Point(*(degrees + chance.uniform(-0.004, 0.004) for degrees in tables.stop_point(stop)))
        trip = Trip([Place.at(door), Place.at(tables.stop_point(stop))], Mode.TRANSIT, night)
        walk = path_between(streets, door, tables.stop_point(stop), Mode.WALK, night)
        if walk and walk.distance_m < 1200:
            compared += 1
            (leg,) = transit.plan(trip).routes[0].legs
            assert (leg.distance_m, leg.duration_s) == (round(walk.distance_m), round(walk.duration_s))
            near = walks.stops_near(on_foot(trip), walks.at_place(on_foot(trip), trip.waypoints[0]), 1600)
            listed = near["metres"][near["stop"] == stop].tolist()
            unlisted += not listed
            different += [door] * (listed not in ([], pytest.approx([walk.distance_m], abs=2)))
    assert different == []
    assert unlisted <= 5  # A stop or a door on a path that joins nothing is moved to a street.
