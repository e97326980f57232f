from itertools import groupby

import numpy as np
import osmium
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from osmium.filter import EntityFilter
from osmium.osm import ALL

from tests.support.toy_map import ToyMap
from thataway.core.osm_columns import Elements, nodes_and_ways


def read(path, scratch):
    return list(nodes_and_ways(path, scratch, [EntityFilter(ALL)], [EntityFilter(ALL)]))


def corners_of(lines):
    return [(row, list(shapely.from_wkb(line).coords)) for row, line in zip(lines.rows, lines.wkb(), strict=True)]


def test_columns_give_what_osmiums_objects_give(tmp_path):
    awkward = {"name": 'a=b, c%20% @ x y\ty\n"東京" é', "note": "", "key with=marks": ","}
    toy = ToyMap("a-b\n..c").way("abbc", **awkward).tag("a", **awkward)
    path = toy.write(tmp_path / "toy.osm.pbf")
    batches = read(path, tmp_path)
    tags = [dict(one) for batch in batches for one in batch.tags(np.arange(len(batch.ids)))]
    assert tags == [dict(one.tags) for one in osmium.FileProcessor(path)]
    found = [corners for batch in batches for _, corners in corners_of(batch.lines())]
    assert found == [*([toy[mark][::-1]] * 2 for mark in "abc"), [toy[mark][::-1] for mark in "abc"]]


def test_elements_are_chosen_by_key_or_by_tag():
    batch = Elements(b"n1 Ta=b x1 y1\nn2 T x1 y1\nw1 Tc=d,a=e Nn1x1y1,n2x1y1\n")
    assert (batch.types.tolist(), batch.ids.tolist(), batch.node_ids_of(2)) == (["n", "n", "w"], [1, 2, 1], [1, 2])
    assert batch.having("a", ["e", "d"]).tolist() == [False, False, True]
    assert list(batch.tags(np.arange(3), "a".__eq__)) == [(("a", "b"),), (), (("a", "e"),)]


@pytest.mark.parametrize("position", ["x y", "x181 y0", "x0 y-91"])
def test_a_node_that_is_nowhere_has_no_line(position):
    lines = Elements(f"n1 T {position}\n".encode()).lines()
    assert (lines.wkb(), lines.bounds().tolist()) == ([], [])


@settings(derandomize=True)
@given(st.lists(st.lists(st.sampled_from([None, (1, 2), (3, -4), (5, 2)]), max_size=6), min_size=1), st.booleans())
def test_a_way_is_cut_where_its_nodes_are_missing_unless_the_gaps_are_bridged(ways, bridging):
    nodes = (",".join("n1x{}y{}".format(*corner or ("", "")) for corner in way) for way in ways)
    lines = Elements("".join(f"w1 T N{listed}\n" for listed in nodes).encode()).lines(bridging=bridging)
    expected = []
    for row, way in enumerate(ways):
        for is_held, run in groupby(filter(None, way) if bridging else way, bool):
            corners = [corner for corner, _ in groupby(run)]
            expected += [(row, corners * 2 if len(corners) == 1 else corners)] if is_held else []
    assert corners_of(lines) == expected
    assert lines.bounds().tolist() == [list(shapely.LineString(corners).bounds) for _, corners in expected]
