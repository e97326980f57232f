"""Aligns a query with a name that it does not have letter for letter."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, product

from rapidfuzz.distance import OSA, Indel

from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.name_words import SOUND, kinds_named, likeness, name_terms, sound_key, variants
from thataway.places.search.names.name_match import NEARLY_WHOLE, NameMatch
from thataway.places.search.names.rarity import MINOR_WEIGHT, WordWeights
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import SPACE, Mask, hull, positions
from thataway.places.terms import MINOR

_NAMES_REMEMBERED = 50_000
_SHORTEST_PART, _TYPO_HANDLE = 4, 2
_DIGITS = re.compile(r"\d+")
_ONE_SLIP_FROM, _TWO_SLIPS_FROM = 5, 9
_RESEMBLES_FROM, _GUESSED = 0.66, 0.8

type _Link = tuple[float, int, bool]
"""How like a token a term is, which token, and whether they differ by a typo."""


class Aligner:
    """For one query. `subject` are the words that may all be one name."""

    def __init__(self, marks: Annotation, words: WordWeights, subject: Mask) -> None:
        self._marks, self._text, self._words = marks, marks.text, words
        text = marks.text
        self._links: dict[str, list[_Link]] = {}
        self._tokens_with: dict[str, list[int]] = defaultdict(list)
        for at in positions(marks.nameable):
            term = text.tokens[at].term
            size = _TYPO_HANDLE if (words.unknown & marks.core) >> at & 1 else _SHORTEST_PART
            for key in (term, *[other for other, _ in variants(term)], f"^{term[:size]}", f"{term[-size:]}$"):
                self._tokens_with[key].append(at)
        self.glued = {
            one.term + other.term: at
            for at, (one, other) in enumerate(pairwise(text.tokens))
            if other.gap == SPACE and (one.term + other.term).isalpha() and not text.characters >> at & 3
        }
        """Each two words as one, as "Green Mount" is written in "Greenmount", with the position of the first."""
        self._handles = frozenset([*self._tokens_with, *self.glued])
        self._terms = frozenset([token.term for token in text.tokens])
        self._guessable = subject & ~marks.kind_words & ~text.digits & ~text.characters
        self._subject = hull(subject)
        self.subject_key = key = "".join([text.tokens[at].word for at in positions(self._subject)])
        self._key_lengths = range(len(key) - 1, len(key) + 2) if len(key) >= _ONE_SLIP_FROM and key.isascii() else ()

    def align(self, name: str, name_weight: float, allowed: Mask, best: NameMatch, taken: Mask) -> NameMatch | None:
        """None if it cannot beat the record's `best` name so far, and has no words but those `taken` by its others."""
        terms, key, handles = _analysed(name)
        if len(key) in self._key_lengths and (mask := self._misspelt(key, allowed)):
            alike, slips = 1 - 1 / len(key), mask & self._words.unknown or mask
            found = NameMatch(best.record, mask, name, name_weight, self._words.weigh(mask) * alike, alike, alike)
            found.slips = found.loose = slips & -slips
            return found
        if handles.isdisjoint(self._handles):
            return None
        terms, linked = self._recut(terms), 0
        links = [self._linked(term) for term in terms]
        for some in filter(None, links):
            for _, at, _ in some:
                linked |= 1 << at & allowed
        is_outdone = best.is_exact or (not linked & ~best.mask and best.share > name_weight * NEARLY_WHOLE)
        if not linked or (is_outdone and not linked & ~taken):
            return None
        return self._scored(NameMatch(best.record, 0, name, name_weight), terms, links, allowed)

    def _recut(self, terms: Sequence[str]) -> Sequence[str]:
        """A name's terms, written together or apart as the query has them."""
        recut: list[str] = []
        for term in terms:
            if (at := self.glued.get(term)) is not None:
                recut += [token.term for token in self._text.tokens[at : at + 2]]
            elif recut and recut[-1] + term in self._terms and term.isascii() and term.isalpha():
                recut[-1] += term
            else:
                recut.append(term)
        return recut

    def _misspelt(self, key: str, allowed: Mask) -> Mask:
        """The subject, if it is one slip from a whole name, however the words of either are cut."""
        typed = self.subject_key
        is_close = not self._subject & ~allowed and OSA.distance(typed, key, score_cutoff=1) == 1
        if not is_close or (key[0] != typed[0] and len(key) < _TWO_SLIPS_FROM):
            return 0
        return self._subject * (_DIGITS.findall(key) == _DIGITS.findall(typed))

    def _scored(
        self, found: NameMatch, terms: Sequence[str], links: Sequence[Sequence[_Link]], free: Mask
    ) -> NameMatch:
        text, total, matched, last = self._text, 0.0, 0.0, -1
        town = _stem(found.record.locality.town)
        pairs: dict[int, _Link] = {}
        for place, linked in enumerate(links):
            if open_links := linked and [link for link in linked if free >> link[1] & 1]:
                link = open_links[0]
                if len(open_links) > 1:
                    link = max(open_links, key=lambda link: (link[0], -abs(link[1] - last - 1)))
                pairs[place], last = link, link[1]
                free &= ~(1 << last)
        if free & self._guessable and found.record.kind is not Kind.STREET:
            self._pair_neighbours(terms, pairs, free & self._guessable)
        if free & text.acronyms:
            self._pair_initials(terms, pairs, free & text.acronyms)
        weights, last = 0.0, 0
        for place, term in enumerate(terms):
            # "Aachener" adds little to a name in Aachen.
            weight = MINOR_WEIGHT if town and term.startswith(town) else self._words.weight(term)
            total += weight
            similarity, at, is_slip = pairs.get(place, (0, -1, False))
            # A lone character means little, unless it is the whole name.
            is_lone = len(term) == 1 and text.characters >> max(at, 0) & 1 and len(terms) > 1
            if is_lone and pairs.get(place - 1, (0, -2))[1] != at - 1 and pairs.get(place + 1, (0, -2))[1] != at + 1:
                similarity = 0
            if not similarity:
                found.missing = max(found.missing, weight)
                found.lacks_number |= term.isdigit()
                continue
            matched += weight * similarity
            if not found.mask >> at & 1:
                found.weight += self._words.weights[at] * similarity
                weights += self._words.weights[at]
            found.mask |= 1 << at
            found.slips |= is_slip << at
            found.loose |= (similarity < 1) << at
            found.is_reordered |= at < last
            last = at
        if not found.mask & (self._marks.core | text.capitalised & ~self._marks.minor):
            return NameMatch(found.record)
        found.share, found.similarity = matched / total, found.weight / weights
        return found

    def _pair_neighbours(self, terms: Sequence[str], pairs: dict[int, _Link], free: Mask) -> None:
        """Next to a word that matches, a word need only resemble its counterpart: "Duane Reed" for Duane Reade."""
        for (place, (_, at, _)), step in product(list(pairs.items()), (-1, 1)):
            is_open = 0 <= place + step < len(terms) and place + step not in pairs and free << 1 >> at + 1 + step & 1
            if is_open and (similarity := _resemblance(self._text.tokens[at + step].term, terms[place + step])):
                pairs[place + step] = similarity, at + step, True
                free &= ~(1 << at + step)

    def _pair_initials(self, terms: Sequence[str], pairs: dict[int, _Link], acronyms: Mask) -> None:
        """Pairs "UN" with "United Nations"."""
        initials = "".join(["-" if place in pairs else term[0] for place, term in enumerate(terms)])
        for at in positions(acronyms):
            letters = self._text.tokens[at].term
            if (start := initials.find(letters)) >= 0:
                pairs |= dict.fromkeys(range(start, start + len(letters)), (1 - MINOR_WEIGHT, at, False))

    def _linked(self, term: str) -> list[_Link]:
        if (links := self._links.get(term)) is None:
            links = self._links[term] = []
            for at in {at for key in _handles(term) & self._handles for at in self._tokens_with[key]}:
                similarity, is_slip = _compare(self._text.tokens[at].term, term)
                if similarity:
                    links.append((similarity, at, is_slip))
        return links


