"""A line is never matched to the wrong road."""

import random

import osmium
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.roads import toy_home
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.traffic.matching import match_line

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


def ways_matched(graph, line):
    """The names or ways of the matched edges, found among all the edges near the line."""
    edges = {stretch.edge for stretch in match_line(graph, tuple(line))}
    near = [{"lat": at.lat, "lon": at.lng, "radius": 200, "minimum_reachability": 0} for at in line]
    found = graph.ask("locate", {"locations": near, "costing": "auto", "verbose": True})
    known = {edge["edge_id"]["value"]: edge["edge_info"] for one in found for edge in one["edges"]}
    return [known[edge] for edge in edges]


@pytest.fixture
def graph(built_once, open_thataway):
    return open_thataway(toy_home(built_once, "matching", MAP)).services.registry.regions()[0].streets


@pytest.fixture
def names(graph):
    return lambda line: sorted(way["names"][0] for way in ways_matched(graph, line))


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


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(-220, 40), st.integers(-40, 760)), min_size=1, max_size=6))
def test_no_scribble_crashes_the_matcher(graph, offsets):
    line = tuple(moved(MAP["a"], north_m, east_m) for north_m, east_m in offsets)
    assert all(0 <= stretch.share <= 1 for stretch in match_line(graph, line))


@pytest.mark.thorough
@pytest.mark.parametrize("offset_m", [0, 4])
def test_real_streets_are_matched_to_themselves(home_with, open_thataway, offset_m):
    region = open_thataway(home_with("aachen")).services.registry.regions()[0]
    streets = [
        (way.id, way.tags["name"], [moved(Point(node.lat, node.lon), offset_m) for node in way.nodes])
        for way in osmium.FileProcessor(str(shared("osm/aachen.osm.pbf"))).with_locations()
        if way.is_way() and way.tags.get("highway") in ("primary", "secondary", "residential") and "name" in way.tags
        and all(node.location.valid() for node in way.nodes)
    ]  # fmt: skip
    long_ones = [street for street in streets if street[2][0].distance_to(street[2][-1]) > 50]
    found = 0
    for way_id, name, line in random.Random(1).sample(long_ones, 200):
        ways = ways_matched(region.streets, line)
        assert all(way["way_id"] == way_id or name in way["names"] for way in ways), way_id
        found += any(way["way_id"] == way_id for way in ways)
    assert found >= 185
