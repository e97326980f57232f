import gc
import shutil
import sys

import pytest

from tests.regions.toys import (
    as_folder,
    departures_at_west,
    edition_of,
    grid_town,
    manifest_of,
    toy_tables,
    zipped,
)
from tests.support.homes import is_mapped
from tests.support.serving import wait_until
from tests.support.shared import shared
from thataway import Thataway
from thataway.regions.store.storage import Storage

NOW = "2027-03-04T06:00:00Z"


def other_operator(name):
    tables = toy_tables()
    return tables | {
        "agency.txt": tables["agency.txt"].replace("Toy Buses", name),
        "stop_times.txt": tables["stop_times.txt"].replace("08:0", "08:3"),
    }


def test_an_archive_replaces_only_its_own_region_unless_it_is_named(installed, run, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    for file in ("unrelated.osm", "aachen.osm.pbf"):  # Even the name of its source may be the same.
        run("add", grid_town("bonn").write(tmp_path / file), "--name", "aachen", home=elsewhere)
        run("export", "aachen", tmp_path, home=elsewhere)
        before = edition_of(installed, "aachen")
        assert "--name aachen" in run("add", tmp_path / "aachen.thataway.zip", fails=True).stderr
        assert edition_of(installed, "aachen") == before
    run("add", tmp_path / "aachen.thataway.zip", "--name", "aachen")
    assert manifest_of(installed, "aachen").shape.centroid.x > 7


def test_a_newer_archive_renews_an_imported_region_and_an_older_one_loses_no_timetable(installed, run, tmp_path):
    far = tmp_path / "far"
    run("export", "aachen", older := tmp_path / "older.zip")
    run("add", older, home=far)
    run("add", "region:aachen", "--gtfs", as_folder(toy_tables(), tmp_path / "buses"))
    run("export", "aachen", newer := tmp_path / "newer.zip")
    assert "Indexing" not in run("add", newer, home=far).stderr
    run("add", older, home=far)
    assert [feed.name for feed in manifest_of(far, "aachen").kept_feeds] == ["buses"]


def test_another_town_of_the_same_extract_does_not_take_a_regions_name(mirror, run, home):
    run("add", "Bonn", "--name", "aachen", "--no-transit")
    assert "built from 15 km around Bonn" in run("add", "Aachen", fails=True).stderr


def test_adding_a_town_again_by_name_loses_nothing_to_a_failed_catalogue_or_a_poor_map(mirror, run, home, tmp_path):
    run("add", "Aachen")
    del mirror.files["/feeds.csv"]
    run("add", "Aachen", "--name", "aachen")
    assert manifest_of(home, "aachen").has_timetables
    command = "add", f"{mirror.server.url}/town.osm", "--name", "town"
    mirror.files["/town.osm"] = grid_town().write(tmp_path / "whole.osm").read_bytes()
    run(*command)
    mirror.files["/town.osm"] = grid_town(streets=3).write(tmp_path / "thin.osm").read_bytes()
    assert "has 3 streets" in run(*command, fails=True).stderr
    run(*command, "--force")


def test_regions_that_share_a_feed_are_joined_with_one_copy_of_it(installed, run, tmp_path):
    buses = as_folder(toy_tables(), tmp_path / "buses")
    for name in ("one", "two"):
        run("add", "region:aachen", "--name", name, "--gtfs", buses)
    run("add", "region:one", "region:two")
    assert len(manifest_of(installed, "one-two").feeds) == 1


@pytest.mark.parametrize("ending", [".csv", ".txt.txt", ".TXT"])
def test_a_folders_tables_may_have_other_endings_and_other_files_stay_out(
    installed, run, open_thataway, tmp_path, ending
):
    cancelled = {f"calendar_dates{ending}": "service_id,date,exception_type\ns,20270304,2\n"}
    folder = as_folder(toy_tables() | cancelled | {"contract.pdf": "private"}, tmp_path / "buses")
    as_folder({"passwords.txt": "private"}, folder / "notes")
    run("add", "region:aachen", "--gtfs", folder)
    assert "2027-03-04" not in str(departures_at_west(open_thataway(installed, now=NOW)))
    kept = (edition_of(installed, "aachen") / "source/feeds/1.zip").read_bytes()
    assert (b"contract" in kept, b"passwords" in kept) == (False, False)


@pytest.mark.parametrize("is_local", [False, True])
@pytest.mark.parametrize(
    ("members", "agencies"),
    [([""], {"Trams", "Toy Buses"}), (["#7/g.zip"], {"Trams"}), (["#7/g.zip", "#4/g.zip"], {"Trams", "Toy Buses"})],
)
def test_a_zip_of_zips_is_built_and_downloaded_once(installed, run, site, tmp_path, members, agencies, is_local):
    site.files["/all.zip"] = zipped({"4/g.zip": zipped(toy_tables()), "7/g.zip": zipped(other_operator("Trams"))})
    (tmp_path / "all.zip").write_bytes(site.files["/all.zip"])
    outer = tmp_path / "all.zip" if is_local else f"{site.server.url}/all.zip"
    run("add", "region:aachen", *(part for member in members for part in ("--gtfs", f"{outer}{member}")))
    manifest = manifest_of(installed, "aachen")
    assert {agency for feed in manifest.feeds for agency in feed.agencies} == agencies
    assert (len(site.downloads_of("/all.zip")), len(manifest.files_in("source/feeds"))) == (not is_local, 1)
    assert "up to date" in run("update", "aachen").stdout


def test_a_trip_that_a_local_and_a_national_feed_both_hold_is_offered_once(installed, run, open_thataway, tmp_path):
    local, national = toy_tables(), toy_tables()
    national["stops.txt"] += "x,Far,52.5,13.4\ny,Further,52.6,13.4\n"
    national["trips.txt"] = national["trips.txt"].replace(",t\n", ",n1\n") + "r,s,far\n"
    times = national["stop_times.txt"].replace("\nt,", "\nn1,")
    national["stop_times.txt"] = times + "far,09:00:00,09:00:00,x,1\nfar,09:30:00,09:30:00,y,2\n"
    feeds = as_folder(local, tmp_path / "local"), as_folder(national, tmp_path / "national")
    run("add", "region:aachen", "--gtfs", feeds[0], "--gtfs", feeds[1])
    times = [departure["departureTime"] for departure in departures_at_west(open_thataway(installed, now=NOW))]
    assert times.count("2027-03-04T08:00:00+01:00") == 1


def test_objects_that_josm_marks_as_deleted_are_not_served(run, open_registry):
    run("add", shared("faults/josm-deleted.osm"))
    [region] = open_registry().regions()
    assert [region.places.frequency(word) > 0 for word in ("quokka", "zebra", "alpha")] == [True, False, False]


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        ("overpass-geom.osm", "out meta"),
        ("overpass-center.osm", "out meta"),
        ("overpass.json", "out meta"),
        ("overpass-timeout.osm", "cut short"),
    ],
)
def test_an_incomplete_overpass_answer_is_refused_with_the_remedy(run, home, tmp_path, file, complaint):
    assert complaint in run("add", shutil.copy(shared(f"faults/{file}"), tmp_path), fails=True).stderr
    assert not list(home.glob("regions/*/current"))


