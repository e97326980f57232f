"""Aligns the words of a query with the names of a record."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import pairwise

from rapidfuzz.distance import OSA

from thataway.core.ids import PlaceId
from thataway.core.notices import Notice
from thataway.places.folding import fold
from thataway.places.name_words import kinds_named, likeness, name_terms, variants
from thataway.places.record import Record
from thataway.places.search.annotation import Annotation
from thataway.places.search.text import SPACE, Mask, hull, positions, union
from thataway.places.source import PlaceSource
from thataway.places.terms import MINOR, STREET_TYPES, keys_of

NEARLY_WHOLE = 0.8

_NAMES_REMEMBERED = 50_000
# A word is as rare as can be at one record in this many.
_RARE = 10_000
_MINOR_WEIGHT, _GENERIC_WEIGHT, _CHARACTER_WEIGHT = 0.1, 0.4, 0.5
_SHORTEST_PART, _TYPO_HANDLE = 4, 2
_DIGITS = re.compile(r"\d+")
_ONE_SLIP_FROM, _TWO_SLIPS_FROM = 5, 9

type _Link = tuple[float, int, bool]
"""How like a token a term is, which token, and whether they differ by a typo."""


@dataclass(slots=True)
class NameMatch:
    """A record, and the words of the query that name it."""

    record: Record
    mask: Mask = 0
    name: str = ""
    name_weight: float = 0
    """How surely that name names the place."""
    weight: float = 0
    """The rarity of the matched words, summed."""
    similarity: float = 0
    """How alike the matched words are."""
    share: float = 0
    """How much of the name they are."""
    missing: float = 0
    """The rarity of the rarest word of the name that the query lacks."""
    is_exact: bool = False
    slips: Mask = 0
    """The words that were taken for typos."""
    loose: Mask = 0
    """The words that are only like those of the name: translated, inflected or misspelt."""
    is_reordered: bool = False
    lacks_number: bool = False
    other_names: Mask = 0
    """The words that are in any of its names."""
    number: Mask = 0
    """For an address, the words of the house number."""
    approximate: Notice | None = None

    @property
    def worth(self) -> float:
        """A rough score, to choose among the names of one record and to keep short lists short."""
        return self.weight * (1 + self.share + self.is_exact / 2) * (1 + self.name_weight) / 5


class Matcher:
    """For one query, and the sources that say how rare its words are."""

    def __init__(self, marks: Annotation, sources: Sequence[PlaceSource], subject: Mask) -> None:
        """`subject` are the words that may all be one name."""
        self._marks, self._text = marks, marks.text
        self.frequency = sources[0].frequency if len(sources) == 1 else cache(partial(_total_frequency, sources))
        self._size = _RARE + sum(source.size for source in sources)
        self._weights: dict[str, float] = {}
        self._sums: dict[Mask, float] = {}
        self._links: dict[str, list[_Link]] = {}
        self._matches: dict[PlaceId, NameMatch] = {}
        self._tokens_with: dict[str, list[int]] = defaultdict(list)
        self.unknown = 0
        """The words that no name in the sources has."""
        self.weights = []
        # The "town" of "hotel in the old town" is in no name.
        placed_centres = union(mask for mask, _ in marks.centres) & union(mask for mask, _ in marks.placings)
        for at, (term, *_) in enumerate(marks.text.tokens):
            is_unknown, is_wording = not self.frequency(term), marks.wording >> at & 1
            size = _TYPO_HANDLE if is_unknown and not is_wording else _SHORTEST_PART
            for key in (term, *(other for other, _ in variants(term)), f"^{term[:size]}", f"{term[-size:]}$"):
                self._tokens_with[key] += [at] * (not placed_centres >> at & 1)
            self.unknown |= is_unknown << at
            self.weights.append(min(self.weight(term), _GENERIC_WEIGHT if is_wording else 1))
        self.glued = {
            one.term + other.term: at
            for at, (one, other) in enumerate(pairwise(marks.text.tokens))
            if other.gap == SPACE and (one.term + other.term).isalpha() and not marks.text.characters >> at & 3
        }
        """Each two words as one, as "Green Mount" is written in "Greenmount", with the position of the first."""
        self._handles = frozenset([*self._tokens_with, *self.glued])
        self._terms = frozenset(token.term for token in marks.text.tokens)
        self._subject = subject = hull(subject)
        self.subject_key = key = "".join([marks.text.tokens[at].word for at in positions(subject)])
        self._key_lengths = range(len(key) - 1, len(key) + 2) if len(key) >= _ONE_SLIP_FROM and key.isascii() else ()

    def rarity(self, term: str) -> float:
        return min(1, max(_MINOR_WEIGHT, math.log(self._size / (1 + self.frequency(term)), _RARE)))

    def weight(self, term: str) -> float:
        if (weight := self._weights.get(term)) is None:
            weight = self._weights[term] = min(self.rarity(term), _most_weight(term))
        return weight

    def weigh(self, mask: Mask) -> float:
        if (weight := self._sums.get(mask)) is None:
            weight = self._sums[mask] = sum([self.weights[at] for at in positions(mask)])
        return weight

    def match(self, record: Record, allowed: Mask) -> NameMatch:
        """The name that best fits some of the `allowed` words. Its mask is empty if none does."""
        whole = self._matches.get(record.id)
        if whole is None or whole.record.names != record.names:
            whole = self._matches[record.id] = self._match(record, self._text.all)
        return self._match(record, allowed) if whole.other_names & ~allowed else whole

    def _match(self, record: Record, allowed: Mask) -> NameMatch:
        best, other_names, stretches = NameMatch(record), 0, self._marks.stretches
        for name, name_weight in record.names:
            terms, key, other_key, handles = _analysed(name)
            exact = stretches.get(key) or stretches.get(other_key)
            if exact and not exact & ~allowed:
                found = NameMatch(record, exact, name, name_weight, self.weigh(exact), 1, 1, is_exact=True)
            elif len(key) in self._key_lengths and (misspelt := self._misspelt(key, allowed)):
                similarity, slips = 1 - 1 / len(key), misspelt & self.unknown or misspelt
                found = NameMatch(
                    record, misspelt, name, name_weight, self.weigh(misspelt) * similarity, similarity, similarity
                )
                found.slips = found.loose = slips & -slips
            elif handles.isdisjoint(self._handles):
                continue
            else:
                terms = self._recut(terms)
                links = [self._linked(term) for term in terms]
                linked = union([1 << at for some in links for _, at, _ in some]) & allowed
                if not linked or (
                    not linked & ~other_names
                    and (best.is_exact or (linked & ~best.mask == 0 and best.share > name_weight * NEARLY_WHOLE))
                ):
                    continue
                found = self._aligned(NameMatch(record, 0, name, name_weight), terms, links, allowed)
            other_names |= found.mask
            # A translation that only adds the town's name must not displace the very name that was typed.
            is_settled = best.is_exact and self._subject and not self._subject & ~best.mask
            if found.worth > best.worth and not (is_settled and found.loose):
                best = found
        best.other_names = other_names
        return best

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

    def words_in(self, written: str) -> Mask:
        """The tokens that a text holds letter for letter."""
        tokens = self._text.tokens
        terms = _terms_in(written)
        return sum({1 << at for term in terms for at in self._tokens_with.get(term, ()) if tokens[at].term == term})

    def _aligned(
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
        if free & text.acronyms:
            self._pair_initials(terms, pairs, free & text.acronyms)
        weights, last = 0.0, 0
        for place, term in enumerate(terms):
            # "Aachener" adds little to a name in Aachen.
            weight = _MINOR_WEIGHT if town and term.startswith(town) else self.weight(term)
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
                found.weight += self.weights[at] * similarity
                weights += self.weights[at]
            found.mask |= 1 << at
            found.slips |= is_slip << at
            found.loose |= (similarity < 1) << at
            found.is_reordered |= at < last
            last = at
        if not found.mask & (self._marks.core | text.capitalised & ~self._marks.minor):
            return NameMatch(found.record)
        found.share, found.similarity = matched / total, found.weight / weights
        return found

    def _pair_initials(self, terms: Sequence[str], pairs: dict[int, _Link], acronyms: Mask) -> None:
        """Pairs "UN" with "United Nations"."""
        initials = "".join(["-" if place in pairs else term[0] for place, term in enumerate(terms)])
        for at in positions(acronyms):
            letters = self._text.tokens[at].term
            if (start := initials.find(letters)) >= 0:
                pairs |= dict.fromkeys(range(start, start + len(letters)), (1 - _MINOR_WEIGHT, at, False))

    def _linked(self, term: str) -> list[_Link]:
        if (links := self._links.get(term)) is None:
            links = self._links[term] = []
            for at in {at for key in _handles(term) & self._handles for at in self._tokens_with[key]}:
                similarity, is_slip = _compare(self._text.tokens[at].term, term)
                if similarity:
                    links.append((similarity, at, is_slip))
        return links


def _total_frequency(sources: Sequence[PlaceSource], term: str) -> int:
    return sum([source.frequency(term) for source in sources])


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
def _analysed(name: str) -> tuple[Sequence[str], str, str, frozenset[str]]:
    """A name's terms, its two keys, and the handles of its terms."""
    terms, written = name_terms(name), name.replace(" ", "")
    other_key = next(iter(keys_of(name) - {written}), written)
    return terms, written, other_key, frozenset().union(*(_handles(term) for term in terms if term not in MINOR))


@lru_cache(_NAMES_REMEMBERED)
def _handles(term: str) -> frozenset[str]:
    """Two terms that are at all alike share one of these."""
    sizes = (_TYPO_HANDLE, _SHORTEST_PART) if len(term) >= _SHORTEST_PART else ()
    ends = (end for size in sizes for end in (f"^{term[:size]}", f"{term[-size:]}$"))
    return frozenset((term, *(other for other, _ in variants(term)), *ends))


@lru_cache(_NAMES_REMEMBERED)
def _terms_in(written: str) -> Sequence[str]:
    return name_terms(fold(written))


@lru_cache(_NAMES_REMEMBERED)
def _stem(town: str) -> str:
    return fold(town)[:_ONE_SLIP_FROM]


@lru_cache(_NAMES_REMEMBERED)
def _most_weight(term: str) -> float:
    """Some words say little, however rare they are in one region."""
    if term in MINOR:
        return _MINOR_WEIGHT
    if term in STREET_TYPES or kinds_named(term):
        return _GENERIC_WEIGHT
    return 1 if term.isascii() else min(1, _CHARACTER_WEIGHT * len(term))
