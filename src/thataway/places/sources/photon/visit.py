"""Photon as the source of one query.

A search tries many readings, and asks its source about each. Here two or three of those become requests; all the
others are answered from what has been received.
"""

from collections.abc import Sequence

from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Query
from thataway.places.record import Locality
from thataway.places.search.rewording import read
from thataway.places.search.trace import Trace
from thataway.places.shapes import radius_of
from thataway.places.source import Hit, Wanted
from thataway.places.sources.photon.client import LOCAL_NAMES, PAGE, Client, Page, PhotonCircle
from thataway.places.sources.photon.features import PhotonFeature, Properties
from thataway.places.sources.photon.kinds import KindFilter, kind_filter
from thataway.places.sources.photon.pool import InMemorySource, is_among
from thataway.places.sources.photon.questions import Questions, for_photon
from thataway.places.sources.photon.records import Sighting, records_of
from thataway.places.sources.photon.towns import lies_in
from thataway.places.terms import MINOR, keys_of, terms_of
from thataway.places.vocabulary.meanings import Asked

_MOST_KINDS = 2
_KINDS_REACH_M = 50_000
_ROUND_A_BIAS_M = 2_000
_SAME_CENTRE_M = 100
_BEYOND_AN_AREA_M = 5_000
_FAME_OF_THE_FIRST, _FAME_DECAY = 0.09, 0.75


