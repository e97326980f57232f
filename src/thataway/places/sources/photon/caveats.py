"""Works out the notices of an answer that comes from Photon."""

from collections.abc import Iterator, Sequence

from thataway.core.notices import Notice
from thataway.core.place import Kind, Place
from thataway.places.describe.facts import recorded
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Query
from thataway.places.search.answering.answers import Result
from thataway.places.search.reading import Reading
from thataway.places.sources.photon import notices as say
from thataway.places.sources.photon.requests import PhotonRequests
from thataway.places.vocabulary.attributes import recorded_attributes
from thataway.places.vocabulary.kinds import kinds
from thataway.places.vocabulary.meanings import Asked, Fact
from thataway.places.vocabulary.stored import FACT_TAGS

_TRAINS = "public_transport/station_train"
# Kinds this prominent, such as cafes and banks, seldom lack a name.
_USUALLY_NAMED = 0.3


def doubts(reading: Reading, result: Result, requests: PhotonRequests, gazetteer: Gazetteer) -> Iterator[Notice]:
    """Reasons to think that the first place is only a namesake of the one that is meant."""
    best, query = result.best, reading.query
    if not (best and (town := best.scope.town) and result.located):
        return
    anchor = best.scope.anchor
    named = anchor.match.record if anchor and anchor.match else None if best.kind else best.record
    if named and any(one.is_elsewhere for (seen, _), one in requests.sightings.items() if seen == named.id):
        name = anchor.zone.name if anchor else result.entries[0].place.name
        yield say.InAnotherTown(name, named.locality.town, town.area.name)
    # An installed region shows which Springfield its user means. Photon has them all.
    found = gazetteer.find(reading.marks.text.quote(town.mask), query.bias, query.region_code)
    if found and found.rivals:
        other = next(area for area in (found.area, *found.rivals) if area != town.area)
        yield say.TownHasNamesake(*(gazetteer.place(area, query.language).label for area in (town.area, other)))


def gaps(places: Sequence[Place], asked: Asked, requests: PhotonRequests, query: Query) -> Iterator[Notice]:
    """What Photon lacks. None of this makes it less sure which place is meant."""
    for keys, kind in requests.kinds.items():
        if keys.isdisjoint(asked.keys):
            continue
        if kind.word:
            yield say.SoughtByName(kind.word)
        elif any(key in kinds().unnamed and kinds().prominence(key) < _USUALLY_NAMED for key in keys):
            yield say.UnnamedLeftOut()
        if _TRAINS in keys and places:
            yield say.StationsAlike()
    sites = [place for place in places if place.kind is Kind.POINT_OF_INTEREST]
    if any(query.wants_details or _lacks_what_is_asked(place, asked) for place in sites):
        yield say.NoFacts()


def _lacks_what_is_asked(place: Place, asked: Asked) -> bool:
    """A server's operator may have imported further tags."""
    facts = [fact for fact in asked.facts if fact in FACT_TAGS] + [Fact.HOURS] * (asked.when is not None)
    known = recorded_attributes(place.tags)
    return not all(recorded(fact, place.tags) for fact in facts) or not known.keys() >= set(asked.attributes)


def miss(server: str, requests: PhotonRequests, query: Query, town: str) -> Notice:
    where = f" in {town}" if town else " nearby" if query.bias else ""
    remarks = list(gaps((), Asked(frozenset().union(*requests.kinds)), requests, query))
    if requests.offer and not requests.kinds:
        offer = requests.offer.properties
        parts = (offer.name, f"{offer.street} {offer.housenumber}".strip(), offer.city)
        remarks.append(say.PhotonsClosest(", ".join(filter(None, parts))))
    remarks += [say.NameTheTown()] * (not where)
    return say.PhotonMiss(server, "such place" if requests.kinds else "match for that", where, tuple(remarks))
