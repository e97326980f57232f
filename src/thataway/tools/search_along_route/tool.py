"""search_along_route: places on the way, by the detour that each would cost."""

from thataway.core.imports import import_lock
from thataway.services.context import Context
from thataway.tools.common.tool import Tool
from thataway.tools.search_along_route.request import SearchAlongRouteRequest
from thataway.tools.search_along_route.response import SearchAlongRouteResponse

_DESCRIPTION = """\
Finds places on the way, ranked by the detour that a stop adds, and spread along a long route. Give the route as \
exactly one of retrievalToken (best; copy it exactly), routeEndpoints or encodedPolyline. Put only what is sought in \
the query: "EV chargers", "Lidl", "vegan cafes open now".
In `summary`, [n] cites `results[n]`. Pass on any `notices`, and credit the source in `attribution`."""


def search_along_route(request: SearchAlongRouteRequest, context: Context) -> SearchAlongRouteResponse:
    with import_lock():
        from thataway.tools.search_along_route.stops import stops_along  # It loads the engines.

    return stops_along(request, context)


TOOL = Tool(
    name="search_along_route",
    title="Search along a route",
    description=_DESCRIPTION,
    request=SearchAlongRouteRequest,
    response=SearchAlongRouteResponse,
    run=search_along_route,
    rest_method="searchAlongRoute",
    has_map=True,
)
