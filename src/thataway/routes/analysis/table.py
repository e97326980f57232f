"""Travel times and distances from many places to many."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import NamedTuple

from thataway.core.cancellation import CallThreads
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.routes.analysis.berths import Berth, best_berths
from thataway.routes.analysis.network import CORES, Network
from thataway.routes.analysis.sweeps import Cell, Rows, sweep
from thataway.routes.streets.gaps import AREAS, NOTABLE_GAP_M
from thataway.routes.streets.router import plan_streets, wheelchair_notices
from thataway.routes.streets.spots import USABLE_WAY, spots_for
from thataway.routes.trip import Route, Trip

_BLIND_PROBES = 3
_WORTH_A_SWEEP = 3
_ROUTES_FROM_A_SERVER = 6
_UNCHECKED = "Some pairs that have no figures were not checked further: compute_routes may still find a way."

type _Pair = tuple[PlaceId, PlaceId]
type _Cells = dict[_Pair, Cell | None]
type _Berths = dict[PlaceId, Berth]


class _Hole(NamedTuple):
    """Pairs that lack figures for one reason: they share an end that is stranded, or join the same two networks."""

    pairs: list[_Pair]
    probes: int
    """How many must fail as routes: more than one if it is not known which end is at fault."""
    start: PlaceId | None = None
    end: PlaceId | None = None


@dataclass(slots=True)
class MatrixBuilder:
    """Makes the tables of one request, by the mode, time and modifiers of `trip`. It finds each place's road once."""

    network: Network
    trip: Trip
    notices: list[str] = field(default_factory=list)
    """Why figures are missing."""
    _berths: dict[PlaceId, Berth | NotFound] = field(default_factory=dict)
    _gaps_m: dict[PlaceId, float] = field(default_factory=dict)
    _routes_asked: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def between(self, origins: Sequence[Place], destinations: Sequence[Place]) -> Rows:
        """A row an origin. None where there is no way."""
        self.locate([*origins, *destinations])
        sources, targets = self._usable(origins), self._usable(destinations)
        cells = self._swept(sources, targets, may_flood=True) if sources and targets else {}
        cells.update(((both, both), Cell(0, 0)) for both in sources if both in targets)
        holes = _holes(cells, is_wide=len(targets) >= len(sources))
        with CallThreads(CORES if self.network.survey else 1) as threads:
            for mended in threads.map(partial(self._mended, sources=sources, targets=targets), holes):
                cells |= mended
        return [[cells.get((a.id, b.id)) for b in destinations] for a in origins]

    def locate(self, places: Sequence[Place]) -> None:
        new = {place.id: place for place in places if place.id not in self._berths}
        for place_id, found in zip(new, best_berths(self.network.search(self.trip), list(new.values())), strict=True):
            self._berths[place_id] = found
            if isinstance(found, Berth):
                self._gaps_m[place_id] = found.gap_m
            else:
                self.notices.append(str(found))

    def berth_of(self, place: Place) -> Berth:
        """Raises NotFound if it has none."""
        self.locate([place])
        if isinstance(found := self._berths[place.id], NotFound):
            raise found
        return found

    def is_far(self, place: Place) -> bool:
        """Whether its figures are for a point on a road some way off."""
        return self._gaps_m.get(place.id, 0) >= NOTABLE_GAP_M and place.kind not in AREAS

    def caveats(self, places: Sequence[Place]) -> Iterator[str]:
        """What a reader must know of the figures for these places."""
        yield from wheelchair_notices(self.trip)
        for place in filter(self.is_far, places):
            yield (
                f'"{place.name or place.label}" is {round(self._gaps_m[place.id], -1):.0f} m from the nearest '
                f"{USABLE_WAY[self.trip.mode]} that can be reached. That gap is not in the figures."
            )

    def _usable(self, places: Sequence[Place]) -> _Berths:
        return {place.id: found for place in places if isinstance(found := self._berths[place.id], Berth)}

    def _swept(self, sources: _Berths, targets: _Berths, *, may_flood: bool) -> _Cells:
        rows = sweep(self.network, self.trip, list(sources.values()), list(targets.values()), may_flood=may_flood)
        return dict(zip(product(sources, targets), (cell for row in rows for cell in row), strict=True))

    def _mended(self, hole: _Hole, sources: _Berths, targets: _Berths) -> _Cells:
        """A route tries harder: other entrances, other roads, a long way round, or what was to be avoided.

        If one gets through, the rest are swept again from where it called.
        """

        def route_for(pair: _Pair) -> Route | None:
            return self._route(sources[pair[0]].spot.place, targets[pair[1]].spot.place)

        probes = ((pair, route) for pair in hole.pairs[: hole.probes] if (route := route_for(pair)))
        probed, route = next(probes, (None, None))
        if not probed or not route:
            return {}
        cells: _Cells = {}
        if len(hole.pairs) > _WORTH_A_SWEEP:
            starts, ends = {a: sources[a] for a, _ in hole.pairs}, {b: targets[b] for _, b in hole.pairs}
            for stranded, berths, halt in ((hole.start, starts, route.shape[0]), (hole.end, ends, route.shape[-1])):
                if stranded:
                    berths[stranded] = berths[stranded].moved_to(halt)
            cells = self._swept(starts, ends, may_flood=False)
        cells[probed] = _cell(route)
        return {pair: cells.get(pair) or _cell(route_for(pair)) for pair in hole.pairs}

    def _route(self, start: Place, end: Place) -> Route | None:
        network = self.network
        self._routes_asked += 1
        if not network.survey and self._routes_asked > _ROUTES_FROM_A_SERVER:
            self.notices.append(_UNCHECKED)
            return None
        trip = replace(self.trip, waypoints=[start, end], live=False, alternatives=False, with_shape=True)
        try:
            routes = plan_streets(trip, network.engine, network.survey).routes
        except (InvalidArgument, NotFound) as error:
            self.notices.append(str(error))
            return None
        for route in routes:
            self._note_gap(start, route.shape[0])
            self._note_gap(end, route.shape[-1])
            return route
        return None

    def _note_gap(self, place: Place, halt: Point) -> None:
        gap_m = min(spot.point.distance_to(halt) for spot in spots_for(place, self.trip.mode))
        with self._lock:
            self._gaps_m[place.id] = max(self._gaps_m[place.id], gap_m)


def _cell(route: Route | None) -> Cell | None:
    return Cell(route.legs[0].duration_s, route.legs[0].distance_m) if route else None


def _holes(cells: _Cells, *, is_wide: bool) -> list[_Hole]:
    reaches, reached_from = defaultdict(set), defaultdict(set)
    for (start, end), cell in cells.items():
        if cell and start != end:
            reaches[start].add(end)
            reached_from[end].add(start)
    holes: dict[Hashable, _Hole] = {}
    missing = (pair for pair, cell in cells.items() if not cell)
    # A hole is probed by its first pairs, so those are the ones whose other end is best connected.
    for start, end in sorted(missing, key=lambda pair: -len(reaches[pair[0]]) - len(reached_from[pair[1]])):
        probes = 1 if reaches[start] or reached_from[end] else _BLIND_PROBES
        if not reaches[start] and (reached_from[end] or is_wide):
            hole = holes.setdefault((start, None), _Hole([], probes, start=start))
        elif not reached_from[end]:
            hole = holes.setdefault((None, end), _Hole([], probes, end=end))
        else:
            hole = holes.setdefault((frozenset(reaches[start]), frozenset(reached_from[end])), _Hole([], probes))
        hole.pairs.append((start, end))
    return list(holes.values())
