"""Finds other roads for pairs of places whose nearest roads do not connect.

The nearest road may be cut off by the map's edge or a barrier, or shut in at that hour. Of the roads that connect and
serve the two places, those that add least to their gaps are taken. Routes and tables both come here, so they agree.
"""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import NONE, record, stacked
from thataway.routes.kernel import briefly, kernel, project
from thataway.routes.streets.approaches import approaches
from thataway.routes.streets.interface import CHECKED_GAP_M
from thataway.routes.streets.local.choices import MAIN_COMPONENT
from thataway.routes.streets.local.snapping import Anchor, Anchors, Snapper
from thataway.routes.streets.local.tables import table

_END = record(place="i8", loss_m="f8", gap_m="f8", lat="f8", lng="f8")
"""A road for a place, what it adds to the place's own gap, and the point that it is approached from."""
_LEAST_LOSS_M = 1
_NEXT_APPROACH_M = 100_000
"""Any road of one approach comes before those of the next."""
_BRIEF_PAIRS = 100
_SETTLED = -1.0


def reconnect(
    snapper: Snapper, source: Anchor, target: Anchor, failed: Collection[tuple[int, int]]
) -> tuple[Anchor, Anchor] | None:
    """`failed` holds the side and the edge of anchors that are not to be offered again."""
    return ConnectedTable(snapper, Anchors.of(source, target), 1, 1, failed).first_pair()


class ConnectedTable:
    """The table from the first `source_count` anchors to those from `first_target` on."""

    def __init__(
        self,
        snapper: Snapper,
        anchors: Anchors,
        source_count: int,
        first_target: int,
        failed: Collection[tuple[int, int]] = (),
    ) -> None:
        self._snapper, self._anchors, self._failed = snapper, anchors, failed
        self._source_count, self._first_target = source_count, first_target
        self._edges = anchors.hits["edge"][:, 0]
        components = snapper.searcher.network.arcs["component"].reshape(-1, 2)[self._edges]
        self._strays = [
            place
            for place in np.flatnonzero(np.minimum(*components.T) != MAIN_COMPONENT).tolist()
            if self._edges[place] != NONE
        ]
        self.figures = np.empty((2, source_count, len(self._edges) - first_target))
        """Seconds and metres, which are infinite where there is no way."""
        self.figures.fill(math.inf)
        self.moved: list[Anchor] = []
        """Those that some figures are for, and that are far enough off to be told of."""
        self.has_open_pairs = True

    def fill(self) -> None:
        """Where a few places are off the main component, their other roads join the first search."""
        hits, snapper = self._anchors.hits, self._snapper
        if not 0 < 2 * len(self._strays) <= len(hits):
            self.figures = table(
                snapper.searcher, hits[: self._source_count], hits[self._first_target :], snapper.request
            )
            self.has_open_pairs = self.figures.max(initial=0) == math.inf
        for only_near in (True, False):
            if self.has_open_pairs:
                self._move(only_near=only_near)

    def first_pair(self) -> tuple[Anchor, Anchor] | None:
        return self._move(only_near=True) or self._move(only_near=False)

    def _move(self, *, only_near: bool) -> tuple[Anchor, Anchor] | None:
        """Fills what pairs it can. For a table of one pair, it gives the anchors."""
        checkpoint()
        has_road = self._edges != NONE
        is_open = self.figures[0] == math.inf
        is_open &= has_road[: self._source_count, None] & has_road[self._first_target :]
        is_source, is_target = np.zeros((2, len(has_road)), bool)
        is_source[: self._source_count], is_target[self._first_target :] = is_open.any(axis=1), is_open.any(axis=0)
        is_needed = is_source | is_target
        movable = [one for one in self._strays if is_needed[one]] if only_near else np.flatnonzero(is_needed).tolist()
        if not movable:
            self.has_open_pairs = bool(is_needed.any())
            return None
        roads = _Roads(self._snapper, self._anchors, movable, self._failed, only_near=only_near)
        rows, columns = (np.flatnonzero(is_side[roads.ends["place"]]) for is_side in (is_source, is_target))
        found = table(
            self._snapper.searcher, roads.hits.take(rows, 0), roads.hits.take(columns, 0), self._snapper.request
        )
        while True:
            losses, picks = np.where(is_open, math.inf, _SETTLED), np.empty((2, *is_open.shape), np.int64)
            is_picked = np.zeros(len(roads.ends), bool)
            self.has_open_pairs = briefly(_pick, found[0].size <= _BRIEF_PAIRS)(
                found, rows, columns, roads.ends, self._first_target, losses, picks, is_picked, self.figures
            )
            far = {row: roads.anchor(row) for row in np.flatnonzero(is_picked).tolist() if roads.is_far(row)}
            if not (unfit := [row for row, anchor in far.items() if not self._snapper.serves(anchor)]):
                break
            roads.ends["loss_m"][unfit] = math.inf
        self.moved += far.values()
        if self.has_open_pairs or is_open.size > 1:
            return None
        return roads.anchor(picks.item(0)), roads.anchor(picks.item(1))


