"""Finds the arcs that a reported line or point lies on. In doubt it finds none: the wrong road is worse."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from thataway.core.geo import Point
from thataway.routes.arrays import NONE
from thataway.routes.streets.directions.names import Namer
from thataway.routes.streets.lines import MeasuredLine, swing
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import Access
from thataway.routes.traffic.candidates import SPACING_M, TOLERANCE_M, CandidateArc, candidates_along
from thataway.routes.traffic.conditions import RoadLine
from thataway.routes.trip import Mode, Modifiers, Trip

_MAX_LINE_M = 300_000
_MIN_STRETCH_M = 25
"""A line that runs less far than this into an edge has only overshot a junction."""
_MOST_OF_IT = 0.7
_CLEARLY_NEARER_M = 6
_JUMP_COST_M = 100
"""What counts against moving to a road that does not join, in metres of distance summed over the samples."""
_DRIFT = 0.2
"""A road that the line leaves this fast, in metres a metre, is only crossed at a slant."""
_ACROSS_DEGREES = 20
_LONGEST_CURVE = 2.0


class MatchedArc(NamedTuple):
    arc: int
    share: float
    """How much of the arc is covered."""


def match(streets: LocalStreets, trip: Trip, line: RoadLine, heading: float | None = None) -> list[MatchedArc]:
    """`heading` picks the direction at a single point."""
    if len(set(line)) == 1:
        return _match_point(streets.graph, line[0], heading)
    drawn = MeasuredLine(np.array(line))
    if not 1 < drawn.length_m < _MAX_LINE_M:
        return []
    chosen = list(_likeliest(candidates_along(streets.graph, drawn)))
    if len(line) == 2 and len(chosen) * SPACING_M < _MOST_OF_IT * drawn.length_m:
        return _curve_between(streets, trip, line) or _covered(streets.graph, chosen, drawn.length_m)
    return _covered(streets.graph, chosen, drawn.length_m)


class _Trail(NamedTuple):
    cost: float
    last: CandidateArc
    before: "_Trail | None"


def _likeliest(samples: Iterator[list[CandidateArc]]) -> Iterator[CandidateArc]:
    """One candidate for each sample that has any, last first, by Viterbi's algorithm."""
    for has_candidates, run in groupby(samples, bool):
        trails: list[_Trail] = []
        for candidates in run if has_candidates else ():
            trails = [_extended(trails, one) for one in candidates]
        trail = min(trails, key=lambda one: one.cost, default=None)
        while trail:
            yield trail.last
            trail = trail.before


def _extended(trails: Sequence[_Trail], onto: CandidateArc) -> _Trail:
    cost, best = min(
        ((trail.cost + _JUMP_COST_M * (not onto.follows(trail.last)), trail) for trail in trails),
        key=lambda one: one[0],
        default=(0, None),
    )
    return _Trail(cost + onto.gap_m + _CLEARLY_NEARER_M * (not onto.is_drivable), onto, best)


def _covered(graph: Graph, chosen: Sequence[CandidateArc], line_m: float) -> list[MatchedArc]:
    positions = defaultdict(list)
    for one in chosen:
        if one.is_drivable:
            positions[one.arc].append((one.along_m, one.gap_m))
    found = []
    for arc, samples in positions.items():
        along_m, gaps_m = zip(*samples, strict=True)
        arc_m = max(float(graph.edges["metres"][arc >> 1]), 0.1)
        covered_m = min(max(along_m) + SPACING_M / 2, arc_m) - max(min(along_m) - SPACING_M / 2, 0)
        covered_m = min(covered_m, SPACING_M * len(along_m) * 1.2)
        is_glancing = covered_m < _MOST_OF_IT * min(arc_m, line_m) and max(gaps_m) - min(gaps_m) > _DRIFT * covered_m
        if not is_glancing and covered_m >= min(_MIN_STRETCH_M, _MOST_OF_IT * line_m, _MOST_OF_IT * arc_m):
            found.append(MatchedArc(arc, covered_m / arc_m))
    return found


def _curve_between(streets: LocalStreets, trip: Trip, ends: RoadLine) -> list[MatchedArc]:
    """A feed may give only the ends of a stretch. They are joined if one road runs fairly directly between them."""
    trip = replace(trip, modifiers=Modifiers())
    snaps = streets.snap_points(trip, np.array(ends), TOLERANCE_M)
    path = (snaps["edge"][:, 0] != NONE).all() and streets.path(trip, snaps[0], snaps[1])
    if not path or path.distance_m > _LONGEST_CURVE * ends[0].distance_to(ends[1]):
        return []
    is_kept = (path.shares >= _MOST_OF_IT) | (path.metres >= _MIN_STRETCH_M)
    arcs = path.arcs[is_kept].tolist()
    return list(map(MatchedArc, arcs, path.shares[is_kept].tolist())) if _is_one_road(streets.graph, arcs) else []


def _match_point(graph: Graph, point: Point, heading: float | None) -> list[MatchedArc]:
    """The road at a point, unless that is at a junction or between two roads."""
    near = []
    for edge, share, gap_m in graph.near(point, TOLERANCE_M)[["edge", "share", "gap_m"]].tolist():
        line = MeasuredLine(graph.line(2 * edge))
        bearing = line.bearing(share * line.length_m - SPACING_M, share * line.length_m + SPACING_M)
        arcs = (arc for arc in (2 * edge, 2 * edge + 1) if graph.access(Mode.DRIVE, arc) != Access.NO)
        near += [(arc, gap_m, bearing + 180 * (arc & 1)) for arc in arcs]
    if not near or not _is_one_road(graph, [arc for arc, gap_m, _ in near if gap_m < near[0][1] + _CLEARLY_NEARER_M]):
        return []
    nearest, _, ahead = near[0]
    # The other direction may be another carriageway.
    behind = [
        arc for arc, _, bearing in near if abs(swing(ahead, bearing)) > 90 and _is_one_road(graph, [nearest, arc])
    ]
    # A heading across the road is the one on its signs, which does not tell its two directions apart here.
    turn = 90 if heading is None else abs(swing(heading, ahead))
    arcs_wanted = [nearest] * int(turn < 90 + _ACROSS_DEGREES) + behind[:1] * int(turn > 90 - _ACROSS_DEGREES)
    return [MatchedArc(arc, 1) for arc in arcs_wanted]


def _is_one_road(graph: Graph, arcs: Sequence[int]) -> bool:
    ways, namer = graph.edges["way"][np.array(arcs, int) >> 1].tolist(), Namer(graph, "", with_numbers=True)
    return all(way == ways[0] or namer.own(way).continues(namer.own(ways[0])) for way in ways)
