"""Finds journeys between sets of stops. Moments are seconds since 1970."""

from typing import NamedTuple

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import NONE, Array
from thataway.routes.transit import raptor
from thataway.routes.transit.days import HORIZON_S, ServiceCalendar
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.runs import NO_LIVE
from thataway.routes.transit.search_state import (
    ACCESS_WALK,
    COUNTERS,
    LABEL,
    NEVER,
    DirectedTimetable,
    LiveRuns,
    SearchLimits,
    SearchState,
)

MAX_RIDES = 8
NEAR_HORIZON_S = 4 * 3600
"""Most journeys end within this, and a search that looks no farther leaves tomorrow's runs alone."""

_ARRAYS_BY_STOP, _ARRAYS_BY_PATTERN = 8, 3


class JourneyQuery(NamedTuple):
    origins: Array
    """ACCESS_WALK rows."""
    destinations: Array
    moment: int
    arrive_by: bool = False
    wheelchair: bool = False
    live: LiveRuns = NO_LIVE
    max_rides: int = MAX_RIDES

    @property
    def sign(self) -> int:
        return -1 if self.arrive_by else 1


class RunSegment(NamedTuple):
    """A ride on a run, between two of its positions."""

    run: int
    day: int
    board: int
    alight: int
    stays_aboard: bool
    """The traveller is already on the vehicle from the segment before."""


class Journey(NamedTuple):
    departure: int
    arrival: int
    rides: int
    segments: tuple[RunSegment, ...]


class JourneySearch(NamedTuple):
    query: JourneyQuery
    journeys: list[Journey]
    """The best for each number of rides that beats all with fewer. Each sets out, or arrives, at the query's moment."""
    ready: Array
    """By stop: the best time, on the search's clock, at which a vehicle could be entered."""


class Router:
    def __init__(self, tables: TimetableArrays) -> None:
        self.tables = t = tables
        self.calendar = ServiceCalendar(tables)
        shared = (t.patterns, t.slots, t.runs, t.times, t.visit_starts, t.visits)
        self._networks = {
            1: DirectedTimetable(1, *shared, t.transfer_out_starts, t.transfers_out, t.next_run_starts, t.next_runs),
            -1: DirectedTimetable(
                -1, *shared, t.transfer_in_starts, t.transfers_in, t.previous_run_starts, t.previous_runs
            ),
        }

    def search(self, query: JourneyQuery, horizon_s: int | None = None) -> JourneySearch:
        """Without a horizon, it looks as far ahead as it must, up to HORIZON_S."""
        if horizon_s is not None:
            return self._search(query, horizon_s, NEVER)
        found = self._search(query, NEAR_HORIZON_S, NEVER)
        return found if found.journeys else self._search(query, HORIZON_S, NEVER)

    def tightened(self, found: JourneySearch, journey: Journey) -> Journey:
        """The journey that arrives as early and sets out latest; by arrival, the reverse."""
        query = found.query
        moment = journey.departure if query.arrive_by else journey.arrival
        mirrored = query._replace(moment=moment, arrive_by=not query.arrive_by, max_rides=journey.rides)
        # The search back need not go to a stop at a time when the search out could not have been there.
        zero, mirrored_zero = self.calendar.zero(query.moment), self.calendar.zero(moment)
        ceilings = 1 + query.sign * (mirrored_zero - zero) - np.minimum(found.ready, query.sign * (moment - zero))
        return self._search(mirrored, journey.arrival - journey.departure, ceilings).journeys[-1]

    def _search(self, query: JourneyQuery, horizon_s: int, ceilings: Array | int) -> JourneySearch:
        checkpoint()
        (zero, days), sign = self.calendar.around(query.moment), query.sign
        time = sign * (query.moment - zero)
        limits = SearchLimits(time, time + horizon_s + 1, query.max_rides, query.wheelchair)
        starts, ends = (query.origins, query.destinations)[::sign]
        state = self._memory(len(days.operating), query.max_rides)
        state.rode[:] = ceilings
        raptor.search(self._networks[sign], query.live, days, limits, starts, ends, state)
        journeys = []
        for rides, (label, end) in enumerate(state.results.tolist()):
            if label != NONE:
                departure, arrival = (query.moment, zero + sign * end)[::sign]
                journeys.append(Journey(departure, arrival, rides, _trace(state.labels, label, days.first, sign < 0)))
        return JourneySearch(query, journeys, state.ready)

    def warm_up(self) -> None:
        """Loads the kernels from numba's cache, or compiles them."""
        reach = np.array([(self.tables.band[0]["stop"], 0, 0)], ACCESS_WALK)
        self.search(JourneyQuery(reach, reach, 0), 0)

    def _memory(self, day_count: int, max_rides: int) -> SearchState:
        stops, links = len(self.tables.stops), len(self.tables.next_runs)
        return SearchState._make((
            *np.empty((_ARRAYS_BY_STOP, stops), np.int32),
            *np.empty((_ARRAYS_BY_PATTERN, len(self.tables.patterns)), np.int32),
            np.zeros((links, day_count), bool),
            np.empty(stops * max_rides + links * day_count, LABEL),
            np.empty(1, COUNTERS),
            np.empty((max_rides + 1, 2), np.int32),
        ))  # fmt: skip


def _trace(labels: Array, last: int, first_day: int, mirrored: bool) -> tuple[RunSegment, ...]:
    segments = []
    while last != NONE:
        _, stop, run, day, entered, left, last, _ = labels[last].item()
        if mirrored:
            segments.append(RunSegment(run, first_day + day, left, entered, stop == NONE))
        else:
            stayed = last != NONE and bool(labels[last]["stop"] == NONE)
            segments.append(RunSegment(run, first_day + day, entered, left, stayed))
    return tuple(segments if mirrored else reversed(segments))
