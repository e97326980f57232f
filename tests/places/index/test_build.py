import os
import shutil
from functools import partial

import pytest

from tests.support import toy_places
from tests.support.toy_map import ToyMap
from tests.support.toy_places import ToyFinder, index_of
from thataway.core.child import Child
from thataway.core.geo import Point
from thataway.places.index import spill, tiles
from thataway.places.index.build import build_index
from thataway.places.index.reader import PlaceIndex

GROUNDS = """
    x-----------y
    a---g---m---b
    |           |
    |     t     |
    d-----------c
"""


def first(town, folder, text):
    return ToyFinder([index_of(town, folder)]).first(text)


def test_a_park_is_entered_by_its_main_entrance(tmp_path):
    town = (
        ToyMap(GROUNDS)
        .way("agmbcda", leisure="park", name="Westpark")
        .tag("g", barrier="gate")
        .tag("m", entrance="main")
    )
    assert first(town, tmp_path, "Westpark").entrances == (town["m"],)


def test_a_park_with_no_gate_is_entered_from_the_street_beside_it(tmp_path):
    town = (
        ToyMap(GROUNDS, cell_m=25)
        .way("abcda", leisure="park", name="Westpark")
        .way("xy", highway="residential", name="Parkweg")
    )
    (entrance,) = first(town, tmp_path, "Westpark").entrances
    assert entrance.lat == pytest.approx(town["a"].lat)


def test_an_airport_is_entered_by_its_terminal(tmp_path):
    town = ToyMap(GROUNDS).way("agbcda", aeroway="aerodrome", name="Merzbrück", iata="AAH")
    town.tag("t", aeroway="terminal").tag("g", barrier="gate")
    assert first(town, tmp_path, "AAH airport").entrances == (town["t"],)


def test_a_relation_is_a_place_even_when_its_ring_is_cut(tmp_path):
    town = (
        ToyMap(GROUNDS)
        .way("ab")
        .way("bc")
        .relation({"ab": "outer", "bc": "outer"}, type="multipolygon", leisure="park", name="Westpark")
    )
    assert first(town, tmp_path, "Westpark").credit.url.endswith("/relation/1")


def test_a_place_does_not_take_the_town_across_a_border(tmp_path):
    andrade = ToyMap("a", corner=Point(32.725, -114.728)).tag("a", shop="gift", name="Frontier Gifts")
    place = first(andrade, tmp_path, "Frontier Gifts")
    assert place.country_code == "US"
    assert "Algodones" not in place.address


def test_what_is_spilled_to_disk_gives_the_same_index(tmp_path, monkeypatch):
    town = ToyMap(GROUNDS).way("ab").way("bcda").tag("t", amenity="cafe", name="Mitte")
    town.relation({"ab": "outer", "bcda": "outer"}, type="multipolygon", leisure="park", name="Westpark")
    index_of(town, tmp_path / "kept")
    monkeypatch.setattr(spill, "_ITEMS_IN_MEMORY", 2)
    index_of(town, tmp_path / "spilled")
    kept, spilled = ((tmp_path / name / "places" / "records.bin").read_bytes() for name in ("kept", "spilled"))
    assert kept == spilled
    assert b"Westpark" in kept


def test_tiles_that_a_helper_has_done_give_the_same_index(tmp_path, monkeypatch):
    def finished(*job):
        child = Child(*job)
        assert child.ended.wait(60)
        return child

    town = ToyMap("a-b-c", cell_m=8000).way("abc", highway="primary", name="Landstraße")
    for mark in "abc":
        town.tag(mark, amenity="cafe", name=f"Café {mark}")
    index_of(town, tmp_path / "alone")
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(tiles, "_FEATURES_FOR_A_HELPER", 1)
    monkeypatch.setattr(toy_places, "build_index", partial(build_index, has_room=lambda: True))
    monkeypatch.setattr(tiles, "Child", finished)
    monkeypatch.setattr(tiles, "_records", pytest.fail)
    assert ToyFinder([index_of(town, tmp_path / "helped")]).first("Café c").point == town["c"]
    for name in ("rows.bin", "records.bin", "summary.json"):
        alone, helped = ((tmp_path / how / "places" / name).read_bytes() for how in ("alone", "helped"))
        assert alone == helped


def test_a_map_with_no_places_builds_and_finds_nothing(tmp_path):
    assert ToyFinder([index_of(ToyMap("a-b").way("ab", highway="service"), tmp_path)]).names("Lindner, Aachen") == []


def test_an_index_leaves_no_scratch_and_opens_where_nothing_may_be_written(tmp_path, monkeypatch):
    built = index_of(ToyMap("a").tag("a", amenity="cafe", name="Mitte"), tmp_path)
    folder = tmp_path / "places"
    assert {path.name for path in folder.iterdir()} == {"terms", "rows.bin", "records.bin", "summary.json"}
    assert len({path.stat().st_mode for path in folder.rglob("*") if path.is_file()}) == 1
    # A copy, since the index that is open already may take its lock again from a background thread.
    folder = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.lock"))
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert ToyFinder([PlaceIndex(folder, built.coverage, "toy")]).names("Mitte") == ["Mitte"]
    assert not list(folder.rglob("*.lock"))
