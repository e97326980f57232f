import io
import json
import tempfile
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.regions.toys import litter_in, manifest_of, toy_tables, toy_town, zipped
from tests.support.bombs import BOMB_BYTES, add_bomb, cheaply
from thataway.core.errors import InvalidArgument
from thataway.core.progress import no_progress
from thataway.regions.store import archive


@pytest.fixture
def exported(installed, run, tmp_path):
    run("export", "aachen", tmp_path)
    return tmp_path / "aachen.thataway.zip"


def with_file(exported, name, content, stated_size=None):
    """Put one more file into the archive, and into its manifest."""
    with zipfile.ZipFile(io.BytesIO(exported.read_bytes())) as packed:
        files = {entry: packed.read(entry) for entry in packed.namelist()}
    manifest = json.loads(files["aachen/manifest.json"])
    manifest["files"][name] = {"size": stated_size or len(content), "crc32": zlib.crc32(content)}
    exported.write_bytes(zipped(files | {"aachen/manifest.json": json.dumps(manifest), f"aachen/{name}": content}))


def test_an_exported_region_is_installed_elsewhere_as_it_was(exported, installed, run, open_registry, tmp_path):
    before = manifest_of(installed, "aachen")
    installed.rename(tmp_path / "other-machine")
    run("add", exported)
    assert manifest_of(installed, "aachen") == before.public()
    region = open_registry().covering([toy_town()["d"]])
    region.warm_up()
    assert region.places.frequency("zimt") > 0


@pytest.mark.parametrize(
    "name", ["../../../escaped", "places/../../escaped", "..\\escaped", "C:/escaped", "/escaped", "origins.json"]
)
def test_a_path_that_leads_out_of_the_region_is_refused(exported, name):
    with_file(exported, name, b"x")
    with pytest.raises(InvalidArgument, match="cannot be used"):
        archive.inspect(exported)


def test_a_file_that_the_manifest_does_not_list_is_not_written(exported, installed, run, tmp_path):
    with zipfile.ZipFile(exported, "a") as packed:
        packed.writestr("aachen/../../../escaped", b"x")
    run("add", exported)
    assert not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize(("stated_size", "complaint"), [(None, "far more than a region"), (10, "has changed")])
def test_an_archive_cannot_expand_without_limit(exported, installed, run, stated_size, complaint):
    with_file(exported, "places/zeros", bytes(20_000_000), stated_size)
    assert complaint in run("add", exported, fails=True).stderr
    assert not litter_in(installed)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("stated_size", [BOMB_BYTES, 100])
def test_a_zip_bomb_is_refused_in_little_time_and_memory(exported, tmp_path, method, stated_size):
    with zipfile.ZipFile(exported) as packed:
        manifest = json.loads(packed.read("aachen/manifest.json"))
    manifest["files"] = {"source/extract.osm.pbf": {"size": stated_size, "crc32": 0}}
    with zipfile.ZipFile(exported, "w", method) as packed:
        packed.writestr("aachen/manifest.json", json.dumps(manifest))
        add_bomb(packed, "aachen/source/extract.osm.pbf", stated_size)
    with cheaply(), pytest.raises(InvalidArgument, match=r"far more than a region|unknown method|damaged"):
        archive.unpack(exported, tmp_path / "unpacked", no_progress)


def test_a_cut_archive_is_refused(exported, run):
    exported.write_bytes(exported.read_bytes()[:-100])
    assert "cut short" in run("add", exported, fails=True).stderr


def test_an_archive_that_has_lost_bytes_in_its_middle_is_refused(exported, run):
    content = exported.read_bytes()
    exported.write_bytes(content[:2000] + content[2100:])
    assert "damaged" in run("add", exported, fails=True).stderr


def test_a_timetable_given_as_a_source_points_to_the_right_flag(run, tmp_path):
    (tmp_path / "buses.zip").write_bytes(zipped(toy_tables()))
    assert "--gtfs" in run("add", tmp_path / "buses.zip", fails=True).stderr


def test_export_overwrites_only_an_archive_of_the_same_region(exported, installed, run, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    (beside := tmp_path / "aachen.thataway.zip.part").write_text("mine too")
    before = exported.read_bytes()
    assert "--force" in run("export", "aachen", notes, fails=True).stderr
    run("export", "bonn", exported, fails=True)
    assert (notes.read_text(), exported.read_bytes()) == ("mine", before)
    run("export", "aachen", exported)
    run("export", "aachen", notes, "--force")
    assert (archive.inspect(notes)[0], beside.read_text()) == ("aachen", "mine too")


def test_names_in_an_archive_are_cleaned(exported, run, tmp_path):
    with zipfile.ZipFile(exported) as packed:
        files = {entry.replace("aachen/", "Aa\x1b[2Jchen/"): packed.read(entry) for entry in packed.namelist()}
    name = next(name for name in files if name.endswith("manifest.json"))
    manifest = json.loads(files[name])
    manifest["sources"][0]["label"] = "to\u202ewn\x1b\U000e0041.pbf"
    exported.write_bytes(zipped(files | {name: json.dumps(manifest)}))
    run("add", exported, home=tmp_path / "other")
    [region] = json.loads(run("regions", "--json", home=tmp_path / "other").stdout)["regions"]
    assert (region["name"], region["sources"]) == ("aa-2jchen", ["town.pbf"])


def test_a_failed_export_names_the_cause(installed, run, tmp_path):
    assert "could not be written" in run("export", "aachen", tmp_path / "missing" / "a.zip", fails=True).stderr


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 2500), st.booleans(), st.binary(min_size=1, max_size=4))
def test_a_garbled_archive_is_refused_or_unpacks_whole(exported, distance, from_end, noise):
    content = bytearray(exported.read_bytes())
    at = len(content) - distance if from_end else distance
    content[at : at + len(noise)] = noise
    with tempfile.TemporaryDirectory() as name:
        (garbled := Path(name) / "garbled.zip").write_bytes(content)
        try:
            manifest = archive.unpack(garbled, Path(name) / "out", no_progress)
        except InvalidArgument:
            return
        assert manifest == archive.inspect(exported)[1]
