"""Finds paths between snapped points, in one mode, under the conditions of a request."""

from typing import Any, NamedTuple

import numpy as np

from thataway.core.cancellation import checkpoint, stop_flag
from thataway.routes.arrays import NONE, Array, frozen
from thataway.routes.kernel import briefly
from thataway.routes.streets import times
from thataway.routes.streets.hierarchy.astar import OVER_BUDGET, Conditions, Limits, explore
from thataway.routes.streets.hierarchy.many_to_many import fill_table
from thataway.routes.streets.hierarchy.one_to_many import fill_row
from thataway.routes.streets.hierarchy.query import UNWANTED, Trail, find_path, lay_trail
from thataway.routes.streets.hierarchy.workspace import BACKWARD, CELL, FORWARD, NEVER, Workspace
from thataway.routes.streets.interface import LiveSpeeds
from thataway.routes.streets.local.path import Path
from thataway.routes.streets.local.tailoring import Tailor, leniency_matters
from thataway.routes.streets.local.workspaces import TOUCHED_PER_SNAP, Loan
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import FERRY, HIGHWAY, MODES, PRIVATE, STEPS, TOLL, TRESPASS_COST, Network
from thataway.routes.streets.network.spatial import HIT
from thataway.routes.streets.rules.schedules import FIRST_SCHEDULE_BIT, ScheduleCalendar
from thataway.routes.trip import Mode, Trip

NOWHERE = np.zeros(0, HIT)
"""The snap of a search that has no goal."""

_NO_LIVE_SPEEDS = LiveSpeeds(frozen(np.zeros(0, np.int32)), frozen(np.zeros(0, np.float32)))
_FIRST_BUDGET, _BUDGET_GROWTH = 1_500, 4
_BRIEF_SNAPS = 12
_WARMING_ARCS = 10_000
STRICT_LEEWAY, LENIENT_LEEWAY = TRESPASS_COST // 2, 5 * TRESPASS_COST // 2
"""How much dearer than the usual way a way round may be. A lenient one may use access-only roads, not private ones."""


class Request(NamedTuple):
    conditions: Conditions
    time: float
    """Of setting out or, with `arrive_by`, of arriving. In seconds since 1970."""
    arrive_by: bool

    def period(self, duration_s: float) -> tuple[float, float]:
        return (self.time - duration_s, self.time) if self.arrive_by else (self.time, self.time + duration_s)


