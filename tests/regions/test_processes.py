"""Real commands and servers, run side by side, killed, and starved of disk."""

import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.regions.toys import EXTRACT_PATH, edition_of, litter_in, manifest_of, toy_town
from tests.support.serving import THATAWAY, Client, Served, ToolError, environment, wait_until
from thataway.core.errors import NotCovered
from thataway.regions.sample import SAMPLE_EXTRACT
from thataway.regions.store.editions import verified_manifest
from thataway.regions.store.storage import Storage

pytestmark = pytest.mark.thorough
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

TOWN = toy_town()
WALK = {
    "origin": {"latLng": {"latitude": TOWN["a"].lat, "longitude": TOWN["a"].lng}},
    "destination": {"latLng": {"latitude": TOWN["c"].lat, "longitude": TOWN["c"].lng}},
    "travelMode": "WALK",
}


def start(home, *arguments, **how):
    command = [*THATAWAY, *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment(home=home), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **how
    )


def finish(process):
    complaints = process.communicate(timeout=300)[1]
    assert "Traceback" not in complaints
    return process.returncode, complaints


def intact_regions(home):
    storage = Storage(home / "regions")
    return {name for name, edition in storage.editions().items() if verified_manifest(storage, edition)}


def answer_or_error(client, tool, arguments):
    try:
        return str(client.call(tool, arguments))
    except ToolError as error:
        return f"Error: {error}"


@posix_only
def test_a_kill_at_any_stage_loses_nothing_and_the_next_run_clears_up(installed, run):
    delays = random.Random(1)
    for stage in ("Reading", "Indexing places", "Drawing the base map"):
        with start(installed, "add", SAMPLE_EXTRACT, "--name", "aachen") as process:
            assert any(line.startswith(stage) for line in process.stderr)
            time.sleep(delays.uniform(0, 0.05))
            process.kill()
        assert intact_regions(installed) == {"aachen", "bonn"}
    run("regions")
    assert not litter_in(installed)


@posix_only
def test_ctrl_c_stops_a_build_and_leaves_no_litter(installed):
    before = manifest_of(installed, "aachen")
    process = start(installed, "add", SAMPLE_EXTRACT, "--name", "aachen")
    assert any(line.startswith("Building streets") for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == 1
    assert (manifest_of(installed, "aachen"), litter_in(installed)) == (before, [])


@posix_only
@pytest.mark.parametrize("file_size_limit", [100_000, 750_000])
def test_a_disk_that_refuses_writes_gives_a_clear_error_and_loses_nothing(installed, file_size_limit):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))

    before = manifest_of(installed, "aachen")
    status, complaints = finish(start(installed, "add", SAMPLE_EXTRACT, "--name", "aachen", preexec_fn=limit_files))
    assert status == 1
    assert "disk" in complaints.splitlines()[-1]
    assert (manifest_of(installed, "aachen"), litter_in(installed)) == (before, [])


def test_builds_started_at_once_all_succeed(home, tmp_path):
    town = TOWN.write(tmp_path / "town.osm")
    builds = [start(home, "add", town, "--name", name) for name in ("one", "two")]
    assert [finish(build)[0] for build in builds] == [0, 0]
    assert (intact_regions(home), litter_in(home)) == ({"one", "two"}, [])


def test_processes_that_need_the_sample_at_once_share_one_build(home):
    calls = [start(home, "call", "search_places", '{"textQuery": "Ateneum, Helsinki"}') for _ in range(2)]
    assert [finish(call)[0] for call in calls] == [0, 0]
    assert len(list(home.glob("sample/*/edition-*"))) == 1


def test_a_running_server_picks_changes_up_within_five_seconds_with_no_failed_call(installed, tmp_path, run):
    renamed, done = {"textQuery": "Café Ingwer, Aachen"}, threading.Event()

    def keep_calling(port):
        client, count = Client(port), 0
        while not done.wait(0.01):
            assert client.call("compute_routes", WALK)["routes"]
            assert client.call("search_places", {"textQuery": "Lange Straße, Aachen"})["places"]
            count += 1
        client.close()
        return count

    with Served(home=installed) as server, ThreadPoolExecutor() as pool:
        callers, old = [pool.submit(keep_calling, server.port) for _ in range(2)], edition_of(installed, "aachen")
        try:
            build = start(installed, "add", toy_town(cafe="Café Ingwer").write(tmp_path / "a.osm"), "--name", "aachen")
            wait_until(lambda: edition_of(installed, "aachen") != old)
            wait_until(lambda: "'places'" in answer_or_error(server, "search_places", renamed), 5)
            assert finish(build)[0] == 0
            run("remove", "bonn")
        finally:
            done.set()
        assert all(caller.result() for caller in callers)
        assert server.request("GET", "/readyz").json()["regions"] == 1
        assert not litter_in(installed)


def test_a_server_adds_a_missing_region_and_every_worker_says_how_far_it_has_got(installed, mirror, run):
    run("remove", "aachen")
    may_download = threading.Event()

    def respond(asked):
        if (asked.method, asked.path) == ("GET", EXTRACT_PATH):
            may_download.wait(120)
        return mirror.respond(asked)

    mirror.server.respond = respond
    del mirror.files["/feeds.csv"]
    with Served(
        "--region", "Aachen", "--region", "Bonn, Germany", "--region", "Qwxzy", home=installed, workers=2
    ) as server:
        try:
            wait_until(lambda: "Downloading" in answer_or_error(server, "compute_routes", WALK))
            for _ in range(4):
                client = Client(server.port)
                message = answer_or_error(client, "search_places", {"textQuery": "Café Zimt, Aachen"})
                client.close()
                assert "'aachen' is still being added" in message
        finally:
            may_download.set()
        wait_until(lambda: "'routes'" in answer_or_error(server, "compute_routes", WALK))
        wait_until(lambda: "'qwxzy' could not be added" in run("regions").stdout)
    assert len(mirror.downloads_of(EXTRACT_PATH)) == 1
    assert "qwxzy" not in run("regions").stdout


def test_the_command_that_an_error_names_joins_two_regions_so_that_routes_cross(home, run, open_thataway, tmp_path):
    def node(number):
        return f'<node id="{number}" version="1" lat="50.7" lon="{6 + number / 30}"/>'

    def road(start):
        nodes = f'<nd ref="{start}"/><nd ref="{start + 1}"/>'
        return f'<way id="{start}" version="1">{nodes}<tag k="highway" v="primary"/></way>'

    for name, first in (("west", 1), ("east", 2)):
        objects = [*map(node, range(first, first + 3)), road(first), road(first + 1)]
        (tmp_path / f"{name}.osm").write_text(f'<osm version="0.6">{"".join(objects)}</osm>')
        run("add", tmp_path / f"{name}.osm")
    ends = [{"latLng": {"latitude": 50.7, "longitude": 6 + number / 30}} for number in (1, 4)]
    trip, thataway = {"origin": ends[0], "destination": ends[1]}, open_thataway(home)
    with pytest.raises(NotCovered, match="separate regions") as refusal:
        thataway.call("compute_routes", trip)
    run(*str(refusal.value).split("`")[1].split()[1:])
    thataway.services.registry.refresh()
    assert thataway.call("compute_routes", trip)["routes"][0]["distanceMeters"] == pytest.approx(7050, rel=0.01)
