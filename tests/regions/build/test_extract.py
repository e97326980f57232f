import bz2
import codecs
import gzip
import tempfile
from datetime import date
from pathlib import Path

import osmium
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from osmium.osm import mutable

from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.errors import InvalidArgument
from thataway.core.ids import FIRST_UNPUBLISHED_NUMBER
from thataway.core.progress import no_progress
from thataway.regions.build import extract
from thataway.regions.build.assembly import assemble
from thataway.regions.build.inputs import MapData
from thataway.regions.build.osm_files import OsmFile, examine
from thataway.regions.sample import SAMPLE_EXTRACT
from thataway.regions.store.manifest import MapSource

NODES = '<node id="1" lat="50" lon="6"><tag k="name" v="Café"/></node>\n<node id="2" lat="50" lon="6.01"/>\n'
WAY = '<way id="1" timestamp="2020-02-03T00:00:00Z"><nd ref="1"/><nd ref="2"/><tag k="highway" v="path"/></way>\n'
DELETED_WAY = '<way id="2" action="delete"><nd ref="1"/><nd ref="3"/><tag k="highway" v="path"/></way>'


def xml(body):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">\n{body}</osm>\n'.encode()


def saved(folder, content, name="map"):
    (folder / name).write_bytes(content)
    return OsmFile(folder / name, name)


def normalised(folder, content, position=0):
    (scratch := folder / str(position)).mkdir()
    source = saved(scratch, content)
    return extract.normalise(source, examine(source), position, scratch)


def contents(source):
    return [
        (one.type_str(), one.id, dict(one.tags), [node.ref for node in one.nodes] if one.is_way() else None)
        for one in source.objects()
    ]


CLEAN = [("n", 1, {"name": "Café"}, None), ("n", 2, {}, None), ("w", 1, {"highway": "path"}, [1, 2])]


@pytest.mark.parametrize(
    "content",
    [
        xml(NODES + WAY),
        xml(WAY + NODES),
        codecs.BOM_UTF8 + xml(NODES + WAY).replace(b"\n", b"\r\n"),
        xml(NODES + WAY).decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        gzip.compress(xml(WAY + NODES), mtime=0),
        bz2.compress(xml(NODES + WAY)),
        xml(NODES + WAY + '<node id="1" lat="50" lon="6"/>'),
        xml('<node id="1" lat="50" lon="6"/>' + NODES + WAY),
        xml(NODES + '<node id="3" action="delete" lat="50" lon="6"/>' + WAY + DELETED_WAY),
        gzip.compress(xml(NODES + '<node id="-3" action=\'delete\' lat="50" lon="6"/>' + WAY), mtime=0),
        xml(NODES + '<node id="3" visible="false" lat="50" lon="6"/>' + WAY),
        xml(NODES + WAY + "<remark> runtime remark: Timeout is 25 and maxsize is 536870912. </remark>"),
    ],
    ids=[
        "plain",
        "unsorted",
        "windows",
        "utf-16",
        "gzip",
        "bzip2",
        "overpass skeleton last",
        "skeleton first",
        "josm",
        "josm zipped",
        "invisible",
        "harmless remark",
    ],
)
def test_xml_as_people_save_it_gives_the_same_clean_extract(tmp_path, content):
    clean = normalised(tmp_path, content)
    assert (clean.format, contents(clean)) == ("pbf", CLEAN)


def test_the_date_is_the_newest_edit_where_the_header_has_none(tmp_path):
    assert examine(saved(tmp_path, xml(NODES + WAY))).data_date == date(2020, 2, 3)


def test_unpublished_objects_of_two_sources_get_separate_positive_ids(tmp_path):
    drawn = xml((NODES + WAY).replace('id="', 'id="-').replace('ref="', 'ref="-'))
    extract.merge([normalised(tmp_path, drawn, 0), normalised(tmp_path, drawn, 1)], tmp_path / "both.osm.pbf")
    merged = contents(OsmFile(tmp_path / "both.osm.pbf", ""))
    nodes = [number for kind, number, *_ in merged if kind == "n"]
    assert len(set(nodes)) == 4
    assert min(number for _, number, *_ in merged) > FIRST_UNPUBLISHED_NUMBER
    assert [refs for kind, *_, refs in merged if kind == "w"] == [nodes[:2], nodes[2:]]


@pytest.mark.parametrize("name", ["baltimore", "minsk-centre"])
def test_real_untidy_extracts_come_out_sorted_and_whole(tmp_path, name):
    source = OsmFile(shared(f"osm/{name}.osm.pbf"), name)
    state = examine(source)
    clean = extract.normalise(source, state, 0, tmp_path)
    assert not state.is_sorted
    assert examine(clean)[:2] == (True, False)
    assert sum(1 for _ in clean.objects()) == len({(one.type_str(), one.id) for one in source.objects()})


