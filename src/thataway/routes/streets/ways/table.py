"""The table of ways: all that a street graph is built from, whichever source it was read from.

Attributes use OpenStreetMap's keys and values. A reader of another source translates to those.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import Array, record

type Tags = Mapping[str, str]

DEGREE = 10_000_000
"""Positions are whole numbers, this many to a degree."""

WAY_ROW = record(id="i8", tags="i4", label="i4", count="i4")
"""`tags` decide how a way may be used, and `label` holds its names and signs. Both are rows of `WayTable.texts`."""
NODE_ROW = record(id="i8", lat="i4", lng="i4")
"""Ways join where they share a node's ID."""
TAGGED_NODE = record(id="i8", tags="i4")
SHORE_SEGMENT = record(lat="2i4", lng="2i4")


class Restriction(NamedTuple):
    """A turn restriction. Its members are IDs, and it has either a via node or via ways."""

    tags: Tags
    from_ways: Sequence[int]
    via_nodes: Sequence[int]
    via_ways: Sequence[int]
    to_ways: Sequence[int]


@dataclass(frozen=True, slots=True)
class WayTable:
    ways: Array
    nodes: Array
    """The nodes of all the ways, end to end: `count` for each way, and at least two."""
    texts: Sequence[Tags]
    """Row 0 is empty."""
    tagged_nodes: Array = field(default_factory=lambda: np.zeros(0, TAGGED_NODE))
    restrictions: Sequence[Restriction] = ()
    areas: Sequence[Sequence[int]] = ()
    """For each square or platform, the rows of the ways that outline it."""
    shore: Array = field(default_factory=lambda: np.zeros(0, SHORE_SEGMENT))


class Numbering[Item: Hashable](dict[Item, int]):
    """Gives each new key the next number."""

    def __missing__(self, item: Item) -> int:
        self[item] = number = len(self)
        return number
