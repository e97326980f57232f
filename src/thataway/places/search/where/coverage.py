"""Finds the regions that cover an area or a position, and the boundary of that area."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Box, Point
from thataway.core.place import Kind
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.index.reader import PlaceIndex
from thataway.places.search.where.zone import Zone
from thataway.places.shapes import Outline, box_of, point_of
from thataway.places.source import PlaceSource, Wanted
from thataway.places.terms import keys_of

BIAS_REACH_M = 3_000
"""A bias this close to a region is served by it."""

_AREAS_REMEMBERED = 2048
_BOUNDARIES_TRIED = 6
# A town counts as covered if the data comes this close to its centre: a share of its radius, up to a limit.
_CENTRE_SHARE, _CENTRE_M = 0.35, 4_000
_RECORDS_OF_A_COVERED_TOWN = 25
# The gazetteer's radius of a state or a country is only the spread of its towns.
_SPREAD_TO_EDGE = 1.6
_CORE_SHARE = 0.6
# A boundary much wider than its namesake town is the county or state round it.
_WIDEST_IN_RADII = 3


class Covered(NamedTuple):
    zone: Zone
    sources: Sequence[PlaceSource]
    wholly: bool = True


class _CoverageCache:
    """What has been worked out about one set of indexes. It does not keep their files open."""

    def __init__(self, indexes: Sequence[PlaceIndex]) -> None:
        self.tokens = [index.token for index in indexes]
        self.outlines = [Outline(index.coverage.shape) for index in indexes]
        self.boxes = [box_of(index.coverage.shape) for index in indexes]
        self.areas: dict[int, tuple[Zone, list[int], bool] | None] = {}
        """For each area: its zone, the positions of the indexes that hold some of it, and whether one holds all."""

    def gap(self, position: int, point: Point, within_m: float) -> float | None:
        """How far a point is from one index's coverage, if no further than `within_m`."""
        box = self.boxes[position]
        if max(box.south - point.lat, point.lat - box.north) * METRES_PER_DEGREE > within_m:
            return None
        gap = self.outlines[position].distances([point])[0]
        return gap if gap <= within_m else None


class Sources:
    """The installed regions."""

    def __init__(self, gazetteer: Gazetteer, indexes: Callable[[], Sequence[PlaceIndex]]) -> None:
        self._gazetteer = gazetteer
        self.installed = indexes
        self._cache = _CoverageCache(())

    def installed_near(self, point: Point, within_m: float) -> list[PlaceIndex]:
        indexes, cache = self._cached()
        return [index for at, index in enumerate(indexes) if cache.gap(at, point, within_m) is not None]

    def meeting(self, shape: BaseGeometry) -> Sequence[PlaceSource]:
        return [index for index in self.installed() if index.coverage.shape.intersects(shape)]

    def installed_for(self, area: Area) -> Covered | None:
        indexes, cache = self._cached()
        known = cache.areas
        if area.key not in known:
            if len(known) >= _AREAS_REMEMBERED:
                known = cache.areas = {}
            known[area.key] = self._holders(area, indexes, cache)
        if held := known[area.key]:
            return Covered(held[0], [indexes[at] for at in held[1]], held[2])
        return None

    def _cached(self) -> tuple[Sequence[PlaceIndex], _CoverageCache]:
        indexes, cache = self.installed(), self._cache
        if [index.token for index in indexes] != cache.tokens:
            cache = self._cache = _CoverageCache(indexes)
        return indexes, cache

    def _holders(
        self, area: Area, indexes: Sequence[PlaceIndex], cache: _CoverageCache
    ) -> tuple[Zone, list[int], bool] | None:
        gaps = [cache.gap(at, area.point, circle_of(area).radius_m * _SPREAD_TO_EDGE) for at in range(len(indexes))]
        found = {
            at: held
            for at, gap in enumerate(gaps)
            if gap is not None and (held := self._place_in(indexes[at], gap, area))
        }
        if not found:
            return None
        zone = max((zone for zone, _ in found.values()), key=lambda zone: zone.outline is not None)
        return zone, list(found), any(wholly for _, wholly in found.values())

    def _place_in(self, index: PlaceIndex, gap: float, area: Area) -> tuple[Zone, bool] | None:
        """The area's zone, and whether the index holds all of it. None if it holds none of it."""
        circle = circle_of(area)
        if bounded := self._boundary(index, area):
            return bounded, True
        if area.is_settlement:
            has_records = index.towns.get(area.geonames_id, 0) >= _RECORDS_OF_A_COVERED_TOWN
            is_covered = has_records or gap <= min(_CENTRE_SHARE * area.radius_m, _CENTRE_M)
        else:
            towns = filter(None, map(self._gazetteer.by_id, index.towns))
            is_covered = gap == 0 or any(area.key in town.lineage for town in towns)
            is_covered = is_covered or self._gazetteer.holds(area, point_of(index.coverage.shape))
        if not is_covered:
            return None
        south, west, north, east = Box.around(area.point, circle.radius_m * _CORE_SHARE)
        return circle, index.coverage.shape.covers(shapely.box(west, south, east, north))

    def _boundary(self, index: PlaceIndex, area: Area) -> Zone | None:
        keys = {key for name in self._gazetteer.names(area) for key in keys_of(name)}
        hits = index.find(
            Wanted(keys=keys, kinds=(Kind.TOWN, Kind.DISTRICT, Kind.STATE)), circle_of(area).box(0), _BOUNDARIES_TRIED
        )
        records = [hit.load() for hit in hits]
        if area.is_settlement:
            records = [r for r in records if r.kind is not Kind.STATE or r.radius_m <= _WIDEST_IN_RADII * area.radius_m]
        else:
            records = [record for record in records if record.radius_m * _WIDEST_IN_RADII >= area.radius_m]
        # Of a city and the borough or county of the same name, the one nearest in size is meant.
        for record in sorted(records, key=lambda record: abs(record.radius_m - area.radius_m)):
            zone = Zone.of(record, area.name, area)
            is_a_mere_part = record.kind is Kind.DISTRICT and record.radius_m * _WIDEST_IN_RADII**2 < area.radius_m
            if (
                zone.outline
                and not is_a_mere_part
                and zone.gaps([area.point])[0] <= _CENTRE_SHARE * min(area.radius_m, record.radius_m)
            ):
                return zone
        return None


def circle_of(area: Area) -> Zone:
    return Zone(area.name, area.point, area.radius_m * (1 if area.level >= Level.TOWN else _SPREAD_TO_EDGE), area=area)
