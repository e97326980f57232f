"""Finds the known phrases among a query's words, in whatever language it is written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from thataway.core.languages import ENGLISH
from thataway.places.folding import UNSPACED_RUN
from thataway.places.terms import is_plural
from thataway.places.vocabulary.amounts import find_amounts
from thataway.places.vocabulary.lexicon import Lexicon, Sense
from thataway.places.vocabulary.meanings import Phrase, Role
from thataway.places.vocabulary.negation import with_negations
from thataway.places.vocabulary.times import read_time

_MOST_WORDS = 8
_MOST_CHARACTERS = 24
# In a language that the query is not known to be in, shorter words are more often names or initials: "W 16th St".
_SHORTEST_JOINING = 3
_SHORTEST_PRESET = 6
JOINING = frozenset({Role.FILLER, Role.OR, Role.IN, Role.NEAR, Role.NOT})
_PLACING = (Role.IN, Role.NEAR, Role.HERE)
_COUNTS = frozenset(map(str, range(2, 21)))
EVERYDAY = 0.9
"""The least strength of everyday wording."""
# How far to trust a phrase, by whether it is everyday wording and whether the query is known to be in its language.
_STRENGTH = {(True, True): 1.0, (True, False): EVERYDAY, (False, True): 0.8, (False, False): 0.6}


class _Match(NamedTuple):
    start: int
    end: int
    senses: Mapping[str, Sense]


def find_phrases(words: Sequence[str], known: Lexicon, language: str, typed: str) -> list[Phrase]:
    """The longest phrase at each word, from the left. An amount wins a tie."""
    found: list[_Match | Phrase] = []
    amounts = {amount.start: amount for amount in find_amounts(words, typed)}
    at = 0
    while at < len(words):
        match, time = _match_at(words, at, known), amounts.get(at) or _time_at(words, at, known)
        longest = time if time and (match is None or time.end + (at in amounts) > match.end) else match
        if longest:
            found.append(longest)
        at = longest.end if longest else at + 1
    languages = _likely_languages([match for match in found if isinstance(match, _Match)], language)
    phrases: list[Phrase] = []
    for one in found:
        phrase = _understood(one, words, languages, phrases) if isinstance(one, _Match) else one
        if phrase:
            phrases.append(phrase)
    return with_negations(_with_count(phrases, words), words)


def cut_run(word: str, known: Lexicon) -> list[str]:
    """An unspaced run, cut into the longest phrases from the left and the unknown stretches between them."""
    if not UNSPACED_RUN.match(word):
        return [word]
    pieces, at, unknown_from = [], 0, 0
    while at < len(word):
        if phrases := known.beginning(word[at : at + _MOST_CHARACTERS]):
            pieces += [word[unknown_from:at], phrases[0]]
            at = unknown_from = at + len(phrases[0])
        else:
            at += 1
    return [piece for piece in [*pieces, word[unknown_from:]] if piece]


def _match_at(words: Sequence[str], at: int, known: Lexicon) -> _Match | None:
    text = " ".join(words[at : at + _MOST_WORDS]) + " "
    for phrase in known.beginning(text) if at + 1 < len(words) and known.runs_on(words[at]) else (words[at],):
        if text[len(phrase)] == " " and (senses := known.senses(phrase)):
            return _Match(at, at + phrase.count(" ") + 1, senses)
    return None


def _time_at(words: Sequence[str], at: int, known: Lexicon) -> Phrase | None:
    if words[at] not in known.time_starts and not words[at][:1].isdigit():
        return None
    found = read_time(words, at, known.times)
    if found is None:
        return None
    end, when, is_bare = found
    # In "open at 5 Main Street" the number is not a time.
    if is_bare and end < len(words) and words[end - 1].isdigit() and not known.is_everyday(words[end]):
        return None
    return Phrase(at, end, Role.TIME, when, 1.0)


def _likely_languages(matches: Sequence[_Match], asked_for: str) -> tuple[str, ...]:
    """The answer's language and English, after any language that explains more of the phrases than they do."""
    expected = (asked_for, ENGLISH)
    if all(ENGLISH in match.senses for match in matches):
        return (ENGLISH,) if any(asked_for not in match.senses for match in matches) else expected
    votes = Counter(language for match in matches for language in match.senses)
    everyday = Counter(language for match in matches for language, sense in match.senses.items() if sense.is_everyday)
    likeliest = max(
        (*expected, *votes), key=lambda one: (votes[one], one in expected, one not in expected and everyday[one])
    )
    tells = any(match.senses[likeliest].role not in JOINING for match in matches if likeliest in match.senses)
    return (likeliest, *expected) if votes[likeliest] > 1 and tells else expected


def _understood(
    match: _Match, words: Sequence[str], languages: Sequence[str], before: Sequence[Phrase]
) -> Phrase | None:
    start, end, senses = match
    expected = next((senses[language] for language in languages if language in senses), None)
    role, meaning, is_everyday = expected or next(iter(senses.values()))
    if not expected and end - start == 1 and words[start].isascii():
        shortest = _SHORTEST_JOINING if role in JOINING else 0 if is_everyday else _SHORTEST_PRESET
        # "Tacos en Calexico" has no other word that tells its language.
        is_placing = (
            role is Role.IN
            and len(words[start]) > 1
            and any(kind.end == start and _is_many(kind, words) for kind in before[-1:])
        )
        if len(words[start]) < shortest and not is_placing:
            return None
    return Phrase(start, end, role, meaning, _STRENGTH[is_everyday, expected is not None])


def _is_many(phrase: Phrase, words: Sequence[str]) -> bool:
    return (
        phrase.role is Role.CATEGORY and phrase.strength == 1 and any(map(is_plural, words[phrase.start : phrase.end]))
    )


def _with_count(phrases: list[Phrase], words: Sequence[str]) -> list[Phrase]:
    """The number in "find 3 good cafes near" is neither a house number nor a part of a name."""
    if _COUNTS.isdisjoint(words):
        return phrases
    for at, (kind, after) in enumerate(pairwise(phrases)):
        if after.role in _PLACING and after.start == kind.end and _is_many(kind, words):
            unknown = set(range(kind.start)).difference(*(range(one.start, one.end) for one in phrases[:at]))
            if len(unknown) == 1 and words[start := unknown.pop()] in _COUNTS:
                return sorted([*phrases, Phrase(start, start + 1, Role.FILLER, None, 1.0)], key=lambda one: one.start)
            break
    return phrases
