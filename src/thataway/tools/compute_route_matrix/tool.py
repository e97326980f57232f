"""compute_route_matrix: travel times and distances from many places to many."""

from collections.abc import Sequence

from thataway.core.imports import import_lock
from thataway.core.place import OPENSTREETMAP_COPYRIGHT, Place, sources_of
from thataway.routes.trip import Trip
from thataway.services.context import Context
from thataway.services.locating import locate_together, waypoint_notices
from thataway.tools.common.drawing import Drawing, Marker
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import Attribution
from thataway.tools.compute_route_matrix.schema import ComputeRouteMatrixRequest, ComputeRouteMatrixResponse, Row

_DESCRIPTION = """\
Travel times and distances from each of up to 25 origins to each of up to 25 destinations, by car, foot or bicycle, \
leaving now in usual daytime traffic, with no wait for ferries. Use it to find the nearest of several \
places, or to compare many trips; for one trip, or the best order of stops, use compute_routes.
Each place is exactly one of address, latLng or placeId. Names are resolved here, so do not search first.
rows[i] is from origins[i], and its entry j is to destinations[j]; null means that there is no route. `origins` and \
`destinations` show which places were used: check them. Pass on any `notices`, and credit `attribution`."""


def compute_route_matrix(request: ComputeRouteMatrixRequest, context: Context) -> ComputeRouteMatrixResponse:
    with import_lock():
        from thataway.routes.analysis.table import MatrixBuilder, rounded

    locations = [*request.origins, *request.destinations]
    bias = request.location_bias.point if request.location_bias else None
    found = locate_together(locations, context, bias=bias, language=request.language_code)
    places = [resolution.place for resolution in found]
    origins = places[: len(request.origins)]
    destinations = places[len(origins) :] or origins
    trip = Trip(places, request.mode, context.services.clock.now(), modifiers=request.route_modifiers.modifiers)
    streets = context.services.planner.streets_for(trip)
    tables = MatrixBuilder(streets, trip)
    matrix = tables.matrix(origins, destinations)
    sources = [*sources_of(places), *(credit.name for credit in streets.credits(trip.mode))]
    return ComputeRouteMatrixResponse(
        origins=[place.label for place in origins],
        destinations=[place.label for place in destinations],
        rows=[
            Row(duration_seconds=durations, distance_meters=distances)
            for durations, distances in zip(rounded(matrix.durations_s), rounded(matrix.distances_m), strict=True)
        ],
        attribution=Attribution.crediting("Travel times", sources, OPENSTREETMAP_COPYRIGHT),
        notices=context.sentences([*waypoint_notices(locations, found), *tables.notices, *tables.caveats(places)]),
        drawing=_drawing(origins, places[len(origins) :]) if context.wants_drawing else None,
    )


def _drawing(origins: Sequence[Place], destinations: Sequence[Place]) -> Drawing:
    """Origins are lettered and destinations numbered."""
    lettered = [Marker.of(place, chr(ord("A") + index)) for index, place in enumerate(origins)]
    return Drawing(lettered + [Marker.of(one, str(number)) for number, one in enumerate(destinations, 1)])


TOOL = Tool(
    name="compute_route_matrix",
    title="Compute a route matrix",
    description=_DESCRIPTION,
    request=ComputeRouteMatrixRequest,
    response=ComputeRouteMatrixResponse,
    run=compute_route_matrix,
    rest_method="computeRouteMatrix",
    listed_by_default=False,
    has_map=True,
)
