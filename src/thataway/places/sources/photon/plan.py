"""Chooses the one or two requests that a query is worth, and ranks what they bring."""

import re
from collections.abc import Iterator
from dataclasses import replace

from thataway.core.geo import Box
from thataway.core.place import Kind
from thataway.places.search.candidates.anchors import AnchorFinder
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.candidates.interpretations import Interpreter
from thataway.places.search.candidates.kinds import tiers
from thataway.places.search.candidates.rules import admissible
from thataway.places.search.presenting import naming
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.ranking import SURE_FROM, Ranking
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.where.coverage import Covered, circle_of
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.scope import QueryAnchor, Scope
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, first, hull, span, union
from thataway.places.sources.photon.client import PhotonCircle
from thataway.places.sources.photon.requests import ROUND_A_BIAS_M, PhotonRequests

_KINDS_REACH_M, _ROUND_AN_ANCHOR_M = 50_000, 5_000
_SLIGHT_BELOW = 0.3
_BEGINNING, _ENDING = re.compile(r"\b\w{1,2}\Z"), re.compile(r"#?\w{1,2}\b")


def town_of(reading: Reading) -> Mention | None:
    """In "cafes in Chelsea, New York", it is the city: Photon knows its quarters better than the gazetteer."""
    where = reading.where
    if where and where.score < _SLIGHT_BELOW:
        cities = (one for one in reading.mentions if one.is_set_off and one.area.is_settlement and one.own > where.own)
        return next(cities, where)
    return where


def first_kind(marks: Annotation, within: Mask) -> frozenset[str] | None:
    kinds = (kind for kind in marks.kinds if not kind.mask & ~within)
    kind = min(kinds, key=lambda kind: (first(kind.mask), -kind.mask), default=None)
    return next(tiers(kind)) if kind else None


