"""What counts against the hourly limit. No job is really run."""

import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from thataway.core.allowance import Allowance
from thataway.core.errors import ResourceExhausted
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.core.settings import Settings
from thataway.core.state import open_store
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.fetcher import CellFetcher
from thataway.regions.cells.grid import cells_around
from thataway.regions.cells.jobs import GraphJob, rows_entry
from thataway.routes.trip import Mode

LYON = Point(45.7485, 4.8467)
CELLS = cells_around(LYON, 30_000)


@pytest.fixture
def cache(tmp_path):
    return CellCache(Settings.load(home=tmp_path))


@pytest.fixture
def start(tmp_path, cache, monkeypatch):
    """`start(cells)` starts a job that never ends. Three cells are allowed an hour."""
    monkeypatch.setattr("thataway.regions.cells.fetcher.MAX_CELLS_AN_HOUR", 3)
    monkeypatch.setattr("thataway.regions.cells.fetcher.Child", lambda *_: SimpleNamespace(ended=threading.Event()))
    settings = Settings.load(home=tmp_path)
    with closing(open_store(settings)) as store:
        fetcher = CellFetcher(settings, store, cache)
        yield lambda cells: fetcher.fetch(
            GraphJob(tuple(cells), Mode.DRIVE, cells[0].box), Place.at(LYON), Allowance(), is_ready=lambda: True
        )


def test_a_wider_job_is_charged_only_for_the_cells_that_are_not_on_their_way(start):
    start(CELLS[:2])
    start(CELLS[:3])
    with pytest.raises(ResourceExhausted):
        start(CELLS[:4])


def test_cells_on_disk_are_not_charged(start, cache):
    for cell in CELLS[:4]:
        cache.make(rows_entry("segment", cell), lambda folder: None)
    start(CELLS[:5])
    start(CELLS[5:7])
    with pytest.raises(ResourceExhausted):
        start(CELLS[7:8])