class _Roads:
    """The anchors of all places, and after them the other choices of some."""

    def __init__(
        self,
        snapper: Snapper,
        anchors: Anchors,
        movable: Sequence[int],
        failed: Collection[tuple[int, int]],
        *,
        only_near: bool,
    ) -> None:
        self._anchors = anchors
        self._wanted = [
            (place, number, approach)
            for place in movable
            for number, approach in enumerate(approaches(anchors.places[place], snapper.searcher.mode))
        ]
        self._choices = found = snapper.choices([approach for _, _, approach in self._wanted], only_near=only_near)
        nearest, count = anchors.hits[:, 0], len(anchors.hits)
        edges, gaps_m = nearest["edge"].tolist(), nearest["gap_m"].tolist()
        self._rows: list[int] = []
        others: list[tuple[float, ...]] = []
        for row, (probe, (edge, _, gap_m, score_m, _, _)) in enumerate(
            zip(found.rows["probe"].tolist(), found.hits[:, 0].tolist(), strict=True)
        ):
            place, number, approach = self._wanted[probe]
            if (place, edge) not in failed and (edge != edges[place] or approach != anchors.wanted[place]):
                loss_m = max(score_m - gaps_m[place], _LEAST_LOSS_M) + number * _NEXT_APPROACH_M
                others.append((place, loss_m, gap_m, *approach.point))
                self._rows.append(row)
        self.ends = np.zeros(count + len(others), _END)
        own, self.ends[count:] = self.ends[:count], others
        own["place"], own["gap_m"] = np.arange(count), nearest["gap_m"]
        own["lat"], own["lng"] = zip(*[approach.point for approach in anchors.wanted], strict=True)
        self.hits = stacked(anchors.hits, found.hits.take(self._rows, 0))

    def is_far(self, row: int) -> bool:
        return row >= len(self._anchors.hits) and bool(self.ends.item(row)[2] >= CHECKED_GAP_M)

    def anchor(self, row: int) -> Anchor:
        if row < len(self._anchors.hits):
            return self._anchors[row]
        choice = self._rows[row - len(self._anchors.hits)]
        place, _, approach = self._wanted[self._choices.rows.item(choice)[0]]
        return self._choices.anchor(choice, self._anchors.places[place], approach)


@kernel
def _pick(
    found: Any,
    rows: Any,
    columns: Any,
    ends: Any,
    first_target: int,
    losses: Any,
    picks: Any,
    is_picked: Any,
    figures: Any,
) -> bool:
    """Gives each pair that is not settled the figures of its best two ends. True if a pair is left without any.

    Ends will not do if their gaps are longer than the whole way between the places, as for a road somewhere else.
    """
    for row in range(len(rows)):
        source = ends[rows[row]]
        squeeze = math.cos(math.radians(source["lat"]))
        for column in range(len(columns)):
            target = ends[columns[column]]
            pair, loss_m = (source["place"], target["place"] - first_target), source["loss_m"] + target["loss_m"]
            if loss_m >= losses[pair] or found[0, row, column] == math.inf:
                continue
            gaps_m = source["gap_m"] + target["gap_m"] - CHECKED_GAP_M
            if not loss_m or gaps_m < 0 or gaps_m < project(source, target, target, squeeze)[0]:
                losses[pair], picks[0][pair], picks[1][pair] = loss_m, row, column
    is_any_open = False
    for origin in range(losses.shape[0]):
        for destination in range(losses.shape[1]):
            pair = origin, destination
            if losses[pair] == math.inf:
                figures[0][pair], figures[1][pair], is_any_open = math.inf, math.inf, True
            elif losses[pair] != _SETTLED:
                row, column = picks[0][pair], picks[1][pair]
                figures[0][pair], figures[1][pair] = found[0, row, column], found[1, row, column]
                picks[0][pair], picks[1][pair] = rows[row], columns[column]
                is_picked[rows[row]] = is_picked[columns[column]] = True
    return is_any_open
