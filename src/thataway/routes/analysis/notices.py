"""What the analysis of routes has to say."""

from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.trip import Mode


class RouteFollowedLoosely(Notice):
    for_model = (
        "The route could not be followed exactly on the map's roads, so detours are measured from a similar one."
    )


class RouteNotFollowed(Notice):
    mode: Mode
    start: Place
    end: Place
    for_model = (
        "The route cannot be followed by {mode}: there is no way from {start.label} to {end.label}. "
        "Send the travelMode that it was made for."
    )
    for_person = "The route cannot be followed by {mode}: there is no way from {start.label} to {end.label}."


class DamagedRouteToken(Notice):
    for_model = (
        "The retrievalToken is damaged, or is not from this server's compute_routes. "
        "Copy it exactly, or send routeEndpoints instead."
    )
    for_person = "The route's token is damaged. Copy it exactly."
