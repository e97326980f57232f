"""How much each word of a query tells, by how rare it is in the sources."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache, partial

from thataway.places.name_words import kinds_named
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, positions
from thataway.places.source import PlaceSource
from thataway.places.terms import MINOR, STREET_TYPES

MINOR_WEIGHT = 0.1

_TERMS_REMEMBERED = 50_000
# A word is as rare as can be at one record in this many.
_RARE = 10_000
_GENERIC_WEIGHT, _CHARACTER_WEIGHT = 0.4, 0.5


class WordWeights:
    def __init__(self, marks: Annotation, sources: Sequence[PlaceSource]) -> None:
        self.frequency = sources[0].frequency if len(sources) == 1 else cache(partial(_total_frequency, sources))
        self._size = _RARE + sum([source.size for source in sources])
        self._of_terms: dict[str, float] = {}
        self._sums: dict[Mask, float] = {}
        self.unknown = 0
        """The words that no name in the sources has."""
        self.weights = []
        for at, token in enumerate(marks.text.tokens):
            self.unknown |= (not self.frequency(token.term)) << at
            self.weights.append(min(self.weight(token.term), _GENERIC_WEIGHT if marks.wording >> at & 1 else 1))

    def rarity(self, term: str) -> float:
        return min(1, max(MINOR_WEIGHT, math.log(self._size / (1 + self.frequency(term)), _RARE)))

    def weight(self, term: str) -> float:
        if (weight := self._of_terms.get(term)) is None:
            weight = self._of_terms[term] = min(self.rarity(term), _most_weight(term))
        return weight

    def weigh(self, mask: Mask) -> float:
        if (weight := self._sums.get(mask)) is None:
            weight = self._sums[mask] = sum(map(self.weights.__getitem__, positions(mask)))
        return weight

    def rarest(self, mask: Mask) -> float:
        return max(map(self.weights.__getitem__, positions(mask))) if mask else 0


def _total_frequency(sources: Sequence[PlaceSource], term: str) -> int:
    return sum([source.frequency(term) for source in sources])


@lru_cache(_TERMS_REMEMBERED)
def _most_weight(term: str) -> float:
    """Some words say little, however rare they are in one region."""
    if term in MINOR:
        return MINOR_WEIGHT
    if term in STREET_TYPES or kinds_named(term):
        return _GENERIC_WEIGHT
    return 1 if term.isascii() else min(1, _CHARACTER_WEIGHT * len(term))
