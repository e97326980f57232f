"""next_departures: what leaves next from a stop, or from the stops at a place."""

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.urls import is_url
from thataway.routes.transit.board import BoardQuery, Departure
from thataway.services.context import Context
from thataway.services.departures import stop_named, timetables_at
from thataway.services.locating import locate, match_notices
from thataway.tools.common.drawing import Drawing, Marker
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import (
    Attribution,
    duration_text,
)
from thataway.tools.next_departures.schema import DepartureView, NextDeparturesRequest, NextDeparturesResponse

YEARS = range(1970, 2200)


class YearOutOfRange(Notice):
    first: int
    last: int
    for_model = "departureTime must lie between the years {first} and {last}."
    for_person = "The time must lie between the years {first} and {last}."


def next_departures(request: NextDeparturesRequest, context: Context) -> NextDeparturesResponse:
    time, language = request.departure_time or context.services.clock.now(), request.language_code or ""
    if time.year not in YEARS:
        raise InvalidArgument(YearOutOfRange(YEARS[0], YEARS[-1]))
    location = request.location
    found = stop_named(location.address, context, language) or locate(location, context, language=language)
    place = found.place
    timetables = timetables_at(place, context)
    board = timetables.departures(BoardQuery(place, time, request.max_results, request.line or "", language or "en"))
    credits = [*board.credits, place.credit]
    stops = [departure.ride.board.point for departure in board.departures]
    return NextDeparturesResponse(
        returned_location=place.label,
        departures=[_view(departure) for departure in board.departures],
        alerts=list(dict.fromkeys(alert for departure in board.departures for alert in departure.ride.alerts)),
        attribution=Attribution.crediting(
            f"Departures at {place.name or place.label}",
            (credit.name for credit in credits),
            next(credit.url for credit in credits if is_url(credit.url)),
        ),
        notices=context.sentences([*match_notices([location], [found]), *board.notices]),
        drawing=Drawing([Marker.of(place)], stops=stops) if context.wants_drawing else None,
    )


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
    has_map=True,
)
