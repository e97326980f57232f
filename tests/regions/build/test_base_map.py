import pytest
import shapely

from tests.support.toy_map import ToyMap
from thataway.core.mercator import MapTile, position_of
from thataway.core.progress import no_progress
from thataway.regions.build import base_map_features
from thataway.regions.build.base_map import BaseMap, build_base_map
from thataway.regions.build.base_map_features import MapLayer

BAY = """
    1                2
         L
     a--b   e--f
        |   |  i-j
        c---d  l-k
      S
    4                3
"""


@pytest.fixture
def drawn(tmp_path):
    """The layers of a toy map, whose coverage has the corners 1 to 4."""

    def draw(toy, zoom=15):
        coverage = shapely.Polygon([toy[corner][::-1] for corner in "1234"])
        build_base_map(toy.write(tmp_path / "toy.osm.pbf"), coverage, tmp_path, tmp_path, no_progress)
        base_map, layers = BaseMap(tmp_path), {}
        for tile in {MapTile.at(point, zoom) for point in toy.points.values()}:
            for layer in base_map.layers_in(tile):
                layers.setdefault(layer.layer, set()).update(zip(layer.shapes, layer.are_holes, strict=True))
        return layers

    return draw


def is_filled(rings, point):
    spot = shapely.Point(position_of(point))
    return sum(-1 if is_hole else 1 for ring, is_hole in rings if ring.contains(spot)) > 0


def middle(toy, one, other):
    return type(toy[one])(*((a + b) / 2 for a, b in zip(toy[one], toy[other], strict=True)))


@pytest.mark.parametrize(("ways", "sea", "land"), [(["abc", "cdef"], "S", "L"), (["fed", "dcba"], "L", "S")])
def test_the_sea_lies_to_the_right_of_a_coast_that_the_extract_has_cut(drawn, ways, sea, land):
    toy = ToyMap(BAY)
    for way in ways:
        toy.way(way, natural="coastline")
    water = drawn(toy)[MapLayer.WATER]
    assert (is_filled(water, toy[sea]), is_filled(water, toy[land])) == (True, False)


def test_an_island_is_dry(drawn):
    toy = ToyMap(BAY).way("ilkji", natural="coastline")
    water = drawn(toy)[MapLayer.WATER]
    assert (is_filled(water, toy["S"]), is_filled(water, middle(toy, "i", "k"))) == (True, False)


def test_a_lake_keeps_its_island(drawn):
    toy = ToyMap(BAY).way("12341").way("ijkli")
    toy.relation({"12341": "outer", "ijkli": "inner"}, type="multipolygon", natural="water")
    water = drawn(toy)[MapLayer.WATER]
    assert (is_filled(water, toy["S"]), is_filled(water, middle(toy, "i", "k"))) == (True, False)


def test_small_things_show_only_from_nearby_and_clutter_never(drawn):
    toy = ToyMap(BAY).way("ab", highway="motorway").way("bc", highway="footway").way("ijkli", building="yes")
    toy.way("cd", railway="subway", tunnel="yes").way("de", highway="service", service="driveway")
    assert drawn(toy, 8).keys() == {MapLayer.MOTORWAY}
    assert drawn(toy, 16).keys() == {MapLayer.MOTORWAY, MapLayer.PATH, MapLayer.BUILDING}


def test_a_large_extract_has_no_buildings_and_an_empty_map_opens(drawn, monkeypatch):
    monkeypatch.setattr(base_map_features, "BUILDINGS_UP_TO_BYTES", 1)
    assert drawn(ToyMap(BAY).way("ijkli", building="yes"), 16) == {}
