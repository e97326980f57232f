"""Writes records into the files of an index."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import tantivy

from thataway.core.place import Kind
from thataway.places.index import layout
from thataway.places.index.cells import cells_of
from thataway.places.name_words import index_terms
from thataway.places.record import Record
from thataway.places.terms import keys_of, terms_of

_HEAP_BYTES = 256_000_000
_MOST_TERMS = 255


class IndexEntry(NamedTuple):
    """What is written of a record, but for its number and its offset."""

    measures: tuple[float, ...]
    parts: tuple[bytes | memoryview, ...]
    document: dict[str, Any]
    town: int


def entry_of(record: Record) -> IndexEntry:
    names = [name for name, _ in record.names]
    length = min(_MOST_TERMS, len(terms_of(names[0]))) if names else 0
    tags = [layout.identity_tag(record.id), layout.kind_tag(record.kind), *record.categories]
    document = {
        layout.TERM_FIELD: "" if record.kind is Kind.POSTCODE else " ".join(set().union(*map(index_terms, names))),
        layout.KEY_FIELD: " ".join(set().union(*map(keys_of, names))),
        layout.TAG_FIELD: " ".join(tags),
        layout.CELL_FIELD: cells_of(record.point, record.extent),
        layout.RANK_FIELD: layout.rank_of(record, 0),
        layout.LIFT_FIELD: layout.lift_of(record),
    }
    measures = (*record.point, record.radius_m, record.prominence, record.fame, length)
    parts = (layout.pack_card(record), record.wkb, record.packed_houses)
    return IndexEntry(measures, parts, document, record.locality.geonames_id)


class IndexWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / layout.TERMS).mkdir()
        self._terms = tantivy.Index(layout.schema(), str(folder / layout.TERMS)).writer(_HEAP_BYTES, num_threads=1)
        self._rows = (folder / layout.ROWS).open("wb")
        self._records = (folder / layout.RECORDS).open("wb")
        self._count = self._size = 0
        self._towns: Counter[int] = Counter()

    def add(self, entries: Iterable[IndexEntry]) -> None:
        for measures, parts, document, town in entries:
            self._rows.write(layout.ROW.pack(*measures, self._size, *map(len, parts)))
            self._size += self._records.write(b"".join(parts))
            document[layout.RANK_FIELD] |= self._count
            self._terms.add_json(orjson.dumps(document).decode())
            self._count += 1
            self._towns[town] += 1

    def finish(self) -> None:
        self._terms.commit()
        self._terms.wait_merging_threads()
        # tantivy makes some files private, and a region may be served by another user than the one who built it.
        for file in (self._folder / layout.TERMS).iterdir():
            shutil.copymode(self._folder / layout.ROWS, file)
        summary = {"format": layout.FORMAT, "records": self._count, "towns": sorted(self._towns.items())}
        (self._folder / layout.SUMMARY).write_bytes(orjson.dumps(summary))

    def close(self) -> None:
        self._rows.close()
        self._records.close()
