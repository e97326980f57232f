import random
import re

import pytest

from tests.support.networks import path_between, streets_of, toy_streets
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.routes.streets import directions
from thataway.routes.trip import Mode

CARDIFF = Point(51.48, -3.18)


@pytest.fixture
def tell(tmp_path):
    def told(toy, marks, mode=Mode.DRIVE, language="en"):
        path = path_between(toy_streets(toy, tmp_path), toy[marks[0]], toy[marks[1]], mode)
        steps = directions.steps(path, language, toy[marks[1]])
        assert sum(step.distance_m for step in steps) == pytest.approx(path.distance_m, abs=0.1)
        assert sum(step.duration_s for step in steps) == pytest.approx(path.duration_s, abs=0.1)
        return [step.instruction for step in steps]

    return told


def street(name, **tags):
    return {"highway": "residential", "name": name} | tags


CROSSROADS = (
    ToyMap("""
         e
         |
    a----b----c----d
         |
         |z
         f
    """)
    .way("abcd", **street("High Street", name__sv="Storgatan"))
    .way("ebf", **street("Mill Lane"))
)


def test_a_turn_names_its_street_and_the_arrival_its_side(tell):
    assert tell(CROSSROADS, "az") == [
        "Head east on High Street.",
        "Turn right onto Mill Lane.",
        "Your destination is on the left.",
    ]


def test_going_straight_over_a_crossroads_needs_no_step(tell):
    assert tell(CROSSROADS, "ad") == ["Head east on High Street.", "You have arrived."]


def test_a_name_is_given_in_the_language_asked_for(tell):
    assert tell(CROSSROADS, "ed", language="sv-FI")[1] == "Sväng vänster in på Storgatan."


def test_a_road_that_turns_off_from_the_straight_way_is_told(tell):
    toy = ToyMap("a--b--c\n   |\n   d").way("abd", **street("High Street")).way("bc", **street("Mill Lane"))
    assert tell(toy, "ad")[1] == "Turn right to stay on High Street."


def test_a_bend_with_no_other_way_is_not_told(tell):
    toy = ToyMap("a--b\n   |\n   d").way("ab", **street("High Street")).way("bd", **street("High Street", lanes=2))
    assert len(tell(toy, "ad")) == 2


@pytest.mark.parametrize(
    ("ring", "corner", "exit_taken"), [("wsenw", {}, "3rd"), ("wnesw", {"corner": CARDIFF}, "1st")]
)
def test_a_roundabout_counts_only_the_roads_that_leave_it(tell, ring, corner, exit_taken):
    toy = (
        ToyMap("     N\n\n     n  D\nW   w e   E\n     s\n\n     S  I", cell_m=25, **corner)
        .way(ring, highway="primary", junction="roundabout")
        .way("Ww", **street("West Road"))
        .way("Ss", **street("South Road"))
        .way("Ee", **street("East Road"))
        .way("Nn", **street("North Road", ref="B 7"))
        .way("Is", **street("Way In", oneway="yes"))
    )
    assert tell(toy, "WN")[1:-1] == [f"At the roundabout, take the {exit_taken} exit onto North Road (B 7)."]


def test_a_motorway_trip_gives_signs_numbers_and_the_exit(tell):
    link = {"highway": "motorway_link", "oneway": "yes"}
    toy = (
        ToyMap("""
        m---------n------------o----------------p
        a---b--------c                 q
                                       r
        """)
        .way("mnop", highway="motorway", ref="A 4", name="Ring")
        .way("abc", highway="primary", name="Feeder")
        .way("bn", **link, destination="Köln;Düren", destination__ref="A 4")
        .way("oq", **link, destination="Würselen")
        .way("qr", highway="primary", name="Town Road")
        .tag("o", highway="motorway_junction", ref="3a")
    )
    assert tell(toy, "ar")[1:-1] == [
        "Take the ramp on the left towards A 4: Köln, Düren.",
        "Merge onto A 4 (Ring).",
        "Take exit 3a towards Würselen.",
        "Turn right onto Town Road.",
    ]


def test_two_turns_across_a_dual_carriageway_are_a_u_turn(tell):
    toy = (
        ToyMap("d---------c--e\na---------b--f", cell_m=15)
        .way("abf", **street("Avenue", oneway="yes"))
        .way("ecd", **street("Avenue", oneway="yes"))
        .way("bc", highway="residential")
    )
    assert tell(toy, "ad")[1:-1] == ["Make a U-turn to stay on Avenue."]


