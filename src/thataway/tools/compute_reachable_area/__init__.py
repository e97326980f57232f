"""The compute_reachable_area tool."""

from thataway.tools.compute_reachable_area.schema import ComputeReachableAreaRequest, ComputeReachableAreaResponse
from thataway.tools.compute_reachable_area.tool import TOOL

__all__ = ["TOOL", "ComputeReachableAreaRequest", "ComputeReachableAreaResponse"]
