"""The compute_routes tool."""

from thataway.tools.compute_routes.request import ComputeRoutesRequest
from thataway.tools.compute_routes.response import ComputeRoutesResponse
from thataway.tools.compute_routes.tool import TOOL

__all__ = ["TOOL", "ComputeRoutesRequest", "ComputeRoutesResponse"]
