"""The resolve_maps_urls tool."""

from thataway.tools.resolve_maps_urls.schema import ResolveMapsUrlsRequest, ResolveMapsUrlsResponse
from thataway.tools.resolve_maps_urls.tool import TOOL

__all__ = ["TOOL", "ResolveMapsUrlsRequest", "ResolveMapsUrlsResponse"]
