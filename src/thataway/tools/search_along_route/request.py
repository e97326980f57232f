"""The request of search_along_route."""

from typing import Self

from pydantic import Field, model_validator
from pydantic.alias_generators import to_camel

from thataway.routes.trip import Mode
from thataway.tools.common.place_view import MAX_PAGE_SIZE
from thataway.tools.common.route_fields import RoutingPreference, StreetRequest
from thataway.tools.common.wire import Input, LanguageCode, Location, RegionCode, Text

MAX_POLYLINE_LENGTH = 200_000

_MAX_TOKEN_LENGTH = 2_000
_ROUTE_FIELDS = ("retrieval_token", "route_endpoints", "encoded_polyline")


class RouteEndpoints(Input):
    origin: Location
    destination: Location


class SearchAlongRouteRequest(StreetRequest):
    drops_empty_objects = True

    text_query: Text = Field(description="A kind of place, a chain or a name. It needs no town.")
    retrieval_token: str | None = Field(None, max_length=_MAX_TOKEN_LENGTH, description="From compute_routes.")
    route_endpoints: RouteEndpoints | None = None
    encoded_polyline: str | None = Field(None, max_length=MAX_POLYLINE_LENGTH)
    routing_preference: RoutingPreference = "ROUTING_PREFERENCE_TRAFFIC_UNAWARE"
    language_code: LanguageCode = Field("", description="BCP 47.")
    region_code: RegionCode | None = Field(None, description="Sets miles or km.")
    page_size: int | None = Field(None, ge=0, le=MAX_PAGE_SIZE, description="Default 5.")
    include_extended_details: bool = False

    @property
    def live(self) -> bool:
        return self.routing_preference == "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL"

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        given = [to_camel(name) for name in _ROUTE_FIELDS if getattr(self, name)]
        if len(given) != 1:
            found = " and ".join(given) or "none"
            raise ValueError(f"set exactly one of retrievalToken, routeEndpoints and encodedPolyline; found {found}")
        if self.mode is not Mode.DRIVE and self.retrieval_token:
            raise ValueError(f"a retrievalToken stands for a drive. For {self.mode}, send routeEndpoints instead")
        if self.mode is not Mode.DRIVE and self.live:
            raise ValueError(f"traffic does not apply to {self.mode}. Leave out routingPreference")
        return self
