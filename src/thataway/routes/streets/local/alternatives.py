"""Alternative routes, by the plateau method.

The best ways from the start and the best ways to the end share stretches, called plateaus. A route through a long
plateau is the best way along all of it, so it has no pointless loop.
"""

import numpy as np

from thataway.routes.arrays import NONE, Array
from thataway.routes.streets.hierarchy.astar import OVER_BUDGET, SETTLED, Limits
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD
from thataway.routes.streets.interface import MAX_ALTERNATIVES
from thataway.routes.streets.local.path import Path
from thataway.routes.streets.local.path_finder import PathFinder, Request
from thataway.routes.streets.network.layout import COST_PER_S, FERRY, MOUNTAIN, PRIVATE, TRESPASS_COST

_MOST_DEARER, _MOST_DEARER_S = 0.3, 1800
_LEAST_PLATEAU = 0.1
_MOST_SHARED = 0.7
"""Shares of the best route: of its cost, of its cost again, and of the length that an alternative has."""
_MOST_TRIED = 30
_BUDGET = 3_000_000


def alternatives(searcher: PathFinder, source: Array, target: Array, request: Request, best: Path) -> list[Path]:
    plain_cost = best.cost % TRESPASS_COST
    slack = int(min(_MOST_DEARER * plain_cost, _MOST_DEARER_S * COST_PER_S))
    if not slack:
        return []
    with searcher.borrow() as loan:
        work, limits = loan.work, Limits(best.cost + slack + 1, budget=_BUDGET, slack=slack)
        counts = [searcher.explore(loan, best.conditions, limits, side, source, target) for side in (FORWARD, BACKWARD)]
        states = work.visited[FORWARD, : _BUDGET if counts[FORWARD] == OVER_BUDGET else counts[FORWARD]]
        ahead, behind = work.labels[FORWARD].take(states), work.labels[BACKWARD].take(states)
        is_shared = (behind["stamp"] == work.stamps[BACKWARD]) & (behind["flags"] & SETTLED > 0)
        is_shared &= (ahead["previous"] != NONE) & (ahead["cost"] + behind["cost"] < limits.cost)
        states, ahead, behind = states[is_shared], ahead[is_shared], behind[is_shared]
        # The states of one plateau have the same total cost. The turns that lead to them make up its length.
        totals, examples, plateau_of = np.unique(ahead["cost"] + behind["cost"], return_index=True, return_inverse=True)
        lengths = np.bincount(plateau_of, searcher.network.turns["cost"][ahead["via"]] % TRESPASS_COST, len(totals))
        kept = [best]
        for plateau in np.argsort(totals - lengths, kind="stable")[:_MOST_TRIED]:
            if lengths[plateau] < _LEAST_PLATEAU * plain_cost or len(kept) > MAX_ALTERNATIVES:
                continue
            one, other = ahead[examples[plateau]], behind[examples[plateau]]
            figures = (float(one[name] + other[name]) for name in ("seconds", "metres"))
            work.cells[0, 0] = (
                int(totals[plateau]),
                *figures,
                int(one["flags"] | other["flags"]),
                int(states[examples[plateau]]),
                0,
            )
            path = searcher.traced(work, best.conditions)
            if _differs(path, kept) and (searcher.levels_met(path, request) <= best.conditions.levels).all():
                kept.append(path)
    return sorted(kept[1:], key=lambda path: path.cost)


def _differs(path: Path, kept: list[Path]) -> bool:
    """Whether it is worth offering: mostly its own, without doubling back, and without a new kind of catch."""
    edges = path.arcs >> 1
    if (
        len(np.unique(edges[1:-1])) < len(edges) - 2
        or (edges[1:] == edges[:-1]).any()
        or path.flags & ~kept[0].flags & (FERRY | PRIVATE | MOUNTAIN)
    ):
        return False
    return all(path.metres[np.isin(edges, one.arcs >> 1)].sum() <= _MOST_SHARED * one.distance_m for one in kept)
