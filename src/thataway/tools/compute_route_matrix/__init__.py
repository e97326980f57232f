"""The compute_route_matrix tool."""

from thataway.tools.compute_route_matrix.schema import ComputeRouteMatrixRequest, ComputeRouteMatrixResponse
from thataway.tools.compute_route_matrix.tool import TOOL

__all__ = ["TOOL", "ComputeRouteMatrixRequest", "ComputeRouteMatrixResponse"]
