"""The best ways between many snaps and many others. Each climbs once, and each pair looks for where its climbs meet."""

from typing import Any

import numpy as np

from thataway.routes.kernel import fixed_kernel, part
from thataway.routes.streets.hierarchy.query import (
    COST_SHIFT,
    LEAST_KEY,
    ORIGIN_BITS,
    PACKED,
    UNWANTED,
    add_up,
    cell_from_labels,
    cell_from_seeds,
    search_up,
)
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD, SPARE, sow_direct


@part
def _is_any_wanted(cells: Any) -> bool:
    for cell in cells:  # noqa: SIM110
        if cell["cost"] != UNWANTED:
            return True
    return False


@part
def _meet(network: Any, keys: Any, ahead: Any, behind: Any, congestion: float, cell: Any) -> None:
    """Improves a cell by the best state that two packed climbs share. `keys` has the costs and rows of the first."""
    least = 0
    for row in range(np.uint32(len(behind))):
        key = keys[np.uint32(behind[row]["stamp"])] & ~ORIGIN_BITS
        least = min(least, key + (behind[row]["cost"] << COST_SHIFT) + np.int64(row))
    if least < 0 and (least >> COST_SHIFT) - (LEAST_KEY >> COST_SHIFT) < cell["cost"]:
        row_behind = least & ORIGIN_BITS
        meeting = behind[row_behind]["stamp"]
        row_ahead = keys[meeting] & ORIGIN_BITS
        add_up(network, ahead, row_ahead, congestion)
        add_up(network, behind, row_behind, congestion)
        cell_from_labels(cell, ahead[row_ahead], behind[row_behind], meeting)


@fixed_kernel
def fill_table(network: Any, work: Any, sources: Any, targets: Any, congestion: float, cells: Any) -> None:
    """The best way from each snap to each other. It leaves nothing for `lay_trail`."""
    buckets, starts, direct, depth, done = work.buckets, work.trail[SPARE], work.seeds[SPARE], work.visited.shape[1], 0
    while done < len(targets):
        # As many targets as there is room for leave their labels in the buckets; then each source looks through them.
        held = used = starts[0] = 0
        while done + held < len(targets) and held + 1 < len(starts) and used + 2 * depth <= len(buckets):
            if _is_any_wanted(cells[:, done + held]):
                used += search_up(network, work, targets[done + held], BACKWARD, congestion, buckets[used:], PACKED)
            held += 1
            starts[held] = used
        for row in range(len(sources)):
            if not _is_any_wanted(cells[row]):
                continue
            source, ahead = sources[row], buckets[used:]
            count = search_up(network, work, source, FORWARD, congestion, ahead, PACKED)
            for place in range(count):
                work.keys[ahead[place]["stamp"]] = LEAST_KEY + (ahead[place]["cost"] << COST_SHIFT) + place
            for column in range(held):
                cell, target = cells[row, done + column], targets[done + column]
                if cell["cost"] != UNWANTED:
                    ways = sow_direct(network.edges, network.arcs, source, target, congestion, direct)
                    cell_from_seeds(cell, direct, ways)
                    _meet(network, work.keys, ahead, buckets[starts[column] : starts[column + 1]], congestion, cell)
            for state in work.visited[FORWARD, :count]:
                work.keys[state] = 0
        done += held
