"""Finds the stretches of a query that may ask for a kind of place: by its own word, by a need, or as names say it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

from thataway.places.name_words import kinds_named
from thataway.places.search.words.phrase_spans import PhraseSpans
from thataway.places.search.words.text import Mask, Text, first, hull, positions, runs, span, union
from thataway.places.terms import is_plural
from thataway.places.vocabulary.guidebook import SIGHTS
from thataway.places.vocabulary.meanings import Phrase, Role
from thataway.places.vocabulary.needs import Topic, find_needs, with_fallbacks
from thataway.places.vocabulary.wording import narrowed
from thataway.places.word_list import word_facts

NAME_WORD_STRENGTH = 0.5

_SIGHTS = (SIGHTS, "tourism/attraction")
_ZEROS = repeat(0.0)


class KindSpan(NamedTuple):
    """Words that may ask for a kind of place."""

    mask: Mask
    weights: Mapping[str, float]
    """How well each category key answers them, up to 1."""
    strength: float = 1
    """Less than 1 for rare or foreign wording."""
    topic: Topic | None = None
    """Set for a need, a dish or a product, which only imply their kind."""
    names: Sequence[str] = ()
    """Terms that show, in a place's name, that it fits."""

    def fit(self, categories: Iterable[str]) -> float:
        return max([0, *map(self.weights.get, categories, _ZEROS)])


