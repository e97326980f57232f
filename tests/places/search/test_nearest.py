import random
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from thataway.core.geo import Point
from thataway.core.plane import Plane
from thataway.places.search.nearest import NearestHits
from thataway.places.source import Hit, Wanted


@pytest.mark.parametrize("in_the_city", [0, 200, 12_000])
def test_each_section_of_a_route_gets_its_nearest_hits_however_crowded_another_is(in_the_city):
    chance = random.Random(1)
    points = [Point(chance.uniform(49.9, 50.1), chance.uniform(6, 6.3)) for _ in range(in_the_city)]
    points += [Point(chance.uniform(49.9, 50.1), chance.uniform(6.6, 7)) for _ in range(100)]
    hits = [Hit(point, 0, 0, 1, None, number) for number, point in enumerate(points)]

    def locate(_, box, limit):
        numbers = [hit.number for hit in hits if box.holds(hit.point)][:limit]
        return numbers, np.array(points)[numbers]

    source = SimpleNamespace(locate=locate)
    cores = [shapely.LineString([(west, 50), (west + 0.5, 50)]) for west in (6, 6.5)]
    corridor, plane = shapely.union_all(cores).buffer(0.05), Plane(Point(50, 6.5))

    def gap_m(hit):
        return plane.to_metres(shapely.union_all(cores)).distance(plane.to_metres(shapely.Point(hit.point[::-1])))

    found = [hits[number] for _, number in NearestHits(corridor, cores, [source]).find(Wanted(), 20)]
    assert all(corridor.intersects(shapely.Point(hit.point[::-1])) for hit in found)
    rural = sorted(hits[in_the_city:], key=gap_m)[:10]
    assert [hit for hit in found[:20] if hit.number >= in_the_city][:10] == rural
    if in_the_city:
        tenth_m = sorted(gap_m(hit) for hit in hits[:in_the_city] if abs(hit.point.lat - 50) < 0.02)[9]
        assert max(map(gap_m, found[:20:2])) <= max(tenth_m, 100)
