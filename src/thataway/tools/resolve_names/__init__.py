"""The resolve_names tool."""

from thataway.tools.resolve_names.schema import ResolveNamesRequest, ResolveNamesResponse
from thataway.tools.resolve_names.tool import TOOL

__all__ = ["TOOL", "ResolveNamesRequest", "ResolveNamesResponse"]
