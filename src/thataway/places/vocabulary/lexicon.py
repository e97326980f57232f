"""Every known phrase, folded, with its meanings: our own wording files, then the names of the iD presets."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import marisa_trie

from thataway.core.languages import ENGLISH
from thataway.places.folding import spellings
from thataway.places.vocabulary.meanings import Attribute, Fact, Role, Wish
from thataway.places.vocabulary.tables import DATA, expanded, read_entries
from thataway.places.vocabulary.weights import groups

_TIME, _AMOUNT = "time ", "amount "
_CLOSED, _UNCHECKED = "closed", "unchecked"
_PHRASES_KEPT = 8192
_NAMED: Mapping[str, tuple[Role, type[Attribute | Fact | Wish]]] = {
    "has": (Role.ATTRIBUTE, Attribute),
    "ask": (Role.FACT, Fact),
    "wish": (Role.WISH, Wish),
}


class Sense(NamedTuple):
    role: Role
    meaning: frozenset[str] | Attribute | Fact | Wish | str | None
    is_everyday: bool
    """It comes from our own wording files, and not from a preset's name."""


class Lexicon:
    def __init__(self) -> None:
        self._own: dict[str, dict[str, str]] = {}
        self.times: dict[str, str] = {}
        """Words for days and times. They mean something only together, so `times` reads them."""
        self.closed_words: set[str] = set()
        self.amounts: dict[str, list[str]] = {}
        """The words for each part of an amount such as "within 5 minutes' walk of"."""
        for language, name, phrase in own_wording():
            if name.startswith(_TIME):
                self.times.setdefault(phrase, name.removeprefix(_TIME))
            elif name.startswith(_AMOUNT):
                self.amounts.setdefault(name.removeprefix(_AMOUNT), []).append(phrase)
            elif name == _CLOSED:
                self.closed_words.add(phrase)
            else:
                self._own.setdefault(phrase, {}).setdefault(language, name)
        self.time_starts = frozenset(phrase.partition(" ")[0] for phrase in self.times)
        self._everyday = marisa_trie.Trie([*self._own, *self.times])
        self._presets = marisa_trie.BytesTrie().mmap(str(DATA / "presets" / "phrases.marisa"))

    def beginning(self, text: str) -> list[str]:
        """The phrases and time words with which a text begins, longest first."""
        return sorted(self._everyday.prefixes(text) + self._presets.prefixes(text), key=len, reverse=True)

    @lru_cache(_PHRASES_KEPT)  # noqa: B019 - there is one lexicon
    def runs_on(self, word: str) -> bool:
        """Whether any phrase of several words begins with this one."""
        return any(next(trie.iterkeys(f"{word} "), None) for trie in (self._everyday, self._presets))

    def is_everyday(self, phrase: str) -> bool:
        return phrase in self._own or phrase in self.times

    @lru_cache(_PHRASES_KEPT)  # noqa: B019 - there is one lexicon
    def senses(self, phrase: str) -> Mapping[str, Sense]:
        """What a phrase means in each language that has it, likeliest first."""
        senses = {language: self._own_sense(name, phrase) for language, name in self._own.get(phrase, {}).items()}
        rows = [row.split() for rows in self._presets.get(phrase, []) for row in rows.decode().split(";")]
        meanings = [keys for _, *keys in rows]
        # A word that many languages share keeps its everyday meaning in all of them.
        shared = senses.get(ENGLISH)
        for language, *keys in sorted(rows, key=lambda row: -meanings.count(row[1:])):
            agrees = (
                shared is not None and isinstance(shared.meaning, frozenset) and not shared.meaning.isdisjoint(keys)
            )
            senses.setdefault(language, shared if shared and agrees else Sense(Role.CATEGORY, frozenset(keys), False))
        return senses

    def _own_sense(self, name: str, phrase: str) -> Sense:
        kind, _, value = name.partition(" ")
        if kind in _NAMED:
            role, meaning = _NAMED[kind]
            return Sense(role, meaning(value), True)
        if name == _UNCHECKED:
            return Sense(Role.UNCHECKED, phrase, True)
        if name.isupper():
            return Sense(Role[name], None, True)
        return Sense(Role.CATEGORY, groups().get(name) or frozenset({name}), True)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def own_wording() -> Iterator[tuple[str, str, str]]:
    """Language, meaning and folded phrase. English comes first, and so wins where languages differ."""
    for file in sorted((DATA / "wording").iterdir(), key=lambda file: (file.name != f"{ENGLISH}.txt", file.name)):
        language = file.name.removesuffix(".txt")
        for name, patterns in read_entries(file):
            for pattern in patterns.split(", "):
                for text in expanded(pattern):
                    for phrase in spellings(text):
                        yield language, name, phrase
