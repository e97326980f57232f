"""Finds a reachable area, and the places that are truly in reach."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched

import shapely

from thataway.core.place import OPENSTREETMAP, Place
from thataway.places.describe.summary import SummaryEntry
from thataway.places.query import Query
from thataway.routes.analysis.reach import Reach
from thataway.routes.analysis.table import MatrixBuilder, MatrixCell
from thataway.routes.trip import Trip
from thataway.services.candidate_sampling import CandidateSample, sample_candidates
from thataway.services.context import Context
from thataway.services.locating import locate, waypoint_notices
from thataway.tools.common.drawing import Drawing, Marker
from thataway.tools.common.place_view import DEFAULT_PAGE_SIZE, PlaceView, markers_of
from thataway.tools.common.wire import Attribution, duration_text
from thataway.tools.compute_reachable_area.notices import AreaMeetsMapEdge, NothingInReach
from thataway.tools.compute_reachable_area.schema import (
    ComputeReachableAreaRequest,
    ComputeReachableAreaResponse,
    GeoJsonOutline,
    ReachableArea,
    ReachedPlace,
)

MAX_CORNERS = 40

_DECIMALS = 4
_MEASURED_AT_ONCE, _MOST_MEASURED = 40, 80


def reachable_area(request: ComputeReachableAreaRequest, context: Context) -> ComputeReachableAreaResponse:
    services, language = context.services, request.language_code
    found = locate(request.origin, context, language=language)
    origin = found.place
    trip = Trip([origin], request.mode, services.clock.now(), modifiers=request.route_modifiers.modifiers)
    streets = services.planner.streets_for(trip)
    tables = MatrixBuilder(streets, trip)
    reach = Reach(streets, trip, request.minutes)
    tables.note(reach.snap)
    sources = [OPENSTREETMAP, origin.credit.name, *(credit.name for credit in streets.credits(trip.mode))]
    response = ComputeReachableAreaResponse(
        returned_location=origin.label,
        area=_area(reach),
        attribution=Attribution.crediting(f"Reachable from {origin.name or origin.label}", sources, origin.credit.url),
        notices=context.sentences(
            [
                *waypoint_notices([request.origin], [found]),
                *[AreaMeetsMapEdge()] * reach.meets_the_edge(services.planner.coverage_of(streets, origin)),
            ]
        ),
    )
    places = _add_places(response, request, reach, tables, context) if request.text_query else []
    response.notices = list(dict.fromkeys([*response.notices, *context.sentences(tables.caveats([origin, *places]))]))
    if context.wants_drawing:
        pins = [Marker.of(origin, "A"), *markers_of(places, context, language)]
        response.drawing = Drawing(pins, areas=reach.rings())
    return response


def _area(reach: Reach) -> ReachableArea:
    return ReachableArea(
        square_kilometers=float(f"{reach.square_metres / 1e6:.3g}"),
        furthest_meters={side: int(round(metres, -1)) for side, metres in reach.furthest_m().items()},
        outline=GeoJsonOutline(
            type="MultiPolygon",
            coordinates=[
                [[[round(lng, _DECIMALS), round(lat, _DECIMALS)] for lat, lng in ring]]
                for ring in reach.outlines(MAX_CORNERS)
            ],
        ),
    )


def _add_places(
    response: ComputeReachableAreaResponse,
    request: ComputeReachableAreaRequest,
    reach: Reach,
    tables: MatrixBuilder,
    context: Context,
) -> list[Place]:
    finder, language, extended = context.services.finder, request.language_code, request.include_extended_details
    query = Query(request.text_query or "", language=language, limit=_MOST_MEASURED)
    origin = shapely.Point(reach.snap.place.point[::-1])
    found = sample_candidates(finder, query, reach.search_shape(), [origin], tables.trip.time)
    reached = _quickest(found, tables, 60 * request.minutes, request.page_size or DEFAULT_PAGE_SIZE)
    response.results = [
        ReachedPlace(
            place=PlaceView.of(place, context, language, extended=extended),
            duration=duration_text(cell.duration_s),
            distance_meters=round(cell.distance_m),
        )
        for place, cell in reached
    ]
    places = [place for place, _ in reached]
    response.summary = finder.describe(
        replace(found.answer, entries=list(map(SummaryEntry, places))), language, extended=extended
    )
    response.notices += context.sentences(found.answer.notices if places else [NothingInReach(query.text)])
    return places


def _quickest(
    found: CandidateSample, tables: MatrixBuilder, limit_s: float, count: int
) -> Sequence[tuple[Place, MatrixCell]]:
    """Those that are known to fit the query come first, and those far from a road last."""
    (origin,) = tables.trip.waypoints
    waiting = sorted(
        found.places, key=lambda place: (place.id in found.doubtful, origin.point.distance_to(place.point))
    )
    reached: list[tuple[Place, MatrixCell]] = []
    for batch in batched(waiting, _MEASURED_AT_ONCE):
        (row,) = tables.between([origin], batch)
        reached += [
            (place, cell) for place, cell in zip(batch, row, strict=True) if cell and cell.duration_s <= limit_s
        ]
        if len(reached) >= 2 * count:
            break
    return sorted(reached, key=lambda one: (one[0].id in found.doubtful or tables.is_far(one[0]), one[1]))[:count]
