"""How long arcs and turns take, and how much a traveller minds them."""

from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import Array
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import MODES, Access, Form, RoadClass, Trait
from thataway.routes.trip import Mode, Trip

# Each row is in the order of RoadClass.
_DRIVE_KMH = np.array([110, 85, 60, 55, 45, 40, 30, 10, 18, 12, 8, 8, 8, 8, 3, 15])
_DRIVE_DISLIKE = np.array([1, 1, 1, 1, 1.05, 1.1, 1.2, 1.5, 1.5, 2, 2, 2, 2, 2, 2, 1])
_WALK_DISLIKE = np.array([2, 1.5, 1.15, 1.1, 1.05, 1.05, 1.03, 1, 1.05, 1, 1, 1.05, 1, 1, 1.1, 1])
_BICYCLE_DISLIKE = np.array([2, 2, 1.35, 1.2, 1.1, 1.05, 1.05, 1.05, 1.15, 1.1, 1.2, 1, 1.1, 1.3, 4, 1])
_WALK_KMH, _BICYCLE_KMH, _PUSHING_KMH, _FERRY_KMH = 4.8, 17, 4.5, 15
_BOARDING_COST_S = 120
_SIGNAL_S, _TURN_S, _U_TURN_COST_S = 8, 6, 90


class Times(NamedTuple):
    seconds: Array
    delay: Array
    """The seconds that traffic adds in typical daytime conditions."""
    cost: Array


def arc_times(graph: Graph, mode: Mode) -> Times:
    arcs = np.arange(2 * len(graph.edges))
    ways, metres = graph.edges["way"][arcs >> 1], graph.edges["metres"][arcs >> 1]
    road_class, form = graph.ways["road_class"][ways], graph.ways["form"][ways]
    delay_share = np.zeros(len(arcs))
    if mode is Mode.DRIVE:
        limit = graph.ways["limit_kmh"][ways, arcs & 1]
        kmh = np.where((limit > 0) & (road_class < RoadClass.SERVICE), limit, _DRIVE_KMH[road_class])
        delay_share = np.where(kmh > 60, 0.1, 0.4)
    elif mode is Mode.WALK:
        kmh = np.where(road_class == RoadClass.STEPS, _WALK_KMH / 2, _WALK_KMH)
    else:
        riding = np.where(form & (Form.UNPAVED | Form.ROUGH), 0.75, 1) * _BICYCLE_KMH
        kmh = np.where(graph.access(mode, arcs) == Access.DISMOUNT, _PUSHING_KMH, riding)
    is_ferry, ferry_kmh = road_class == RoadClass.FERRY, graph.ways["ferry_kmh"][ways]
    seconds = 3.6 * metres / np.where(is_ferry, np.where(ferry_kmh > 0, ferry_kmh, _FERRY_KMH), kmh)
    delay = seconds * delay_share * ~is_ferry
    dislike = (_DRIVE_DISLIKE, _WALK_DISLIKE, _BICYCLE_DISLIKE)[MODES.index(mode)][road_class]
    return Times(seconds, delay, (seconds + delay) * dislike + _BOARDING_COST_S * is_ferry)


def turn_times(graph: Graph, mode: Mode, from_arcs: Array, to_arcs: Array) -> Times:
    angle = np.abs((graph.bearings(to_arcs) - graph.bearings(from_arcs ^ 1)) % 360 - 180)
    seconds = _TURN_S * np.clip((angle - 30) / 60, 0, 2)
    delay = _SIGNAL_S * (graph.junctions["traits"][graph.tails(to_arcs)] & Trait.SIGNAL > 0)
    return Times(seconds, delay, seconds + delay + _U_TURN_COST_S * (to_arcs == from_arcs ^ 1))


def congestion(trip: Trip) -> float:
    """What `delay` is multiplied by at the time of a trip."""
    return 1.0
