"""The request and response of compute_reachable_area."""

from typing import Literal

from pydantic import Field

from thataway.tools.common.place_view import MAX_PAGE_SIZE, PlaceView
from thataway.tools.common.route_fields import RouteModifiers, StreetRequest
from thataway.tools.common.wire import Attribution, LanguageCode, Location, Message, Response, Text

MAX_MINUTES = 120


class ComputeReachableAreaRequest(StreetRequest):
    origin: Location
    minutes: float = Field(ge=1, le=MAX_MINUTES, description="The travel time allowed, one way.")
    text_query: Text | None = Field(None, description="A kind of place or a chain to list. It needs no town.")
    page_size: int | None = Field(None, ge=0, le=MAX_PAGE_SIZE, description="Default 5.")
    route_modifiers: RouteModifiers = RouteModifiers()
    language_code: LanguageCode = Field("", description="BCP 47.")
    include_extended_details: bool = False


class GeoJsonOutline(Message):
    type: Literal["MultiPolygon"]
    coordinates: list[list[list[list[float]]]] = Field(description="Longitude, then latitude.")


class ReachableArea(Message):
    square_kilometers: float
    furthest_meters: dict[str, int] = Field(description="By point of the compass, in a straight line.")
    outline: GeoJsonOutline = Field(description="GeoJSON, much smoothed.")


class ReachedPlace(Message):
    place: PlaceView
    duration: str
    distance_meters: int


class ComputeReachableAreaResponse(Response):
    returned_location: str = Field(description="What the origin was taken to be.")
    area: ReachableArea
    results: list[ReachedPlace] = Field([], description="Quickest first. There may be more.")
    summary: str = Field("", description="Markdown. [n] cites results[n].")
    attribution: Attribution
