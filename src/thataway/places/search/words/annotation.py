"""Marks what each stretch of a query may be. The marks may overlap, and any of them may as well be part of a name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from thataway.places.addresses import AddressRole, address_parts
from thataway.places.folding import fold
from thataway.places.language import load_table
from thataway.places.name_words import ordinariness
from thataway.places.search.words.kind_spans import NAME_WORD_STRENGTH, KindReader, is_many
from thataway.places.search.words.phrase_spans import PhraseSpans
from thataway.places.search.words.text import Mask, Text, first, hull, positions, runs, span, union
from thataway.places.terms import MINOR, STREET_TYPES, terms_of
from thataway.places.vocabulary.centres import find_centres
from thataway.places.vocabulary.matching import JOINING
from thataway.places.vocabulary.meanings import Asked, DistanceLimit, Phrase, Role
from thataway.places.vocabulary.needs import Topic
from thataway.places.vocabulary.wording import gathered, read_wording
from thataway.places.word_list import word_facts

_WORDS = {name: frozenset(map(fold, words)) for name, words in load_table("queries")["words"].items()}
_FIRST_WORDS = frozenset(phrase.partition(" ")[0] for phrases in _WORDS.values() for phrase in phrases)
_ORDINARY_FROM = 0.75
_KATAKANA = re.compile("[ァ-ヺ]{1,2}")
_MAY_BE_NAMES = (Role.WISH, Role.FILLER, Role.UNCHECKED)
_LONGEST_TOPIC, _LONGEST_NAME = 4, 12


class NumberSpan(NamedTuple):
    """Words that may be a house number."""

    mask: Mask
    keys: tuple[str, ...]


class Placing(NamedTuple):
    """The words after "near" or "in", up to the next break; or those before "nearby" or the Japanese "near"."""

    mask: Mask
    is_near: bool


class Annotation:
    def __init__(self, typed: str, language: str = "") -> None:
        parts = address_parts(typed)
        self.text = text = Text(typed, [edge for part in parts for edge in (part.start, part.end)])
        self._wording = wording = read_wording(text.folded().split(), language, typed)
        self._starts = text.word_starts(wording.words)
        self.phrases = PhraseSpans()
        self.role = self.phrases.role
        for phrase in wording.phrases:
            if (mask := self._mask(phrase.start, phrase.end)) and not _is_a_syllable(mask, phrase, text):
                self.phrases.add(mask, phrase)
        amounts = union(_amount_in(mask, phrase) for mask, phrase in self.phrases)
        marks = [(mask, part) for part in parts if not (mask := text.between(part.start, part.end)) & amounts]
        numbers = [NumberSpan(mask, part.keys) for mask, part in marks if mask and part.role is AddressRole.NUMBER]
        flats = union(mask for mask, part in marks if part.role is AddressRole.UNIT and typed[part.start].isalpha())
        self.numbers = numbers if numbers and numbers[0].mask & flats else [one for one in numbers if one.mask & ~flats]
        """After a house number, that of "Suite 323" is not another."""
        flats = flats if self.numbers and not self.numbers[0].mask & flats else 0  # "15 High Street, Office 2"
        self.units = union(mask for mask, part in marks if part.role is not AddressRole.NUMBER)
        """Flats, floors, postcodes and marks such as "г.", which an address can do without."""
        self.case_endings = union(
            mask for mask, part in marks if part.role is AddressRole.MARK and not typed[part.start].isalpha()
        )
        self.postcodes = union(mask for mask, part in marks if part.role is AddressRole.POSTCODE)
        self.centres = [(text.of_words(start, end), is_old) for start, end, is_old in find_centres(text.words)]
        # "Central station" and "Central Park" are one place each, and not any in the centre.
        singular = union(
            mask for mask, one in self.phrases if one.role is Role.CATEGORY and not is_many(wording.words[one.end - 1])
        )
        self.centres = [
            centre
            for centre in self.centres
            if not (centre[0] << 1 & singular and not centre[0] & ~self.word("compass"))
        ]
        centres = union(mask for mask, _ in self.centres)
        self.kinds = KindReader(text, self.phrases, centres | flats).read()
        self.kind_words = union(kind.mask for kind in self.kinds)
        self.weak_kinds = self.kind_words & ~union(one.mask for one in self.kinds if one.strength > NAME_WORD_STRENGTH)
        """The words that say a kind of place only as names do."""
        self.implied = union(kind.mask for kind in self.kinds if kind.topic)
        self.guides = union(kind.mask for kind in self.kinds if kind.topic is Topic.GUIDE)
        self.minor = (
            text.elided | sum(1 << at for at, token in enumerate(text.tokens) if token.term in MINOR) & ~text.initials
        )
        self.topics = self._listed("topics") & ~self.kind_words
        self.wording = self.units | self.minor | self.topics
        """What an answer need not account for."""
        self.wording |= union(mask for mask, phrase in self.phrases if phrase.role is not Role.CATEGORY)
        # It takes two words to be joined: "le corner Monaco" is a name.
        if (joining := self._listed("joining")) and (text.all & ~self.wording & ~joining).bit_count() > 1:
            self.wording |= joining
        self.wording = (self.wording | centres) & ~self.kind_words
        # With a capital, after a word with one, these are part of a name: "Ruby Tuesday", "Museum of Architecture".
        after = (text.capitalised & ~self.wording) << 1
        times = 0 if self.role(Role.FACT) else self.role(Role.TIME)
        following = after & (self.topics | times) | (after & self.minor) << 1 & self.topics
        self.wording &= ~(following & text.capitalised & ~text.commas)
        # So is a foreign word, in a query that is known to be in another language: "Avis car hire".
        if any(phrase.strength == 1 and phrase.role is Role.CATEGORY for _, phrase in self.phrases):
            foreign = union(mask for mask, one in self.phrases if one.strength < 1 and one.role in _MAY_BE_NAMES)
            self.wording &= ~(foreign & text.capitalised & ~self.minor)
        self.wording &= ~text.initials
        self.core = text.all & ~self.wording
        self.plurals = union(span(at, at + 1) for at in positions(self.kind_words) if is_many(text.tokens[at].word))

    def __str__(self) -> str:
        quote = self.text.quote
        marks = [f'{phrase.role.name.lower()} "{quote(mask)}"' for mask, phrase in self.phrases]
        marks += [f'{kind.topic.name.lower()} "{quote(kind.mask)}"' for kind in self.kinds if kind.topic]
        marks += [f'number "{quote(number.mask)}"' for number in self.numbers]
        return "; ".join([" ".join(token.term for token in self.text.tokens), *marks])

    def word(self, name: str) -> Mask:
        """The tokens that are in one of the lists of data/queries.toml."""
        return 0 if _WORDS[name].isdisjoint(self._wording.words) else self.text.among(_WORDS[name])

    @cached_property
    def proper(self) -> Mask:
        """The words that no dictionary has."""
        text = self.text
        # In an English query, the words of other languages are names too.
        english = sum(word_facts(token.word).is_english << at for at, token in enumerate(text.tokens))
        lower = text.whole_words & ~text.capitalised & ~text.digits
        is_english = (lower & english & ~self.minor).bit_count() > 1 and not lower & ~english
        proper = text.capitalised & self.core & ~self.kind_words & ~english & ~text.compounds if is_english else 0
        for at in positions(self.core & ~self.kind_words & ~text.digits & ~text.characters):
            term, word, *_ = text.tokens[at]
            proper |= (max(ordinariness(word), ordinariness(term) * (text.compounds >> at & 1)) < _ORDINARY_FROM) << at
        return proper

    @cached_property
    def nameable(self) -> Mask:
        """The words that a name may have: not the "town" of "hotel in the old town"."""
        centres = union(mask for mask, _ in self.centres)
        return self.text.all & ~(centres and centres & union(mask for mask, _ in self.placings))

    @cached_property
    def street_words(self) -> Mask:
        """Such as "Avenue"."""
        return sum(1 << at for at, token in enumerate(self.text.tokens) if token.term in STREET_TYPES)

    @cached_property
    def stretches(self) -> Mapping[str, Mask]:
        """Each run of words, under the keys that it would have as a whole name."""
        text, found = self.text, {}
        plain_words = ["".join([term for term in terms_of(token.word) if term not in MINOR]) for token in text.tokens]
        word_ends = text.whole_words | 1 << len(text)
        for start in reversed(list(positions(text.whole_words))):
            written = plain = ""
            for end in range(start + 1, min(len(text), start + _LONGEST_NAME) + 1):
                written += text.tokens[end - 1].word
                plain += plain_words[end - 1]
                if (
                    word_ends >> end & 1
                    and (mask := span(start, end)) & ~self.minor
                    and (mask & (self.core | text.capitalised) or end - start > 1)
                ):
                    if not (self.minor >> start | self.minor >> end - 1) & 1:
                        found[plain] = mask
                    found[written] = mask
        return found

    @cached_property
    def near(self) -> Mask:
        """The words that mean "near", with the "to" of "the nearest cafe to"."""
        return self.role(Role.NEAR) | self.word("between") | self.word("nearest_joins") & self.kind_words << 1

    @cached_property
    def placings(self) -> Sequence[Placing]:
        text, near = self.text, self.near
        leads = (near | self.role(Role.IN)) & ~1
        found = []
        for start in positions(leads << 1 & ~leads & text.all):
            is_near = bool(near >> start - 1 & 1)
            breaks = (text.commas | (near if is_near else leads)) >> start + 1
            found.append(Placing(span(start, start + 1 + first(breaks) if breaks else len(text)), is_near))
        # "Louvre nearby restaurants"
        here = self.word("nearby") & (self.kind_words & ~text.capitalised) >> 1
        if not found and here and self.core & ~self.kind_words & here - 1 & (text.capitalised | self.proper):
            found.append(Placing(span(0, first(here)), True))
        if after := self.role(Role.AFTER_NEAR):
            # Where such a query has spaces, they part its phrases.
            start = text.between(text.typed.rfind(" ", 0, text.tokens[first(after) - 1].start) + 1, len(text.typed))
            is_phrase = start & text.characters & span(0, first(after))
            found.append(Placing(span(first(start) if is_phrase else 0, first(after)), True))
        return found

    @cached_property
    def alternatives(self) -> Sequence[Mask]:
        """The names in "Aldi or Lidl near the station". None, unless there are several."""
        breaks = self.text.commas | union(mask for mask, _ in self.placings) >> 1 | 1 << len(self.text)
        end = first(breaks & ~1) if breaks > 1 else 0
        joins = self.word("alternatives") & span(1, end - 1)
        names = list(runs(span(0, end) & ~joins)) if joins else []
        return names if span(0, end) & self.core & ~self.kind_words and all(name & self.core for name in names) else []

    @cached_property
    def titles(self) -> Sequence[Mask]:
        """Each run of words with capitals, and of the small words among them: most likely a name."""
        text = self.text
        linked = text.capitalised | self.minor & ~self.role(Role.IN, Role.NEAR) | text.digits & ~self.units
        cut = (part for run in runs(linked) for part in _parted(run, text.commas))
        return [title for part in cut if (title := hull(part & text.capitalised)) and (title != 1 or self.proper & 1)]

    @cached_property
    def limit(self) -> DistanceLimit | None:
        return next((phrase.meaning for _, phrase in self.phrases if isinstance(phrase.meaning, DistanceLimit)), None)

    @property
    def is_personal(self) -> bool:
        """ "Home", or "cafes near my hotel"."""
        starts = [0, *(run.bit_length() for run in runs(self.role(Role.NEAR)))]
        return any(self.text.folded(start) in _WORDS["personal"] for start in starts)

    def asked(self, named: Mask, keys: frozenset[str] = frozenset(), unchecked: Mask = 0) -> Asked:
        """What the words outside the names ask. The summary admits that those in `unchecked` were not applied."""
        asked = gathered(
            [
                phrase
                for mask, phrase in self.phrases
                if not mask & (named | self.guides * (phrase.role is Role.ATTRIBUTE))
            ],
            keys,
        )
        return replace(asked, ignored=", ".join(filter(None, (self.text.quote(unchecked), asked.ignored))))

    def bare_kinds(self, where: Mask) -> frozenset[str]:
        """The category keys asked for, if the query holds nothing but kinds of place and the words in `where`."""
        is_bare = not self.core & ~self.kind_words & ~where
        return frozenset(key for kind in self.kinds for key in kind.weights if is_bare and kind.mask & ~where)

    def _mask(self, start: int, end: int) -> Mask:
        return span(self._starts[start], self._starts[end])

    def _listed(self, name: str) -> Mask:
        words, listed = self._wording.words, _WORDS[name]
        return union(
            self._mask(start, end)
            for start in range(len(words))
            if words[start] in _FIRST_WORDS
            for end in range(start + 1, min(len(words), start + _LONGEST_TOPIC) + 1)
            if " ".join(words[start:end]) in listed
        )


def _is_a_syllable(mask: Mask, phrase: Phrase, text: Text) -> bool:
    """Folding makes the ニ of "ユニクロ" look like the particle に, which is never written so."""
    return bool(mask & text.characters and phrase.role in JOINING and _KATAKANA.fullmatch(text.quote(mask)))


def _amount_in(mask: Mask, phrase: Phrase) -> Mask:
    """Where a number is no part of an address: "50 m from" and "more than 2 km", but not "10 People Street"."""
    if isinstance(phrase.meaning, DistanceLimit):
        return mask
    return mask & mask - 1 if phrase.role is Role.UNCHECKED else 0


def _parted(run: Mask, commas: Mask) -> Iterator[Mask]:
    for start, end in pairwise([first(run), *positions(commas & run & run - 1), run.bit_length()]):
        yield span(start, end)
