"""Works out which words of a query a place accounts for: by its name, kind, address, surroundings or other tags."""

from collections.abc import Sequence
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.areas import is_area
from thataway.places.search.candidates.candidate import Candidate, Interpretation, kind_mask
from thataway.places.search.names.name_match import NEARLY_WHOLE, NameMatch
from thataway.places.search.reading import Reading
from thataway.places.search.where.scope import Scope
from thataway.places.search.words.text import Mask, first, runs, union
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import STREET_TYPES

_LANDMARK = 0.4
_CLOSE_BY_M = 500
_ADDRESS_KEYS = frozenset(
    {f"addr:{part}" for part in ("street", "housenumber", "postcode", "city", "suburb", "place", "quarter")}
    | {"addr:neighbourhood", "addr:housename", "branch"}
)
_FACT_KEYS = frozenset(
    {"cuisine", "denomination", "religion", "sport", "network", "operator", "brand", "description", "artwork_type"}
    | {"museum", "building", "clothes", "healthcare:speciality"}
)


class _Site(NamedTuple):
    """Something that words of the query may name only to say where."""

    mask: Mask
    point: Point
    radius_m: float


def says_where(match: NameMatch) -> bool:
    """Whether it is the sort of place that people find others by."""
    record = match.record
    is_address = bool(match.number) or record.kind is Kind.STREET
    return is_address or is_area(record) or record.prominence >= _LANDMARK or is_stop(record.tags)


class Accountant:
    """`matches` are those of one scope, among which are the landmarks and streets that the query names."""

    def __init__(self, reading: Reading, matches: Sequence[NameMatch] = ()) -> None:
        self._marks = marks = reading.marks
        telling = (marks.text.capitalised | marks.proper | marks.text.characters) & marks.core & ~marks.kind_words
        addresses = union(one.mask for one in matches if one.number)
        self._sites = [
            _Site(one.mask, one.record.point, one.record.radius_m)
            for one in matches
            if min(one.share, one.name_weight) >= NEARLY_WHOLE
            and one.mask & telling
            and not one.mask & addresses
            and says_where(one)
        ]
        self._site_words = union(site.mask for site in self._sites)
        towns = (one for one in reading.mentions if one.area.is_settlement)
        self._sites += [_Site(one.mask, one.area.point, one.area.radius_m) for one in towns]

    def candidate(self, interpretation: Interpretation, scope: Scope, match: NameMatch, kind: Mask = 0) -> Candidate:
        marks, record = self._marks, match.record
        kind_words = kind | kind_mask(marks, record)
        left = marks.text.all & ~scope.mask & ~match.mask & ~kind_words
        if any(not one & marks.core & ~scope.mask & ~match.mask for one in marks.alternatives):
            left &= ~union(marks.alternatives)
        candidate = Candidate(interpretation, scope, match, left, kind_words)
        if (left | (scope.anchor.mask if scope.anchor else 0)) & (marks.core | marks.postcodes):
            self._by_address(candidate)
        if candidate.left & marks.core:
            self._by_surroundings(candidate)
            facts = (record.tags[key].replace("_", " ") for key in _FACT_KEYS.intersection(record.tags))
            candidate.fact_words = union(map(scope.matcher.words_in, facts)) & candidate.left & marks.core
            candidate.left &= ~candidate.fact_words
            candidate.left_sites = candidate.left & self._site_words
        if origin := scope.origin or (scope.anchor and scope.anchor.zone):
            candidate.distance_m = origin.gaps([record.point])[0]
        if scope.town_zone:
            candidate.outside_m = scope.town_zone.gaps([record.point])[0]
        return candidate

    def _by_address(self, candidate: Candidate) -> None:
        record, tokens = candidate.record, self._marks.text.tokens
        parts = (record.locality.town, *(record.tags[key] for key in _ADDRESS_KEYS.intersection(record.tags)))
        if not (words := union(map(candidate.scope.matcher.words_in, parts)) & ~candidate.match.mask):
            return
        # "Street" alone says nothing.
        telling = (run for run in runs(words) if run & run - 1 or tokens[first(run)].term not in STREET_TYPES)
        candidate.address_words = union(telling)
        candidate.left &= ~candidate.address_words

    def _by_surroundings(self, candidate: Candidate) -> None:
        record, named = candidate.record, candidate.match.mask & ~candidate.scope.mask
        for mask, point, radius_m in self._sites:
            if mask & candidate.left and not mask & named & ~self._marks.kind_words and point != record.point:
                distance_m = point.distance_to(record.point)
                if distance_m <= radius_m + record.radius_m + _CLOSE_BY_M:
                    candidate.nearby_words |= mask & candidate.left
                    candidate.nearby_m = distance_m
        candidate.left &= ~candidate.nearby_words
