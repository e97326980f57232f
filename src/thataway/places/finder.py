"""The one resolver of places, behind all the tools."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from shapely.geometry.base import BaseGeometry

from thataway.core.clock import Clock
from thataway.core.errors import NotCovered, NotFound, ThatawayError
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.core.settings import Settings
from thataway.places.describe.details import Details
from thataway.places.describe.facts import details_of
from thataway.places.describe.summary import SummaryEntry, summarise
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.postcodes import Postcodes
from thataway.places.index.reader import PlaceIndex
from thataway.places.landmarks.atlas import Atlas
from thataway.places.query import Answer, Bias, Query, Resolution
from thataway.places.search.answering.answers import PLAINLY_NAMED, Answerer, Result
from thataway.places.search.answering.resolving import RIVALS_SOUGHT, one_place
from thataway.places.search.presenting import naming, place_of
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.model import RankingModel, fitted_model
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.where.coverage import Sources
from thataway.places.search.where.direct import DirectReader
from thataway.places.search.within import find_within
from thataway.places.search.world.fetching import AreaSource, with_fetched
from thataway.places.search.world.landmarks import LandmarkSearcher
from thataway.places.search.world.remote import RemoteGeocoder, may_leave
from thataway.places.search.world.wide_areas import WideAreas
from thataway.places.shapes import point_of
from thataway.places.source import NameSource
from thataway.places.waypoints import Attempt, resolve_in_context

_PLACES_CACHED, _CACHED_FOR_S = 2048, 600


class Finder:
    """It may be used from many threads. Where no installed region answers, `remote` does, or else `areas`."""

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        http: Http,
        indexes: Callable[[], Sequence[PlaceIndex]],
        not_covered: Callable[[Sequence[Place]], NotCovered],
        unavailable: Callable[[], Sequence[Notice]],
        remote: RemoteGeocoder | None = None,
        name_sources: Sequence[NameSource] = (),
        model: RankingModel | None = None,
        areas: AreaSource | None = None,
    ) -> None:
        self._clock, self._remote, self._areas = clock, remote, None if remote else areas
        self._gazetteer = gazetteer = Gazetteer()
        self._sources = sources = Sources(gazetteer, indexes)
        direct = DirectReader(gazetteer, Postcodes(settings, http, gazetteer), sources, name_sources)
        self._answerer = answerer = Answerer(gazetteer, sources, not_covered, unavailable)
        self.searcher = Searcher(gazetteer, sources, name_sources, direct, answerer, model or fitted_model(), clock.now)
        self._landmarks = LandmarkSearcher(Atlas(gazetteer), self.searcher)
        self._cached = lru_cache(_PLACES_CACHED)(self._place_or_town)

    def warm_up(self) -> None:
        for text in ("cafes in Helsinki open now", "1 High Street, London"):
            self.describe(_answer(self.searcher.search(self.searcher.read(Query(text)), Trace())), "")

    def search(self, query: Query) -> Answer:
        """Where the data that covers a query holds no match, the answer is empty. Any other miss is an error."""
        result = self._search(self.searcher.read(query), Trace())
        if result.miss and type(result.miss) is not NotFound:
            raise result.miss
        return _answer(result)

    def _search(self, reading: Reading, trace: Trace, *, roams: bool = True) -> Result:
        """The installed regions always go first, so that what they cover never leaves the machine."""
        onward = partial(self._onward, trace=trace, roams=roams)
        if self._remote and not roams:
            # A landmark would send the other waypoints of a trip out to be sought near it.
            return onward(reading, self.searcher.search(reading, trace))
        return self._landmarks.search(reading, trace, onward, asks_onward=self._remote is not None)

    def _onward(self, reading: Reading, result: Result, *, trace: Trace, roams: bool = True) -> Result:
        """Takes a search on beyond the installed regions, given their result."""
        if self._remote and may_leave(reading, result, self.searcher, roams=roams):
            return self._remote.search(reading, self.searcher, trace)
        if not (areas := self._areas):
            return result
        search = partial(self.searcher.search, trace=trace)
        wide = WideAreas(self._landmarks.atlas, self.searcher, areas).search(reading, result, search)
        return wide or with_fetched(areas, self.searcher, reading, result, search)

    def fetch_within(self, query: Query, shape: BaseGeometry) -> list[Notice]:
        """Readies the places of a shape that no region covers, for `search_within`. Gives any caveat."""
        caveat = self._areas.provide_within(shape, query.text) if self._areas else None
        return [caveat] if caveat else []

    def search_within(self, query: Query, shape: BaseGeometry, cores: Sequence[BaseGeometry] = ()) -> Answer:
        """Up to `query.limit` places of a kind or a name inside a shape whose x is longitude.

        They are the nearest to each of its `cores`, or else to its middle.
        """
        reading = self.searcher.read(query)
        if sources := self._sources.meeting(shape):
            records, asked = find_within(reading, shape, cores, sources, self.searcher)
            return Answer([SummaryEntry(place_of(record, self._gazetteer, naming(query))) for record in records], asked)
        if self._remote:
            return self._remote.search_within(reading, shape, cores, self.searcher)
        raise self._answerer.not_covered([Place.at(point_of(shape))])

    def describe(self, answer: Answer, language: str, *, extended: bool = False) -> str:
        """The summary, which cites each entry by its index."""
        now = self._clock.now()
        return summarise(
            answer.entries, answer.asked, now=now, language=language, anchor=answer.anchor, extended=extended
        )

    def details(self, place: Place, language: str) -> Details:
        return details_of(place, self._clock.now(), language)

    def explain(self, query: Query) -> str:
        """Each stage of a search, and each feature's part in each score."""
        trace = Trace()
        try:
            result = self._search(self.searcher.read(query), trace)
        except ThatawayError as error:
            result = Result(miss=error)
        answer = _answer(result)
        for line in filter(None, (*self.describe(answer, query.language).split("\n\n"), *answer.notices)):
            trace.note("describe", line)
        return str(trace)

    def resolve(self, query: Query, *, town_will_do: bool = False, branch_will_do: bool = True) -> Resolution:
        """The one place that a text means.

        With `town_will_do`, something that cannot be found in a named town gives that town. With `branch_will_do`,
        a chain's name with only a bias gives its nearest branch.
        """
        if not town_will_do:
            return _resolved(self._attempt(query, False, branch_will_do))
        # A plainly named town needs no region to be opened.
        found = self._gazetteer.find(query.text, query.bias, query.region_code)
        if found and found.quality >= PLAINLY_NAMED and not self._landmarks.may_outrank(query.text, found.area):
            result = self._answerer.town(query, found)
            return Resolution(result.entries[0].place, result.certain, tuple(result.notices))
        regions = tuple(index.token for index in self._sources.installed())
        return self._cached(query, regions, time.monotonic() // _CACHED_FOR_S)

    def _place_or_town(self, query: Query, regions: Hashable, period: float) -> Resolution:
        """Weather asks about the same places again and again. The other arguments only say when to look afresh."""
        return _resolved(self._attempt(query, town_will_do=True, branch_will_do=True))

    def resolve_together(
        self, waypoints: Sequence[str | Point], *, bias: Point | None, language: str
    ) -> list[Resolution]:
        def attempt(text: str, near: Point | None, roams: bool = False) -> Attempt:
            query = Query(text, near and Bias(near), language)
            return self._attempt(query, town_will_do=False, branch_will_do=True, roams=roams)

        roam = (lambda text: attempt(text, None, True)) if self._remote else None
        return resolve_in_context(waypoints, bias, attempt, roam)

    def _attempt(self, query: Query, town_will_do: bool, branch_will_do: bool, roams: bool = True) -> Attempt:
        reading = self.searcher.read(replace(query, limit=RIVALS_SOUGHT))
        # Where the town will do, an address is not worth disclosing.
        if town_will_do:
            result = self._landmarks.search(reading, Trace(), lambda _, local: local)
        else:
            result = self._search(reading, Trace(), roams=roams)
        return one_place(reading, result, self._answerer, town_will_do=town_will_do, branch_will_do=branch_will_do)

    def exact(self, found: Resolution, language: str = "") -> Resolution:
        """A place that is fit to end a route: never a landmark whose position is rough."""
        return self._landmarks.exact(found, language, partial(self._onward, trace=Trace()))

    def lookup(self, place_id: PlaceId, language: str = "") -> Place:
        """Always answers: where the object is gone, with the position that its ID holds."""
        if self._areas:
            self._areas.open_for(place_id)
        place = self.searcher.direct.by_id(place_id, language) or (self._remote and self._remote.recall(place_id))
        place = place or self._landmarks.by_id(place_id, language)
        return place or replace(Place.at(place_id.point), id=place_id)

    def town_near(self, point: Point, language: str = "") -> Place | None:
        town = self._gazetteer.nearest_town(point)
        return town and self._gazetteer.place(town, language)


def _answer(result: Result) -> Answer:
    notices = (result.miss.notice,) if result.miss else (*result.notices, *result.remarks)
    return Answer(result.entries, result.asked, result.anchor, notices)


def _resolved(attempt: Attempt) -> Resolution:
    if isinstance(attempt.outcome, ThatawayError):
        raise attempt.outcome
    return attempt.outcome
