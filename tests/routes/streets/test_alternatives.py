import random

import numpy as np
import pytest

from tests.routes.streets.graphs import marks_passed, plan, real_streets, toy_streets, trip_between
from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.routes.streets.network.layout import MODES
from thataway.routes.trip import Mode, Modifiers

ROAD = {"highway": "secondary"}


def three_roads(**north):
    """The middle road is the best, the southern one a little longer, and the northern one longer again."""
    toy = ToyMap("...p-----q------r-----s\n\na-b---------m-----------c-d\n...w-----x------y-----z", cell_m=200)
    return (
        toy.way("ab", **ROAD).way("cd", **ROAD).way("bmc", **ROAD).way("bwxyzc", **ROAD).way("bpqrsc", **ROAD, **north)
    )


def ways(tmp_path, toy, **options):
    answer = plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], alternatives=True, **options)
    return [marks_passed(toy, route) for route in answer.routes]


def with_side_streets(toy):
    """Junctions along a road give it a stretch that is the best way in both searches."""
    for mark in "psqrwzxy":
        toy.points[mark.upper()] = toy[mark]._replace(lat=toy[mark].lat + 3e-4)
        toy._numbers[mark.upper()] = len(toy._numbers) + 1
        toy.way(mark + mark.upper(), highway="residential")
    return toy


@pytest.mark.parametrize("prepared", [with_side_streets, lambda toy: toy])
def test_other_roads_are_offered_in_the_order_of_their_cost(tmp_path, prepared):
    assert ways(tmp_path, prepared(three_roads())) == ["abmcd", "abwxyzcd", "abpqrscd"]


@pytest.mark.parametrize(
    ("tags", "options"),
    [
        ({"toll": "yes"}, {"modifiers": Modifiers(avoid_tolls=True)}),
        ({"access": "private"}, {}),
        ({"access__conditional": "no @ (10:00-14:00)"}, {}),
        ({"access__conditional": "no @ (12:01-14:00)"}, {}),
    ],
)
def test_an_alternative_obeys_what_the_route_obeys(tmp_path, tags, options):
    assert ways(tmp_path, with_side_streets(three_roads(**tags)), **options) == ["abmcd", "abwxyzcd"]


def test_an_alternative_takes_no_mountain_path_that_the_route_does_not_warn_of(tmp_path):
    toy = ToyMap("...p-----q------r-----s\n\na-b---w---x-----y-z-----c-d", cell_m=200).way("abpqrscd", highway="trunk")
    toy.way("bwxyzc", highway="path", sac_scale="alpine_hiking")
    assert ways(tmp_path, with_side_streets(toy), mode=Mode.WALK) == ["abpqrscd"]


@pytest.mark.parametrize("mode", MODES)
def test_alternatives_in_a_town_are_whole_and_not_much_longer(built_once, mode):
    streets, chance, offered = real_streets(built_once, "newport"), random.Random(1), 0
    for _ in range(20):
        ends = [Point(chance.uniform(51.583, 51.595), lng + chance.uniform(0, 0.015)) for lng in (-3.02, -2.975)]
        best, *others = streets.routes(trip_between(ends, mode, alternatives=True)).itineraries
        offered += bool(others)
        for (path,) in (one.paths for one in others):
            assert (streets.graph.heads(path.arcs[:-1]) == streets.graph.tails(path.arcs[1:])).all()
            assert np.allclose(path.line[[0, -1]], best.paths[0].line[[0, -1]], atol=1e-4)
            assert path.seconds.sum() == pytest.approx(path.duration_s, rel=1e-3)
            assert path.duration_s < 1.6 * best.duration_s
    assert offered >= 8
