"""Loads the tables in data/needs, and finds their words in a query."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import marisa_trie

from thataway.places.folding import UNSPACED_RUN, fold, spellings
from thataway.places.language import read_lines
from thataway.places.vocabulary.tables import DATA, ENGLISH, expanded, read_entries

CLASS, _WEAK = "@", "?"

_WORDS_CACHED = 50_000
_SHORTEST_STEM = 4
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


def _phrases(name: str) -> Iterator[tuple[str, str, str]]:
    """The heading, the language and the text of each phrase in a file."""
    heading = ""
    for line in read_lines(DATA / "needs" / f"{name}.txt"):
        if line.startswith("= "):
            heading = line.removeprefix("= ")
            continue
        for part in line.split(" | "):
            language, _, patterns = part.partition(" ")
            yield from ((heading, language, text) for pattern in patterns.split(", ") for text in expanded(pattern))


class NeedTables:
    def __init__(self) -> None:
        self._endings = {
            language: sorted(set(fold(endings).split()), key=len, reverse=True)
            for language, endings in read_entries(DATA / "endings.txt")
        }
        self._languages_of: defaultdict[str, list[str]] = defaultdict(list, {"": list(self._endings)})
        for language, endings in self._endings.items():
            for ending in endings:
                self._languages_of[ending].append(language)
        self._meanings: defaultdict[str, set[str]] = defaultdict(set)
        """For each known stem, itself and its classes."""
        self.entries: defaultdict[str, list[NeedEntry]] = defaultdict(list)
        """Each phrase, under its longest stem."""
        for name, language, text in _phrases("classes"):
            for stem in self._table_stems(text.replace(" ", ""), language):
                self._meanings[stem] |= {stem, CLASS + name}
        for topic in Topic:
            for kinds, language, text in _phrases(topic):
                self._add(text, language, kinds, topic)
        self._spaced = marisa_trie.Trie(stem.partition(":")[2] for stem in self._meanings if stem.isascii())
        self._unspaced = marisa_trie.Trie(filter(UNSPACED_RUN.match, self._meanings))

    def _add(self, text: str, language: str, kinds: str, topic: Topic) -> None:
        is_weak, text = text.startswith(_WEAK), text.removeprefix(_WEAK)
        classes = [word for word in text.split() if word.startswith(CLASS)]
        plain = " ".join(word for word in text.split() if word not in classes) if classes else text
        for spelling in spellings(plain) or [""]:
            stems = [self._stem(word, language) for word in spelling.split()]
            for stem in stems:
                self._meanings[stem].add(stem)
            entry = NeedEntry((*stems, *classes), spelling, language, kinds, topic, is_weak)
            self.entries[max(stems or classes, key=len)].append(entry)

    def _table_stems(self, word: str, language: str) -> list[str]:
        return [self._stem(spelling.replace(" ", ""), language) for spelling in spellings(word)]

    def _stem(self, word: str, language: str) -> str:
        if not word.isascii():
            return word
        # In English, "glasses" and "spirits" are not the plurals that they seem to be.
        for ending in self._endings.get(language, ()) if language != ENGLISH else ():
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
                return f"{language}:{word.removesuffix(ending)}"
        return f"{language if language in self._endings else ENGLISH}:{word}"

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
        for size in map(len, self._spaced.prefixes(word)):
            for language in self._languages_of.get(word[size:], ()):
                shortest = _SHORTEST_ENGLISH_STEM if language == ENGLISH else _SHORTEST_STEM
                if size >= min(len(word), shortest) and (not languages or language in languages):
                    found.update(self._meanings.get(f"{language}:{word[:size]}", ()))
        return frozenset(found)

    def meanings_in(self, run: str) -> Iterator[tuple[int, int, set[str]]]:
        """The known words in an unspaced run, by their offsets, unless they lie inside a longer one."""
        reached = 0
        for start in range(len(run)):
            word = max(self._unspaced.prefixes(run[start : start + _LONGEST_WORD]), key=len, default="")
            if word and start + len(word) > reached:
                reached = start + len(word)
                yield start, reached, self._meanings[word]


@cache
def need_tables() -> NeedTables:
    return NeedTables()
