"""Tells a slip of the fingers from a different name. Digits are never corrected."""

from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import OSA

from thataway.places.gazetteer.wording import is_other_alphabet
from thataway.places.search.subject import Subject
from thataway.places.source import PlaceSource
from thataway.places.terms import MINOR, STREET_TYPES, Terms, terms_of, word_terms

_SHORTEST_WORD = 4
_SHORTEST_ALONE = 5
# Below this length, one changed letter usually gives another real name: Marx and Mars, Tango and Mango.
_SHORTEST_WITH_A_WRONG_LETTER = 6
_SHORTEST_WITH_TWO_SLIPS = 10
_SHORTEST_ROMANISED_WITH_TWO_SLIPS = 6
_MOST_CORRECTED = 2
# With this many other terms right, even a real word is taken for a slip.
_AMPLE_SUPPORT = 2
# That "Hotel" or "Street" is right says little.
_GENERIC_SUPPORT = 0.4


class Speller:
    def __init__(self, sources: Sequence[PlaceSource], subject: Subject) -> None:
        self._sources = sources
        self._generic = STREET_TYPES.union(*(word.terms for word in subject.kind_words))
        # One letter of another alphabet may be several once folded.
        romanised = any(map(is_other_alphabet, subject.typed))
        self._two_slips_from = _SHORTEST_ROMANISED_WITH_TWO_SLIPS if romanised else _SHORTEST_WITH_TWO_SLIPS

    def is_known(self, term: str) -> bool:
        return any(source.knows(term) for source in self._sources)

    def slips_allowed(self, word: str) -> int:
        return 2 if len(word) >= self._two_slips_from else 1

    def corrections(self, typos: Sequence[str], name: str, right: Sequence[str]) -> list[Terms]:
        """For each typo that stands for a word of a name, that word's terms. `right` are the terms typed correctly."""
        words = {word: word_terms(word) for word in name.split()}
        words |= {term: (term,) for terms in words.values() for term in terms}
        found = (
            next((word for word in words if self._is_slip(typo, word, self._support(right))), None) for typo in typos
        )
        return [words[word] for word in found if word] if len(typos) <= _MOST_CORRECTED else []

    def is_slip_of_name(self, typed: str, name: str) -> bool:
        """Compares whole words, for a slip that changes how a word is cut into terms: "Hauptstrase"."""
        words, meant = typed.split(), name.split()
        differing = [(word, other) for word, other in zip(words, meant, strict=False) if word != other]
        if len(words) == len(meant) and len(differing) == 1:
            return self._is_slip(
                *differing[0], self._support(terms_of(" ".join(word for word in words if word in meant)))
            )
        return len(words) != len(meant) and self._is_slip("".join(words), "".join(meant), 0, most=1)

    def _support(self, right: Sequence[str]) -> float:
        return sum(_GENERIC_SUPPORT if term in self._generic or term in MINOR else 1 for term in right)

    def _is_slip(self, typed: str, meant: str, support: float, most: int = 2) -> bool:
        length = max(len(typed), len(meant))
        most = min(most, self.slips_allowed(meant))
        if (
            length < (_SHORTEST_WORD if support else _SHORTEST_ALONE)
            or OSA.distance(typed, meant, score_cutoff=most) > most
        ):
            return False
        if [sign for sign in typed if sign.isdigit()] != [sign for sign in meant if sign.isdigit()]:
            return False
        if support >= _AMPLE_SUPPORT or _is_swap_or_double(typed, meant):
            return True
        if all(map(self.is_known, word_terms(typed))):
            return False
        is_wrong_letter = len(typed) == len(meant)
        return not is_wrong_letter or length + support >= _SHORTEST_WITH_A_WRONG_LETTER


def _is_swap_or_double(typed: str, meant: str) -> bool:
    return sorted(typed) == sorted(meant) or _undoubled(typed) == _undoubled(meant)


def _undoubled(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word)]
