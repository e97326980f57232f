"""Snaps places to the road graph: to the nearest usable road, or to another that connects and still serves them."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.arrays import NONE, Array
from thataway.routes.kernel import briefly
from thataway.routes.streets import notices
from thataway.routes.streets.approaches import PASSED_OVER_M, Approach, approaches
from thataway.routes.streets.interface import CHECKED_GAP_M, Snap
from thataway.routes.streets.local.choices import CHOICE, MOST_CHOICES, find_choices
from thataway.routes.streets.local.path_finder import PathFinder, Request
from thataway.routes.streets.local.shore import sea_between
from thataway.routes.streets.network.spatial import HIT, PROBE, TIES, find_edges, new_stack

_TIE_M = 0.02
_BRIEF_PROBES = 10
_pack_probe = struct.Struct("".join(PROBE[name].char for name in PROBE.names or ())).pack


class Anchor(NamedTuple):
    """A place on the graph."""

    place: Place
    approach: Approach
    hits: Array
    passed_over_m: float | None = None
    """Set where this is not the nearest way: the gap of the nearest street. A street that joins nothing is taken for
    an island's, but a path, a service road or a one-way stub for a gap in the map."""

    @property
    def edge(self) -> int:
        edge: int = self.hits.item(0)[0]
        return edge

    @property
    def gap_m(self) -> float:
        gap_m: float = self.hits.item(0)[2]
        return gap_m

    @property
    def snap(self) -> Snap:
        _, _, gap_m, _, lat, lng = self.hits.item(0)
        return Snap(self.place, Point(lat, lng), gap_m, self.passed_over_m is None)


class Anchors:
    """The anchors of many places, made only when they are asked for. A place without one has an empty row of hits."""

    def __init__(self, places: Sequence[Place], wanted: list[Approach], hits: Array) -> None:
        self.places, self.wanted, self.hits = places, wanted, hits
        self.examined: dict[int, Anchor | Notice] = {}
        """Those that are not simply on a road close by, and why any has no anchor."""

    @classmethod
    def of(cls, *anchors: Anchor) -> "Anchors":
        found = cls(
            [one.place for one in anchors], [one.approach for one in anchors], np.zeros((len(anchors), TIES), HIT)
        )
        for index, anchor in enumerate(anchors):
            found.settle(index, anchor)
        return found

    def settle(self, index: int, found: Anchor | Notice) -> None:
        self.examined[index] = found
        if isinstance(found, Anchor):
            self.hits[index], self.wanted[index] = found.hits, found.approach
        else:
            self.hits["edge"][index, 0] = NONE

    def __getitem__(self, index: int) -> Anchor:
        """Raises NotFound for a place that has none."""
        if index not in self.examined:
            return Anchor(self.places[index], self.wanted[index], self.hits[index])
        if isinstance(found := self.examined[index], Notice):
            raise NotFound(found)
        return found


class Choices(NamedTuple):
    """Other anchors for some approaches, best first for each. Not all of them need serve their places."""

    rows: Array
    """Of CHOICE. `probe` numbers the approach."""
    hits: Array

    def anchor(self, row: int, place: Place, approach: Approach) -> Anchor:
        return Anchor(place, approach, self.hits[row], self.rows.item(row)[2])


def nearest_hits(searcher: PathFinder, request: Request, wanted: Sequence[Approach]) -> Array:
    """A row for each approach."""
    graph, hits = searcher.graph, np.zeros((len(wanted), TIES), HIT)
    briefly(find_edges, len(wanted) <= _BRIEF_PROBES)(
        graph.points,
        graph.edges,
        graph.boxes,
        searcher.network.arcs,
        request.conditions.levels,
        probes_of(searcher, request, wanted),
        hits,
        new_stack(),
    )
    return hits


def probes_of(searcher: PathFinder, request: Request, wanted: Sequence[Approach]) -> Array:
    """numpy would take three times as long to fill the records."""
    always, modes = request.conditions.barred, searcher.mode_bit
    rows = [_pack_probe(lat, lng, reach_m, _TIE_M, barred | always, modes) for (lat, lng), reach_m, barred in wanted]
    return np.frombuffer(bytearray().join(rows), PROBE)


