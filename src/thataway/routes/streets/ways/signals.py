"""Guesses where the traffic signals are, for a source that records none. Without them, drives seem far too quick."""

from dataclasses import replace

import numpy as np

from thataway.routes.arrays import offsets_of, records
from thataway.routes.streets.ways.table import TAGGED_NODE, WayTable

# What each arm of a junction adds to its likelihood of a signal.
_ARM_WEIGHTS = {"trunk": 3, "primary": 3, "secondary": 3, "tertiary": 2.5, "unclassified": 1, "residential": 1}
_SIGNALLED_FROM = 7.5
"""Three arms of main roads, or a main road and a street that crosses it."""


def with_guessed_signals(table: WayTable) -> WayTable:
    weights = np.array([_ARM_WEIGHTS.get(tags.get("highway", ""), 0) for tags in table.texts], np.float32)
    counts = table.ways["count"]
    arms = np.full(len(table.nodes), 2, np.float32)
    arms[offsets_of(counts)] = arms[offsets_of(counts) + counts - 1] = 1
    ids, numbers = np.unique(table.nodes["id"], return_inverse=True)
    signals = ids[np.bincount(numbers, arms * np.repeat(weights[table.ways["tags"]], counts)) >= _SIGNALLED_FROM]
    tagged = records(TAGGED_NODE, len(signals), id=signals, tags=len(table.texts))
    return replace(table, texts=[*table.texts, {"highway": "traffic_signals"}], tagged_nodes=tagged)
