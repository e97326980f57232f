"""compute_routes: distance, time and directions between places."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from string import ascii_uppercase

from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.trip import Plan, Trip
from thataway.services.context import Context
from thataway.services.locating import locate_together, waypoint_notices
from thataway.tools.common.drawing import Drawing, Marker, rides_of
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import time_text
from thataway.tools.compute_routes.notices import DepartureHasPassed
from thataway.tools.compute_routes.request import JUST_NOW, ComputeRoutesRequest
from thataway.tools.compute_routes.response import ComputeRoutesResponse, RouteView

_MARKS = (*ascii_uppercase, "AA")
_DESCRIPTION = """\
Distance and travel time between places, by car, foot, bicycle or public transport. A drive takes usual daytime \
traffic, or that of the time given. Walks and rides allow for hills if attribution names Terrain Tiles.
Each waypoint is exactly one of address, latLng or placeId. Names are resolved here, so do not search first. \
Include any town that the user named; keep an ambiguous name as typed and set locationBias. \
Add only the stops asked for, and ask the user if an end is missing.
"How far is A from B" starts at B. "Leave at" is departureTime; "be there by" is arrivalTime.
Set includeDirections when the user wants to know how to go. Ask for traffic, alternatives and the polyline only when \
needed.
attribution.title shows which places were used: check it, and credit its sources. With no routes, say that there is \
none. State only what the answer holds."""


def compute_routes(request: ComputeRoutesRequest, context: Context) -> ComputeRoutesResponse:
    now = context.services.clock.now()
    time = request.time(now)
    bias = request.location_bias.point if request.location_bias else None
    locations = request.locations
    found = locate_together(locations, context, bias=bias, language=request.language_code)
    trip = request.trip([resolution.place for resolution in found], time, with_shape=context.wants_drawing)
    plan = context.services.planner.plan(trip)
    notices: list[Notice] = [
        *waypoint_notices(locations, found),
        *plan.notices,
        *_lateness(trip, plan, now),
    ]
    return ComputeRoutesResponse(
        routes=[RouteView.of(route, trip, with_polyline=request.include_polyline) for route in plan.routes],
        notices=context.sentences(notices),
        drawing=_drawing(trip, plan) if context.wants_drawing else None,
    )


def _lateness(trip: Trip, plan: Plan, now: datetime) -> Iterator[Notice]:
    if trip.arrive_by and trip.time >= now and plan.routes and plan.routes[0].departure < now - JUST_NOW:
        yield DepartureHasPassed(time_text(plan.routes[0].departure))


def _drawing(trip: Trip, plan: Plan) -> Drawing:
    places: Sequence[Place] = plan.routes[0].waypoints if plan.routes else trip.waypoints
    pins = [Marker.of(place, mark) for mark, place in zip(_MARKS, places, strict=False)]
    return Drawing(pins, [route.shape for route in plan.routes], rides=list(map(rides_of, plan.routes)))


TOOL = Tool(
    name="compute_routes",
    title="Compute routes",
    description=_DESCRIPTION,
    request=ComputeRoutesRequest,
    response=ComputeRoutesResponse,
    run=compute_routes,
    rest_method="computeRoutes",
    has_map=True,
)
