"""What is known of the common words of the fifteen languages.

scripts/build_ordinary_words.py and scripts/build_glosses.py make the lists.
"""

import struct
from functools import cache, lru_cache
from typing import NamedTuple

import marisa_trie

from thataway.places.language import LANGUAGE_DATA

WORD_LIST = str(LANGUAGE_DATA / "ordinary_words.marisa")
GLOSSES = str(LANGUAGE_DATA / "glosses.marisa")
WORD_ROW = struct.Struct("B??")

_WORDS_CACHED = 50_000


class WordFacts(NamedTuple):
    percent_ordinary: int = 0
    """100 for a dictionary word, 0 for a proper name."""
    is_english: bool = False
    """It is common in English text, if only as a name."""
    is_frequent_abroad: bool = False
    """It is among the few hundred commonest words of another language."""


@cache
def _trie(path: str) -> marisa_trie.BytesTrie:
    return marisa_trie.BytesTrie().mmap(path)


def glosses_of(folded_word: str) -> list[str]:
    """The English words that mean about the same."""
    return [gloss for row in _trie(GLOSSES).get(folded_word, ()) for gloss in row.decode().split()]


@lru_cache(_WORDS_CACHED)
def word_facts(folded_word: str) -> WordFacts:
    rows = _trie(WORD_LIST).get(folded_word)
    return WordFacts(*WORD_ROW.unpack(rows[0])) if rows else WordFacts()
