"""Joins each negation and what it negates into one phrase, so that "not vegan" is never read as "vegan"."""

from collections.abc import Mapping, Sequence

from thataway.places.vocabulary.lexicon import lexicon
from thataway.places.vocabulary.meanings import Fact, Phrase, Role

_NEGATING = (Role.NOT, Role.EXCEPT)
_CONDITIONS = (Role.CATEGORY, Role.ATTRIBUTE, Role.TIME, Role.FACT, Role.WISH)
_MOST_UNKNOWN_WORDS = 3


def with_negations(phrases: list[Phrase], words: Sequence[str]) -> list[Phrase]:
    closed = lexicon().closed_words
    if closed.isdisjoint(words) and not any(phrase.role in _NEGATING for phrase in phrases):
        return phrases
    starting = {phrase.start: phrase for phrase in phrases}
    kinds = [phrase for phrase in phrases if phrase.role is Role.CATEGORY]
    first_plural = next((kind.start for kind in kinds if words[kind.end - 1].endswith("s")), len(words))
    kept: list[Phrase] = []
    for phrase in phrases:
        if kept and phrase.start < kept[-1].end:
            continue
        if phrase.role in _NEGATING:
            # Elsewhere, such words belong to a name: "Sans Souci", "Not Just Coffee".
            is_free = phrase.role is Role.EXCEPT and first_plural < phrase.start
            may_skip = first_plural < len(words) or (bool(kinds) and kinds[0].start < phrase.start)
            end = _end_of_negated(phrase.end, starting, words, is_free=is_free, may_skip=may_skip)
        elif phrase.meaning is Fact.OPEN and words[phrase.start] in closed and first_plural < len(words):
            end = _end_of_condition(phrase, starting)
        else:
            kept.append(phrase)
            continue
        if end:
            kept.append(Phrase(phrase.start, end, Role.UNCHECKED, " ".join(words[phrase.start : end]), 1.0))
    return kept


def _end_of_negated(
    at: int, starting: Mapping[int, Phrase], words: Sequence[str], *, is_free: bool, may_skip: bool
) -> int | None:
    """`may_skip` allows unknown words before the condition, and `is_free` in its place. "No 15" is a number."""
    unknown: list[int] = []
    while at < len(words) and len(unknown) < _MOST_UNKNOWN_WORDS:
        phrase = starting.get(at)
        if phrase and phrase.role in _CONDITIONS:
            return _end_of_condition(phrase, starting)
        if not (phrase.role is Role.FILLER if phrase else may_skip and words[at].isalpha()):
            break
        at = phrase.end if phrase else at + 1
        unknown += [at] * (phrase is None)
    return unknown[-1] if unknown and is_free else None


def _end_of_condition(phrase: Phrase, starting: Mapping[int, Phrase]) -> int:
    """It runs on through "open on Sunday" and "vegan or vegetarian"."""
    while following := starting.get(phrase.end):
        other = starting.get(following.end)
        if following.role is Role.TIME and (phrase.role is Role.TIME or phrase.meaning is Fact.OPEN):
            phrase = following
        elif following.role is Role.OR and other and other.role is phrase.role:
            phrase = other
        else:
            break
    return phrase.end
