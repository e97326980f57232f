"""Who may go where. In each toy case the straight way, a-b-c-d, is short, and the public way round is long."""

import pytest
import shapely

from tests.routes.streets.graphs import length_m, marks_passed, plan, real_streets, toy_streets, trip_between
from tests.support.toy_map import AACHEN, ToyMap
from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.routes.streets import notices
from thataway.routes.streets.network.layout import MODES, RoadClass
from thataway.routes.trip import Mode, Modifiers

DRIVE, WALK, BICYCLE = MODES
STREET = {"highway": "residential"}
JANUARY, JULY = "2027-01-05T12:00:00+01:00", "2027-07-06T12:00:00+02:00"


def shortcut(way=STREET, node=None, corner=AACHEN, rows=48):
    """400 m straight on, or 10 km round."""
    toy = ToyMap("a-b-g-c-d" + "\n." * (rows - 1) + "\n..x---y", corner, cell_m=100)
    toy.way("ab", **STREET).way("cd", **STREET).way("bxyc", **STREET).way("bgc", **way)
    return toy.tag("g", **node) if node else toy


def goes_through(tmp_path, toy, mode, marks="ad", **options):
    (route,) = plan(toy_streets(toy, tmp_path), [toy[mark] for mark in marks], mode, **options).routes
    return "g" in marks_passed(toy, route)


def kinds(answer):
    return [type(notice) for notice in answer.notices]


PRIVATE = [
    {"way": STREET | {"access": "private"}},
    {"node": {"barrier": "gate", "access": "private"}},
    {"node": {"barrier": "gate", "locked": "yes"}},
]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("obstacle", PRIVATE)
def test_a_private_road_or_gate_is_gone_round_however_far(tmp_path, mode, obstacle):
    assert not goes_through(tmp_path, shortcut(**obstacle), mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("obstacle", PRIVATE)
@pytest.mark.parametrize("marks", ["ae", "ea"])
def test_an_end_behind_a_private_road_or_gate_is_reached_with_a_notice(tmp_path, mode, obstacle, marks):
    toy = ToyMap("a---b-g-c---e", cell_m=100).way("ab", **STREET).way("bgc", **obstacle.get("way", STREET))
    toy.way("ce", **STREET).tag("g", **obstacle.get("node", {}))
    answer = plan(toy_streets(toy, tmp_path), [toy[mark] for mark in marks], mode)
    assert length_m(answer.routes[0]) == pytest.approx(1200, abs=2)
    assert kinds(answer) == [notices.UsesPrivateWay]


@pytest.mark.parametrize(
    ("obstacle", "passing"),
    [
        ({"way": {"highway": "service", "service": "driveway", "access": "private", "foot": "yes"}}, [WALK]),
        ({"way": {"highway": "service", "service": "driveway", "foot": "yes"}}, [WALK, BICYCLE]),
        ({"way": STREET | {"motor_vehicle": "destination"}}, [WALK, BICYCLE]),
        ({"way": STREET | {"access": "no", "bicycle": "designated"}}, [BICYCLE]),
        ({"way": {"highway": "footway", "access": "yes"}}, [WALK, BICYCLE]),
        ({"way": {"highway": "footway", "bicycle": "no"}}, [WALK]),
        ({"way": {"highway": "pedestrian", "bicycle__conditional": "no @ (11:00-17:00)"}}, [WALK, BICYCLE]),
        ({"way": {"highway": "track"}}, [WALK, BICYCLE]),
        ({"way": {"highway": "primary", "motorroad": "yes"}}, [DRIVE]),
        ({"way": STREET | {"oneway": "-1"}}, [WALK]),
        ({"way": STREET | {"oneway": "-1", "oneway__bicycle": "no"}}, [WALK, BICYCLE]),
        ({"way": STREET | {"oneway": "-1", "cycleway": "opposite_lane"}}, [WALK, BICYCLE]),
        ({"way": STREET | {"oneway": "reversible"}}, [WALK]),
        ({"way": STREET | {"access__conditional": "no @ (weight>7.5)"}}, MODES),
        ({"way": STREET | {"oneway__conditional": "-1 @ (Mo-Fr 10:00-14:00)"}}, [WALK]),
        ({"way": STREET | {"access__conditional": "no @ (10:00-18:00)", "foot": "yes"}}, [WALK]),
        ({"way": {"highway": "construction", "construction": "residential"}}, []),
        ({"way": {"railway": "platform"}}, [WALK, BICYCLE]),
        ({"node": {"barrier": "bollard"}}, [WALK, BICYCLE]),
        ({"node": {"barrier": "bollard", "motor_vehicle": "yes"}}, MODES),
        ({"node": {"barrier": "stile"}}, [WALK]),
        ({"node": {"barrier": "gate"}}, MODES),
        ({"node": {"barrier": "gate", "access": "no"}}, []),
        ({"node": {"barrier": "gate", "locked": "yes", "foot": "yes"}}, [WALK]),
    ],
)
def test_tags_decide_which_modes_pass(tmp_path, obstacle, passing):
    toy = shortcut(**obstacle)
    assert [mode for mode in MODES if goes_through(tmp_path / mode, toy, mode)] == list(passing)


@pytest.mark.parametrize(("corner", "may_cycle"), [(AACHEN, True), (Point(48.2, 16.37), False)])
def test_a_country_has_its_own_defaults(tmp_path, corner, may_cycle):
    assert goes_through(tmp_path, shortcut({"highway": "trunk"}, corner=corner), BICYCLE) is may_cycle


@pytest.mark.parametrize(
    "obstacle",
    [
        {"node": {"barrier": "gate", "access__conditional": "no @ (Nov-Apr)"}},
        {"way": STREET | {"motor_vehicle": "no", "motor_vehicle__conditional": "yes @ (May-Oct)"}},
        {"way": STREET | {"motor_vehicle__conditional": "destination @ Nov-Apr; no @ (weight>3.5)"}},
    ],
)
@pytest.mark.parametrize(("time", "is_open"), [(JANUARY, False), (JULY, True)])
def test_a_seasonal_rule_holds_in_its_season(tmp_path, obstacle, time, is_open):
    assert goes_through(tmp_path, shortcut(**obstacle), DRIVE, time=time) is is_open


def test_a_road_that_opens_before_it_is_reached_is_used(tmp_path):
    toy = shortcut(STREET | {"access__conditional": "no @ (06:00-12:01)"})
    assert goes_through(tmp_path, toy, WALK, time=JANUARY)


def test_avoiding_tolls_never_leads_over_a_private_road(tmp_path):
    toy = shortcut(STREET | {"access": "private"}).way("bxyc", toll="yes", **STREET)
    answer = plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], modifiers=Modifiers(avoid_tolls=True))
    assert (marks_passed(toy, answer.routes[0]), kinds(answer)) == ("abxycd", [notices.NotAvoided])