def slips_allowed(term: str) -> int:
    """Digits are never corrected."""
    return (len(term) >= _ONE_SLIP_FROM) + (len(term) >= _TWO_SLIPS_FROM) if term.isalpha() and term.isascii() else 0


@lru_cache(_NAMES_REMEMBERED)
def _compare(typed: str, term: str) -> tuple[float, bool]:
    if typed == term:
        return 1, False
    alike = likeness(typed, term)
    shorter, longer = sorted((typed, term), key=len)
    if len(shorter) < _SHORTEST_PART or not (typed + term).isalpha():
        return alike, False
    is_part = longer.startswith(shorter) or (
        longer.endswith(shorter) and len(longer) - len(shorter) >= _SHORTEST_PART - 1
    )
    alike = max(alike, is_part * len(shorter) / len(longer))
    most = slips_allowed(longer if typed[0] == term[0] else shorter[1:])
    slips = OSA.distance(typed, term, score_cutoff=most)
    spelt = (1 - slips / len(longer)) * (slips <= most)
    return max(alike, spelt), spelt > alike or (spelt > 0 and not is_part and not kinds_named(term))


@lru_cache(_NAMES_REMEMBERED)
def _resemblance(typed: str, term: str) -> float:
    """For two words that may be spellings of one name, or one the start of the other. Otherwise 0."""
    one, other = sorted(((sound_key(word).lstrip(SOUND) or word) for word in (typed, term)), key=len)
    if len(one) < _SHORTEST_PART - 1 or not (one + other).isalpha() or not one.isascii() or one[0] != other[0]:
        return 0
    similarity = max(Indel.normalized_similarity(one, other), Indel.normalized_similarity(typed, term))
    return similarity * _GUESSED * (similarity >= _RESEMBLES_FROM or other.startswith(one))


@lru_cache(_NAMES_REMEMBERED)
def _analysed(name: str) -> tuple[Sequence[str], str, frozenset[str]]:
    """A name's terms, its letters, and the handles of its terms."""
    terms = name_terms(name)
    return terms, name.replace(" ", ""), frozenset().union(*[_handles(term) for term in terms if term not in MINOR])


@lru_cache(_NAMES_REMEMBERED)
def _handles(term: str) -> frozenset[str]:
    """Two terms that are at all alike share one of these."""
    sizes = (_TYPO_HANDLE, _SHORTEST_PART) if len(term) >= _SHORTEST_PART else ()
    ends = (end for size in sizes for end in (f"^{term[:size]}", f"{term[-size:]}$"))
    return frozenset((term, *(other for other, _ in variants(term)), *ends))


@lru_cache(_NAMES_REMEMBERED)
def _stem(town: str) -> str:
    return fold(town)[:_ONE_SLIP_FROM]
