"""Finds the known phrases in a query, and combines them into a request."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

from thataway.places.vocabulary.categories import CUISINE
from thataway.places.vocabulary.lexicon import lexicon
from thataway.places.vocabulary.matching import cut_run, find_phrases
from thataway.places.vocabulary.meanings import NOW, Asked, Attribute, Fact, OpeningTime, Phrase, Role, Wish
from thataway.places.vocabulary.negation import is_plural
from thataway.places.vocabulary.tables import language_chain
from thataway.places.vocabulary.times import merged

_DIETS = frozenset({Attribute.VEGAN, Attribute.VEGETARIAN, Attribute.HALAL, Attribute.KOSHER, Attribute.GLUTEN_FREE})
_IMPLY_FOOD = _DIETS | {Attribute.TAKEAWAY, Attribute.DELIVERY, Attribute.DRIVE_THROUGH, Attribute.OUTDOOR_SEATING}
_PARK, _DOG_PARK = "leisure/park", "leisure/dog_park"
_IMPLIED_STRENGTH = 0.7
# A fact is mostly asked of one place, and "Church Close" is a street.
_WITH_A_QUESTION = 0.8
_PEELED = frozenset(
    {Role.ATTRIBUTE, Role.TIME, Role.FACT, Role.WISH, Role.FILLER, Role.OR, Role.HERE, Role.IN, Role.UNCHECKED}
)
_MOST_PEELED = 8
_NARROWING = frozenset({Role.CATEGORY, Role.NEAR, Role.AFTER_NEAR})
_MOST_MODIFIERS = 2
_WIDER_STRENGTH = 0.4


@dataclass(frozen=True, slots=True)
class Wording:
    words: tuple[str, ...]
    """The query's words, with unspaced runs cut around the phrases in them."""
    phrases: tuple[Phrase, ...]
    """In order, and not overlapping. Any of them may as well be part of a name."""
    cuts: frozenset[int] = frozenset()
    """The words that were cut from the word before them."""

    def text(self, start: int, end: int) -> str:
        """Some of the words, folded as they were typed."""
        if not self.cuts:
            return " ".join(self.words[start:end])
        return "".join(self.words[at] if at in self.cuts else f" {self.words[at]}" for at in range(start, end)).lstrip()

    def _inside(self, start: int, end: int) -> list[Phrase]:
        return [phrase for phrase in self.phrases if start <= phrase.start and phrase.end <= end]

    def as_category(self, start: int, end: int) -> Asked | None:
        """What these words ask, if they ask for a kind of place and hold nothing else."""
        inside = self._inside(start, end)
        if sum(phrase.end - phrase.start for phrase in inside) < end - start:
            return None
        strength = min(
            (phrase.strength for phrase in inside if phrase.role is Role.CATEGORY), default=_IMPLIED_STRENGTH
        )
        if any(phrase.role is Role.FACT and phrase.meaning is not Fact.OPEN for phrase in inside):
            strength *= _WITH_A_QUESTION
        keys = _keys(inside, self.words)
        return gathered(inside, keys, strength) if keys else None

    def as_wider_category(self, start: int, end: int) -> Asked | None:
        """A last resort for "karaoke bars" or "hotels with a gym": the category, without what narrows it."""
        inside = self._inside(start, end)
        ends = (phrase.end for phrase in inside if phrase.role is Role.CATEGORY and phrase.end < end)
        clause = next((at for at in ends if self.words[at] in lexicon().clause_words), end)
        heads = [phrase for phrase in inside if phrase.role is Role.CATEGORY and phrase.end <= clause]
        if not heads or not isinstance(keys := heads[-1].meaning, frozenset):
            return None
        head = heads[-1]
        used = [phrase for phrase in inside if phrase is head or phrase.role not in _NARROWING]
        left = sorted(set(range(start, end)).difference(*(range(phrase.start, phrase.end) for phrase in used)))
        before = [at for at in left if at < clause]
        # "Joe's Pizza" and "Hotel Adlon" are names, and no other pizza or hotel will do.
        is_kind = not before or (
            before[-1] < head.start and len(before) <= _MOST_MODIFIERS and is_plural(head, self.words)
        )
        if not left or not is_kind or head.strength < 1:
            return None
        asked = gathered(used, keys, _WIDER_STRENGTH)
        return replace(asked, ignored=", ".join(filter(None, (" ".join(self.words[at] for at in left), asked.ignored))))

    def name_spans(self, start: int, end: int) -> list[tuple[int, int]]:
        """Where a name may lie: all these words, then what is left as other wording is peeled off, longest first."""
        about_hours = any(phrase.meaning in (Fact.OPEN, Fact.HOURS) for phrase in self.phrases)
        peeled = [
            phrase for phrase in self.phrases if phrase.role in _PEELED and (about_hours or not _is_lone_time(phrase))
        ]
        starts = _walk(start, {phrase.start: phrase.end for phrase in peeled})
        ends = _walk(end, {phrase.end: phrase.start for phrase in peeled})
        spans = [(first, last) for first in starts for last in ends if first < last]
        return sorted(spans, key=lambda span: span[0] - span[1])

    def asked(self, without: tuple[int, int] = (0, 0)) -> Asked:
        """What is asked about the place whose name lies in `without`."""
        start, end = without
        return gathered([phrase for phrase in self.phrases if phrase.end <= start or phrase.start >= end])


