"""Gives the arcs and turns of one mode their times, costs, flags and schedules."""

import numpy as np

from thataway.routes.arrays import NONE, Array, records
from thataway.routes.streets import times
from thataway.routes.streets.network import layout
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import ARC, COST_PER_S, MODES, TRESPASS_COST, TURN, Access, Form, RoadClass
from thataway.routes.streets.network.turns import Expansion, has_turn_costs
from thataway.routes.streets.rules.schedules import ScheduleBook
from thataway.routes.trip import Mode

_PRIVATE_ENTRY = 3 * TRESPASS_COST
_DESTINATION_ENTRY = {Mode.DRIVE: TRESPASS_COST, Mode.WALK: 60 * COST_PER_S, Mode.BICYCLE: 60 * COST_PER_S}
"""Signs that keep out through traffic are meant for cars, even where the map does not say so."""
_DEAREST_ARC = 50 * TRESPASS_COST
_TURNS_AT_ONCE = 200_000
_PRIVATE_HANDICAP_M = 60
_BYWAY_HANDICAP_M = 15
"""A place is rather reached from a street than from a driveway, a tunnel or a corridor that is this much nearer."""


def price_arcs(mode: Mode, graph: Graph, is_open: Array) -> Array:
    """Without their states."""
    seconds, delay, cost = (np.where(is_open, column, 0) for column in times.arc_times(graph, mode))
    arcs = records(ARC, len(is_open), seconds=seconds, delay=delay, cost=_whole(cost).clip(1))
    del seconds, delay, cost
    numbers = np.arange(len(is_open), dtype=np.int32)
    ways, access = graph.edges["way"][numbers >> 1], graph.access(mode, numbers)
    form, road_class = graph.ways["form"][ways], graph.ways["road_class"][ways]
    arcs["schedule"] = graph.ways["schedule"][ways, MODES.index(mode), numbers & 1]
    is_tunnel = form & Form.TUNNEL > 0
    flags = {
        layout.HIGHWAY: road_class == RoadClass.MOTORWAY,
        layout.FERRY: road_class == RoadClass.FERRY,
        layout.PRIVATE: access == Access.PRIVATE,
        layout.MOUNTAIN: form & Form.MOUNTAIN > 0,
        layout.NO_STOPPING: is_tunnel | (road_class == RoadClass.MOTORWAY),
        layout.TRACK: road_class >= RoadClass.TRACK,
    }
    arcs["flags"] = _form_flags(mode, form) | sum(flag * holds for flag, holds in flags.items())
    is_byway = is_tunnel | (form & Form.INDOOR > 0) if mode is not Mode.DRIVE else access == Access.DESTINATION
    arcs["handicap_m"] = np.where(access == Access.PRIVATE, _PRIVATE_HANDICAP_M, _BYWAY_HANDICAP_M * is_byway)
    return arcs


def price_turns(mode: Mode, graph: Graph, expansion: Expansion, arcs: Array, book: ScheduleBook) -> Array:
    turns = records(TURN, len(expansion.arcs), tail=expansion.tails, head=expansion.heads, arc=expansion.arcs)
    turns["schedule"], most_open = expansion.schedules, _most_open(mode, graph)
    for first in range(0, len(turns), _TURNS_AT_ONCE):
        _price(turns[first : first + _TURNS_AT_ONCE], mode, graph, expansion, arcs, most_open, book)
    return turns


def _price(
    turns: Array, mode: Mode, graph: Graph, expansion: Expansion, arcs: Array, most_open: Array, book: ScheduleBook
) -> None:
    column, onto = MODES.index(mode), turns["arc"].astype(np.intp)
    junctions, arrivals = expansion.junctions[turns["tail"]], expansion.arrivals[turns["tail"]]
    turning = times.turn_times(graph, mode, arrivals, onto) if has_turn_costs(mode) else times.Times(*np.zeros((3, 1)))
    turns["seconds"], turns["delay"] = arcs["seconds"][onto] + turning.seconds, arcs["delay"][onto] + turning.delay

    # Whoever turns round at a barrier does not pass it.
    passes = onto != arrivals ^ 1
    gate = np.where(passes, graph.junctions["access"][junctions, column], Access.YES)
    road = graph.access(mode, onto)
    before = np.where(arrivals == NONE, most_open[junctions], graph.access(mode, arrivals))
    entry_costs = np.zeros(len(Access), np.int64)
    entry_costs[[Access.DESTINATION, Access.PRIVATE]] = _DESTINATION_ENTRY[mode], _PRIVATE_ENTRY
    # A barrier between two roads that are as restricted as it is keeps nobody else out.
    worst = np.maximum(road, gate)
    turns["cost"] = arcs["cost"][onto] + _whole(turning.cost) + entry_costs[worst] * (worst > before)
    gate_flags = _form_flags(mode, graph.junctions["form"][junctions]) * passes | layout.PRIVATE * (
        gate == Access.PRIVATE
    )
    turns["flags"] = arcs["flags"][onto] | gate_flags
    gate_schedules = graph.junctions["schedule"][junctions, column] * passes
    turns["schedule"] = book.joined(book.joined(arcs["schedule"][onto], gate_schedules), turns["schedule"])


def _most_open(mode: Mode, graph: Graph) -> Array:
    """For each junction, the access of the most open arc that arrives there."""
    access: Array = np.minimum.reduceat(graph.access(mode, graph.leaving ^ 1), graph.first_arcs[:-1])
    return access


def _form_flags(mode: Mode, form: Array) -> Array:
    if mode is Mode.DRIVE:
        return np.where(form & Form.TOLL, layout.TOLL, 0)
    return np.where(form & Form.NO_WHEELCHAIR, layout.STEPS * (mode is Mode.WALK), 0)


def _whole(cost_s: Array) -> Array:
    whole: Array = np.rint(np.clip(cost_s * COST_PER_S, 0, _DEAREST_ARC)).astype(np.int64)
    return whole
