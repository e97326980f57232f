"""Photon behind the finder. It only supplies candidates: reading, ranking and describing stay our own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import NotFound
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.core.remote import open_remote
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Answer, Query
from thataway.places.search.rewording import read
from thataway.places.search.searcher import Result, Searcher
from thataway.places.search.settling import Mention
from thataway.places.search.trace import Trace
from thataway.places.shapes import box_of, radius_of
from thataway.places.source import PlaceSource
from thataway.places.sources.photon import caveats
from thataway.places.sources.photon.client import PUBLIC_PHOTON, Client, PhotonCircle
from thataway.places.sources.photon.memory import Memory
from thataway.places.sources.photon.need import is_outside, mentions_in
from thataway.places.sources.photon.pool import InMemorySource
from thataway.places.sources.photon.questions import questions_for
from thataway.places.sources.photon.visit import Visit


class _Slicing(NamedTuple):
    radius_m: float
    most_in_public: int


_MOST_SLICES = 8
# A name is rarer than a kind, and its caller makes an ordinary search for it too.
_OF_A_KIND, _OF_A_NAME = _Slicing(1_500, 2), _Slicing(10_000, 1)


class Photon:
    """A `Beyond`. It may be used from many threads."""

    def __init__(self, client: Client, store: Store) -> None:
        self._client = client
        self._memory = Memory(store)
        self._gazetteer = Gazetteer()

    def is_needed(self, query: Query, result: Result, searcher: Searcher, *, roams: bool) -> bool:
        return is_outside(query, result, searcher, roams=roams)

    def search(self, query: Query, searcher_with: Callable[[PlaceSource], Searcher], trace: Trace) -> Result:
        mentions = [one for one in mentions_in(query, searcher_with(InMemorySource())) if one.rest]
        mention = next(iter(mentions), None)
        city = next((one for one in mentions if one.firm and one.area.is_settlement and not one.is_slight), None)
        if mention and mention.is_slight and city:
            # In "cafes in Chelsea, New York", a hamlet of that name gives way only to a Chelsea in the city.
            result = self._search_in(city, query, searcher_with, trace)
            quarter = result.found and result.found.anchored_at
            if quarter and quarter.is_literal and quarter.record.kind is Kind.DISTRICT:
                return result
        return self._search_in(mention, query, searcher_with, trace)

    def _search_in(
        self, mention: Mention | None, query: Query, searcher_with: Callable[[PlaceSource], Searcher], trace: Trace
    ) -> Result:
        questions = questions_for(read(query), mention)
        mention = mention if mention and mention.credible else None
        visit = Visit(self._client, self._gazetteer, query, questions, mention and mention.area, trace)
        trace.note("photon", "no installed region covers this:", questions)
        result = searcher_with(visit).search(query, trace)
        if type(result.miss) is NotFound:
            town = mention and self._gazetteer.place(mention.area, query.language)
            result.miss = NotFound(caveats.miss(self._client.name, visit, query, town))
        if places := self._kept([entry.place for entry in result.entries], visit):
            doubts = list(caveats.doubts(result, visit, query, mention, self._gazetteer))
            result.certain &= not doubts
            result.notices += [*doubts, *caveats.gaps(places, result.asked, visit, query)]
        return result

    def search_within(
        self, query: Query, shape: BaseGeometry, find: Callable[[Sequence[PlaceSource]], Answer]
    ) -> Answer:
        text = read(query)
        visit = Visit(self._client, self._gazetteer, query, questions_for(text, None), None, Trace())
        is_sample = visit.gather(text.category, list(self._slices(shape, is_kind=text.category is not None)))
        answer = find([visit.pool])
        # A full page would invite the caller to ask again about smaller shapes, at the cost of more requests.
        entries = answer.entries[: query.limit - 1]
        places = self._kept([entry.place for entry in entries], visit)
        is_sample = is_sample or len(entries) < len(answer.entries)
        notices = (*[caveats.SAMPLE] * is_sample, *caveats.gaps(places, answer.asked, visit, query))
        return replace(answer, entries=entries, notices=notices)

    def recall(self, place_id: PlaceId) -> Place | None:
        return self._memory.recall(place_id)

    def _kept(self, places: Sequence[Place], visit: Visit) -> list[Place]:
        """Remembers and gives those that came from Photon, and not from a region or the gazetteer."""
        seen = {place_id.point for place_id, _ in visit.sightings}
        own = [place for place in places if place.point in seen]
        for place in own:
            self._memory.keep(place)
        return own

    def _slices(self, shape: BaseGeometry, *, is_kind: bool) -> Iterator[PhotonCircle]:
        """Circles that together hold a shape, side by side along its longer side."""
        box = south, west, north, east = box_of(shape)
        slicing = _OF_A_KIND if is_kind else _OF_A_NAME
        most = slicing.most_in_public if self._client.is_public else _MOST_SLICES
        count = min(most, 1 + int(radius_of(box) / slicing.radius_m))
        is_tall = north - south > east - west
        for at in range(count):
            low, high = at / count, (at + 1) / count
            if is_tall:
                edges = west, south + low * (north - south), east, south + high * (north - south)
            else:
                edges = west + low * (east - west), south, west + high * (east - west), north
            if not (part := shapely.clip_by_rect(shape, *edges)).is_empty:
                yield PhotonCircle(box_of(part).centre, radius_of(box_of(part)))


def open_photon(settings: Settings, http: Http, store: Store) -> Photon | None:
    remote = open_remote("Photon", settings.photon_url, PUBLIC_PHOTON, settings, http, store)
    return Photon(Client(remote), store) if remote else None
