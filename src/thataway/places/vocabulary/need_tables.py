"""Finds the words of the tables in data/needs in a query. scripts/build_needs.py compiles the tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import marisa_trie
import orjson

from thataway.core.languages import ENGLISH
from thataway.places.folding import fold
from thataway.places.vocabulary.tables import DATA, read_entries

COMPILED = str(DATA / "needs.marisa")
CLASS = "@"

_WORDS_CACHED = 50_000
SHORTEST_STEM = 4
_SHORTEST_ENGLISH_STEM = 3
_LONGEST_WORD = 40
_COMPOUNDING = ("de", "nl", "fi")
_SHORTEST_HEAD, _SHORTEST_MODIFIER = 5, 4
_ARABIC_ARTICLE = fold("ال")


class Topic(StrEnum):
    DISH = auto()
    CUISINE = auto()
    PRODUCT = auto()
    ERRAND = auto()
    ACTIVITY = auto()
    GUIDE = auto()


class Section(StrEnum):
    """The first letter of each key in the compiled tables."""

    MEANINGS = "m"
    """For each stem, itself and its classes."""
    ENTRIES = "e"
    SPACED = "s"
    """The stems without their language."""
    UNSPACED = "u"


class NeedEntry(NamedTuple):
    stems: tuple[str, ...]
    """What the query must hold: a stem as "language:stem", a class as "@name", or an unspaced word as it is."""
    text: str
    language: str
    kinds: str
    """As the table lists them."""
    topic: Topic
    is_weak: bool
    """The words have other everyday meanings."""


@cache
def endings() -> Mapping[str, Sequence[str]]:
    """Each language's inflections, the longest first."""
    listed = read_entries(DATA / "endings.txt")
    return {language: sorted(set(fold(some).split()), key=len, reverse=True) for language, some in listed}


class NeedTables:
    def __init__(self) -> None:
        self._rows = marisa_trie.BytesTrie().mmap(COMPILED)
        self._languages_of: defaultdict[str, list[str]] = defaultdict(list, {"": list(endings())})
        for language, some in endings().items():
            for ending in some:
                self._languages_of[ending].append(language)
        self._longest_ending = max(map(len, self._languages_of))

    @lru_cache(_WORDS_CACHED)  # noqa: B019 - there is one of these tables
    def entries_under(self, stem: str) -> Sequence[NeedEntry]:
        """The phrases whose longest stem this is."""
        rows = (row for listed in self._rows.get(Section.ENTRIES + stem, ()) for row in orjson.loads(listed))
        return [
            NeedEntry(tuple(stems), text, language, kinds, Topic(topic), is_weak)
            for stems, text, language, kinds, topic, is_weak in rows
        ]

    def _meanings(self, stem: str) -> list[str]:
        return [one for listed in self._rows.get(Section.MEANINGS + stem, ()) for one in listed.decode().split()]

    @lru_cache(_WORDS_CACHED)  # noqa: B019 - there is one of these tables
    def meanings_of(self, word: str) -> tuple[frozenset[str], ...]:
        """The stems and classes of a word, or of each of its two parts if it is an unknown compound."""
        if len(word) > _LONGEST_WORD:
            return ()
        if whole := self._inflected(word) or self._inflected(word.removeprefix(_ARABIC_ARTICLE), ("ar",)):
            return (whole,)
        for at in range(_SHORTEST_MODIFIER - 1, len(word) - _SHORTEST_MODIFIER + 1):
            if head := self._inflected(word[at:], _COMPOUNDING):
                modifier = self._inflected(word[:at], _COMPOUNDING)
                if modifier or (at >= _SHORTEST_MODIFIER and len(word) - at >= _SHORTEST_HEAD):
                    return (modifier, head)
        return ()

    def _inflected(self, word: str, languages: tuple[str, ...] = ()) -> frozenset[str]:
        found: set[str] = set()
        for size in range(max(0, len(word) - self._longest_ending), len(word) + 1):
            if word[size:] not in self._languages_of or Section.SPACED + word[:size] not in self._rows:
                continue
            for language in self._languages_of[word[size:]]:
                shortest = _SHORTEST_ENGLISH_STEM if language == ENGLISH else SHORTEST_STEM
                if size >= min(len(word), shortest) and (not languages or language in languages):
                    found.update(self._meanings(f"{language}:{word[:size]}"))
        return frozenset(found)

    def meanings_in(self, run: str) -> Iterator[tuple[int, int, list[str]]]:
        """The known words in an unspaced run, by their offsets, unless they lie inside a longer one."""
        reached = 0
        for start in range(len(run)):
            word = max(self._rows.prefixes(Section.UNSPACED + run[start : start + _LONGEST_WORD]), key=len, default="")[
                1:
            ]
            if word and start + len(word) > reached:
                reached = start + len(word)
                yield start, reached, self._meanings(word)


@cache
def need_tables() -> NeedTables:
    return NeedTables()
