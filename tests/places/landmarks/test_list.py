"""The model-written list, against the gazetteer, Wikipedia's positions and the packaged files."""

import pytest

from scripts.landmarks import confirm
from scripts.landmarks.listed import read_list
from tests.support.shared import shared
from thataway.core.clock import country_at, zone_table
from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.places.folding import fold
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks.table import KeyType, LandmarkTable
from thataway.places.terms import keys_of

# Territories with few people or none.
WITHOUT_LANDMARKS = {"BV", "CC", "CX", "GS", "HM", "IO", "PN", "TF", "TK", "UM"}


@pytest.fixture(scope="module")
def listed():
    """Reading it fails for an entry that is far from its town in the gazetteer."""
    return read_list(Gazetteer())


@pytest.fixture(scope="module")
def positions():
    return confirm.read_positions(shared("landmarks/wikipedia-positions.jsonl.gz"))


def test_every_country_has_a_landmark(listed):
    assert len(listed) >= 4000
    assert {code for code, _ in zone_table("iso3166.tab")} - {one.country_code for one in listed} == WITHOUT_LANDMARKS


def test_each_lies_in_its_country_or_on_its_border(listed):
    def countries(landmark):
        south, west, north, east = Box.around(landmark.point, landmark.radius_m + 3000)
        corners = [Point(lat, lng) for lat in (south, north) for lng in (west, east)]
        return {country_at(point) for point in (landmark.point, *corners)}

    astray = [
        one.names[0] for one in listed if one.country_code != "AQ" and not countries(one) & {one.country_code, ""}
    ]
    assert astray == []


def test_the_packaged_files_are_up_to_date(listed):
    table = LandmarkTable()
    for landmark in listed:
        assert table.by_id(landmark.id) == landmark
        assert all(landmark in table.find(KeyType.NAME, key) for key in keys_of(fold(landmark.names[0])))


@pytest.mark.thorough
def test_a_position_is_marked_as_confirmed_only_if_it_is(listed, positions):
    gazetteer = Gazetteer()
    assert [one for one in listed if one.is_confirmed != confirm.is_confirmed(one, positions, gazetteer)] == []


@pytest.mark.thorough
def test_few_positions_disagree_with_wikipedia(listed, positions):
    gaps = [(gap, one) for one in listed if (gap := confirm.gap_m(one, positions)) is not None]
    assert len(gaps) > 2000
    assert sum(gap > max(2000, one.radius_m) for gap, one in gaps) / len(gaps) < 0.05


def test_ids_do_not_change():
    table = LandmarkTable()
    (tower,), (airport,) = table.find(KeyType.NAME, "eiffeltower"), table.find(KeyType.CODE, "lhr")
    assert (str(tower.id), str(airport.id)) == ("twbACfgw-_79wC6YUgACMC5Hfo", "twYQAAAAAPTSYDEXv8__j1spul")
    assert table.by_id(PlaceId(Origin.LANDMARK, 1, tower.point)) is None
