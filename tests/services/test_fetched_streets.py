import gc
import shutil
import sys
import threading
import uuid
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.support.homes import is_mapped
from tests.support.loopback import Answer
from tests.support.overture_mirror import OvertureMirror, segment
from tests.support.serving import wait_until
from tests.support.toy_map import ToyMap
from thataway import Thataway, ThatawayError
from thataway.core.geo import Box, Point
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.core.settings import Settings
from thataway.regions.cells import graphs
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.grid import Cell
from thataway.regions.cells.jobs import GraphJob
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.trip import Mode, Trip

# A river parts a from b, and the only bridge, at cd, lies in the next row of cells. i is on an island.
CORNER = Cell.at(Point(47.05, 2.35)).box
TOWN = ToyMap(
    "c--d" + "\n." * 7 + "\na..b-e...i-j",
    corner=Point(CORNER.north + 0.02, CORNER.west + 0.03),
    cell_m=500,
)
SEGMENTS = [segment(TOWN, marks, "secondary", f"Rue {marks}") for marks in ("ac", "cd", "db", "be", "ij")]


@pytest.fixture(scope="module")
def mirror():
    mirror = OvertureMirror(segment=SEGMENTS)
    yield mirror
    mirror.close()


@pytest.fixture(scope="module")
def home(tmp_path_factory, toy_home):
    return shutil.copytree(toy_home, tmp_path_factory.mktemp("fetched"), dirs_exist_ok=True)


@pytest.fixture
def thataway(mirror, home):
    mirror.server.respond = mirror.respond
    with Thataway(home=home, overture_url=mirror.url) as thataway:
        thataway.context = thataway.context._replace(patience_s=300)
        yield thataway


def at(mark):
    return {"latLng": {"latitude": TOWN[mark].lat, "longitude": TOWN[mark].lng}}


def route(thataway, marks, **more):
    return thataway.call("compute_routes", {"origin": at(marks[0]), "destination": at(marks[1]), **more})


def test_a_route_is_fetched_once_and_credits_overture(thataway, mirror):
    answer = route(thataway, "be", includeDirections=True)
    assert answer["routes"][0]["distanceMeters"] == pytest.approx(1000, abs=10)
    assert answer["routes"][0]["attribution"]["title"].endswith("OpenStreetMap, Overture Maps Foundation")
    assert "Rue be" in str(answer)
    mirror.server.asked.clear()
    assert route(thataway, "eb", travelMode="WALK")["routes"]
    assert mirror.server.asked == []


def test_a_bridge_in_another_cell_is_found_by_routes_and_matrices(thataway):
    answer = route(thataway, "ae")
    assert (answer["routes"][0]["distanceMeters"], answer.get("notices")) == (pytest.approx(10_500, abs=50), None)
    (row,) = thataway.call("compute_route_matrix", {"origins": [at("a")], "destinations": [at("e")]})["rows"]
    assert row["distanceMeters"] == [answer["routes"][0]["distanceMeters"]]


def test_a_reachable_area_crosses_into_the_next_cell(thataway):
    area = thataway.call("compute_reachable_area", {"origin": at("a"), "minutes": 10})["area"]
    assert area["furthestMeters"]["north"] >= 3900


def test_no_route_in_what_was_fetched_is_not_passed_off_as_no_route(thataway):
    with pytest.raises(ThatawayError, match="within the area that was fetched"):
        route(thataway, "ej")


def test_tolls_are_said_to_be_unknown(thataway):
    assert "does not record tolls" in route(thataway, "be", routeModifiers={"avoidTolls": True})["notices"][0]


def test_a_drive_across_a_continent_starts_no_download(thataway, mirror):
    mirror.server.asked.clear()
    with pytest.raises(ThatawayError, match=r"within 150 km.*thataway add"):
        thataway.call("compute_routes", {"origin": {"address": "Lisbon"}, "destination": {"address": "Warsaw"}})
    assert mirror.server.asked == []


def test_a_failed_download_is_named_with_the_other_ways_to_get_the_map(open_thataway, toy_home, mirror):
    thataway = open_thataway(toy_home, overture_url=mirror.url)
    mirror.server.respond = lambda asked: Answer(status=503)
    with pytest.raises(ThatawayError, match=r"could not be fetched.*503.*thataway add"):
        route(thataway, "be")


