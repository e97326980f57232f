"""Travel times and distances from many places to many."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from thataway.core.ids import PlaceId
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.arrays import Array
from thataway.routes.streets.interface import Matrix, Snap, Streets
from thataway.routes.streets.notices import FiguresGap
from thataway.routes.streets.router import wheelchair_notices
from thataway.routes.trip import Trip


class MatrixCell(NamedTuple):
    duration_s: float
    distance_m: float


@dataclass(slots=True)
class MatrixBuilder:
    """Makes the tables of one request, by the mode, time and modifiers of `trip`, and gathers their caveats."""

    streets: Streets
    trip: Trip
    notices: list[Notice] = field(default_factory=list)
    """Why figures are missing."""
    _far_snaps: dict[PlaceId, Snap] = field(default_factory=dict)

    def matrix(self, origins: Sequence[Place], destinations: Sequence[Place]) -> Matrix:
        return self._noted(self.streets.matrix(self.trip, origins, destinations))

    def via(self, start: Place, places: Sequence[Place], end: Place) -> list[Matrix]:
        return list(map(self._noted, self.streets.via(self.trip, start, places, end)))

    def between(self, origins: Sequence[Place], destinations: Sequence[Place]) -> list[list[MatrixCell | None]]:
        """A row an origin. None where there is no way."""
        matrix = self.matrix(origins, destinations)
        rows = zip(matrix.durations_s.tolist(), matrix.distances_m.tolist(), strict=True)
        return [[MatrixCell(*pair) if pair[0] < math.inf else None for pair in zip(*row, strict=True)] for row in rows]

    def note(self, snap: Snap) -> None:
        """Takes account of a snap that was made elsewhere."""
        if snap.is_far:
            self._far_snaps[snap.place.id] = snap

    def is_far(self, place: Place) -> bool:
        """Whether its figures are for a point on a road some way off."""
        return bool(self._far_snaps) and place.id in self._far_snaps

    def caveats(self, places: Sequence[Place]) -> Iterator[Notice]:
        """What a reader must know of the figures for these places."""
        yield from wheelchair_notices(self.trip)
        for place in filter(self.is_far, places if self._far_snaps else ()):
            yield FiguresGap(self.trip.mode, place, self._far_snaps[place.id].gap_m)

    def _noted(self, matrix: Matrix) -> Matrix:
        self.notices += matrix.notices
        self._far_snaps |= matrix.far_snaps
        return matrix


def rounded(figures: Array) -> list[list[int | None]]:
    """Whole numbers, and None where there is no way."""
    is_missing = np.isinf(figures)
    rows: list[list[int | None]] = np.where(is_missing, 0, figures).round().astype(int).tolist()
    for row, column in np.argwhere(is_missing).tolist():
        rows[row][column] = None
    return rows
