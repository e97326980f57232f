"""One search, stage by stage: read the query, list its interpretations and their candidates, score them, answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from thataway.core.cancellation import checkpoint
from thataway.core.errors import InvalidArgument
from thataway.core.geo import Box
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Query
from thataway.places.record import Record
from thataway.places.search.answering.answers import PLAINLY_NAMED, Answerer, Result
from thataway.places.search.candidates.candidate import Candidate, Interpretation
from thataway.places.search.candidates.interpretations import Interpreter
from thataway.places.search.candidates.retrieval import Retriever
from thataway.places.search.candidates.rules import admissible
from thataway.places.search.names.matching import Matcher
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.notices import NoWords, PersonalPlace
from thataway.places.search.reading import Reading, read
from thataway.places.search.scoring.features import Featuriser
from thataway.places.search.scoring.model import RankingModel
from thataway.places.search.scoring.ranking import Ranking, rank
from thataway.places.search.trace import Trace
from thataway.places.search.where.coverage import BIAS_REACH_M, Sources
from thataway.places.search.where.direct import DirectReader
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.scope import QueryAnchor, Scope
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import first, hull, span
from thataway.places.source import NameSource, PlaceSource

# No shop or street outweighs a town as prominent as this.
_UNRIVALLED = 0.72
_SIZEABLE = 0.45
_MOST_TOWNS, _MOST_AREAS = 2, 3
_MOST_EXPLAINED = 5


@dataclass(frozen=True, slots=True)
class Searcher:
    gazetteer: Gazetteer
    sources: Sources
    name_sources: Sequence[NameSource]
    direct: DirectReader
    answerer: Answerer
    model: RankingModel
    now: Callable[[], datetime]

    def read(self, query: Query) -> Reading:
        return read(query, self.gazetteer, self.sources)

    def search(self, reading: Reading, trace: Trace) -> Result:
        query, marks, whole = reading.query, reading.marks, reading.whole
        trace.note("read", marks)
        if given := self.direct.place(query, marks.text, marks.text.all):
            return Result.of(given)
        if not marks.text.all or marks.is_personal:
            return Result(miss=InvalidArgument(PersonalPlace() if marks.is_personal else NoWords()))
        for mention in reading.mentions:
            trace.note("area", mention)
        if (
            whole
            and (whole.quality >= PLAINLY_NAMED or not marks.text.commas)
            and whole.area.prominence - (1 - whole.quality) / 2 >= _UNRIVALLED
        ):
            return self.answerer.area(reading, whole)
        return self.answerer.answer(reading, self.ranking(reading, self.candidates(reading, trace), trace))

    def ranking(self, reading: Reading, candidates: Sequence[Candidate], trace: Trace) -> Ranking:
        Featuriser(reading).describe(candidates)
        ranking = rank(candidates, self.model)
        for candidate in ranking.candidates[:_MOST_EXPLAINED]:
            trace.note("rank", _Explained(candidate, self.model))
        trace.note("decide", f"right: {ranking.probability:.2f}; the one place meant: {ranking.probability_of_one:.2f}")
        return ranking

    def candidates(self, reading: Reading, trace: Trace) -> list[Candidate]:
        interpreter = Interpreter(reading, self.now(), trace)
        if anchor := self.given_anchor(reading):
            sources = self.sources.installed_near(anchor.zone.centre, BIAS_REACH_M + anchor.zone.radius_m)
            return list(
                interpreter.beside(
                    Scope(sources, Matcher(reading.marks, sources, reading.marks.core & ~anchor.mask), anchor=anchor),
                    (),
                )
            )
        candidates = [*self._in_regions(reading, interpreter), *self.areas(reading)]
        return admissible(candidates, reading)

    def given_anchor(self, reading: Reading) -> QueryAnchor | None:
        """The landmark, position, postcode or place ID after "near" or "in"."""
        if reading.anchor:
            return reading.anchor
        marks = reading.marks
        for stretch, _ in marks.placings[:1]:
            rest = span(first(stretch), len(marks.text))
            for mask in dict.fromkeys((rest, hull(rest & (marks.core | marks.units)))):
                if marks.core & ~mask and mask and (given := self.direct.place(reading.query, marks.text, mask)):
                    zone = Zone(given.place.name, given.place.point, 0)
                    return QueryAnchor(zone, mask, is_near=True, notices=given.notices)
        return None

    def scope(self, reading: Reading, sources: Sequence[PlaceSource], town: Mention | None, zone: Zone | None) -> Scope:
        is_near = town is not None and bool(town.own >> 1 & reading.marks.near)
        matcher = Matcher(reading.marks, sources, reading.marks.core & ~(town.mask if town else 0))
        return Scope(sources, matcher, reading.query.bias, town, zone, is_near)

    def areas(self, reading: Reading) -> Iterator[Candidate]:
        """The areas themselves, as answers."""
        marks = reading.marks
        named = [one for one in reading.mentions if _is_all_there_is(one, marks)]
        for mention in [reading.whole] if reading.whole else named[:_MOST_AREAS]:
            if reading.is_far_fetched(mention):
                continue
            place = self.gazetteer.place(mention.area)
            record = Record(place.id, place.kind, {"name": place.name}, (), (), mention.area.prominence)
            scope, left = self.scope(reading, (), None, None), marks.text.all & ~mention.mask
            yield Candidate(Interpretation.AREA, scope, NameMatch(record), left, area=mention)

    def _in_regions(self, reading: Reading, interpreter: Interpreter) -> Iterator[Candidate]:
        marks, bias = reading.marks, reading.query.bias
        towns = reading.towns[:_MOST_TOWNS]
        is_named = False
        for town in towns:
            checkpoint()
            assert town.covered
            found = self._retrieve(
                interpreter, self.scope(reading, town.covered.sources, town, town.covered.zone), reading
            )
            yield from interpreter.candidates(found, [one for one in reading.mentions if one.city == town.area])
            if is_named := found.exact is not None:
                break
        if any(town.is_set_off and not town.is_in_a_name for town in towns) or (is_named and not bias):
            return
        near = self.sources.installed_near(bias.centre, BIAS_REACH_M + (bias.radius_m or 0)) if bias else []
        if near:
            found = self._retrieve(interpreter, self.scope(reading, near, None, None), reading)
            yield from interpreter.candidates(found)
            is_named = found.exact is not None
        if is_named or (bias and not near):
            return
        everywhere = replace(self.scope(reading, self.sources.installed(), None, None), is_everywhere=True)
        placed = next((town for town in towns if max(town.evidence, town.score) >= _SIZEABLE), None)
        if near or placed or reading.uncovered:
            # The words of a town may be part of a name somewhere else.
            found = interpreter.retriever(everywhere)
            found.whole_names(placed.own if placed else 0)
            yield from interpreter.named(everywhere, found.matches)
        elif marks.core & ~marks.kind_words or marks.text.capitalised or len(marks.kinds) > 1:
            yield from interpreter.candidates(self._retrieve(interpreter, everywhere, reading))

    def _retrieve(self, interpreter: Interpreter, scope: Scope, reading: Reading) -> Retriever:
        found = interpreter.retrieve(scope)
        if not found.exact:
            found.include(self._named_elsewhere(reading, found.subject, scope.box))
        return found

    def _named_elsewhere(self, reading: Reading, subject: int, box: Box | None) -> Iterator[Record]:
        marks = reading.marks
        stretches = (subject, subject & ~marks.kind_words, *(one & subject for one, _ in marks.placings[:1]))
        for mask in dict.fromkeys(map(hull, stretches)):
            for source in self.name_sources if mask else ():
                yield from source.named(marks.text.quote(mask), box)


def _is_all_there_is(mention: Mention, marks: Annotation) -> bool:
    """But for an unknown county after it."""
    left = marks.core & ~mention.mask
    if len(marks.text.quote(mention.own)) == 1 and not mention.own & marks.text.characters:
        return False  # The "C" of "C&A" is an initial, and no province's code.
    if any(mask == mention.own << 1 & ~mention.own & marks.text.capitalised for mask, _ in marks.centres):
        return False  # "Cardiff Central" is a station.
    return not left or (
        left & -left > mention.own and bool(left & -left & marks.text.commas) and not left & ~marks.proper
    )


@dataclass(frozen=True, slots=True)
class _Explained:
    candidate: Candidate
    model: RankingModel

    def __str__(self) -> str:
        parts = sorted(self.model.parts(self.candidate.features).items(), key=lambda part: -abs(part[1]))
        listed = "; ".join(f"{name} {part:+.2f}" for name, part in parts)
        return f"{self.candidate.share:.3f} {self.candidate} scores {self.candidate.score:.2f}: {listed}"
