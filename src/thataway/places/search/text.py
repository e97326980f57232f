"""A query as a row of tokens that can be cut anywhere, and the known phrases among them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, Self

from thataway.places.folding import UNSPACED_RUN, fold
from thataway.places.language import load_table
from thataway.places.terms import is_plural, words_of
from thataway.places.vocabulary.meanings import Asked, DistanceLimit, Phrase, Role
from thataway.places.vocabulary.wording import Wording, read_wording

type Span = tuple[int, int]

COMMA, AMPERSAND, NO_GAP, SPACE = ", ", " & ", "", " "

_ASKS_FOR_ANY = frozenset(load_table("addresses")["asks_for_any"].split())
_PIECES_REMEMBERED = 20_000
_PIECES = re.compile(r"([,;\n，、；،()（）]| [-–—|] )|([&/@])|([^\s,;，、；،()（）&/@-]+)")


class Token(NamedTuple):
    """A folded word, or one character of a script that has no spaces."""

    word: str
    typed: str
    gap: str
    """What parts it from the token before."""

    @property
    def is_character(self) -> bool:
        return not self.word.isascii()


@lru_cache(_PIECES_REMEMBERED)
def _tokens_of(piece: str, gap: str) -> Sequence[Token]:
    tokens = []
    words = words_of(fold(piece))
    for word in words:
        if word.isascii() or not UNSPACED_RUN.match(word):
            tokens.append(Token(word, piece if len(words) == 1 else word, gap))
        else:
            tokens += [Token(sign, sign, NO_GAP if at else gap) for at, sign in enumerate(word)]
        gap = SPACE
    return tuple(tokens)


class Text:
    def __init__(self, tokens: Sequence[Token], language: str) -> None:
        self.tokens = tokens
        self.language = language

    @classmethod
    def read(cls, typed: str, language: str = "") -> Self:
        tokens: list[Token] = []
        gap = SPACE
        for comma, ampersand, piece in _PIECES.findall(typed):
            if not piece:
                gap = COMMA if comma else AMPERSAND if gap == SPACE and ampersand else gap
                continue
            if found := _tokens_of(piece, gap):
                tokens += found
                gap = SPACE
        return cls(tokens, language)

    def __len__(self) -> int:
        return len(self.tokens)

    def __str__(self) -> str:
        """Much as it was typed: capitals and commas tell the gazetteer what is a code and what is set off."""
        return "".join([token.gap + token.typed for token in self.tokens]).lstrip(",& ")

    def part(self, start: int, end: int | None = None) -> "Text":
        end = len(self.tokens) if end is None else end
        if start == 0 and end >= len(self.tokens):
            return self
        part = Text(self.tokens[start:end], self.language)
        # Looking phrases up again is needless where the cut falls between them.
        if "wording" in vars(self) and isinstance(self._starts, range) and not self.wording.cuts:
            kept = [phrase for phrase in self.phrases if phrase.start < end and phrase.end > start]
            if all(start <= phrase.start and phrase.end <= end for phrase in kept):
                moved = [one._replace(start=one.start - start, end=one.end - start) for one in kept] if start else kept
                part.wording = Wording(self.wording.words[start:end], tuple(moved))
        return part

    def without(self, start: int, end: int) -> "Text":
        if end >= len(self.tokens):
            return self.part(0, start)
        return Text([*self.tokens[:start], *self.tokens[end:]], self.language) if start else self.part(end)

    def folded(self, start: int = 0, end: int | None = None) -> str:
        return "".join([f" {word}" if gap else word for word, _, gap in self.tokens[start:end]]).lstrip()

    def glued(self, start: int = 0, end: int | None = None) -> str:
        return "".join([token.word for token in self.tokens[start:end]])

    def commas(self) -> list[int]:
        return [at for at, token in enumerate(self.tokens) if at and token.gap == COMMA]

    @cached_property
    def wording(self) -> Wording:
        return read_wording(self.folded().split(), self.language)

    @cached_property
    def _starts(self) -> Sequence[int]:
        """The token at which each word of the wording starts, and then the end."""
        words = self.wording.words
        if len(words) == len(self):
            return range(len(words) + 1)
        return [0, *accumulate(len(word) if UNSPACED_RUN.match(word) else 1 for word in words)]

    @cached_property
    def phrases(self) -> Sequence[Phrase]:
        """The wording's phrases, counted in tokens."""
        starts, phrases = self._starts, self.wording.phrases
        if isinstance(starts, range):
            return phrases
        return [phrase._replace(start=starts[phrase.start], end=starts[phrase.end]) for phrase in phrases]

    def phrases_of(self, *roles: Role) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.role in roles]

    @property
    def limit(self) -> DistanceLimit | None:
        return next((phrase.meaning for phrase in self.phrases if isinstance(phrase.meaning, DistanceLimit)), None)

    @property
    def asks_for_many(self) -> bool:
        """Whether its last kind of place is in the plural. The "hours" of "park hours" says nothing of that."""
        ends = [kind.end for kind in self.phrases_of(Role.CATEGORY)] or [len(self)]
        return is_plural(self.tokens[ends[-1] - 1].word)

    def kind_at(self, at: int) -> Phrase | None:
        """The kind of place that runs on from the token before."""
        found = next((phrase for phrase in self.phrases if phrase.start == at and phrase.role is Role.CATEGORY), None)
        return found if found and self.tokens[at].gap != COMMA else None

    @cached_property
    def name_spans(self) -> list[Span]:
        """Where a name may lie: all of it, then less and less as question wording is peeled off."""
        starts = self._starts
        return [(starts[first], starts[last]) for first, last in self.wording.name_spans(0, len(starts) - 1)]

    @cached_property
    def category(self) -> Asked | None:
        """What it asks, if it asks for a kind of place and holds nothing else."""
        return self.wording.as_category(0, len(self.wording.words)) if self.phrases else None

    @property
    def is_typed_as_a_name(self) -> bool:
        """ "Great Hall" and "Public Theater" have the capitals of a name, though each word is everyday wording."""
        kinds, words = self.phrases_of(Role.CATEGORY), [token.typed for token in self.tokens]
        is_qualified = (
            len(kinds) == 1 and kinds[0].start == 1 and self.phrases[0].role in (Role.FILLER, Role.WISH, Role.HERE)
        )
        return (
            is_qualified
            and all(map(str.istitle, words))
            and not is_plural(self.tokens[-1].word)
            and self.tokens[0].word not in _ASKS_FOR_ANY
        )

    @property
    def wider_category(self) -> Asked | None:
        """The plain kind in "jazz bars" or "hotel with a gym". "Zephyr Gardens" and "joes burgers" are names."""
        is_a_name = any(
            self.tokens[kind.start].typed.istitle() for kind in self.phrases_of(Role.CATEGORY) if kind.start
        )
        is_a_name = is_a_name or any(
            is_plural(self.tokens[kind.start - 1].word) for kind in self.phrases_of(Role.CATEGORY) if kind.start
        )
        return None if is_a_name else self.wording.as_wider_category(0, len(self.wording.words))

    def asked_about(self, name: Span) -> Asked:
        return self.wording.asked((bisect_left(self._starts, name[0]), bisect_left(self._starts, name[1])))
