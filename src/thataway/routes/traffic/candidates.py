"""The ways that run alongside a reported line, at every few metres of it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.routes.arrays import Array, offsets_of, spans
from thataway.routes.streets.directions.names import Namer
from thataway.routes.streets.lines import MeasuredLine, swing
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE, Access, RoadClass
from thataway.routes.trip import Mode

TOLERANCE_M = 20
"""How far two maps may disagree about where a road lies."""
SPACING_M = 5

_SAMPLES_AT_ONCE = 50
_MIN_ALIGNMENT = math.cos(math.radians(35))
_ON_IT_M = 1.5
"""A path beside a road, where another map may draw the road itself, is a candidate only this near."""


class CandidateArc(NamedTuple):
    arc: int
    """In the direction of the line."""
    gap_m: float
    along_m: float
    left_m: float
    """From the start of the arc, and to its end."""
    is_drivable: bool
    tail: int
    head: int
    way: int

    def follows(self, before: "CandidateArc") -> bool:
        """An edge shorter than the spacing may lie between them."""
        return self.arc == before.arc or self.tail == before.head or before.left_m + self.along_m < SPACING_M


def candidates_along(graph: Graph, line: MeasuredLine) -> Iterator[list[CandidateArc]]:
    count = math.ceil(line.length_m / SPACING_M)
    marks, namer = (np.arange(count) + 0.5) * line.length_m / count, Namer(graph, "", with_numbers=True)
    for first in range(0, count, _SAMPLES_AT_ONCE):
        checkpoint()
        for found in _around(graph, line, marks[first : first + _SAMPLES_AT_ONCE]):
            roads = [one.way for one in found if one.is_drivable]
            # The other carriageway of the same road is no rival.
            yield [
                one
                for one in found
                if one.is_drivable or not any(namer.own(one.way).continues(namer.own(way)) for way in roads)
            ]


def _around(graph: Graph, line: MeasuredLine, marks: Array) -> list[list[CandidateArc]]:
    """Positions are complex numbers here: metres east and north of the middle sample."""
    found: list[list[CandidateArc]] = [[] for _ in marks]
    lat, lng = map(float, line.at(marks[len(marks) // 2]))

    def flat(lats: Array, lngs: Array) -> Array:
        return np.asarray(METRES_PER_DEGREE * (swing(lng, lngs) * math.cos(math.radians(lat)) + 1j * (lats - lat)))

    samples, directions = flat(*line.at(marks)), 1j * np.exp(-1j * np.radians(line.bearing(marks - 1, marks + 1)))
    edges = graph.near(Point(lat, swing(0, lng)), float(np.abs(samples).max()) + TOLERANCE_M)["edge"]
    counts = graph.edges["last"][edges] - graph.edges["first"][edges]
    rows, owners = spans(graph.edges["first"][edges], counts), np.repeat(edges, counts)
    starts, ends = (flat(graph.points["lat"][at] / DEGREE, graph.points["lng"][at] / DEGREE) for at in (rows, rows + 1))
    lengths = np.abs(ends - starts).clip(1e-3)
    units, before_m = np.conj(ends - starts) / lengths, np.cumsum(lengths) - lengths
    before_m -= np.repeat(before_m[offsets_of(counts)], counts)

    offsets, alignments = (samples[:, None] - starts) * units, (directions[:, None] * units).real
    along = offsets.real.clip(0, lengths)
    gaps = np.abs(offsets - along)
    sample, segment = np.nonzero((gaps <= TOLERANCE_M) & (np.abs(alignments) >= _MIN_ALIGNMENT))
    arcs, gap_m = 2 * owners[segment] + (alignments[sample, segment] < 0), gaps[sample, segment]
    along_m, whole_m = before_m[segment] + along[sample, segment], graph.edges["metres"][arcs >> 1]
    along_m, ways = np.where(arcs & 1, whole_m - along_m, along_m), graph.edges["way"][arcs >> 1]
    is_drivable = graph.access(Mode.DRIVE, arcs) != Access.NO
    is_kept = is_drivable | (graph.ways["road_class"][ways] < RoadClass.CYCLEWAY) | (gap_m <= _ON_IT_M)
    order = np.argsort(gap_m)
    order = order[is_kept[order]]
    nearest = order[np.unique((sample << 32 | arcs)[order], return_index=True)[1]]
    columns = (sample, arcs, gap_m, along_m, whole_m - along_m, is_drivable, graph.tails(arcs), graph.heads(arcs), ways)
    for index, *row in zip(*(column[nearest].tolist() for column in columns), strict=True):
        found[index].append(CandidateArc(*row))
    return found
