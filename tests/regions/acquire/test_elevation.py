"""`add` and `update` get a region's heights from a mirror of Terrain Tiles, and build without them if they must."""

import gzip
import zipfile
from contextlib import closing
from functools import cache

import numpy as np
import pytest
import shapely

from tests.regions.toys import edition_of, spoil
from tests.support.loopback import Answer
from tests.support.roads import ask, drive, seconds
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.regions.acquire.elevation import cost_of_terrain
from thataway.regions.build.terrain import windows_of

TILE = "/N50/N50E006.hgt.gz"
WALK = {"travelMode": "WALK", "includeDirections": True}


def hill_road(corner=Point(50.52, 6.5)):  # noqa: B008
    """Two kilometres from `u` north to `a`."""
    return ToyMap("\n".join("abcdefghijklmnopqrstu"), corner, 100).way(
        "abcdefghijklmnopqrstu", highway="tertiary", name="Hill Road"
    )


ROAD = hill_road()


def packed(heights):
    return gzip.compress(np.ascontiguousarray(heights, ">i2").tobytes(), 1)


@cache
def slope(side):
    """It rises by 5% to the north."""
    return packed(np.broadcast_to(np.linspace(0.05 * METRES_PER_DEGREE, 0, side)[:, None], (side, side)))


@pytest.fixture
def add(run, site, tmp_path, monkeypatch):
    monkeypatch.setenv("THATAWAY_ELEVATION", "true")
    monkeypatch.setenv("THATAWAY_ELEVATION_URL", site.server.url)
    return lambda toy=ROAD: " ".join(run("add", toy.write(tmp_path / "hill.osm.pbf"), "--yes").output.split())


@pytest.fixture
def leg(open_thataway, home):
    return lambda marks="ua", toy=ROAD: drive(open_thataway(home), toy, marks, **WALK)["routes"][0]["legs"][0]


@pytest.mark.parametrize("side", [1201, 3601])
def test_a_walk_has_its_climb_its_profile_and_a_credit(add, site, open_thataway, home, side):
    site.files[TILE] = slope(side)
    assert "flat ground" not in add()
    thataway = open_thataway(home)
    up, down = (drive(thataway, ROAD, marks, **WALK) for marks in ("ua", "au"))
    (leg,) = up["routes"][0]["legs"]
    assert (leg["ascentMeters"], leg["descentMeters"]) == pytest.approx((100, 0), abs=4)
    assert leg["elevationProfileMeters"][-1] == pytest.approx(0.52 * 0.05 * METRES_PER_DEGREE, abs=4)
    assert seconds(up) > 1.25 * seconds(down)
    assert up["routes"][0]["attribution"]["title"].endswith("OpenStreetMap, Terrain Tiles")
    assert "elevationProfile" not in str(drive(thataway, ROAD, "ua", **WALK, includePolyline=False))
    assert "Terrain" not in str(drive(thataway, ROAD, "ua", includeDirections=True))


def test_a_tile_south_and_west_of_zero_is_read_the_right_way_up(add, site, leg):
    site.files["/S34/S34W071.hgt.gz"] = slope(1201)
    add(road := hill_road(Point(-33.4, -70.6)))
    assert leg("ua", road)["elevationProfileMeters"][-1] == pytest.approx(0.6 * 0.05 * METRES_PER_DEGREE, abs=4)


def test_buildings_and_voids_are_no_hills(add, site, leg):
    heights, row = np.full((3601, 3601), 200), round(0.485 * 3600)
    heights[row : row + 4, 1798:1802], heights[row + 20 : row + 26, 1790:1810] = 260, -32768
    site.files[TILE] = packed(heights)
    add()
    assert set(leg()["elevationProfileMeters"]) == {200}


def test_the_heights_are_kept_and_travel_with_the_region(add, run, site, leg, home, tmp_path):
    site.files[TILE] = slope(1201)
    add()
    site.files.clear()
    edition = edition_of(home, "hill")
    run("update")
    assert edition_of(home, "hill") == edition
    spoil(edition / "streets" / "heights.npy")
    run("update")
    run("export", "hill", tmp_path / "hill.thataway.zip")
    run("remove", "hill")
    run("add", tmp_path / "hill.thataway.zip", "--yes")
    assert leg()["ascentMeters"] > 90
    assert len(site.server.asked) == 1


@pytest.mark.parametrize(
    "reply",
    [
        Answer(status=404),
        Answer(status=503),
        Answer(b"<html>"),
        Answer(gzip.compress(bytes(100))),
        Answer(slope(1201)[:-50]),
    ],
)
def test_without_its_tile_a_region_is_flat_until_an_update_gets_it(add, run, site, leg, reply):
    site.server.respond = lambda _: reply
    assert "assume flat ground" in add()
    assert "ascentMeters" not in leg()
    site.server.respond = lambda _: Answer(slope(1201))
    run("update")
    assert leg()["ascentMeters"] > 90


def test_no_climb_is_given_where_one_tile_of_two_is_missing(add, site, leg):
    site.files[TILE] = slope(1201)
    assert "in part of the region" in add(road := hill_road(Point(51.009, 6.5)))
    assert leg("up", road)["ascentMeters"] == pytest.approx(25, abs=3)
    assert "ascentMeters" not in leg("ua", road)


def test_offline_a_region_is_built_with_a_warning(add, leg, monkeypatch):
    monkeypatch.delenv("THATAWAY_ELEVATION_URL")
    assert "assume flat ground" in add()
    assert "ascentMeters" not in leg()


def test_only_the_tiles_under_a_region_are_wanted():
    islands = shapely.MultiPolygon([shapely.box(179.5, -17.5, 180, -17.2), shapely.box(-180, -16.9, -179.8, -16.7)])
    assert [window.tile for window in windows_of(islands)] == ["S18E179", "S17W180"]


@pytest.mark.thorough
def test_monaco_on_its_real_tile(add, run, site, open_thataway, home):
    with zipfile.ZipFile(shared("elevation/N43E007.hgt.zip")) as archive:
        site.files["/N43/N43E007.hgt.gz"] = gzip.compress(archive.read(archive.namelist()[0]), 1)
    run("add", shared("osm/monaco-2026.osm.pbf"), "--yes")
    thataway = open_thataway(home)
    port, garden, quay = (43.7345, 7.4216), (43.7314, 7.4139), (43.7368, 7.4235)
    (climb,), (level,) = (ask(thataway, [port, end], **WALK)["routes"][0]["legs"] for end in (garden, quay))
    assert 70 < climb["ascentMeters"] < 150
    assert climb["descentMeters"] < 15
    assert level["ascentMeters"] < 20
    up, down = (seconds(ask(thataway, ends, travelMode="BICYCLE")) for ends in ([port, garden], [garden, port]))
    assert up > 1.5 * down


@pytest.mark.parametrize(
    ("settings", "boundaries", "tiles"),
    [
        ({}, ["POLYGON ((6.5 50.5, 7.5 50.5, 7.5 51.5, 6.5 51.5, 6.5 50.5))"], 4),
        ({}, [None], 1),
        ({"offline": True}, [None], 0),
        ({"elevation": False}, [None], 0),
    ],
)
def test_the_estimate_counts_the_tiles_that_would_be_fetched(tmp_path, settings, boundaries, tiles):
    loaded = Settings.load(**{"home": tmp_path, "offline": False, "elevation": True} | settings)
    with closing(Http(loaded)) as http:
        assert cost_of_terrain(loaded, http, boundaries).download_bytes == tiles * 12e6