class PhotonPlan:
    def __init__(
        self, reading: Reading, town: Mention | None, searcher: Searcher, requests: PhotonRequests, trace: Trace
    ) -> None:
        self._zone = zone = circle_of(town.area) if town else None
        self._town = town._replace(covered=Covered(zone, ())) if town and zone else None
        others = [one for one in reading.mentions if not (town and one.own & town.mask)]
        self._reading = replace(reading, mentions=[*filter(None, [self._town]), *others])
        self._marks, self._searcher, self._requests, self._trace = reading.marks, searcher, requests, trace
        self._interpreter = Interpreter(self._reading, searcher.now(), trace)
        self._subject = self._marks.core & ~(town.mask if town else 0)

    def ranking(self) -> Ranking:
        marks, subject = self._marks, self._subject
        if anchor := self._searcher.given_anchor(self._reading):
            return self._round(anchor)
        # In "a hotel to stay at near the pier", only the second stretch names something.
        for stretch, is_near in sorted(marks.placings, key=lambda one: not one.mask & subject & ~marks.kind_words):
            wanted = subject & ~stretch
            if stretch & subject and wanted and (is_near or self._is_a_kind(wanted)):
                anchor = self._anchor(stretch & subject)
                return self._round(anchor) if anchor else Ranking()
        if self._is_a_kind(subject) and self._ask_for_kind(subject):
            ranking = self._ranked(self._candidates())
            if not ranking.candidates or not ranking.candidates[0].left & (subject | marks.text.capitalised & ~1):
                return ranking
            self._ask_for_name(next(self._texts()))  # The other words may be part of a name.
            return self._ranked(self._candidates())
        ranking = Ranking()
        for mask in list(dict.fromkeys(self._texts()))[:2]:
            self._ask_for_name(mask)
            ranking = self._ranked(self._candidates(with_kinds=False))
            if not ranking.is_a_miss and (ranking.probability >= SURE_FROM or not ranking.candidates[0].left & subject):
                break
        if ranking.is_a_miss and not subject & ~marks.kind_words and self._ask_for_kind(subject):
            return self._ranked(self._candidates())
        return ranking

    def _is_a_kind(self, mask: Mask) -> bool:
        """ "Cafes" and "vegan restaurant" are. "The Coffee Shop" and "Newport Station" are first taken for names."""
        marks, town = self._marks, self._town
        kinds = mask & marks.kind_words
        is_title = kinds & marks.text.capitalised & ~1 or (town and not town.is_set_off and town.own < kinds)
        return bool(
            (kinds & marks.plurals and kinds == mask)
            or (
                kinds
                and not is_title
                and not mask
                & (marks.proper | marks.text.digits | (marks.text.capitalised | marks.text.characters) & ~kinds)
            )
        )

    def _texts(self) -> Iterator[Mask]:
        """What to ask for, in turn. Photon needs every word to match a name or an address."""
        marks, town, subject = self._marks, self._town, self._subject
        text = marks.text
        named = hull(subject | text.beside(subject) & text.capitalised & ~1 & ~(town.mask if town else 0))
        named = hull(
            named
            | union(
                title
                for title in marks.titles
                if title & subject and title & text.beside(title & subject) & marks.minor
            )
        )
        later = text.commas >> first(named) + 1 << first(named) + 1 & named
        head = named & span(0, first(later)) if later else 0
        if head & ~text.digits & subject and named & ~head & text.digits and not head & text.digits:
            yield head  # It would miss a place whose address the map lacks, if asked for both.
            yield named & ~head
        # Words that are only loosely an area stay in: Photon finds them in a name and in an address alike.
        yield hull(named | town.mask) if town and not town.is_set_off else named
        yield named
        yield from filter(None, [hull(subject & ~marks.kind_words)])

    def _ask_for_name(self, mask: Mask) -> None:
        town, zone, bias = self._town, self._zone, self._reading.query.bias
        box = self._scope().box if town and (town.is_set_off or not mask & town.mask) else None
        focus = PhotonCircle(zone.centre, zone.radius_m) if zone else None
        if bias and (box is None or box.holds(bias.centre)):
            focus = PhotonCircle(bias.centre, bias.radius_m or ROUND_A_BIAS_M)
        if mask:
            self._requests.name(self._typed(mask), focus, box)

    def _typed(self, mask: Mask) -> str:
        """Without spaces, the ends of a name may look like particles; and the counter in "5號" has no token."""
        text = self._marks.text
        start, end = text.tokens[first(mask)].start, text.tokens[mask.bit_length() - 1].end
        before, after = _BEGINNING.search(text.typed[:start]), _ENDING.match(text.typed[end:])
        return (before[0] if before else "") + text.typed[start:end] + (after[0] if after else "")

    def _ask_for_kind(self, mask: Mask) -> bool:
        """False if nothing says where."""
        keys, scope = first_kind(self._marks, hull(mask)), self._scope()
        origin, zone = scope.origin, scope.zone
        if not (keys and (centre := origin or zone)):
            return False
        if (
            origin
            or not zone
            or not self._requests.best_known(keys, PhotonCircle(zone.centre, zone.radius_m), zone.box(0))
        ):
            self._requests.nearest(keys, PhotonCircle(centre.centre, max(_KINDS_REACH_M, centre.radius_m)))
        return True

    def _anchor(self, mask: Mask) -> QueryAnchor | None:
        is_kind = not mask & (~self._marks.kind_words | self._marks.text.capitalised)
        if not (is_kind and self._ask_for_kind(mask)):
            self._ask_for_name(hull(mask))
        scope = self._scope()
        finder = AnchorFinder(self._marks, scope, (), naming(self._reading.query), self._searcher.now())
        anchors = finder.anchors(self._interpreter.retrieve(scope).matches)
        return next((anchor for anchor in anchors if anchor.mask & mask), None)

    def _round(self, anchor: QueryAnchor) -> Ranking:
        wanted, centre = self._subject & ~anchor.mask, anchor.zone.centre
        is_kind = self._is_a_kind(wanted)
        if is_kind and (keys := first_kind(self._marks, hull(wanted))):
            self._requests.nearest(keys, PhotonCircle(centre, _KINDS_REACH_M))
        elif wanted:
            focus, box = PhotonCircle(centre, ROUND_A_BIAS_M), Box.around(centre, _ROUND_AN_ANCHOR_M)
            self._requests.name(self._typed(hull(wanted)), focus, box)
        candidates = self._interpreter.beside(replace(self._scope(), anchor=anchor), ())
        return self._ranked([one for one in candidates if is_kind or not one.kind])

    def _scope(self) -> Scope:
        scope = self._searcher.scope(self._reading, [self._requests.source], self._town, self._zone)
        return replace(scope, is_everywhere=True)

    def _candidates(self, *, with_kinds: bool = True) -> list[Candidate]:
        """Places that came for a name must not pass for all there are of their kind."""
        found = self._interpreter.candidates(self._interpreter.retrieve(self._scope()))
        return [one for one in found if with_kinds or not one.kind]

    def _ranked(self, candidates: list[Candidate]) -> Ranking:
        # A street that is known only from its houses is no answer in itself.
        known = [one for one in candidates if one.record.kind is not Kind.STREET or one.record.id.number]
        known = admissible(known, self._reading)
        return self._searcher.ranking(self._reading, [*known, *self._searcher.areas(self._reading)], self._trace)
