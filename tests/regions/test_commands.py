import json
import os
import shutil
from datetime import date

import pytest

from tests.regions.toys import (
    CORNERS,
    EXTRACT_PATH,
    as_folder,
    largest_file,
    litter_in,
    manifest_of,
    spoil,
    toy_tables,
    toy_town,
    zipped,
)
from tests.support.loopback import Answer
from tests.support.shared import shared


def test_a_town_by_name_is_planned_downloaded_clipped_and_given_its_timetables(mirror, run, home, open_registry):
    result = run("add", "Aachen")
    plan = result.stderr.partition("Downloading")[0]
    for fact in ("15 km around Aachen", "Toy Buses (mdb-1), with live data", "Download ", "Disk ", "Time "):
        assert fact in plan
    assert "2020-01-01 to 2030-12-31, live; Toy Buses" in result.stdout
    [region] = open_registry().regions()
    assert (region.name, region.places.frequency("zimt") > 0, region.places.frequency("far") > 0) == (
        "aachen",
        True,
        False,
    )
    assert region.manifest.feeds[0].live == (f"{mirror.server.url}/delays.pb",)
    assert all(asked.headers["User-Agent"].startswith("Thataway/") for asked in mirror.server.asked)


def test_update_fetches_and_rebuilds_only_after_a_change(mirror, run, home, open_registry):
    run("add", "Aachen", "--no-transit")
    assert not mirror.downloads_of("/feeds.csv")
    assert "up to date" in run("update").stdout
    assert len(mirror.downloads_of(EXTRACT_PATH)) == 1
    mirror.publish(cafe="Café Ingwer")
    run("update")
    assert not litter_in(home)
    assert open_registry().regions()[0].places.frequency("ingwer") > 0


def test_remove_deletes_the_region_and_its_download(mirror, run, home):
    run("add", f"{mirror.server.url}{EXTRACT_PATH}?key=secret")
    assert "secret" not in run("regions", "--json").stdout
    run("remove", "Koeln")
    assert [path.name for path in (home / "regions").iterdir()] in ([".lock", ".swap-lock"], [".swap-lock", ".lock"])


def test_a_dry_run_changes_nothing(mirror, run, home):
    assert "Adding the region aachen" in run("add", "Aachen", "--dry-run").stderr
    assert not home.exists()
    assert not mirror.downloads_of(EXTRACT_PATH)


def test_a_disk_that_is_too_small_is_refused_before_the_download(mirror, run, tmp_path):
    huge = Answer(headers={"Content-Length": 2 * shutil.disk_usage(tmp_path).total})
    mirror.server.respond = lambda asked: huge if asked.method == "HEAD" else mirror.respond(asked)
    assert "of disk" in run("add", "Aachen", "--no-transit", fails=True).stderr
    assert not mirror.downloads_of(EXTRACT_PATH)


def test_a_catalogue_that_is_down_does_not_stop_the_map(mirror, run):
    del mirror.files["/feeds.csv"]
    assert "No timetables were looked up" in run("add", "Aachen", "--dry-run").stderr


def test_a_name_cannot_be_added_offline(run):
    assert "--offline" in run("add", "Paris", fails=True).stderr


def test_feeds_come_from_folders_and_urls_and_a_broken_one_stops_no_other(installed, mirror, run, tmp_path):
    folder = as_folder(toy_tables(), tmp_path / "town")
    (broken := tmp_path / "broken.zip").write_bytes(zipped(toy_tables() | {"stops.txt": "nonsense\n1\n"}))
    (delays := tmp_path / "delays.pb").touch()
    url = f"{mirror.server.url}/buses.zip"
    feeds = [part for feed in (broken, f"{url}.gone", folder, url) for part in ("--gtfs", feed)]
    result = run(
        "add", "region:aachen", *feeds, "--gtfs-rt", f"town={delays}", "--gtfs-rt", f"{url}={url}?a=b", fails=True
    )
    assert "broken: left out. stops.txt" in result.stdout
    assert "HTTP status 404" in result.stdout
    assert [(bool(feed.error), feed.live) for feed in manifest_of(installed, "aachen").feeds] == [
        (True, ()),
        (True, ()),
        (False, (str(delays.resolve()),)),
        (False, (f"{url}?a=b",)),
    ]


