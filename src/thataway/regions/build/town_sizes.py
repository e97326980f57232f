"""The towns around a street graph, whose sizes tell how heavy its traffic is."""

import numpy as np

from thataway.core.geo import Box, wrap_longitude
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.routes.arrays import Array
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE, TOWN
from thataway.routes.streets.times.surroundings import SMALLEST_TOWN


def towns_around(graph: Graph) -> Array:
    """Those within about half a degree of a square degree that has a road."""
    gazetteer = Gazetteer()
    squares = np.unique(graph.junctions["lat"] // DEGREE + 1j * (graph.junctions["lng"] // DEGREE))
    boxes = (
        Box(one.real - 0.5, wrap_longitude(one.imag - 0.5), one.real + 1.5, wrap_longitude(one.imag + 1.5))
        for one in squares.tolist()
    )
    towns = {town for box in boxes for town in gazetteer.towns_in(box) if town.population > SMALLEST_TOWN}
    return np.array(sorted((*town.point, town.population) for town in towns), TOWN)
