"""No download makes a region worse, and the exit status says whether the user got what they named."""

import threading
from datetime import date

import pytest

from tests.regions.toys import (
    EXTRACT_PATH,
    departures_at_west,
    edition_of,
    grid_town,
    largest_file,
    litter_in,
    manifest_of,
    spoil,
    toy_tables,
    zipped,
)
from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.changes.remove import remove
from thataway.regions.changes.update import update

NOW = "2027-03-04T06:00:00Z"
GOOD = toy_tables(trips=8)
PAGE = b"<!DOCTYPE html><html><body>Please sign in</body></html>"


def with_cell(table, old, new):
    return zipped(GOOD | {table: GOOD[table].replace(old, new, 1)})


BAD_FEEDS = {
    "a page": PAGE,
    "empty": b"",
    "cut short": zipped(GOOD)[:-40],
    "no tables": zipped({"readme.txt": "Moved"}),
    "no rows": zipped({name: text.partition("\n")[0] for name, text in GOOD.items()}),
    "a spoilt time": with_cell("stop_times.txt", "09:00:00,09:00:00", "9h,soon"),
    "a spoilt stop": with_cell("stop_times.txt", ",a,1", ",nowhere,1"),
    "expired": zipped(toy_tables("20261231", trips=8)),
    "few trips": zipped(toy_tables(trips=2)),
    "another town": zipped(GOOD | {"stops.txt": GOOD["stops.txt"].replace(",50.", ",40.")}),
}


@pytest.fixture(autouse=True)
def _frozen(monkeypatch):
    monkeypatch.setenv("THATAWAY_NOW", NOW)


@pytest.fixture
def feed(installed, run, tmp_path):
    (path := tmp_path / "buses.zip").write_bytes(zipped(GOOD))
    run("add", "region:aachen", "--gtfs", path)
    return path


@pytest.fixture
def source(run, tmp_path):
    run("add", path := grid_town().write(tmp_path / "town.osm"))
    return path


def test_a_bad_feed_leaves_the_timetable_as_it_is_with_status_1(feed, installed, run, open_thataway):
    before = edition_of(installed, "aachen")
    for kind, content in BAD_FEEDS.items():
        feed.write_bytes(content)
        assert "buses was kept as it is" in run("update", "aachen", fails=True).stderr, kind
        assert edition_of(installed, "aachen") == before, kind
    assert departures_at_west(open_thataway(installed))
    assert not litter_in(installed)


@pytest.mark.parametrize("again", [["region:aachen"], ["TOWN"], ["TOWN", "--name", "aachen"]], ids=" ".join)
def test_adding_a_bad_feed_again_keeps_the_good_one(feed, installed, run, two_towns, again):
    feed.write_bytes(PAGE)
    run("add", *(two_towns / "aachen.osm.pbf" if one == "TOWN" else one for one in again), "--gtfs", feed, fails=True)
    [kept] = manifest_of(installed, "aachen").feeds
    assert (kept.error, kept.last_day) == (None, date(2030, 12, 31))


def test_a_replacement_whose_feed_fails_keeps_the_old_timetable_and_one_that_works_does_not(
    feed, installed, run, tmp_path
):
    town, other = grid_town().write(tmp_path / "new.osm"), tmp_path / "other.zip"
    other.write_bytes(PAGE)
    run("add", town, "--name", "aachen", "--gtfs", other, fails=True)
    assert [one.name for one in manifest_of(installed, "aachen").kept_feeds] == ["buses"]
    other.write_bytes(zipped(toy_tables()))
    run("add", town, "--name", "aachen", "--gtfs", other)
    assert [one.name for one in manifest_of(installed, "aachen").feeds] == ["other"]


def test_adding_the_same_map_again_keeps_its_timetables(feed, installed, run, two_towns):
    run("add", two_towns / "aachen.osm.pbf")
    assert manifest_of(installed, "aachen").has_timetables


def test_force_takes_a_poorer_feed_but_never_a_broken_one(feed, installed, run):
    feed.write_bytes(PAGE)
    run("update", "aachen", "--force", fails=True)
    feed.write_bytes(BAD_FEEDS["expired"])
    assert "--force" in run("update", "aachen", fails=True).stderr
    run("update", "aachen", "--force")
    assert manifest_of(installed, "aachen").feeds[0].last_day == date(2026, 12, 31)
    feed.write_bytes(BAD_FEEDS["few trips"])
    run("update", "aachen")  # Few trips are better than an expired timetable.
    assert manifest_of(installed, "aachen").feeds[0].last_day == date(2030, 12, 31)


def test_next_seasons_feed_waits_until_it_begins(feed, installed, run):
    feed.write_bytes(zipped(toy_tables("20311231", "20270401", trips=8)))
    assert "begins only on 2027-04-01" in run("update", "aachen").stderr
    assert manifest_of(installed, "aachen").feeds[0].first_day == date(2020, 1, 1)
    run("update", "aachen", "--now", "2027-04-01T12:00:00Z")
    assert manifest_of(installed, "aachen").feeds[0].first_day == date(2027, 4, 1)