def test_a_changed_timetable_is_rebuilt_alone_and_a_vanished_one_is_kept(installed, run, tmp_path):
    folder = as_folder(toy_tables(), tmp_path / "buses")
    run("add", "region:aachen", "--gtfs", folder)
    os.utime(folder / "stops.txt", (1e9, 1e9))
    assert "up to date" in run("update", "aachen").stdout
    as_folder(toy_tables(last_day="20311231"), folder)
    assert "Indexing places" not in run("update", "aachen").stderr
    shutil.rmtree(folder)
    assert "buses was kept as it is" in run("update", "aachen", fails=True).stderr
    assert manifest_of(installed, "aachen").feeds[0].last_day == date(2031, 12, 31)


@pytest.mark.parametrize("part", ["places", "streets", "source"])
def test_update_repairs_a_region_whose_bytes_have_changed(installed, run, part):
    spoil(largest_file(installed, "aachen", part))
    assert "damaged" in run("regions").stdout
    run("update", "aachen")
    assert "damaged" not in run("regions").stdout


def test_regions_lists_coverage_age_and_size(installed, run):
    newest, older = json.loads(run("regions", "--json").stdout)["regions"]
    assert (newest["name"], older["name"], older["towns"], older["problem"]) == ("bonn", "aachen", ["Aachen"], None)
    assert older["bounds"]["west"] < CORNERS["aachen"].lng < older["bounds"]["east"]
    assert 0.3 < older["areaKm2"] < 2
    assert older["bytes"] == manifest_of(installed, "aachen").size
    assert "km² around Aachen" in run("regions").stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["add", "missing.osm.pbf"], "does not exist"),
        (["add", "EMPTY", "--name", "aachen"], "is empty"),
        (["add", "FOLDER"], "is a folder"),
        (["add", "TOWN", "--name", "../up"], "cannot name a region"),
        (["add", "TOWN", "--name", "NUL"], "cannot name a region"),
        (["add", "TOWN", "--name", "x", "--gtfs", "missing.zip"], "does not exist"),
        (["add", "TOWN", "--gtfs-rt", "https://example.org/delays"], "which --gtfs feed"),
        (["add", "TOWN", "--radius", "5"], "name of a town"),
        (["add", "Paris", "--radius", "nan"], "in kilometres"),
        (["add", "TOWN"], "--name bonn to replace it"),
        (["add", "http://["], "not a valid URL"),
        (["add", "region:paris"], "Installed: aachen, bonn"),
        (["remove", "aachen", "paris"], "No region is named 'paris'"),
        (["update", "paris"], "No region is named 'paris'"),
    ],
)
def test_a_mistake_gets_its_cause_and_changes_nothing(installed, run, tmp_path, arguments, complaint):
    (tmp_path / "empty.osm.pbf").touch()
    town = toy_town().write(tmp_path / "bonn.osm")
    paths = {"EMPTY": tmp_path / "empty.osm.pbf", "FOLDER": tmp_path, "TOWN": town}
    before = sorted((installed / "regions").glob("*/**/*"))
    assert complaint in run(*(paths.get(one, one) for one in arguments), fails=True).stderr
    assert sorted((installed / "regions").glob("*/**/*")) == before


def test_files_of_the_user_in_the_regions_folder_are_left_alone(installed, run):
    (notes := installed / "regions" / "notes" / "todo.txt").parent.mkdir()
    notes.write_text("mine")
    run("remove", "aachen", "bonn")
    assert notes.read_text() == "mine"


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "word"), [("baltimore", "pratt"), ("minsk-centre", "minsk")])
def test_real_extracts_that_are_unsorted_or_have_negative_ids_build(run, open_registry, name, word):
    run("add", shared(f"osm/{name}.osm.pbf"))
    [region] = open_registry().regions()
    assert region.places.frequency(word) > 0
    assert len(region.streets.graph.edges)
