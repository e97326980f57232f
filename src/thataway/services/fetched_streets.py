"""Street searches in fetched areas. Where the edge of what was fetched may have spoilt an answer, more is fetched."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import NotCovered, NotFound, ThatawayError
from thataway.core.notices import Notice, Several
from thataway.core.place import OVERTURE_CREDIT, Credit, Place
from thataway.places.shapes import box_of
from thataway.regions.cells.corridors import Corridor, Corridors
from thataway.routes.streets.interface import Findings, Matrix, Snap, Streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.trip import Mode, Trip
from thataway.services import notices

_REACH_M_PER_S = {Mode.WALK: 1.5, Mode.BICYCLE: 5.0, Mode.DRIVE: 15.0}
_FIRST_REACH_M = 25_000
"""No more than this is fetched around an origin before the reachable area shows that it is needed."""


@dataclass(slots=True)
class FetchedStreets(Streets):
    """Implements `Streets` for one request, whose waypoints are those of `trip`."""

    corridors: Corridors
    trip: Trip
    not_covered: Callable[[], NotCovered]
    """Says how else to get the map."""
    find: Callable[[LocalStreets, Trip], Findings] = LocalStreets.routes
    corridor: Corridor | None = None
    """The widest so far."""
    is_remote: bool = False

    def snap(self, trip: Trip, place: Place) -> Snap:
        return self._current().streets.snap(trip, place)

    def routes(self, trip: Trip) -> Findings:
        def is_settled(corridor: Corridor, found: Findings) -> bool:
            return bool(found.itineraries) and not any(corridor.is_near_edge(one.line) for one in found.itineraries)

        found, settled = self._widened(
            lambda streets: self.find(streets, trip), is_settled, lambda found: bool(found.itineraries)
        )
        if not found.itineraries:
            raise NotCovered(notices.NoRouteInFetchedArea(tuple(found.notices)))
        caveats: list[Notice] = [notices.RouteAtFetchedEdge()] * (not settled)
        caveats += [notices.TollsUnknown()] * (trip.modifiers.avoid_tolls and trip.mode is Mode.DRIVE)
        return Findings(found.itineraries, [*found.notices, *caveats], [*found.credits, *self.credits(trip.mode)])

    def credits(self, mode: Mode) -> Sequence[Credit]:
        return (OVERTURE_CREDIT,)

    def matrix(self, trip: Trip, origins: Sequence[Place], destinations: Sequence[Place]) -> Matrix:
        if not {place.id for place in (*origins, *destinations)} <= {place.id for place in self.trip.waypoints}:
            return self._current().streets.matrix(trip, origins, destinations)  # Mere candidates are worth no download.
        matrix, settled = self._widened(
            lambda streets: streets.matrix(trip, origins, destinations),
            lambda _, matrix: bool(np.isfinite(matrix.durations_s).all()),
            lambda _: False,
        )
        return matrix if settled else matrix._replace(notices=[*matrix.notices, notices.NoRouteInFetchedArea(())])

    def reach(self, trip: Trip, seconds: float) -> tuple[Snap, BaseGeometry]:
        def is_settled(corridor: Corridor, reached: tuple[Snap, BaseGeometry]) -> bool:
            return not corridor.is_near_edge(box_of(reached[1]).corners)

        reach_m = min(seconds * _REACH_M_PER_S[trip.mode], _FIRST_REACH_M)
        return self._widened(lambda streets: streets.reach(trip, seconds), is_settled, lambda _: True, reach_m)[0]

    def _current(self) -> Corridor:
        self.corridor = self.corridor or next(self._widening(0))
        return self.corridor

    def _widening(self, reach_m: float) -> Iterator[Corridor]:
        try:
            yield from self.corridors.widening(self.trip.waypoints, self.trip.mode, reach_m)
        except NotCovered as error:
            raise NotCovered(Several((error.notice, self.not_covered().notice))) from None

    def _widened[Result](
        self,
        search: Callable[[LocalStreets], Result],
        is_settled: Callable[[Corridor, Result], bool],
        will_do: Callable[[Result], bool],
        reach_m: float = 0,
    ) -> tuple[Result, bool]:
        """The first settled result, else the last one. A waypoint's nearest road may lie in the next cell too.

        If a wider corridor fails or is slow to come, a result that `will_do` is better than that error.
        """
        last: Result | NotFound = NotFound(notices.NoRouteInFetchedArea(()))
        corridors = self._widening(reach_m)
        while True:
            try:
                corridor = next(corridors, None)
            except ThatawayError:
                if isinstance(last, NotFound) or not will_do(last):
                    raise
                corridor = None
            if not corridor:
                break
            self.corridor = corridor
            try:
                last = search(corridor.streets)
            except NotFound as error:
                last = error if len(corridor.streets.graph.edges) else last
            else:
                if is_settled(corridor, last):
                    return last, True
        if isinstance(last, NotFound):
            raise last
        return last, False
