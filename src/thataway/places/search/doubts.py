"""The reasons why the best of a region's places may not be the one that is meant."""

from collections.abc import Iterator

from thataway.core.place import Place
from thataway.places.folding import fold
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Query
from thataway.places.record import Record
from thataway.places.search.matching import LANDMARK_PROMINENCE
from thataway.places.search.pipeline import Outcome
from thataway.places.search.ranking import FAR_FROM_BIAS_M
from thataway.places.search.text import Text
from thataway.places.sources.osm.tagging import is_stop


def doubts(outcome: Outcome, place: Place, text: Text, query: Query, gazetteer: Gazetteer) -> Iterator[str]:
    found, mention, best = outcome.found, outcome.mention, outcome.found.best
    yield from filter(None, (*found.notices, best.approximate))
    if best.fit and best.fit.misspelt:
        yield f"Nothing has exactly that name; the closest spelling is {place.name}."
    elif not best.is_whole:
        yield f"Nothing has exactly that name; {place.name} matches in part."
    if best.fit and is_stop(best.record.tags) and not _names_its_kind(best.record, text):
        yield f"Only a stop or a sign called {place.name} was found. What it is named after may lie some way off."
    if best.outside_m and mention and not found.anchored_at:
        yield f"{place.name} lies just outside {mention.area.name}."
    if mention and mention.greater and (mention.firm or mention.words not in fold(place.name)):
        meant, other = (gazetteer.place(area).label for area in (mention.area, mention.greater))
        yield f"The town was taken to be {meant}, which is installed, and not {other}."
    yield from _namesake(outcome, place, query)


def says_where(outcome: Outcome) -> bool:
    """The state or country that opens a name is no word of where it is: "Central Park", "Texas Roadhouse"."""
    found, mention = outcome.found, outcome.mention
    if mention is None or found.located:
        return found.located
    opens_the_name = found.best.fit is not None and found.best.fit.name.startswith(mention.words)
    return mention.firm or mention.area.is_settlement or not opens_the_name


def _namesake(outcome: Outcome, place: Place, query: Query) -> Iterator[str]:
    found = outcome.found
    named = found.anchored_at or found.best
    if query.bias:
        gap_m = query.bias.centre.distance_to(named.record.point)
        is_sought_there = outcome.mention is None or (named.distance_m is not None and not found.anchor)
        if named.fit and is_sought_there and gap_m > FAR_FROM_BIAS_M + (query.bias.radius_m or 0):
            yield f"{place.label} is {gap_m / 1000:,.0f} km from where it was sought, and may be only a namesake."
    elif says_where(outcome):
        return
    elif len({one.record.locality for one in found.candidates[: query.limit]}) > 1 or found.is_brand:
        yield "The text does not say where, so these come from everywhere that was searched."
    elif not _is_known(named.record):
        yield f"The text does not say where, so {place.label} may be only a namesake. If so, add the town."


def _names_its_kind(record: Record, text: Text) -> bool:
    return any(
        isinstance(one.meaning, frozenset) and not one.meaning.isdisjoint(record.categories) for one in text.phrases
    )


def _is_known(record: Record) -> bool:
    """Only such a place is unlikely to be the namesake of a famous one that is not installed."""
    return record.prominence >= LANDMARK_PROMINENCE and ("wikidata" in record.tags or "wikipedia" in record.tags)
