"""Weighs the packaged landmarks against what the regions hold.

A landmark settles where a query is about and outranks small namesakes. Where local data has it, that is the answer.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from thataway.core.errors import InvalidArgument, NotFound, ThatawayError
from thataway.core.ids import Origin, PlaceId
from thataway.core.notices import Notice, Several
from thataway.core.place import Place
from thataway.places.describe.summary import SummaryEntry
from thataway.places.folding import fold, spellings
from thataway.places.gazetteer.area import Area
from thataway.places.landmarks import notices as say
from thataway.places.landmarks.atlas import Atlas, as_area, categories_of
from thataway.places.landmarks.landmark import MISPLACED_BY_M, Fame, Landmark
from thataway.places.landmarks.table import KeyType
from thataway.places.query import Bias, Query, Resolution
from thataway.places.record import Record
from thataway.places.search.answering.answers import PLAINLY_NAMED, Result
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.presenting import name_of, naming, place_of
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.where.scope import QueryAnchor
from thataway.places.search.where.zone import Zone
from thataway.places.search.world.landmark_mentions import LandmarkMention, LandmarkReader
from thataway.places.search.world.landmark_names import AS_WRITTEN, REWORDED, exact_names, loose_names
from thataway.places.source import Wanted
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import keys_of
from thataway.places.vocabulary.meanings import Role

type Onward = Callable[[Reading, Result], Result]
"""Takes a search on beyond the installed regions, given what they answered."""

_NEAR_M, _SAME_TOWN_M = 10_000, 50_000
_WIDE_FROM_M, _TOO_WIDE_TO_SEARCH_M = 5_000, 60_000
_NAMESAKES_TRIED = 8
_KIND_BONUS, _WELL_KNOWN = 0.3, 0.5


@dataclass(frozen=True, slots=True)
class LandmarkSearcher:
    atlas: Atlas
    searcher: Searcher

    def search(self, reading: Reading, trace: Trace, onward: Onward, *, asks_onward: bool = False) -> Result:
        """With `asks_onward`, a landmark that no region has is used only if nothing is found onward."""
        local = self.searcher.search(reading, trace)
        mention = self._mention(reading, local)
        if mention is None or self._stands(local, mention, reading):
            return onward(reading, self._with_namesake(reading, local))
        trace.note("landmark", mention)
        record = self._record(mention.landmark)
        if record is None and asks_onward and (beyond := onward(reading, local)) is not local and beyond.entries:
            return beyond
        if mention.is_anchor:
            return self._near(reading, mention, record, trace, onward)
        if record is None and local.best and _is_there(local, mention):
            return local
        if record is None and not asks_onward and (reading.query.wants_details or reading.marks.role(Role.FACT)):
            record, _ = self._fetched(mention.landmark, reading.query.language, onward)
        place = self._place(mention.landmark, record, naming(reading.query))
        notices = list(self._doubts(reading, mention, place, local))
        remarks = [] if record else _roughness(mention.landmark, place)
        asked = reading.marks.asked(mention.mask)
        return Result([SummaryEntry(place)], asked, notices, not notices, mention.is_unmistakable, remarks=remarks)

    def _with_namesake(self, reading: Reading, local: Result) -> Result:
        """An area that is small, or only loosely so named, is not sure where a landmark elsewhere has the very name."""
        whole, marks = reading.whole, reading.marks
        is_clear = whole and whole.quality >= PLAINLY_NAMED and whole.area.prominence >= _WELL_KNOWN
        if local.best or local.notices or not local.entries or is_clear or reading.query.bias:
            return local
        for landmark, mask, quality in exact_names(self.atlas, marks):
            is_listed = landmark.id.origin is Origin.LANDMARK
            if (
                is_listed
                and quality == AS_WRITTEN
                and mask == marks.text.all
                and _gap_m(local, landmark) > _SAME_TOWN_M
            ):
                other = self.atlas.place(landmark, reading.query.language).label
                return replace(
                    local, notices=[say.LandmarkNamesake(local.entries[0].place.label, other)], certain=False
                )
        return local

    def exact(self, found: Resolution, language: str, onward: Onward) -> Resolution:
        """Makes a place fit to end a route. An unconfirmed landmark is sought in map data, and refused without any."""
        landmark = self.atlas.table.by_id(found.place.id)
        if landmark is None:
            return found
        record, miss = self._record(landmark), None
        if record is None and not landmark.is_confirmed:
            record, miss = self._fetched(landmark, language, onward)
        notices = [notice for notice in found.notices if not isinstance(notice, say.RoughPosition)]
        if record:
            return Resolution(self._place(landmark, record, language), found.certain, tuple(notices))
        if not landmark.is_confirmed:
            refusal = say.NoExactPosition(found.place.label)
            if miss is None or type(miss) is NotFound:
                raise NotFound(refusal)
            raise type(miss)(Several((refusal, miss.notice)))
        if landmark.radius_m >= _WIDE_FROM_M:
            notices.append(say.WideLandmark(found.place.name, round(landmark.radius_m / 500)))
        return replace(found, notices=tuple(notices))

    def by_id(self, place_id: PlaceId, language: str) -> Place | None:
        landmark = self.atlas.table.by_id(place_id)
        return landmark and self.atlas.place(landmark, language)

    def may_outrank(self, text: str, town: Area) -> bool:
        """A quick test of whether a text that names a town may rather mean a landmark."""
        namesakes = self.atlas.table.find(KeyType.NAME, fold(text.partition(",")[0]).replace(" ", ""))
        return any(as_area(landmark).prominence > town.prominence for landmark in namesakes)

    def _fetched(self, landmark: Landmark, language: str, onward: Onward) -> tuple[Record | None, ThatawayError | None]:
        """The landmark as the sources beyond the regions have it, or why they do not."""
        place, bias = self.atlas.place(landmark, language), Bias(landmark.point, MISPLACED_BY_M)
        reading = replace(self.searcher.read(Query(landmark.names[0], bias, language)), mentions=(), whole=None)
        is_covered = self.searcher.sources.installed_near(landmark.point, 0)
        miss = NotFound(say.NoExactPosition(place.label)) if is_covered else self.searcher.answerer.not_covered([place])
        result = onward(reading, Result(miss=miss))
        is_found = result.best and result.certain and _gap_m(result, landmark) <= MISPLACED_BY_M
        return self._record(landmark) or (result.best.record if result.best and is_found else None), result.miss

    def _mention(self, reading: Reading, local: Result) -> LandmarkMention | None:
        if not (local.miss or local.ranking.candidates or reading.whole):
            return None  # A position or a postcode.
        reader, names = LandmarkReader(self.atlas, reading), list(exact_names(self.atlas, reading.marks))
        mention = reader.best(names)
        is_settled = mention and not reading.marks.core & ~mention.mask
        if mention and mention.is_placed and mention.landmark.radius_m >= _WIDE_FROM_M:
            is_settled = False  # The town may name a part of it.
        is_answered = local.entries and (local.certain or (local.best and local.best.scope.town))
        if is_settled or is_answered or (reading.whole and not local.miss):
            return mention
        return reader.best([*names, *loose_names(self.atlas, reading.marks)])

    def _stands(self, local: Result, mention: LandmarkMention, reading: Reading) -> bool:
        """Whether the regions' own answer, or their miss, is better than the landmark."""
        best, landmark, is_elsewhere = local.best, mention.landmark, _is_far_from_bias(mention, reading)
        if best is None:
            # The map round the bias may hold a namesake, and is yet to be looked at.
            return is_elsewhere and not mention.is_unmistakable
        named = best.scope.anchor.match if best.scope.anchor and mention.is_anchor else best.match
        if named and _bears_a_name(named.record, landmark) and _gap_m(local, landmark) <= _NEAR_M and best.scope.town:
            return True
        if _is_there(local, mention):
            if not mention.is_anchor:
                return local.certain or best.match.is_exact or bool(reading.marks.core & ~mention.mask)
            anchor = best.scope.anchor
            return (
                anchor.zone.gaps([landmark.point])[0] <= landmark.radius_m + MISPLACED_BY_M if anchor else not best.kind
            )
        if (
            _has_the_name(named, mention, reading)
            and not mention.is_placed
            and (is_elsewhere or landmark.fame < Fame.WORLDWIDE)
        ):
            return True
        accounts_for_more = bool(named and named.mask & mention.own and named.mask & reading.marks.core & ~mention.mask)
        is_a_guess = mention.quality < REWORDED and landmark.fame < Fame.ICON
        is_weak = not mention.is_unmistakable and (is_elsewhere or local.certain or is_a_guess)
        return accounts_for_more or is_weak

    def _near(
        self, reading: Reading, mention: LandmarkMention, record: Record | None, trace: Trace, onward: Onward
    ) -> Result:
        landmark, language = mention.landmark, naming(reading.query)
        place = self._place(landmark, record, language)
        radius_m = landmark.radius_m if landmark.radius_m >= _WIDE_FROM_M else 0
        zone = Zone.of(record, name_of(record, language)) if record else Zone(place.name, place.point, radius_m)
        notices = (*self._doubts(reading, mention, place, Result()), *([] if record else _roughness(landmark, place)))
        anchor = QueryAnchor(zone, mention.mask, is_near=not radius_m, notices=notices)
        anchored = replace(reading, mentions=(), whole=None, namesakes=None, anchor=anchor)
        if record or self.searcher.sources.installed_near(landmark.point, radius_m):
            return onward(anchored, self.searcher.search(anchored, trace))
        if radius_m > _TOO_WIDE_TO_SEARCH_M:
            return Result(miss=InvalidArgument(say.TooWideToSearch(place.name)))
        asked = reading.marks.asked(mention.mask, reading.marks.bare_kinds(mention.mask))
        result = onward(anchored, Result([], asked, miss=self.searcher.answerer.not_covered([place])))
        # What was fetched may hold the landmark itself.
        record = self._record(landmark)
        return self._near(reading, mention, record, trace, onward) if record else result

    def _record(self, landmark: Landmark) -> Record | None:
        """The landmark as an installed region has it."""
        reach_m = landmark.radius_m + MISPLACED_BY_M
        indexes = self.searcher.sources.installed_near(landmark.point, reach_m)
        keys = {key for name in landmark.names if indexes for one in spellings(name) for key in keys_of(one)}
        box = Zone("", landmark.point, reach_m).box(0)
        hits = [hit for index in indexes for hit in index.find(Wanted(keys=keys), box, _NAMESAKES_TRIED)]
        categories = set(categories_of(landmark.kind))
        records = [
            record
            for record in (hit.load() for hit in hits if box.holds(hit.point))
            if _may_be(record, landmark, categories)
        ]
        return max(
            records, key=lambda one: one.prominence + _KIND_BONUS * bool(categories & {*one.categories}), default=None
        )

    def _place(self, landmark: Landmark, record: Record | None, language: str) -> Place:
        return place_of(record, self.atlas.gazetteer, language) if record else self.atlas.place(landmark, language)

    def _doubts(self, reading: Reading, mention: LandmarkMention, place: Place, local: Result) -> Iterator[Notice]:
        marks, rival, language = reading.marks, mention.rival, reading.query.language
        if isinstance(rival, Landmark):
            yield say.LandmarkNamesake(place.label, self.atlas.place(rival, language).label)
        elif rival:
            yield say.LandmarkNamesake(place.label, self.atlas.gazetteer.place(rival, language).label)
        elif (
            local.best
            and _has_the_name(local.best.match, mention, reading)
            and not (mention.is_placed or _is_there(local, mention))
        ):
            yield say.LandmarkNamesake(place.label, local.entries[0].place.label)
        elif (
            mention.quality < REWORDED
            or _is_far_from_bias(mention, reading)
            or (mention.is_generic and not mention.is_unmistakable)
            or (marks.core & ~mention.mask and not mention.is_anchor)
        ):
            yield say.LandmarkTaken(
                marks.text.quote(mention.own, " ") if mention.is_anchor else reading.query.text, place.label
            )


