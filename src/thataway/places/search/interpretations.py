"""Lists the interpretations of a query in one scope, each with the places that it may mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.areas import is_area
from thataway.places.search.anchors import AnchorFinder
from thataway.places.search.annotation import Annotation, KindSpan
from thataway.places.search.candidate import Candidate, Interpretation, kind_mask
from thataway.places.search.kinds import Lister, is_in_country
from thataway.places.search.matching import NameMatch
from thataway.places.search.mentions import Mention
from thataway.places.search.presenting import naming
from thataway.places.search.reading import Reading
from thataway.places.search.retrieval import Retriever
from thataway.places.search.scope import Scope
from thataway.places.search.text import Mask, first, hull, runs, span, union
from thataway.places.search.trace import Trace
from thataway.places.source import WHOLE_NAME
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import STREET_TYPES
from thataway.places.vocabulary.meanings import Role
from thataway.places.vocabulary.needs import Topic

_MOST_KINDS, _LISTED, _MOST_NAMED = 4, 4, 10
_AT_REACH_M, _NEAR_REACH_M = 1_500, 8_000
_WORTH_SCORING, _NEARLY_WHOLE, _LANDMARK = 0.3, 0.8, 0.4
_CLOSE_BY_M = 500
_ADDRESS_KEYS = (
    *("addr:street", "addr:housenumber", "addr:postcode", "addr:city", "addr:suburb", "addr:place", "addr:quarter"),
    *("addr:neighbourhood", "addr:housename", "branch"),
)
_FACT_KEYS = frozenset(
    {
        "cuisine",
        "denomination",
        "religion",
        "sport",
        "network",
        "operator",
        "brand",
        "description",
        "artwork_type",
        "museum",
        "building",
        "clothes",
        "healthcare:speciality",
    }
)


class _Site(NamedTuple):
    """Something that words of the query may name only to say where."""

    mask: Mask
    point: Point
    radius_m: float


class Interpreter:
    """For one query."""

    def __init__(self, reading: Reading, now: datetime, trace: Trace) -> None:
        query, marks = reading.query, reading.marks
        self._query, self._marks, self._allowed, self._now, self._trace = query, marks, marks.text.all, now, trace
        self._alternatives = alternatives(marks)
        self._named_areas = [
            _Site(one.mask, one.area.point, one.area.radius_m) for one in reading.mentions if one.area.is_settlement
        ]
        self._sites = self._named_areas

    def whole_names(self, scope: Scope, least: Mask = 0) -> Retriever:
        found = Retriever(scope, self._marks, self._allowed, self._query.limit, self._trace)
        found.whole_names(least)
        return found

    def retrieve(self, scope: Scope) -> Retriever:
        """The cheap look-ups first, and the others only if those give no exact name."""
        marks, found = self._marks, self.whole_names(scope)
        exact = found.exact
        if exact and (exact.number or self._is_unrivalled(exact, found)):
            return found
        words = (marks.core | marks.text.capitalised & ~marks.minor) & self._allowed
        words &= ~scope.mask | (scope.town.own if scope.town and not scope.anchor else 0)
        found.any_words(words if found.subject else words & ~scope.mask)
        if not found.exact:
            stretches = [stretch & words for stretch, _ in marks.placings if stretch & found.subject]
            for stretch in (
                *stretches[:2],
                *self._alternatives,
                *([words & ~hull(sum(stretches))] if stretches else ()),
            ):
                if stretch & found.subject & ~marks.kind_words and found.subject & ~stretch:
                    found.any_words(stretch)
            if marks.numbers and not any(match.number and match.is_exact for match in found.matches):
                found.any_words(found.subject, kinds=[Kind.STREET])
            found.misspelt()
            found.derived()
        return found

    def _is_unrivalled(self, exact: NameMatch, found: Retriever) -> bool:
        """One word may be a shop's whole name, and yet mean a landmark that has it too."""
        marks, frequency = self._marks, found.scope.matcher.frequency
        if not exact.mask & found.subject & ~marks.kind_words or exact.name_weight < _NEARLY_WHOLE:
            return False
        bearers = frequency(WHOLE_NAME + exact.name.replace(" ", ""))
        return marks.text.count(found.subject) > 1 or frequency(marks.text.tokens[first(found.subject)].term) <= bearers

    def candidates(self, found: Retriever, quarters: Sequence[Mention] = ()) -> Iterator[Candidate]:
        scope, marks = found.scope, self._marks
        addresses = union(one.mask for one in found.matches if one.number)
        self._sites = self._named_areas + [
            (_Site(one.mask, one.record.point, one.record.radius_m))
            for one in found.matches
            if min(one.share, one.name_weight) >= _NEARLY_WHOLE
            and one.mask & (marks.text.capitalised | marks.proper | marks.text.characters)
            and one.mask & found.subject & ~marks.kind_words
            and not one.mask & addresses
            and _says_where(one)
        ]
        yield from self.named(scope, found.matches)
        is_settled = found.exact is not None and bool(found.subject & ~marks.kind_words)
        is_settled = is_settled and not any(stretch & found.subject for stretch, _ in marks.placings)
        if is_settled and not found.subject & marks.plurals:
            return
        yield from self.of_kinds(scope, found.matches)
        if scope.anchor is None:
            for anchor in AnchorFinder(marks, scope, naming(self._query), self._now).anchors(found.matches, quarters):
                yield from self.beside(replace(scope, anchor=anchor), found.matches)

    def beside(self, scope: Scope, matches: Sequence[NameMatch]) -> Iterator[Candidate]:
        """The candidates in or near the scope's anchor."""
        anchor, marks = scope.anchor, self._marks
        assert anchor
        self._trace.note("area", anchor.zone)
        allowed = self._allowed & ~(anchor.mask if anchor.is_marked else 0)
        near = Retriever(scope, marks, allowed, self._query.limit, self._trace)
        if near.subject & ~marks.kind_words or near.subject & marks.text.capitalised:
            near.whole_names()
            if not near.exact and anchor.is_marked:
                near.any_words(near.subject, anchor.zone.box(_AT_REACH_M / 3))
        known = {(match.record.id, match.number) for match in near.matches}
        for match in matches:
            if (
                (match.record.id, match.number) not in known
                and match.mask & near.subject
                and (anchor.is_marked or not near.subject & ~match.mask)
            ):
                is_cut = match.mask & ~allowed and not match.number
                near.matches.append(scope.matcher.match(match.record, allowed) if is_cut else match)
        reach_m = max(_NEAR_REACH_M if anchor.is_near else _AT_REACH_M, (marks.limit and marks.limit.metres) or 0)
        gaps = anchor.zone.gaps([match.record.point for match in near.matches])
        within = [
            match
            for match, gap in zip(near.matches, gaps, strict=True)
            if gap <= reach_m + match.record.radius_m
            and anchor.mask & ~match.mask & marks.core
            and not (anchor.match and anchor.match.record.id == match.record.id)
        ]
        yield from self.named(scope, within)
        if anchor.is_marked or anchor.match is None or _says_where(anchor.match) or near.subject & marks.plurals:
            yield from self.of_kinds(scope, within)

    def named(self, scope: Scope, matches: Sequence[NameMatch]) -> Iterator[Candidate]:
        marks, town = self._marks, scope.town
        subject = marks.core & ~scope.mask
        telling = marks.text.all & ~scope.mask | (town.own if town and not scope.anchor else 0)
        matches = [match for match in matches if match.mask & telling and not _is_incidental(match, marks, subject)]
        least = _WORTH_SCORING * max((match.worth for match in matches), default=0)
        matches.sort(key=lambda match: -match.worth - match.record.prominence / 2)
        for match in _in_town(matches, scope)[: _MOST_NAMED + self._query.limit]:
            record = match.record
            if town and not is_in_country(record, town.area.country_code, scope.town_zone):
                continue
            candidate = self._candidate(Interpretation.ADDRESS if match.number else Interpretation.NAME, scope, match)
            is_told = match.mask & ~scope.mask or candidate.kind_words & subject or (match.is_exact and not subject)
            if is_told and (match.worth >= least or candidate.kind_words or candidate.address_words):
                yield candidate

    def of_kinds(self, scope: Scope, matches: Sequence[NameMatch]) -> Iterator[Candidate]:
        """The first of each kind's list, and any other of that kind that accounts for further words."""
        marks = self._marks
        if not (scope.zone or scope.bias):
            return
        asked = marks.asked(scope.mask)
        lister = Lister(scope, asked, marks.limit, max(_LISTED, self._query.limit), self._now)
        for kind in self._kinds(scope):
            listing = lister.places_of(kind)
            self._trace.note("retrieve", len(listing.places), "of the kind", marks.text.quote(kind.mask), scope)
            if not listing.places:
                continue
            allowed = self._allowed & ~(scope.anchor.mask if scope.anchor else 0)
            records = [one.record for one in listing.places[:_LISTED]]
            records += [
                match.record
                for match in matches
                if (
                    not listing.keys.isdisjoint(match.record.categories)
                    or (match.mask & kind.mask and kind.topic and kind.fit(match.record.categories))
                )
                and lister.unconfirmed(match.record) is not None
            ]
            lefts: list[tuple[Mask, float]] = []
            for record in records:
                match = (
                    scope.matcher.match(record, allowed)
                    if kind.topic or marks.core & ~scope.mask & ~kind.mask
                    else NameMatch(record)
                )
                candidate = self._candidate(Interpretation.KIND, scope, match, kind.mask)
                # A name that has the dish, or the very word, speaks for a place too.
                fit = kind.fit(record.categories) + scope.matcher.weigh(match.mask & marks.kind_words & marks.implied)
                if all(left & ~candidate.left or (fit > other and not scope.origin) for left, other in lefts):
                    candidate.kind, candidate.listing = kind, listing
                    lefts.append((candidate.left, fit))
                    yield candidate
                if not candidate.left & marks.core and (scope.origin or not kind.topic or kind.topic is Topic.GUIDE):
                    break

    def _kinds(self, scope: Scope) -> list[KindSpan]:
        """Of overlapping ones, the longest; of many, those that fewest places are."""
        kinds: list[KindSpan] = []
        for kind in sorted(self._marks.kinds, key=lambda kind: -kind.mask.bit_count()):
            is_part = any(
                not kind.mask & ~other.mask and (kind.mask != other.mask or kind.weights == other.weights)
                for other in kinds
            )
            if not is_part and not kind.mask & scope.mask & ~self._marks.wording:
                kinds.append(kind)
        return sorted(kinds, key=lambda kind: first(kind.mask))[:_MOST_KINDS]

    def _candidate(self, interpretation: Interpretation, scope: Scope, match: NameMatch, kind: Mask = 0) -> Candidate:
        marks, record = self._marks, match.record
        kind_words = kind | kind_mask(marks, record)
        left = marks.text.all & ~scope.mask & ~match.mask & ~kind_words
        if any(not one & marks.core & ~scope.mask & ~match.mask for one in self._alternatives):
            left &= ~sum(self._alternatives)
        candidate = Candidate(interpretation, scope, match, left, kind_words)
        if (left | (scope.anchor.mask if scope.anchor else 0)) & (marks.core | marks.postcodes):
            parts = (record.locality.town, *(record.tags[key] for key in _ADDRESS_KEYS if key in record.tags))
            words = union(map(scope.matcher.words_in, parts)) & ~match.mask
            tokens = marks.text.tokens
            candidate.address_words = sum(
                run for run in runs(words) if run & run - 1 or tokens[first(run)].term not in STREET_TYPES
            )
            candidate.left &= ~candidate.address_words
        for mask, point, radius_m in self._sites if candidate.left & marks.core else ():
            is_apart = mask & candidate.left and not mask & match.mask & ~scope.mask and point != record.point
            if is_apart and point.distance_to(record.point) <= radius_m + record.radius_m + _CLOSE_BY_M:
                candidate.nearby_words |= mask & candidate.left
                candidate.nearby_m = point.distance_to(record.point)
        candidate.left &= ~candidate.nearby_words
        if candidate.left & marks.core:
            facts = (record.tags[key].replace("_", " ") for key in _FACT_KEYS.intersection(record.tags))
            candidate.fact_words = union(map(scope.matcher.words_in, facts)) & candidate.left & marks.core
            candidate.left &= ~candidate.fact_words
            candidate.left_sites = candidate.left & union(site.mask for site in self._sites[len(self._named_areas) :])
        if origin := scope.origin or (scope.anchor and scope.anchor.zone):
            candidate.distance_m = origin.gaps([record.point])[0]
        if scope.town_zone:
            candidate.outside_m = scope.town_zone.gaps([record.point])[0]
        return candidate