@pytest.mark.parametrize(("excepted", "passing"), [("psv", [WALK]), ("psv;bicycle", [WALK, BICYCLE])])
def test_a_restriction_over_a_via_way_binds_only_those_who_come_from_its_first_way(tmp_path, excepted, passing):
    toy = shortcut().relation(
        {"ab": "from", "bgc": "via", "cd": "to"},
        type="restriction",
        restriction="no_straight_on",
        **{"except": excepted},
    )
    streets = toy_streets(toy, tmp_path)
    ways = {mode: marks_passed(toy, plan(streets, [toy["a"], toy["d"]], mode).routes[0]) for mode in MODES}
    assert [mode for mode in MODES if ways[mode] == "abgcd"] == passing
    assert marks_passed(toy, plan(streets, [toy["g"], toy["d"]]).routes[0]) == "gcd"


SQUARE = """
    ..p-------q
    ..|.......|
    ..|.......|
    a-b.......c-d
    ..|.......|
    ..|.......|
    ..s-------r
"""


@pytest.mark.parametrize("tags", [{"highway": "pedestrian", "area": "yes"}, {"public_transport": "platform"}])
@pytest.mark.parametrize("is_multipolygon", [False, True])
def test_a_square_or_platform_is_walked_across(tmp_path, tags, is_multipolygon):
    toy = ToyMap(SQUARE, cell_m=25).way("ab", highway="footway").way("cd", highway="footway")
    if is_multipolygon:
        toy.way("bpqc").way("crsb").relation({"bpqc": "outer", "crsb": "outer"}, type="multipolygon", **tags)
    else:
        toy.way("bpqcrsb", **tags)
    assert marks_passed(toy, plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], WALK).routes[0]) == "abcd"


