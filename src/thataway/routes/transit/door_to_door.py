"""Plans one trip: the walks at both ends, the journeys between, and their notices."""

import math
from typing import cast

from thataway.core.errors import NotCovered
from thataway.core.notices import Notice
from thataway.routes.streets.interface import NOTABLE_GAP_M, StreetRoute
from thataway.routes.streets.local.path import Path
from thataway.routes.streets.network.layout import FERRY
from thataway.routes.streets.router import caveats_of
from thataway.routes.transit.choice import best_of, cost, with_alternatives
from thataway.routes.transit.days import HORIZON_S, covers
from thataway.routes.transit.itinerary import JourneyView, TripEnd
from thataway.routes.transit.layout import CompiledFeed
from thataway.routes.transit.notices import (
    AddTimetable,
    FarFromStreets,
    KerbsUnknown,
    NoJourney,
    NoStopInWalk,
    TransferEstimated,
    ferry_notices,
    timing_notices,
)
from thataway.routes.transit.preferences import LONGEST_WALK_ALONE_M, LONGEST_WALK_M, MAX_ROUTES, USUAL_WALK_M
from thataway.routes.transit.realtime import LiveData
from thataway.routes.transit.rides import ride_notices
from thataway.routes.transit.router import NEAR_HORIZON_S, Journey, JourneyQuery, JourneySearch, Router
from thataway.routes.transit.validity import dates_of, feeds_at, lapse_notices, require_cover, uncovered
from thataway.routes.transit.walks import StopWalks, on_foot
from thataway.routes.trip import Plan, Trip

SLOW_JOURNEY_S = 2 * 3600
_DOWNHILL = 1.15
"""No walk is quicker than one on the flat by more than this."""


class DoorToDoor:
    def __init__(self, router: Router, walks: StopWalks, trip: Trip, live_data: LiveData) -> None:
        self._router, self._tables, self._trip, self._live_data = router, router.tables, trip, live_data
        self._wheelchair = trip.modifiers.wheelchair
        self._moment = (math.floor if trip.arrive_by else math.ceil)(trip.time.timestamp())
        self._walks, self._on_foot = walks, on_foot(trip)
        self._places = trip.waypoints[0], trip.waypoints[-1]
        self._doorsteps = [walks.at_place(self._on_foot, place) for place in self._places]
        self._find_access_walks(USUAL_WALK_M)

    def plan(self) -> Plan:
        found = self._search()
        nearby = self._feeds_near_ends()
        walk, journeys = self._choose(found)
        if not journeys:
            return self._no_route(nearby)
        alone = cast(Path, walk.paths[0]) if walk else None
        offered = [
            JourneyView(
                self._tables, self._trip, self._on_foot, self._ends, self._walks, self._live_data, journey, alone
            )
            for journey in journeys
        ]
        # A journey with more walking than the walk alone is no alternative to it.
        offered = [one for one in offered if not alone or not one.rides or one.walked_m < alone.distance_m]
        routes = [itinerary.route() for itinerary in offered]
        notices = timing_notices(self._trip, routes, rides=bool(offered[0].rides)) + ferry_notices(self._trip)
        rides = [ride for itinerary in offered for ride in itinerary.rides]
        notices += ride_notices(rides, self._trip.language, live=self._trip.live, wheelchair=self._wheelchair)
        notices += caveats_of(self._on_foot, walk) if walk and not offered[0].rides else self._gap_notices()
        if self._wheelchair:
            notices.append(KerbsUnknown())
        for stop in dict.fromkeys(stop for itinerary in offered for stop in itinerary.guessed_walks()):
            notices.append(TransferEstimated(stop))
        if remote := self._ends_without_stops():
            notices.append(remote)
        return Plan(routes, notices + lapse_notices(nearby, self._moment))

    def _gap_notices(self) -> list[Notice]:
        ends = zip(self._places, self._doorsteps, strict=True)
        return [FarFromStreets(place.label, end.gap_m) for place, end in ends if end.gap_m >= NOTABLE_GAP_M]

    def _find_access_walks(self, limit_m: int) -> None:
        self._ends = [
            TripEnd(
                place.name or place.label, end, self._walks.stops_near(self._on_foot, end, limit_m, backward=is_last)
            )
            for place, end, is_last in zip(self._places, self._doorsteps, (False, True), strict=True)
        ]
        origins, destinations = (end.stops for end in self._ends)
        self._query = JourneyQuery(
            origins, destinations, self._moment, self._trip.arrive_by, self._wheelchair, self._live_data.live
        )

    def _search(self) -> JourneySearch:
        found = self._router.search(self._query, NEAR_HORIZON_S)
        if any(journey.arrival - journey.departure <= SLOW_JOURNEY_S for journey in found.journeys):
            return found
        self._find_access_walks(LONGEST_WALK_M)
        return self._router.search(self._query)

    def _feeds_near_ends(self) -> list[CompiledFeed]:
        if all(covers(feed, self._moment) for feed in self._tables.feeds):
            return self._tables.feeds
        at_ends = [feeds_at(self._tables, end.stops["stop"]) for end in self._ends]
        for feeds in at_ends:
            require_cover(feeds, self._moment)
        return at_ends[0] + at_ends[1]

    def _choose(self, found: JourneySearch) -> tuple[StreetRoute | None, list[Journey]]:
        """Walking alone, if that is offered, and the journeys, best first."""
        query, journeys = self._query, []
        if found.journeys:
            journeys = (
                with_alternatives(self._router, found) if self._trip.alternatives else [best_of(self._router, found)]
            )
        to_beat_s = cost(query, journeys[-1])[0] - query.sign * self._moment if journeys else HORIZON_S
        walk = self._walk_alone(to_beat_s)
        if not walk:
            return None, journeys
        seconds = round(walk.duration_s)
        departure, arrival = sorted([self._moment, self._moment + query.sign * seconds])
        journeys = sorted([*journeys, Journey(departure, arrival, 0, ())], key=lambda journey: cost(query, journey))
        kept = journeys[: MAX_ROUTES if self._trip.alternatives else 1]
        return (walk if any(not journey.rides for journey in kept) else None), kept

    def _walk_alone(self, limit_s: float) -> StreetRoute | None:
        """The route that the mode WALK gives."""
        start, end = (doorstep.point for doorstep in self._doorsteps)
        least_m = start.distance_to(end) - sum(doorstep.gap_m for doorstep in self._doorsteps)
        if least_m > min(LONGEST_WALK_ALONE_M, limit_s * self._walks.pace * _DOWNHILL):
            return None
        found = self._walks.streets.routes(self._on_foot).itineraries
        is_short = found and found[0].paths[0].distance_m <= LONGEST_WALK_ALONE_M and found[0].duration_s <= limit_s
        return found[0] if is_short and not found[0].flags & FERRY else None

    def _ends_without_stops(self) -> NoStopInWalk | None:
        remote = tuple(place.label for place, end in zip(self._places, self._ends, strict=True) if not len(end.stops))
        return NoStopInWalk(remote, LONGEST_WALK_M) if remote else None

    def _no_route(self, nearby: list[CompiledFeed]) -> Plan:
        if remote := self._ends_without_stops():
            raise NotCovered(AddTimetable(remote))
        if lapsed := [feed for feed in self._tables.feeds if not covers(feed, self._moment)]:
            raise uncovered(lapsed, self._moment)
        return Plan((), [NoJourney(HORIZON_S // 3600, self._trip.arrive_by, self._wheelchair, dates_of(nearby))])
