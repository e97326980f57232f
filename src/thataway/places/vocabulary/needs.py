"""Finds needs, dishes, products and activities among a query's words, and the kinds of place that meet them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, islice, product
from typing import NamedTuple

from thataway.core.languages import ENGLISH
from thataway.places.vocabulary.categories import CUISINE
from thataway.places.vocabulary.lexicon import lexicon
from thataway.places.vocabulary.meanings import Role
from thataway.places.vocabulary.need_tables import CLASS, NeedEntry, Topic, need_tables
from thataway.places.vocabulary.weights import Weights, fit, parse_weights, widened, with_fallbacks
from thataway.places.word_list import glosses_of, word_facts

__all__ = ["Need", "Topic", "find_needs", "fit", "sure_needs", "with_fallbacks"]

_ENTRIES_CACHED = 4096
_MOST_WORDS_BETWEEN = 3
_MOST_CHARACTERS_BETWEEN = 6
_MOST_CONTENT_BETWEEN, _LONGEST_SMALL_WORD = 1, 3
_LINKING = frozenset({Role.FILLER, Role.IN, Role.OR})
_MOST_PLACEMENTS = 32
# A place that is known for the very dish goes before one that only has its cuisine.
_SAME_CUISINE = 0.9
_SHORTEST_SURE_FOREIGN_WORD = 6
_DOUBTFUL = 0.6


class Need(NamedTuple):
    """The words from `start` up to `end` ask for these kinds of place."""

    start: int
    end: int
    kinds: Weights
    names: tuple[str, ...]
    """Words that say, in the name of a place, that it meets the need."""
    topic: Topic
    strength: float = 1.0
    """Lower for words that may as well mean something else."""
    words: frozenset[int] = frozenset()
    """The positions of the need's own words. Others may stand between them."""


class _Occurrence(NamedTuple):
    start: int
    end: int
    offset: int = 0
    """Tells apart the parts of one word."""
    is_glossed: bool = False
    """It is only the word's English gloss that is listed."""


def find_needs(words: Sequence[str]) -> list[Need]:
    """From the left. Needs may overlap, but parts of longer ones are left out, and weak ones beside strong ones."""
    occurrences: defaultdict[str, list[_Occurrence]] = defaultdict(list)
    for stem, occurrence in _occurrences(words):
        occurrences[stem].append(occurrence)
    found: defaultdict[frozenset[_Occurrence], list[NeedEntry]] = defaultdict(list)
    for stem in sorted(occurrences):
        for entry in need_tables().entries_under(stem):
            if all(other in occurrences for other in entry.stems):
                for placement in _placements(entry, occurrences, words):
                    if not _is_false_friend(entry, min(placement).start, words, occurrences):
                        found[placement].append(entry)
    if not found:
        return []
    longest = [placement for placement in found if not any(placement < other for other in found)]
    longest = [placement for placement in longest if not _is_weak(placement, found[placement])] or longest
    needs = {need[:2]: need for need in (_need(placement, found[placement], words) for placement in longest)}
    return [need for _, need in sorted(needs.items()) if not any(_narrows(other, need) for other in needs.values())]


def sure_needs(words: Sequence[str]) -> list[Need]:
    """Those of full strength. A gloss gives none, so the many names without a listed word need no search."""
    is_listed = any(not word.isascii() or need_tables().meanings_of(word) for word in words)
    return [need for need in find_needs(words) if need.strength == 1] if is_listed else []


def _is_weak(placement: frozenset[_Occurrence], entries: Sequence[NeedEntry]) -> bool:
    return all(entry.is_weak for entry in entries) or any(one.is_glossed for one in placement)


def _is_false_friend(
    entry: NeedEntry, at: int, words: Sequence[str], occurrences: Mapping[str, Sequence[_Occurrence]]
) -> bool:
    """Whether a lone foreign word is more likely a small word of some language, or English in an English query."""
    word = words[at]
    if len(entry.stems) > 1 or entry.language == ENGLISH or not word.isascii():
        return False
    facts = word_facts(word)
    if word != entry.text or not facts.is_english:
        return word != entry.text and (facts.is_english or facts.is_frequent_abroad)
    others = (
        one.start for stem, found in occurrences.items() if stem.startswith(f"{entry.language}:") for one in found
    )
    return all(word_facts(words[other]).is_english for other in others)


def _narrows(outer: Need, inner: Need) -> bool:
    """As "things to do with kids" does to "things to do". But "buy milk and nails" asks for two things."""
    is_related = outer.topic is inner.topic and (outer.topic is Topic.GUIDE or bool(outer.words & inner.words))
    return outer is not inner and is_related and outer.start <= inner.start <= inner.end <= outer.end


