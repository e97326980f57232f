"""Reads a built place index. Its files are mapped into memory, never loaded, and never written."""

import mmap
import os
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import tantivy
from cachetools import LRUCache, cachedmethod
from numpy.typing import NDArray
from tantivy import Occur, Query

from thataway.core.coverage import Coverage
from thataway.core.errors import FailedPrecondition
from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.index import layout
from thataway.places.index.cells import cells_over
from thataway.places.index.centres import centre_of
from thataway.places.index.notices import IndexOfAnotherRelease
from thataway.places.record import Record
from thataway.places.source import WHOLE_NAME, Hit, Wanted, leading
from thataway.places.terms import short_forms_from, terms_of

_FILTERS_CACHED, _QUERIES_CACHED, _FREQUENCIES_CACHED = 1024, 8192, 20_000
_CENTRES_CACHED = 1024
_CENTRES_LOCK = threading.Lock()
_MOST_SCORED, _MOST_ENRICHED = 4_000, 40
_SHORTEST_CORRECTED = 4
_NUMBER_MASK = (1 << layout.NUMBER_BITS) - 1
_SCHEMA = layout.schema()


class PlaceIndex:
    """A `PlaceSource` over the files of an index. Thread-safe."""

    def __init__(self, folder: Path, coverage: Coverage, region_name: str) -> None:
        self.coverage = coverage
        self.region_name = region_name
        self.token = object()
        """A cache key for this index that does not keep its files open."""
        summary = orjson.loads((folder / layout.SUMMARY).read_bytes())
        if summary["format"] != layout.FORMAT:
            raise FailedPrecondition(IndexOfAnotherRelease(region_name))
        self.towns: dict[int, int] = dict(summary["towns"])
        """How many records lie in each GeoNames town."""
        self._searcher = _open_terms(folder / layout.TERMS)
        self.size: int = summary["records"]
        self.frequency: Callable[[str], int] = lru_cache(_FREQUENCIES_CACHED)(partial(_frequency, self._searcher))
        """The number of records that have a term."""
        self._centres: LRUCache[Any, Record | None] = LRUCache(_CENTRES_CACHED)
        self._rows = _mapped(folder / layout.ROWS)
        self._records = _mapped(folder / layout.RECORDS)
        self.enrich: Callable[[Record], Record] | None = None
        """Adds what another source knows to each record that is loaded."""

    def load(self, number: int) -> Record:
        record = layout.unpack_record(self._rows, self._records, number)
        return self.enrich(record) if self.enrich else record

    def find(self, wanted: Wanted, box: Box | None, limit: int) -> Sequence[Hit]:
        hits = self._hits(self._fitting(wanted, box, limit))
        if box and wanted.only_in_box and box.west <= box.east:
            south, west, north, east = box
            return [hit for hit in hits if south <= hit.point.lat <= north and west <= hit.point.lng <= east]
        return hits

    def locate(self, wanted: Wanted, box: Box, limit: int) -> tuple[Sequence[int], NDArray[np.float64]]:
        numbers = self._fitting(wanted, box, limit)
        return numbers, layout.points_of(self._rows)[numbers]

    def best(
        self, groups: Sequence[Mapping[str, float]], box: Box | None, limit: int, kinds: Collection[Kind] = ()
    ) -> list[Hit]:
        """The records with the highest sum, over the groups, of their best term's weight. Prominence adds a little.

        A term is an index term of a name, a category key, or `WHOLE_NAME` and one of `terms.keys_of`.
        """
        frequency = self.frequency
        groups = [{term: weight for term, weight in group.items() if frequency(term)} for group in groups]
        if not (terms := leading(groups)):
            return []
        filters = self._filters(Wanted(kinds=kinds), box)
        # Scoring every record that has a common word would take time in proportion to the region.
        terms = [term for term in terms if frequency(term) <= _MOST_SCORED] or terms
        if len(terms) < sum(map(len, groups)):
            filters.append(_any([_term(*_field_of(term)) for term in terms]))
        query = _any([_best_of(tuple(group.items())) for group in groups if group])
        if filters:
            query = _all([Query.const_score_query(_all(filters), 0), query])
        found = self._searcher.search(query, limit, count=False, weight_by_field=layout.LIFT_FIELD)
        ranks: Any = self._searcher.fast_field_values(layout.RANK_FIELD, [address for _, address in found.hits])
        return self._hits([rank & _NUMBER_MASK for rank in ranks])

    def completing(self, folded: str, box: Box | None, limit: int) -> list[Hit]:
        """The most prominent records whose name starts as a text does, or has its words, the last perhaps cut short."""
        head, _, last = folded.rpartition(" ")
        cut_short, whole = ([_term(layout.TERM_FIELD, term) for term in terms_of(text)] for text in (head, folded))
        abbreviated = (_term(layout.TERM_FIELD, term) for term in short_forms_from(last))
        cut_short.append(_any([_prefix(layout.TERM_FIELD, last), *abbreviated]))
        begun = _any([_all(cut_short), _all(whole), _prefix(layout.KEY_FIELD, folded.replace(" ", ""))])
        return self._hits(self._numbers(_all([begun, *self._filters(Wanted(), box)]), limit))

    @cachedmethod(attrgetter("_centres"), lock=lambda _: _CENTRES_LOCK)
    def centre(self, point: Point, radius_m: float, old: bool) -> Record | None:
        """The centre or the old town of the town at a point."""
        return centre_of(self, point, radius_m, old)

    def _hits(self, numbers: Iterable[int]) -> list[Hit]:
        hits: list[Hit] = []
        for number in numbers:
            row = layout.ROW.unpack_from(self._rows, number * layout.ROW.size)
            lat, lng, radius_m, prominence, fame, length = row[:6]
            if self.enrich and len(hits) < _MOST_ENRICHED:
                record = self.load(number)
                prominence, fame = record.prominence, record.fame
            hits.append(Hit(Point(lat, lng), radius_m, prominence, length, partial(self.load, number), number, fame))
        return hits

    def by_id(self, place_id: PlaceId) -> Record | None:
        """The record of an object, even if it has moved. Not for houses, which are stored inside their streets."""
        numbers = self._numbers(_term(layout.TAG_FIELD, layout.identity_tag(place_id)), 1)
        return self.load(numbers[0]) if numbers else None

    def _fitting(self, wanted: Wanted, box: Box | None, limit: int) -> list[int]:
        return self._numbers(_all(self._filters(wanted, box)), limit)

    def _numbers(self, query: Query, limit: int) -> list[int]:
        found = self._searcher.search(query, limit, count=False, order_by_field=layout.RANK_FIELD)
        return [rank & _NUMBER_MASK for rank, _ in found.hits]

    def _filters(self, wanted: Wanted, box: Box | None) -> list[Query]:
        cells = cells_over(box) if box else ()
        return [*self._clauses(wanted), *([_any_term(layout.CELL_FIELD, cells)] if cells else ())]

    def _clauses(self, wanted: Wanted) -> Iterator[Query]:
        if wanted.keys:
            yield _any([_fuzzy(layout.KEY_FIELD, key, wanted.slips) for key in wanted.keys])
        for term in wanted.terms:
            yield _fuzzy(layout.TERM_FIELD, term, 0 if not wanted.slips or self.frequency(term) else wanted.slips)
        if wanted.categories:
            yield _any_term(layout.TAG_FIELD, frozenset(wanted.categories))
        if wanted.kinds:
            yield _any_term(layout.TAG_FIELD, frozenset(map(layout.kind_tag, wanted.kinds)))
        for attribute in wanted.attributes:
            yield _term(layout.TAG_FIELD, attribute)


