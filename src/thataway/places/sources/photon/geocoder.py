"""Photon as a remote geocoder. It only supplies candidates: reading, ranking and describing stay our own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import NotFound
from thataway.core.geo import Box
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.core.remote import open_remote
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.places.describe.summary import SummaryEntry
from thataway.places.query import Answer
from thataway.places.search.answering.answers import Result
from thataway.places.search.presenting import naming, place_of
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.within import find_within
from thataway.places.search.words.text import hull
from thataway.places.shapes import box_of, radius_of
from thataway.places.sources.photon import caveats
from thataway.places.sources.photon.client import PAGE, PUBLIC_PHOTON, Client, PhotonCircle
from thataway.places.sources.photon.memory import Memory
from thataway.places.sources.photon.notices import OnlyASample
from thataway.places.sources.photon.plan import PhotonPlan, first_kind, town_of
from thataway.places.sources.photon.requests import PhotonRequests


class _Slicing(NamedTuple):
    radius_m: float
    most_in_public: int


_MOST_SLICES = 8
# A name is rarer than a kind, and its caller makes an ordinary search for it too.
_OF_A_KIND, _OF_A_NAME = _Slicing(1_500, 2), _Slicing(10_000, 1)


class PhotonGeocoder:
    """A `RemoteGeocoder`. It may be used from many threads."""

    def __init__(self, client: Client, store: Store) -> None:
        self._client = client
        self._memory = Memory(store)

    def search(self, reading: Reading, searcher: Searcher, trace: Trace) -> Result:
        query, gazetteer, town = reading.query, searcher.gazetteer, town_of(reading)
        requests = PhotonRequests(self._client, gazetteer, query, town and town.area, trace)
        ranking = PhotonPlan(reading, town, searcher, requests, trace).ranking()
        if ranking.is_a_miss:
            label = gazetteer.place(town.area, query.language).label if town else ""
            asked = reading.marks.asked(0, reading.marks.bare_kinds(town.mask if town else 0))
            return Result([], asked, miss=NotFound(caveats.miss(self._client.name, requests, query, label)))
        result = searcher.answerer.answer(reading, ranking)
        if places := self._kept([entry.place for entry in result.entries], requests):
            doubts = list(caveats.doubts(reading, result, requests, gazetteer))
            result.certain &= not doubts
            result.notices += doubts
            result.remarks += caveats.gaps(places, result.asked, requests, query)
        return result

    def search_within(
        self, reading: Reading, shape: BaseGeometry, cores: Sequence[BaseGeometry], searcher: Searcher
    ) -> Answer:
        query, marks = reading.query, reading.marks
        requests = PhotonRequests(self._client, searcher.gazetteer, query, None, Trace())
        keys = first_kind(marks, marks.text.all) if marks.bare_kinds(0) else None
        typed = marks.text.quote(hull(marks.core))
        pages = [
            requests.nearest(keys, circle) if keys else requests.name(typed, circle, Box.around(*circle))
            for circle in (self._slices(shape, is_kind=bool(keys)) if typed else ())
        ]
        records, asked = find_within(reading, shape, cores, [requests.source], searcher)
        places = [place_of(record, searcher.gazetteer, naming(query)) for record in records]
        is_sample = any(len(page.features) == PAGE for page in pages)
        notices = (*[OnlyASample()] * is_sample, *caveats.gaps(self._kept(places, requests), asked, requests, query))
        return Answer(list(map(SummaryEntry, places)), asked, notices=notices)

    def recall(self, place_id: PlaceId) -> Place | None:
        return self._memory.recall(place_id)

    def _kept(self, places: Sequence[Place], requests: PhotonRequests) -> list[Place]:
        """Remembers and gives those that came from Photon, and not from the gazetteer."""
        seen = {place_id.point for place_id, _ in requests.sightings}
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


def open_photon(settings: Settings, http: Http, store: Store) -> PhotonGeocoder | None:
    remote = open_remote("Photon", settings.photon_url, PUBLIC_PHOTON, settings, http, store)
    return PhotonGeocoder(Client(remote), store) if remote else None