def _occurrences(words: Sequence[str]) -> Iterator[tuple[str, _Occurrence]]:
    tables = need_tables()
    for is_spaced, run in groupby(enumerate(words), lambda numbered: numbered[1].isascii()):
        if is_spaced:
            for at, word in run:
                for part, stems in enumerate(tables.meanings_of(word)):
                    yield from ((stem, _Occurrence(at, at + 1, part)) for stem in stems)
                yield from ((stem, _Occurrence(at, at + 1, is_glossed=True)) for stem in _glossed_stems(word))
        else:
            characters = [(at, character) for at, word in run for character in word]
            for start, end, meanings in tables.meanings_in("".join(character for _, character in characters)):
                occurrence = _Occurrence(characters[start][0], characters[end - 1][0] + 1, start)
                yield from ((stem, occurrence) for stem in meanings)


@lru_cache(_ENTRIES_CACHED)
def _glossed_stems(word: str) -> list[str]:
    """English has by far the most phrases, so a foreign word may stand for an English one."""
    glosses = () if word_facts(word).is_english else glosses_of(word)
    return sorted(
        {
            stem
            for gloss in glosses
            for stems in need_tables().meanings_of(gloss)[:1]
            for stem in stems
            if stem.startswith(f"{ENGLISH}:")
        }
    )


def _placements(
    entry: NeedEntry, occurrences: Mapping[str, Sequence[_Occurrence]], words: Sequence[str]
) -> Iterator[frozenset[_Occurrence]]:
    for choice in islice(product(*(occurrences[stem] for stem in entry.stems)), _MOST_PLACEMENTS):
        start, end = min(one.start for one in choice), max(one.end for one in choice)
        most = _MOST_WORDS_BETWEEN if words[start].isascii() else _MOST_CHARACTERS_BETWEEN
        if end - start - sum(one.end - one.start for one in choice) > most or len({one[:3] for one in choice}) < len(
            choice
        ):
            continue
        between = [words[at] for at in range(start, end) if not any(one.start <= at < one.end for one in choice)]
        # In a pile of keywords, any two may stand near each other by chance.
        if sum(map(_is_content_word, between)) <= _MOST_CONTENT_BETWEEN:
            yield frozenset(choice)


def _is_content_word(word: str) -> bool:
    is_small = len(word) <= _LONGEST_SMALL_WORD or word_facts(word).is_frequent_abroad
    return word.isascii() and not is_small and all(one.role not in _LINKING for one in lexicon().senses(word).values())


def _need(placement: frozenset[_Occurrence], entries: Sequence[NeedEntry], words: Sequence[str]) -> Need:
    """Where the same words have several meanings, the English ones prevail, and spelt-out ones over classes."""
    best = min(map(_precedence, entries))
    entries = [entry for entry in entries if _precedence(entry) == best]
    first = entries[0]
    positions = frozenset(at for one in placement for at in range(one.start, one.end))
    typed = "".join(words[at] for at in sorted(positions))
    is_doubtful = _is_weak(placement, [first]) or (
        _is_short(typed) if first.language != ENGLISH else word_facts(typed).is_frequent_abroad
    )
    names = tuple(first.text.split()) if first.topic in (Topic.DISH, Topic.CUISINE) else ()
    strength = _DOUBTFUL if is_doubtful else 1.0
    return Need(min(positions), max(positions) + 1, _kinds(tuple(entries)), names, first.topic, strength, positions)


def _precedence(entry: NeedEntry) -> tuple[bool, bool]:
    return entry.stems[0].startswith(CLASS), entry.language != ENGLISH


def _is_short(text: str) -> bool:
    return len(text) < _SHORTEST_SURE_FOREIGN_WORD if text.isascii() else len(text) == 1


@lru_cache(_ENTRIES_CACHED)
def _kinds(entries: tuple[NeedEntry, ...]) -> Weights:
    wanted: dict[str, float] = {}
    for entry in entries:
        listed = parse_weights(entry.kinds)
        is_food = entry.topic in (Topic.DISH, Topic.CUISINE) and next(iter(listed)).startswith(CUISINE)
        own = CUISINE + entry.text.replace(" ", "_")
        if is_food and entry.language == ENGLISH and own not in listed:
            listed = {key: round(_SAME_CUISINE * weight, 3) for key, weight in listed.items()} | {own: 1.0}
        wanted |= {key: max(weight, wanted.get(key, 0)) for key, weight in listed.items()}
    return widened(wanted)
