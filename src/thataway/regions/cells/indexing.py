"""Carries out an IndexJob, in a child process. After a preview it ends if another is at work on the same cells."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, product

import pyarrow as pa
import pyarrow.compute as pc

from thataway.core.child import lower_priority
from thataway.core.coverage import Coverage
from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.core.progress import Progress, no_progress
from thataway.core.settings import Settings
from thataway.places.index.build import build_index
from thataway.places.sources.osm.features import Feature
from thataway.places.sources.osm.tagging import record_of
from thataway.places.sources.overture import features
from thataway.places.sources.overture.landmarks import landmarks_by_name
from thataway.places.sources.overture.tenants import without_stray_tenants
from thataway.regions.acquire.overture.parquet import joined
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.grid import Cell, shape_of
from thataway.regions.cells.jobs import IndexJob, Layer, whole_of
from thataway.regions.cells.preview import likely_rows
from thataway.regions.cells.rows import ADDRESSES, PLACES, SEGMENTS, RowType, open_rows

PREVIEW_ABOVE_PLACES = 12_000
"""About three seconds of indexing."""

_PLACES_PER_ROW = {PLACES: 1, SEGMENTS: 0.2, ADDRESSES: 0.15}
"""What a row costs to index, in places."""
_READERS: dict[Layer, dict[RowType, Callable[[pa.Table], Iterator[tuple[Point, Feature]]]]] = {
    Layer.PLACES: {PLACES: features.place_sites},
    Layer.ADDRESSES: {
        SEGMENTS: features.street_sites,
        ADDRESSES: features.address_points,
        PLACES: features.place_addresses,
    },
}

type _Tables = Mapping[RowType, pa.Table]


def run(settings: Settings, job: IndexJob, progress: Progress) -> None:
    types = list(dict.fromkeys(type for layer in job.layers for type in _READERS[layer]))
    with open_rows(settings, progress, _load_vocabulary) as (cache, rows), ThreadPoolExecutor(len(types)) as threads:
        tables = dict(zip(types, threads.map(lambda type: rows.of(type, job.cells), types), strict=True))
        tables[PLACES] = {cell: features.open_places(table) for cell, table in tables[PLACES].items()}
        work = sum(len(table) * _PLACES_PER_ROW[type] for type in types for table in tables[type].values())
        if work > PREVIEW_ABOVE_PLACES:
            progress("Indexing the nearest places", 0)
            whole = {type: joined(list(by_cell.values())) for type, by_cell in tables.items() if by_cell}
            likely = {type: likely_rows(rows, _labels(type, rows), job.point, job.text) for type, rows in whole.items()}
            _index(cache, job.preview, job.cells, chain(*(_features(layer, likely) for layer in job.layers)))
            lower_priority()
        with cache.claiming(whole_of(job)) as is_first:
            steps = list(product(job.layers, job.cells)) if is_first or work <= PREVIEW_ABOVE_PLACES else []
            for done, (layer, cell) in enumerate(steps):
                progress("Indexing places", done / len(steps))
                own = {type: by_cell[cell] for type, by_cell in tables.items() if cell in by_cell}
                _index(cache, layer.entry(cell), (cell,), _features(layer, own))


def _load_vocabulary() -> None:
    record_of(PlaceId.at(Point(0, 0)), Kind.POINT_OF_INTEREST, {"name": "Corner Coffee", "amenity": "cafe"})
    landmarks_by_name()


def _index(cache: CellCache, name: str, cells: tuple[Cell, ...], found: Iterator[tuple[Point, Feature]]) -> None:
    cache.make(name, lambda folder: build_index(None, Coverage(shape_of(cells)), folder, no_progress, found))


def _features(layer: Layer, tables: _Tables) -> Iterator[tuple[Point, Feature]]:
    found = (read(tables[type]) for type, read in _READERS[layer].items() if type in tables)
    return without_stray_tenants(chain.from_iterable(found))


def _labels(type: RowType, rows: pa.Table) -> pa.ChunkedArray:
    if type is ADDRESSES:
        return rows["street"]
    names = pc.struct_field(rows["names"], "primary")
    if type is SEGMENTS:
        return names
    kinds = pc.binary_join(pc.struct_field(rows["taxonomy"], "hierarchy"), " ")
    return pc.binary_join_element_wise(names, kinds, " ", null_handling="skip")