@given(st.lists(st.dictionaries(st.integers(1, 30), st.integers(1, 5), min_size=1), min_size=2, max_size=3))
def test_merging_keeps_the_newest_version_of_each_object_in_order(versions):
    with tempfile.TemporaryDirectory() as name:
        sources = [OsmFile(Path(name) / f"{number}.osm.pbf", "") for number in range(len(versions) + 1)]
        for source, nodes in zip(sources, versions, strict=False):
            with osmium.SimpleWriter(source.path) as writer:
                for number, version in sorted(nodes.items()):
                    writer.add_node(mutable.Node(id=number, version=version, location=(1, 1)))
        extract.merge(sources[:-1], sources[-1].path)
        merged = [(node.id, node.version) for node in sources[-1].objects()]
    assert merged == [(n, max(one.get(n, 0) for one in versions)) for n in sorted(set().union(*versions))]


def test_clipping_keeps_crossing_ways_and_areas_whole_but_not_far_parts_of_routes(tmp_path):
    town = ToyMap("a-b---------c---d\ne-----------f\n            g")
    town.way("abc", highway="primary").way("cd", highway="primary").way("ef").way("fge")
    town.relation({"abc": "", "cd": ""}, type="route").relation({"ef": "outer", "fge": "outer"}, type="multipolygon")
    town.relation({"cd": ""}, type="route")
    west = shapely.box(town["a"].lng - 1, -90, town["b"].lng + 1e-4, 90)
    clipped = extract.clip(OsmFile(town.write(tmp_path / "town.osm.pbf"), ""), west, tmp_path)
    assert " ".join(f"{kind}{number}" for kind, number, *_ in contents(clipped)) == "n1 n2 n3 n5 n6 n7 w1 w3 w4 r1 r2"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><html><body>Not found</body></html>", "not an OpenStreetMap file"),
        (b"lat,lng\n1,2\n", "not an OpenStreetMap file"),
        (xml(NODES + WAY)[:-20], "cut short"),
        (xml(NODES + WAY + '<remark> runtime error: Query timed out in "print". </remark>'), "cut short.*timed out"),
        (xml("<remark> runtime error: Query run out of memory. </remark>"), "cut short.*out of memory"),
        (gzip.compress(xml(NODES + WAY + "<error>Too many nodes</error>"), mtime=0), "cut short"),
        (codecs.BOM_UTF8 + b'\n{"version": 0.6, "elements": []}', "is JSON.*out meta"),
        (xml('<node id="1" lat="north" lon="6"/>'), "damaged.*north"),
        (xml(""), "holds no map data"),
        (b'<osmChange version="0.6"><create>' + NODES.encode() + b"</create></osmChange>", "history or changes"),
    ],
)
def test_a_wrong_file_is_refused_by_name_with_its_cause(tmp_path, content, complaint):
    with pytest.raises(InvalidArgument, match=f"^map .*{complaint}"):
        examine(saved(tmp_path, content))


@pytest.mark.parametrize(
    "ways",
    [
        '<way id="5"><nd ref="8" lat="50" lon="6"/><nd ref="9" lat="50" lon="6.1"/></way>',
        '<way id="5"><nd ref="8"/><nd ref="9"/></way>',
        '<way id="5"><tag k="highway" v="path"/></way>',
        WAY
        + WAY.replace('id="1"', 'id="2"')
        + '<way id="5"><center lat="50" lon="6"/><nd ref="8"/><nd ref="9"/></way>',
    ],
    ids=["out geom", "out body", "out tags", "out center for a few"],
)
def test_ways_without_their_nodes_are_refused_with_how_to_export(tmp_path, ways):
    source = saved(tmp_path, xml(NODES + ways))
    with pytest.raises(InvalidArgument, match=r"without their nodes.*out meta"):
        assemble([MapData(source.path, (MapSource(kind="file", location="", label="map"),))], tmp_path, no_progress)


def test_a_pbf_file_cut_inside_a_block_is_refused(tmp_path):
    with pytest.raises(InvalidArgument, match="cut short"):
        examine(saved(tmp_path, SAMPLE_EXTRACT.read_bytes()[:400_000]))


def test_a_pbf_file_cut_cleanly_before_its_ways_is_refused(tmp_path):
    with osmium.SimpleWriter(tmp_path / "nodes.osm.pbf") as writer:
        osmium.apply(SAMPLE_EXTRACT, osmium.filter.EntityFilter(osmium.osm.NODE), writer)
    with pytest.raises(InvalidArgument, match="ends before its streets"):
        examine(OsmFile(tmp_path / "nodes.osm.pbf", "map"))


@given(st.booleans(), st.integers(0, 300), st.binary(max_size=8), st.integers(0, 8))
def test_a_garbled_file_is_refused_or_comes_out_clean(as_pbf, at, noise, dropped):
    with tempfile.TemporaryDirectory() as name:
        whole = xml(NODES + WAY)
        whole = normalised(Path(name), whole, 1).path.read_bytes() if as_pbf else whole
        try:
            clean = normalised(Path(name), whole[:at] + noise + whole[at + dropped :])
        except InvalidArgument:
            return
        assert examine(clean)[:2] == (True, False)