def test_a_walk_across_a_square_goes_round_the_fountain_in_it(tmp_path):
    rows = SQUARE.replace("..|.......|", "..|..1-2..|", 2).replace("..|..1-2..|", "..|.......|", 1).split("\n")
    rows[5] = "    ..|..4-3..|"
    toy = ToyMap("\n".join(rows), cell_m=25).way("ab", highway="footway").way("cd", highway="footway")
    toy.way("bpqcrsb").way("12341").relation(
        {"bpqcrsb": "outer", "12341": "inner"}, type="multipolygon", highway="pedestrian"
    )
    passed = marks_passed(toy, plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], WALK).routes[0])
    assert passed in ("ab12cd", "ab43cd")


def test_the_square_by_helsinkis_station_is_crossed(built_once):
    answer = plan(
        real_streets(built_once, "helsinki-centre"), [Point(60.16891, 24.94290), Point(60.17024, 24.94272)], WALK
    )
    assert length_m(answer.routes[0]) < 220


@pytest.mark.thorough
def test_a_mountain_hut_is_reached_with_a_warning(built_once):
    answer = plan(
        real_streets(built_once, "liechtenstein-2021"), [Point(47.1025, 9.6080), Point(47.0713, 9.6130)], WALK
    )
    assert 4000 < length_m(answer.routes[0]) < 6500
    assert notices.UsesMountainPath in kinds(answer)


def test_a_drive_to_a_huge_place_ends_on_a_real_road(tmp_path):
    toy = (
        ToyMap("a---b\n....|\n....|\n....|\n....m", cell_m=500).way("ab", highway="tertiary").way("bm", highway="track")
    )
    slopes = Place(PlaceId.at(toy["m"]), Kind.POINT_OF_INTEREST, "Ski area", extent=Box.around(toy["m"], 1800))
    answer = plan(toy_streets(toy, tmp_path), [toy["a"], slopes])
    assert (marks_passed(toy, answer.routes[0]), kinds(answer)) == ("ab", [notices.RouteGap])


@pytest.mark.parametrize("mode", MODES)
def test_a_road_that_is_cut_at_the_180th_meridian_is_one_road(tmp_path, mode):
    toy = ToyMap("a-b c-d").way("ab", **STREET).way("cd", **STREET)
    toy.points |= {mark: Point(-16.8, lng) for mark, lng in zip("abcd", (179.99, 180, -180, -179.99), strict=True)}
    (route,) = plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], mode).routes
    assert length_m(route) == pytest.approx(toy["a"].distance_to(toy["d"]), abs=2)


@pytest.mark.parametrize(
    ("tags", "options", "reason"),
    [
        ({"highway": "motorway"}, {}, notices.NotJoined),
        ({"highway": "footway", "access__conditional": "no @ (10:00-20:00)"}, {}, notices.ClosedAtThatTime),
        ({"highway": "steps"}, {"modifiers": Modifiers(wheelchair=True)}, notices.NoStepFreeWay),
    ],
)
def test_no_route_comes_with_its_reason(tmp_path, tags, options, reason):
    toy = ToyMap("a--b-c--d", cell_m=500).way("ab", **STREET).way("bc", **tags).way("cd", **STREET)
    answer = plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], Mode.WALK, **options)
    assert (answer.routes, kinds(answer)) == ((), [reason])


def test_a_node_that_is_listed_twice_is_no_way_round_a_restriction(tmp_path):
    toy = shortcut()
    toy.way("bbx", **STREET).relation(
        {"ab": "from", "b": "via", "bgc": "to"}, type="restriction", restriction="no_straight_on"
    )
    assert "abg" not in marks_passed(toy, plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]]).routes[0])


def test_a_drive_that_only_a_long_path_could_complete_says_so(tmp_path):
    toy = ToyMap("a-b---c-d", cell_m=500).way("ab", **STREET).way("bc", highway="path").way("cd", **STREET)
    assert kinds(plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]])) == [notices.JoinedOnlyOnFoot]


