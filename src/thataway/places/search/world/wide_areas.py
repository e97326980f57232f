"""Answers a query about an island, a state or a country, which is too large to fetch on demand.

Its sights come from the packaged landmarks. Anything else is sought in its main town.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from thataway.core.errors import NotCovered, Unavailable
from thataway.core.geo import Box
from thataway.core.notices import Notice, Several
from thataway.places.describe.summary import SummaryEntry
from thataway.places.gazetteer.area import Area, Level
from thataway.places.landmarks.atlas import Atlas, categories_of
from thataway.places.landmarks.landmark import Landmark
from thataway.places.search.answering.answers import Result
from thataway.places.search.presenting import naming
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.where.coverage import circle_of
from thataway.places.search.where.scope import QueryAnchor
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.text import Mask
from thataway.places.search.world.fetching import AreaSource, narrowest_area, with_fetched
from thataway.places.vocabulary.guidebook import SIGHTS
from thataway.places.vocabulary.meanings import Asked

_EVERYDAY_KINDS = frozenset({"hospital", "hotel", "library", "mall", "office", "port", "restaurant", "station"})
"""The list has only a few famous ones of these, which is not what someone who asks for one wants."""
_NOT_SIGHTS = _EVERYDAY_KINDS | {"airport", "golf", "range", "region", "sea", "track", "university"}
_FEWEST_LISTED = 3
_PER_DOUBLING_OF_LANDMARKS = 0.05
"""On the scale of prominence, where ten times the people add 0.1."""
_NAMES_SOUGHT_UP_TO_M = 110_000
"""In a wider area, a named place is so seldom in the main town that it is worth no download."""


class BestKnownOnly(Notice):
    area: str
    for_model = (
        "These are the best known in {area}, from a built-in list. Some positions are only rough."
        " For more, or for opening times and addresses, ask about one of them or name a town."
    )


class MainTownOnly(Notice):
    area: str
    town: str
    for_model = (
        "{area} is too large to fetch whole, so it was searched in and around {town}."
        " For another part of it, name a town there."
    )


class TooWideToFetch(Notice):
    area: str
    for_model = "{area} is too large to fetch whole. Name the town, and its map is fetched with no command."


class _WideArea(NamedTuple):
    zone: Zone
    """It has an `area`, unless it is a landmark."""
    mask: Mask
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, slots=True)
class WideAreas:
    atlas: Atlas
    searcher: Searcher
    areas: AreaSource

    def search(self, reading: Reading, local: Result, search: Callable[[Reading], Result]) -> Result | None:
        """None unless the query is about such an area."""
        wide = _wide_area(reading)
        if not wide or (local.entries and not local.asked.keys) or self._has_region(wide.zone):
            return None
        asked = reading.marks.asked(wide.mask, reading.marks.bare_kinds(wide.mask))
        listed = [one for one in self._landmarks_in(wide.zone) if _is_wanted(one, asked)]
        found = None if len(listed) >= _FEWEST_LISTED else self._in_main_town(wide, reading, asked, local, search)
        if not listed or (found and (found.entries or isinstance(found.miss, Unavailable))):
            return found
        places = [self.atlas.place(one, naming(reading.query)) for one in listed[: reading.query.limit]]
        notices = [*wide.notices, BestKnownOnly(wide.zone.name)]
        return Result(list(map(SummaryEntry, places)), asked, notices, certain=False)

    def _in_main_town(
        self, wide: _WideArea, reading: Reading, asked: Asked, local: Result, search: Callable[[Reading], Result]
    ) -> Result | None:
        zone, gazetteer, bias = wide.zone, self.atlas.gazetteer, reading.query.bias
        if zone.area and bias and gazetteer.holds(zone.area, bias.centre):
            return None  # That says which part is meant.
        is_worth_it = asked.keys or local.asked.keys or zone.radius_m <= _NAMES_SOUGHT_UP_TO_M
        if not (is_worth_it and (town := self._main_town(zone))):
            if local.miss and zone.area:
                return replace(local, miss=NotCovered(Several((TooWideToFetch(zone.name), local.miss.notice))))
            return None
        place = gazetteer.place(town, reading.query.language)
        caveat = MainTownOnly(zone.name, place.name)
        anchor = QueryAnchor(Zone(place.name, town.point, town.radius_m), wide.mask, notices=(*wide.notices, caveat))
        anchored = replace(reading, mentions=(), whole=None, namesakes=None, anchor=anchor)
        is_covered = self.searcher.sources.installed_near(town.point, 0)
        first = search(anchored) if is_covered else Result([], asked, miss=self.searcher.answerer.not_covered([place]))
        found = with_fetched(self.areas, self.searcher, anchored, first, search)
        return replace(found, miss=type(found.miss)(Several((found.miss.notice, caveat)))) if found.miss else found

    def _has_region(self, zone: Zone) -> bool:
        sources = self.searcher.sources
        if not zone.area:
            return any(map(self.areas.is_region, sources.installed_near(zone.centre, zone.radius_m)))
        covered = sources.installed_for(zone.area)
        return bool(covered and any(map(self.areas.is_region, covered.sources)))

    def _landmarks_in(self, zone: Zone) -> list[Landmark]:
        """The most famous first."""
        smaller = (one for one in self.atlas.table.well_known if one.radius_m < zone.radius_m / 2)
        if not (area := zone.area):
            return [one for one in smaller if zone.centre.distance_to(one.point) <= zone.radius_m]
        national = (one for one in smaller if one.country_code == area.country_code)
        return [one for one in national if area.level is Level.COUNTRY or area in self.atlas.areas(one)]

    def _main_town(self, zone: Zone) -> Area | None:
        """By size and by its landmarks: visitors to Malta mean Valletta, which is among its smaller towns."""
        landmarks = Counter(one.area_id for one in self._landmarks_in(zone))
        towns = [
            town
            for town in self.atlas.gazetteer.towns_in(Box.around(zone.centre, zone.radius_m))
            if town.level is Level.TOWN and (zone.area.contains(town) if zone.area else not zone.gaps([town.point])[0])
        ]
        return max(
            towns,
            key=lambda town: town.prominence + _PER_DOUBLING_OF_LANDMARKS * math.log2(1 + landmarks[town.geonames_id]),
            default=None,
        )


def _wide_area(reading: Reading) -> _WideArea | None:
    if anchor := reading.anchor:
        return (
            _WideArea(anchor.zone, anchor.mask, anchor.notices) if anchor.zone.radius_m and not anchor.is_near else None
        )
    where = narrowest_area(reading)
    return _WideArea(circle_of(where.area), where.mask) if where and not where.area.is_settlement else None


def _is_wanted(landmark: Landmark, asked: Asked) -> bool:
    if asked.filters or asked.ignored:
        return False
    if SIGHTS in asked.keys:
        return landmark.kind not in _NOT_SIGHTS
    return landmark.kind not in _EVERYDAY_KINDS and not asked.keys.isdisjoint(categories_of(landmark.kind))
