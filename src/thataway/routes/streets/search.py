"""Finds the paths of one trip: quickly where that is safe, and thoroughly where it is not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise
from math import inf, prod

from thataway.routes.streets import options
from thataway.routes.streets.config import MAX_UNPRUNED_M
from thataway.routes.streets.engine import Action, Engine, Json, NoPath, NoRoad
from thataway.routes.streets.path import Path
from thataway.routes.streets.spots import ANY_FRAGMENT, REACH_M, Spot, spots_for, usable_spots
from thataway.routes.streets.survey import Survey, passes_any
from thataway.routes.trip import Mode, Modifiers, Trip

MAX_ALTERNATIVES = 2

_CLOSE_BY_M = (90, 300)
"""Finding the nearest road is much of a short route's cost, and grows with the distance searched."""
_SLACK_M = (100, 300, REACH_M)
_SERVER_SLACK_M = (200,)
_CROWDED_PAIRS, _CROWDED_TRIP_M = 200_000, 25_000
"""Before it searches from both ends, Valhalla compares each road at one end with each at the other."""
_SERVER_MINUTES = 5
"""A server is told the time this coarsely, so that its answers for "now" can be cached."""


@dataclass(frozen=True, slots=True)
class Search:
    trip: Trip
    engine: Engine
    survey: Survey | None
    """None for a server, where each request is dear and nothing but the API is known."""
    live: bool = False
    """The engine holds live traffic, which the road hierarchy's shortcuts would skip."""
    at_machine_time: bool = False
    """Leave now by the machine's clock, whatever the trip's time."""
    slack_m: int = 0
    """Start and end on any road this near, not only the nearest."""
    crowded: bool = False
    """So many roads are that near that it is quicker to search from one end, and to take each road unchecked."""

    @property
    def gives_alternatives(self) -> bool:
        places = self.trip.waypoints
        if not self.trip.alternatives or len(places) > 2:
            return False
        return not self.live or sum(a.point.distance_to(b.point) for a, b in pairwise(places)) < MAX_UNPRUNED_M

    def paths(self) -> list[Path]:
        """The best path and any alternatives; none if the roads do not join the places."""
        return next(filter(None, (search._lawful() for search in self._slackening())), [])

    def best_order(self) -> list[int]:
        """The indexes of the waypoints in the quickest order, with the ends in their places."""
        for search in self._slackening():
            for path in search._ask("optimized_route", options.SUMMARY_ONLY):
                return path.order
        return list(range(len(self.trip.waypoints)))

    def meets_timed_rule(self, path: Path) -> bool:
        if path.summary.get("has_time_restrictions"):
            return True
        turns = self.survey.timed_turns(path.box) if self.survey and self.trip.mode is not Mode.WALK else []
        return bool(turns) and passes_any(path.line, turns)

    def _slackening(self) -> Iterator["Search"]:
        """The nearest road may lead nowhere: cut off by the map's edge or a gate, or shut at that hour."""
        yield self
        for slack_m in () if self.live else _SLACK_M if self.survey else _SERVER_SLACK_M:
            yield replace(self, slack_m=slack_m, crowded=slack_m == REACH_M and self._has_crowded_ends())

    def _has_crowded_ends(self) -> bool:
        start, *stops, end = (spots_for(place, self.trip.mode)[0] for place in self.trip.waypoints)
        if stops or self.trip.alternatives or start.point.distance_to(end.point) > _CROWDED_TRIP_M:
            return False
        locations = [spot.location() | ANY_FRAGMENT | {"radius": REACH_M} for spot in (start, end)]
        found = self.engine.ask("locate", {"locations": locations, **options.costing(self.trip.mode, Modifiers())})
        return prod(len(one.get("edges") or ()) for one in found) > _CROWDED_PAIRS

    def _lawful(self) -> list[Path]:
        if self.crowded:
            return self._ask("route", self._timing(running=True))
        if self._seldom_meets_timed_rules and not (self.live or self.trip.alternatives):
            # Without a time, every timed rule is ignored, and the search is a little quicker.
            paths = self._ask("route", options.narrative(self.trip))
            if not any(map(self.meets_timed_rule, paths)):
                return paths
        return self._timed()

    @property
    def _seldom_meets_timed_rules(self) -> bool:
        return self.survey is not None and (self.trip.mode is Mode.WALK or not self.survey.has_timed_rules)

    def _timed(self) -> list[Path]:
        if not self.gives_alternatives and (self.live or not self.survey):
            return self._ask("route", self._timing(running=True))
        # A search from both ends is faster, and the only one that gives alternatives, but its clock stands still.
        paths = self._ask("route", self._timing(running=False))
        sound = [path for path in paths if not self._may_break_a_rule(path)]
        if sound[:1] == paths[:1]:
            return sound
        best = self._ask("route", self._timing(running=True))
        return best and best + [path for path in sound if path.shapes != best[0].shapes]

    def _may_break_a_rule(self, path: Path) -> bool:
        if self.at_machine_time:
            return False
        if self.survey:
            start = path.period(self.trip)[0].astimezone(options.local_time(self.trip).tzinfo)
            if not self.survey.rules_may_change(start, path.duration_s):
                return False
        return self.meets_timed_rule(path)

    def _timing(self, *, running: bool) -> Json:
        trip = self.trip
        if not self.survey:
            trip = replace(trip, time=trip.time - timedelta(minutes=trip.time.minute % _SERVER_MINUTES))
        request = (
            options.machine_time(running=running) if self.at_machine_time else options.date_time(trip, running=running)
        )
        request |= options.narrative(trip)
        if self.gives_alternatives and not running:
            request["alternates"] = MAX_ALTERNATIVES
        return request

    def _ask(self, action: Action, request: Json) -> list[Path]:
        """Leave out what is to be avoided if the trip can do without it, else use as little as it can."""
        trip = self.trip
        unpruned = self.live and "alternates" in request
        lenient = options.costing(trip.mode, trip.modifiers, unpruned=unpruned)
        strict = options.costing(trip.mode, trip.modifiers, unpruned=unpruned, strictly=self.survey is not None)
        for costing in [lenient] if strict == lenient else [strict, lenient]:
            with suppress(NoPath):
                return self._widening(action, request | costing)
        return []

    def _widening(self, action: Action, request: Json) -> list[Path]:
        """Try the roads close to each place, then all in reach, then its other entrances."""
        trip = self.trip
        choices = [spots_for(place, trip.mode) for place in trip.waypoints]
        best = [spots[0] for spots in choices]
        with suppress(NoPath):
            for within_m in _CLOSE_BY_M if self.survey and not self.slack_m else ():
                with suppress(NoRoad):
                    return self._between(best, action, request, within_m)
        try:
            return self._between(best, action, request)
        except NoRoad:
            choices = usable_spots(self.engine, list(trip.waypoints), trip.mode, trip.modifiers)
            first_untried = 0
        except NoPath:
            first_untried = 1
        for rank in range(first_untried, max(map(len, choices))):
            with suppress(NoPath, NoRoad):
                return self._between([spots[min(rank, len(spots) - 1)] for spots in choices], action, request)
        raise NoPath("No path was found.")

    def _between(self, spots: Sequence[Spot], action: Action, request: Json, within_m: float = inf) -> list[Path]:
        slack = {"radius": self.slack_m} if self.slack_m else {}
        slack |= ANY_FRAGMENT if self.crowded else {}
        answer = self.engine.ask(action, {"locations": [spot.location(within_m) | slack for spot in spots], **request})
        return [Path(one["trip"], spots, within_m, self.slack_m) for one in (answer, *answer.get("alternates", ()))]
