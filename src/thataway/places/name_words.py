"""Matches the words of names across languages, compounds and transliterations.

Besides its own terms, a name is indexed under concepts ("~museum"), glosses ("&chess"), sound keys ("%kirov") and
stems ("^helsi").
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import orjson
from rapidfuzz.distance import Prefix

from thataway.places.folding import UNSPACED_RUN
from thataway.places.language import LANGUAGE_DATA, load_table
from thataway.places.terms import Terms, word_terms, words_of
from thataway.places.word_list import glosses_of, word_facts

COMPILED = LANGUAGE_DATA / "name_words.json"
"""scripts/build_name_words.py writes it."""
CONCEPT, GLOSS, SOUND, STEM = "~", "&", "%", "^"
TRANSLATED, SOUNDS_ALIKE, COGNATE, GLOSSED, PART_OF_COMPOUND = 0.9, 0.85, 0.7, 0.65, 0.6

_WORDS_CACHED, _NAMES_CACHED, _PAIRS_CACHED = 100_000, 20_000, 100_000
_LONGEST_ENDING = 4
# A stem this long is unmistakable, and may take a longer ending: "президент-ского".
_LONG_STEM, _LONGEST_ENDING_OF_A_LONG_STEM = 7, 6
_SHORTEST_STEM = 3
_SHORTEST_PART = 3
_SHORTEST_UNKNOWN_PART = 4
_LONGEST_COMPOUND, _LONGEST_UNSPACED = 40, 16
_SHORTEST_SOUND = 4
_SHORTEST_COGNATE = 6
_COGNATE_SHARE = 0.7
_DOUBTFUL = 0.5

_SOUNDS = load_table("terms")["sounds"]
_RESPELLINGS: dict[str, str] = _SOUNDS["respellings"]
_RESPELT = re.compile("|".join(sorted(_RESPELLINGS, key=len, reverse=True)))
_DOUBLED = re.compile(r"(.)\1+")
_INFLECTED = re.compile(rf"(.{{{_SHORTEST_SOUND},}}?)(?:{'|'.join(_SOUNDS['endings'].split())}){{0,2}}")


class _Dictionary:
    """The contents of data/name_words.txt. Each value lists concepts, or kinds of place, with spaces between."""

    def __init__(self) -> None:
        stored = orjson.loads(COMPILED.read_bytes())
        self.words: dict[str, str] = stored["words"]
        self.stems: dict[str, str] = stored["stems"]
        self.kinds: dict[str, str] = stored["kinds"]
        self.modifiers = {word + link for word in stored["compounding"] for link in ("", "s", "n")}
        # A term has lost its final "s", and a German adjective adds "er": Frankenberger.
        self.heads = {form for word in stored["compounding"] for form in (word, word.removesuffix("s"), f"{word}er")}

    def cut(self, run: str) -> Iterator[str]:
        """An unspaced run as its longest known words from the left, and else as single characters."""
        while run:
            sizes = range(min(len(run), _LONGEST_UNSPACED), 1, -1)
            size = next((size for size in sizes if run[:size] in self.words), 1)
            yield run[:size]
            run = run[size:]


@cache
def _dictionary() -> _Dictionary:
    return _Dictionary()


@lru_cache(_WORDS_CACHED)
def concepts_of(term: str) -> frozenset[str]:
    known = _dictionary()
    if term in known.words:
        return frozenset(f"{known.words[term]} {known.stems.get(term, '')}".split())
    # A term has lost its final "s", which a stem may need: "frances-".
    shortest = min(len(term) - _LONGEST_ENDING, max(_LONG_STEM, len(term) - _LONGEST_ENDING_OF_A_LONG_STEM))
    stems = (f"{term}s"[:size] for size in range(len(term) + 1, max(_SHORTEST_STEM, shortest) - 1, -1))
    return next((frozenset(known.stems[stem].split()) for stem in stems if stem in known.stems), frozenset())


@lru_cache(_WORDS_CACHED)
def _glosses(term: str) -> frozenset[str]:
    """For a word that the dictionary lacks: what a language model takes it to mean."""
    glosses = () if concepts_of(term) else glosses_of(term) or glosses_of(f"{term}s")
    return frozenset(GLOSS + gloss for gloss in glosses)


@lru_cache(_WORDS_CACHED)
def kinds_named(term: str) -> frozenset[str]:
    """The index keys of the kinds of place that a word stands for."""
    kinds = frozenset().union(*(_dictionary().kinds[concept].split() for concept in concepts_of(term)))
    # "Dom" is a cathedral, or any house. The exact meaning would be lost among all buildings.
    return frozenset(kind for kind in kinds if "/" in kind) or kinds


def _listed_ordinariness(term: str) -> float:
    return (word_facts(term).percent_ordinary or word_facts(f"{term}s").percent_ordinary) / 100


@lru_cache(_WORDS_CACHED)
def ordinariness(word: str) -> float:
    """1 for a dictionary word of one of the languages, 0 for a proper name or an unknown word, 0.5 for either."""
    if listed := _listed_ordinariness(word):
        return listed
    # Names are made of ordinary parts too.
    return min(_DOUBTFUL if concepts_of(part) or _listed_ordinariness(part) else 0 for part in compound_parts(word))


@lru_cache(_WORDS_CACHED)
def sound_key(term: str) -> str:
    """A spelling that transliterations and inflections of one word share. Empty for short words and numbers."""
    if len(term) < _SHORTEST_SOUND or not (term.isascii() and term.isalpha()):
        return ""
    plain = _DOUBLED.sub(r"\1", _RESPELT.sub(lambda found: _RESPELLINGS[found[0]], term))
    stem = _INFLECTED.fullmatch(plain)
    return SOUND + (stem[1] if stem else plain)


@lru_cache(_WORDS_CACHED)
def compound_parts(term: str) -> Terms:
    """The parts of a German, Dutch or Nordic compound, such as kaiser and dom. Any other word is its only part."""
    known = _dictionary()
    if len(term) > _LONGEST_COMPOUND or not term.isascii() or term in known.words:
        return (term,)
    splits = []
    for at in range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1):
        first, last = term[:at], term[at:]
        has_modifier, has_head = first in known.modifiers, last in known.heads
        if not (has_modifier or has_head):
            continue
        # "Director" and "capital" only look as if they ended in "Tor" and "Tal".
        is_telling = at >= _SHORTEST_UNKNOWN_PART and (len(last) > _SHORTEST_PART or not _listed_ordinariness(term))
        if (has_head and (has_modifier or is_telling)) or (
            has_modifier and min(at, len(last)) >= _SHORTEST_UNKNOWN_PART
        ):
            splits.append((has_head * len(last) + has_modifier * at, at))
    if not splits:
        return (term,)
    _, at = max(splits)
    return tuple([part for half in (term[:at], term[at:]) for one in word_terms(half) for part in compound_parts(one)])


@lru_cache(_NAMES_CACHED)
def name_terms(folded: str) -> Terms:
    """As `terms_of`, but compounds are split, and known words of unspaced scripts stay whole."""
    return tuple([term for word in words_of(folded) for term in _word_parts(word)])


@lru_cache(_WORDS_CACHED)
def _word_parts(word: str) -> Sequence[str]:
    if UNSPACED_RUN.match(word):
        return list(_dictionary().cut(word))
    return [part for term in word_terms(word) for part in compound_parts(term)]


@lru_cache(_WORDS_CACHED)
def variants(term: str) -> tuple[tuple[str, float], ...]:
    """The other index terms under which a query's term may be found, each with its weight."""
    found = dict.fromkeys(sorted(concepts_of(term)), TRANSLATED) | dict.fromkeys(sorted(_glosses(term)), GLOSSED)
    if sound := sound_key(term):
        found[sound] = SOUNDS_ALIKE
        if len(sound) > _SHORTEST_COGNATE:
            found[STEM + sound[len(SOUND) : _SHORTEST_COGNATE]] = COGNATE
    if len(parts := compound_parts(term)) > 1:
        found |= dict.fromkeys(parts, PART_OF_COMPOUND)
    return tuple(found.items())


