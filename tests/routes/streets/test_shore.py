import random

import numpy as np
import pytest
import shapely

from thataway.core.geo import Point, wrap_longitude
from thataway.routes.arrays import frozen, records
from thataway.routes.streets.local.shore import sea_between
from thataway.routes.streets.ways.table import DEGREE, SHORE_SEGMENT


@pytest.mark.parametrize("west", [-3, 179.99])
def test_the_sea_is_between_two_points_if_their_line_crosses_the_coast_twice(west):
    chance = random.Random(1)

    def line():
        return [Point(round(chance.uniform(51, 51.02), 7), round(west + chance.uniform(0, 0.02), 7)) for _ in range(2)]

    coast = np.array(sorted(line() for _ in range(8)))
    lats, lngs = coast[..., 0], np.vectorize(wrap_longitude)(coast[..., 1])
    shore = frozen(records(SHORE_SEGMENT, len(coast), lat=np.rint(lats * DEGREE), lng=np.rint(lngs * DEGREE)))
    lines = [line() for _ in range(200)]
    expected = [shapely.intersects(shapely.linestrings(coast), shapely.LineString(ends)).sum() > 1 for ends in lines]
    assert [sea_between(shore, *(Point(lat, wrap_longitude(lng)) for lat, lng in ends)) for ends in lines] == expected
    assert 20 < sum(expected) < 180
