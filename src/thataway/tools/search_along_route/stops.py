"""Finds the stops along a route, and words them."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from thataway.core.notices import Notice
from thataway.places.describe.measures import distance_text
from thataway.places.describe.phrasebook import phrases_in
from thataway.places.describe.summary import SummaryEntry
from thataway.places.query import Query
from thataway.routes.analysis.detours import Detour, in_traffic
from thataway.routes.analysis.stops import CORRIDOR_M, Chooser
from thataway.routes.analysis.table import MatrixBuilder
from thataway.services.candidate_sampling import CandidateSample, sample_candidates
from thataway.services.context import Context
from thataway.tools.common.drawing import Drawing
from thataway.tools.common.place_view import DEFAULT_PAGE_SIZE, PlaceView, markers_of
from thataway.tools.common.wire import duration_text
from thataway.tools.search_along_route.notices import NoStopReachable, NothingAlongRoute
from thataway.tools.search_along_route.request import SearchAlongRouteRequest
from thataway.tools.search_along_route.response import DetourSummary, SearchAlongRouteResponse, StopOnRoute
from thataway.tools.search_along_route.route import SearchedRoute, searched_route


def stops_along(request: SearchAlongRouteRequest, context: Context) -> SearchAlongRouteResponse:
    journey = trip, course, _ = searched_route(request, context)
    services, language = context.services, request.language_code
    streets = services.planner.streets_for(trip)
    tables = MatrixBuilder(streets, trip)
    chooser = Chooser(course, tables, request.page_size or DEFAULT_PAGE_SIZE)
    query = Query(
        request.text_query, language=language, region_code=request.region_code or "", limit=chooser.most_measured
    )
    corridor = course.corridor(CORRIDOR_M[trip.mode])
    found = sample_candidates(services.finder, query, corridor, chooser.sections, services.clock.now())
    remeasure = partial(in_traffic, course, tables, plan=services.planner.plan) if trip.live else None
    detours = chooser.choose(found.places, found.doubtful, remeasure)
    places = [detour.place for detour in detours]
    country = request.region_code or statistics.mode([place.country_code for place in places] or [""])
    results, entries = [], []
    for detour in detours:
        view = PlaceView.of(detour.place, context, language, extended=request.include_extended_details)
        figures, remark = _worded(detour, request, country)
        results.append(StopOnRoute(place=view, detour_summary=figures))
        entries.append(SummaryEntry(detour.place, remark=remark))
    answer = replace(found.answer, entries=entries)
    notices = [*journey.notices, *course.notices, *tables.caveats(places), *_misses(query, journey, found, detours)]
    return SearchAlongRouteResponse(
        results=results,
        summary=services.finder.describe(answer, language, extended=request.include_extended_details),
        notices=context.sentences([*notices, *answer.notices]),
        drawing=Drawing(markers_of(places, context, language), [course.shape]) if context.wants_drawing else None,
    )


def _worded(detour: Detour, request: SearchAlongRouteRequest, country: str) -> tuple[DetourSummary, str]:
    phrases = phrases_in(request.language_code)
    distance, along = (
        distance_text(metres, country, phrases, least=0) for metres in (detour.distance_m, detour.passing.along_m)
    )
    costs = phrases["comma"].join([f"{round(detour.duration_s / 60) or '< 1'} {phrases['min']}", distance])
    duration = None if request.encoded_polyline else duration_text(detour.duration_s)  # As Google has it.
    summary = DetourSummary(detour_duration=duration, localized_detour_distance=distance)
    return summary, phrases["detour"].format(costs, along)


def _misses(
    query: Query, journey: SearchedRoute, found: CandidateSample, detours: Sequence[Detour]
) -> Iterator[Notice]:
    mode = journey.trip.mode
    width_km = CORRIDOR_M[mode] / 1000
    if not found.places:
        yield NothingAlongRoute(query.text, width_km)
    elif not detours:
        yield NoStopReachable(query.text, width_km, mode)