def _is_incidental(match: NameMatch, marks: Annotation, subject: Mask) -> bool:
    """ "Cafes" does not ask for the Café Royal, nor "Orly" for the stop of a shuttle to it."""
    if match.is_exact:
        return False
    if (
        not subject & ~marks.kind_words
        and not match.mask & ~subject
        and (subject & marks.plurals or not subject & (marks.text.capitalised | marks.text.characters))
        and not subject & marks.implied & ~marks.role(Role.CATEGORY)
    ):
        return True
    if (
        not match.mask & marks.core & ~marks.kind_words & ~marks.word("compass")
        and not match.mask & marks.implied
        and match.record.categories
        and not kind_mask(marks, match.record)
        and match.missing >= _WORTH_SCORING
    ):
        return True
    if is_stop(match.record.tags):
        return match.share < _WORTH_SCORING or (match.share < _NEARLY_WHOLE and not kind_mask(marks, match.record))
    return bool(match.slips) and match.record.kind is Kind.STREET and not match.number and match.missing > 0


def _in_town(matches: list[NameMatch], scope: Scope) -> list[NameMatch]:
    """A street that the town has is never taken from the next town, though only that one has the number."""
    zone, numbered = scope.town_zone, [match for match in matches if match.number]
    if not (zone and zone.outline and len(numbered) > 1):
        return matches
    gaps = zone.gaps([match.record.point for match in numbered])
    inside = {match.name for match, gap in zip(numbered, gaps, strict=True) if not gap}
    outside = [match for match, gap in zip(numbered, gaps, strict=True) if gap and match.name in inside]
    return [match for match in matches if not any(match is other for other in outside)]


def _says_where(match: NameMatch) -> bool:
    record = match.record
    return (
        bool(match.number)
        or record.kind is Kind.STREET
        or is_area(record)
        or record.prominence >= _LANDMARK
        or is_stop(record.tags)
    )


def alternatives(marks: Annotation) -> list[Mask]:
    """The names in "Aldi or Lidl near the station". None, unless there are several."""
    placed = min((first(stretch) - 1 for stretch, _ in marks.placings if first(stretch)), default=len(marks.text))
    end = min(placed, first(marks.text.commas) if marks.text.commas else placed)
    joins = marks.word("alternatives") & span(1, end - 1)
    names = list(runs(span(0, end) & ~joins)) if joins else []
    return (
        names
        if any(name & marks.core & ~marks.kind_words for name in names) and all(name & marks.core for name in names)
        else []
    )
