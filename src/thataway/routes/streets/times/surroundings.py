"""What lies along and around each edge: signals, bends, the density of streets and the size of the town."""

import math
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from thataway.core.geo import METRES_PER_DEGREE
from thataway.routes.arrays import Array, find, metres_between
from thataway.routes.streets.lines import bearing_between, swing
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE, RoadClass, Trait

_CELL_M = 400
_RURAL_KM_PER_KM2, _URBAN_KM_PER_KM2 = 4, 12
_SIGNALS_IN_STEP_PER_KM2 = 30
_AT_THE_JUNCTION_M = 20
_INSIDE_A_JUNCTION_M = 35
_PEOPLE_PER_KM2 = 4000
"""Gives a town its radius."""
SMALLEST_TOWN = 10_000


def segment_lengths(graph: Graph) -> Array:
    """Metres from each point to the next of its edge."""
    lats, lngs = graph.points["lat"] / DEGREE, graph.points["lng"] / DEGREE
    metres = np.append(metres_between({"lat": lats[:-1], "lng": lngs[:-1]}, {"lat": lats[1:], "lng": lngs[1:]}), 0)
    metres[graph.edges["last"]] = 0
    return metres


def stops_at(graph: Graph, trait: Trait) -> Array:
    """For each arc, how often it has to pass a signal, or whatever else the trait is.

    One crossroads may be mapped with a signal at its middle, on each approach and on each crossing. It counts once,
    for the arc that enters it.
    """
    edges, points = graph.edges, np.flatnonzero(graph.point_traits & trait)
    owners = np.searchsorted(edges["first"], points, "right") - 1
    is_marked, is_between = np.zeros(len(graph.junctions), bool), np.ones(len(points), bool)
    for end in ("start", "end"):
        junctions = edges[end][owners]
        is_near = (
            metres_between(_degrees(graph.points[points]), _degrees(graph.junctions[junctions])) < _AT_THE_JUNCTION_M
        )
        is_marked[junctions[is_near]] = True
        is_between &= ~is_near
    at_start, at_end = is_marked[edges["start"]], is_marked[edges["end"]]
    is_inside = at_start & at_end & (edges["metres"] < _INSIDE_A_JUNCTION_M)
    on_the_way = np.minimum(np.bincount(owners[is_between], minlength=len(edges)), 1 + edges["metres"] // 200)
    counts: Array = (np.column_stack([at_end, at_start]) * ~is_inside[:, None] + on_the_way[:, None]).ravel()
    return counts.astype(np.float32)


def bend_radii(graph: Graph) -> Array:
    """For each edge, the radius in metres of a curve that is as long and turns as much."""
    lats, lngs = graph.points["lat"] / DEGREE, graph.points["lng"] / DEGREE
    bearings = bearing_between((lats[:-1], lngs[:-1]), (lats[1:], lngs[1:]))
    turns = np.pad(np.abs(swing(bearings[:-1], bearings[1:])), 1)
    turns[graph.edges["first"]] = turns[graph.edges["last"]] = 0
    radii: Array = graph.edges["metres"] / np.radians(np.add.reduceat(turns, graph.edges["first"])).clip(1e-6)
    return radii


class Grid:
    """The cells of a grid that hold a junction. Methods give a figure for each junction."""

    def __init__(self, graph: Graph) -> None:
        at, self._towns = _degrees(graph.junctions), graph.towns
        per_degree = METRES_PER_DEGREE / _CELL_M
        rows, columns = at["lat"] * per_degree, at["lng"] * per_degree * np.cos(np.radians(np.round(at["lat"])))
        keys = np.floor(rows).astype(np.int64) * 2**32 + np.floor(columns).astype(np.int64)
        self._keys, examples, self._cell_of = np.unique(keys, return_index=True, return_inverse=True)
        self._places = {axis: degrees[examples] for axis, degrees in at.items()}

    def density(self, junctions: Array, amounts: Array) -> Array:
        """The amounts at some junctions, per square kilometre, over the nine cells around."""
        own = np.append(np.bincount(self._cell_of[junctions], amounts, len(self._keys)), 0)
        around = sum(
            own[find(self._keys, self._keys + row * 2**32 + column)] for row, column in product((-1, 0, 1), repeat=2)
        )
        densities: Array = np.asarray(around)[self._cell_of] / (3 * _CELL_M / 1000) ** 2
        return densities

    def town_sizes(self) -> Array:
        """The people of the town that weighs most here. It counts for less beyond its radius."""
        sizes = np.full(len(self._keys), float(SMALLEST_TOWN))
        for town in self._towns[self._towns["population"] > SMALLEST_TOWN]:
            radius_m = 1000 * math.sqrt(town["population"] / _PEOPLE_PER_KM2 / math.pi)
            # The cells are in the order of their rows.
            reach = np.array([-3, 3]) * radius_m + town["lat"] * METRES_PER_DEGREE
            near = slice(*np.searchsorted(self._keys, (reach // _CELL_M).astype(np.int64) * 2**32))
            away = metres_between({axis: degrees[near] for axis, degrees in self._places.items()}, town) / radius_m
            sizes[near] = np.maximum(sizes[near], town["population"] / (1 + away**4))
        of_junctions: Array = sizes[self._cell_of]
        return of_junctions


_settings: WeakKeyDictionary[Graph, tuple[Array, Array, Array]] = WeakKeyDictionary()


def settings_of(graph: Graph) -> tuple[Array, Array, Array]:
    """For each junction: how urban it is, the signalled approaches per square kilometre, and the size of its town."""
    if graph not in _settings:
        grid, edges = Grid(graph), graph.edges
        is_street = graph.ways["road_class"][edges["way"]] <= RoadClass.LIVING_STREET
        streets = grid.density(edges["start"][is_street], edges["metres"][is_street].clip(max=600) / 1000)
        approaches = stops_at(graph, Trait.SIGNAL).reshape(-1, 2).mean(axis=1)
        figures = (
            np.interp(streets, [_RURAL_KM_PER_KM2, _URBAN_KM_PER_KM2], [0, 1]),
            grid.density(edges["start"][is_street], approaches[is_street] / 2),
            grid.town_sizes(),
        )
        urban, signal_density, town_size = (figure.astype(np.float32) for figure in figures)
        _settings[graph] = urban, signal_density, town_size
    return _settings[graph]


def signal_waits(graph: Graph) -> Array:
    """For each arc, its signals, each counted for less where they are so close together that they run in step."""
    density = settings_of(graph)[1][graph.edges["start"]].repeat(2)
    waits: Array = stops_at(graph, Trait.SIGNAL) / (1 + density / _SIGNALS_IN_STEP_PER_KM2)
    return waits


def _degrees(points: Array) -> dict[str, Array]:
    return {"lat": points["lat"] / DEGREE, "lng": points["lng"] / DEGREE}
