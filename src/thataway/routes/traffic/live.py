"""Routes a drive through the traffic that holds at its time."""

import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from cachetools import LRUCache

from thataway.core.clock import Clock
from thataway.core.errors import NotFound
from thataway.core.geo import METRES_PER_DEGREE, Box
from thataway.core.http import Http, Service
from thataway.core.settings import Settings
from thataway.routes.polling import Poller
from thataway.routes.streets.engine import Pool
from thataway.routes.streets.graph import StreetGraph
from thataway.routes.streets.path import Path
from thataway.routes.streets.router import Findings
from thataway.routes.streets.search import Search
from thataway.routes.traffic.conditions import Report, RoadCondition, RoadLine
from thataway.routes.traffic.formats import traffic_source
from thataway.routes.traffic.here import HereFlow
from thataway.routes.traffic.matching import MatchedEdge, match_line
from thataway.routes.traffic.overlay import CLOSED, Overlay, edge_speeds
from thataway.routes.trip import Trip

REFRESH_S = 60
STALE_AFTER_S = 900
SPEEDS_LAST = timedelta(hours=1)
"""Live speeds say nothing of a trip that sets out later than this."""

_MARGIN_M = 500
_MAX_ROUNDS = 5
_MATCHING_BUDGET_S = 5.0
_MAX_LINES_KEPT = 100_000

NO_LIVE_DATA = "No live traffic data covers this trip, so its duration assumes usual conditions."
_NO_SOURCE = f"{NO_LIVE_DATA} This server has no source of traffic data (THATAWAY_TRAFFIC)."
_BLOCKED = "Reported road closures leave no way to make this trip at that time."
_INCOMPLETE = "Some traffic data could not be read in time, or at all, so delays or closures may be missing."
_SPEEDS_LEFT_OUT = "Live speeds are left out: under a frozen clock they cannot be combined with time restrictions."


class _Roads:
    """What is kept for one graph. It does not refer to the graph, so both go when the region does."""

    def __init__(self, graph: StreetGraph) -> None:
        self.overlays = Pool(partial(Overlay, graph.archive, graph.tiles))
        self._matches: LRUCache[RoadLine, list[MatchedEdge]] = LRUCache(_MAX_LINES_KEPT)
        self._lock = threading.Lock()

    def stretches(self, graph: StreetGraph, line: RoadLine, deadline: float) -> list[MatchedEdge] | None:
        """None if the line is new and there is no time left to match it."""
        with self._lock:
            known = self._matches.get(line)
        if known is None and time.monotonic() < deadline:
            known = match_line(graph, line)
            with self._lock:
                self._matches[line] = known
        return known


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
        self._roads: weakref.WeakKeyDictionary[StreetGraph, _Roads] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._feeds.current()

    def find(self, graph: StreetGraph, search: Search) -> Findings:
        usual = search.paths()
        if not usual or not self._has_sources:
            return Findings(usual, [_NO_SOURCE] if usual else [])
        search = replace(search, slack_m=usual[0].slack_m)
        reports = self._feeds.current()
        if self._flow and self._is_soon(search.trip, usual):
            reports += self._flow.along(usual[0].line)
        found = self._through(graph, search, usual, [report for report in reports if report])
        if any(not report or report.faults for report in reports) and _INCOMPLETE not in found.notices:
            return found._replace(notices=[*found.notices, _INCOMPLETE])
        return found

    def close(self) -> None:
        self._feeds.close()

    def _through(self, graph: StreetGraph, search: Search, usual: list[Path], reports: list[Report]) -> Findings:
        """A detour can meet more conditions, further off or later, so search again until it meets no new one."""
        with self._lock:
            roads = self._roads.get(graph) or self._roads.setdefault(graph, _Roads(graph))
        deadline = time.monotonic() + _MATCHING_BUDGET_S
        met: dict[RoadCondition, tuple[Report, list[MatchedEdge] | None]] = {}
        speeds: dict[int, float] = {}
        found = Findings(usual)
        for _ in range(_MAX_ROUNDS):
            for report, condition in self._in_force(search.trip, found.paths, reports):
                met[condition] = report, roads.stretches(graph, condition.line, deadline)
            before = speeds
            speeds = edge_speeds((one, key.speed_kmh) for key, (_, stretches) in met.items() for one in stretches or ())
            if speeds == before:
                break
            found = self._search(roads, search, speeds)
            if not found.paths:
                return Findings([], [_BLOCKED])
        notices = list(found.notices)
        if not notices and (not speeds or _alike(found.paths, self._search(roads, search, {}).paths)):
            found, notices = Findings(usual), [NO_LIVE_DATA]
        elif search.gives_alternatives and not replace(search, live=True).gives_alternatives:
            notices.append("Alternatives cannot be computed with live traffic for so long a trip.")
        if any(stretches is None for _, stretches in met.values()):
            notices.append(_INCOMPLETE)
        credits = dict.fromkeys(report.credit for report, stretches in met.values() if stretches and report.credit)
        return Findings(found.paths, notices, () if NO_LIVE_DATA in notices else list(credits))

    def _in_force(
        self, trip: Trip, paths: Sequence[Path], reports: list[Report]
    ) -> Iterator[tuple[Report, RoadCondition]]:
        """The conditions near these paths that hold at some time during them, closures first."""
        first, last = max(paths, key=lambda path: path.duration_s).period(trip)
        box, soon = _surroundings(paths), self._is_soon(trip, paths)
        near = [(report, condition) for report in reports for condition in report.within(box)]
        for report, condition in sorted(near, key=lambda pair: pair[1].speed_kmh is not None):
            if (condition.is_closed or (soon and not condition.caution)) and condition.holds_during(first, last):
                yield report, condition

    def _is_soon(self, trip: Trip, paths: Sequence[Path]) -> bool:
        return paths[0].period(trip)[0] - self._clock.now() < SPEEDS_LAST

    def _search(self, roads: _Roads, search: Search, speeds: Mapping[int, float]) -> Findings:
        with roads.overlays.borrow() as overlay:
            overlay.show(speeds)
            live = replace(search, engine=overlay.engine, live=True)
            try:
                if self._clock.frozen_at and any(speed != CLOSED for speed in speeds.values()):
                    return _under_a_frozen_clock(live)
                return Findings(live.paths())
            except NotFound:  # Every road near a waypoint is closed.
                return Findings([])


def _under_a_frozen_clock(search: Search) -> Findings:
    """Valhalla uses live speeds only near the machine's own time, at which other restrictions may hold than at ours."""
    quick = replace(search, at_machine_time=True).paths()
    if quick and not any(map(search.meets_timed_rule, quick)):
        return Findings(quick)
    timed = search.paths()
    allowed = [path.shapes for path in timed]
    lawful = [path for path in quick if path.shapes in allowed or not search.meets_timed_rule(path)]
    return Findings(lawful) if lawful and lawful[0] is quick[0] else Findings(timed, [_SPEEDS_LEFT_OUT])


def _alike(these: Sequence[Path], those: Sequence[Path]) -> bool:
    return [(path.shapes, path.duration_s) for path in these] == [(path.shapes, path.duration_s) for path in those]


def _surroundings(paths: Sequence[Path]) -> Box:
    souths, wests, norths, easts = zip(*(path.box for path in paths), strict=True)
    margin = _MARGIN_M / METRES_PER_DEGREE
    return Box(min(souths) - margin, min(wests) - margin, max(norths) + margin, max(easts) + margin)