PAVEMENTS = (
    ToyMap(
        """
        a-------------------b-------------------c
        p------------------q r-----------------s
                           t-u







                           vdw
        """,
        cell_m=8,
    )
    .way("abc", highway="primary", name="High Street", foot="no")
    .way("bd", highway="primary", name="Mill Lane", foot="no")
    .way("pqtv", highway="footway", footway="sidewalk")
    .way("sruw", highway="footway", footway="sidewalk")
    .way("tu", highway="footway", footway="crossing")
)


def test_a_pavement_has_the_name_of_its_street(tell):
    assert tell(PAVEMENTS, "pv", Mode.WALK)[:-1] == ["Head east on High Street.", "Turn right onto Mill Lane."]


def test_the_jog_of_a_pavement_at_a_crossing_is_not_told(tell):
    assert tell(PAVEMENTS, "ps", Mode.WALK)[:-1] == ["Head east on High Street."]


def test_a_corner_that_is_rounded_in_small_bends_is_a_turn(tell):
    toy = (
        ToyMap(
            "a"
            + "-" * 39
            + "b\n"
            + " " * 42
            + "c\n"
            + " " * 43
            + "d\n.\n"
            + " " * 44
            + "e"
            + "\n." * 40
            + "\n"
            + " " * 44
            + "f",
            cell_m=5,
        )
        .way("ab", **street("High Street"))
        .way("bcde", highway="footway", footway="crossing")
        .way("ef", **street("Mill Lane"))
    )
    assert tell(toy, "af", Mode.WALK)[1:-1] == ["Turn right onto Mill Lane."]


def test_stairs_ferries_and_pushing_are_told(tell):
    toy = (
        ToyMap("a--b--c--d--e--f")
        .way("ab", **street("Quay"))
        .way("bc", route="ferry", name="Harbour Ferry")
        .way("cd", **street("Landing"))
        .way("de", highway="footway", name="Church Walk")
        .way("ef", highway="steps")
    )
    assert tell(toy, "af", Mode.WALK)[1:3] == ["Take the ferry (Harbour Ferry).", "Head east on Landing."]
    assert tell(toy, "af", Mode.WALK)[-2] == "Take the stairs."
    assert tell(toy, "ae", Mode.BICYCLE)[-2] == "Continue onto Church Walk. Get off and walk your bicycle."


def test_after_a_ferry_the_heading_is_that_of_the_street(tell):
    toy = ToyMap("a---------b---------cd" + "\n." * 9 + "\n" + " " * 21 + "e", cell_m=10)
    toy.way("ab", **street("Quay")).way("bc", route="ferry").way("cd", man_made="pier").way("de", **street("Landing"))
    assert tell(toy, "ae", Mode.WALK)[2:-1] == ["Head south on Landing."]


def test_a_name_stays_text(tell):
    toy = ToyMap("a--b").way("ab", **street("{do} {0}\u202e\nRoad"))
    assert tell(toy, "ab")[0] == "Head east on {do} {0} Road."


def test_a_trip_that_goes_nowhere_only_arrives(tell):
    assert tell(CROSSROADS, "aa") == ["You have arrived."]


@pytest.fixture(scope="module")
def helsinki(tmp_path_factory):
    return streets_of(shared("osm/helsinki-centre.osm.pbf"), tmp_path_factory.mktemp("helsinki"))


def test_the_walk_from_kiasma_to_the_cathedral_has_few_steps_and_names_its_streets(helsinki):
    path = path_between(helsinki, Point(60.17200, 24.93680), Point(60.17040, 24.95220), Mode.WALK)
    told = [step.instruction for step in directions.steps(path, "en")]
    assert len(told) <= 10
    assert len([text for text in told[:-1] if not re.search(r" on(to)? [A-Z]", text)]) <= 2


@pytest.mark.parametrize("mode", [Mode.DRIVE, Mode.WALK, Mode.BICYCLE])
def test_real_steps_add_up_to_their_path(helsinki, mode):
    chance = random.Random(3)
    for _ in range(40):
        ends = [Point(chance.uniform(60.165, 60.178), chance.uniform(24.936, 24.953)) for _ in range(2)]
        if path := path_between(helsinki, *ends, mode):
            steps = directions.steps(path, "en")
            assert sum(step.distance_m for step in steps) == pytest.approx(path.distance_m, abs=0.5)
            assert all(step.distance_m > 0 for step in steps[:-1])
