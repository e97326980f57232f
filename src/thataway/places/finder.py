"""The one resolver of places, behind all the tools."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from shapely.geometry.base import BaseGeometry

from thataway.core.clock import Clock
from thataway.core.errors import InvalidArgument, NotCovered, NotFound, ThatawayError
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.places.describe.details import Details
from thataway.places.describe.facts import details_of
from thataway.places.describe.summary import SummaryEntry, summarise
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.postcodes import Postcodes
from thataway.places.index.reader import PlaceIndex
from thataway.places.query import Answer, Bias, Query, Resolution
from thataway.places.search.beyond import Beyond
from thataway.places.search.coverage import Sources
from thataway.places.search.direct import DirectReader
from thataway.places.search.interpreter import Interpreter
from thataway.places.search.matching import LANDMARK_PROMINENCE
from thataway.places.search.pipeline import Pipeline
from thataway.places.search.positions import house_with
from thataway.places.search.presenting import naming, place_of
from thataway.places.search.rewording import read
from thataway.places.search.scope import Found
from thataway.places.search.searcher import Result, Searcher
from thataway.places.search.settling import Settler
from thataway.places.search.trace import Trace
from thataway.places.search.within import find_within
from thataway.places.shapes import point_of
from thataway.places.source import PlaceSource
from thataway.places.waypoints import Attempt, resolve_in_context

_RIVALS_SOUGHT = 3
_PLACES_REMEMBERED, _REMEMBERED_FOR_S = 2048, 600
_CLEAR_LEAD = 0.08
_MOVED_AT_MOST_M = 2_000
_OSM_ORIGINS = (Origin.NODE, Origin.WAY, Origin.RELATION)


class Finder:
    """It may be used from many threads. `beyond` supplies candidates wherever no installed region does."""

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        http: Http,
        store: Store,
        indexes: Callable[[], Sequence[PlaceIndex]],
        not_covered: Callable[[Sequence[Place]], NotCovered],
        obstacles: Callable[[], Sequence[object]],
        beyond: Beyond | None = None,
    ) -> None:
        self._clock = clock
        self._gazetteer = gazetteer = Gazetteer()
        postcodes = Postcodes(settings, http, gazetteer)

        def searcher_with(outside: PlaceSource | None) -> Searcher:
            sources = Sources(gazetteer, indexes, outside)
            settler = Settler(gazetteer, sources)
            pipeline = Pipeline(sources, settler, Interpreter(clock.now), postcodes.fits)
            direct = DirectReader(gazetteer, postcodes, sources)
            return Searcher(gazetteer, sources, direct, settler, pipeline, not_covered, obstacles)

        self._beyond, self._searcher_with = beyond, searcher_with
        self._searcher = searcher_with(None)
        self._sources = self._searcher.sources
        self._remembered = lru_cache(_PLACES_REMEMBERED)(self._place_or_town)

    def warm_up(self) -> None:
        for text in ("cafes in Helsinki open now", "1 High Street, London"):
            self.describe(_answer(self._searcher.search(Query(text), Trace())), "")

    def search(self, query: Query) -> Answer:
        """Where the data that covers a query holds no match, the answer is empty. Any other miss is an error."""
        result = self._search(query, Trace())
        if result.miss and type(result.miss) is not NotFound:
            raise result.miss
        return _answer(result)

    def _search(self, query: Query, trace: Trace, *, roams: bool = True) -> Result:
        """The installed regions always go first, so that what they cover never leaves the machine."""
        result = self._searcher.search(query, trace)
        if self._beyond and self._beyond.is_needed(query, result, self._searcher, roams=roams):
            return self._beyond.search(query, self._searcher_with, trace)
        return result

    def search_within(self, query: Query, shape: BaseGeometry) -> Answer:
        """Up to `query.limit` places of a kind or a name inside a shape whose x is longitude, from all its parts."""
        if sources := self._sources.meeting(shape):
            return self._within(query, shape, sources)
        if self._beyond:
            return self._beyond.search_within(query, shape, partial(self._within, query, shape))
        raise self._searcher.not_covered([Place.at(point_of(shape))])

    def _within(self, query: Query, shape: BaseGeometry, sources: Sequence[PlaceSource]) -> Answer:
        found = find_within(read(query), shape, sources, query.limit, self._clock.now())
        places = (place_of(one.record, self._gazetteer, naming(query)) for one in found.candidates)
        return Answer([SummaryEntry(place) for place in places], found.asked)

    def describe(self, answer: Answer, language: str, *, extended: bool = False) -> str:
        """The summary, which cites each entry by its index."""
        now = self._clock.now()
        return summarise(
            answer.entries, answer.asked, now=now, language=language, anchor=answer.anchor, extended=extended
        )

    def details(self, place: Place, language: str) -> Details:
        return details_of(place, self._clock.now(), language)

    def explain(self, query: Query) -> str:
        """Each stage of a search, and each part of each score."""
        trace = Trace()
        try:
            result = self._search(query, trace)
        except ThatawayError as error:
            result = Result([], miss=error)
        answer = _answer(result)
        for line in (*self.describe(answer, query.language).split("\n\n"), *answer.notices):
            if line:
                trace.note("describe", line)
        return str(trace)

    def resolve(self, query: Query, *, town_will_do: bool = False, branch_will_do: bool = True) -> Resolution:
        """The one place that a text means.

        With `town_will_do`, something that cannot be found in a named town gives that town. With `branch_will_do`,
        a chain's name with only a bias gives its nearest branch.
        """
        if not town_will_do:
            return self._resolved(query, False, branch_will_do)
        return self._searcher.plain_town(query) or self._remembered(
            query, tuple(index.token for index in self._sources.installed()), time.monotonic() // _REMEMBERED_FOR_S
        )

    def _place_or_town(self, query: Query, regions: Hashable, period: float) -> Resolution:
        """Weather asks about the same places again and again. The other arguments only say when to look afresh."""
        return self._resolved(query, town_will_do=True, branch_will_do=True)

    def _resolved(self, query: Query, town_will_do: bool, branch_will_do: bool) -> Resolution:
        outcome = self._attempt(query, town_will_do, branch_will_do).outcome
        if isinstance(outcome, ThatawayError):
            raise outcome
        return outcome

    def resolve_together(
        self, waypoints: Sequence[str | Point], *, bias: Point | None, language: str
    ) -> list[Resolution]:
        def attempt(text: str, near: Point | None, roams: bool = False) -> Attempt:
            query = Query(text, near and Bias(near), language)
            return self._attempt(query, town_will_do=False, branch_will_do=True, roams=roams)

        return resolve_in_context(
            waypoints, bias, attempt, (lambda text: attempt(text, None, True)) if self._beyond else None
        )

    def _attempt(self, query: Query, town_will_do: bool, branch_will_do: bool, roams: bool = True) -> Attempt:
        # Where the town will do, an address is not worth disclosing.
        search = self._searcher.search if town_will_do else partial(self._search, roams=roams)
        result = search(replace(query, limit=_RIVALS_SOUGHT), Trace())
        if result.miss and town_will_do and result.town:
            notice = f"The exact place was not found, so the centre of {result.town.label} is used."
            return Attempt(Resolution(result.town, False, (notice,)), True)
        found = result.found
        if (result.asked.keys and not found) or (found and found.is_category and not _has_main_one(found)):
            return Attempt(_not_specific(query, "a kind of place"), False)
        if result.miss:
            return Attempt(type(result.miss)(f'"{query.text}": {result.miss}'), result.town is not None)
        if found and not result.located and _is_chain(found) and not (branch_will_do and query.bias):
            return Attempt(_not_specific(query, "a chain with many branches"), False)
        place, notices = result.entries[0].place, result.notices
        if found and len(found.candidates) > 1 and not town_will_do:
            notices = [*notices, f'Several places match "{query.text}"; {place.label} was chosen.']
        elif not (result.certain or notices):
            notices = [f'"{query.text}" was taken to be {place.label}.']
        certain = result.certain and not (found and found.is_category)
        return Attempt(Resolution(place, certain, tuple(notices)), result.located, result.is_village)

    def lookup(self, place_id: PlaceId, language: str = "") -> Place:
        """Always answers: where the object is gone, with the position that its ID holds."""
        if place_id.origin is Origin.GEONAMES and (area := self._gazetteer.by_id(place_id.number)):
            return self._gazetteer.place(area, language)
        if place_id.origin in _OSM_ORIGINS:
            indexes = self._sources.installed_near(place_id.point, _MOVED_AT_MOST_M)
            record = next(filter(None, (index.by_id(place_id) for index in indexes)), None)
            if record and record.kind is Kind.STREET:
                record.id = place_id  # It may stand for one spot on the street.
            if record := record or house_with(place_id, indexes):
                return place_of(record, self._gazetteer, language)
        return (self._beyond and self._beyond.recall(place_id)) or replace(Place.at(place_id.point), id=place_id)

    def town_near(self, point: Point, language: str = "") -> Place | None:
        town = self._gazetteer.nearest_town(point)
        return town and self._gazetteer.place(town, language)


def _answer(result: Result) -> Answer:
    notices = (str(result.miss),) if result.miss else tuple(result.notices)
    return Answer(result.entries, result.asked, result.found.anchor if result.found else "", notices)


def _has_main_one(found: Found) -> bool:
    """Whether a kind of place means one place, as "the airport" or "the train station" of a town does."""
    best, *others = (candidate.record.prominence for candidate in found.candidates)
    return found.names_one and best >= LANDMARK_PROMINENCE and all(best - other >= _CLEAR_LEAD for other in others)


def _is_chain(found: Found) -> bool:
    records = [candidate.record for candidate in found.candidates]
    if records[0].kind is not Kind.POINT_OF_INTEREST or records[0].prominence >= LANDMARK_PROMINENCE:
        return False
    return found.is_brand or (
        len(records) >= _RIVALS_SOUGHT and all("shop" in r.tags or "amenity" in r.tags for r in records)
    )


def _not_specific(query: Query, what: str) -> InvalidArgument:
    return InvalidArgument(
        f'"{query.text}" is {what}, not one place. Send one place\'s name with its street or town, '
        "or find one with search_places and use its ID."
    )
