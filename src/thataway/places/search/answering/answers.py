"""Turns a ranking into an answer: its places with what is doubtful about them, or the reason why there are none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from thataway.core.errors import InvalidArgument, NotCovered, NotFound, ThatawayError
from thataway.core.notices import Notice, Several
from thataway.core.place import Place
from thataway.places.describe.summary import SummaryEntry
from thataway.places.folding import fold
from thataway.places.gazetteer.area import AreaMatch
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Query, Resolution
from thataway.places.search import notices as say
from thataway.places.search.answering.doubts import doubts
from thataway.places.search.answering.results import places_for
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.candidates.kinds import Listed
from thataway.places.search.presenting import name_of, naming, place_of
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.ranking import SURE_FROM, Ranking
from thataway.places.search.where.coverage import BIAS_REACH_M, Sources
from thataway.places.search.where.mentions import Mention
from thataway.places.vocabulary.meanings import Asked

PLAINLY_NAMED = 0.9
_BARELY_KNOWN, _WELL_KNOWN = 20_000, 0.55
_MOST_REGIONS_NAMED = 5
_WORTH_A_MENTION, _NEARLY_WHOLE = 0.05, 0.75


@dataclass(slots=True)
class Result:
    entries: list[SummaryEntry] = field(default_factory=list)
    asked: Asked = field(default_factory=Asked)
    notices: list[Notice] = field(default_factory=list)
    certain: bool = True
    located: bool = True
    """Whether the query itself says where it is."""
    anchor: str = ""
    """What the distances are from, if not from the bias."""
    ranking: Ranking = field(default_factory=Ranking)
    miss: ThatawayError | None = None
    """Why there are no entries."""
    remarks: list[Notice] = field(default_factory=list)
    """Notices that do not make it less sure which place is meant."""
    is_village: bool = False
    """The answer is a small town, and the query is only its name, which many other things may bear."""

    @classmethod
    def of(cls, resolution: Resolution) -> "Result":
        return cls([SummaryEntry(resolution.place)], notices=list(resolution.notices), certain=resolution.certain)

    @property
    def best(self) -> Candidate | None:
        """The candidate behind the entries, if they are records."""
        best = self.ranking.candidates[0] if self.entries and self.ranking.candidates else None
        return None if best is None or best.area else best


@dataclass(frozen=True, slots=True)
class Answerer:
    gazetteer: Gazetteer
    sources: Sources
    not_covered: Callable[[Sequence[Place]], NotCovered]
    unavailable: Callable[[], Sequence[Notice]]

    def answer(self, reading: Reading, ranking: Ranking) -> Result:
        if ranking.is_a_miss:
            return self._miss(reading, ranking)
        best = ranking.candidates[0]
        result = self.area(reading, best.area) if best.area else self._records(reading, ranking)
        result.ranking = ranking
        is_minor = best.area and not best.area.covered and best.area.area.prominence < _WELL_KNOWN
        if is_minor and any(one.is_whole(reading.marks) for one in ranking.candidates):
            result.located, result.is_village = False, True  # The rest of a trip may show that the other is meant.
        marks = reading.marks
        if best.area and (left := best.left & (marks.core | marks.units & ~marks.postcodes & ~marks.case_endings)):
            result.notices.append(say.Unmatched(marks.text.quote(left), result.entries[0].place.label))
        result.certain = (
            result.certain and not result.notices and (ranking.probability >= SURE_FROM or best.is_whole(reading.marks))
        )
        return result

    def area(self, reading: Reading, mention: Mention) -> Result:
        found = reading.namesakes or self.gazetteer.find(reading.marks.text.quote(mention.mask), reading.query.bias)
        if found is None or mention.area not in (found.area, *found.rivals):
            found = AreaMatch(mention.area, mention.quality, True, ())
        namesakes = sorted(
            (found.area, *found.rivals), key=lambda area: bool(found.rivals) and not self.sources.installed_for(area)
        )
        result = self.town(reading.query, found._replace(area=namesakes[0], rivals=tuple(namesakes[1:])))
        result.asked = reading.marks.asked(mention.mask)
        return result

    def town(self, query: Query, found: AreaMatch) -> Result:
        area = found.area
        place, *others = (self.gazetteer.place(one, query.language) for one in (area, *found.rivals))
        notices: list[Notice] = [say.OtherTowns(place.label, " and ".join(one.label for one in others))] * bool(others)
        if found.quality <= BELIEVABLE_QUALITY:
            notices.append(say.LooselyNamedTown(place.label))
        is_small = area.is_settlement and area.population < _BARELY_KNOWN
        is_village = is_small and any(match.area == area for match in self.gazetteer.named(fold(query.text)))
        if is_village and not (notices or query.bias or query.region_code):
            notices.append(say.BareVillage(place.label))
        certain = found.certain and found.quality >= PLAINLY_NAMED and not notices
        return Result(
            [SummaryEntry(place)], Asked(), notices, certain, not (others or is_village), is_village=is_village
        )

    def _records(self, reading: Reading, ranking: Ranking) -> Result:
        best, marks, language = ranking.candidates[0], reading.marks, naming(reading.query)
        scope, listing = best.scope, best.listing
        places, notices = places_for(reading, ranking)
        keys = listing.keys if listing else frozenset[str]()
        named = scope.mask | (0 if listing else best.match.mask)
        asked = marks.asked(named, keys, best.words_left(marks) if listing else 0)
        origin = scope.origin if scope.zone and not scope.is_inside else None
        anchor = scope.zone.name if scope.zone and (origin or (listing and listing.is_outside)) else ""
        if (limit := marks.limit) and limit.bearing is None:
            measured = [one for one in places if one.distance_m is not None]
            if limit.metres is None or not measured:
                notices.append(say.DistanceNotApplied() if limit.metres else say.TimeNotChecked())
            elif not (places := [one for one in measured if (one.distance_m or 0) <= limit.metres]):
                return Result([], asked, miss=NotFound(_none_within(limit.metres, measured[0], anchor, language)))
        entries = [
            SummaryEntry(place_of(record, self.gazetteer, language), distance_m, best.match.approximate is not None)
            for record, distance_m, _ in places[: reading.query.limit]
        ]
        notices += doubts(reading, ranking, places[: reading.query.limit], entries[0].place, self.gazetteer)
        is_whole = bool(listing) or best.match.share * best.match.similarity >= _NEARLY_WHOLE
        located = bool(scope.anchor and not scope.anchor.match) or bool(
            scope.town and (scope.town.area.is_settlement or not scope.town.own & best.match.mask)
        )
        return Result(entries, asked, notices, is_whole, located, anchor)

    def _miss(self, reading: Reading, ranking: Ranking) -> Result:
        marks, where = reading.marks, reading.where
        town = self.gazetteer.place(where.area, reading.query.language) if where else None
        placing = where.mask if where else reading.anchor.mask if reading.anchor else 0
        asked = marks.asked(placing, marks.bare_kinds(placing))
        return Result(
            [],
            asked,
            ranking=ranking,
            miss=self._reason(reading, ranking, town, asked),
        )

    def town_named(self, reading: Reading) -> Place | None:
        """ "Eiffel Tower Paris" names one. "Mount Washington" and "Washington Square Park" do not."""
        where = reading.where
        if not (
            where
            and where.area.is_settlement
            and where.is_credible
            and (where.is_set_off or not where.own & 3 or reading.marks.text.characters)
        ):
            return None
        return self.gazetteer.place(where.area, reading.query.language)

    def _reason(self, reading: Reading, ranking: Ranking, town: Place | None, asked: Asked) -> ThatawayError:
        where, bias, marks = reading.where, reading.query.bias, reading.marks
        if where and town and not where.covered:
            error, rest = self.not_covered([town]), marks.text.quote(marks.core & ~where.mask, " ")
            if not where.area.is_settlement and self.gazetteer.find(rest):
                return NotCovered(Several((say.UnknownTown(rest, town.name), error.notice)))
            return error
        if bias and not where and not self.sources.installed_near(bias.centre, BIAS_REACH_M + (bias.radius_m or 0)):
            nearest = self.gazetteer.nearest_town(bias.centre)
            there = self.gazetteer.place(nearest).label if nearest else ""
            return self.not_covered([replace(Place.at(bias.centre, "The location bias"), address=there)])
        if asked.keys and not (where or bias or reading.anchor):
            return InvalidArgument(say.SayWhere())
        placed = f" in {where.area.name}" if where else " nearby" if bias else ""
        placed = f" at {reading.anchor.zone.name}" if reading.anchor else placed
        nothing = (
            say.NoSuchKind(placed, " that meets the conditions" * asked.filters)
            if asked.keys
            else say.NoSuchName(placed)
        )
        return NotFound(Several((nothing, *self._hints(reading, ranking, town))))

    def _hints(self, reading: Reading, ranking: Ranking, town: Place | None) -> Iterator[Notice]:
        where, marks = reading.where, reading.marks
        closest = next((one for one in ranking.candidates if not one.area), None)
        if closest and (failed := closest.scope.matcher.unknown & closest.left & marks.core & ~marks.kind_words):
            yield say.FailedWords(marks.text.quote(failed))
        if closest and closest.share >= _WORTH_A_MENTION and closest.record.names:
            yield say.ClosestRefused(place_of(closest.record, self.gazetteer, naming(reading.query)))
        if where and town and where.covered:
            yield from [say.PartlyCovered(town.label)] * (not where.covered.wholly)
            return
        if reading.anchor:
            return
        names = list(dict.fromkeys(index.region_name for index in self.sources.installed()))
        listed = ", ".join(names[:_MOST_REGIONS_NAMED]) + " and others" * (len(names) > _MOST_REGIONS_NAMED)
        yield say.OnlyInstalled(listed or "none")
        yield from self.unavailable()


def _none_within(metres: float, nearest: Listed, anchor: str, language: str) -> Notice:
    name = name_of(nearest.record, language)
    return say.NoneWithin(metres, f" of {anchor}" * bool(anchor), f", {name}," * bool(name), nearest.distance_m or 0)
