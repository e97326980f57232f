"""The request and response of resolve_names."""

from typing import Literal, Self

from pydantic import Field, model_validator

from thataway.core.geo import Box
from thataway.places.query import Bias
from thataway.tools.common.batch import BatchRequest, BatchResponse, Entity
from thataway.tools.common.wire import MAX_BATCH_SIZE, Input, LatLng, Message, RegionCode, Text


class NameQuery(Input):
    text: Text


class Viewport(Input):
    low: LatLng = Field(description="South-west corner.")
    high: LatLng = Field(description="North-east corner.")

    @model_validator(mode="after")
    def _low_is_south(self) -> Self:
        if self.low.latitude > self.high.latitude:
            raise ValueError("low must be the south-west corner, but its latitude is above that of high")
        return self

    @property
    def bias(self) -> Bias:
        centre = Box(*self.low.point, *self.high.point).centre
        return Bias(centre, max(centre.distance_to(corner.point) for corner in (self.low, self.high)) or None)


class ViewportBias(Input):
    viewport: Viewport | None = None


class ResolveNamesRequest(BatchRequest):
    queries: list[NameQuery] = Field(min_length=1, max_length=MAX_BATCH_SIZE)
    location_bias: ViewportBias | None = Field(None, description="The area to prefer. It outranks regionCode.")
    region_code: RegionCode | None = Field(None, description="The country to prefer, such as US.")


class NameResult(Message):
    entity: Entity | None = None
    confidence: Literal["HIGH", "MEDIUM"] | None = Field(None, description="MEDIUM: another place may be meant.")


class ResolveNamesResponse(BatchResponse):
    results: list[NameResult]
