"""search_places: places by name, address or kind."""

from thataway.places.query import Bias, Query
from thataway.services.context import Context
from thataway.services.opening_hours import request_hours
from thataway.services.sample import skip_sample_if_elsewhere
from thataway.tools.common.drawing import Drawing
from thataway.tools.common.place_view import DEFAULT_PAGE_SIZE, PlaceView, markers_of
from thataway.tools.common.tool import Tool
from thataway.tools.search_places.schema import SearchPlacesRequest, SearchPlacesResponse

DESCRIPTION = """\
Finds places, businesses, addresses and towns in open map data. The query or `locationBias` must say where; if neither \
can, ask the user. Be specific, and put any fact that you want in the query: "vegan cafes near Hyde Park, London open \
now", "SF MoMA phone number". Set the bias only from coordinates that are given or clearly known.
In `summary`, [n] cites `places[n]`. There are no ratings or reviews, and "not recorded" does not mean no. Pass on any \
`notices`, and credit the source in `attribution`."""


def search_places(request: SearchPlacesRequest, context: Context) -> SearchPlacesResponse:
    circle = request.location_bias and request.location_bias.circle
    bias = Bias(circle.center.point, circle.radius_meters or None) if circle else None
    language, extended = request.language_code, request.include_extended_details
    finder = context.services.finder
    limit = request.page_size or DEFAULT_PAGE_SIZE
    skip_sample_if_elsewhere([request.text_query, *([bias.centre] if bias else [])], context.services)
    answer = finder.search(Query(request.text_query, bias, language, request.region_code or "", limit, extended))
    if answer.places and context.services.wikidata:
        context.services.wikidata.want(answer.places[0].point)
    return SearchPlacesResponse(
        places=[PlaceView.of(place, context, language, extended=extended) for place in answer.places],
        summary=finder.describe(answer, language, extended=extended),
        notices=context.sentences([*answer.notices, *request_hours(answer, context.services)]),
        drawing=Drawing(markers_of(answer.places, context, language)) if context.wants_drawing else None,
    )


TOOL = Tool(
    name="search_places",
    title="Search places",
    description=DESCRIPTION,
    request=SearchPlacesRequest,
    response=SearchPlacesResponse,
    run=search_places,
    rest_method="searchText",
    has_map=True,
)