def index_terms(folded: str) -> frozenset[str]:
    """Every term under which a name is indexed."""
    return frozenset().union(*map(_word_index_terms, words_of(folded)))


@lru_cache(_WORDS_CACHED)
def _word_index_terms(word: str) -> frozenset[str]:
    terms = {*word_terms(word), *_word_parts(word)}
    return frozenset(terms.union(variant for term in terms for variant, _ in variants(term)))


@lru_cache(_PAIRS_CACHED)
def likeness(term: str, other: str) -> float:
    """From 0 to 1: how surely two terms are the same word. Typos are not considered."""
    if term == other:
        return 1.0
    if not concepts_of(term).isdisjoint(concepts_of(other)):
        return TRANSLATED
    if not (sound := sound_key(term)) or not (other_sound := sound_key(other)):
        return 0.0
    if sound == other_sound:
        return SOUNDS_ALIKE
    shared = Prefix.similarity(sound, other_sound) - len(SOUND)
    if shared >= _SHORTEST_COGNATE and shared >= _COGNATE_SHARE * (max(len(sound), len(other_sound)) - len(SOUND)):
        return COGNATE
    if not _glosses(term).isdisjoint(_glosses(other)):
        return GLOSSED
    return PART_OF_COMPOUND if term in compound_parts(other) or other in compound_parts(term) else 0.0
