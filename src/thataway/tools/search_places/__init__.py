"""The search_places tool."""

from thataway.tools.search_places.schema import SearchPlacesRequest, SearchPlacesResponse
from thataway.tools.search_places.tool import TOOL

__all__ = ["TOOL", "SearchPlacesRequest", "SearchPlacesResponse"]
