"""Driving times: an empty road's, and the delay that daytime traffic adds."""

from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import Array
from thataway.routes.streets.lines import swing
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import Form, RoadClass, Trait
from thataway.routes.streets.times.surroundings import bend_radii, settings_of, signal_waits, stops_at
from thataway.routes.streets.times.weights import Times, Weights, fitted_weights

# Each row is in the order of RoadClass.
_GROUPS = np.array([0, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3], np.uint8)
"""Motorways, trunk roads, main roads and streets each have their own weights."""
_TOWN_LIMIT_KMH = np.array([90, 65, 50, 50, 45, 40, 40, 20, 20, 20, 20, 20, 20, 20, 20, 20], np.float32)
_TOP_KMH = np.array([130, 120, 110, 100, 90, 80, 50, 12, 18, 15, 8, 8, 8, 8, 3, 15], np.float32)
_DISLIKE = np.array([1, 1, 1, 1.03, 1.08, 1.15, 1.2, 1.4, 1.6, 2.5, 2, 2, 2, 2, 2, 1], np.float32)

_SHARE_OF_LIMIT = 0.95
_LINK_KMH, _ROUNDABOUT_KMH, _UNPAVED_KMH, _DRIVEWAY_KMH = 60, 28, 35, 10
_SIDEWAYS_M_PER_S2 = 2.0
_SLOWEST_BEND_KMH = 15
_CITY = 1_000_000
_BARRIER_S = 8
_U_TURN_S, _U_TURN_COST_S, _TURN_COST_S = 15, 180, 5
_DELAY_COST_SHARE = 0.7
"""One route serves every hour, so it is chosen for somewhat less than the daytime's traffic."""
_COST_S_PER_M = 0.03
"""A kilometre more must save half a minute."""
_ACROSS_TRAFFIC = 1.6
"""How much longer a turn takes across the oncoming lane."""


class ArcTraits(NamedTuple):
    metres: Array
    road_class: Array
    country_kmh: Array
    """Its speed if it lay in open country."""
    limit_ratio: Array
    """Its limit over the usual one for its class in a town."""
    top_kmh: Array
    urban: Array
    """From 0 in open country to 1 in a town."""
    signals: Array
    stops: Array
    signal_density: Array
    town_size: Array
    dislike: Array


class TurnTraits(NamedTuple):
    effort: Array
    """1 for a right angle with the flow of traffic."""
    is_u_turn: Array
    is_barred: Array
    urban: Array
    signal_density: Array
    town_size: Array


def describe_arcs(graph: Graph) -> ArcTraits:
    arcs = np.arange(2 * len(graph.edges), dtype=np.int32)
    ways, heads = graph.edges["way"].repeat(2), graph.heads(arcs)
    road_class, form = graph.ways["road_class"][ways], graph.ways["form"][ways]
    limit = graph.ways["limit_kmh"][ways, arcs & 1].astype(np.float32)
    usual = _rural_speeds(graph)[ways]
    bend_kmh = (3.6 * np.sqrt(_SIDEWAYS_M_PER_S2 * bend_radii(graph))).clip(_SLOWEST_BEND_KMH).repeat(2)
    top = np.minimum(np.where(limit > 0, _SHARE_OF_LIMIT * limit, np.inf), np.minimum(_TOP_KMH[road_class], bend_kmh))
    forms = {
        Form.LINK: _LINK_KMH,
        Form.ROUNDABOUT: _ROUNDABOUT_KMH,
        Form.UNPAVED: _UNPAVED_KMH,
        Form.DRIVEWAY: _DRIVEWAY_KMH,
    }
    for kind, kmh in forms.items():
        np.minimum(top, kmh, out=top, where=form & kind > 0)
    urban, signal_density, town_size = (figure[heads] for figure in settings_of(graph))
    is_free = road_class == RoadClass.MOTORWAY
    return ArcTraits(
        metres=graph.edges["metres"].repeat(2),
        road_class=road_class,
        country_kmh=np.where(limit > 0, np.sqrt(limit * usual), usual),
        limit_ratio=np.where(limit > 0, limit / _TOWN_LIMIT_KMH[road_class], 1),
        top_kmh=top.astype(np.float32),
        urban=urban,
        signals=signal_waits(graph) * (~is_free | (form & Form.LINK > 0)),
        # A sign stands on the lesser road.
        stops=stops_at(graph, Trait.STOP | Trait.CALMING) * (road_class >= RoadClass.TERTIARY),
        signal_density=signal_density,
        town_size=town_size,
        dislike=_DISLIKE[road_class] * np.where(form & Form.UNPAVED, np.float32(1.4), np.float32(1)),
    )


