"""What there is to say about a routing server."""

from thataway.core.notices import Notice


class RoutingRefused(Notice):
    server: str
    reason: str
    for_model = (
        "{server} refused this trip: {reason}. Ask for a shorter one or fewer places, "
        "or add the region with `{program} add{home}`."
    )
    for_person = (
        "{server} refused this trip: {reason}. Ask for a shorter one, or add the region with: {program} add{home}"
    )


class NotValhalla(Notice):
    server: str
    for_model = "{server} sent an answer that is not Valhalla's, or is from an old one."


class NoRemoteTraffic(Notice):
    for_model = "No live traffic data covers this trip, which lies outside the installed regions."


class PairsUnchecked(Notice):
    for_model = "Some pairs that have no figures were not checked further: compute_routes may still find a way."
    for_person = "Some pairs that have no figures were not checked further, and may still have a route."


class PlacesNotJoined(Notice):
    for_model = (
        "No road joins some of these places to the others, and the routing server does not say which. "
        "Leave out any that lie overseas."
    )
