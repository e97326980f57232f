"""The records of the street graph and of each mode's network, and how they are kept on disk.

An edge runs between two junctions. An arc is an edge in one direction: `2 * edge`, or `2 * edge + 1` backwards.
A state is where a search can be: at a junction or, where the next turn depends on it, at the end of one arc.
A turn leads from a state along an arc to the next state. A shortcut stands for one turn, or for two other shortcuts.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import Array, mapped, record
from thataway.routes.streets.rules.access import MODES, Access
from thataway.routes.streets.rules.roads import Form, RoadClass, Trait
from thataway.routes.streets.ways.table import DEGREE

__all__ = ["DEGREE", "MODES", "Access", "Form", "RoadClass", "Trait"]

SCHEDULES = "schedules.json"

POINT = record(lat="i4", lng="i4")
EDGE = record(start="i4", end="i4", first="i4", last="i4", way="i4", metres="f4")
JUNCTION = record(lat="i4", lng="i4", tags="i4", schedule="3u2", access="3u1", traits="u1", form="u4")
WAY = record(
    id="i8",
    tags="i4",
    label="i4",
    form="u4",
    ferry_kmh="f4",
    schedule="(3,2)u2",
    access="(3,2)u1",
    limit_kmh="2u1",
    road_class="u1",
    lanes="u1",
    country="S2",
)
TOWN = record(lat="f8", lng="f8", population="i8")
BOX = record(south="i4", west="i4", north="i4", east="i4", first="i4", count="u1", modes="u1")
"""A node of the R-tree. The first rows are the edges themselves, and the last is the root."""

COST_PER_S = 100
"""Costs are whole numbers, so that every search agrees on which path is best."""
UNREACHABLE = 2**31 - 1
TRESPASS_COST = 100_000 * COST_PER_S
"""The least cost of entering a road that is not for through traffic: more than any way round."""

# The flags of arcs, turns and shortcuts. They are plain numbers because compiled code uses them.
TOLL, HIGHWAY, FERRY, STEPS, PRIVATE, MOUNTAIN, NO_STOPPING, TRACK = (1 << bit for bit in range(8))

ARC = record(
    state="i4", component="i4", cost="i4", seconds="f4", delay="f4", flags="u1", handicap_m="u1", schedule="u2"
)
"""`state` is where the arc leads, or NONE if the mode may not use it. `handicap_m` counts against it in snapping.
Components are numbered from the largest, and hold the arcs that reach each other at any hour and without steps."""
TURN = record(tail="i4", head="i4", arc="i4", cost="i4", seconds="f4", delay="f4", flags="u1", schedule="u2")
"""Its figures include the whole of its arc."""
STATE = record(first_out="i4", first_in="i4", twin="i4")
"""Twins are reached by the same arc, part of the way through different restrictions."""
RANK = record(parent="i4", first="2i4")
"""A state's parent in the elimination tree, and its first shortcut up and its first from above."""
SHORTCUT = record(upper="i4", cost="i4")
CONTENT = record(seconds="f4", delay="f4", metres="f4", flags="u4", left="i4", right="i4")
"""What a shortcut of several turns stands for. `left` and `right` are pieces: rows of the contents, or `~turn`."""


class Network(NamedTuple):
    """All that one mode searches. States are numbered by rank, and `states` and `ranks` have one row to end on."""

    edges: Array
    arcs: Array
    turns: Array
    states: Array
    incoming: Array
    """The turns, in the order of their heads."""
    ranks: Array
    shortcuts: Array
    pieces: Array
    """What each shortcut stands for."""
    contents: Array


def save_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def map_arrays(folder: Path, names: Iterable[str]) -> dict[str, Array]:
    return {name: mapped(folder / f"{name}.npy") for name in names}
