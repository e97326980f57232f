import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.routes.streets.graphs import length_m, plan, toy_streets
from tests.support.toy_map import ToyMap
from thataway.core.errors import FailedPrecondition, NotCovered, NotFound
from thataway.core.geo import Point
from thataway.core.progress import no_progress
from thataway.routes.streets.build import build_streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.layout import MODES, Form
from thataway.routes.streets.rules import roads
from thataway.routes.streets.rules.access import barrier_rule, turn_rules, way_rules
from thataway.routes.trip import Mode


@pytest.mark.parametrize(
    ("corner", "country", "on_the_left"),
    [(Point(51.58, -2.99), b"GB", True), (Point(48.85, 2.35), b"FR", False), (Point(47.14, 9.53), b"LI", False)],
)
def test_a_map_without_borders_knows_its_country(tmp_path, corner, country, on_the_left):
    (way,) = toy_streets(ToyMap("a--b", corner).way("ab", highway="residential"), tmp_path).graph.ways
    assert (way["country"], bool(way["form"] & Form.LEFT_HAND)) == (country, on_the_left)


def test_a_graph_reports_progress_leaves_no_scratch_and_can_be_moved(tmp_path, capfd):
    toy, shares = ToyMap("a--b--c").way("abc", highway="residential", name="A, B = 100% \u202eÅ\n街"), []
    (tmp_path / "graph").mkdir()
    build_streets(toy.write(tmp_path / "toy.osm.pbf"), tmp_path / "graph", lambda _, share: shares.append(share))
    moved = (tmp_path / "graph").rename(tmp_path / "elsewhere")
    streets = LocalStreets(moved)
    assert length_m(plan(streets, [toy["a"], toy["c"]]).routes[0]) == pytest.approx(300, abs=1)
    assert streets.graph.tags(0)["name"] == "A, B = 100% Å 街"
    assert (shares == sorted(shares), shares[0], shares[-1]) == (True, 0, 1)
    assert {path.suffix for path in moved.rglob("*") if path.is_file()} == {".npy", ".json"}
    assert capfd.readouterr().out == ""


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    toy_streets(ToyMap("a--b").way("ab", highway="residential"), tmp_path)
    turns = tmp_path / "streets" / "drive" / "turns.npy"
    turns.write_bytes(turns.read_bytes()[:-10])
    with pytest.raises(ValueError, match="mmap length"):
        LocalStreets(tmp_path / "streets")


def test_a_map_without_roads_builds_and_says_so(tmp_path):
    toy = ToyMap("a--b").way("ab", highway="proposed")
    streets = toy_streets(toy, tmp_path)
    streets.warm_up()
    with pytest.raises(NotCovered, match="no roads"):
        plan(streets, [toy["a"], toy["b"]])


@pytest.mark.parametrize(("highway", "mode"), [("footway", Mode.DRIVE), ("motorway", Mode.WALK)])
def test_a_map_without_roads_for_one_mode_says_so(tmp_path, highway, mode):
    toy = ToyMap("a--b").way("ab", highway=highway)
    streets = toy_streets(toy, tmp_path)
    streets.warm_up()
    with pytest.raises(NotFound, match="more than 1 km"):
        plan(streets, [toy["a"], toy["b"]], mode)


def test_a_way_is_broken_where_the_extract_lacks_its_nodes(tmp_path):
    toy = ToyMap("a--b--x--c--d", cell_m=500).way("abxcd", highway="residential")
    del toy.points["x"]
    streets = toy_streets(toy, tmp_path)
    assert plan(streets, [toy["a"], toy["b"]]).routes
    assert not plan(streets, [toy["a"], toy["d"]]).routes


@pytest.mark.parametrize("mode", MODES)
def test_loops_and_doubled_nodes_are_travelled(tmp_path, mode):
    toy = ToyMap("a-b-c\n..e-d", cell_m=100).way("aabb", highway="residential").way("bcdeb", highway="residential")
    assert length_m(plan(toy_streets(toy, tmp_path), [toy["a"], toy["d"]], mode).routes[0]) == pytest.approx(500, abs=1)


def test_an_unreadable_extract_is_a_clear_error(tmp_path):
    (tmp_path / "bad.osm.pbf").write_bytes(b"not a map")
    with pytest.raises(FailedPrecondition, match="street graph could not be built"):
        build_streets(tmp_path / "bad.osm.pbf", tmp_path, no_progress)


KEYS = ["access", "access:conditional", "oneway", "oneway:conditional", "maxspeed", "lanes", "duration", "barrier"]
KEYS += ["restriction", "restriction:conditional", "except", "day_on", "hour_on", "hour_off"]
WORDS = st.sampled_from(
    ["no", "yes", "@", "(", ")", ";", " ", "Mo-Fr", "25:99", "7", "٣", "²", "999999", "mph", ":", "no_u_turn"]
)


@given(st.dictionaries(st.sampled_from(KEYS), st.lists(WORDS, max_size=6).map("".join)), st.sampled_from(MODES))
def test_no_tag_stops_a_build(tags, mode):
    tags |= {"highway": "residential"}
    rules = [
        *way_rules(tags, "DE", mode, "forward"),
        barrier_rule(tags, mode),
        *(rule for _, rule in turn_rules(tags, mode)),
    ]
    assert all(rule.best <= rule.usual for rule in rules)
    assert 0 <= roads.limit_kmh(tags, "forward") < 256
    assert 0 <= roads.lanes_of(tags) < 256
    assert roads.duration_s(tags) >= 0
