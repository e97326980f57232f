"""Reads a region's kept copy of Overture's places for the index builder."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from thataway.core.geo import Point
from thataway.places.sources.osm.features import Feature
from thataway.places.sources.overture.features import place_sites


def listed_places(path: Path | None) -> Iterator[tuple[Point, Feature]]:
    """A batch at a time, so that memory does not grow with the region."""
    if path:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches():
                yield from place_sites(pa.Table.from_batches([batch]))
