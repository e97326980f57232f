"""Asks a server for the routes of a trip."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from thataway.core.errors import InvalidArgument, Unavailable
from thataway.core.geo import Point
from thataway.routes.streets.approaches import Approach, approaches
from thataway.routes.streets.interface import MAX_ALTERNATIVES, Snap, StreetRoute
from thataway.routes.streets.remote.answers import ValhallaRoutes, ValhallaTrip
from thataway.routes.streets.remote.client import (
    Json,
    NoPath,
    NoRoad,
    ValhallaClient,
    costing,
    date_time,
    location,
    narrative,
    primary_language,
)
from thataway.routes.streets.remote.legs import RemoteLeg
from thataway.routes.streets.remote.snapping import RemoteAnchor, locate, required, serves
from thataway.routes.trip import Trip

MAX_LOCATIONS = 10
"""As many as the public server takes at once."""

_SLACK_M = 200
"""Where the nearest road leads nowhere, any road this near may be used."""


def itineraries(client: ValhallaClient, trip: Trip) -> list[StreetRoute]:
    """Best first. A trip with many stops is sent in parts, each at its own time."""
    if len(trip.waypoints) <= MAX_LOCATIONS:
        return _whole(client, trip)
    order = -1 if trip.arrive_by else 1
    parts, time = [], trip.time
    for first in range(0, len(trip.waypoints) - 1, MAX_LOCATIONS - 1)[::order]:
        part = replace(trip, waypoints=trip.waypoints[first : first + MAX_LOCATIONS], time=time, alternatives=False)
        if not (found := _whole(client, part)):
            return []
        parts.append(found[0])
        time = found[0].period(part)[not trip.arrive_by]
    parts = parts[::order]
    snaps = [parts[0].snaps[0], *(snap for one in parts for snap in one.snaps[1:])]
    return [StreetRoute(snaps, [path for one in parts for path in one.paths], parts[0].has_language)]


def _whole(client: ValhallaClient, trip: Trip) -> list[StreetRoute]:
    for chosen, slack_m in _attempts(trip):
        try:
            try:
                answers = _ask(client, trip, chosen, slack_m)
            except NoRoad:
                chosen = [anchor.approach for anchor in required(locate(client, trip, trip.waypoints))]
                answers = _ask(client, trip, chosen, slack_m)
        except NoPath:
            continue
        found = [_itinerary(client, trip, answer, chosen, is_nearest=not slack_m) for answer in answers]
        return [
            one
            for one in found
            if all(serves(client, trip.mode, anchor) for anchor in map(RemoteAnchor, chosen, one.snaps))
        ]
    return []


def _attempts(trip: Trip) -> Iterator[tuple[list[Approach], int]]:
    """The best approaches, then the roads around them, then the last resorts."""
    choices = [list(approaches(place, trip.mode)) for place in trip.waypoints]
    best, last = ([own[index] for own in choices] for index in (0, -1))
    yield best, 0
    yield best, _SLACK_M
    if last != best:
        yield last, _SLACK_M


def _ask(client: ValhallaClient, trip: Trip, chosen: Sequence[Approach], slack_m: int) -> list[ValhallaTrip]:
    slack = {"radius": slack_m} if slack_m else {}
    request: Json = {"locations": [location(one) | slack for one in chosen]}
    request |= costing(trip.mode, trip.modifiers) | narrative(trip)
    others: list[ValhallaTrip] = []
    if trip.alternatives and len(chosen) == 2:
        # Only the search from both ends gives alternatives, and its clock stands still.
        with suppress(NoPath):
            answer = client.ask(
                "route", request | date_time(trip, running=False) | {"alternates": MAX_ALTERNATIVES}, ValhallaRoutes
            )
            others = [one.trip for one in (answer, *answer.alternates) if not one.trip.summary.has_time_restrictions]
            if others and others[0] is answer.trip:
                return others
    best = client.ask("route", request | date_time(trip, running=True), ValhallaRoutes).trip
    return [best, *(one for one in others if one.legs[0].shape != best.legs[0].shape)]


def _itinerary(
    client: ValhallaClient, trip: Trip, answer: ValhallaTrip, chosen: Sequence[Approach], *, is_nearest: bool
) -> StreetRoute:
    try:
        legs = [RemoteLeg(leg, answer.units, trip.mode) for leg in answer.legs]
        points = [Point(*corner.tolist()) for corner in (legs[0].line[0], *(leg.line[-1] for leg in legs))]
        calls = list(zip(trip.waypoints, chosen, points, strict=True))
    except (InvalidArgument, ValueError):
        raise Unavailable(client.not_valhalla) from None
    snaps = [Snap(place, point, approach.point.distance_to(point), is_nearest) for place, approach, point in calls]
    return StreetRoute(snaps, legs, primary_language(answer.language) == primary_language(trip.language))
