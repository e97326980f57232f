"""Samples candidate places from a shape that may hold thousands, so that few travel times need measuring."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.places.finder import Finder
from thataway.places.query import Answer, Bias, Query
from thataway.places.shapes import point_of
from thataway.places.vocabulary import meanings
from thataway.places.vocabulary.attributes import meets

_PAGE = 50


class CandidateSample(NamedTuple):
    places: Sequence[Place]
    doubtful: frozenset[PlaceId]
    """These may not be what was asked for: it is not recorded whether they pass its filters."""
    answer: Answer
    """How the query was read."""


def sample_candidates(
    finder: Finder, query: Query, whole: BaseGeometry, cores: Sequence[BaseGeometry], now: datetime
) -> CandidateSample:
    """About `query.limit` places in a shape: those nearest to each of its cores."""
    caveats = finder.fetch_within(query, whole)
    answer = finder.search_within(query, whole, cores)
    places = {place.id: place for place in answer.places}
    located = None if answer.asked.keys else _in_its_own_area(finder, query, whole, whole)
    if located and (located.asked.keys or not answer.entries):
        answer, places = located, {place.id: place for place in located.places}
        # A search from elsewhere may lack the name, and would give one that is spelt much like it.
        names = {place.name for place in answer.places}
        for core in cores if len(places) >= _PAGE else ():
            found = more.places if (more := _in_its_own_area(finder, query, whole, core)) else []
            places |= {place.id: place for place in found if answer.asked.keys or place.name in names}
    doubtful = (place.id for place in places.values() if not _is_known_to_fit(answer.asked, place, now))
    return CandidateSample(
        list(places.values()), frozenset(doubtful), replace(answer, notices=(*answer.notices, *caveats))
    )


def _in_its_own_area(finder: Finder, query: Query, shape: BaseGeometry, core: BaseGeometry) -> Answer | None:
    """A query that says where, as "cafes in Burtscheid" does, is an ordinary search."""
    try:
        answer = finder.search(replace(query, limit=_PAGE, bias=Bias(point_of(core))))
    except (InvalidArgument, NotFound):
        return None
    inside = [
        entry for entry in answer.entries if shapely.intersects_xy(shape, entry.place.point.lng, entry.place.point.lat)
    ]
    return replace(answer, entries=inside) if inside else None


def _is_known_to_fit(asked: meanings.Asked, place: Place, now: datetime) -> bool:
    if not asked.keys and not place.name:  # A chain's car park, say, which bears its name only as the operator's.
        return False
    return not asked.filters or meets(asked, place.tags, place.point, place.country_code, now) is meanings.Verdict.YES