@pytest.mark.parametrize(("highway", "has_route"), [("path", True), ("residential", False)])
def test_a_path_that_joins_nothing_is_passed_over_but_a_street_is_an_island(tmp_path, highway, has_route):
    toy = ToyMap("a--x--b...c-d", cell_m=100).way("axb", **STREET).way("cd", highway=highway)
    answer = plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], WALK)
    assert (bool(answer.routes), kinds(answer)) == (has_route, [notices.RouteGap if has_route else notices.NotJoined])


@pytest.mark.parametrize("highway", ["motorway_link", "trunk", "residential"])
@pytest.mark.parametrize(("stub", "ends"), [("bxy", "ya"), ("yxb", "ay"), ("xy", "ay"), ("xy", "ya")])
def test_a_one_way_road_that_the_edge_of_the_map_cuts_is_no_island(tmp_path, highway, stub, ends):
    toy = (
        ToyMap("a-------b-x-y\n........c", cell_m=100)
        .way("abc", **STREET)
        .way(stub, highway=highway, oneway="yes", foot="no")
    )
    answer = plan(toy_streets(toy, tmp_path), [toy[mark] for mark in ends])
    assert (sorted(marks_passed(toy, answer.routes[0])), kinds(answer)) == (["a", "b"], [notices.RouteGap])


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("ends", "peers_m"),
    [
        ([Point(-23.5556418, -46.6641931), Point(-23.5188991, -46.6265461)], 6327),
        ([Point(-23.5216116, -46.6589229), Point(-23.5202857, -46.6266622)], 3957),
    ],
)
def test_a_drive_to_a_slip_road_that_comes_from_beyond_the_map_ends_nearby(built_once, ends, peers_m):
    answer = plan(real_streets(built_once, "sao-paulo-roads"), ends)
    assert length_m(answer.routes[0]) == pytest.approx(peers_m, rel=0.2)
    assert notices.RouteGap in kinds(answer)


@pytest.mark.thorough
def test_a_drive_to_the_ski_area_of_malbun_stays_on_roads(built_once):
    middle, box = Point(47.0953, 9.6140), Box(47.0865, 9.5965, 47.1075, 9.6305)
    slopes = Place(PlaceId.at(middle), Kind.POINT_OF_INTEREST, "Malbun", extent=box)
    streets = real_streets(built_once, "liechtenstein-2021")
    (route,) = streets.routes(trip_between([Point(47.1410, 9.5215), slopes])).itineraries
    assert streets.graph.ways_of(route.paths[0].arcs)["road_class"].max() < RoadClass.TRACK
    assert route.snaps[-1].gap_m < 1000


def test_two_places_are_never_both_moved_to_a_road_that_is_further_off_than_they_are_apart(tmp_path):
    toy = ToyMap("a..d\nb..e\n.\n.\n.\n.\nx--y", cell_m=100).way("ab", highway="service").way("de", highway="service")
    answer = plan(toy_streets(toy.way("xy", **STREET), tmp_path), [toy["a"], toy["d"]])
    assert not any(toy["x"].lat == pytest.approx(route.shape[0].lat) for route in answer.routes)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("gate", "beyond"), [({"barrier": "gate", "access": "private"}, {}), ({}, {"access": "private"})]
)
def test_a_reachable_area_passes_a_gate_only_from_inside(tmp_path, mode, gate, beyond):
    toy = ToyMap("a-----b-----c-----d-g--x--y", cell_m=100).tag("g", **gate)
    for marks in ("ab", "bc", "cdg", "gx", "xy"):
        toy.way(marks, **STREET, **beyond if "x" in marks else {})
    streets = toy_streets(toy, tmp_path)
    outside, inside = (streets.reach(trip_between([toy[mark]], mode), 7200)[1] for mark in "ay")
    assert [mark for mark in "bdxy" if shapely.intersects_xy(outside, *toy[mark][::-1])] == ["b", "d"]
    assert all(shapely.intersects_xy(inside, *toy[mark][::-1]) for mark in "bdxy")
