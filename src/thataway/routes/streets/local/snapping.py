"""Snaps places to the road graph: to the nearest usable road, or to another that connects and still serves them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.arrays import NONE, Array, find
from thataway.routes.kernel import briefly
from thataway.routes.streets import notices
from thataway.routes.streets.approaches import PASSED_OVER_M, Approach, approaches
from thataway.routes.streets.interface import CHECKED_GAP_M, Snap
from thataway.routes.streets.local.path_finder import PathFinder, Request
from thataway.routes.streets.local.shore import sea_between
from thataway.routes.streets.network.layout import MODES, RoadClass
from thataway.routes.streets.network.spatial import HIT, PROBE, edges_near, find_edges, new_stack

TIES = 8
"""The length of a row of hits. A point at a junction is on all of its edges."""

_TIE_M = 0.02
_BRIEF_PROBES = 10
_NEAREST_COMPONENTS, _LARGEST_COMPONENTS = 8, 3


class Anchor(NamedTuple):
    """A place on the graph."""

    place: Place
    approach: Approach
    hits: Array
    passed_over_m: float | None = None
    """Set where this is not the nearest way: the gap of the nearest street. A street that joins nothing is taken for
    an island's, but a path or a service road for a gap in the map."""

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

    def __init__(self, places: Sequence[Place], wanted: Sequence[Approach], hits: Array) -> None:
        self._places, self._wanted, self.hits = places, wanted, hits
        self.examined: dict[int, Anchor | Notice] = {}
        """Those that are not simply on a road close by, and why any has no anchor."""

    def __getitem__(self, index: int) -> Anchor:
        """Raises NotFound for a place that has none."""
        found = self.examined.get(index) or Anchor(self._places[index], self._wanted[index], self.hits[index])
        if isinstance(found, Notice):
            raise NotFound(found)
        return found


def nearest_hits(searcher: PathFinder, request: Request, wanted: Sequence[Approach]) -> Array:
    """A row for each approach."""
    graph, conditions, modes = searcher.graph, request.conditions, 1 << MODES.index(searcher.mode)
    probes = np.array(
        [(*point, reach_m, _TIE_M, barred | conditions.barred, modes) for point, reach_m, barred in wanted], PROBE
    )
    hits = np.zeros((len(wanted), TIES), HIT)
    briefly(find_edges, len(wanted) <= _BRIEF_PROBES)(
        graph.points, graph.edges, graph.boxes, searcher.network.arcs, conditions.levels, probes, hits, new_stack()
    )
    return hits


