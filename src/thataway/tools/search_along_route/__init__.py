"""The search_along_route tool."""

from thataway.tools.search_along_route.request import SearchAlongRouteRequest
from thataway.tools.search_along_route.response import SearchAlongRouteResponse
from thataway.tools.search_along_route.tool import TOOL

__all__ = ["TOOL", "SearchAlongRouteRequest", "SearchAlongRouteResponse"]
