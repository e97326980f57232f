"""The memory that a search works in, and the first and last steps of a search: from a snap to the nearest states."""

import math
import mmap
from typing import Any, NamedTuple

import numpy as np

from thataway.routes.arrays import NONE, Array, record
from thataway.routes.kernel import kernel, part
from thataway.routes.streets.network.layout import Network
from thataway.routes.streets.network.spatial import new_stack

FORWARD, BACKWARD, SPARE = range(3)
NEVER = 2**60
"""The cost of what cannot be reached."""

SEED = record(
    state="i8",
    arc="i8",
    turn="i8",
    start="f8",
    end="f8",
    cost="i8",
    seconds="f8",
    metres="f8",
    flags="u1",
    schedule="u2",
)
"""A part of an arc, from the share `start` to `end`, that joins a snap to a state or to another snap."""
LABEL = record(cost="i8", stamp="i8", via="i4", previous="i4", seconds="f4", metres="f4", flags="i8")
"""The best way found to a state, if `stamp` is that of the search. `via` is a shortcut or a turn from the state
`previous`; or a seed, if that is NONE."""
CELL = record(cost="i8", seconds="f8", metres="f8", flags="i8", meeting="i8", seed="i8")
"""The best way between two snaps: through the state `meeting` or, if that is NONE, along one `seed`."""

MOST_SEEDS = 256
_BUCKET_ROOM = 50_000


class Workspace(NamedTuple):
    """Its first axes are FORWARD, BACKWARD and SPARE."""

    labels: Array
    visited: Array
    seeds: Array
    trail: Array
    """The arcs of a path, the turns onto them, and room for a stack."""
    buckets: Array
    stamps: Array
    keys: Array
    """For each state, zero between searches."""
    cells: Array
    """A table of one pair."""
    stack: Array
    """For a walk through the R-tree."""

    @classmethod
    def fitting(cls, network: Network) -> "Workspace":
        count = len(network.states) + 2
        return cls(
            sparse_zeros(LABEL, 3, count),
            sparse_zeros(np.dtype(np.int32), 3, count),
            sparse_zeros(SEED, 3, MOST_SEEDS),
            sparse_zeros(np.dtype(np.int32), 3, 2 * count),
            sparse_zeros(LABEL, 2 * count + _BUCKET_ROOM),
            np.zeros(3, np.int64),
            sparse_zeros(np.dtype(np.int64), count),
            np.zeros((1, 1), CELL),
            new_stack(),
        )


def sparse_zeros(dtype: np.dtype[Any], *shape: int) -> Array:
    """It takes up memory a small page at a time, as it is touched. numpy would ask for huge pages."""
    return np.ndarray(shape, dtype, mmap.mmap(-1, math.prod(shape) * dtype.itemsize, access=mmap.ACCESS_COPY))


@part
def next_stamp(stamps: Any, row: int) -> int:
    stamps[row] += 1
    stamp: int = stamps[row]
    return stamp


@part
def _fill(seed: Any, edges: Any, arc: int, whole: Any, start: float, end: float, congestion: float) -> None:
    share = end - start
    seed["arc"], seed["turn"], seed["start"], seed["end"], seed["state"] = arc, NONE, start, end, whole["state"]
    seed["cost"], seed["metres"] = share * whole["cost"], share * edges[arc >> 1]["metres"]
    seed["seconds"] = share * (whole["seconds"] + congestion * whole["delay"])
    seed["flags"], seed["schedule"] = whole["flags"] * (share > 0), whole["schedule"] * (share > 0)


@kernel
def sow(network: Any, snap: Any, side: int, congestion: float, seeds: Any) -> int:
    """Lists the ways from a snap to the next states, or BACKWARD from the last states to the snap, and counts them."""
    count = 0
    for hit in snap:
        if hit["edge"] == NONE:
            break
        for arc in range(2 * hit["edge"], 2 * hit["edge"] + 2):
            whole, along = network.arcs[arc], 1 - hit["share"] if arc & 1 else hit["share"]
            state = whole["state"]
            if side == FORWARD and state != NONE:
                _fill(seeds[count], network.edges, arc, whole, along, 1.0, congestion)
                count += 1
            while side == BACKWARD and state != NONE:
                for index in range(network.states[state]["first_in"], network.states[state + 1]["first_in"]):
                    turn = network.turns[network.incoming[index]]
                    if turn["arc"] != arc or count == len(seeds):
                        continue
                    seed = seeds[count]
                    count += 1
                    _fill(seed, network.edges, arc, whole, 0.0, along, congestion)
                    seed["state"], seed["turn"] = turn["tail"], network.incoming[index]
                    if along > 0:
                        seed["cost"] += turn["cost"] - whole["cost"]
                        seed["seconds"] += (
                            turn["seconds"] - whole["seconds"] + congestion * (turn["delay"] - whole["delay"])
                        )
                        seed["flags"], seed["schedule"] = turn["flags"], turn["schedule"]
                state = network.states[state]["twin"]
    return count


@kernel
def sow_direct(edges: Any, arcs: Any, source: Any, target: Any, congestion: float, seeds: Any) -> int:
    """Lists the ways between two snaps that stay on one arc, and counts them."""
    count = 0
    for start in source:
        if start["edge"] == NONE:
            break
        for end in target:
            if end["edge"] == NONE:
                break
            for arc in range(2 * end["edge"], 2 * end["edge"] + 2 * (end["edge"] == start["edge"])):
                first, last = (1 - start["share"], 1 - end["share"]) if arc & 1 else (start["share"], end["share"])
                if first <= last and arcs[arc]["state"] != NONE:
                    _fill(seeds[count], edges, arc, arcs[arc], first, last, congestion)
                    count += 1
    return count
