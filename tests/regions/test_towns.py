"""A call for public transport outside every region adds that town in the background, within limits."""

import gzip
import json
import shutil
import threading
import time
from contextlib import closing

import pytest

from tests.regions.toys import CORNERS, EXTRACT_PATH, departures_at_west, manifest_of
from tests.support.loopback import Answer
from thataway import Thataway
from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, NotCovered, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.core.settings import Settings
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.plan import plan_town
from thataway.regions.background import notices, town_job
from thataway.regions.background.ledger import Spending, TownEntry, editing_ledger, read_ledger
from thataway.regions.background.towns import TownAdder
from thataway.regions.store.storage import Storage

AACHEN_ID = 3247449
AACHEN, BONN = (Place.at(CORNERS[name], name) for name in ("aachen", "bonn"))


@pytest.fixture
def full(home, mirror):
    """Every host is the mirror."""
    urls = dict.fromkeys(("overture_url", "elevation_url"), mirror.server.url)
    return {"home": home, "fetch": "full", "offline": False} | urls


def add_aachen(full, **overrides):
    settings = Settings.load(**full | overrides)
    with editing_ledger(settings.home) as ledger:
        ledger.towns[AACHEN_ID] = TownEntry(region="aachen")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.nice", lambda _: None, raising=False)
        town_job.add_town(AACHEN_ID, "aachen", settings, Clock(), no_progress)


def with_size(mirror, path, size):
    stated = Answer(headers={"Content-Length": size})
    mirror.server.respond = lambda asked: (
        stated if (asked.method, asked.path) == ("HEAD", path) else mirror.respond(asked)
    )


@pytest.mark.thorough
def test_a_request_for_departures_adds_the_town_once_and_no_other_meanwhile(full, installed, mirror, run):
    run("remove", "aachen")
    may_download = threading.Event()
    mirror.server.respond = lambda asked: may_download.wait(120) and mirror.respond(asked)
    with Thataway(**full) as first, Thataway(**full) as second:
        for thataway in (first, second):
            with pytest.raises(Unavailable, match="of Aachen are being downloaded"):
                departures_at_west(thataway)
        elsewhere = second.services.registry.request_town([Place.at(CORNERS["newport"])])
        assert isinstance(elsewhere, notices.AnotherTownBeingAdded)
        may_download.set()
        first.services.finish_fetching(no_progress)
        second.services.registry.refresh()
        assert departures_at_west(second)
        run("remove", "aachen")
        second.services.registry.refresh()
        with pytest.raises(NotCovered, match=r"was removed.*thataway add"):
            departures_at_west(second)
    assert len(mirror.downloads_of(EXTRACT_PATH)) == 1
    assert read_ledger(installed).bytes_this_month == len(mirror.files[EXTRACT_PATH] + mirror.files["/buses.zip"])


@pytest.mark.thorough
def test_the_command_line_waits_for_the_town_and_then_answers(full, installed, run):
    run("remove", "aachen")
    west = json.dumps({"location": {"latLng": {"latitude": AACHEN.point.lat, "longitude": AACHEN.point.lng}}})
    options = [f"--{name.replace('_', '-')}={url}" for name, url in full.items() if name.endswith("_url")]
    assert "Toy Buses" in run("call", "next_departures", west, "--fetch", "full", "--no-offline", *options).stdout


@pytest.mark.thorough
def test_an_interrupted_download_is_resumed_and_a_failed_one_is_not_retried(full, mirror):
    del mirror.files["/index-v1.json"]
    with closing(TownAdder(Settings.load(**full), Clock())) as adder:
        assert isinstance(adder.request([AACHEN]), notices.TownBeingAdded)
    with closing(TownAdder(Settings.load(**full), Clock())) as adder:
        assert isinstance(adder.request([AACHEN]), notices.TownBeingAdded)
        adder.finish(no_progress)
        asked = len(mirror.server.asked)
        assert "HTTP status 404" in str(adder.request([AACHEN]))
    assert len(mirror.server.asked) == asked


@pytest.mark.parametrize(
    "overrides", [{"fetch": "quick"}, {"offline": True}, {"fetch": None, "now": "2027-01-01T00:00:00Z"}]
)
def test_nothing_is_added_unless_the_settings_allow_it(full, installed, open_registry, overrides):
    assert open_registry(**full | overrides).request_town([Place.at(CORNERS["newport"])]) is None
    assert not (installed / "towns.json").exists()


def test_nothing_is_added_for_a_long_trip_the_open_sea_or_an_installed_town(full, installed):
    adder, newport = TownAdder(Settings.load(**full), Clock()), Place.at(CORNERS["newport"])
    assert [adder.request(places) for places in ([newport, BONN], [Place.at(Point(0, -30))], [AACHEN])] == [None] * 3


def test_the_monthly_limit_counts_the_last_30_days(full, home, mirror):
    with editing_ledger(home) as ledger:
        ledger.downloads = [Spending(at=time.time() - days * 86_400, size=10**9) for days in (31, 20, 10)]
    assert read_ledger(home).bytes_this_month == 2 * 10**9
    assert "2.0 GB a month" in str(TownAdder(Settings.load(**full), Clock()).request([AACHEN]))
    with_size(mirror, EXTRACT_PATH, 200 * 10**6)
    with pytest.raises(FailedPrecondition, match="a month"):
        add_aachen(full, fetch_month_mb=2100)