def _is_far_from_bias(mention: LandmarkMention, reading: Reading) -> bool:
    """A town in the query beats the bias."""
    bias, landmark = reading.query.bias, mention.landmark
    gap_m = bias.centre.distance_to(landmark.point) - landmark.radius_m if bias else 0
    return gap_m > _SAME_TOWN_M and not mention.is_placed


def _has_the_name(match: NameMatch | None, mention: LandmarkMention, reading: Reading) -> bool:
    return bool(match and match.is_exact and not mention.own & reading.marks.core & ~match.mask)


def _bears_a_name(record: Record, landmark: Landmark) -> bool:
    is_its_kind = not set(categories_of(landmark.kind)).isdisjoint(record.categories)
    return is_its_kind and fold(record.tags.get("name", "")) in map(fold, landmark.names)


def _may_be(record: Record, landmark: Landmark, categories: set[str]) -> bool:
    """A stop, a cafe or a hotel that is named after a landmark is not the landmark."""
    if categories.intersection(record.categories):
        return True
    is_notable = record.fame > 0 or record.radius_m >= landmark.radius_m / 4
    return is_notable and not is_stop(record.tags) and "railway" not in record.tags


def _gap_m(result: Result, landmark: Landmark) -> float:
    return result.entries[0].place.point.distance_to(landmark.point) - landmark.radius_m


def _is_there(result: Result, mention: LandmarkMention) -> bool:
    return _gap_m(result, mention.landmark) <= (_NEAR_M if mention.is_anchor else MISPLACED_BY_M)


def _roughness(landmark: Landmark, place: Place) -> list[Notice]:
    return [] if landmark.is_confirmed else [say.RoughPosition(place.name, place.address)]