class Snapper:
    """Serves one request. `is_walkable` tells whether one can get on foot from a point to a snap."""

    def __init__(self, searcher: PathFinder, request: Request, is_walkable: Callable[[Point, Snap], bool]) -> None:
        self.searcher, self.request, self.is_walkable = searcher, request, is_walkable

    def anchors(self, places: Sequence[Place]) -> Anchors:
        """The best anchor of each place."""
        mode = self.searcher.mode
        wanted = [approaches(place, mode)[0] for place in places]
        found = Anchors(places, wanted, nearest_hits(self.searcher, self.request, wanted))
        is_live = len(self.request.conditions.live_arcs)
        for index, (edge, _, gap_m, _, _, _) in enumerate(found.hits[:, 0].tolist()):
            if edge == NONE or gap_m >= CHECKED_GAP_M or is_live:
                found.examined[index] = examined = self._with_care(places[index])
                found.hits[index] = examined.hits if isinstance(examined, Anchor) else _row(None)
        return found

    def others(self, anchor: Anchor, *, only_close: bool = False) -> list[Anchor]:
        """The nearest point of each network around a place, best first. Not all of them need serve it."""
        found: dict[tuple[int, Point], Anchor] = {}
        graph, every = self.searcher.graph, approaches(anchor.place, self.searcher.mode)
        for approach in [every[0]._replace(reach_m=PASSED_OVER_M)] if only_close else every:
            hits = self._around(approach)
            is_street = graph.ways["road_class"][graph.edges["way"][hits["edge"]]] <= RoadClass.LIVING_STREET
            street_gap_m = float(hits["gap_m"].min(initial=np.inf, where=is_street))
            numbers, firsts = np.unique(self._components(hits["edge"]), return_index=True)
            chosen = {*firsts[:_LARGEST_COMPONENTS].tolist(), *np.sort(firsts)[:_NEAREST_COMPONENTS].tolist()}
            for number, first in sorted(zip(numbers.tolist(), firsts.tolist(), strict=True), key=lambda one: one[1]):
                if first in chosen and (number, approach.point) not in found:
                    found[number, approach.point] = Anchor(anchor.place, approach, _row(hits[first]), street_gap_m)
        return list(found.values())

    def component(self, anchor: Anchor) -> int:
        numbers, arc = self.searcher.network.arcs["component"], 2 * anchor.edge
        return int(min(numbers[arc], numbers[arc + 1]))

    def serves(self, anchor: Anchor) -> bool:
        """False where the road lies across water from the place, as far as the map tells."""
        snap, start = anchor.snap, anchor.approach.point
        if snap.gap_m < CHECKED_GAP_M:
            return True
        is_passed_over = anchor.passed_over_m is not None and snap.gap_m - anchor.passed_over_m > PASSED_OVER_M
        return not (is_passed_over or sea_between(self.searcher.graph.shore, start, snap.point)) or self.is_walkable(
            start, snap
        )

    def _with_care(self, place: Place) -> Anchor | Notice:
        mode = self.searcher.mode
        fault: Notice = notices.OutOfReach(mode, place)
        for anchor in self._nearest_of_each(place):
            if self.serves(anchor):
                return anchor
            fault = notices.RoadAcrossWater(mode, place, anchor.snap.gap_m)
        if isinstance(fault, notices.RoadAcrossWater):
            about_as_near = (one for one in self.others(anchor) if one.gap_m < 2 * fault.gap_m)
            return next(filter(self.serves, about_as_near), fault)
        return fault

    def _nearest_of_each(self, place: Place) -> Iterator[Anchor]:
        for approach in approaches(place, self.searcher.mode):
            (hits,) = nearest_hits(self.searcher, self.request, [approach])
            if hits[0]["edge"] == NONE:
                continue
            if self._is_open(hits["edge"][: np.argmax(hits["edge"] == NONE)]).any():
                yield Anchor(place, approach, hits)
            elif len(around := self._around(approach)):
                yield Anchor(place, approach, _row(around[0]), float(hits[0]["gap_m"]))

    def _around(self, approach: Approach) -> Array:
        graph, conditions = self.searcher.graph, self.request.conditions
        usable = (self.searcher.network.arcs, conditions.levels, approach.barred | conditions.barred)
        hits = edges_near(graph.points, graph.edges, graph.boxes, approach.point, approach.reach_m, *usable)
        found: Array = hits[self._is_open(hits["edge"])] if len(conditions.live_arcs) else hits
        return found

    def _is_open(self, edges: Array) -> Array:
        """False for an edge that live closures shut in every direction that it has."""
        conditions = self.request.conditions
        if not len(conditions.live_arcs):
            return np.ones(len(edges), bool)
        arcs, closed = (2 * edges[:, None] + [0, 1]).ravel(), conditions.live_arcs[np.isinf(conditions.live_seconds)]
        is_open: Array = (
            ((self.searcher.network.arcs["state"][arcs] != NONE) & (find(closed, arcs) == NONE))
            .reshape(-1, 2)
            .any(axis=1)
        )
        return is_open

    def _components(self, edges: Array) -> Array:
        numbers = self.searcher.network.arcs["component"]
        least: Array = np.minimum(numbers[2 * edges], numbers[2 * edges + 1])
        return least


def _row(hit: Array | None) -> Array:
    row = np.zeros(TIES, HIT)
    row["edge"] = NONE
    if hit is not None:
        row[0] = hit
    return row