def test_a_folders_tables_are_taken_under_any_name_that_the_reader_knows_and_nothing_else_is(installed, run, tmp_path):
    tables = {name.replace(".txt", ".tsv"): text.replace(",", "\t") for name, text in toy_tables().items()}
    folder = as_folder(tables | {"calendar_dates.xlsx": "", "salaries.xlsx": ""}, tmp_path / "buses")
    assert "calendar_dates.xlsx is not read" in run("add", "region:aachen", "--gtfs", folder).output
    [feed] = manifest_of(installed, "aachen").feeds
    assert feed.agencies == ("Toy Buses",)
    assert b"salaries" not in (edition_of(installed, "aachen") / feed.kept_as).read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_region_lets_go_of_its_files_when_closed_or_removed_without_the_collector(
    installed, run, tmp_path, quick_watcher
):
    def held():
        return is_mapped(installed / "regions" / "aachen")

    run("add", "region:aachen", "--gtfs", as_folder(toy_tables(), tmp_path / "buses"))
    gc.collect()
    gc.disable()
    try:
        for end in (Thataway.close, lambda _: Storage(installed / "regions").remove("aachen")):
            with Thataway(home=installed, now=NOW) as thataway:
                west, east = ({"address": f"{stop}, Aachen"} for stop in ("West", "East"))
                for mode in ("TRANSIT", "DRIVE"):
                    assert thataway.call("compute_routes", {"origin": west, "destination": east, "travelMode": mode})
                assert held()
                end(thataway)
                wait_until(lambda: not held(), 10)
    finally:
        gc.enable()


def test_add_says_what_a_contact_would_bring(installed, run):
    online = ("add", "region:aachen", "--no-offline", "--no-overture", "--no-elevation")  # This asks no host.
    assert "Wikidata" in run(*online).stderr
    assert "Wikidata" not in run(*online, "--contact", "ops@example.org").stderr + run("add", "region:aachen").stderr
