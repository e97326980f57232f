"""Lists what the wanted place may be in or near, inside one town."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from thataway.core.geo import Point, wrap_longitude
from thataway.core.notices import Notice
from thataway.core.place import Kind
from thataway.places.areas import OLD_TOWN, is_area
from thataway.places.sameness import same_place
from thataway.places.search.candidates.candidate import kind_mask
from thataway.places.search.candidates.kinds import Lister
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.notices import AnchorTaken, Halfway, OldTownGuessed, SeveralAnchors
from thataway.places.search.presenting import name_of
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.scope import QueryAnchor, Scope
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, first, hull, span
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.vocabulary.meanings import Asked

_MOST_ANCHORS = 2
_LEAST_SHARE, _OWN_NAME, _LANDMARK = 0.6, 0.8, 0.45
_MARKED_BONUS, _AREA_BONUS, _KEPT_SHARE = 0.6, 0.3, 0.6
_SAME_SPOT_M, _SAME_ANCHOR_M, _CLEAR_LEAD = 150, 500, 0.05


class AnchorFinder:
    def __init__(
        self, marks: Annotation, scope: Scope, quarters: Sequence[Mention], language: str, now: datetime
    ) -> None:
        """`quarters` are the gazetteer's parts of the town."""
        self._quarters = quarters
        self._marks, self._scope, self._language, self._now = marks, scope, language, now
        self._subject = marks.core & ~scope.mask
        self._stretches = [mask for mask, _ in marks.placings if mask & self._subject]

    def anchors(self, matches: Sequence[NameMatch]) -> list[QueryAnchor]:
        """The few that are worth trying."""
        if halfway := self._halfway(matches):
            return [halfway]
        ranked = sorted([*self._named(matches), *self._of_a_kind()], key=lambda entry: -entry[0])
        kept: list[QueryAnchor] = []
        for worth, match in ranked:
            wider = [one.match for one in kept if one.match and not match.mask & ~one.mask]
            # The model chooses between the two best meanings of the same words.
            is_second = len(wider) == 1 and wider[0].mask == match.mask and _is_unlike(wider[0], match)
            if len(kept) < _MOST_ANCHORS and (is_second or not wider) and worth >= _KEPT_SHARE * ranked[0][0]:
                rivals = (one for other, one in ranked if one.mask == match.mask and abs(worth - other) < _CLEAR_LEAD)
                anchor = self._at(match, has_rival=any(_is_elsewhere(one, match) for one in rivals))
                kept.append(replace(anchor, lag=next(top for top, one in ranked if one.mask == match.mask) - worth))
        outlined = {one.mask for one in kept if one.match and is_area(one.match.record)}
        from_gazetteer = [
            QueryAnchor(one.covered.zone, one.own, None, one.is_set_off, self._is_near(one.own))
            for one in self._quarters
            if one.covered and one.own not in outlined
        ]
        return [*kept, *from_gazetteer[:1], *self._centre()]

    def _named(self, matches: Sequence[NameMatch]) -> Iterator[tuple[float, NameMatch]]:
        marks, matcher = self._marks, self._scope.matcher
        for match in matches:
            stretch = next((one for one in self._stretches if one & match.mask & self._subject), 0)
            if stretch and match.mask & ~stretch and not match.number:
                match = matcher.match(match.record, stretch)
            is_the_town = (
                self._scope.town and match.record.kind in (Kind.TOWN, Kind.STATE) and match.mask & self._scope.town.own
            )
            if (
                is_the_town
                or not match.mask & self._subject
                or (match.share < _LEAST_SHARE and not (stretch or is_area(match.record)))
            ):
                continue
            # The "station" of "near Shibuya station" belongs to the anchor.
            own_kind = kind_mask(marks, match.record) & (stretch or marks.text.beside(match.mask) & ~marks.plurals)
            rest = self._subject & ~match.mask
            mask = match.mask | (own_kind if rest & ~own_kind else 0)
            is_only_a_kind = not match.mask & self._subject & (~marks.kind_words | marks.weak_kinds * match.is_exact)
            lacking = stretch & rest & (~own_kind | marks.implied)
            if not self._subject & ~mask or (
                is_only_a_kind and not (stretch and match.mask & marks.text.capitalised and not lacking)
            ):
                continue
            is_weak = match.name_weight < _OWN_NAME or not (mask & ~match.loose | match.slips) & (
                marks.proper | marks.text.capitalised | marks.text.characters | match.is_exact * mask
            )
            if not stretch and (is_weak or hull(mask) & ~mask & self._subject):
                continue
            worth = (
                match.worth * match.similarity * (1 - _AREA_BONUS * match.is_reordered)
                + matcher.weigh(mask & ~match.mask)
                + match.record.prominence
                - is_stop(match.record.tags) * _CLEAR_LEAD
            )
            worth += _MARKED_BONUS * self._is_marked(mask) + _AREA_BONUS * (is_area(match.record) or bool(match.number))
            worth -= _AREA_BONUS * bool(match.approximate) + self._gap_km(match) / 10
            yield worth, replace(match, mask=mask)

    def _of_a_kind(self) -> Iterator[tuple[float, NameMatch]]:
        """ "Near the station" means the main one, or the nearest. So does the first word of "airport hotel"."""
        for stretch in self._stretches or self._modifiers():
            words = stretch & self._subject
            kind = next((kind for kind in self._marks.kinds if not words & ~kind.mask), None)
            # A need is met by many kinds of place. None stands in for a name, or for the day of "in Rome on a wet day".
            is_vague = kind and kind.topic and (words & self._marks.text.capitalised or not self._is_near(words))
            if kind and not is_vague and self._subject & ~stretch:
                for record, *_ in Lister(self._scope, Asked(), None, 1, self._now).places_of(kind).places:
                    if not self._stretches and record.prominence < _LANDMARK:
                        continue
                    notice = AnchorTaken(self._marks.text.quote(words), name_of(record, self._language))
                    weight = self._scope.matcher.weigh(words)
                    yield (
                        weight + _MARKED_BONUS + record.prominence,
                        NameMatch(record, words, "", 1, weight, 1, 1, approximate=notice),
                    )

    def _modifiers(self) -> list[Mask]:
        """The first of two kinds of place that are all that the query asks for."""
        kinds = [kind.mask for kind in self._marks.kinds if not kind.topic and not kind.mask & ~self._subject]
        pairs = ((one, other) for one in kinds for other in kinds if one.bit_length() == first(other))
        return [one for one, other in pairs if one | other == self._subject and not one & self._marks.plurals][:1]

    def _at(self, match: NameMatch, *, has_rival: bool = False) -> QueryAnchor:
        zone = Zone.of(match.record, name_of(match.record, self._language))
        if not zone.outline:
            # How far a point reaches is a guess, and the gazetteer's is often the better.
            sizes = (one.area.radius_m for one in self._quarters if one.own & match.mask and zone.radius_m)
            zone = replace(zone, radius_m=min([zone.radius_m, *sizes]))
        notices: list[Notice | None] = [match.approximate, SeveralAnchors(zone.name) if has_rival else None]
        if match.slips or (match.share < _LEAST_SHARE and not is_area(match.record)):
            notices.append(AnchorTaken(self._marks.text.quote(match.mask, " "), zone.name))
        marked, near = self._is_marked(match.mask), self._is_near(match.mask)
        return QueryAnchor(zone, match.mask, match, marked, near, tuple(filter(None, notices)))

    def _centre(self) -> Iterator[QueryAnchor]:
        town, zone = self._scope.town, self._scope.town_zone
        if not (town and zone and town.area.is_settlement):
            return
        # El Centro is a whole town.
        for mask, is_old in [centre for centre in self._marks.centres if centre[0] & ~town.own][:1]:
            centres = (source.centre(zone.centre, zone.radius_m, is_old) for source in self._scope.sources)
            record = next(filter(None, centres), None)
            found = Zone.of(record, zone.name) if record else Zone(zone.name, zone.centre, 0)
            is_guessed = is_old and not (record and OLD_TOWN in record.categories)
            yield QueryAnchor(found, mask, notices=(OldTownGuessed(zone.name),) * is_guessed)

    def _halfway(self, matches: Sequence[NameMatch]) -> QueryAnchor | None:
        """ "Cafes between the station and the cathedral"."""
        marks = self._marks
        start = marks.word("between").bit_length()
        joins = marks.word("corner_joins") >> start << start
        if not (start and joins and marks.kind_words & span(0, start)):
            return None
        ends = []
        for edge, end in pairwise([start, first(joins), len(marks.text)]):
            inside = (self._scope.matcher.match(one.record, span(edge, end)) for one in matches)
            best = max(inside, key=lambda one: one.worth + one.record.prominence * bool(one.mask), default=None)
            if best is None or best.share < _LEAST_SHARE:
                return None
            ends.append(best)
        (lat, lng), (other_lat, other_lng) = (end.record.point for end in ends)
        middle = Point((lat + other_lat) / 2, wrap_longitude(lng + wrap_longitude(other_lng - lng) / 2))
        notice = Halfway(*(name_of(end.record, self._language) for end in ends))
        return QueryAnchor(Zone("", middle, 0), hull(ends[0].mask | ends[1].mask), is_near=True, notices=(notice,))

    def _is_marked(self, mask: Mask) -> bool:
        return any(mask & one for one in self._stretches) or bool(mask & -mask & self._marks.text.commas)

    def _is_near(self, mask: Mask) -> bool:
        return any(is_near and stretch & mask for stretch, is_near in self._marks.placings)

    def _gap_km(self, match: NameMatch) -> float:
        zone = self._scope.town_zone or self._scope.origin
        return min(zone.gaps([match.record.point])[0] / 1000, 10) if zone else 0


def _is_unlike(one: NameMatch, other: NameMatch) -> bool:
    is_outdone = one.is_exact and one.name_weight >= _OWN_NAME and not other.is_exact
    return not is_outdone and one.name != other.name and one.record.point.distance_to(other.record.point) > _SAME_SPOT_M


def _is_elsewhere(rival: NameMatch, match: NameMatch) -> bool:
    gap_m = rival.record.point.distance_to(match.record.point) - rival.record.radius_m - match.record.radius_m
    return gap_m > _SAME_ANCHOR_M and not same_place(rival.record, match.record)
