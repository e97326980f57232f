"""A data folder and an archive that release 0.1.0 wrote open whole, and give away none of the keys in them."""

import json
import sys
import zipfile
from pathlib import Path

import pytest

from tests.regions.toys import (
    archive_bytes,
    departures_at_west,
    exposed_bytes,
    litter_in,
    manifest_of,
    toy_tables,
    toy_town,
    zipped,
)
from thataway import Thataway
from thataway.regions.store.storage import Storage

RELEASED = Path(__file__).parent / "released"
HOST = b"127.0.0.1:21400"
KEYS = [b"USERKEY42", b"PATHKEY4711", b"QUERYKEY99", b"NAMEKEY0815", b"GONEKEY1234", b"LIVEKEY77"]
NOW = "2027-03-04T06:00:00Z"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


def contents(file, site):
    """With the manifest's URLs pointed at this test's server."""
    with zipfile.ZipFile(RELEASED / file) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    host = site.server.url.removeprefix("http://").encode()
    return {name: body.replace(HOST, host) if name.endswith("manifest.json") else body for name, body in files.items()}


@pytest.fixture
def released(home, site):
    for name, body in contents("home.zip", site).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(body)
    assert keys_in(exposed_bytes(home)) == KEYS
    return home


def keys_in(content):
    return [key for key in KEYS if key in content]


def assert_answers(thataway):
    town = toy_town()
    assert "Zimt" in str(thataway.call("search_places", {"textQuery": "Café Zimt, Aachen"}))
    west, east = ({"latLng": {"latitude": town[at].lat, "longitude": town[at].lng}} for at in "ac")
    [route] = thataway.call("compute_routes", {"origin": west, "destination": east, "travelMode": "WALK"})["routes"]
    assert route["distanceMeters"] == pytest.approx(800, abs=10)
    assert departures_at_west(thataway)


def test_a_replica_answers_its_first_call_with_the_live_feed_and_writes_nothing(released, site, tmp_path):
    before = exposed_bytes(released)
    with Thataway(home=(own := tmp_path / "replica"), regions_folder=released / "regions", now=NOW) as thataway:
        assert_answers(thataway)
    assert site.downloads_of("/PATHKEY4711/delays.pb")[0].query == {"key": "LIVEKEY77"}
    assert (exposed_bytes(released) == before, keys_in(exposed_bytes(own))) == (True, [])


@posix_only
def test_the_first_command_answers_and_moves_the_keys(released, run):
    assert "Zimt" in run("search", "Café Zimt, Aachen").stdout
    assert keys_in(exposed_bytes(released)) == []


@posix_only
def test_moving_the_keys_loses_no_origin_and_keeps_the_order_of_regions(released, run, site, tmp_path):
    before = Storage(released / "regions").edition("toy")
    assert keys_in(run("regions", "--json").stdout.encode()) == []
    assert (keys_in(exposed_bytes(released)), litter_in(released)) == ([], [])
    assert Storage(released / "regions").edition("toy").name[:-8] == before.name[:-8]
    site.files = {
        "/PATHKEY4711/toy.osm.pbf": toy_town().write(tmp_path / "toy.osm.pbf").read_bytes(),
        "/PATHKEY4711/NAMEKEY0815": zipped(toy_tables("20311231")),
        "/PATHKEY4711/GONEKEY1234": zipped(toy_tables("20321231")),
    }
    run("update", "--now", NOW)
    manifest = manifest_of(released, "toy")
    assert [(feed.last_day.year, len(feed.live)) for feed in manifest.feeds] == [(2031, 1), (2032, 0)]
    assert (manifest.is_outdated, keys_in(exposed_bytes(released))) == (False, [])


def test_update_converts_a_region_whose_sources_are_gone(released, run, open_thataway):
    run("update", fails=True)
    assert not manifest_of(released, "toy").is_outdated
    assert_answers(open_thataway(released, now=NOW))


@pytest.mark.parametrize("is_read_only", [False, True])
def test_its_export_holds_no_key_and_opens_whole(released, run, open_thataway, tmp_path, monkeypatch, is_read_only):
    if is_read_only:
        monkeypatch.setattr("thataway.regions.store.migration.move_origins", lambda _: None)
    run("export", "toy", packed := tmp_path / "toy.zip")
    assert keys_in(archive_bytes(packed)) == []
    run("add", packed, home=tmp_path / "far")
    assert_answers(open_thataway(tmp_path / "far", now=NOW))


def test_its_archive_opens_whole_and_none_of_its_urls_is_kept_or_asked(run, site, home, open_thataway, tmp_path):
    (packed := tmp_path / "toy.thataway.zip").write_bytes(zipped(contents("toy.thataway.zip", site)))
    output = run("add", packed).output + run("update").output
    assert_answers(open_thataway(home, now=NOW))
    everything = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert (keys_in(everything + output.encode()), site.server.asked) == ([], [])
    assert json.loads(run("regions", "--json").stdout)["regions"][0]["timetables"][0]["agencies"] == ["Toy Buses"]
