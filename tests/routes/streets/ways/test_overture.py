from datetime import UTC, datetime

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.support.overture_mirror import segment, table_of
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.build import build_network
from thataway.routes.streets.ways.overture import SEGMENT_COLUMNS, read_segments
from thataway.routes.trip import Mode, Trip

TOWN = ToyMap(
    """
    s--a--b--c--t
       |     |
       |     |
       d-----e
    """
)
STRAIGHT_M, ROUND_M = 600, 900
NOON = datetime(2027, 3, 4, 11, tzinfo=UTC)


@pytest.fixture
def metres(tmp_path):
    def build(rules=None, start_rules=None):
        rows = [segment(TOWN, "abc", **rules or {}), segment(TOWN, "sa", **start_rules or {})]
        rows += [segment(TOWN, marks) for marks in ("ct", "adec", "ct")]
        build_network(read_segments(table_of("segment", rows)), tmp_path, no_progress)
        streets = LocalStreets(tmp_path)

        def route(marks="st", mode=Mode.DRIVE, time=NOON):
            (found,) = streets.routes(Trip([Place.at(TOWN[mark]) for mark in marks], mode, time)).itineraries
            return round(found.paths[0].distance_m, -1)

        return route

    return build


def access(access_type, between=None, **when):
    return {"access_type": access_type, "when": when, "between": between}


def test_a_one_way_holds_for_cars_but_not_for_an_exempt_bicycle(metres):
    rules = [access("denied", heading="backward"), access("allowed", heading="backward", mode=["bicycle"])]
    route = metres({"access_restrictions": rules})
    assert [route("st"), route("ts"), route("ts", Mode.BICYCLE)] == [STRAIGHT_M, ROUND_M, STRAIGHT_M]


def test_a_rule_holds_only_on_its_part_of_a_segment(metres):
    route = metres({"access_restrictions": [access("denied", [0.5, 1], mode=["motor_vehicle"])]})
    assert [route("sb"), route("st"), route("st", Mode.WALK)] == [300, ROUND_M, STRAIGHT_M]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"access_restrictions": [access("allowed", recognized=["as_private"])]}, ROUND_M),
        ({"access_restrictions": [access("denied", mode=["hgv"])]}, STRAIGHT_M),
        ({"road_flags": [{"values": ["is_under_construction"]}]}, ROUND_M),
        ({"subtype": "rail", "class": "tram"}, ROUND_M),
    ],
)
def test_a_car_keeps_off_what_it_may_not_use(metres, rules, expected):
    assert metres(rules)() == expected


def test_a_timed_rule_holds_at_its_hours(metres):
    route = metres({"access_restrictions": [access("denied", during="Mo-Fr 10:00-14:00")]})
    assert [route(), route(time=NOON.replace(hour=18))] == [ROUND_M, STRAIGHT_M]


@pytest.mark.parametrize("steps", [[("a", "abc")], [("a", "abc"), ("c", "ct")]])
def test_a_prohibited_transition_is_not_made(metres, steps):
    sequence = [{"connector_id": connector, "segment_id": onto} for connector, onto in steps]
    ban = {"sequence": sequence, "final_heading": "forward", "when": {"heading": "forward"}}
    route = metres(start_rules={"prohibited_transitions": [ban]})
    assert route("st") > STRAIGHT_M == route("ts") == route("st", Mode.WALK)


@pytest.mark.parametrize(("road_class", "signals"), [("secondary", 2), ("residential", 0)])
def test_signals_are_guessed_where_main_roads_meet(road_class, signals):
    rows = [segment(TOWN, marks, road_class) for marks in ("sabct", "adec")]
    assert len(read_segments(table_of("segment", rows)).tagged_nodes) == signals


def test_real_connectors_fall_on_one_position_and_real_bans_find_their_ways():
    table = read_segments(pq.ParquetFile(shared("overture/overture-segments-boulder.parquet")).read(SEGMENT_COLUMNS))
    assert len(np.unique(table.nodes)) == len(np.unique(table.nodes["id"]))
    assert sum(bool(one.from_ways and one.to_ways) for one in table.restrictions) >= 290
