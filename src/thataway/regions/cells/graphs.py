"""Carries out a GraphJob, in a child process."""

import orjson

from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions.cells.jobs import CELLS_FILE, GraphJob
from thataway.regions.cells.rows import SEGMENTS, joined, open_rows
from thataway.routes.streets.network.build import build_network
from thataway.routes.streets.ways.overture import read_segments


def run(settings: Settings, job: GraphJob, progress: Progress) -> None:
    with open_rows(settings, progress) as (cache, rows), cache.lock(job.entry):
        if not cache.is_fresh(job.entry):
            segments = list(rows.of(SEGMENTS, job.cells).values())
            with cache.making(job.entry) as folder:
                build_network(read_segments(joined(segments) if segments else None), folder, progress)
                (folder / CELLS_FILE).write_bytes(orjson.dumps(job.cells, default=tuple))
