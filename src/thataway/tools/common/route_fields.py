"""The request fields that the routing tools share."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from thataway.routes.trip import Mode, Modifiers
from thataway.tools.common.wire import Input

TravelMode = Literal["DRIVE", "WALK", "BICYCLE", "TRANSIT", "ROUTE_TRAVEL_MODE_UNSPECIFIED"]
RoutingPreference = Literal[
    "ROUTING_PREFERENCE_TRAFFIC_UNAWARE", "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL", "ROUTING_PREFERENCE_UNSPECIFIED"
]

_MODES = {mode.value: mode for mode in Mode} | {"ROUTE_TRAVEL_MODE_UNSPECIFIED": Mode.DRIVE}


def mode_named(travel_mode: TravelMode) -> Mode:
    return _MODES[travel_mode]


class RouteModifiers(Input, frozen=True):
    avoid_tolls: bool = False
    avoid_highways: bool = False
    avoid_ferries: bool = False
    wheelchair: bool = Field(False, description="For WALK and TRANSIT.")

    @cached_property
    def modifiers(self) -> Modifiers:
        return Modifiers(self.avoid_tolls, self.avoid_highways, self.avoid_ferries, self.wheelchair)


class StreetRequest(Input):
    """A request that public transport cannot answer."""

    travel_mode: Literal["DRIVE", "WALK", "BICYCLE", "ROUTE_TRAVEL_MODE_UNSPECIFIED"] = Field(
        "DRIVE", description="Default DRIVE."
    )

    @property
    def mode(self) -> Mode:
        return mode_named(self.travel_mode)
