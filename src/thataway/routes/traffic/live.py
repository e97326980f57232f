"""Routes a drive through the traffic that holds at its time."""

import threading
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from thataway.core.clock import Clock
from thataway.core.errors import NotFound
from thataway.core.geo import METRES_PER_DEGREE, Box
from thataway.core.http import Http, Service
from thataway.core.notices import Notice
from thataway.core.settings import Settings
from thataway.routes.polling import Poller
from thataway.routes.streets.interface import Findings, StreetRoute
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.local.path import Path
from thataway.routes.traffic.conditions import Report, RoadCondition, RoadLine
from thataway.routes.traffic.formats import traffic_source
from thataway.routes.traffic.here import HereFlow
from thataway.routes.traffic.matching import MatchedArc, match
from thataway.routes.traffic.notices import SwappedCoordinates
from thataway.routes.traffic.outcomes import BlockedByClosures, IncompleteTraffic, NoLiveTraffic, NoTrafficSource
from thataway.routes.traffic.overlay import live_speeds
from thataway.routes.trip import Trip

REFRESH_S = 60
STALE_AFTER_S = 900
SPEEDS_LAST = timedelta(hours=1)
"""Live speeds fade over this time, and say nothing of a trip that sets out later."""

_MARGIN_M = 500
_MAX_ROUNDS = 8
_MATCHING_BUDGET_S = 5.0
_MAX_LINES_KEPT = 100_000

type _Matches = LRUCache[tuple[RoadLine, float | None], list[MatchedArc]]


class _Met(NamedTuple):
    report: Report
    arcs: list[MatchedArc] | None
    """None if there was no time left to match the condition."""


class Traffic:
    def __init__(self, settings: Settings, clock: Clock, http: Http) -> None:
        self._clock = clock
        sources = [
            traffic_source(Service(f"Traffic source {number}", user_set=True), location)
            for number, location in enumerate(settings.traffic, 1)
        ]
        self._feeds = Poller(sources, http, interval_s=REFRESH_S, stale_after_s=STALE_AFTER_S)
        self._flow = HereFlow(settings, http) if settings.traffic_api_key else None
        self._has_sources = bool(sources or self._flow)
        self._matches: WeakKeyDictionary[LocalStreets, _Matches] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._feeds.current()

    def find(self, streets: LocalStreets, trip: Trip) -> Findings:
        usual = streets.routes(trip)
        if not usual.itineraries:
            return usual
        if not self._has_sources:
            return usual._replace(notices=[*usual.notices, NoTrafficSource()])
        readings = self._feeds.current()
        if self._flow and self._speed_weight(trip, usual):
            readings += self._flow.along(usual.itineraries[0].line)
        reports = [report for report in readings if report]
        found = self._through(streets, trip, usual, reports)
        notices = list(found.notices)
        if any(report.swapped_within(_surroundings(usual.itineraries)) for report in reports):
            notices.append(SwappedCoordinates())
        if any(not report or report.faults for report in readings):
            notices.append(IncompleteTraffic())
        return found._replace(notices=list(dict.fromkeys(notices)))

    def close(self) -> None:
        self._feeds.close()

    def _through(self, streets: LocalStreets, trip: Trip, usual: Findings, reports: list[Report]) -> Findings:
        """A detour can meet more conditions, further off or later, so search again until it meets no new one."""
        deadline, weight = time.monotonic() + _MATCHING_BUDGET_S, self._speed_weight(trip, usual)
        met: dict[RoadCondition, _Met] = {}
        found, is_complete = usual, False
        for _ in range(_MAX_ROUNDS):
            new = {
                condition: _Met(report, self._matched(streets, trip, condition, deadline))
                for report, condition in self._in_force(trip, found.itineraries, reports)
                if condition not in met and (weight or condition.speed_kmh is None)
            }
            met |= new
            if not any(one.arcs and not condition.caution for condition, one in new.items()):
                is_complete = all(one.arcs is not None for one in met.values())
                break
            stretches = ((arc, key.speed_kmh) for key, one in met.items() if not key.caution for arc in one.arcs or ())
            try:
                found = streets.routes(trip, live_speeds(streets, trip, stretches, weight))
            except NotFound:  # Every road near a waypoint is closed.
                found = Findings([])
            if not found.itineraries:
                return Findings([], [BlockedByClosures()])
        return _told(found, usual, met, is_complete=is_complete)

    def _matched(
        self, streets: LocalStreets, trip: Trip, condition: RoadCondition, deadline: float
    ) -> list[MatchedArc] | None:
        key = condition.line, condition.heading
        with self._lock:
            matches = self._matches.setdefault(streets, LRUCache(_MAX_LINES_KEPT))
            known = matches.get(key)
        if known is None and time.monotonic() < deadline:
            known = match(streets, trip, *key)
            with self._lock:
                matches[key] = known
        return known

    def _in_force(
        self, trip: Trip, itineraries: Sequence[StreetRoute], reports: list[Report]
    ) -> Iterator[tuple[Report, RoadCondition]]:
        """The conditions near these routes that hold at some time during them, closures first."""
        first, last = max(itineraries, key=lambda one: one.duration_s).period(trip)
        box, now = _surroundings(itineraries), self._clock.now()
        near = [(report, condition) for report in reports for condition in report.within(box)]
        for report, condition in sorted(near, key=lambda pair: not pair[1].is_closed):
            if condition.holds_during(first, last, now):
                yield report, condition

    def _speed_weight(self, trip: Trip, usual: Findings) -> float:
        departure, _ = usual.itineraries[0].period(trip)
        return min(max(1 - (departure - self._clock.now()) / SPEEDS_LAST, 0), 1)


def _told(found: Findings, usual: Findings, met: dict[RoadCondition, _Met], *, is_complete: bool) -> Findings:
    """Adds the notices and credits of the conditions that lie on the routes, or that they avoid."""
    used, usually_used = _arcs(found), _arcs(usual)
    touched = [
        condition
        for condition, one in met.items()
        if any(arc in used or (arc in usually_used and not condition.caution) for arc, _ in one.arcs or ())
    ]
    notices: list[Notice] = [*found.notices, *(condition.caution for condition in touched if condition.caution)]
    notices += [NoLiveTraffic()] * (not touched and used == usually_used) + [IncompleteTraffic()] * (not is_complete)
    credits = dict.fromkeys(met[condition].report.credit for condition in touched)
    return Findings(found.itineraries, notices, list(filter(None, credits)))


def _arcs(found: Findings) -> set[int]:
    return set(np.concatenate([cast(Path, path).arcs for one in found.itineraries for path in one.paths]).tolist())


def _surroundings(itineraries: Sequence[StreetRoute]) -> Box:
    souths, wests, norths, easts = zip(*(one.box for one in itineraries), strict=True)
    margin = _MARGIN_M / METRES_PER_DEGREE
    return Box(min(souths) - margin, min(wests) - margin, max(norths) + margin, max(easts) + margin)