class Visit:
    """A `Source`, for one thread."""

    def __init__(
        self, client: Client, gazetteer: Gazetteer, query: Query, questions: Questions, area: Area | None, trace: Trace
    ) -> None:
        self._client, self._gazetteer, self._trace = client, gazetteer, trace
        self._query, self._questions, self._area = query, questions, area
        self._language = query.language.partition("-")[0].lower() or LOCAL_NAMES
        self.pool = InMemorySource()
        self._texts_asked = 0
        self._centres: list[tuple[frozenset[str], Point]] = []
        self.sightings: dict[tuple[PlaceId, str], Sighting] = {}
        self.kinds: dict[frozenset[str], KindFilter] = {}
        """Those that were asked for."""
        self.offer: PhotonFeature | None = None
        """What Photon itself would have answered."""

    def find(self, wanted: Wanted, box: Box | None, limit: int) -> Sequence[Hit]:
        if self._is_off_course(box):
            return []
        if wanted.text:
            self._consider_name(wanted, box)
        elif wanted.categories and wanted.terms:
            self._consider_bare_name(wanted, box)
        elif wanted.categories and box and not self._has_kind(frozenset(wanted.categories), box):
            return []
        return self.pool.find(wanted, box, limit)

    def knows(self, term: str) -> bool:
        return self.pool.knows(term)

    def gather(self, kind: Asked | None, circles: Sequence[PhotonCircle]) -> bool:
        """Fills the pool from each circle. True if Photon had more in one of them than it gave."""
        if kind:
            pages = [self._ask_round(kind.keys, circle) for circle in circles]
        else:
            text = for_photon(self._questions.first, self._query.text)
            pages = [self._search(text, self._language_of(text), one, Box.around(*one)) for one in circles if text]
        return any(len(page.features) == PAGE for page in pages)

    def _is_off_course(self, box: Box | None) -> bool:
        """A box that belongs to some other reading of the area."""
        if not (box and self._area and self._area.is_settlement and self._questions.is_bounded):
            return False
        return box.centre.distance_to(self._area.point) > self._area.radius_m + _BEYOND_AN_AREA_M

    def _has_answer(self) -> bool:
        first = fold(self._questions.first)
        return bool(first and not self._questions.is_anchor and self.pool.find(Wanted(keys=keys_of(first)), None, 1))

    def _consider_name(self, wanted: Wanted, box: Box | None) -> None:
        """The first reading that comes to the planned text sets off its request."""
        questions, terms = self._questions, frozenset(terms_of(fold(wanted.text)))
        if questions.first and not self._texts_asked:
            if terms.isdisjoint(terms_of(fold(questions.first))):
                return
            self._ask_first(box)
        if fold(wanted.text) in questions.further or (Kind.STREET in wanted.kinds and not questions.is_anchor):
            self._follow_up(wanted.text, Wanted(terms=terms - MINOR, slips=1, kinds=wanted.kinds), box)

    def _consider_bare_name(self, wanted: Wanted, box: Box | None) -> None:
        """Photon cannot leave out one word of two, so it misses the Ritz for "Ritz Hotel"."""
        words = self._questions.first.split()
        if len(words) == 2 and not self.sightings:
            telling = (word for word in words if any(term in wanted.terms for term in terms_of(fold(word))))
            self._follow_up(" ".join(telling), wanted, box)

    def _has_kind(self, keys: frozenset[str], box: Box) -> bool:
        """Asks if need be. Those received for another spot must not pass for the nearest to this one."""
        if any(keys == kind and centre.distance_to(box.centre) <= _SAME_CENTRE_M for kind, centre in self._centres):
            return True
        if len(self._centres) == _MOST_KINDS or self._reads_a_name_as_an_area():
            return False
        self._centres.append((keys, box.centre))
        self._ask_for_kind(keys, box)
        return True

    def _reads_a_name_as_an_area(self) -> bool:
        """The cafes of the gazetteer's Chelsea, before Photon's is known; or the parks of a province called Central."""
        questions = self._questions
        if questions.is_anchor:
            return not self._texts_asked and bool(self._gazetteer.named(fold(questions.first)))
        is_located = questions.is_bounded or (self._area is not None and self._area.is_settlement)
        return not is_located and self._has_answer() and read(self._query).category is None

    def _follow_up(self, name: str, fitting: Wanted, box: Box | None) -> None:
        """One more text, unless what has been received already holds the answer."""
        first = fold(self._questions.first)
        if box is None or self._texts_asked > bool(first) or fold(name) in (first, ""):
            return
        is_round_anchor = self._questions.is_anchor and fold(name) not in first
        if is_round_anchor or not (self._has_answer() or self.pool.find(fitting, box, 1)):
            self._ask_for_name(name, self._focus(box), box)

    def _focus(self, box: Box | None) -> PhotonCircle | None:
        bias = self._query.bias
        if bias and (box is None or box.holds(bias.centre)):
            return PhotonCircle(bias.centre, bias.radius_m or _ROUND_A_BIAS_M)
        return box and PhotonCircle(box.centre, radius_of(box) / 2)

    def _ask_first(self, box: Box | None) -> None:
        name, is_bounded, *_, address = self._questions
        focus, bounds = self._focus(box if self._area else None), box if is_bounded else None
        page = self._ask_for_name(name, focus, bounds)
        self.offer = next(iter(page.features), None)
        # Photon matches a name in any language, but gives it in one, which our ranking may not recognise.
        other = "en" if page.language == LOCAL_NAMES else LOCAL_NAMES
        if self.offer and self._client.speaks(other) and not _has_words(name, _all_of(self.offer.properties), slips=1):
            self._search(for_photon(name, self._query.text), other, focus, bounds)
        if address and not any(_is_at(address, feature.properties) for feature in page.features):
            self._ask_for_name(address, focus, bounds)

    def _ask_for_name(self, name: str, focus: PhotonCircle | None, box: Box | None) -> Page:
        self._texts_asked += 1
        text = for_photon(name, self._query.text)
        return self._search(text, self._language_of(text), focus, box)

    def _language_of(self, text: str) -> str:
        if self._language != LOCAL_NAMES and self._client.speaks(self._language):
            return self._language
        return "en" if text.isascii() else LOCAL_NAMES

    def _ask_for_kind(self, keys: frozenset[str], box: Box) -> None:
        area, kind = self._area, kind_filter(keys, fold(self._query.text), self._query.language)
        if (
            area
            and not kind.word
            and box.centre.distance_to(area.point) <= _SAME_CENTRE_M < area.radius_m <= radius_of(box)
        ):
            page = self._client.best_known(kind.tags, self._language, PhotonCircle(area.point, area.radius_m), box)
            if page and page.features:
                self.kinds[keys] = kind
                self._receive(page, is_ranked=True)
                return
        self._ask_round(keys, PhotonCircle(box.centre, max(_KINDS_REACH_M, radius_of(box))))

    def _ask_round(self, keys: frozenset[str], circle: PhotonCircle) -> Page:
        kind = self.kinds[keys] = kind_filter(keys, fold(self._query.text), self._query.language)
        if not kind.word:
            return self._receive(self._client.nearest(kind.tags, self._language, circle), is_ranked=False)
        focus = PhotonCircle(circle.centre, _ROUND_A_BIAS_M)
        page = self._client.search(kind.word, self._language_of(kind.word), focus, Box.around(*circle), kind.tags)
        showing = [one for one in page.features if _has_words(kind.word, one.properties.name, slips=0)]
        self._receive(page._replace(features=showing), is_ranked=False, categories=tuple(keys))
        return page

    def _search(self, text: str, language: str, focus: PhotonCircle | None, box: Box | None) -> Page:
        return self._receive(self._client.search(text, language, focus, box), is_ranked=True)

    def _receive(self, page: Page, *, is_ranked: bool, categories: tuple[str, ...] = ()) -> Page:
        self._trace.note("photon", len(page.features), "received, with names in", page.language)
        for rank, feature in enumerate(page.features):
            key = feature.id, feature.properties.housenumber
            sighting = self.sightings.get(key) or self.sightings.setdefault(key, self._sighting(feature))
            sighting.add(feature.properties, page.language)
            sighting.fame = max(sighting.fame, is_ranked * _FAME_OF_THE_FIRST * _FAME_DECAY**rank)
            sighting.categories += categories
        self.pool = InMemorySource(records_of(list(self.sightings.values())))
        return page

    def _sighting(self, feature: PhotonFeature) -> Sighting:
        address, area = feature.properties, self._area
        is_inside = area and lies_in(area, address, self._gazetteer)
        locality = Locality(address.city, area.geonames_id if area and is_inside else 0, address.countrycode.upper())
        return Sighting(feature, locality, is_elsewhere=is_inside is False)


def _all_of(one: Properties) -> str:
    return " ".join((one.name, one.street, one.locality, one.district, one.city, one.state, one.country))


def _is_at(address: str, one: Properties) -> bool:
    return bool(one.housenumber) and {*terms_of(fold(address))} == {*terms_of(fold(f"{one.street} {one.housenumber}"))}


def _has_words(text: str, written: str, slips: int) -> bool:
    """Numbers aside, which are the same in every language."""
    terms = terms_of(fold(written))
    return all(
        is_among(term, terms, slips * (len(term) > len("st."))) or any(other.startswith(term) for other in terms)
        for term in terms_of(fold(text))
        if term not in MINOR and term.isalpha()
    )
