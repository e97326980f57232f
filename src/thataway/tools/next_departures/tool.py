"""next_departures: what leaves next from a stop, or from the stops at a place."""

from contextlib import suppress
from dataclasses import replace

from thataway.core.errors import FailedPrecondition, InvalidArgument, NotCovered
from thataway.core.urls import is_url
from thataway.places.query import Resolution
from thataway.routes.transit.board import BoardQuery, Departure
from thataway.services.context import Context
from thataway.services.locating import doubts, locate
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import (
    Attribution,
    duration_text,
)
from thataway.tools.next_departures.schema import DepartureView, NextDeparturesRequest, NextDeparturesResponse

YEARS = range(1970, 2200)


def next_departures(request: NextDeparturesRequest, context: Context) -> NextDeparturesResponse:
    time, language = request.departure_time or context.services.clock.now(), request.language_code or ""
    if time.year not in YEARS:
        raise InvalidArgument(f"departureTime must lie between the years {YEARS[0]} and {YEARS[-1]}.")
    location = request.location
    found = _stop_named(location.address, context, language) or locate(location, context, language=language)
    place, registry = found.place, context.services.registry
    holding = [region for region in registry.regions() if region.coverage.holds(place.point)]
    timetables = next((region.timetables for region in holding if region.timetables), None)
    if not holding:
        raise registry.not_covered([place])
    if not timetables:
        raise NotCovered(
            f"The region {holding[0].name} has no timetables. Add it again with `thataway add … --gtfs FEED`."
        )
    board = timetables.departures(BoardQuery(place, time, request.max_results, request.line or "", language or "en"))
    credits = [*board.credits, place.credit]
    return NextDeparturesResponse(
        returned_location=place.label,
        departures=[_view(departure) for departure in board.departures],
        alerts=list(dict.fromkeys(alert for departure in board.departures for alert in departure.ride.alerts)),
        attribution=Attribution.crediting(
            f"Departures at {place.name or place.label}",
            (credit.name for credit in credits),
            next(credit.url for credit in credits if is_url(credit.url)),
        ),
        notices=[*doubts([location], [found]), *board.notices],
    )


def _stop_named(text: str | None, context: Context, language: str) -> Resolution | None:
    """The one stop with just this name. Timetables name many stops that the map does not."""
    stops = []
    for region in context.services.registry.regions():
        with suppress(FailedPrecondition):  # The region has noted its damage, and the others still serve.
            if text and region.timetables:
                stops += [stop for stop in region.timetables.stops_named(text) if region.coverage.holds(stop.point)]
    if len({stop.point for stop in stops}) != 1:
        return None
    town = context.services.finder.town_near(stops[0].point, language)
    # A stop called "Library" must not pass for the town's library.
    return Resolution(replace(stops[0], address=f"a stop in {town.label}" if town else "a stop"))


def _view(departure: Departure) -> DepartureView:
    ride, call = departure.ride, departure.ride.board
    return DepartureView(
        departure_time=call.time.isoformat(),
        line=ride.line,
        vehicle=ride.vehicle,
        headsign=ride.headsign,
        stop=call.name,
        platform=call.platform,
        distance_meters=round(departure.distance_m),
        delay=None if call.delay_s is None else duration_text(call.delay_s),
        cancelled=departure.cancelled,
        headway=duration_text(ride.headway_s) if ride.headway_s else None,
    )


TOOL = Tool(
    name="next_departures",
    title="Next departures",
    description=(
        "The next buses, trams, trains and ferries from a stop, or from the stops near a place, with live delays and "
        "cancellations where the agency publishes them. Names are resolved directly, so do not search first. To get "
        "from one place to another, use compute_routes instead. Call a departure on time only if it has a delay of "
        "0s. Only installed timetables are known, so other services may run too. Credit the sources in `attribution`."
    ),
    request=NextDeparturesRequest,
    response=NextDeparturesResponse,
    run=next_departures,
    rest_method="nextDepartures",
    listed_by_default=False,
)
