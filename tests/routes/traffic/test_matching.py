"""A line is never matched to the wrong road."""

import random

import osmium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.networks import TUESDAY, path_between, streets_of, toy_streets
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.traffic.matching import match
from thataway.routes.trip import Mode, Trip

MAP = (
    ToyMap(
        """
    a-----------------------------b------------------------------c
    g-----------------------------|------------------------------h
                                  |
                                  |
                                  |
                                  |
                                  |
                                  |
    i-----------------------------|------------------------------j
    k-----------------------------|------------------------------l
                                  |
                                  |
                                  |
                                  |
                                  |
                                  |
                                  d
    """,
        cell_m=12,
    )
    .way("ab", highway="primary", name="West Street")
    .way("bc", highway="primary", name="East Street")
    .way("bd", highway="primary", name="Cross Street")
    .way("gh", highway="cycleway")
    .way("ij", highway="primary", name="One Way", oneway="yes")
    .way("kl", highway="residential", name="Frontage Road")
)


DRIVE = Trip([], Mode.DRIVE, TUESDAY)


def ways_matched(streets, line, heading=None):
    """The OpenStreetMap ID and the name of each matched arc's way."""
    ways = [streets.graph.edges["way"][arc >> 1] for arc, _ in match(streets, DRIVE, tuple(line), heading)]
    return [(streets.graph.ways["id"][way], streets.graph.tags(way).get("name")) for way in ways]


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    return toy_streets(MAP, tmp_path_factory.mktemp("matching"))


@pytest.fixture
def names(streets):
    return lambda line: sorted(name for _, name in ways_matched(streets, line))


def moved(point, north_m=0, east_m=0):
    return Point(point.lat + north_m / METRES_PER_DEGREE, point.lng + east_m / METRES_PER_DEGREE / 0.632)


def test_a_line_a_little_off_its_road_finds_it(names):
    assert names([moved(MAP["a"], 9), moved(MAP["c"], 7)]) == ["East Street", "West Street"]


def test_a_line_that_overshoots_a_junction_does_not_take_the_next_road(names):
    assert names([MAP["a"], moved(MAP["b"], east_m=15)]) == ["West Street"]


def test_a_short_line_in_the_middle_of_a_road_finds_it(names):
    assert names([moved(MAP["a"], east_m=100), moved(MAP["a"], east_m=112)]) == ["West Street"]


def test_a_line_on_a_cycleway_leaves_the_road_beside_it(names):
    assert names([MAP["g"], MAP["h"]]) == []


def test_a_one_way_street_drawn_backwards_leaves_the_road_beside_it(names):
    assert names([MAP["i"], MAP["j"]]) == ["One Way"]
    assert names([MAP["j"], MAP["i"]]) == []


def test_a_line_where_the_map_has_no_road_leaves_those_that_it_crosses(names):
    assert names([moved(MAP["a"], -50), moved(MAP["c"], -50)]) == []
    assert names([moved(MAP["a"], 40, 100), moved(MAP["a"], -30, 130)]) == []


def test_a_point_closes_its_road_both_ways_unless_it_is_at_a_junction(names):
    assert names([moved(MAP["a"], 3, 100)]) == ["West Street"] * 2
    assert names([MAP["b"]]) == []


@given(st.lists(st.tuples(st.integers(-220, 40), st.integers(-40, 760)), min_size=1, max_size=6))
def test_no_scribble_crashes_the_matcher(streets, offsets):
    line = tuple(moved(MAP["a"], north_m, east_m) for north_m, east_m in offsets)
    assert all(0 <= stretch.share <= 1 for stretch in match(streets, DRIVE, line))


@pytest.mark.parametrize(("heading", "directions"), [(90, [0]), (250, [1]), (0, [0, 1]), (None, [0, 1])])
def test_a_heading_picks_the_direction_at_a_point(streets, heading, directions):
    assert sorted(arc & 1 for arc, _ in match(streets, DRIVE, (moved(MAP["a"], 3, 100),), heading)) == directions


def test_a_point_with_a_heading_finds_its_own_carriageway(tmp_path):
    toy = ToyMap("d---------c\na---------b", cell_m=14)
    for marks in ("ab", "cd"):
        toy.way(marks, highway="trunk", oneway="yes", ref="N 1")
    streets, point = toy_streets(toy, tmp_path), moved(toy["a"], 2, 60)
    assert [[way for way, _ in ways_matched(streets, [point], heading)] for heading in (90, 270, None)] == [
        [1],
        [2],
        [1, 2],
    ]


def test_the_two_ends_of_a_curved_stretch_find_it_but_not_a_way_round_by_other_roads(tmp_path):
    toy = ToyMap("   b---c\na         d\n\n   f---g\ne         h").way("abcd", highway="primary", ref="7")
    streets = toy_streets(
        toy.way("efg", highway="primary", name="One").way("gh", highway="primary", name="Two"), tmp_path
    )
    assert [way for way, _ in ways_matched(streets, [toy["a"], toy["d"]])] == [1]
    assert ways_matched(streets, [toy["e"], toy["h"]]) == []


def test_a_line_beside_a_motorway_does_not_stray_onto_its_slip_road(tmp_path):
    toy = ToyMap("a" + "-" * 20 + "b" + "-" * 40 + "c\n\n" + " " * 50 + "d", cell_m=7)
    streets = toy_streets(toy.way("abc", highway="motorway").way("bd", highway="motorway_link", oneway="yes"), tmp_path)
    assert {
        way for way, _ in ways_matched(streets, [moved(toy["a"], -3), moved(toy["c"], -3, 0), moved(toy["c"], -3, 1)])
    } == {1}


@pytest.fixture(scope="module")
def aachen(tmp_path_factory):
    return streets_of(shared("osm/aachen.osm.pbf"), tmp_path_factory.mktemp("aachen"))


@pytest.mark.thorough
def test_the_line_of_a_real_route_is_matched_to_its_arcs(aachen):
    chance, right_m, wrong_m, whole_m = random.Random(2), 0, 0, 0
    for _ in range(60):
        path = path_between(aachen, *(Point(chance.uniform(50.76, 50.785), chance.uniform(6.06, 6.12)) for _ in "ab"))
        for arc, share in match(aachen, DRIVE, tuple(moved(Point(*corner), 3, 2) for corner in path.line.tolist())):
            metres = share * aachen.graph.edges["metres"][arc >> 1]
            right_m, wrong_m = right_m + metres * (arc in path.arcs), wrong_m + metres * (arc not in path.arcs)
        whole_m += path.distance_m
    assert right_m > 0.9 * whole_m
    assert wrong_m < 0.005 * whole_m


@pytest.mark.thorough
@pytest.mark.parametrize("offset_m", [0, 4])
def test_real_streets_are_matched_to_themselves(aachen, offset_m):
    streets = [
        (way.id, way.tags["name"], [moved(Point(node.lat, node.lon), offset_m) for node in way.nodes])
        for way in osmium.FileProcessor(str(shared("osm/aachen.osm.pbf"))).with_locations()
        if way.is_way() and way.tags.get("highway") in ("primary", "secondary", "residential") and "name" in way.tags
        and all(node.location.valid() for node in way.nodes)
    ]  # fmt: skip
    long_ones = [street for street in streets if street[2][0].distance_to(street[2][-1]) > 50]
    found = 0
    for way_id, name, line in random.Random(1).sample(long_ones, 200):
        ways = ways_matched(aachen, line)
        assert all(way == way_id or name == other for way, other in ways), way_id
        found += any(way == way_id for way, _ in ways)
    assert found >= 185
