from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.networks import path_between, streets_of, toy_streets
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.regions.build.town_sizes import towns_around
from thataway.routes.streets.build import build_streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.layout import Trait
from thataway.routes.streets.times.surroundings import stops_at
from thataway.routes.trip import Mode

MIDTOWN = Point(40.7440, -73.9990), Point(40.7520, -73.9750)


def kmh(path):
    return 3.6 * path.distance_m / path.duration_s


def road(tmp_path, corner=None, **tags):
    toy = ToyMap("a---------b", cell_m=500, **{"corner": corner} if corner else {}).way("ab", **tags)
    return kmh(path_between(toy_streets(toy, tmp_path), toy["a"], toy["b"]))


@pytest.mark.parametrize(
    ("tags", "least", "most"),
    [
        ({"highway": "motorway"}, 100, 120),
        ({"highway": "motorway", "maxspeed": 80}, 70, 80),
        ({"highway": "primary", "maxspeed": 100}, 65, 90),
        ({"highway": "primary", "maxspeed": 30}, 24, 30),
        ({"highway": "tertiary"}, 35, 55),
        ({"highway": "tertiary", "surface": "gravel"}, 25, 36),
    ],
)
def test_a_country_road_is_driven_at_a_likely_speed(tmp_path, tags, least, most):
    assert least < road(tmp_path, **tags) < most


def test_main_roads_are_faster_in_one_country_than_in_another(tmp_path_factory):
    kansas, bihar = (
        road(tmp_path_factory.mktemp("road"), at, highway="primary") for at in (Point(38.5, -99), Point(25.5, 86))
    )
    assert kansas > 1.5 * bihar


def test_hairpins_are_slow(tmp_path):
    toy = ToyMap("a-b e-f i-j\n\n  c-d g-h", cell_m=10).way("abcdefghij", highway="primary", maxspeed=100)
    assert kmh(path_between(toy_streets(toy, tmp_path), toy["a"], toy["j"])) < 25


@pytest.mark.parametrize("signals", ["c", "bd", "bcd"])
def test_a_crossroads_counts_once_however_its_signals_are_mapped(tmp_path, signals):
    toy = (
        ToyMap("          n\n\na--------bcd--------e", cell_m=10)
        .way("abcde", highway="primary")
        .way("nc", highway="primary")
    )
    for mark in signals:
        toy.tag(mark, highway="traffic_signals")
    streets = toy_streets(toy, tmp_path)
    assert stops_at(streets.graph, Trait.SIGNAL)[path_between(streets, toy["a"], toy["e"]).arcs].sum() == 1


@pytest.fixture(scope="module")
def manhattan(tmp_path_factory):
    build_streets(
        shared("osm/manhattan-midtown.osm.pbf"),
        folder := tmp_path_factory.mktemp("nyc"),
        lambda *_: None,
        towns=towns_around,
    )
    return LocalStreets(folder)


def new_york(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("America/New_York"))


def test_a_drive_takes_the_hour_of_the_week_only_when_asked(manhattan):
    def seconds(time, **asked):
        return path_between(manhattan, *MIDTOWN, time=new_york(time), **asked).duration_s

    rush, night, sunday = "2027-01-05T17:00", "2027-01-05T04:00", "2027-01-10T09:00"
    assert seconds(night) == seconds(sunday)
    assert seconds(rush, is_time_given=True) > seconds(night) > 1.6 * seconds(night, is_time_given=True)
    assert seconds(sunday, is_time_given=True) < 0.8 * seconds(sunday)
    assert seconds(night, live=True) == seconds(night, is_time_given=True)


def test_a_great_city_is_slower_than_its_streets_alone_suggest(manhattan, tmp_path):
    anywhere = streets_of(shared("osm/manhattan-midtown.osm.pbf"), tmp_path)
    assert 10 < kmh(path_between(manhattan, *MIDTOWN)) < min(16, 0.85 * kmh(path_between(anywhere, *MIDTOWN)))


@pytest.mark.parametrize(("mode", "least", "most"), [(Mode.WALK, 4.2, 4.8), (Mode.BICYCLE, 14, 17)])
def test_a_flat_town_is_crossed_at_a_usual_pace_at_any_hour(manhattan, mode, least, most):
    day, night = (
        path_between(manhattan, *MIDTOWN, mode, new_york(f"2027-01-05T{hour}:00"), is_time_given=True)
        for hour in ("17", "04")
    )
    assert least < kmh(day) < most
    assert kmh(night) == pytest.approx(kmh(day), rel=0.02)
