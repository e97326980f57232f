"""A source that holds a few records in memory."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from thataway.core.geo import Box
from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.source import Hit, Wanted
from thataway.places.terms import keys_of, terms_of


class _Indexed(NamedTuple):
    record: Record
    keys: frozenset[str]
    terms: frozenset[str]

    def meets(self, wanted: Wanted) -> bool:
        record = self.record
        # A street that is known only from its houses is no answer in itself.
        is_a_stub = record.kind is Kind.STREET and not record.id.number
        return (
            (record.kind in wanted.kinds if wanted.kinds else not is_a_stub)
            and (not wanted.categories or any(key in record.categories for key in wanted.categories))
            and all(key in record.categories for key in wanted.attributes)
            and (not wanted.keys or any(is_among(key, self.keys, wanted.slips) for key in wanted.keys))
            and all(is_among(term, self.terms, wanted.slips) for term in wanted.terms)
        )

    def hit(self) -> Hit:
        record = self.record
        name_length = len(terms_of(record.names[0][0])) if record.names else 0
        return Hit(record.point, record.radius_m, record.prominence, name_length, lambda: record)


class InMemorySource:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._indexed = [
            _Indexed(
                record,
                frozenset(key for name, _ in record.names for key in keys_of(name)),
                frozenset(term for name, _ in record.names for term in terms_of(name)),
            )
            for record in sorted(records, key=lambda record: -record.prominence)
        ]

    def find(self, wanted: Wanted, box: Box | None, limit: int) -> Sequence[Hit]:
        inside = (one for one in self._indexed if box is None or box.holds(one.record.point))
        return [one.hit() for one in inside if one.meets(wanted)][:limit]

    def knows(self, term: str) -> bool:
        return any(term in one.terms for one in self._indexed)


def is_among(word: str, words: Collection[str], slips: int) -> bool:
    return word in words or (slips > 0 and any(OSA.distance(word, one, score_cutoff=slips) <= slips for one in words))
