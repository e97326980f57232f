"""Has an area fetched where no region answers a query, and searches again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument, NotCovered, ThatawayError
from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.notices import Notice, Several
from thataway.core.place import Kind, Place
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.search.answering.answers import Result
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.where.mentions import Mention
from thataway.places.source import AreaNeed, PlaceSource

_AROUND_A_BIAS_M = 5_000


class AreaSource(Protocol):
    """Adds the indexes of further areas to those that a search reads."""

    def is_region(self, source: PlaceSource) -> bool: ...

    def is_in_region(self, point: Point) -> bool: ...

    def steps(self, need: AreaNeed) -> Iterator[Notice | None]:
        """Makes more and more data available. After each step it gives the caveat of an answer from that much."""

    def provide_within(self, shape: BaseGeometry, text: str) -> Notice | None: ...

    def open_for(self, place_id: PlaceId) -> bool:
        """Opens the area of an ID that came from one, if it is still kept. It downloads nothing."""


def with_fetched(
    areas: AreaSource, searcher: Searcher, reading: Reading, result: Result, search: Callable[[Reading], Result]
) -> Result:
    """First the town or position that the query names, then the surroundings of the anchor that was found there."""
    if result.entries and (given := result.entries[0].place).kind is Kind.POSITION:
        return search(reading) if areas.open_for(given.id) else result
    caveat = None
    try:
        for needs in (_place_named, _anchor_found):
            need = needs(searcher, reading, result)
            if not need or (not result.miss and areas.is_in_region(need.place.point)):
                continue
            before = _tokens(searcher)
            for caveat in areas.steps(need):  # noqa: B007 - the last step's is kept
                if before != (before := _tokens(searcher)):
                    reading = reading if reading.anchor else searcher.read(reading.query)
                    result = search(reading)
                if result.entries and (result.certain or result.asked.keys):
                    break
    except ThatawayError as error:
        if result.miss and not isinstance(error, NotCovered):
            return replace(result, miss=error)
        caveat = error.notice
    if caveat and result.miss:
        return replace(result, miss=type(result.miss)(Several((result.miss.notice, caveat))))
    return replace(result, notices=[*result.notices, caveat]) if caveat else result


def _place_named(searcher: Searcher, reading: Reading, result: Result) -> AreaNeed | None:
    is_area = result.entries and not result.best
    if is_area or isinstance(result.miss, InvalidArgument):
        return None
    where, bias = narrowest_area(reading), reading.query.bias
    if where and result.best and _is_a_street_there(where, result.best, reading):
        return None
    if anchor := searcher.given_anchor(reading):
        return _need(reading, Place.at(anchor.zone.centre, anchor.zone.name), 0)
    if where and where.area.is_settlement:
        town = reading.where if reading.where and reading.where.area.is_settlement else where
        is_whole = town.covered and town.covered.wholly
        return _need(reading, searcher.gazetteer.place(where.area), 0 if is_whole else town.area.radius_m)
    return _need(reading, Place.at(bias.centre), bias.radius_m or _AROUND_A_BIAS_M) if bias else None


def _is_a_street_there(where: Mention, best: Candidate, reading: Reading) -> bool:
    """ "Boulder Book Store on Pearl" is not about the town of Pearl."""
    words = best.address_words | best.nearby_words | (best.scope.anchor.mask if best.scope.anchor else 0)
    zones = (one.covered.zone for one in reading.mentions if one.covered and not one.own & where.own)
    return not where.covered and bool(words & where.own) and any(zone.gaps([best.point]) == [0] for zone in zones)


def narrowest_area(reading: Reading) -> Mention | None:
    """The town in "Porto, Portugal", and the quarter in "Shoreditch, London"."""
    if not (where := reading.where):
        return None
    inside = (one for one in reading.mentions if where.area.contains(one.area) and not one.own & where.own)
    return next((one for one in inside if one.area.is_settlement and one.quality >= BELIEVABLE_QUALITY), where)


def _anchor_found(searcher: Searcher, reading: Reading, result: Result) -> AreaNeed | None:
    anchor = result.best.scope.anchor if result.best else None
    return _need(reading, Place.at(anchor.zone.centre, anchor.zone.name), 0) if anchor else None


def _need(reading: Reading, place: Place, radius_m: float) -> AreaNeed:
    return AreaNeed(place, radius_m, reading.query.text, bool(reading.marks.text.digits))


def _tokens(searcher: Searcher) -> list[object]:
    return [index.token for index in searcher.sources.installed()]
