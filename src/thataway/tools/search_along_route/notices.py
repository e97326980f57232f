"""What search_along_route says about its route and its results."""

from collections.abc import Sequence

from thataway.core.notices import Notice
from thataway.core.place import Place


class RouteChanged(Notice):
    for_model = (
        "The map or the traffic has changed since the retrievalToken was given, so this is not quite that route."
    )
    for_person = "The map or the traffic has changed since the route was planned, so this is not quite that route."


class PolylineTooShort(Notice):
    for_model = "encodedPolyline must hold at least two points."


class NoRouteToSearch(Notice):
    mode: str
    start: Place
    end: Place
    reasons: Sequence[Notice]
    for_model = "There is no {mode} route from {start.label} to {end.label} to search along. {reasons}"
    for_person = "There is no route from {start.label} to {end.label} to search along. {reasons}"


class NothingAlongRoute(Notice):
    text: str
    width_km: float
    for_model = (
        'Nothing that matches "{text}" is recorded within {width_km:g} km of the route.'
        " It may exist and not be on the map."
    )


class NoStopReachable(Notice):
    text: str
    width_km: float
    mode: str
    for_model = (
        'Places that match "{text}" lie within {width_km:g} km of the route, but none can be reached from it by {mode}.'
    )
    for_person = 'Places that match "{text}" lie within {width_km:g} km of the route, but none can be reached from it.'
