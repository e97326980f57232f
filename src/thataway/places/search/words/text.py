"""A query as a row of tokens. A set of tokens is a `Mask`: an integer with one bit for each."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from thataway.places.folding import fold
from thataway.places.name_words import name_terms
from thataway.places.terms import words_of

type Mask = int

COMMA, AMPERSAND, SPACE, NO_GAP = ",", "&", " ", ""
MOST_TOKENS = 80

_PIECES_REMEMBERED = 20_000
# "Gare d'Ebisu", "Museo dell'Opera".
_ELIDED = re.compile(r"\b(?:[dl]|(?:d[ae]|a|ne|su)ll)['’](?=\w{3})")
_PIECES = re.compile(r"([,;\n，、；،()（）?!？]| [-–—|] )|([&@]|(?<!\b[Cc])/)|([^\s,;，、；،()（）?!？&/@]+)")


class Token(NamedTuple):
    """One term of the query: a word, a part of a compound, or a character of a script that has no spaces."""

    term: str
    word: str
    """The folded word that begins here. Empty for the later parts of a compound."""
    gap: str
    """What parts it from the token before."""
    start: int
    end: int
    """Where it was typed."""


def span(start: int, end: int) -> Mask:
    return (1 << end) - (1 << start) if end > start else 0


def union(masks: Iterable[Mask]) -> Mask:
    united = 0
    for mask in masks:
        united |= mask
    return united


def first(mask: Mask) -> int:
    return (mask & -mask).bit_length() - 1


def hull(mask: Mask) -> Mask:
    """From the first token to the last."""
    return (1 << mask.bit_length()) - (mask & -mask) if mask else 0


@lru_cache(_PIECES_REMEMBERED)
def positions(mask: Mask) -> Sequence[int]:
    return tuple([at for at in range(mask.bit_length()) if mask >> at & 1])


def runs(mask: Mask) -> Iterator[Mask]:
    """Each unbroken stretch."""
    while mask:
        run = mask & ~(mask + (mask & -mask))
        yield run
        mask ^= run


class Text:
    def __init__(self, typed: str, cuts: Sequence[int] = ()) -> None:
        """A token also ends at each character position in `cuts`."""
        self.typed = typed
        elisions = [found.span() for found in _ELIDED.finditer(typed)]
        self.tokens = tokens = list(_tokens(typed, sorted({*cuts, *(end for _, end in elisions)})))[:MOST_TOKENS]
        self.elided = union(self.between(*elision) for elision in elisions)
        self.all = span(0, len(tokens))
        commas = characters = capitalised = acronyms = digits = joined = letters = whole_words = 0
        for at, (term, word, gap, start, end) in enumerate(tokens):
            bit = 1 << at
            commas |= bit * (gap == COMMA)
            joined |= bit * (gap == AMPERSAND)
            characters |= bit * (not term.isascii())
            digits |= bit * (term.isdigit() and not word.isalpha())
            whole_words |= bit * bool(word)
            acronyms |= bit * (len(term) > 1 and typed[start:end].isupper())
            if typed[start].isupper():
                capitalised |= bit
                letters |= bit * (end - start == 1)
        self.commas = commas
        """The tokens that follow one."""
        self.characters, self.capitalised, self.digits, self.whole_words = characters, capitalised, digits, whole_words
        self.initials = (second := joined & letters & letters << 1) | second >> 1
        """As in "V&A"."""
        self.acronyms = acronyms | self.initials
        self.compounds = (later_parts := self.all & ~whole_words) | later_parts >> 1
        self.word_edges = [*positions(whole_words), len(tokens)]
        """The token at which each of `words` starts, and then the end."""
        self.words = [tokens[at].word for at in self.word_edges[:-1]]

    def __len__(self) -> int:
        return len(self.tokens)

    def folded(self, start: int = 0, end: int | None = None) -> str:
        return "".join([f" {word}" if gap else word for _, word, gap, _, _ in self.tokens[start:end]]).lstrip()

    def quote(self, mask: Mask, separator: str = ", ") -> str:
        """Some tokens as they were typed."""
        edges = ((self.tokens[first(run)].start, self.tokens[run.bit_length() - 1].end) for run in runs(mask))
        return separator.join(dict.fromkeys(self.typed[start:end] for start, end in edges))

    def between(self, start: int, end: int) -> Mask:
        """The tokens that were typed between two character positions."""
        return sum(1 << at for at, token in enumerate(self.tokens) if start <= token.start < end)

    def of_words(self, start: int, end: int) -> Mask:
        """The tokens of a slice of `words`."""
        return span(self.word_edges[start], self.word_edges[end])

    def beside(self, mask: Mask) -> Mask:
        """The tokens next to some others, with no comma between."""
        return ((mask << 1) & ~self.commas | (mask & ~self.commas) >> 1) & self.all & ~mask

    def count(self, mask: Mask) -> float:
        """About how many words some tokens make."""
        return (mask & self.whole_words).bit_count() - (mask & self.characters).bit_count() / 2 if mask else 0

    def among(self, words: frozenset[str]) -> Mask:
        return sum(1 << at for at, token in enumerate(self.tokens) if token.word in words)

    def word_starts(self, words: Sequence[str]) -> list[int]:
        """The token in which each word of another cutting of the same letters starts, and then the end."""
        offsets = list(accumulate((len(token.word) for token in self.tokens), initial=0))
        return [bisect_right(offsets, offset) - 1 for offset in accumulate(map(len, words), initial=0)]


def _tokens(typed: str, cuts: Sequence[int]) -> Iterator[Token]:
    gap = SPACE
    for found in _PIECES.finditer(typed):
        if not found[3]:
            gap = COMMA if found[1] else AMPERSAND if gap == SPACE else gap
            continue
        edges = [found.start(), *(cut for cut in cuts if found.start() < cut < found.end()), found.end()]
        for start, end in pairwise(edges):
            for term, word, inner_gap, begins, ends in _piece(typed[start:end]):
                yield Token(term, word, inner_gap and gap, start + begins, start + ends)
                gap = SPACE


@lru_cache(_PIECES_REMEMBERED)
def _piece(typed: str) -> Sequence[Token]:
    tokens, done = [], 0
    words = words_of(fold(typed))
    # Where folding keeps the number of letters, each word can be traced to its own characters.
    has_parts = len(words) > 1 or not all(map(str.isascii, words))
    letters = [at for at, character in enumerate(typed) if fold(character)] if has_parts else []
    is_traceable = has_parts and len(letters) == sum(map(len, words))
    for word in words:
        for at, term in enumerate(name_terms(word)):
            own = term if not word.isascii() else "" if at else word
            done += len(own)
            size = len(own or word)
            start, end = (letters[done - size], letters[done - 1] + 1) if is_traceable else (0, len(typed))
            tokens.append(Token(term, own, NO_GAP if at else SPACE, start, end))
    return tuple(tokens)