def test_a_town_that_is_too_large_or_needs_too_much_memory_is_not_downloaded(full, mirror, monkeypatch):
    monkeypatch.setattr(town_job, "_available_memory", lambda: 10**8)
    with pytest.raises(FailedPrecondition, match="of memory"):
        add_aachen(full)
    with_size(mirror, EXTRACT_PATH, 600 * 10**6)
    with pytest.raises(FailedPrecondition, match="600 MB, and no more than 500 MB a town"):
        add_aachen(full)
    assert not mirror.downloads_of(EXTRACT_PATH)


def test_a_server_that_understates_a_size_cannot_pass_the_limit(full, home, mirror):
    with_size(mirror, EXTRACT_PATH, 100)
    mirror.files[EXTRACT_PATH] = bytes(3 * 10**6)
    with pytest.raises(Unavailable, match="limit"):
        add_aachen(full, fetch_town_mb=1)
    assert 10**6 < read_ledger(home).bytes_this_month < 2 * 10**6


def test_a_large_feed_is_left_out_and_only_regions_that_were_added_unasked_are_evicted(
    full, installed, mirror, monkeypatch
):
    storage = Storage(installed / "regions")
    for name in ("unasked", "updated"):
        shutil.copytree(storage.root / "bonn", storage.root / name)
    storage.remove("aachen")
    with editing_ledger(installed) as ledger:
        ledger.towns[1] = TownEntry(region="unasked", edition=storage.edition("unasked").name)
        ledger.towns[2] = TownEntry(region="updated", edition="edition-of-before")
    monkeypatch.setattr(town_job, "KEPT_BYTES", 0)
    with_size(mirror, "/buses.zip", 600 * 10**6)
    add_aachen(full)
    assert (set(storage.editions()), set(read_ledger(installed).towns)) == (
        {"aachen", "bonn", "updated"},
        {2, AACHEN_ID},
    )
    assert (manifest_of(installed, "aachen").feeds, mirror.downloads_of("/buses.zip")) == ((), [])


@pytest.fixture
def bbbike(full, mirror):
    """Aken, in Saxony-Anhalt, has the name that the Dutch give Aachen."""

    def polygon(*corners):
        return "\n".join(["polygon", "1", *(f"   {lng:E}   {lat:E}" for lng, lat in corners), "END", "END"]).encode()

    rows = (
        f'<tr class="d"><td class="n"><a href="{name}/">{name}</a>/</td></tr>'
        for name in ("..", "Bonn", "Aken", "Aachen")
    )
    mirror.files |= {
        "/cities/": "".join(rows).encode(),
        "/cities/Aken/Aken.poly": polygon((12, 51.8), (12.1, 51.8), (12.1, 51.9), (12, 51.9)),
        "/cities/Aachen/Aachen.poly": polygon((6, 50.7), (6.2, 50.7), (6.2, 50.85), (6, 50.85)),
        "/cities/Aachen/Aachen.osm.pbf": mirror.files[EXTRACT_PATH],
    }
    return full | {"bbbike_url": f"{mirror.server.url}/cities"}


def test_a_town_whose_usual_extract_is_too_large_is_added_from_bbbike_with_its_timetable(bbbike, home, mirror, run):
    with_size(mirror, EXTRACT_PATH, 600 * 10**6)
    add_aachen(bbbike)
    manifest = manifest_of(home, "aachen")
    assert (manifest.sources[0].label, manifest.has_timetables) == ("Aachen, from BBBike", True)
    assert (manifest.shape.bounds, mirror.downloads_of(EXTRACT_PATH)) == ((6, 50.7, 6.2, 50.85), [])
    assert "up to date" in run("update").stdout


def test_the_usual_extract_is_taken_if_it_fits_and_covers_much_more(bbbike, home, mirror):
    with_size(mirror, EXTRACT_PATH, 120 * 10**6)
    with closing(Http(settings := Settings.load(**bbbike))) as http:
        [source] = plan_town(AACHEN_ID, "aachen", Downloader(settings, http), 500 * 10**6).sources
    assert (source.kind, len(mirror.downloads_of("/cities/Aachen/Aachen.poly"))) == ("geofabrik", 1)


@pytest.mark.parametrize("path", ["/cities/", "/cities/Aachen/Aachen.poly"])
def test_a_failure_of_bbbike_leaves_the_usual_choice(bbbike, mirror, path):
    with_size(mirror, EXTRACT_PATH, 600 * 10**6)
    mirror.files[path] = b"<html>\n1 2\n1e 2"
    with pytest.raises(FailedPrecondition, match="600 MB"):
        add_aachen(bbbike)


@pytest.mark.parametrize(("town_mb", "tiles"), [(500, 1), (20, 0)])
def test_elevation_counts_against_the_limits_and_is_left_out_where_it_may_not_fit(full, home, mirror, town_mb, tiles):
    path, tile = "/N50/N50E006.hgt.gz", gzip.compress(bytes(2 * 1201**2), 0)
    mirror.files[path] = tile
    add_aachen(full, elevation=True, fetch_town_mb=town_mb)
    assert len(mirror.downloads_of(path)) == tiles == read_ledger(home).bytes_this_month // len(tile)
