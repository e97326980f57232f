"""The tools as a Python library."""

from typing import Any, Protocol, Self

from thataway.core.errors import InvalidArgument
from thataway.core.settings import Settings
from thataway.services.context import Context, Services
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
from thataway.tools.common.wire import Input, Response
from thataway.tools.registry import tool_named


class _BoundTool[In, Out](Protocol):
    def __call__(self, request: In | None = None, /, **fields: Any) -> Out: ...


class _Method[In: Input, Out: Response]:
    """A tool as a method. It takes the request model, or its fields as keywords, and gives the response model."""

    def __init__(self, tool: Tool[In, Out]) -> None:
        self._tool = tool
        self.__doc__ = tool.description

    def __get__(self, thataway: "Thataway", owner: type | None = None) -> _BoundTool[In, Out]:
        def call(request: In | None = None, /, **fields: Any) -> Out:
            if request is not None and fields:
                raise InvalidArgument(notices.RequestAndKeywords())
            return self._tool.call(fields if request is None else request, thataway.context)

        call.__name__, call.__doc__ = self._tool.name, self.__doc__
        return call


class Thataway:
    """Takes any setting as a keyword. One instance may be used from many threads."""

    search_places = _Method(search_places.TOOL)
    lookup_weather = _Method(lookup_weather.TOOL)
    compute_routes = _Method(compute_routes.TOOL)
    resolve_names = _Method(resolve_names.TOOL)
    resolve_maps_urls = _Method(resolve_maps_urls.TOOL)
    search_along_route = _Method(search_along_route.TOOL)
    compute_route_matrix = _Method(compute_route_matrix.TOOL)
    compute_reachable_area = _Method(compute_reachable_area.TOOL)
    next_departures = _Method(next_departures.TOOL)

    def __init__(self, **settings: Any) -> None:
        self.services = Services(Settings.load(**settings))
        self.context = Context(self.services)

    def call(self, tool: str, arguments: Any) -> dict[str, Any]:
        """Any tool, with the JSON that an MCP client would send and get."""
        answer: dict[str, Any] = tool_named(tool).call(arguments, self.context).to_wire()
        return answer

    def close(self) -> None:
        self.services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
