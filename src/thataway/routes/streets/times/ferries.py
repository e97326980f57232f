"""Ferries take the same time in every mode."""

import numpy as np

from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import RoadClass
from thataway.routes.streets.times.weights import Times

_SHORT_KMH, _LONG_KMH, _LONG_M = 10, 30, 30_000
"""For a ferry whose duration is not mapped: a short crossing is mostly manoeuvring."""
_WAIT_COST_S = 600
"""The timetable is not known, so a wait counts against a ferry, but is not in the duration."""


def with_ferries(graph: Graph, times: Times) -> Times:
    edges = np.flatnonzero((graph.ways["road_class"] == RoadClass.FERRY)[graph.edges["way"]])
    ways, metres = graph.edges["way"][edges], graph.edges["metres"][edges]
    whole_m = np.bincount(ways, metres)[ways] if len(ways) else metres
    mapped_kmh = graph.ways["ferry_kmh"][ways]
    seconds = (
        3.6 * metres / np.where(mapped_kmh > 0, mapped_kmh, np.interp(whole_m, [0, _LONG_M], [_SHORT_KMH, _LONG_KMH]))
    )
    for arcs in (2 * edges, 2 * edges + 1):
        times.seconds[arcs], times.delay[arcs] = seconds, 0
        times.cost[arcs] = seconds + _WAIT_COST_S * metres / whole_m.clip(1)
    return times
