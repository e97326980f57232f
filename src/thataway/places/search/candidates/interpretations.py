"""Lists the interpretations of a query in one scope, each with the places that it may mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from operator import itemgetter

from thataway.places.record import Record
from thataway.places.search.candidates.accounting import Accountant, says_where
from thataway.places.search.candidates.anchors import AnchorFinder
from thataway.places.search.candidates.candidate import Candidate, Interpretation
from thataway.places.search.candidates.kinds import Lister, Listing, is_in_country, tiers
from thataway.places.search.candidates.retrieval import Retriever
from thataway.places.search.candidates.rules import (
    is_incidental,
    without_guesses,
    without_next_towns,
    without_other_streets,
)
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.presenting import naming
from thataway.places.search.reading import Reading
from thataway.places.search.trace import Trace
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.scope import Scope
from thataway.places.search.words.kind_spans import KindSpan
from thataway.places.search.words.text import Mask, first, union
from thataway.places.vocabulary.needs import Topic

_MOST_KINDS, _LISTED, _MOST_NAMED = 3, 4, 5
_AT_REACH_M, _NEAR_REACH_M, _CLOSE_BY_M = 1_500, 8_000, 500
_WORTH_SCORING = 0.4


class Interpreter:
    """For one query."""

    def __init__(self, reading: Reading, now: datetime, trace: Trace) -> None:
        self._reading, self._query, self._marks = reading, reading.query, reading.marks
        self._now, self._trace = now, trace
        self._accountant = Accountant(reading)

    def retriever(self, scope: Scope, without: Mask = 0) -> Retriever:
        return Retriever(scope, self._marks, self._marks.text.all & ~without, self._query.limit, self._trace)

    def retrieve(self, scope: Scope) -> Retriever:
        found = self.retriever(scope)
        found.everything()
        return found

    def candidates(self, found: Retriever, quarters: Sequence[Mention] = ()) -> Iterator[Candidate]:
        """`quarters` are the gazetteer's parts of the scope's town that the query names."""
        scope, marks = found.scope, self._marks
        is_placed = any(stretch & found.subject for stretch, _ in marks.placings)
        is_a_name = found.exact and found.subject & ~marks.kind_words and not found.subject & marks.plurals
        if is_a_name and not is_placed:
            yield from self.named(scope, found.matches)
            return
        self._accountant = Accountant(self._reading, [one for one in found.matches if one.mask & found.subject])
        yield from self.named(scope, found.matches)
        anchors = AnchorFinder(marks, scope, quarters, naming(self._query), self._now).anchors(found.matches)
        # No answer need account for "old town", so the whole town's list would seem as good as that of its centre.
        if all(anchor.mask & marks.core for anchor in anchors):
            yield from self.of_kinds(scope, found.matches)
        for anchor in anchors:
            yield from self.beside(replace(scope, anchor=anchor), found.matches)

    def beside(self, scope: Scope, matches: Sequence[NameMatch]) -> Iterator[Candidate]:
        """The candidates in or near the scope's anchor."""
        anchor, marks = scope.anchor, self._marks
        assert anchor
        self._trace.note("area", anchor.zone)
        taken = anchor.mask if anchor.is_marked else 0
        near = self.retriever(scope, taken)
        if near.subject & (~marks.kind_words | marks.text.capitalised):
            near.whole_names()
            if anchor.is_marked and not near.exact:
                near.any_words(near.subject, anchor.zone.box(_CLOSE_BY_M))
                near.branches(matches)
        known = {(match.record.id, match.number) for match in near.matches}
        near.matches += [
            scope.matcher.match(match.record, marks.text.all & ~taken)
            if match.mask & taken and not match.number
            else match
            for match in matches
            if (match.record.id, match.number) not in known
            and match.mask & near.subject
            and (anchor.is_marked or not near.subject & ~match.mask)
        ]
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
        if anchor.is_marked or anchor.match is None or says_where(anchor.match) or near.subject & marks.plurals:
            yield from self.of_kinds(scope, within)

    def named(self, scope: Scope, matches: Sequence[NameMatch]) -> Iterator[Candidate]:
        marks, town = self._marks, scope.town
        subject = marks.core & ~scope.mask
        telling = marks.text.all & ~scope.mask | (town.own if town and not scope.anchor else 0)
        mapped = union(kind.mask for kind in marks.kinds if any(map(scope.matcher.frequency, next(tiers(kind), ()))))
        matches = [
            match for match in matches if match.mask & telling and not is_incidental(match, marks, subject, mapped)
        ]
        least = _WORTH_SCORING * max(
            (match.worth for match in matches if match.mask & subject or not subject), default=0
        )
        most = _MOST_NAMED + self._query.limit
        if scope.origin and len(matches) > most:
            gaps = scope.origin.gaps([match.record.point for match in matches])
            matches = [match for _, match in sorted(zip(gaps, matches, strict=True), key=itemgetter(0))]
        matches.sort(key=lambda match: -round(match.worth + match.record.prominence / 2, 1 if scope.origin else 3))
        matches = without_other_streets(without_next_towns(matches, scope.town_zone))
        for match in without_guesses(matches, marks.units)[:most]:
            if town and not is_in_country(match.record, town.area.country_code, scope.town_zone):
                continue
            one = self._accountant.candidate(
                Interpretation.ADDRESS if match.number else Interpretation.NAME, scope, match
            )
            is_told = match.mask & ~scope.mask or one.kind_words & subject or (match.is_exact and not subject)
            if is_told and (match.worth >= least or one.kind_words or one.address_words):
                yield one

    def of_kinds(self, scope: Scope, matches: Sequence[NameMatch]) -> Iterator[Candidate]:
        marks = self._marks
        if not (marks.kinds and (scope.zone or scope.bias)):
            return
        lister = Lister(scope, marks.asked(scope.mask), marks.limit, max(_LISTED, self._query.limit), self._now)
        for kind in self._kinds(scope):
            listing = lister.places_of(kind)
            self._trace.note("retrieve", len(listing.places), "of the kind", marks.text.quote(kind.mask), scope)
            if listing.places:
                others = (match.record for match in matches if _is_of(kind, listing, match))
                passing = (record for record in others if lister.unconfirmed(record) is not None)
                yield from self._of_kind(kind, listing, scope, passing)

    def _of_kind(self, kind: KindSpan, listing: Listing, scope: Scope, others: Iterator[Record]) -> Iterator[Candidate]:
        """The first of its list, and any other that accounts for further words or fits better."""
        marks = self._marks
        allowed = marks.text.all & ~(scope.anchor.mask if scope.anchor else 0)
        has_words = kind.topic or marks.core & ~scope.mask & ~kind.mask
        is_ordered = scope.origin or not kind.topic
        given: list[tuple[Mask, float]] = []
        for record in chain((one.record for one in listing.places[:_LISTED]), others):
            match = scope.matcher.match(record, allowed) if has_words else NameMatch(record)
            candidate = self._accountant.candidate(Interpretation.KIND, scope, match, kind.mask)
            # A name that has the dish speaks for a place too.
            fit = kind.fit(record.categories) + scope.matcher.weigh(match.mask & marks.implied)
            if all(left & ~candidate.left or (fit > other and not scope.origin) for left, other in given):
                candidate.kind, candidate.listing = kind, listing
                given.append((candidate.left & marks.core, fit))
                yield candidate
            if kind.topic is Topic.GUIDE or (is_ordered and not candidate.left & marks.core):
                return

    def _kinds(self, scope: Scope) -> list[KindSpan]:
        """Of overlapping ones, the longest; of many, the first."""
        kinds: list[KindSpan] = []
        for kind in sorted(self._marks.kinds, key=lambda kind: -kind.mask.bit_count()):
            wider = (other for other in kinds if not kind.mask & ~other.mask)
            is_part = any(kind.mask != other.mask or kind.weights == other.weights for other in wider)
            if not is_part and not kind.mask & scope.mask:
                kinds.append(kind)
        return sorted(kinds, key=lambda kind: first(kind.mask))[:_MOST_KINDS]


def _is_of(kind: KindSpan, listing: Listing, match: NameMatch) -> bool:
    """Whether a place that has other words of the query is of a kind, though it is not high in the list."""
    categories = match.record.categories
    return not listing.keys.isdisjoint(categories) or bool(
        match.mask & kind.mask and kind.topic and kind.fit(categories)
    )
