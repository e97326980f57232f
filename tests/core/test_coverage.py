import random

import shapely

from thataway.core.coverage import Coverage
from thataway.core.geo import Point


def test_coverage_holds_just_the_points_of_its_shape():
    shape = shapely.Point(6, 50).buffer(1).difference(shapely.Point(6.2, 50.1).buffer(0.03))
    coverage, chance = Coverage(shape), random.Random(1)
    points = [Point(chance.gauss(50.1, spread), chance.gauss(6.2, spread)) for spread in (0.04, 0.8) * 1500]
    points += [Point(lat, lng) for lng, lat in shapely.get_coordinates(shape)]
    assert [coverage.holds(one) for one in points] == [shape.intersects(shapely.Point(one[::-1])) for one in points]


def test_an_empty_coverage_holds_nothing():
    assert not Coverage(shapely.Polygon()).holds(Point(0, 0))
