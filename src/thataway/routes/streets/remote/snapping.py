"""Snaps places to a server's roads, and checks the roads that it chooses."""

from collections.abc import Sequence
from typing import NamedTuple

from thataway.core.errors import NotFound, Unavailable
from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.streets.approaches import PASSED_OVER_M, Approach, approaches
from thataway.routes.streets.interface import CHECKED_GAP_M, Snap
from thataway.routes.streets.notices import OutOfReach
from thataway.routes.streets.remote.answers import ValhallaLocations, ValhallaRoutes
from thataway.routes.streets.remote.client import Json, NoPath, ValhallaClient, costing, location
from thataway.routes.trip import Mode, Modifiers, Trip

_ANY_FRAGMENT = {"minimum_reachability": 0}
"""Lets a location lie on a road that leads almost nowhere."""
_FEW_PACES_M = 40
_SLACK_M = 10
"""Valhalla's distances differ a little from ours, and it moves a point to a junction close by."""


class RemoteAnchor(NamedTuple):
    approach: Approach
    snap: Snap

    def location(self) -> Json:
        """Its cut-off keeps Valhalla from a road that was not checked."""
        return location(self.approach, self.snap.gap_m + _SLACK_M)


def locate(client: ValhallaClient, trip: Trip, places: Sequence[Place]) -> list[RemoteAnchor | Notice]:
    """For each place its best anchor, or why it has none."""
    choices = [list(approaches(place, trip.mode)) for place in places]
    found: list[RemoteAnchor | Notice] = [OutOfReach(trip.mode, place) for place in places]
    for tried in (slice(1), slice(1, None)):
        asked = [
            (index, one) for index, own in enumerate(choices) if isinstance(found[index], Notice) for one in own[tried]
        ]
        points = _road_points(client, [location(one) for _, one in asked], costing(trip.mode, trip.modifiers))
        for (index, approach), offered in zip(asked, points, strict=True):
            for point in sorted(offered, key=approach.point.distance_to):
                anchor = RemoteAnchor(approach, Snap(places[index], point, approach.point.distance_to(point)))
                is_farther = isinstance(best := found[index], RemoteAnchor) and best.approach is approach
                if (
                    (is_farther or isinstance(best, Notice))
                    and _is_in_reach(anchor)
                    and serves(client, trip.mode, anchor)
                ):
                    found[index] = anchor
    return found


def serves(client: ValhallaClient, mode: Mode, anchor: RemoteAnchor) -> bool:
    """False for a road somewhere else: Valhalla passes over a small island's roads for a larger one's."""
    approach, snap = anchor
    if not _is_in_reach(anchor):  # A server need not heed the limit that it was given.
        raise NotFound(OutOfReach(mode, snap.place))
    if snap.gap_m <= PASSED_OVER_M:
        return True
    nearer = location(approach, snap.gap_m - PASSED_OVER_M) | _ANY_FRAGMENT
    return not _road_points(client, [nearer], costing(mode, Modifiers()))[0] or _is_walkable(client, anchor)


def _is_in_reach(anchor: RemoteAnchor) -> bool:
    return anchor.snap.gap_m <= anchor.approach.reach_m + CHECKED_GAP_M


def _road_points(client: ValhallaClient, locations: Sequence[Json], options: Json) -> list[set[Point]]:
    located = client.ask("locate", {"locations": locations, **options}, ValhallaLocations).root if locations else []
    if len(located) != len(locations):
        raise Unavailable(client.not_valhalla)
    return [{Point(edge.correlated_lat, edge.correlated_lon) for edge in one.edges or ()} for one in located]


def _is_walkable(client: ValhallaClient, anchor: RemoteAnchor) -> bool:
    """Whether a way that starts nearer to the place than to its snap leads there on foot."""
    approach, snap = anchor
    start = location(approach._replace(barred=0), snap.gap_m / 2) | _ANY_FRAGMENT | {"radius": _FEW_PACES_M}
    request = {"locations": [start, {"lat": snap.point.lat, "lon": snap.point.lng}], "directions_type": "none"}
    try:
        walk = client.ask("route", request | costing(Mode.WALK, Modifiers(avoid_ferries=True)), ValhallaRoutes)
    except NoPath:
        return False
    return not walk.trip.summary.has_ferry


def required(results: Sequence[RemoteAnchor | Notice]) -> list[RemoteAnchor]:
    """Raises the first of them that is a notice."""
    found = []
    for result in results:
        if isinstance(result, Notice):
            raise NotFound(result)
        found.append(result)
    return found
