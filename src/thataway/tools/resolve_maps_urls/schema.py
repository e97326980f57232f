"""The request and response of resolve_maps_urls."""

from pydantic import Field

from thataway.tools.common.batch import BatchRequest, BatchResponse, Entity
from thataway.tools.common.wire import MAX_BATCH_SIZE


class ResolveMapsUrlsRequest(BatchRequest):
    urls: list[str] = Field(min_length=1, max_length=MAX_BATCH_SIZE, description="The links, exactly as shared.")


class ResolveMapsUrlsResponse(BatchResponse):
    entities: list[Entity]
