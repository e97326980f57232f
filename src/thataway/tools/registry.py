"""The one list of tools."""

from typing import Any

from thataway.core.errors import InvalidArgument
from thataway.tools import (
    compute_reachable_area,
    compute_route_matrix,
    compute_routes,
    lookup_weather,
    next_departures,
    resolve_maps_urls,
    resolve_names,
    search_along_route,
    search_places,
)
from thataway.tools.common import notices
from thataway.tools.common.tool import Tool

_ALL: tuple[Tool[Any, Any], ...] = (
    search_places.TOOL,
    lookup_weather.TOOL,
    compute_routes.TOOL,
    resolve_names.TOOL,
    resolve_maps_urls.TOOL,
    search_along_route.TOOL,
    compute_route_matrix.TOOL,
    compute_reachable_area.TOOL,
    next_departures.TOOL,
)
TOOLS = {tool.name: tool for tool in _ALL}


def tool_named(name: str) -> Tool[Any, Any]:
    if name not in TOOLS:
        raise InvalidArgument(notices.UnknownTool(name, list(TOOLS)))
    return TOOLS[name]


def offered(choice: tuple[str, ...]) -> list[Tool[Any, Any]]:
    """The tools that the `tools` setting selects."""
    if choice and "all" not in choice:
        return [tool_named(name) for name in dict.fromkeys(choice)]
    return [tool for tool in TOOLS.values() if choice or tool.listed_by_default]
