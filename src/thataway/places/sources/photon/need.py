"""Decides whether a query may leave the machine, once the installed regions have had their turn."""

from thataway.core.errors import NotCovered, NotFound
from thataway.core.place import Kind
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Query
from thataway.places.search.ranking import FAR_FROM_BIAS_M
from thataway.places.search.rewording import read
from thataway.places.search.searcher import Result, Searcher
from thataway.places.search.settling import Mention

_BIAS_REACH_M = 3_000
_WELL_KNOWN = 0.55


def is_outside(query: Query, result: Result, searcher: Searcher, *, roams: bool) -> bool:
    if not _leaves_room(query, result, searcher):
        return False
    is_placed_outside = not searcher.sources.installed_near(query.bias.centre, _BIAS_REACH_M) if query.bias else roams
    if not isinstance(result.miss, NotCovered):
        return is_placed_outside and not any(mention.covered for mention in mentions_in(query, searcher))
    # With a bias in a region, "London Road" is a street there that the map lacks.
    mentions = mentions_in(query, searcher)
    return is_placed_outside or not mentions or any(map(_is_named_as_where, mentions))


def mentions_in(query: Query, searcher: Searcher) -> list[Mention]:
    text = read(query)
    mentions = searcher.settler.mentions(text, query)
    misspelt = None if any(one.firm for one in mentions) else searcher.settler.misspelt(text, query)
    return [misspelt, *mentions] if misspelt else mentions


def _leaves_room(query: Query, result: Result, searcher: Searcher) -> bool:
    """Whether the answer so far is missing, or is only a guess."""
    if result.miss:
        return isinstance(result.miss, NotCovered) or (isinstance(result.miss, NotFound) and not result.asked.keys)
    if result.found:
        best = result.found.anchored_at or result.found.best
        is_rough = not best.is_whole or bool(best.fit and best.fit.misspelt)
        return is_rough or bool(query.bias)
    if result.entries[0].place.kind in (Kind.POSITION, Kind.POSTCODE):
        return False
    town = searcher.gazetteer.find(query.text, query.bias, query.region_code)
    if town is None or town.quality < BELIEVABLE_QUALITY:
        return not result.certain
    # With a bias in Manhattan, "Central Park" is not the village in Washington State.
    is_far = query.bias is not None and query.bias.centre.distance_to(town.area.point) > FAR_FROM_BIAS_M
    return is_far and town.area.is_settlement and town.area.prominence < _WELL_KNOWN and "," not in query.text


def _is_named_as_where(mention: Mention) -> bool:
    return mention.firm or (mention.credible and (mention.span[0] > 0 or mention.rest.category is not None))
