"""Assigns each record its town and country."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.clock import country_at
from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.record import Locality, Record

_CELL_DEGREES = 0.01
_CELL_REACH_M = 800
_CELLS_CACHED = 4096
# A boundary much wider than its namesake town is the county or state round it.
_WIDEST_IN_RADII = 3


class _Boundary(NamedTuple):
    shape: BaseGeometry
    locality: Locality


class Localities:
    """Boundaries decide where the extract has them whole. Elsewhere the nearest town or village is taken."""

    def __init__(self, areas: Sequence[Record]) -> None:
        self._gazetteer = shared_gazetteer()
        self._estimate = lru_cache(_CELLS_CACHED)(self._estimate_for_cell)
        boundaries = [boundary for record in areas if (boundary := self._boundary(record))]
        self._boundaries = sorted(boundaries, key=lambda boundary: -boundary.shape.area)
        self._tree = shapely.STRtree([boundary.shape for boundary in self._boundaries])
        self._centres = [record for record in areas if not record.wkb and "name" in record.tags]
        self._centre_tree = shapely.STRtree([shapely.Point(one.point.lng, one.point.lat) for one in self._centres])

    def _boundary(self, record: Record) -> _Boundary | None:
        shape = record.shape()
        if shape is None or not shape.area:
            return None
        country_code = record.tags.get("ISO3166-1", "") if record.tags.get("admin_level") == "2" else ""
        if town := self._namesake(record, shape):
            return _Boundary(shape, Locality(record.tags.get("name", town.name), town.geonames_id, town.country_code))
        if record.kind is Kind.TOWN or country_code:
            return _Boundary(shape, Locality("" if country_code else record.tags.get("name", ""), 0, country_code))
        return None

    def _namesake(self, record: Record, shape: BaseGeometry) -> Area | None:
        towns = (
            area
            for name, _ in record.names
            for area, quality, _ in self._gazetteer.named(name)
            if area.level is Level.TOWN and quality >= BELIEVABLE_QUALITY and record.kind is not Kind.DISTRICT
            if record.radius_m <= _WIDEST_IN_RADII * area.radius_m or record.kind is Kind.TOWN
            if shapely.intersects_xy(shape, area.point.lng, area.point.lat)
        )
        return next(towns, None)

    def assign(self, records: Sequence[Record]) -> None:
        lats, lngs = zip(*(record.point for record in records), strict=True)
        for index in sorted(self._tree.query(shapely.box(min(lngs), min(lats), max(lngs), max(lats)))):
            shape, inner = self._boundaries[index]
            shapely.prepare(shape)
            for position in shapely.intersects_xy(shape, lngs, lats).nonzero()[0].tolist():
                records[position].locality = _within(inner, records[position].locality)
            shapely.destroy_prepared(shape)
        for record in records:
            town, _, country_code = record.locality
            if not (town and country_code):
                cell = (math.floor(record.point.lat / _CELL_DEGREES), math.floor(record.point.lng / _CELL_DEGREES))
                record.locality = _within(
                    record.locality, self._estimate(*cell, country_code or country_at(record.point))
                )

    def _estimate_for_cell(self, row: int, column: int, country_code: str) -> Locality:
        """The nearest town or village in the same country."""
        point = Point((row + 0.5) * _CELL_DEGREES, (column + 0.5) * _CELL_DEGREES)
        town = self._gazetteer.nearest_town(point)
        country_code = country_code or (town.country_code if town else "")
        if (
            town
            and town.country_code == country_code
            and town.point.distance_to(point) <= town.radius_m + _CELL_REACH_M
        ):
            return Locality(self._local_name(town), town.geonames_id, country_code)
        village = self._centre_near(point)
        if (
            village
            and village.point.distance_to(point) <= village.radius_m + _CELL_REACH_M
            and country_at(village.point) in (country_code, "")
        ):
            return Locality(village.tags["name"], 0, country_code)
        return Locality(country_code=country_code)

    def _centre_near(self, point: Point) -> Record | None:
        return self._centres[self._centre_tree.nearest(shapely.Point(point.lng, point.lat))] if self._centres else None

    def _local_name(self, town: Area) -> str:
        """The map's name for a town: "München" for the gazetteer's "Munich"."""
        centre = self._centre_near(town.point)
        is_same = centre and any(
            match.area == town for name, _ in centre.names for match in self._gazetteer.named(name)
        )
        return centre.tags["name"] if centre and is_same else town.name


def _within(known: Locality, fallback: Locality) -> Locality:
    country_code = known.country_code or fallback.country_code
    if known.town or fallback.country_code not in (country_code, ""):
        return Locality(known.town, known.geonames_id, country_code)
    return Locality(fallback.town, fallback.geonames_id, country_code)
