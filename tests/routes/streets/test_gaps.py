"""A route never comes from somewhere else."""

import pytest

from tests.support.roads import TUESDAY_NOON, ask, drive, notices, toy_home, way_of, waypoint
from tests.support.toy_map import ToyMap
from thataway.core import polyline
from thataway.core.errors import NotFound
from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.routes.trip import Mode, Trip
from thataway.services.locating import locate_together
from thataway.tools.common.wire import Location

GRID = ["".join(chr(0x4E00 + 8 * row + column) for column in range(8)) for row in range(8)]
MAP = ToyMap(
    f"""
    {GRID[0]}    ab
    {GRID[1]}
    {GRID[2]}
    {GRID[3]}---p-q
    {GRID[4]}
    {GRID[5]}
    {GRID[6]}   g         z
    {GRID[7]}
    1     2
    3     4
    5 6
     s
    7 8
    """,
    cell_m=100,
)
for street in (*GRID, *map("".join, zip(*GRID, strict=True)), "ab", "pq"):
    MAP.way(street, highway="residential")
MAP.way(GRID[3][-1] + "p", highway="footway").way("12", natural="coastline").way("57865", natural="coastline")
CORNER = GRID[0][0]


@pytest.fixture
def thataway(built_once, open_thataway):
    return open_thataway(toy_home(built_once, "gaps", MAP), now=TUESDAY_NOON)


@pytest.mark.parametrize("mode", ["DRIVE", "WALK", "BICYCLE"])
def test_an_island_with_its_own_roads_has_no_route_from_its_neighbour(thataway, mode):
    for marks in (CORNER + "b", "b" + CORNER):
        answer = drive(thataway, MAP, marks, travelMode=mode)
        assert "routes" not in answer
        assert "different islands" in notices(answer)


def test_an_island_without_roads_is_refused_though_a_road_is_near(thataway):
    with pytest.raises(NotFound, match="across the water"):
        drive(thataway, MAP, CORNER + "s")


def test_a_point_just_off_the_shore_is_reached_from_the_land(thataway):
    assert "ends 200 m from" in notices(drive(thataway, MAP, CORNER + "4"))


def test_a_point_beyond_a_kilometre_is_refused_by_name(thataway):
    far = Point(MAP["z"].lat - 0.01, MAP["z"].lng)
    with pytest.raises(NotFound, match=f'"{far}" is more than 1 km from any road open to cars'):
        ask(thataway, [MAP[CORNER], MAP["g"], far])


def test_a_notable_gap_is_told(thataway):
    assert "The route starts 400 m from" in notices(
        ask(thataway, [MAP[GRID[6][-1]]._replace(lng=MAP[GRID[6][0]].lng - 0.00569), MAP[CORNER]])
    )


def test_a_drive_to_a_road_that_only_a_path_leads_to_ends_where_cars_can_go(thataway):
    answer = drive(thataway, MAP, CORNER + "q")
    assert way_of(answer, MAP).endswith(GRID[3][-1])
    assert "ends 600 m from" in notices(answer)


def plan_to(thataway, place):
    trip = Trip([Place.at(MAP[CORNER]), place], Mode.DRIVE, thataway.services.clock.now(), with_shape=True)
    return thataway.services.planner.plan(trip)


def test_a_large_place_is_reached_at_its_first_usable_entrance(thataway):
    gate, nowhere = MAP[GRID[7][3]], Point(MAP["z"].lat - 0.02, MAP["z"].lng)
    for entrances in ((gate,), (nowhere, gate)):
        plan = plan_to(thataway, Place(PlaceId.at(nowhere), Kind.POINT_OF_INTEREST, "Airport", entrances=entrances))
        assert plan.routes[0].shape[-1].distance_to(gate) < 2
        assert not plan.notices


def test_a_village_on_an_island_without_roads_is_refused_too(thataway):
    with pytest.raises(NotFound, match="across the water"):
        plan_to(thataway, Place(PlaceId.at(MAP["s"]), Kind.TOWN, "Islet"))


def test_a_lake_is_reached_at_its_edge(thataway):
    middle = Point(MAP[CORNER].lat + 0.015, MAP[CORNER].lng)
    plan = plan_to(thataway, Place(PlaceId.at(middle), Kind.POINT_OF_INTEREST, "Lake", extent=Box.around(middle, 1500)))
    assert 'ends 1670 m from "Lake"' in str(plan.notices[0])


def test_a_drive_to_an_estate_that_only_a_path_joins_ends_outside_it(built_once, open_thataway):
    estate = ["".join(chr(ord(mark) + 64) for mark in row) for row in GRID]
    town = ToyMap("\n".join(f"{left}     {right}" for left, right in zip(GRID, estate, strict=True)), cell_m=100)
    for grid in (GRID, estate):
        for street in (*grid, *map("".join, zip(*grid, strict=True))):
            town.way(street, highway="residential")
    town.way(GRID[3][-1] + estate[3][0], highway="footway")
    thataway = open_thataway(toy_home(built_once, "estate", town), now=TUESDAY_NOON)
    trips = (CORNER + estate[3][0], estate[3][0] + CORNER)
    usual = [drive(thataway, town, marks) for marks in trips]
    assert way_of(usual[0], town)[-1] in "".join(GRID)
    assert "at a road open to cars" in notices(usual[0])


def test_a_drive_to_a_ski_area_ends_at_its_public_car_park(built_once, open_thataway):
    toy = ToyMap(
        """
        ....1-----------2
        ....|...........|
        a---+-bp........|
        ....|.|.........|
        ....|.cq........|
        ....|.|.........|
        ....|.d---m---f.e
        ....|...........|
        ....|...........|
        ....|...........|
        ....|...........|
        ....|...........|
        ....4-----------3
        """,
        cell_m=250,
    )
    toy.points |= {mark: Point(toy[road].lat, toy[road].lng + 2e-4) for mark, road in ("pb", "qc")}
    toy.way("12e341", landuse="winter_sports", name="Gamsalp").tag("e", entrance="main")
    toy.points |= {mark: Point(toy[mark].lat - 0.004, toy[mark].lng) for mark in "bpcq"}
    toy.way("abcd", highway="tertiary", name="Bergstrasse").way("dmf", highway="service", access="private")
    toy.tag("p", amenity="parking").tag("q", amenity="parking", access="private")
    thataway = open_thataway(toy_home(built_once, "ski-area", toy), now=TUESDAY_NOON)
    request = {"origin": waypoint(toy["a"]), "destination": {"address": "Gamsalp"}, "includePolyline": True}
    answer = thataway.call("compute_routes", request)
    assert (way_of(answer, toy), notices(answer)) == ("ab", "")
    token = answer["routes"][0]["retrievalToken"]
    assert "changed" not in notices(
        thataway.call("search_along_route", {"textQuery": "parking", "retrievalToken": token})
    )


@pytest.mark.thorough
def test_a_drive_to_the_slopes_of_malbun_ends_at_a_car_park(home_with, open_thataway):
    thataway = open_thataway(home_with("liechtenstein-2021"))
    request = {"origin": waypoint(Point(47.1410, 9.5215)), "destination": {"address": "Malbun ski area"}}
    slopes = locate_together([Location(**request["destination"])], thataway.context)[0].place
    answer = thataway.call("compute_routes", request | {"includePolyline": True})
    end = polyline.decode(answer["routes"][0]["encodedPolyline"])[-1]
    assert slopes.tags["landuse"] == "winter_sports"
    assert end.distance_to(slopes.car_parks[0]) < 100
    assert "private" not in notices(answer)
