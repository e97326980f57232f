from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from tests.support.loopback import Answer
from tests.support.overture_mirror import OvertureMirror, place
from tests.support.shared import shared
from thataway.core.errors import FailedPrecondition, Unavailable
from thataway.core.geo import Box, Point
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.places.sources.overture.features import PLACE_COLUMNS
from thataway.regions.acquire.overture.client import OvertureClient, RowQuery
from thataway.regions.acquire.overture.parquet import rows_meeting
from thataway.routes.streets.ways.overture import SEGMENT_COLUMNS

PLACES = [place(Point(10 + number / 1000, 20), f"Shop {number}", "shopping") for number in range(1000)]
BOX = Box(10.2495, 19, 10.3005, 21)


@pytest.fixture
def mirror():
    mirror = OvertureMirror(place=PLACES, rows_per_group=100)
    yield mirror
    mirror.close()


@pytest.fixture
def read(mirror, tmp_path):
    settings = Settings.load(overture_url=mirror.url)
    http = Http(settings)

    def rows(box=BOX, type="place", columns=PLACE_COLUMNS, max_bytes=10**9):
        return OvertureClient(settings, http, tmp_path).rows(
            RowQuery(type, [box], columns, max_bytes), lambda share: None
        )

    yield rows
    http.close()


def names(rows):
    return [row["primary"] for row in rows["names"].to_pylist()]


def test_only_the_row_groups_of_the_area_are_downloaded_and_the_catalogue_only_once(mirror, read):
    assert names(read()) == [f"Shop {number}" for number in range(250, 301)]
    mirror.server.asked.clear()
    read()
    assert len(mirror.server.asked) == 2
    assert all(asked.headers["range"] for asked in mirror.server.asked)


def test_an_area_without_rows_gives_none(read):
    assert read(Box(50, 50, 51, 51)) is None


def test_a_deleted_release_is_replaced_by_the_newest(mirror, read):
    read()
    mirror.publish("2026-12-16.0", place=[place(Point(10.26, 20), "New shop", "shopping")])
    assert names(read()) == ["New shop"]


def test_a_passing_fault_is_retried(mirror, read):
    faults = [Answer(status=503), Answer(status=500)]
    mirror.server.respond = lambda asked: faults.pop() if faults and "range" in asked.headers else mirror.respond(asked)
    assert len(read()) == 51


def test_a_download_past_the_limit_is_refused_before_it_starts(mirror, read):
    with pytest.raises(FailedPrecondition, match="too much"):
        read(max_bytes=100)
    assert len(mirror.server.asked) == 3


@pytest.mark.parametrize(
    ("path", "answer", "words"),
    [
        ("catalog.json", Answer(b"<html>"), "not JSON"),
        ("catalog.json", Answer({"latest": "../../etc"}), "cannot be read"),
        ("collections.parquet", Answer(b"<html>"), "cannot be read"),
        ("collections.parquet", Answer(status=404), "no longer has"),
        ("zstd.parquet", Answer(b"<html>"), "damaged"),
        ("zstd.parquet", Answer(status=403), "no longer has"),
        ("zstd.parquet", Answer(status=503), "503"),
    ],
)
def test_a_failure_is_named_and_does_not_outlast_its_cause(mirror, read, path, answer, words):
    mirror.server.respond = lambda asked: answer if asked.path.endswith(path) else mirror.respond(asked)
    with pytest.raises(Unavailable, match=words):
        read()
    mirror.server.respond = mirror.respond
    assert len(read()) == 51


def test_a_range_that_keeps_coming_may_take_longer_than_the_timeout(mirror, read, monkeypatch):
    read()
    monkeypatch.setattr("thataway.regions.acquire.overture.parquet.TIMEOUT_S", 0.5)
    mirror.server.respond = lambda asked: replace(mirror.respond(asked), lasts_s=0.7)
    assert len(read()) == 51


def test_a_server_that_ignores_ranges_gives_an_error_and_no_wrong_rows(mirror, read):
    mirror.server.respond = lambda asked: Answer(mirror.files[asked.path])
    with pytest.raises(Unavailable):
        read()


@pytest.mark.parametrize(("type", "columns"), [("place", PLACE_COLUMNS), ("segment", SEGMENT_COLUMNS)])
def test_real_rows_read_by_range_equal_those_of_the_whole_file(mirror, read, type, columns):
    file, box = (
        pq.ParquetFile(shared(f"overture/overture-{type}s-boulder.parquet")),
        Box(40.01, -105.28, 40.02, -105.27),
    )
    mirror.publish("2026-09-23.1", **{type: file.read().sort_by("id")[:3000]})
    whole = file.read(columns).sort_by("id")[:3000]
    assert read(box, type, columns).to_pylist() == rows_meeting(whole, [box]).to_pylist() != []
