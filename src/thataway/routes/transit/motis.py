"""Public transport outside installed regions, from a MOTIS server."""

import math
import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

import httpx2

from thataway.core.errors import InvalidArgument, NotCovered, Unavailable
from thataway.core.geo import Box
from thataway.core.http import Reply
from thataway.core.languages import base_language
from thataway.core.place import Credit, Place
from thataway.core.remote import PublicInstance, Remote
from thataway.routes.transit import notices
from thataway.routes.transit.motis_answer import MotisItinerary, MotisPlan
from thataway.routes.transit.preferences import MAX_ROUTES, USUAL_WALK_M, rank
from thataway.routes.trip import Plan, Trip

_SOURCES = Credit("Transitous", "https://transitous.org/sources/")
TRANSITOUS = PublicInstance(
    "Transitous",
    "https://api.transitous.org",
    "It is for open-source, non-commercial use, wants a contact in each request (set --contact), and asks to be told "
    f"before it is sent many: https://transitous.org/api/. Its data comes from {_SOURCES.url}",
    needs_contact=True,
)
KEEP_LIVE_S = 30
KEEP_PLANNED_S = 3600
KEEP_STOPS_S = 86_400
MAX_WALK_S = 30 * 60

_PATHS = {"plan": ("/api/v6/plan", "/api/v5/plan"), "stops": ("/api/v6/map/stops", "/api/v1/map/stops")}
"""Since MOTIS 2.9, and since 2.5."""
_WINDOW = re.compile(rb"outside of loaded timetable window \[(\d{4}-\d\d-\d\d)[^,]{0,20}, (\d{4}-\d\d-\d\d)")


class Motis:
    def __init__(self, remote: Remote) -> None:
        self._remote, self._name = remote, remote.service.name
        self._older = False

    def plan(self, trip: Trip) -> Plan:
        reply = self._ask("plan", _parameters(trip), KEEP_LIVE_S if trip.live else KEEP_PLANNED_S)
        try:
            self._check_dates(reply)
            offered = _best_first(MotisPlan.model_validate_json(reply.checked().body), trip)
            routes = [itinerary.route(trip, [_SOURCES] if self._remote.public else []) for itinerary in offered]
        except (ValueError, OverflowError, InvalidArgument):
            raise Unavailable(notices.NotAMotisPlan(self._name)) from None
        if not routes:
            self._require_stops(trip)
            return Plan((), [notices.MotisNoJourney(self._name)])
        rides = [leg for itinerary in offered for leg in itinerary.rides]
        lines: dict[type[notices.LineNotice], list[str]] = {
            notices.NoLiveTimes: [leg.line for leg in rides if trip.live and not leg.real_time],
            notices.MustBeBooked: [leg.line for leg in rides if leg.reservation == "COMPULSORY"],
            notices.WheelchairAccessUnknown: [
                leg.line for leg in rides if trip.modifiers.wheelchair and leg.wheelchair_accessible != "ACCESSIBLE"
            ],
            notices.CalendarLooped: [leg.line for leg in rides if leg.looped_calendar_since],
        }
        timing = notices.timing_notices(trip, routes, rides=bool(offered[0].rides))
        return Plan(routes, timing + notices.ferry_notices(trip) + notices.line_notices(lines))

    def _ask(self, what: str, parameters: dict[str, Any], keep_s: float) -> Reply:
        older = self._older
        reply = self._remote.ask(_PATHS[what][older], params=parameters, keep_s=keep_s)
        if reply.status == httpx2.codes.NOT_FOUND:
            reply = self._remote.ask(_PATHS[what][not older], params=parameters, keep_s=keep_s)
            if reply.status != httpx2.codes.NOT_FOUND:
                self._older = not older
        return reply

    def _check_dates(self, reply: Reply) -> None:
        if reply.status != httpx2.codes.OK and (window := _WINDOW.search(reply.body)):
            first, end = (date.fromisoformat(day.decode()) for day in window.groups())
            raise NotCovered(notices.MotisDateNotCovered(self._name, first, end - timedelta(days=1)))

    def _require_stops(self, trip: Trip) -> None:
        """MOTIS finds nothing both where there is no way and where it has no timetable."""
        for place in (trip.waypoints[0], trip.waypoints[-1]):
            if self._has_no_stops(place):
                raise NotCovered(notices.MotisNoStops(self._name, place.label))

    def _has_no_stops(self, place: Place) -> bool:
        box = Box.around(place.point, USUAL_WALK_M)
        corners = {"min": f"{box.south:.4f},{box.west:.4f}", "max": f"{box.north:.4f},{box.east:.4f}"}
        try:
            reply = self._ask("stops", corners, KEEP_STOPS_S)
        except Unavailable:  # Also how some versions refuse to list too many stops.
            return False
        return reply.status == httpx2.codes.OK and reply.json() == []


def _parameters(trip: Trip) -> dict[str, Any]:
    # MOTIS counts in minutes.
    minute = (math.floor if trip.arrive_by else math.ceil)(trip.time.timestamp() / 60)
    parameters = {
        "fromPlace": _position(trip.waypoints[0]),
        "toPlace": _position(trip.waypoints[-1]),
        "time": f"{datetime.fromtimestamp(minute * 60, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "arriveBy": trip.arrive_by,
        "numItineraries": MAX_ROUTES if trip.alternatives else 1,
        "maxPreTransitTime": MAX_WALK_S,
        "maxPostTransitTime": MAX_WALK_S,
        "joinInterlinedLegs": False,
        "realtimeMode": "REALTIME" if trip.live else "OFF",
        "language": base_language(trip.language),
    }
    on_wheels = {"pedestrianProfile": "WHEELCHAIR", "useRoutedTransfers": True}
    return parameters | on_wheels if trip.modifiers.wheelchair else parameters


def _position(place: Place) -> str:
    return str(next(iter(place.entrances), place.point))


def _best_first(plan: MotisPlan, trip: Trip) -> list[MotisItinerary]:
    def order(itinerary: MotisItinerary) -> tuple[int, ...]:
        (departure, arrival), rides = (
            itinerary.span,
            sum(not leg.interline_with_previous_leg for leg in itinerary.rides),
        )
        return *rank(departure, arrival, rides, arrive_by=trip.arrive_by), arrival - departure

    possible = [itinerary for itinerary in plan.itineraries + plan.direct if itinerary.is_possible]
    return sorted(possible, key=order)[: MAX_ROUTES if trip.alternatives else 1]
