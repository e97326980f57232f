"""Builds the street graph of a region, and the network of each mode on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import orjson

from thataway.core.cancellation import checkpoint
from thataway.core.progress import Progress
from thataway.routes.arrays import NONE, Array, frozen, records, starts_of
from thataway.routes.streets.hierarchy.contraction import customize
from thataway.routes.streets.hierarchy.ordering import dissect
from thataway.routes.streets.network.components import components
from thataway.routes.streets.network.costs import price_arcs, price_turns
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import MODES, SCHEDULES, STATE, STEPS, Access, map_arrays, save_arrays
from thataway.routes.streets.network.restrictions import Manoeuvres, bans_for, trace_restrictions
from thataway.routes.streets.network.topology import cut_ways
from thataway.routes.streets.network.turns import Expansion, expand, has_turn_costs
from thataway.routes.streets.rules.schedules import ScheduleBook
from thataway.routes.streets.ways.table import WayTable
from thataway.routes.trip import Mode

STAGE = "Building streets"

_READ_SHARE = 0.3
"""The share of the work that is done once the ways are read and cut."""
_FRAGMENT_STATES = 50
_FRAGMENT_HANDICAP_M = 15
"""A road that leads almost nowhere is passed over for a connected one that is this much further."""


type GraphData = Callable[[Graph], Array]
"""Gives the `heights` or the `towns` of a graph, which come from other sources than its ways."""


def build_network(
    table: WayTable,
    folder: Path,
    progress: Progress,
    heights: GraphData | None = None,
    towns: GraphData | None = None,
    modes: Sequence[Mode] = MODES,
) -> None:
    book = ScheduleBook()
    graph, junction_ids = cut_ways(table, book)
    restrictions = trace_restrictions(graph, junction_ids, table.restrictions)
    del table, junction_ids
    if heights:
        graph = replace(graph, heights=frozen(heights(graph).astype(np.float32)))
    if towns:
        graph = replace(graph, towns=frozen(towns(graph)))
    # What is finished is read back from its files, afresh for each step, so that only the pages in use are resident.
    graph.save(folder)
    has_edges = len(graph.edges) > 0
    del graph
    junction_keys = cache(partial(_junction_keys, folder, modes))
    for number, mode in enumerate(modes):
        progress(STAGE, _READ_SHARE + (1 - _READ_SHARE) * number / len(modes))
        checkpoint()
        if has_edges:
            own = folder / mode.lower()
            save_arrays(own, _network(mode, Graph.open(folder), restrictions, book, junction_keys))
            hierarchy = customize(Graph.open(folder).edges, **map_arrays(own, ("turns", "states", "incoming")))
            save_arrays(own, dict(zip(("ranks", "shortcuts", "pieces", "contents"), hierarchy, strict=True)))
            del hierarchy
    (folder / SCHEDULES).write_bytes(orjson.dumps(book.plain()))
    progress(STAGE, 1)


def _network(
    mode: Mode, graph: Graph, restrictions: Sequence[Manoeuvres], book: ScheduleBook, junction_keys: Callable[[], Array]
) -> dict[str, Array]:
    """The arrays of a `Network` that its hierarchy is made from."""
    is_open = _is_open(mode, graph)
    arcs = price_arcs(mode, graph, is_open)
    expansion = expand(mode, graph, is_open, bans_for(mode, graph, restrictions, is_open, book), book)
    # States are contracted in the order of their keys.
    by_arrival = has_turn_costs(mode)
    keys = _arrival_keys(graph, is_open, expansion.arrivals) if by_arrival else junction_keys()[expansion.junctions]
    expansion = _renumbered(expansion, np.argsort(keys, kind="stable"))
    del keys
    arcs["state"] = expansion.state_of
    turns = price_turns(mode, graph, expansion, arcs, book)
    count = len(expansion.junctions)
    incoming = np.argsort(turns["head"], kind="stable").astype(np.int32)
    states = records(STATE, count + 1, first_out=starts_of(turns["tail"], count), twin=np.append(expansion.twins, NONE))
    states["first_in"] = starts_of(turns["head"][incoming], count)
    del expansion
    is_firm = (turns["schedule"] == 0) & (turns["flags"] & STEPS == 0)
    arcs["component"] = _arc_components(turns, is_firm, count, len(arcs))[0]
    numbers, sizes = _arc_components(turns, slice(None), count, len(arcs))
    arcs["handicap_m"][(numbers > 0) & (sizes[numbers] < _FRAGMENT_STATES)] += _FRAGMENT_HANDICAP_M
    return {"arcs": arcs, "turns": turns, "states": states, "incoming": incoming}


def _is_open(mode: Mode, graph: Graph) -> Array:
    is_open: Array = graph.access(mode, np.arange(2 * len(graph.edges))) != Access.NO
    return is_open


def _junction_keys(folder: Path, modes: Sequence[Mode]) -> Array:
    """The modes without turn costs use nearly the same edges, so one dissection orders them all."""
    graph = Graph.open(folder)
    is_open = np.logical_or.reduce([_is_open(mode, graph) for mode in modes if not has_turn_costs(mode)])
    return dissect(graph.junctions, graph.edges[is_open[::2] | is_open[1::2]], by_junction=True)[1]


def _arrival_keys(graph: Graph, is_open: Array, arrivals: Array) -> Array:
    used = np.flatnonzero(is_open[::2] | is_open[1::2])
    edge_keys, _ = dissect(graph.junctions, graph.edges[used], by_junction=False)
    keys: Array = edge_keys[np.searchsorted(used, arrivals >> 1)]
    return keys


def _renumbered(old: Expansion, order: Array) -> Expansion:
    ranks = np.full(len(order) + 1, NONE, np.int32)  # The last row keeps NONE as it is.
    ranks[order] = np.arange(len(order))
    turns = np.argsort(ranks[old.tails], kind="stable")
    return Expansion(
        ranks[old.state_of],
        old.junctions[order],
        old.arrivals[order],
        ranks[old.twins[order]],
        ranks[old.tails[turns]],
        ranks[old.heads[turns]],
        old.arcs[turns],
        old.schedules[turns],
    )


def _arc_components(turns: Array, chosen: Array | slice, state_count: int, arc_count: int) -> tuple[Array, Array]:
    """The component of each arc, and the states in each component. Arcs that lie on no round trip come last."""
    tails, heads, arcs = (turns[name][chosen] for name in ("tail", "head", "arc"))
    component_of = components(tails, heads, state_count)
    is_within = component_of[tails] == component_of[heads]
    numbers = np.full(arc_count, state_count, np.int32)
    numbers[arcs[is_within]] = component_of[heads[is_within]]
    return numbers, np.bincount(component_of, minlength=state_count + 1)