class PathFinder:
    """A snap here is a row of hits, ended by the edge NONE. Any number of threads may search at once."""

    def __init__(self, graph: Graph, mode: Mode, network: Network, calendar: ScheduleCalendar) -> None:
        self.graph, self.mode, self.network, self.calendar = graph, mode, network, calendar
        self.tailor, self.mode_bit = Tailor(network), 1 << MODES.index(mode)
        self._idle: list[Loan] = []

    def request(self, trip: Trip, live: LiveSpeeds | None = None) -> Request:
        wishes, time = trip.modifiers, trip.time.timestamp()
        avoided = FERRY * wishes.avoid_ferries
        if self.mode is Mode.DRIVE:
            avoided |= TOLL * wishes.avoid_tolls | HIGHWAY * wishes.avoid_highways
        live = (
            LiveSpeeds(frozen(np.array(live.arcs, np.int32)), frozen(np.array(live.seconds, np.float32)))
            if live
            else _NO_LIVE_SPEEDS
        )
        levels = self.calendar.at(time).levels
        return Request(
            Conditions(levels, *live, float(times.congestion(trip)), STEPS * wishes.wheelchair, avoided),
            time,
            trip.arrive_by,
        )

    def path(self, source: Array, target: Array, request: Request) -> Path | None:
        conditions, tailored = request.conditions, self.tailor.ready(request.conditions)
        with self.borrow() as loan:
            loan.touched_states += 2 * TOUCHED_PER_SNAP
            for network in (tailored, self.network) if tailored else (self.network,):
                trail = briefly(find_path)(network, loan.work, source, target, conditions.congestion)
                if self.is_answer(trail, request, network):
                    return self.path_along(trail, loan.work, conditions)
            cost, seconds, _, _ = trail[0]
            if cost >= NEVER:
                return None
            self.tailor.charge(conditions, 1)
            return self._lawful(loan, source, target, request, cost, seconds)

    def is_answer(self, trail: Trail, request: Request, network: Network) -> bool:
        """Whether the best way in the usual network, or in a tailored one, is the best under the request."""
        (cost, seconds, _, flags), conditions = trail[0], request.conditions
        if network is not self.network:
            return bool(is_final(cost, flags, conditions)) and self.calendar.is_steady(*request.period(seconds))
        return cost < NEVER and not (len(conditions.live_arcs) or (flags and flags & self.obstacles(request, seconds)))

    def cells(
        self, network: Network, sources: Array, targets: Array, congestion: float, is_wanted: Array | None = None
    ) -> Array:
        """The best ways by one hierarchy alone."""
        sources, targets = np.ascontiguousarray(sources), np.ascontiguousarray(targets)
        cells = np.zeros((len(sources), len(targets)), CELL)
        if is_wanted is not None:
            cells["cost"][~is_wanted] = UNWANTED
        with self.borrow() as loan:
            loan.touched_states += (len(sources) + len(targets)) * TOUCHED_PER_SNAP
            is_brief = sum(cells.shape) <= _BRIEF_SNAPS
            if 1 in cells.shape:
                ends, side = (sources, targets), FORWARD if len(sources) == 1 else BACKWARD
                briefly(fill_row, is_brief)(
                    network, loan.work, ends[side][0], side, ends[1 - side], congestion, cells.ravel()
                )
            else:
                briefly(fill_table, is_brief)(network, loan.work, sources, targets, congestion, cells)
        return cells

    def warm_up(self, request: Request) -> None:
        """Searches across the largest component, with the hierarchy and without."""
        if len(arcs := np.flatnonzero(self.network.arcs["component"][:_WARMING_ARCS] == 0)):
            ends = np.zeros((2, 2), HIT)
            ends["edge"] = [[arcs[0] >> 1, NONE], [arcs[-1] >> 1, NONE]]
            with self.borrow() as loan:
                self.explore(loan, request.conditions, Limits(budget=1), FORWARD, ends[0], NOWHERE)
            for sources in (ends[:1], ends):
                self.cells(self.network, sources, ends, 0.0)
            if path := self.path(ends[0], ends[1], request):
                _ = path.line

    def borrow(self) -> Loan:
        try:
            return self._idle.pop()
        except IndexError:
            return Loan(self.network, self._idle)

    def explore(
        self,
        loan: Loan,
        conditions: Conditions,
        limits: Limits,
        side: int,
        source: Array,
        target: Array,
    ) -> int:
        """The count of settled states. The best way is left in the workspace."""
        count = briefly(explore, limits.budget <= _FIRST_BUDGET)(
            self.network, loan.work, loan.frontier, conditions, limits, side, source, target, stop_flag()
        )
        loan.touched_states += limits.budget if count == OVER_BUDGET else count
        checkpoint()
        return count

    def traced(self, work: Workspace, conditions: Conditions) -> Path:
        """The path that an A* search has left in a workspace."""
        return self.path_along(briefly(lay_trail)(self.network, work, False), work, conditions)

    def path_along(self, trail: Trail, work: Workspace, conditions: Conditions) -> Path:
        (cost, seconds, metres, flags), first, last, start, end = trail
        arcs, turns = work.trail[0, first:last].copy(), work.trail[1, first:last].copy()
        figures = float(seconds), float(metres), int(flags), int(cost)
        return Path(self.graph, self.mode, arcs, float(start), float(end), *figures, turns, self.network, conditions)

    def obstacles(self, request: Request, duration_s: float) -> int:
        """The flags that may stand in the way of a path of this duration."""
        flags = request.conditions.barred | request.conditions.avoided
        for closures in self.calendar.during(*request.period(duration_s)):
            flags |= closures.bits
        return flags

    def _lawful(
        self, loan: Loan, source: Array, target: Array, request: Request, usual_cost: int, usual_s: float
    ) -> Path | None:
        """Closes what is closed throughout the trip, and then whatever the path finds closed when it gets there."""
        levels = np.minimum.reduce([one.levels for one in self.calendar.during(*request.period(usual_s))])
        while True:
            conditions = request.conditions._replace(levels=frozen(levels))
            path = self._best(loan, source, target, conditions, usual_cost)
            if not path or np.array_equal(levels, levels := np.maximum(levels, self.levels_met(path, request))):
                return path

    def levels_met(self, path: Path, request: Request) -> Array:
        """The level of each schedule at the times when a path is bound by it."""
        levels = np.zeros_like(request.conditions.levels)
        if path.flags >> FIRST_SCHEDULE_BIT & 0xFFFFFF:
            schedules, ends = path.schedules, request.period(path.duration_s)[0] + np.cumsum(path.seconds)
            for index in np.flatnonzero(schedules).tolist():
                for closures in self.calendar.during(ends[index] - path.seconds[index], ends[index]):
                    levels[schedules[index]] = max(levels[schedules[index]], closures.levels[schedules[index]])
        return levels

    def _best(self, loan: Loan, source: Array, target: Array, conditions: Conditions, usual_cost: int) -> Path | None:
        """It searches from each end in turn with a growing budget, so it soon stops if either is shut in."""
        for is_lenient, leeway in ((False, STRICT_LEEWAY), (True, LENIENT_LEEWAY)):
            conditions = conditions._replace(is_lenient=is_lenient)
            side, limits = FORWARD, Limits(usual_cost + leeway, budget=_FIRST_BUDGET)
            while self.explore(loan, conditions, limits, side, source, target) == OVER_BUDGET:
                side, limits = BACKWARD - side, limits._replace(budget=limits.budget * _BUDGET_GROWTH)
            if loan.work.cells.item(0)[0] < NEVER:
                return self.traced(loan.work, conditions)
        return None


def is_final(cost: Any, flags: Any, conditions: Conditions) -> Any:
    """Whether a way through a tailored network is the answer, with no need to compare it with the usual way."""
    if leniency_matters(conditions):
        return cost < STRICT_LEEWAY
    return (cost < LENIENT_LEEWAY) & (flags & PRIVATE == 0)