def _open_terms(folder: Path) -> tantivy.Searcher:
    """Even to read, tantivy opens a lock file for writing. On a read-only volume it gets a folder of links."""
    if os.access(folder, os.W_OK):
        return _searcher(folder)
    with tempfile.TemporaryDirectory() as links:
        for file in folder.absolute().iterdir():
            if file.suffix != ".lock":
                (Path(links) / file.name).symlink_to(file)
        return _searcher(Path(links))


def _searcher(folder: Path) -> tantivy.Searcher:
    index = tantivy.Index.open(str(folder))
    index.config_reader(reload_policy="manual")
    return index.searcher()


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b"")


@lru_cache(_QUERIES_CACHED)
def _term(field: str, text: str) -> Query:
    return Query.term_query(_SCHEMA, field, text, "basic")


def _fuzzy(field: str, text: str, slips: int) -> Query:
    if slips and len(text) >= _SHORTEST_CORRECTED and not text.isdigit():
        return Query.fuzzy_term_query(_SCHEMA, field, text, slips)
    return _term(field, text)


def _prefix(field: str, text: str) -> Query:
    return Query.fuzzy_term_query(_SCHEMA, field, text, 0, prefix=True)


def _field_of(term: str) -> tuple[str, str]:
    if term.startswith(WHOLE_NAME):
        return layout.KEY_FIELD, term.removeprefix(WHOLE_NAME)
    return layout.TAG_FIELD if "/" in term else layout.TERM_FIELD, term


def _frequency(searcher: tantivy.Searcher, term: str) -> int:
    return searcher.doc_freq(*_field_of(term))


@lru_cache(_QUERIES_CACHED)
def _best_of(weights: tuple[tuple[str, float], ...]) -> Query:
    queries = [Query.const_score_query(_term(*_field_of(term)), weight) for term, weight in weights]
    return queries[0] if len(queries) == 1 else Query.disjunction_max_query(queries)


def _all(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


@lru_cache(_FILTERS_CACHED)
def _any_term(field: str, texts: Collection[str]) -> Query:
    return _any(_term(field, text) for text in texts)
