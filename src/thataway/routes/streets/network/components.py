"""Strongly connected components, by Tarjan's algorithm."""

from typing import Any

import numpy as np

from thataway.routes.arrays import NONE, Array, record, starts_of
from thataway.routes.kernel import kernel

_VISIT = record(index="i4", low="i4", caller="i4", below="i4", next="i4", component="i4")


def components(tails: Array, heads: Array, count: int) -> Array:
    """The component of each vertex, numbered from the largest. The links must be in the order of their tails."""
    firsts = starts_of(tails, count)
    visits = np.zeros(count, _VISIT)
    visits["next"], visits["component"] = firsts[:-1], NONE
    _connect(firsts, np.ascontiguousarray(heads, np.int32), visits)
    roots = visits["component"]
    by_size = np.argsort(-np.bincount(roots, minlength=count), kind="stable")
    numbers: Array = np.argsort(by_size)[roots]
    return numbers


@kernel
def _connect(firsts: Any, heads: Any, visits: Any) -> None:
    """Both stacks are lists linked through the visits: `caller` for the calls, and `below` for the open vertices."""
    clock, top = 0, NONE
    for root in range(len(visits)):
        vertex = NONE if visits[root]["index"] else root
        visits[root]["caller"] = NONE
        while vertex != NONE:
            visit = visits[vertex]
            if not visit["index"]:
                clock += 1
                visit["index"], visit["low"], visit["below"], top = clock, clock, top, vertex
            if visit["next"] < firsts[vertex + 1]:
                head = heads[visit["next"]]
                if not visits[head]["index"]:
                    visits[head]["caller"], vertex = vertex, head
                    continue
                if visits[head]["component"] == NONE:
                    visit["low"] = min(visit["low"], visits[head]["low"])
                visit["next"] += 1
                continue
            while visit["low"] == visit["index"] and visit["component"] == NONE:
                visits[top]["component"] = vertex
                top = visits[top]["below"]
            vertex = visit["caller"]