def read_wording(words: Sequence[str], language: str = "") -> Wording:
    """Find the phrases among folded words. Every language is understood; `language` settles what is ambiguous."""
    known = lexicon()
    pieces: list[str] = []
    cuts: list[int] = []
    for word in words:
        if word.isascii():
            pieces.append(word)
        else:
            cut = cut_run(word, known)
            cuts += range(len(pieces) + 1, len(pieces) + len(cut))
            pieces += cut
    tongue = language_chain(language)[0].partition("-")[0] if language else ""
    return Wording(tuple(pieces), tuple(find_phrases(pieces, known, tongue)), frozenset(cuts))


def _is_lone_time(phrase: Phrase) -> bool:
    """As in "Ruby Tuesday" or "USA Today"."""
    return phrase.role is Role.TIME and phrase.end - phrase.start == 1


def _walk(at: int, steps: dict[int, int]) -> list[int]:
    stops = [at]
    while stops[-1] in steps and len(stops) <= _MOST_PEELED:
        stops.append(steps[stops[-1]])
    return stops


def _keys(phrases: Sequence[Phrase], words: Sequence[str]) -> frozenset[str]:
    """The kinds of place that a run of phrases asks for. None at all for "Park Hotel", which is a name."""
    categories = [phrase.meaning for phrase in phrases if isinstance(phrase.meaning, frozenset)]
    food = lexicon().group("food")
    if not categories:
        return food if any(phrase.meaning in _IMPLY_FOOD for phrase in phrases) else frozenset()
    roles = [phrase for phrase in phrases if phrase.role in (Role.CATEGORY, Role.OR)]
    is_list = any(phrase.role is Role.OR for phrase in roles[1:-1])
    choices = [categories[0]]
    for before, phrase in pairwise(roles):
        if not isinstance(phrase.meaning, frozenset) or phrase.meaning is choices[-1]:
            continue
        both = None if before.role is Role.OR else narrowed(choices[-1], phrase.meaning)
        if both:
            choices[-1] = both
        elif is_list or (is_plural(before, words) and is_plural(phrase, words)):  # "cafes & bars"
            choices.append(phrase.meaning)
        else:
            return frozenset()
    keys = frozenset().union(*choices)
    with_dogs = _PARK in keys and any(phrase.meaning is Attribute.DOGS for phrase in phrases)
    return keys | {_DOG_PARK} if with_dogs else keys


def narrowed(first: frozenset[str], second: frozenset[str]) -> frozenset[str] | None:
    """The one meaning of two categories side by side: "sushi restaurant", "restaurant for dinner", "shoe store"."""
    if common := first & second:
        return common
    for narrow, wide in ((first, second), (second, first)):
        is_dish = any(key.startswith(CUISINE) for key in narrow)
        if is_dish and not wide.isdisjoint(lexicon().group("serves_dishes")):
            return narrow
        if within := frozenset(key for key in narrow if key.startswith(tuple(f"{parent}/" for parent in wide))):
            return within
    if all(key.startswith(CUISINE) for key in first | second):
        return min(second, first, key=len)
    return None


def gathered(phrases: Iterable[Phrase], keys: frozenset[str] = frozenset(), strength: float = 1.0) -> Asked:
    meanings = list(dict.fromkeys(phrase.meaning for phrase in phrases))
    times = [meaning for meaning in meanings if isinstance(meaning, OpeningTime)]
    return Asked(
        keys,
        tuple(meaning for meaning in meanings if isinstance(meaning, Attribute)),
        reduce(merged, times) if times else NOW if Fact.OPEN in meanings else None,
        tuple(meaning for meaning in meanings if isinstance(meaning, Fact)),
        tuple(meaning for meaning in meanings if isinstance(meaning, Wish)),
        strength,
        ", ".join(meaning for meaning in meanings if type(meaning) is str),
    )
