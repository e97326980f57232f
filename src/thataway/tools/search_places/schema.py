"""The request and response of search_places."""

from pydantic import Field

from thataway.tools.common.place_view import MAX_PAGE_SIZE, PlaceView
from thataway.tools.common.wire import Input, LanguageCode, LatLng, RegionCode, Response, Text

_MAX_RADIUS_M = 50_000


class Circle(Input):
    center: LatLng
    radius_meters: float | None = Field(None, ge=0, le=_MAX_RADIUS_M)


class CircleBias(Input):
    circle: Circle | None = None


class SearchPlacesRequest(Input):
    text_query: Text = Field(description="A name, an address or a kind of place, with its town.")
    location_bias: CircleBias | None = Field(None, description="A preference. A place named in the query wins.")
    language_code: LanguageCode = Field("", description="Of the summary and names, such as de or pt-BR.")
    region_code: RegionCode | None = Field(None, description="The country to prefer, such as US.")
    page_size: int | None = Field(None, ge=0, le=MAX_PAGE_SIZE, description="Default 5.")
    include_extended_details: bool = Field(False, description="Add every recorded fact, also as `details`.")


class SearchPlacesResponse(Response):
    places: list[PlaceView] = Field([])
    summary: str = Field("", description="Markdown.")
