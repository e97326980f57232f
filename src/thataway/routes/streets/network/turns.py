"""Lays out the states of one mode and the turns between them."""

from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import NONE, Array, grouped, offsets_of, spans
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import MODES, Access
from thataway.routes.streets.network.restrictions import ALWAYS, Arcs, Bans
from thataway.routes.streets.rules.schedules import ScheduleBook
from thataway.routes.trip import Mode


class Expansion(NamedTuple):
    """The states and turns of a mode, before they have costs or ranks."""

    state_of: Array
    """For each arc, the state that it leads to when no restriction is under way; NONE if it is closed."""
    junctions: Array
    arrivals: Array
    """For each state, the arc that leads to it; NONE for the state that a junction's other arcs share."""
    twins: Array
    tails: Array
    heads: Array
    arcs: Array
    schedules: Array
    """Of the restrictions on each turn."""


def has_turn_costs(mode: Mode) -> bool:
    return mode is Mode.DRIVE


def expand(mode: Mode, graph: Graph, is_open: Array, bans: Bans, book: ScheduleBook) -> Expansion:
    """An arc gets a state of its own where it matters how the junction was reached, and so does each beginning of a
    ban that runs over several arcs."""
    open_arcs = np.flatnonzero(is_open).astype(np.int32)
    arc_heads, arc_tails = graph.heads(open_arcs), graph.tails(open_arcs)
    is_blocked = graph.junctions["access"][:, MODES.index(mode)] == Access.NO
    is_own = has_turn_costs(mode) | is_blocked[arc_heads] | np.isin(open_arcs, [arcs[0] for arcs in bans])
    shared, shared_of = np.unique(arc_heads[~is_own], return_inverse=True)
    begun = sorted({arcs[:length] for arcs in bans for length in range(2, len(arcs))})
    own = np.concatenate([open_arcs[is_own], np.array([arcs[-1] for arcs in begun], np.int32)])
    arrivals = np.concatenate([np.full(len(shared), NONE, np.int32), own])
    junctions = np.concatenate([shared, graph.heads(own)])
    state_of = np.full(len(is_open), NONE, np.int32)
    state_of[open_arcs[~is_own]] = shared_of
    state_of[open_arcs[is_own]] = len(shared) + np.arange(is_own.sum())
    history = {arcs: state for state, arcs in enumerate(begun, len(arrivals) - len(begun))}
    twins = np.full(len(arrivals), NONE, np.int32)
    for arcs, state in history.items():
        twins[state], twins[state_of[arcs[-1]]] = twins[state_of[arcs[-1]]], state

    firsts, leaving = grouped(arc_tails, open_arcs, len(graph.junctions))
    counts = np.diff(firsts)[junctions]
    tails = np.repeat(np.arange(len(arrivals), dtype=np.int32), counts)
    turn_arcs = leaving[spans(firsts[junctions], counts)]
    heads, schedules = state_of[turn_arcs], np.zeros(len(tails), np.uint16)
    is_u_turn = turn_arcs == arrivals[tails] ^ 1
    is_kept = is_u_turn | ~is_blocked[junctions[tails]]
    if has_turn_costs(mode):  # A car turns round at a dead end or a junction, but not in the middle of a road.
        is_kept &= ~is_u_turn | (counts[tails] != 2) | is_blocked[junctions[tails]]

    first_turns = offsets_of(counts)
    watched = history | {arcs[:1]: int(state_of[arcs[0]]) for arcs in bans}
    for arcs, state in watched.items():
        for turn in range(first_turns[state], first_turns[state] + counts[state]):
            endings = _endings((*arcs, int(turn_arcs[turn])))
            heads[turn] = next((history[ending] for ending in endings if ending in history), heads[turn])
            for schedule in (schedule for ending in endings for schedule in bans.get(ending, ())):
                if schedule == ALWAYS:
                    is_kept[turn] = False
                else:
                    schedules[turn] = book.joined(schedules[turn : turn + 1], np.array([schedule]))[0]
    kept = (column[is_kept] for column in (tails, heads, turn_arcs, schedules))
    return Expansion(state_of, junctions, arrivals, twins, *kept)


def _endings(arcs: Arcs) -> list[Arcs]:
    """Longest first."""
    return [arcs[start:] for start in range(len(arcs) - 1)]
