"""The time zone and country of each way. Zones never cross a border, so they stand in for an extract's cut borders."""

import numpy as np

from thataway.core.clock import country_at, zone_at
from thataway.core.geo import Point
from thataway.routes.arrays import Array, paired
from thataway.routes.streets.rules.schedules import Locale
from thataway.routes.streets.ways.table import DEGREE, Numbering

_CELL = DEGREE // 200
"""Positions within about 500 m share one look-up."""


def locales_at(nodes: Array) -> tuple[list[Locale], Array]:
    """The distinct locales, and the number of each node's."""
    cells = paired(nodes["lat"] // _CELL, nodes["lng"] // _CELL & 0xFFFFFF)
    _, examples, cell_of = np.unique(cells, return_index=True, return_inverse=True)
    locales: Numbering[Locale] = Numbering()
    positions = zip((nodes["lat"][examples] / DEGREE).tolist(), (nodes["lng"][examples] / DEGREE).tolist(), strict=True)
    numbers = np.array([locales[_locale(Point(lat, lng))] for lat, lng in positions], np.int32)
    return list(locales), numbers[cell_of]


def _locale(point: Point) -> Locale:
    return Locale(zone_at(point).key, country_at(point), round(point.lat), round(point.lng))
