"""The response of search_along_route."""

from pydantic import Field

from thataway.tools.common.place_view import PlaceView
from thataway.tools.common.wire import Message, Response


class DetourSummary(Message):
    detour_duration: str | None = None
    localized_detour_distance: str


class StopOnRoute(Message):
    place: PlaceView
    detour_summary: DetourSummary


class SearchAlongRouteResponse(Response):
    results: list[StopOnRoute] = Field([], description="Least detour first.")
    summary: str = Field("", description="Markdown.")
