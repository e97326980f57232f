"""Says why places are not covered, and gives the command that would cover them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from shapely.geometry.base import BaseGeometry

from thataway.core.commands import quoted
from thataway.core.coverage import Coverage
from thataway.core.geo import Point
from thataway.core.imports import import_lock
from thataway.core.notices import Notice
from thataway.core.once import once
from thataway.core.place import Kind, Place
from thataway.core.settings import Settings
from thataway.regions import notices
from thataway.regions.region import Region
from thataway.regions.sample import SAMPLE_NAME
from thataway.regions.store.commands import Command
from thataway.regions.store.names import INSTALLED_PREFIX, MAX_NAME_LENGTH

if TYPE_CHECKING:
    from thataway.places.gazetteer.gazetteer import Gazetteer

SURELY_INCLUDED_M = 10_000
"""Adding a town covers at least this far from its centre."""
WIDEST_RADIUS_M = 100_000
"""For places further apart, their countries are suggested."""
SUSPECT_GAP_M = 2_000_000

_MAX_NAMED = 3


class UnavailableRegion(NamedTuple):
    """A region that is damaged, unopened or unfinished."""

    notice: Notice
    area: BaseGeometry | None

    def holds_any(self, places: Sequence[Place]) -> bool:
        return self.area is not None and any(Coverage(self.area).holds(place.point) for place in places)


class NotCoveredMessages:
    def __init__(self, settings: Settings) -> None:
        self._other_servers = notices.OtherServers(going_online(settings))
        self._folder_options = settings.folder_options

    @once
    def _gazetteer(self) -> Gazetteer:
        with import_lock():
            from thataway.places.gazetteer.gazetteer import Gazetteer

        return Gazetteer()

    def explain(
        self, places: Sequence[Place], regions: Sequence[Region], unavailable: Sequence[UnavailableRegion]
    ) -> Notice:
        homes = [next((region for region in regions if region.coverage.holds(p.point)), None) for p in places]
        outside = [place for place, home in zip(places, homes, strict=True) if not home]
        named = outside or places
        if causes := [region.notice for region in unavailable if region.holds_any(named)]:
            return notices.UnavailableForNow(_listed(named), causes)
        names = list(dict.fromkeys(home.name for home in homes if home))
        hints = [*_swapped(outside, regions), *_far_apart(places)]
        if not outside and len(names) > 1:
            sources = " ".join(INSTALLED_PREFIX + name for name in names)
            join = Command(f"add {sources} --name {'-'.join(names)[:MAX_NAME_LENGTH]}", self._folder_options)
            return notices.InSeparateRegions(names, hints, join, self._other_servers)
        hints += [region.notice for region in unavailable if region.area is None]
        add = Command(f"add {self._sources_for(places)}", self._folder_options)
        return notices.OutsideRegions(_listed(named), len(named), _installed(regions), hints, add, self._other_servers)

    def _sources_for(self, places: Sequence[Place]) -> str:
        """Arguments that give one region with all the places, and the roads between them."""
        if len(places) == 1 and places[0].kind in (Kind.STATE, Kind.COUNTRY):
            return quoted(places[0].label)
        towns = [town for place in places if (town := self._gazetteer.nearest_town(place.point))]
        if not towns:
            return "PLACE"
        reach_m = max(towns[0].point.distance_to(place.point) for place in places)
        if reach_m <= WIDEST_RADIUS_M:
            radius = f" --radius {math.ceil((reach_m + SURELY_INCLUDED_M) / 1000)}"
            is_one_town = reach_m <= SURELY_INCLUDED_M and len(set(towns)) == 1
            return quoted(self._gazetteer.place(towns[0]).label) + ("" if is_one_town else radius)
        if len(towns) < len(places):
            return "PLACE"
        countries = (self._gazetteer.country(code) for code in dict.fromkeys(town.country_code for town in towns))
        return " ".join(quoted(country.name) for country in countries if country) or "PLACE"


def going_online(settings: Settings) -> str:
    """How to start Thataway so that it asks the public servers."""
    if settings.offline:
        return "without --offline" if settings.online else "with --online in place of --offline"
    return "with --online"


def _swapped(outside: Sequence[Place], regions: Sequence[Region]) -> list[Notice]:
    """GeoJSON puts the longitude first, and callers copy from it."""
    mirrored = [Point(place.point.lng, place.point.lat) for place in outside if place.kind is Kind.POSITION]
    if any(region.coverage.holds(point) for point in mirrored for region in regions):
        return [notices.CoordinatesMaybeSwapped()]
    return []


def _far_apart(places: Sequence[Place]) -> list[Notice]:
    """A great distance suggests that a name matched the wrong place, which no download would mend."""
    for place in places[1:]:
        if (gap_m := places[0].point.distance_to(place.point)) > SUSPECT_GAP_M:
            return [notices.PlacesFarApart(places[0].label, place.label, gap_m / 1000)]
    return []


def _installed(regions: Sequence[Region]) -> Notice:
    names = [region.name for region in regions]
    if names == [SAMPLE_NAME]:
        return notices.OnlyTheSample()
    return notices.InstalledRegions(_few(names)) if names else notices.NoUsableRegion()


def _listed(places: Sequence[Place]) -> str:
    return _few([f'"{place.label}"' for place in places])


def _few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
