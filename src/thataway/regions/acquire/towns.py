"""The gazetteer's towns that lie in a shape, and how far a town's region reaches."""

import math
from collections.abc import Sequence
from itertools import compress

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.shapes import box_of

DEFAULT_RADIUS_RANGE_KM = (15, 50)
RADII_OF_A_TOWN = 2
"""A town's surroundings reach this many times as far as its built-up area."""


def default_radius_km(town: Area) -> int:
    least, most = DEFAULT_RADIUS_RANGE_KM
    return min(max(least, math.ceil(RADII_OF_A_TOWN * town.radius_m / 1000)), most)


def lying_in(shape: BaseGeometry, areas: Sequence[Area]) -> list[Area]:
    lngs, lats = [area.point.lng for area in areas], [area.point.lat for area in areas]
    return list(compress(areas, shapely.intersects_xy(shape, lngs, lats)))


def towns_within(shape: BaseGeometry, gazetteer: Gazetteer) -> list[Area]:
    """Largest first."""
    towns = [town for town in gazetteer.towns_in(box_of(shape)) if town.level is Level.TOWN]
    return sorted(lying_in(shape, towns), key=lambda town: -town.population)
