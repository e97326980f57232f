"""A source that holds a few records in memory."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from thataway.core.geo import Box, Point
from thataway.core.place import Kind
from thataway.places.name_words import index_terms
from thataway.places.record import Record
from thataway.places.source import WHOLE_NAME, Hit, Wanted, leading
from thataway.places.terms import keys_of, terms_of


class _Indexed(NamedTuple):
    record: Record
    terms: frozenset[str]
    """Those of its names, its whole names, and its category keys."""
    hit: Hit


class InMemorySource:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        ordered = sorted(records, key=lambda record: -record.prominence)
        self._indexed = [_indexed(record, number) for number, record in enumerate(ordered)]
        self.size = len(ordered)
        self.frequency = Counter(term for one in self._indexed for term in one.terms).__getitem__

    def find(self, wanted: Wanted, box: Box | None, limit: int) -> Sequence[Hit]:
        return [
            one.hit
            for one in self._inside(box, wanted.kinds)
            if (not wanted.categories or not one.terms.isdisjoint(wanted.categories))
            and one.terms.issuperset(wanted.attributes)
            and (not wanted.keys or any(is_among(WHOLE_NAME + key, one.terms, wanted.slips) for key in wanted.keys))
            and all(is_among(term, one.terms, wanted.slips) for term in wanted.terms)
        ][:limit]

    def locate(self, wanted: Wanted, box: Box, limit: int) -> tuple[Sequence[int], NDArray[np.float64]]:
        hits = self.find(wanted, box, limit)
        return [hit.number for hit in hits], np.array([hit.point for hit in hits]).reshape(-1, 2)

    def load(self, number: int) -> Record:
        return self._indexed[number].record

    def best(
        self, groups: Sequence[Mapping[str, float]], box: Box | None, limit: int, kinds: Collection[Kind] = ()
    ) -> Sequence[Hit]:
        def score(one: _Indexed) -> float:
            return sum(max((group[term] for term in one.terms.intersection(group)), default=0) for group in groups)

        terms = leading(groups)
        found = (one for one in self._inside(box, kinds) if not one.terms.isdisjoint(terms))
        return [one.hit for one in sorted(found, key=score, reverse=True)[:limit]]

    def centre(self, point: Point, radius_m: float, old: bool) -> None:
        """A few records do not show where that is."""

    def _inside(self, box: Box | None, kinds: Collection[Kind]) -> list[_Indexed]:
        fitting = (one for one in self._indexed if not kinds or one.record.kind in kinds)
        return [one for one in fitting if box is None or box.holds(one.record.point)]


def is_among(word: str, words: Collection[str], slips: int) -> bool:
    return word in words or (slips > 0 and any(OSA.distance(word, one, score_cutoff=slips) <= slips for one in words))


def _indexed(record: Record, number: int) -> _Indexed:
    names = [name for name, _ in record.names]
    terms = {term for name in names for term in (*index_terms(name), *(WHOLE_NAME + key for key in keys_of(name)))}
    length = len(terms_of(names[0])) if names else 0
    hit = Hit(record.point, record.radius_m, record.prominence, length, lambda: record, number, record.fame)
    return _Indexed(record, frozenset(terms.union(record.categories)), hit)
