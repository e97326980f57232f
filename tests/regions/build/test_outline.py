import pytest
import shapely

from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.coverage import Coverage
from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.regions.build.osm_files import OsmFile, examine
from thataway.regions.build.outline import as_text, outline

RING = """
a-------b
|       |
|       |
|   m   |  o
|       |
|       |
d-------c
"""


def coverage_of(path, folder, box=None):
    return Coverage(shapely.from_wkt(as_text(outline(OsmFile(path, "map"), box, folder))))


def drawn(town, folder, box=None):
    return coverage_of(town.write(folder / "town.osm.pbf"), folder, box)


def test_a_lake_inside_a_town_is_covered_and_the_land_beyond_it_is_not(tmp_path):
    town = ToyMap(RING, cell_m=1000).way("abcda", highway="residential")
    coverage = drawn(town, tmp_path)
    assert [mark for mark in "abcdmo" if coverage.holds(town[mark])] == list("abcdm")


def test_an_enclave_as_large_as_a_city_state_is_left_out(tmp_path):
    town = ToyMap(RING, cell_m=10_000).way("abcda", highway="residential")
    coverage = drawn(town, tmp_path)
    assert (coverage.holds(town["a"]), coverage.holds(town["m"])) == (True, False)


def test_a_stray_place_far_away_is_not_covered(tmp_path):
    town = ToyMap(RING, cell_m=1000).way("abcda", highway="residential").tag("o", amenity="bus_station")
    town.points["o"] = Point(48.1, 11.5)
    assert not drawn(town, tmp_path).holds(town["o"])


def test_a_header_box_that_the_data_does_not_fill_is_ignored(tmp_path):
    town = ToyMap(RING, cell_m=1000).way("abcda", highway="residential")
    assert not drawn(town, tmp_path, shapely.box(0, 0, 180, 90)).holds(town["o"])


def test_a_header_box_that_the_data_fills_cuts_off_a_road_that_leaves_it(tmp_path):
    town = ToyMap(RING, cell_m=1000).way("abcda", highway="residential").way("bo", highway="primary")
    town.points["o"] = Point(town["b"].lat, town["b"].lng + 0.012)
    box = shapely.box(town["a"].lng - 0.002, town["c"].lat - 0.002, town["c"].lng + 0.002, town["a"].lat + 0.002)
    assert not drawn(town, tmp_path, box).holds(town["o"])


def test_land_on_both_sides_of_the_date_line_does_not_cover_the_world(tmp_path):
    islands = ToyMap("a-b c-d").way("ab", highway="residential").way("cd", highway="residential")
    islands.points = {m: Point(-16.8, lng) for m, lng in zip("abcd", (179.98, 180, -180, -179.98), strict=True)}
    coverage = drawn(islands, tmp_path)
    assert all(coverage.holds(islands[mark]) for mark in "ad")
    assert not coverage.holds(Point(-16.8, 0))


def test_a_map_with_no_streets_or_places_is_refused(tmp_path):
    with pytest.raises(InvalidArgument, match="no streets and no places"):
        drawn(ToyMap("a-b").way("ab", waterway="river"), tmp_path)


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("tokyo-merged", [(35.6812, 139.7671), (35.6852, 139.7528)], [(35.73, 139.71)]),
        ("maldives", [(4.175, 73.509), (-0.63, 73.1), (6.77, 73.17)], [(4.0, 74.4), (1.3, 73.3)]),
        ("liechtenstein-2021", [(47.141, 9.521), (47.102, 9.61)], [(47.237, 9.598), (47.165, 9.47)]),
        ("heidelberg-roads", [(49.41, 8.69)], [(49.444, 7.769), (49.487, 8.466)]),
    ],
)
@pytest.mark.thorough
def test_real_extracts_cover_their_places_and_not_their_neighbours(tmp_path, name, inside, outside):
    path = shared(f"osm/{name}.osm.pbf")
    coverage = coverage_of(path, tmp_path, examine(OsmFile(path, name)).stated_box)
    assert [at for at in inside + outside if coverage.holds(Point(*at))] == inside