class Snapper:
    """Serves one request. `is_walkable` tells whether one can get on foot from a point to a snap."""

    def __init__(self, searcher: PathFinder, request: Request, is_walkable: Callable[[Point, Snap], bool]) -> None:
        self.searcher, self.request, self.is_walkable = searcher, request, is_walkable

    def anchors(self, places: Sequence[Place]) -> Anchors:
        """The best anchor of each place."""
        mode, is_live = self.searcher.mode, len(self.request.conditions.live_arcs)
        wanted = [next(approaches(place, mode)) for place in places]
        found = Anchors(places, wanted, nearest_hits(self.searcher, self.request, wanted))
        nearest = found.hits[:, 0]
        for index, (edge, gap_m) in enumerate(zip(nearest["edge"].tolist(), nearest["gap_m"].tolist(), strict=True)):
            if edge == NONE or gap_m >= CHECKED_GAP_M or is_live:
                found.settle(index, self._with_care(places[index], found.hits[index].copy()))
        return found

    def choices(self, wanted: Sequence[Approach], *, only_near: bool = False) -> Choices:
        """With `only_near`, those up to the nearest road of the main component."""
        graph, room = self.searcher.graph, MOST_CHOICES * len(wanted) + 2
        rows, hits = np.empty(room, CHOICE), np.zeros((room, TIES), HIT)
        count = briefly(find_choices, only_near and len(wanted) <= _BRIEF_PROBES)(
            graph.points,
            graph.boxes,
            graph.ways,
            self.searcher.network,
            self.request.conditions,
            probes_of(self.searcher, self.request, wanted),
            only_near,
            hits,
            rows,
            new_stack(),
        )
        return Choices(rows[:count], hits[:count])

    def others(self, place: Place, *, only_near: bool = False) -> list[Anchor]:
        """The nearest point of each component around a place, best first."""
        wanted = list(approaches(place, self.searcher.mode))
        found = self.choices(wanted, only_near=only_near)
        return [found.anchor(row, place, wanted[probe]) for row, probe in enumerate(found.rows["probe"].tolist())]

    def component(self, anchor: Anchor) -> int:
        arcs, arc = self.searcher.network.arcs, 2 * anchor.edge
        return int(min(arcs.item(arc)[1], arcs.item(arc + 1)[1]))

    def serves(self, anchor: Anchor) -> bool:
        """False where the road lies across water from the place, as far as the map tells."""
        if anchor.gap_m < CHECKED_GAP_M:
            return True
        snap, start = anchor.snap, anchor.approach.point
        is_passed_over = anchor.passed_over_m is not None and snap.gap_m - anchor.passed_over_m > PASSED_OVER_M
        return not (is_passed_over or sea_between(self.searcher.graph.shore, start, snap.point)) or self.is_walkable(
            start, snap
        )

    def _with_care(self, place: Place, first_hits: Array) -> Anchor | Notice:
        mode, gap_m = self.searcher.mode, None
        for anchor in self._nearest_of_each(place, first_hits):
            if self.serves(anchor):
                return anchor
            gap_m = anchor.gap_m
        if gap_m is None:
            return notices.OutOfReach(mode, place)
        about_as_near = (one for one in self.others(place) if one.gap_m < 2 * gap_m)
        return next(filter(self.serves, about_as_near), notices.RoadAcrossWater(mode, place, gap_m))

    def _nearest_of_each(self, place: Place, first_hits: Array) -> Iterator[Anchor]:
        """A road that live closures shut gives way to the nearest open one."""
        for number, approach in enumerate(approaches(place, self.searcher.mode)):
            anchor = Anchor(
                place, approach, nearest_hits(self.searcher, self.request, [approach])[0] if number else first_hits
            )
            if anchor.edge == NONE:
                continue
            if not len(self.request.conditions.live_arcs):
                yield anchor
            elif len(hits := self.choices([approach], only_near=True).hits):
                is_open = hits[0, 0]["score_m"] <= anchor.hits[0]["score_m"] + _TIE_M
                yield anchor if is_open else Anchor(place, approach, hits[0], anchor.gap_m)
