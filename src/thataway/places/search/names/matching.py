"""Finds the name of a record that best fits the words of a query."""

import weakref
from collections.abc import Sequence
from functools import cached_property, lru_cache

from thataway.core.ids import PlaceId
from thataway.places.folding import fold
from thataway.places.name_words import name_terms
from thataway.places.record import Record
from thataway.places.search.names.alignment import Aligner
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.names.rarity import WordWeights
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, hull, positions
from thataway.places.source import PlaceSource
from thataway.places.terms import keys_of

_NAMES_REMEMBERED = 50_000


class Matcher(WordWeights):
    """For one query, and the sources that say how rare its words are."""

    def __init__(self, marks: Annotation, sources: Sequence[PlaceSource], subject: Mask) -> None:
        """`subject` are the words that may all be one name."""
        super().__init__(marks, sources)
        self._marks, self._subject = marks, subject
        self._matches: dict[PlaceId, NameMatch] = {}
        self._words_in: dict[str, Mask] = {}

    @cached_property
    def aligner(self) -> Aligner:
        # A cycle would keep the files of a removed region mapped until the next collection.
        return Aligner(self._marks, weakref.proxy(self), self._subject)

    def match(self, record: Record, allowed: Mask) -> NameMatch:
        """The name that best fits some of the `allowed` words. Its mask is empty if none does."""
        whole = self._matches.get(record.id)
        if whole is None or whole.record.names != record.names:
            whole = self._matches[record.id] = self._match(record, self._marks.text.all)
        return self._match(record, allowed) if whole.other_names & ~allowed else whole

    def _match(self, record: Record, allowed: Mask) -> NameMatch:
        best, most, taken, stretches, is_settled = NameMatch(record), 0.0, 0, self._marks.stretches, False
        for name, name_weight in record.names:
            key, other_key = _keys(name)
            exact = stretches.get(key) or stretches.get(other_key)
            if exact and not exact & ~allowed:
                found: NameMatch | None = NameMatch(record, exact, name, name_weight, self.weigh(exact), 1, 1, 0, True)
            else:
                # A translation that only adds the town's name must not displace the very name that was typed.
                found = None if is_settled else self.aligner.align(name, name_weight, allowed, best, taken)
            if found:
                taken |= found.mask
                if found.worth > most:
                    best, most = found, found.worth
                    is_settled = best.is_exact and bool(self._subject) and not hull(self._subject) & ~best.mask
        best.other_names = taken
        return best

    def words_in(self, written: str) -> Mask:
        """The tokens that a text holds letter for letter."""
        if (mask := self._words_in.get(written)) is None:
            terms, tokens = _terms_in(written), self._marks.text.tokens
            mask = sum([1 << at for at in positions(self._marks.nameable) if tokens[at].term in terms])
            self._words_in[written] = mask
        return mask


@lru_cache(_NAMES_REMEMBERED)
def _keys(name: str) -> tuple[str, str]:
    written = name.replace(" ", "")
    return written, next(iter(keys_of(name) - {written}), written)


@lru_cache(_NAMES_REMEMBERED)
def _terms_in(written: str) -> Sequence[str]:
    return name_terms(fold(written))
