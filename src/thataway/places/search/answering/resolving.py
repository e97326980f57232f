"""Holds a search's result to the standard of the tools that act on one place."""

from thataway.core.errors import InvalidArgument, NotCovered, NotFound
from thataway.core.place import Kind, Place
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Query, Resolution
from thataway.places.search import notices as say
from thataway.places.search.answering.answers import Answerer, Result
from thataway.places.search.answering.results import LANDMARK_PROMINENCE
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.presenting import naming, place_of
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.ranking import ACTS_FROM, is_namesake, is_same_site
from thataway.places.waypoints import Attempt

RIVALS_SOUGHT = 3


def one_place(
    reading: Reading, result: Result, answerer: Answerer, *, town_will_do: bool, branch_will_do: bool
) -> Attempt:
    query, gazetteer = reading.query, answerer.gazetteer
    best, is_likely = result.best, not result.ranking.candidates or result.ranking.probability_of_one >= ACTS_FROM
    is_likely = is_likely or bool(best and (best.is_whole(reading.marks) or _is_spelt_out(best, result, reading)))
    town = answerer.town_named(reading) if result.miss or (best and not is_likely) else None
    if town_will_do and town:
        return Attempt(Resolution(town, False, (say.TownInstead(town.label),)), True)
    is_a_kind = not (best and (is_likely or best.features.get("kind capitalised") or best.words_left(reading.marks)))
    if result.asked.keys and is_a_kind and not (isinstance(result.miss, NotCovered) and not reading.marks.plurals):
        return Attempt(InvalidArgument(say.NotOnePlace(query.text, "a kind of place")), False)
    if result.miss:
        return Attempt(type(result.miss)(say.About(query.text, result.miss.notice)), town is not None)
    place, notices = result.entries[0].place, result.notices
    is_chain = best is not None and not best.kind and _is_chain(best, result)
    if is_chain and not result.located and not (branch_will_do and query.bias):
        return Attempt(InvalidArgument(say.NotOnePlace(query.text, "a chain with many branches")), False)
    if best and not is_likely:
        return Attempt(NotFound(say.TooUncertain(query.text, _likeliest(result, query, gazetteer))), result.located)
    if len(result.entries) > 1 and not (town_will_do or result.asked.keys):
        notices = [*notices, say.SeveralMatch(query.text, place.label)]
    certain = result.certain and not (notices or result.asked.keys)
    if not (certain or notices):
        notices = [say.TakenToBe(query.text, place.label)]
    return Attempt(Resolution(place, certain, (*notices, *result.remarks)), result.located, result.is_village)


def _is_spelt_out(best: Candidate, result: Result, reading: Reading) -> bool:
    """Whether an answer's name has all the query's words, and either no others or no rival that has them too."""
    names = (one for one in result.ranking.candidates if one.record.id == best.record.id and not one.kind)
    whole = [
        one
        for one in names
        if one.match.mask and not (one.match.slips & ~one.scope.mask or one.left & reading.marks.core)
    ]
    if result.ranking.probability >= ACTS_FROM and any(not one.match.missing for one in whole):
        return True
    return all(is_same_site(one, best) for one in result.ranking.candidates) and any(
        one.scope.town and not one.match.loose for one in whole
    )


def _is_chain(best: Candidate, result: Result) -> bool:
    record = best.record
    if record.kind is not Kind.POINT_OF_INTEREST or record.prominence >= LANDMARK_PROMINENCE:
        return False
    branches = {one.point for one in result.ranking.candidates if is_namesake(one, best) and one.record.categories}
    return best.is_brand or len(branches) >= RIVALS_SOUGHT


def _likeliest(result: Result, query: Query, gazetteer: Gazetteer) -> tuple[Place, ...]:
    chosen: list[Candidate] = []
    for one in result.ranking.candidates:
        if len(chosen) < RIVALS_SOUGHT and not one.area and not any(is_same_site(one, other) for other in chosen):
            chosen.append(one)
    return tuple(place_of(one.record, gazetteer, naming(query)) for one in chosen)