def arc_times(arcs: ArcTraits, weights: Weights) -> Times:
    town, groups = weights["town"], _GROUPS[arcs.road_class]
    town_kmh = np.array(town["kmh"], np.float32)[groups] * np.sqrt(arcs.limit_ratio)
    country_kmh = np.minimum(arcs.country_kmh, arcs.top_kmh)
    pace = arcs.urban / np.minimum(town_kmh, arcs.top_kmh) + (1 - arcs.urban) / country_kmh
    seconds = 3.6 * arcs.metres * pace + town["signal_s"] * arcs.signals + town["stop_s"] * arcs.stops
    queueing = np.array(town["delay_s_per_km"], np.float32)[groups] * arcs.metres / 1000 * arcs.urban
    crowding = _crowding(arcs.signal_density, arcs.town_size, town)
    delay = crowding * (queueing + town["signal_delay_s"] * arcs.signals)
    return Times(seconds, delay, (seconds + _DELAY_COST_SHARE * delay) * arcs.dislike + _COST_S_PER_M * arcs.metres)


def describe_turns(graph: Graph, from_arcs: Array, to_arcs: Array) -> TurnTraits:
    back, ahead = (graph.bearings(arcs).astype(np.float32) for arcs in (from_arcs ^ 1, to_arcs))
    angle, junctions = swing(back + 180, ahead), graph.tails(to_arcs)
    before, after = (graph.ways["form"][graph.edges["way"][arcs >> 1]] for arcs in (from_arcs, to_arcs))
    is_across = ((angle > 0) == (before & Form.LEFT_HAND > 0)) & (before & Form.ONEWAY == 0)
    effort = np.clip((np.abs(angle) - 25) / 65, 0, 2) * np.where(is_across, _ACROSS_TRAFFIC, 1)
    effort = np.where((before | after) & Form.ROUNDABOUT, after & ~before & Form.ROUNDABOUT > 0, effort)
    is_barred = graph.junctions["traits"][junctions] & Trait.BARRIER > 0
    return TurnTraits(
        effort, to_arcs == from_arcs ^ 1, is_barred, *(figure[junctions] for figure in settings_of(graph))
    )


def turn_times(turns: TurnTraits, weights: Weights) -> Times:
    town = weights["town"]
    seconds = town["turn_s"] * turns.effort + _U_TURN_S * turns.is_u_turn + _BARRIER_S * turns.is_barred
    delay = town["turn_delay_s"] * turns.effort * turns.urban * _crowding(turns.signal_density, turns.town_size, town)
    return Times(seconds, delay, seconds + delay + _TURN_COST_S * turns.effort + _U_TURN_COST_S * turns.is_u_turn)


def _crowding(signal_density: Array, town_size: Array, town: Weights) -> Array:
    """Traffic is heavier in a large town, and in its centre, where signals are close together."""
    centre = (1 + signal_density / 20) ** town["centre_exponent"]
    crowding: Array = centre * (town_size / _CITY) ** town["size_exponent"]
    return crowding


def _rural_speeds(graph: Graph) -> Array:
    """For each way, the measured speed of its class in its country."""
    table = fitted_weights()["rural_kmh"]
    countries, country_of = np.unique(graph.ways["country"], return_inverse=True)
    speeds = np.array([table.get(country.decode(), table["world"]) for country in countries], np.float32)
    of_ways: Array = speeds[country_of, np.minimum(graph.ways["road_class"], RoadClass.UNCLASSIFIED)]
    return of_ways
