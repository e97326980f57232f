"""Plans a trip by road, on a region's graph or on a server alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from thataway.core.notices import Notice
from thataway.core.place import Credit
from thataway.routes.streets import notices
from thataway.routes.streets.interface import Findings, StreetRoute, Streets
from thataway.routes.streets.network.layout import FERRY, HIGHWAY, MOUNTAIN, PRIVATE, TOLL
from thataway.routes.streets.stop_order import quickest_order
from thataway.routes.trip import Leg, Mode, Modifiers, Plan, Route, Trip

_WARNINGS = {FERRY: notices.TakesFerry(), PRIVATE: notices.UsesPrivateWay(), MOUNTAIN: notices.UsesMountainPath()}


def plan_streets(trip: Trip, streets: Streets, find: Callable[[Trip], Findings] | None = None) -> Plan:
    """`find` takes the place of the engine's own search, as live traffic does."""
    stop_order: list[int] = []
    if trip.optimize_order and len(trip.waypoints) > 2:
        order = quickest_order(streets.matrix(trip, trip.waypoints, trip.waypoints).durations_s)
        stop_order = [index - 1 for index in order[1:-1]]
        trip = replace(trip, waypoints=[trip.waypoints[index] for index in order])
    found = (find or streets.routes)(trip)
    if not found.itineraries:
        return Plan(notices=found.notices)
    routes = [_route(trip, one, stop_order, found.credits) for one in found.itineraries]
    return Plan(routes, [*_caveats(trip, found.itineraries), *found.notices])


def caveats_of(trip: Trip, route: StreetRoute) -> list[Notice]:
    """For a walk that stands in for a journey by public transport, which has its own word on wheelchairs."""
    return list(_caveats(replace(trip, modifiers=Modifiers(), with_steps=False), [route]))


def wheelchair_notices(trip: Trip) -> list[Notice]:
    return [notices.StepFreeOnly()] if trip.modifiers.wheelchair and trip.mode is Mode.WALK else []


def _route(trip: Trip, itinerary: StreetRoute, stop_order: Sequence[int], credits: Sequence[Credit]) -> Route:
    legs = [
        Leg(
            start,
            end,
            path.distance_m,
            path.duration_s,
            path.steps(trip.language, end.point) if trip.with_steps else (),
            path.climb() if trip.with_steps else None,
        )
        for (start, end), path in zip(pairwise(trip.waypoints), itinerary.paths, strict=True)
    ]
    return Route(legs, *itinerary.period(trip), itinerary.line if trip.with_shape else (), stop_order, credits)


def _caveats(trip: Trip, itineraries: Sequence[StreetRoute]) -> Iterator[Notice]:
    wishes, best = trip.modifiers, itineraries[0]
    for index, snap in enumerate(best.snaps):
        if snap.is_far:
            verb = "starts" if index == 0 else "ends" if index == len(best.snaps) - 1 else "stops"
            yield notices.RouteGap(trip.mode, snap.place, snap.gap_m, verb, "the nearest" if snap.is_nearest else "a")
    if wishes.avoid_tolls or wishes.avoid_highways or wishes.avoid_ferries:
        yield from _not_avoided(trip, itineraries)
    yield from wheelchair_notices(trip)
    if flags := best.flags:
        yield from [warning for flag, warning in _WARNINGS.items() if flags & flag]
    if trip.alternatives and len(trip.waypoints) > 2:
        yield notices.NoAlternativesWithStops()
    if trip.with_steps and not best.has_language:
        yield notices.DirectionsInEnglish(trip.language)


def _not_avoided(trip: Trip, itineraries: Sequence[StreetRoute]) -> Iterator[Notice]:
    wishes = trip.modifiers
    for flag, is_avoided, what in (
        (TOLL, wishes.avoid_tolls and trip.mode is Mode.DRIVE, "a toll road"),
        (HIGHWAY, wishes.avoid_highways and trip.mode is Mode.DRIVE, "a highway"),
        (FERRY, wishes.avoid_ferries, "a ferry"),
    ):
        if is_avoided and any(one.flags & flag for one in itineraries):
            yield notices.NotAvoided("The route" if itineraries[0].flags & flag else "An alternative route", what)
