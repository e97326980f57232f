"""Describes each arc of a path, and the other ways that leave the junction where it begins."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from thataway.routes.arrays import spans
from thataway.routes.streets.directions.names import Namer, RoadName
from thataway.routes.streets.lines import swing
from thataway.routes.streets.network.layout import Access, Form, RoadClass
from thataway.routes.trip import Mode

if TYPE_CHECKING:
    from thataway.routes.streets.local.path import Path


class Branch(NamedTuple):
    """A way that the traveller could take instead."""

    angle: float
    road_class: int
    form: int
    way: int


class Stretch(NamedTuple):
    """One arc of a path."""

    arc: int
    start_m: float
    end_m: float
    road_class: int
    form: int
    name: RoadName
    is_pushed: bool
    angle: float
    """From the arc before, at the junction itself."""
    branches: list[Branch]

    @property
    def is_link(self) -> bool:
        return bool(self.form & Form.LINK)

    @property
    def is_fast(self) -> bool:
        return self.road_class <= RoadClass.TRUNK


def stretches_of(path: Path, namer: Namer) -> list[Stretch]:
    graph, arcs = path.graph, path.arcs
    ways, ends_m = graph.edges["way"][arcs >> 1], np.cumsum(path.metres, dtype=np.float64)
    arriving = graph.bearings(arcs[:-1] ^ 1) + 180
    branches: list[list[Branch]] = [[] for _ in arcs]
    for before, branch in _branches(path, arriving):
        branches[before + 1].append(branch)
    columns = (
        arcs.tolist(),
        [0.0, *ends_m[:-1].tolist()],
        ends_m.tolist(),
        graph.ways["road_class"][ways].tolist(),
        graph.ways["form"][ways].tolist(),
        map(namer.own, ways.tolist()) if path.mode is Mode.DRIVE else map(namer.followed, arcs.tolist(), ways.tolist()),
        (graph.access(path.mode, arcs) == Access.DISMOUNT).tolist(),
        [0.0, *swing(arriving, graph.bearings(arcs[1:])).tolist()],
        branches,
    )
    return list(map(Stretch, *columns))


def _branches(path: Path, arriving: np.ndarray) -> list[tuple[int, Branch]]:
    """Each with the position in the path of the arc that leads to it."""
    graph, arcs = path.graph, path.arcs
    junctions = graph.tails(arcs[1:])
    firsts = graph.first_arcs[junctions]
    counts = graph.first_arcs[junctions + 1] - firsts
    others, befores = graph.leaving[spans(firsts, counts)], np.repeat(np.arange(len(junctions)), counts)
    # A cyclist sees the roads that cars may take too.
    is_open = (graph.access(path.mode, others) != Access.NO) | (graph.access(Mode.DRIVE, others) != Access.NO)
    is_kept = is_open & (others != arcs[befores] ^ 1) & (others != arcs[befores + 1])
    others, befores = others[is_kept], befores[is_kept]
    ways = graph.edges["way"][others >> 1]
    angles = swing(arriving[befores], graph.bearings(others))
    columns = (angles, graph.ways["road_class"][ways], graph.ways["form"][ways], ways)
    return list(zip(befores.tolist(), map(Branch, *(column.tolist() for column in columns)), strict=True))
