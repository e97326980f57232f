"""The requests that one query sends to Photon, and the records that have come back."""

from collections.abc import Mapping

from rapidfuzz.distance import LCSseq

from thataway.core.geo import Box
from thataway.core.ids import PlaceId
from thataway.core.languages import base_language
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.language import load_table
from thataway.places.query import Query
from thataway.places.record import Locality
from thataway.places.search.trace import Trace
from thataway.places.sources.in_memory import InMemorySource, is_among
from thataway.places.sources.photon.client import LOCAL_NAMES, Client, Page, PhotonCircle
from thataway.places.sources.photon.features import PhotonFeature
from thataway.places.sources.photon.kinds import KindFilter, kind_filter
from thataway.places.sources.photon.records import Sighting, records_of
from thataway.places.sources.photon.towns import lies_in
from thataway.places.terms import MINOR, terms_of

ROUND_A_BIAS_M = 2_000
_FAME_OF_THE_FIRST, _FAME_DECAY = 0.09, 0.75


class PhotonRequests:
    """For one thread. `area` is the town that the query names."""

    def __init__(self, client: Client, gazetteer: Gazetteer, query: Query, area: Area | None, trace: Trace) -> None:
        self._client, self._gazetteer, self._query, self._area, self._trace = client, gazetteer, query, area, trace
        self._language = base_language(query.language) or LOCAL_NAMES
        self.source = InMemorySource()
        self.sightings: dict[tuple[PlaceId, str], Sighting] = {}
        self.kinds: dict[frozenset[str], KindFilter] = {}
        """Those that were asked for."""
        self.offer: PhotonFeature | None = None
        """What Photon itself would have answered."""

    def name(self, typed: str, focus: PhotonCircle | None, box: Box | None) -> Page:
        # Photon knows no abbreviations, though it completes a word.
        text = " ".join(_IN_FULL.get(word.lower().rstrip(".,"), word) for word in typed.split())
        page = self._receive(self._client.search(text, self._language_of(text), focus, box), is_ranked=True)
        if self.offer is None and page.features:
            self.offer = page.features[0]
            # Photon matches a name in any language, but gives it in one, which our ranking may not recognise.
            other, one = "en" if page.language == LOCAL_NAMES else LOCAL_NAMES, self.offer.properties
            written = " ".join((one.name, one.street, one.locality, one.district, one.city, one.state, one.country))
            if self._client.speaks(other) and not _has_words(typed, written, slips=1):
                self._receive(self._client.search(text, other, focus, box), is_ranked=True)
        return page

    def best_known(self, keys: frozenset[str], circle: PhotonCircle, box: Box) -> bool:
        """False if the server cannot list this kind so, or has none."""
        kind = self._filter(keys)
        page = None if kind.word else self._client.best_known(kind.tags, self._language, circle, box)
        return bool(page and self._receive(page, is_ranked=True).features)

    def nearest(self, keys: frozenset[str], circle: PhotonCircle) -> Page:
        kind = self._filter(keys)
        if not kind.word:
            return self._receive(self._client.nearest(kind.tags, self._language, circle), is_ranked=False)
        focus = PhotonCircle(circle.centre, ROUND_A_BIAS_M)
        page = self._client.search(kind.word, self._language_of(kind.word), focus, Box.around(*circle), kind.tags)
        showing = [one for one in page.features if _has_words(kind.word, one.properties.name, slips=0)]
        self._receive(page._replace(features=showing), is_ranked=False, categories=tuple(keys))
        return page

    def _filter(self, keys: frozenset[str]) -> KindFilter:
        kind = self.kinds[keys] = kind_filter(keys, fold(self._query.text), self._query.language)
        return kind

    def _language_of(self, text: str) -> str:
        if self._language != LOCAL_NAMES and self._client.speaks(self._language):
            return self._language
        return "en" if text.isascii() else LOCAL_NAMES

    def _receive(self, page: Page, *, is_ranked: bool, categories: tuple[str, ...] = ()) -> Page:
        self._trace.note("photon", len(page.features), "received, with names in", page.language)
        for rank, feature in enumerate(page.features):
            key = feature.id, feature.properties.housenumber
            sighting = self.sightings.get(key) or self.sightings.setdefault(key, self._sighting(feature))
            sighting.add(feature.properties, page.language)
            sighting.fame = max(sighting.fame, is_ranked * _FAME_OF_THE_FIRST * _FAME_DECAY**rank)
            sighting.categories += categories
        self.source = InMemorySource(records_of(list(self.sightings.values())))
        return page

    def _sighting(self, feature: PhotonFeature) -> Sighting:
        address, area = feature.properties, self._area
        is_inside = area and lies_in(area, address, self._gazetteer)
        locality = Locality(address.city, area.geonames_id if area and is_inside else 0, address.countrycode.upper())
        return Sighting(feature, locality, is_elsewhere=is_inside is False)


def _has_words(text: str, written: str, slips: int) -> bool:
    """Numbers aside, which are the same in every language."""
    terms = terms_of(fold(written))
    return all(
        is_among(term, terms, slips * (len(term) > len("st."))) or any(other.startswith(term) for other in terms)
        for term in terms_of(fold(text))
        if term not in MINOR and term.isalpha()
    )


def _contractions() -> Mapping[str, str]:
    """The short forms of street types that are not the start of a long one: "rd", but not "st"."""
    in_full = {}
    for forms in map(str.split, load_table("terms")["street_types"]):
        longer = {form: [one for one in forms if one != form and _abridges(form, one)] for form in forms}
        for form, others in longer.items():
            if others and form == forms[0] and not any(other.startswith(form) for other in others):
                in_full[form] = next(other for other in others if not longer[other])
    return in_full


def _abridges(short: str, long: str) -> bool:
    return LCSseq.similarity(short, long) == len(short)


_IN_FULL = _contractions()
