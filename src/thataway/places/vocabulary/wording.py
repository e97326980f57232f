"""Finds the known phrases in a query, and combines their meanings."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from thataway.places.vocabulary.categories import CUISINE
from thataway.places.vocabulary.lexicon import lexicon
from thataway.places.vocabulary.matching import cut_run, find_phrases
from thataway.places.vocabulary.meanings import NOW, Asked, Attribute, Fact, OpeningTime, Phrase, Wish
from thataway.places.vocabulary.tables import language_chain
from thataway.places.vocabulary.times import merged
from thataway.places.vocabulary.weights import groups


class Wording(NamedTuple):
    words: tuple[str, ...]
    """The query's words, with unspaced runs cut around the phrases in them."""
    phrases: tuple[Phrase, ...]
    """In order, and not overlapping. Any of them may as well be part of a name."""


def read_wording(words: Sequence[str], language: str = "", typed: str = "") -> Wording:
    """Finds the phrases among folded words. Every language is understood; `language` settles what is ambiguous.

    `typed` is the text before folding, which tells "1/4" from "1.4".
    """
    known = lexicon()
    pieces = [piece for word in words for piece in ([word] if word.isascii() else cut_run(word, known))]
    base_language = language_chain(language)[0].partition("-")[0] if language else ""
    return Wording(tuple(pieces), tuple(find_phrases(pieces, known, base_language, typed)))


def narrowed(first: frozenset[str], second: frozenset[str]) -> frozenset[str] | None:
    """The one meaning of two categories side by side: "sushi restaurant", "restaurant for dinner", "shoe store"."""
    if common := first & second:
        return common
    for narrow, wide in ((first, second), (second, first)):
        is_dish = any(key.startswith(CUISINE) for key in narrow)
        if is_dish and not wide.isdisjoint(groups()["serves_dishes"]):
            return narrow
        if within := frozenset(key for key in narrow if key.startswith(tuple(f"{parent}/" for parent in wide))):
            return within
    if all(key.startswith(CUISINE) for key in first | second):
        return min(first, second, key=len)
    return None


def gathered(phrases: Iterable[Phrase], keys: frozenset[str] = frozenset()) -> Asked:
    """The filters, facts and wishes that some phrases ask for."""
    meanings = list(dict.fromkeys(phrase.meaning for phrase in phrases))
    times = [meaning for meaning in meanings if isinstance(meaning, OpeningTime)]
    return Asked(
        keys,
        tuple(meaning for meaning in meanings if isinstance(meaning, Attribute)),
        reduce(merged, times) if times else NOW if Fact.OPEN in meanings else None,
        tuple(meaning for meaning in meanings if isinstance(meaning, Fact)),
        tuple(meaning for meaning in meanings if isinstance(meaning, Wish)),
        ", ".join(meaning for meaning in meanings if type(meaning) is str),
    )
