"""compute_reachable_area: how far one can get in a given time, and what is there."""

from thataway.core.imports import import_lock
from thataway.services.context import Context
from thataway.tools.common.tool import Tool
from thataway.tools.compute_reachable_area.schema import ComputeReachableAreaRequest, ComputeReachableAreaResponse

_DESCRIPTION = """\
The area that can be reached from a place within some minutes by car, foot or bicycle, leaving now in usual daytime \
traffic. With textQuery ("pharmacies"), also the places that are quickest to reach, with their travel times.
The origin is exactly one of address, latLng or placeId; check `returnedLocation`. The area is approximate: to know \
whether one given place is in reach, use compute_routes. Pass on any `notices`, and credit `attribution`."""


def compute_reachable_area(request: ComputeReachableAreaRequest, context: Context) -> ComputeReachableAreaResponse:
    with import_lock():
        from thataway.tools.compute_reachable_area.answer import reachable_area  # It loads the engines.

    return reachable_area(request, context)


TOOL = Tool(
    name="compute_reachable_area",
    title="Compute a reachable area",
    description=_DESCRIPTION,
    request=ComputeReachableAreaRequest,
    response=ComputeReachableAreaResponse,
    run=compute_reachable_area,
    rest_method="computeReachableArea",
    listed_by_default=False,
    has_map=True,
)
