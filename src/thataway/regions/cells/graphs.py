"""Carries out a GraphJob, in a child process. After a preview it ends if another is at work on the same cells."""

from collections.abc import Sequence
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from thataway.core.child import lower_priority
from thataway.core.imports import import_lock
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions.acquire.overture.client import Advance
from thataway.regions.acquire.overture.parquet import joined, rows_meeting
from thataway.regions.build.town_sizes import towns_around
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.grid import blurred
from thataway.regions.cells.jobs import CELLS_FILE, GraphJob, whole_of
from thataway.regions.cells.rows import SEGMENTS, open_rows
from thataway.routes.streets.network.build import STAGE, build_network
from thataway.routes.streets.network.layout import MODES
from thataway.routes.streets.ways.overture import read_segments
from thataway.routes.trip import Mode

PREVIEW_ABOVE_SEGMENTS = 30_000
"""About three seconds of building."""

_NEVER_DRIVEN = ["footway", "steps", "cycleway", "bridleway"]
"""Classes that hold half of a city's segments."""


def run(settings: Settings, job: GraphJob, progress: Progress) -> None:
    has_box = job.box.west < job.box.east
    with open_rows(settings, progress, _load_compiler) as (cache, rows):

        def preview(segments: pa.Table | None) -> None:
            progress(STAGE, 0)
            _build(cache, job.preview, job, segments and _for_preview(segments, job), (job.mode,), progress)
            lower_priority()

        tables = rows.of(SEGMENTS, job.cells, Advance(blurred(job.box), preview) if has_box else None).values()
        segments = joined(tables) if tables else None
        if has_box and segments and len(segments) > PREVIEW_ABOVE_SEGMENTS and not cache.is_fresh(job.preview):
            preview(segments)
        with cache.claiming(whole_of(job)) as is_first:
            if is_first or not cache.is_fresh(job.preview):
                _build(cache, job.entry, job, segments, MODES, progress)


def _for_preview(segments: pa.Table, job: GraphJob) -> pa.Table:
    segments = rows_meeting(segments, [job.box])
    return segments.filter(~pc.field("class").isin(_NEVER_DRIVEN)) if job.mode is Mode.DRIVE else segments


def _load_compiler() -> None:
    with import_lock():
        from thataway.routes import compiler  # noqa: F401


def _build(
    cache: CellCache, name: str, job: GraphJob, segments: pa.Table | None, modes: Sequence[Mode], progress: Progress
) -> None:
    def fill(folder: Path) -> None:
        build_network(read_segments(segments), folder, progress, towns=towns_around, modes=modes)
        (folder / CELLS_FILE).write_bytes(orjson.dumps(job.cells, default=tuple))

    cache.make(name, fill)