def test_a_large_download_brings_the_trips_own_streets_first_and_the_rest_all_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("thataway.regions.acquire.overture.client.WORTH_DEFERRING_BYTES", 1)
    monkeypatch.setattr(graphs, "lower_priority", lambda: None)
    far = ToyMap("x--y", corner=Point(CORNER.north + 0.35, CORNER.west + 0.03))
    mirror = OvertureMirror(segment=[*SEGMENTS, segment(far, "xy")], rows_per_group=len(SEGMENTS))
    settings, cells = Settings.load(home=tmp_path, overture_url=mirror.url), (Cell.at(TOWN["b"]), Cell.at(far["x"]))
    job, cache, had_preview = GraphJob(cells, Mode.DRIVE, Box.around(TOWN["b"], 2000)), CellCache(settings), []
    mirror.server.respond = lambda asked: had_preview.append(cache.is_fresh(job.preview)) or mirror.respond(asked)
    graphs.run(settings, job, no_progress)
    mirror.close()
    assert had_preview == [False] * 4 + [True]  # The catalogue's two files, the footer and each of the row groups.
    preview, whole = LocalStreets(cache.verified(job.preview), [Mode.DRIVE]), LocalStreets(cache.verified(job.entry))
    for streets, ends in [(preview, (TOWN["b"], TOWN["e"])), (whole, (far["x"], far["y"]))]:
        assert streets.routes(Trip([*map(Place.at, ends)], Mode.DRIVE, datetime.now(UTC))).itineraries


def test_a_route_near_the_edge_is_given_with_a_notice_if_no_more_can_be_fetched(open_thataway, toy_home):
    town = ToyMap("c--d\n.\n.\na..b", corner=Point(CORNER.north - 0.001, CORNER.west + 0.05), cell_m=500)
    north = segment(ToyMap("x-y", corner=Point(CORNER.north + 0.02, CORNER.west + 0.05)), "xy")
    mirror = OvertureMirror(segment=[segment(town, marks, "secondary") for marks in ("ac", "cd", "db")] + [north])
    thataway = open_thataway(toy_home, overture_url=mirror.url)
    thataway.context = thataway.context._replace(patience_s=300)
    mirror.server.respond = lambda asked: mirror.respond(asked) if len(mirror.server.asked) <= 4 else Answer(status=503)
    ends = [{"latLng": {"latitude": town[mark].lat, "longitude": town[mark].lng}} for mark in "ab"]
    answer = thataway.call("compute_routes", {"origin": ends[0], "destination": ends[1]})
    mirror.close()
    assert answer["routes"][0]["distanceMeters"] == pytest.approx(4500, abs=30)
    assert "near the edge" in answer["notices"][0]


def test_a_long_trip_whose_usual_corridor_is_too_large_gets_a_narrow_one_and_says_so(tmp_path, monkeypatch):
    """The jobs run in this process, so that the limit can be lowered."""

    def in_process(function, *arguments):
        child = SimpleNamespace(ended=threading.Event(), error=None, ended_at=0)
        try:
            graphs.run(*arguments, no_progress)
        except ThatawayError as error:
            child.error = error
        child.ended.set()
        jobs.append(child)
        return child

    start, end = Point(CORNER.centre.lat, 2.35), Point(CORNER.centre.lat, 3.5)
    road, suburb = ToyMap("a-b", corner=start), ToyMap("x-y", corner=Point(start.lat + 0.1, 2.9))
    road.points["b"] = end
    crowd = [segment(suburb, "xy", name=str(uuid.uuid4())) for _ in range(3000)]
    mirror, jobs = OvertureMirror(segment=[*crowd, segment(road, "ab", "primary")], rows_per_group=3000), []
    monkeypatch.setattr("thataway.regions.cells.fetcher.Child", in_process)
    monkeypatch.setattr("thataway.regions.cells.rows.MAX_DOWNLOAD_BYTES", 20_000)
    ends = [{"latLng": {"latitude": point.lat, "longitude": point.lng}} for point in (start, end)]
    with closing(mirror), Thataway(home=tmp_path, overture_url=mirror.url) as thataway:
        for _ in range(2):
            answer = thataway.call("compute_routes", {"origin": ends[0], "destination": ends[1]})
            assert answer["routes"][0]["distanceMeters"] == pytest.approx(start.distance_to(end), rel=0.01)
            assert "near the edge" in answer["notices"][0]
    assert [bool(job.error) for job in jobs] == [True, False]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_closing_lets_go_of_the_fetched_graphs(mirror, home):
    mirror.server.respond = mirror.respond
    with Thataway(home=home, overture_url=mirror.url) as thataway:
        thataway.context = thataway.context._replace(patience_s=300)
        assert route(thataway, "be")["routes"]
        assert is_mapped(home / "cells")
    gc.collect()  # Of the tests that shared this folder.
    wait_until(lambda: not is_mapped(home / "cells"), 10)
