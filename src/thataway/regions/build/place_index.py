"""Builds an edition's place index from its extract and its kept copy of Overture's places."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from shapely.geometry.base import BaseGeometry

from thataway.core.child import Child
from thataway.core.coverage import Coverage
from thataway.core.geo import Point
from thataway.core.progress import Progress
from thataway.places.index.build import STAGE, build_index
from thataway.places.sources.osm.features import Feature
from thataway.places.sources.overture.features import place_sites
from thataway.regions.store.manifest import EXTRACT, LISTED_PLACES, PLACES
from thataway.regions.store.storage import Storage

OWN_PROCESS_FROM_BYTES = 2 * 2**20
"""Of the extract. The index is mostly Python's work, so in a thread it would take turns with the streets."""


def build_place_index(storage: Storage, edition: Path, coverage: BaseGeometry, room: Path, progress: Progress) -> None:
    """The file `room` appears when the rest of the build has given up its core and its memory."""
    if (edition / EXTRACT).stat().st_size < OWN_PROCESS_FROM_BYTES:
        _build(storage, edition, coverage, room, progress)
    else:
        Child(f"{__name__}:_build", storage, edition, coverage, room, stage=STAGE).wait(progress)


def _build(storage: Storage, edition: Path, coverage: BaseGeometry, room: Path, progress: Progress) -> None:
    with storage.explaining_failures():
        (edition / PLACES).mkdir()
        listed = _listed(edition / LISTED_PLACES)
        build_index(edition / EXTRACT, Coverage(coverage), edition / PLACES, progress, listed, room.exists)


def _listed(path: Path) -> Iterator[tuple[Point, Feature]]:
    """A batch at a time, so that memory does not grow with the region."""
    if path.exists():
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches():
                yield from place_sites(pa.Table.from_batches([batch]))
