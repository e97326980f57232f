"""Plans one trip: the walks at both ends, the journeys between, and their notices."""

import math

import numpy as np

from thataway.core.errors import NotCovered, NotFound
from thataway.core.place import Place
from thataway.routes.arrays import NONE, Array, records
from thataway.routes.transit.choice import best_of, cost, with_alternatives
from thataway.routes.transit.days import HORIZON_S, covers
from thataway.routes.transit.footways import MAX_END_GAP_M, pace
from thataway.routes.transit.itinerary import Door, Itinerary, WalkSteps
from thataway.routes.transit.layout import CompiledFeed
from thataway.routes.transit.notices import (
    AddTimetable,
    FarFromFootways,
    KerbsUnknown,
    NoJourney,
    NoStopInWalk,
    TransferEstimated,
    ferry_notices,
    timing_notices,
)
from thataway.routes.transit.preferences import LONGEST_WALK_ALONE_M, LONGEST_WALK_M, MAX_ROUTES, USUAL_WALK_M
from thataway.routes.transit.raptor import ACCESS_WALK
from thataway.routes.transit.realtime import LiveData
from thataway.routes.transit.rides import ride_notices
from thataway.routes.transit.router import NEAR_HORIZON_S, Journey, JourneyQuery, JourneySearch, Router
from thataway.routes.transit.validity import dates_of, feeds_at, lapse_notices, require_cover, uncovered
from thataway.routes.trip import Plan, Trip

SLOW_JOURNEY_S = 2 * 3600


class DoorToDoor:
    def __init__(self, router: Router, trip: Trip, live_data: LiveData) -> None:
        self._router, self._tables, self._trip, self._live_data = router, router.tables, trip, live_data
        self._wheelchair = trip.modifiers.wheelchair
        self._moment = (math.floor if trip.arrive_by else math.ceil)(trip.time.timestamp())
        self._footways = router.footways(wheelchair=self._wheelchair)
        self._places = trip.waypoints[0], trip.waypoints[-1]
        self._anchors = [self._anchor(place) for place in self._places]
        self._find_access_walks(USUAL_WALK_M)

    def plan(self, walk_steps: WalkSteps) -> Plan:
        found = self._search()
        nearby = self._feeds_near_ends()
        walk_m, journeys = self._choose(found)
        if not journeys:
            return self._no_route(nearby)
        offered = [
            Itinerary(self._tables, self._trip, self._doors, self._footways, self._live_data, journey, walk_m or 0)
            for journey in journeys
        ]
        # A journey with more walking than the walk alone is no alternative to it.
        offered = [one for one in offered if walk_m is None or not one.rides or one.walked_m < walk_m]
        routes = [itinerary.route(walk_steps) for itinerary in offered]
        notices = timing_notices(self._trip, routes, rides=bool(offered[0].rides)) + ferry_notices(self._trip)
        rides = [ride for itinerary in offered for ride in itinerary.rides]
        notices += ride_notices(rides, self._trip.language, live=self._trip.live, wheelchair=self._wheelchair)
        if self._wheelchair:
            notices.append(KerbsUnknown())
        for stop in dict.fromkeys(stop for itinerary in offered for stop in itinerary.guessed_walks()):
            notices.append(TransferEstimated(stop))
        if remote := self._ends_without_stops():
            notices.append(remote)
        return Plan(routes, notices + lapse_notices(nearby, self._moment))

    def _anchor(self, place: Place) -> Array:
        for point in (*place.entrances, place.point):
            if (anchor := self._footways.anchor(point)) is not None:
                return anchor
        raise NotFound(FarFromFootways(place.label, MAX_END_GAP_M, self._wheelchair))

    def _find_access_walks(self, limit_m: int) -> None:
        self._doors = []
        for place, anchor in zip(self._places, self._anchors, strict=True):
            near = self._footways.stops_near(anchor, limit_m)
            near = near[near["street_m"] != NONE]
            seconds = np.ceil(near["street_m"] / pace(self._wheelchair))
            stops = records(ACCESS_WALK, len(near), stop=near["stop"], seconds=seconds, metres=near["street_m"])
            self._doors.append(Door(place.name or place.label, anchor, stops))
        origins, destinations = (door.stops for door in self._doors)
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
        at_ends = [feeds_at(self._tables, door.stops["stop"]) for door in self._doors]
        for feeds in at_ends:
            require_cover(feeds, self._moment)
        return at_ends[0] + at_ends[1]

    def _choose(self, found: JourneySearch) -> tuple[int | None, list[Journey]]:
        """The length of walking alone, if that is offered, and the journeys, best first."""
        query, journeys = self._query, []
        if found.journeys:
            journeys = (
                with_alternatives(self._router, found) if self._trip.alternatives else [best_of(self._router, found)]
            )
        to_beat_s = cost(query, journeys[-1])[0] - query.sign * self._moment if journeys else HORIZON_S
        limit_m = min(LONGEST_WALK_ALONE_M, math.ceil(to_beat_s * pace(self._wheelchair)))
        path = self._footways.path(self._anchors[0], self._anchors[1], limit_m, with_points=False)
        if not path:
            return None, journeys
        seconds = math.ceil(path.metres / pace(self._wheelchair))
        departure, arrival = sorted([self._moment, self._moment + query.sign * seconds])
        journeys = sorted([*journeys, Journey(departure, arrival, 0, ())], key=lambda journey: cost(query, journey))
        kept = journeys[: MAX_ROUTES if self._trip.alternatives else 1]
        return (path.metres if any(not journey.rides for journey in kept) else None), kept

    def _ends_without_stops(self) -> NoStopInWalk | None:
        remote = tuple(place.label for place, end in zip(self._places, self._doors, strict=True) if not len(end.stops))
        return NoStopInWalk(remote, LONGEST_WALK_M) if remote else None

    def _no_route(self, nearby: list[CompiledFeed]) -> Plan:
        if remote := self._ends_without_stops():
            raise NotCovered(AddTimetable(remote))
        if lapsed := [feed for feed in self._tables.feeds if not covers(feed, self._moment)]:
            raise uncovered(lapsed, self._moment)
        return Plan((), [NoJourney(HORIZON_S // 3600, self._trip.arrive_by, self._wheelchair, dates_of(nearby))])
