import osmium
import pytest

from tests.support.toy_map import ToyMap
from thataway.core import opl


def test_text_gives_what_osmiums_objects_give(tmp_path):
    awkward = {"name": "a=b, c%20% @ x\ty\n東京 é", "note": "", "key with=marks": ","}
    toy = ToyMap("a-b\n..c").way("abbc", **awkward).tag("a", **awkward)
    path = toy.write(tmp_path / "toy.osm.pbf")
    locator = opl.locator_of(osmium.index.create_map("flex_mem"))
    rows = list(opl.elements(path, osmium.osm.ALL, tmp_path, locator))
    assert [opl.tags_in(tags) for _, tags, _ in rows] == [dict(one.tags) for one in osmium.FileProcessor(path)]
    assert [opl.position_in(rest) for _, _, rest in rows[:3]] == [toy[mark] for mark in "abc"]
    assert opl.stretches_in(rows[3][2]) == [[toy[mark][::-1] for mark in "abc"]]
    assert [one.name for one in tmp_path.iterdir() if one.is_dir()] == []


@pytest.mark.parametrize(
    ("nodes", "stretches"),
    [
        ("N\n", []),
        ("Nn1xy,n2xy\n", []),
        ("Nn1x1y2,n2xy,n3x3y4,n4x5y-6\n", [[(1, 2), (1, 2)], [(3, 4), (5, -6)]]),
    ],
)
def test_a_way_is_cut_where_its_nodes_are_missing(nodes, stretches):
    assert opl.stretches_in(nodes) == stretches


@pytest.mark.parametrize("field", ["x y\n", "x181 y0\n", "x0 y-91\n"])
def test_a_node_that_is_nowhere_has_no_position(field):
    assert opl.position_in(field) is None
