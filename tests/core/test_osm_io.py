import osmium
import pytest

from thataway.core import osm_io
from thataway.regions.sample import SAMPLE_EXTRACT


@pytest.fixture
def on_disk(monkeypatch):
    monkeypatch.setattr(osm_io, "_LOCATIONS_IN_MEMORY_UP_TO_BYTES", 0)
    monkeypatch.setattr(osm_io, "_LOCATIONS_IN_A_BLOCK", 1000)


def positions(index):
    objects = osmium.FileProcessor(SAMPLE_EXTRACT).with_locations(index)
    ways = objects.with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
    return [(node.location.x, node.location.y) for way in ways for node in way.nodes]


def test_positions_on_disk_are_those_in_memory(on_disk, tmp_path):
    index = osm_io.location_index(SAMPLE_EXTRACT, tmp_path)
    assert index.used_memory() == 0
    assert positions(index) == positions("flex_mem")


def test_a_lack_of_room_shows_before_anything_is_mapped(on_disk, tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(osmium.index, "create_map", pytest.fail)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (SAMPLE_EXTRACT.stat().st_size, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            osm_io.location_index(SAMPLE_EXTRACT, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []
