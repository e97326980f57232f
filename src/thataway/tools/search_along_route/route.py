"""Finds the route that search_along_route is asked about, whichever way it is given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from thataway.core import polyline
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.analysis.course import Course, follow, legs_of
from thataway.routes.analysis.tokens import read_token
from thataway.routes.trip import Route, Trip
from thataway.services.car_parks import with_car_parks
from thataway.services.context import Context
from thataway.services.locating import locate_together, waypoint_notices
from thataway.tools.search_along_route.notices import NoRouteToSearch, PolylineTooShort, RouteChanged
from thataway.tools.search_along_route.request import RouteEndpoints, SearchAlongRouteRequest

_SAME_LENGTH = 0.01


class SearchedRoute(NamedTuple):
    trip: Trip
    course: Course
    notices: Sequence[Notice] = ()


def searched_route(request: SearchAlongRouteRequest, context: Context) -> SearchedRoute:
    if request.retrieval_token:
        journey = _from_token(request.retrieval_token, request, context)
    elif request.route_endpoints:
        journey = _from_endpoints(request.route_endpoints, request, context)
    else:
        journey = _from_polyline(request.encoded_polyline or "", request, context)
    if not journey.trip.live:
        return journey
    about_traffic = context.services.planner.plan(replace(journey.trip, alternatives=False)).notices
    return journey._replace(notices=[*journey.notices, *about_traffic])


def _from_token(token: str, request: SearchAlongRouteRequest, context: Context) -> SearchedRoute:
    recipe, services = read_token(token), context.services
    places = [with_car_parks(services.finder.lookup(one, request.language_code), services) for one in recipe.waypoints]
    trip = replace(recipe.trip(places, services.clock.now()), with_shape=True)
    routes = _routes(trip, context)
    misfits_m = [abs(sum(leg.distance_m for leg in route.legs) - recipe.distance_m) for route in routes]
    rank = misfits_m.index(min(misfits_m))
    course = _course(trip, routes[rank], context, is_best=rank == 0)
    live = trip.live or request.live
    departure = max(routes[rank].departure, services.clock.now()) if live else routes[rank].departure
    trip = replace(trip, time=departure, arrive_by=False, live=live)
    return SearchedRoute(
        trip, course, [RouteChanged()] if misfits_m[rank] > 1 + _SAME_LENGTH * recipe.distance_m else []
    )


def _from_endpoints(ends: RouteEndpoints, request: SearchAlongRouteRequest, context: Context) -> SearchedRoute:
    locations = [ends.origin, ends.destination]
    found = locate_together(locations, context, language=request.language_code)
    places = [resolution.place for resolution in found]
    trip = Trip(places, request.mode, context.services.clock.now(), live=request.live, with_shape=True)
    course = _course(trip, _routes(trip, context)[0], context, is_best=True)
    return SearchedRoute(trip, course, list(waypoint_notices(locations, found)))


def _from_polyline(text: str, request: SearchAlongRouteRequest, context: Context) -> SearchedRoute:
    points = polyline.decode(text.strip())
    if len(points) < 2:
        raise InvalidArgument(PolylineTooShort())
    start, end = Place.at(points[0]), Place.at(points[-1])
    trip = Trip([start, end], request.mode, context.services.clock.now(), live=request.live)
    streets = context.services.planner.streets_for(trip)
    return SearchedRoute(trip, follow(streets, trip, [(start, end, points)]))


def _routes(trip: Trip, context: Context) -> Sequence[Route]:
    plan = context.services.planner.plan(trip)
    if not plan.routes:
        raise NotFound(NoRouteToSearch(trip.mode, trip.waypoints[0], trip.waypoints[-1], plan.notices))
    return plan.routes


def _course(trip: Trip, route: Route, context: Context, *, is_best: bool) -> Course:
    if is_best and not trip.live:
        return Course(legs_of(route))
    streets = context.services.planner.streets_for(trip)
    return follow(streets, trip, legs_of(route))
