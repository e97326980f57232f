"""Builds the streets of a region from an OpenStreetMap extract."""

import tempfile
from pathlib import Path

from thataway.core.errors import FailedPrecondition
from thataway.core.progress import Progress
from thataway.routes.streets.network.build import STAGE, GraphData, build_network
from thataway.routes.streets.notices import UnreadableStreets
from thataway.routes.streets.ways.osm import read_ways
from thataway.routes.streets.ways.table import WayTable


def build_streets(
    extract: Path, folder: Path, progress: Progress, heights: GraphData | None = None, towns: GraphData | None = None
) -> None:
    """Fill an empty folder, which may be moved afterwards."""
    progress(STAGE, 0)
    build_network(_ways(extract, folder), folder, progress, heights, towns)


def _ways(extract: Path, folder: Path) -> WayTable:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            return read_ways(extract, Path(scratch))
        except RuntimeError as error:  # libosmium's one kind of failure.
            raise FailedPrecondition(UnreadableStreets(str(error))) from error
