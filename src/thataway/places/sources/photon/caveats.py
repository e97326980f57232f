"""What a reader must know about an answer that comes from Photon."""

from collections.abc import Iterator, Sequence

from thataway.core.place import Kind, Place
from thataway.places.describe.facts import recorded
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Query
from thataway.places.search.rewording import read
from thataway.places.search.searcher import Result
from thataway.places.search.settling import Mention
from thataway.places.sources.photon.visit import Visit
from thataway.places.vocabulary.attributes import recorded_attributes
from thataway.places.vocabulary.kinds import kinds
from thataway.places.vocabulary.meanings import Asked, Fact
from thataway.places.vocabulary.stored import FACT_TAGS

_REMEDY = "Add the region with `thataway add` for the whole map."
_NO_FACTS = (
    "These places come from Photon, which does not carry opening hours, contact details or facilities. What is missing"
    f' or "not recorded" here is unknown, and may well be in the map. {_REMEDY}'
)
_BY_NAME = 'Photon does not record that kind of place, so only names with "{}" in them were sought. Others may exist.'
_UNNAMED = "Photon leaves out places that have no name or house number, so there may be others."
_STATIONS = "Photon does not tell railway stations from metro stations."
_TRAINS = "public_transport/station_train"
# Kinds this prominent, such as cafes and banks, seldom lack a name.
_USUALLY_NAMED = 0.3
SAMPLE = f"These places come from Photon, which gave only some of those in so large an area. {_REMEDY}"


def doubts(result: Result, visit: Visit, query: Query, mention: Mention | None, gazetteer: Gazetteer) -> Iterator[str]:
    """Reasons to think that the first place is only a namesake of the one that is meant."""
    found, place = result.found, result.entries[0].place
    if found is None:
        return
    named = (found.anchored_at or found.best).record
    if mention and result.located:
        is_about_one = found.anchored_at or not found.is_category
        if is_about_one and any(one.is_elsewhere for (seen, _), one in visit.sightings.items() if seen == named.id):
            what = found.anchor if found.anchored_at else place.name
            yield f"By its address, {what} is in {named.locality.town}, not in {mention.area.name}."
        yield from _other_towns(mention, query, gazetteer)


def _other_towns(mention: Mention, query: Query, gazetteer: Gazetteer) -> Iterator[str]:
    """An installed region shows which Springfield its user means. Photon has them all."""
    town = gazetteer.find(str(read(query).part(*mention.span)), query.bias, query.region_code)
    if town and town.rivals:
        others = [area for area in (town.area, *town.rivals) if area != mention.area]
        meant, other = (gazetteer.place(area, query.language).label for area in (mention.area, others[0]))
        yield f"The town was taken to be {meant}. There is also {other}."


def gaps(places: Sequence[Place], asked: Asked, visit: Visit, query: Query) -> Iterator[str]:
    """What Photon lacks. None of this makes it less sure which place is meant."""
    if kind := visit.kinds.get(asked.keys):
        if kind.word:
            yield _BY_NAME.format(kind.word)
        elif any(key in kinds().unnamed and kinds().prominence(key) < _USUALLY_NAMED for key in asked.keys):
            yield _UNNAMED
        if _TRAINS in asked.keys and places:
            yield _STATIONS
    sites = [place for place in places if place.kind is Kind.POINT_OF_INTEREST]
    if any(query.wants_details or _lacks_what_is_asked(place, asked) for place in sites):
        yield _NO_FACTS


def _lacks_what_is_asked(place: Place, asked: Asked) -> bool:
    """A server's operator may have imported further tags."""
    facts = [fact for fact in asked.facts if fact in FACT_TAGS] + [Fact.HOURS] * (asked.when is not None)
    known = recorded_attributes(place.tags)
    return not all(recorded(fact, place.tags) for fact in facts) or not known.keys() >= set(asked.attributes)


def miss(server: str, visit: Visit, query: Query, town: Place | None) -> str:
    where = f" in {town.label}" if town else " nearby" if query.bias else ""
    sentences = [f"{server} has no {'such place' if visit.kinds else 'match for that'}{where}."]
    for keys in visit.kinds:
        sentences += gaps((), Asked(keys), visit, query)
    if visit.offer and not visit.kinds:
        offer = visit.offer.properties
        label = ", ".join(filter(None, (offer.name, f"{offer.street} {offer.housenumber}".strip(), offer.city)))
        sentences.append(
            f'Its closest is "{label}", which is either another place or the same under another name; search for that'
            " only if you know that it is the same."
        )
    return " ".join([*sentences, *["Naming its town may help."] * (not where), _REMEDY])