class KindReader:
    def __init__(self, text: Text, phrases: PhraseSpans, taken: Mask) -> None:
        """The tokens in `taken` mean something else, and are no kind by themselves."""
        self._text, self._phrases = text, phrases
        self._taken = taken | phrases.role(Role.FACT, Role.UNCHECKED)

    def read(self) -> list[KindSpan]:
        """Praise that turns out to be a wish is added to the phrases."""
        return self._with_praise_as_a_wish(self._kinds())

    def _kinds(self) -> list[KindSpan]:
        plain = [(mask, one) for mask, one in self._phrases if isinstance(one.meaning, frozenset)]
        kinds = [KindSpan(mask, with_fallbacks(_keys(phrase)), phrase.strength) for mask, phrase in plain]
        needs = self._needs(has_kind=bool(plain))
        guides = union(need.mask for need in needs if need.topic is Topic.GUIDE)
        # Parts of compounds, and words that only names use: "Stadt|theater", "Müzesi".
        known = union(mask for mask, _ in self._phrases) & self._text.whole_words
        # But the end of "passport" is no port.
        for start, end in pairwise(self._text.word_edges):
            if (
                end - start > 1
                and (facts := word_facts(self._text.tokens[start].word)).is_english
                and facts.percent_ordinary
            ):
                known |= span(start, end)
        for at in positions(self._text.all & ~known & ~union(kind.mask for kind in (*kinds, *needs))):
            if keys := kinds_named(self._text.tokens[at].term):
                kinds.append(KindSpan(1 << at, dict.fromkeys(keys, 1), NAME_WORD_STRENGTH))
        taken = self._taken | self._phrases.role(Role.ATTRIBUTE)
        kinds = [
            kind
            for kind in (*self._combined(plain), *kinds)
            if kind.mask & ~taken and not (kind.mask & guides and _is_general(kind))
        ]
        return [*kinds, *needs]

    def _needs(self, *, has_kind: bool) -> list[KindSpan]:
        facts = [mask for mask, phrase in self._phrases if phrase.role is Role.FACT]
        wishes = self._phrases.role(Role.ATTRIBUTE) if has_kind else 0
        sure = union(mask for mask, one in self._phrases if one.strength == 1 and one.role is Role.CATEGORY)
        needs = []
        for need in find_needs(self._text.words):
            mask = union(self._text.of_words(at, at + 1) for at in need.words)
            # "Vegan" is a wish if there is a kind to wish it of, and "phone number" does not ask for a phone shop.
            is_a_wish = (
                mask & wishes
                and not mask & ~wishes & ~self._phrases.role(Role.CATEGORY)
                and need.topic is not Topic.GUIDE
            )
            # The English "cafeteria" is no reading of a word that the query's own language has.
            is_outdone = need.strength < 1 and need.topic is not Topic.GUIDE and not mask & ~sure
            if (
                mask & ~self._taken
                and not (is_a_wish or is_outdone)
                and not any(fact & mask and fact & ~mask for fact in facts)
            ):
                needs.append(KindSpan(mask, need.kinds, need.strength, need.topic, need.names))
        # "Go for a swim indoors" is about the swim.
        needs = [
            need
            for need in needs
            if need.topic is not Topic.GUIDE
            or not any(one.mask & hull(need.mask) & ~need.mask for one in needs if one.topic is not Topic.GUIDE)
        ]
        # In "top sights with kids", the narrower list is meant.
        general = union(need.mask for need in needs if need.topic is Topic.GUIDE and _is_general(need))
        narrow = next((need for need in needs if need.topic is Topic.GUIDE and not _is_general(need)), None)
        if general and narrow:
            return [
                narrow._replace(mask=narrow.mask | general),
                *(need for need in needs if not need.mask & (narrow.mask | general)),
            ]
        return needs

    def _with_praise_as_a_wish(self, kinds: list[KindSpan]) -> list[KindSpan]:
        """ "Must-see" alone asks for sights, but in "must-see churches" it is only a wish."""
        text, nouns = self._text, self._phrases.role(Role.CATEGORY)
        praise = [one for one in kinds if one.topic is Topic.GUIDE and _is_general(one) and not one.mask & nouns]
        if not praise:
            return kinds
        words = union(one.mask for one in praise)
        subject = span(0, first(self._phrases.role(Role.IN, Role.NEAR) & ~words | 1 << len(text)))
        if not words & text.capitalised & ~1:
            subject &= ~text.capitalised | 1  # "Things to do Central Park"
        if not any(
            one.mask & subject & nouns and one.strength > NAME_WORD_STRENGTH and not _is_general(one) for one in kinds
        ):
            return kinds
        for run in runs(words & ~union(mask for mask, _ in self._phrases)):
            self._phrases.add(run, Phrase(0, 0, Role.UNCHECKED, text.quote(run), 1))
        return [one for one in kinds if one not in praise]

    def _combined(self, plain: Sequence[tuple[Mask, Phrase]]) -> Iterator[KindSpan]:
        """ "Cafes or bars" asks for either, and "sushi restaurant" for what is both."""
        if len(plain) <= 1:
            return
        joins, mask, keys = self._phrases.role(Role.OR), plain[0][0], _keys(plain[0][1])
        for next_mask, phrase in plain[1:]:
            gap = hull(mask | next_mask) & ~mask & ~next_mask
            is_plural_list = all(is_many(self._text.tokens[one.bit_length() - 1].word) for one in (mask, next_mask))
            if not gap & ~joins and (gap or is_plural_list or (joins and next_mask & self._text.commas)):
                both: frozenset[str] | None = keys | _keys(phrase)
            else:
                both = None if gap else narrowed(keys, _keys(phrase))
            mask, keys = (hull(mask | next_mask), both) if both else (next_mask, _keys(phrase))
            if both:
                yield KindSpan(mask, with_fallbacks(both), phrase.strength)


def is_many(word: str) -> bool:
    """A stem may lose any "s", but "campus" and "Rathaus" ask for one place."""
    return is_plural(word) and not word.endswith("us")


def _is_general(kind: KindSpan) -> bool:
    """Whether it asks for sights of any sort."""
    return max(kind.weights.get(key, 0) for key in _SIGHTS) == 1


def _keys(phrase: Phrase) -> frozenset[str]:
    return phrase.meaning if isinstance(phrase.meaning, frozenset) else frozenset()
