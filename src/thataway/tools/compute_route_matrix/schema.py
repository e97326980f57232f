"""The request and response of compute_route_matrix."""

from typing import Annotated

from pydantic import Field, WithJsonSchema

from thataway.tools.common.route_fields import RouteModifiers, StreetRequest
from thataway.tools.common.wire import Attribution, LanguageCode, LatLng, Location, Message, Response

MAX_SIDE = 25
_Figure = Annotated[int | None, WithJsonSchema({"type": ["integer", "null"]})]


class ComputeRouteMatrixRequest(StreetRequest):
    origins: list[Location] = Field(min_length=1, max_length=MAX_SIDE)
    destinations: list[Location] = Field([], max_length=MAX_SIDE, description="By default, the origins.")
    route_modifiers: RouteModifiers = RouteModifiers()
    location_bias: LatLng | None = Field(None, description="Settles ambiguous names.")
    language_code: LanguageCode = Field("", description="BCP 47, for place names.")


class Row(Message):
    duration_seconds: list[_Figure]
    distance_meters: list[_Figure]


class ComputeRouteMatrixResponse(Response):
    origins: list[str]
    destinations: list[str]
    rows: list[Row]
    attribution: Attribution
