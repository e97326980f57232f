import osmium
import pytest

from thataway.core import opl, osm_io
from thataway.core.errors import InvalidArgument
from thataway.regions.sample import SAMPLE_EXTRACT


def rows(scratch, extract=SAMPLE_EXTRACT):
    locator = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locator.ignore_errors()
    return b"".join(opl.texts(extract, osmium.osm.ALL, scratch, locator)).decode().splitlines()


@pytest.mark.parametrize("size", [5_000, 100_000])
def test_a_file_read_in_pieces_gives_every_element_once_with_its_positions(tmp_path, monkeypatch, size):
    monkeypatch.setattr(osm_io, "_BYTES_IN_A_PIECE", 10**9)
    whole = rows(tmp_path)
    assert [line.split()[0] for line in whole] == [
        f"{one.type_str()}{one.id}" for one in osmium.FileProcessor(SAMPLE_EXTRACT)
    ]
    monkeypatch.setattr(osm_io, "_BYTES_IN_A_PIECE", size)
    monkeypatch.setattr(opl, "_BYTES_IN_A_TEXT", size)
    assert len(list(osm_io.pieces(SAMPLE_EXTRACT))) > 2
    assert rows(tmp_path) == whole
    assert not list(tmp_path.iterdir())


def test_a_way_that_leaves_the_earth_is_refused(tmp_path):
    nodes = '<node id="1" lat="50" lon="6"/><node id="2" lat="95" lon="6"/>'
    (tmp_path / "map.osm").write_text(f'<osm version="0.6">{nodes}<way id="1"><nd ref="1"/><nd ref="2"/></way></osm>')
    with pytest.raises(InvalidArgument, match="beyond 90°"):
        rows(tmp_path, tmp_path / "map.osm")