def test_a_good_change_is_built_while_a_bad_one_still_fails_the_command(source, home, run, tmp_path):
    (feed := tmp_path / "buses.zip").write_bytes(zipped(GOOD))
    run("add", "region:town", "--gtfs", feed)
    before = manifest_of(home, "town")
    feed.write_bytes(PAGE)
    grid_town(cafe="Café Ingwer").write(tmp_path / "new.osm").replace(source)
    run("update", fails=True)
    after = manifest_of(home, "town")
    assert (after.sources != before.sources, after.feeds) == (True, before.feeds)


def test_a_damaged_copy_of_a_feed_that_cannot_be_fetched_stops_the_update(feed, installed, run):
    before = edition_of(installed, "aachen")
    spoil(before / "source/feeds/1.zip")
    content = feed.read_bytes()
    feed.unlink()
    assert "no other could be had" in run("update", "aachen", fails=True).stderr
    assert edition_of(installed, "aachen") == before
    feed.write_bytes(content)
    run("update", "aachen")
    assert "damaged" not in run("regions").stdout


def test_a_bad_map_is_not_taken_by_update_or_by_adding_it_again(source, home, run, tmp_path):
    before = edition_of(home, "town")
    whole = source.read_bytes()
    bad_maps = {
        "covers only 0%": grid_town("bonn").write(tmp_path / "bonn.osm").read_bytes(),
        "has 3 streets": grid_town(streets=3).write(tmp_path / "few.osm").read_bytes(),
        "is empty": b"",
        "not an OpenStreetMap file": PAGE,
        "cut short": whole[: len(whole) // 2],
    }
    for complaint, content in bad_maps.items():
        source.write_bytes(content)
        assert complaint in run("update", fails=True).stderr
        assert complaint in run("add", source, fails=True).stderr
        assert edition_of(home, "town") == before
    source.write_bytes(bad_maps["covers only 0%"])
    run("update", "--force")
    assert manifest_of(home, "town").shape.centroid.x > 7


def test_a_repair_does_not_take_another_town(source, home, run, tmp_path):
    spoil(largest_file(home, "town", "source"))
    grid_town("bonn").write(tmp_path / "bonn.osm").replace(source)
    assert "covers only 0%" in run("update", fails=True).stderr


def test_add_fails_if_its_only_named_feed_is_rejected_and_update_tries_it_again(installed, run, tmp_path):
    (feed := tmp_path / "buses.zip").write_bytes(PAGE)
    assert "buses was left out" in run("add", "region:aachen", "--gtfs", feed, fails=True).stderr
    feed.write_bytes(zipped(GOOD))
    run("update", "aachen")
    assert manifest_of(installed, "aachen").has_timetables


def test_failures_of_the_catalogue_and_its_feeds_are_warnings_and_lose_nothing(mirror, run, home):
    good = dict(mirror.files)
    mirror.files["/buses.zip"] = BAD_FEEDS["expired"]
    assert "Warning: aachen: The timetable Toy Buses (mdb-1) was left out. It ended" in run("add", "Aachen").stderr
    mirror.files = dict(good)
    run("update")
    before = manifest_of(home, "aachen")
    assert before.has_timetables
    heading = good["/feeds.csv"].partition(b"\n")[0]
    for path, content in [("/buses.zip", PAGE), ("/feeds.csv", PAGE), ("/feeds.csv", heading + b"\nx,gtfs")]:
        mirror.files = good | {path: content}
        run("update")
        assert manifest_of(home, "aachen") == before
    del mirror.files[f"{EXTRACT_PATH}.md5"]
    assert "The map was kept as it is" in run("update", fails=True).stderr


def test_a_catalogue_feed_that_is_replaced_under_a_new_id_is_not_kept_twice(mirror, run, home):
    run("add", "Aachen")
    heading, old, live = mirror.files["/feeds.csv"].decode().splitlines()
    rows = [
        f"{heading},redirect.id",
        old.replace("active", "deprecated") + ",mdb-9",
        old.replace("mdb-1", "mdb-9"),
        live,
    ]
    mirror.files |= {"/feeds.csv": "\n".join(rows).encode(), "/buses.zip": zipped(toy_tables("20311231"))}
    run("update")
    [feed] = manifest_of(home, "aachen").feeds
    assert (feed.catalogue_id, feed.last_day.year, len(feed.live)) == ("mdb-9", 2031, 1)


def test_a_region_that_is_removed_during_its_update_stays_removed(source, home, tmp_path):
    grid_town(cafe="Café Ingwer").write(tmp_path / "new.osm").replace(source)
    settings = Settings.load(home=home)
    downloader, once = Downloader(settings, Http(settings)), threading.Lock()

    def remove_meanwhile(stage, _):
        if stage == "Indexing places" and once.acquire(blocking=False):
            remove("town", downloader)

    with pytest.raises(FailedPrecondition, match="stays removed"):
        update("town", downloader, Clock(), remove_meanwhile)
    assert (downloader.storage.editions(), litter_in(home)) == ({}, [])
