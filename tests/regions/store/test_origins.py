"""Keys and local paths stay in one private file, and an importer acts on none of an archive's."""

import json
import sys
import zipfile

import pytest

from tests.regions.toys import (
    archive_bytes,
    departures_at_west,
    edition_of,
    exposed_bytes,
    manifest_of,
    toy_tables,
    toy_town,
    zipped,
)
from thataway.regions.store.names import feed_name, map_label

NOW = "2027-03-04T06:00:00Z"
KEY = "k3yXq7"


@pytest.fixture
def keyed(run, site, tmp_path):
    """The region `town`, with a key in every part of every URL, and a local feed. Gives the command's output."""
    url = f"{site.server.url.replace('//', f'//me:{KEY}@')}/{KEY}"
    site.files[f"/{KEY}/{KEY}.osm.pbf"] = toy_town().write(tmp_path / "town.osm.pbf").read_bytes()
    site.files[f"/{KEY}/{KEY}.zip"] = zipped(toy_tables())
    (local := tmp_path / "trams.zip").write_bytes(zipped(toy_tables("20311231")))
    feeds = ["--gtfs", f"{url}/{KEY}.zip?key={KEY}", "--gtfs", local, "--gtfs", f"{url}/gone-{KEY}"]
    live = ["--gtfs-rt", f"{KEY}={url}/delays?key={KEY}", "--gtfs-rt", f"trams={local}"]
    return run("add", f"{url}/{KEY}.osm.pbf?key={KEY}", "--name", "town", *feeds, *live, fails=True).output


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_keys_and_paths_are_in_one_file_that_only_its_owner_can_read(keyed, home, run, tmp_path):
    origins = edition_of(home, "town") / "origins.json"
    assert (origins.stat().st_mode & 0o777, KEY in origins.read_text()) == (0o600, True)
    run("export", "town", tmp_path)
    shown = keyed + run("regions", "--json").output + run("update", fails=True).output
    for seen in (exposed_bytes(home), archive_bytes(tmp_path / "town.thataway.zip"), shown.encode()):
        assert KEY.encode().lower() not in seen.lower()
        assert str(tmp_path).encode() not in seen


def test_the_owners_server_still_sends_the_keys(keyed, home, site, open_thataway):
    departures_at_west(open_thataway(home, now=NOW))
    [asked, *_] = site.downloads_of(f"/{KEY}/delays")
    assert (asked.query, asked.headers["Authorization"][:5]) == ({"key": KEY}, "Basic")


def test_an_importer_asks_no_url_and_reads_no_path_of_an_archive(keyed, home, run, site, open_thataway, tmp_path):
    run("export", "town", packed := tmp_path / "town.zip")
    with zipfile.ZipFile(packed) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files["town/manifest.json"])
    (mine := tmp_path / "mine.zip").write_bytes(zipped(toy_tables("20401231")))
    manifest["sources"][0]["location"] = f"{site.server.url}/map"
    manifest["feeds"][0] |= {"location": f"{site.server.url}/a", "mirror": f"{site.server.url}/b"}
    manifest["feeds"][0] |= {"live": [f"{site.server.url}/c"], "has_own_live": True}
    manifest["feeds"][1] |= {"location": str(mine), "live": [str(mine)]}
    origins = (edition_of(home, "town") / "origins.json").read_bytes()
    packed.write_bytes(zipped(files | {"town/manifest.json": json.dumps(manifest), "town/origins.json": origins}))
    site.server.asked.clear()

    run("add", packed, home=(far := tmp_path / "far"))
    assert "does not say where they come from" in run("update", home=far).stderr
    assert departures_at_west(open_thataway(far, now=NOW))
    imported = manifest_of(far, "town")
    assert (site.server.asked, imported == imported.public()) == ([], True)
    assert [feed.last_day.year for feed in imported.feeds] == [2030, 2031]


def test_an_importer_attaches_live_data_of_their_own_and_keeps_it_through_the_next_import(keyed, run, site, tmp_path):
    run("export", "town", packed := tmp_path / "town.zip")
    run("add", packed, home=(far := tmp_path / "far"))
    assert "127.0.0.1, trams" in run("add", "region:town", "--gtfs-rt", site.server.url, home=far, fails=True).stderr
    run("add", "region:town", "--gtfs-rt", f"trams={site.server.url}/mine", home=far)
    run("add", packed, home=far)
    assert [feed.live for feed in manifest_of(far, "town").feeds] == [(), (f"{site.server.url}/mine",)]


def test_another_user_serves_the_region_without_live_data_and_cannot_lose_its_origins(
    keyed, home, run, site, open_thataway, monkeypatch, caplog
):
    def forbidden(_):
        raise PermissionError

    monkeypatch.setattr("thataway.regions.store.origins.Origins.read", forbidden)
    assert departures_at_west(open_thataway(home, now=NOW))
    assert "without live data" in caplog.text
    assert not site.downloads_of(f"/{KEY}/delays")
    for command in (["update"], ["add", "region:town"]):
        assert "only by the user who added it" in run(*command, fails=True).stderr


@pytest.mark.parametrize(
    ("file", "label"),
    [
        ("ile-de-france-latest.osm.pbf?key=1", "ile-de-france-latest.osm.pbf"),
        ("SanFrancisco.osm.pbf", "SanFrancisco.osm.pbf"),
        ("monaco-260101.osm.pbf", "monaco-260101.osm.pbf"),
        ("2f1c9a7e-11aa-4c55-9d0e-3b7a5c1e8f42.osm.pbf", "example.org"),
        ("SECRET.osm.pbf", "example.org"),
        ("token", "example.org"),
    ],
)
def test_a_url_is_labelled_by_its_host_unless_it_ends_in_a_plain_map_name(file, label):
    url = f"https://me:pw@example.org/{file}"
    assert (map_label(url), feed_name(url)) == (label, "example.org")
