import numpy as np
import pytest

from tests.support.networks import path_between, streets_of, toy_streets
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.streets.climbs import climb_of
from thataway.routes.streets.heights import road_heights
from thataway.routes.streets.network.layout import DEGREE
from thataway.routes.trip import Mode, Modifiers

MARKS = "abcdefghijklmnopqrstu"


def northwards(cell_m=50):
    """A kilometre from `u` north to `a`."""
    return ToyMap("\n".join(MARKS), cell_m=cell_m)


def on(toy, folder, terrain):
    """`terrain` gives the height from the metres north of `u`."""

    def heights(graph):
        return road_heights(graph, terrain((graph.points["lat"] / DEGREE - toy["u"].lat) * METRES_PER_DEGREE))

    streets = toy_streets(toy, folder, heights)
    return lambda marks, mode=Mode.WALK, **asked: path_between(streets, toy[marks[0]], toy[marks[1]], mode, **asked)


def test_a_hill_is_slow_to_climb_and_quick_to_ride_down(tmp_path):
    path = on(northwards().way(MARKS, highway="tertiary"), tmp_path, lambda metres: 500 + 0.08 * metres)
    up, down = climb_of(path("ua")), climb_of(path("au"))
    assert (up.ascent_m, up.descent_m) == pytest.approx((80, 0), abs=3)
    assert (down.ascent_m, down.descent_m) == pytest.approx((0, 80), abs=3)
    assert up.profile_m == pytest.approx(np.linspace(500, 580, 40), abs=3)
    assert 1.25 < path("ua").duration_s / path("au").duration_s < 1.6
    assert 6 < 3600 / path("ua", Mode.BICYCLE).duration_s < 8
    assert 30 < 3600 / path("au", Mode.BICYCLE).duration_s < 36
    assert climb_of(path("ua", Mode.DRIVE)) is None
    assert climb_of(path("pf")).profile_m[0] == pytest.approx(520, abs=2)


@pytest.mark.parametrize(("tags", "ground_m"), [({"bridge": "yes"}, -60), ({"tunnel": "yes"}, 200)])
def test_a_bridge_or_a_tunnel_is_no_hill(tmp_path, tags, ground_m):
    toy = northwards().way(MARKS[:6], highway="tertiary").way(MARKS[15:], highway="tertiary")
    toy.way(MARKS[5:11], highway="tertiary", **tags).way(MARKS[10:16], highway="tertiary", **tags)
    path = on(toy, tmp_path, lambda metres: np.where(abs(metres - 500) < 240, 100.0 + ground_m, 100))
    assert climb_of(path("ua")).ascent_m < 1


@pytest.mark.parametrize("with_junctions", [False, True])
def test_noise_adds_little_to_a_flat_road(tmp_path, with_junctions):
    toy = northwards(cell_m=30)
    for marks in [MARKS[index : index + 2] for index in range(20)] if with_junctions else [MARKS]:
        toy.way(marks, highway="tertiary")
    path = on(toy, tmp_path, lambda metres: 50 + 3 * np.cos(np.pi * np.rint(metres / 30)))
    assert climb_of(path("ua")).ascent_m < 6  # Unsmoothed, it is 60.


def test_a_void_is_bridged_and_no_data_gives_no_climb(tmp_path_factory):
    toy = northwards().way(MARKS[:11], highway="path").way(MARKS[10:], highway="path")
    holed = on(
        toy, tmp_path_factory.mktemp("a"), lambda metres: np.where(abs(metres - 500) < 200, np.nan, 0.05 * metres)
    )
    assert (climb_of(holed("ua")).ascent_m, climb_of(holed("ua")).descent_m) == pytest.approx((50, 0), abs=3)
    assert climb_of(on(toy, tmp_path_factory.mktemp("b"), lambda metres: metres * np.nan)("ua")) is None


@pytest.mark.parametrize(("coast", "lowest_m"), [(True, 0), (False, -80)])
def test_a_road_is_below_the_sea_only_inland(tmp_path, coast, lowest_m):
    toy = ToyMap("\n".join(mark + {"a": " X", "k": " Y", "u": " Z"}.get(mark, "") for mark in MARKS))
    toy.way(MARKS, highway="tertiary").way("XYZ", natural="coastline" if coast else "tree_row")
    path = on(toy, tmp_path, lambda metres: np.full(len(metres), -80.0))
    assert climb_of(path("ua")).profile_m == pytest.approx([lowest_m] * 40, abs=1)


def test_a_cyclist_goes_round_a_hill_that_a_short_way_climbs(tmp_path):
    toy = (
        ToyMap("       t\n" + "\n" * 2 + "u             a\n" + "\n" * 4 + "       v")
        .way("uta", highway="residential")
        .way("uva", highway="residential")
    )
    path = on(toy, tmp_path, lambda metres: 0.25 * metres.clip(0))
    assert path("ua", Mode.BICYCLE).distance_m > path("ua", Mode.DRIVE).distance_m + 50


def test_a_wheelchair_is_slower(tmp_path):
    path = on(northwards().way(MARKS, highway="footway"), tmp_path, lambda metres: 0 * metres)
    assert (path("ua").duration_s, path("ua", modifiers=Modifiers(wheelchair=True)).duration_s) == pytest.approx(
        (750, 900), abs=2
    )


@pytest.mark.thorough
def test_the_ride_from_vaduz_up_to_malbun_takes_far_longer_than_the_ride_down(tmp_path):
    """The roads are real. The ground is a slope between the two towns' heights."""
    vaduz, malbun = Point(47.1410, 9.5215), Point(47.1026, 9.6083)

    def heights(graph):
        return road_heights(graph, np.interp(graph.points["lng"] / DEGREE, [vaduz.lng, malbun.lng], [455, 1600]))

    streets = streets_of(shared("osm/liechtenstein-2021.osm.pbf"), tmp_path, heights)
    up, down = (path_between(streets, *ends, Mode.BICYCLE) for ends in ((vaduz, malbun), (malbun, vaduz)))
    assert up.duration_s > 1.5 * 3600 > 2 * down.duration_s
