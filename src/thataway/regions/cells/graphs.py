"""Carries out a GraphJob, in a child process."""

from collections.abc import Sequence

import orjson
import pyarrow as pa

from thataway.core.child import lower_priority
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions.acquire.overture.parquet import rows_meeting
from thataway.regions.build.town_sizes import towns_around
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.jobs import CELLS_FILE, GraphJob
from thataway.regions.cells.rows import SEGMENTS, joined, open_rows
from thataway.routes.streets.network.build import STAGE, build_network
from thataway.routes.streets.network.layout import MODES
from thataway.routes.streets.ways.overture import read_segments
from thataway.routes.trip import Mode

PREVIEW_ABOVE_SEGMENTS = 30_000
"""About three seconds of building."""


def run(settings: Settings, job: GraphJob, progress: Progress) -> None:
    with open_rows(settings, progress) as (cache, rows):
        tables = list(rows.of(SEGMENTS, job.cells).values())
        segments = joined(tables) if tables else None
        if segments and len(segments) > PREVIEW_ABOVE_SEGMENTS and job.box.west < job.box.east:
            progress(STAGE, 0)
            _build(cache, job.preview, job, rows_meeting(segments, [job.box]), (job.mode,), progress)
            lower_priority()
        _build(cache, job.entry, job, segments, MODES, progress)


def _build(
    cache: CellCache, name: str, job: GraphJob, segments: pa.Table | None, modes: Sequence[Mode], progress: Progress
) -> None:
    with cache.lock(name):
        if not cache.is_fresh(name):
            with cache.making(name) as folder:
                build_network(read_segments(segments), folder, progress, towns=towns_around, modes=modes)
                (folder / CELLS_FILE).write_bytes(orjson.dumps(job.cells, default=tuple))
