"""The request of compute_routes."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BeforeValidator, Field, model_validator

from thataway.core.errors import InvalidArgument
from thataway.core.place import Place
from thataway.routes.trip import Mode, Trip
from thataway.tools.common.route_fields import RouteModifiers, RoutingPreference, TravelMode, mode_named
from thataway.tools.common.wire import Input, LanguageCode, LatLng, Location, time_text
from thataway.tools.compute_routes.notices import TimeOutOfRange

MAX_STOPS = 25
JUST_NOW = timedelta(minutes=2)
"""A caller's "now" is a little old by the time it arrives."""
MAX_DAYS_AHEAD = 365
TRANSIT_DAYS_BACK, TRANSIT_DAYS_AHEAD = 7, 100


def _with_an_offset(sent: Any) -> Any:
    try:
        if (sent if isinstance(sent, datetime) else datetime.fromisoformat(sent.upper())).tzinfo:
            return sent
    except (AttributeError, ValueError):
        pass
    raise ValueError("it must be an RFC 3339 time with an offset, such as 2030-06-01T08:30:00+02:00")


Timestamp = Annotated[AwareDatetime, BeforeValidator(_with_an_offset)]


class ComputeRoutesRequest(Input):
    origin: Location
    destination: Location
    intermediate_waypoints: list[Location] = Field(
        default_factory=list, max_length=MAX_STOPS, description="In order. Not with TRANSIT."
    )
    travel_mode: TravelMode = Field("DRIVE", description="Default DRIVE.")
    departure_time: Timestamp | None = Field(None, description="RFC 3339 with offset. Default now.")
    arrival_time: Timestamp | None = Field(None, description="Instead of departureTime.")
    routing_preference: RoutingPreference = Field(
        "ROUTING_PREFERENCE_TRAFFIC_UNAWARE", description="Live traffic for DRIVE, live delays for TRANSIT."
    )
    location_bias: LatLng | None = Field(None, description="Settles ambiguous names.")
    compute_alternative_routes: bool = False
    include_polyline: bool = False
    include_directions: bool = Field(False, description="Adds times, legs, turns and transit lines.")
    language_code: LanguageCode = Field("", description="BCP 47, for directions.")
    route_modifiers: RouteModifiers = RouteModifiers()
    optimize_waypoint_order: bool = Field(False, description="Visit the stops in the quickest order.")

    @property
    def mode(self) -> Mode:
        return mode_named(self.travel_mode)

    @property
    def live(self) -> bool:
        return self.routing_preference == "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL"

    @property
    def locations(self) -> list[Location]:
        return [self.origin, *self.intermediate_waypoints, self.destination]

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        if self.departure_time and self.arrival_time:
            raise ValueError("set only one of departureTime and arrivalTime")
        if self.intermediate_waypoints and self.mode is Mode.TRANSIT:
            raise ValueError("intermediateWaypoints cannot be used with TRANSIT. Ask for each part of the trip in turn")
        if self.live and self.mode in (Mode.WALK, Mode.BICYCLE):
            raise ValueError(f"traffic does not apply to {self.mode}. Leave out routingPreference")
        return self

    def time(self, now: datetime) -> datetime:
        """The time of the trip. Raises InvalidArgument if its mode cannot be planned for then."""
        time = self.departure_time or self.arrival_time or now
        if time is now:
            return now
        if self.mode is Mode.TRANSIT:
            back, ahead = timedelta(TRANSIT_DAYS_BACK), timedelta(TRANSIT_DAYS_AHEAD)
        else:
            back, ahead = JUST_NOW, timedelta(MAX_DAYS_AHEAD)
        if not now - back <= time <= now + ahead:
            field = "arrivalTime" if self.arrival_time else "departureTime"
            raise InvalidArgument(TimeOutOfRange(field, time > now, self.mode, back.days, ahead.days, time_text(now)))
        return time

    def trip(self, waypoints: Sequence[Place], time: datetime, *, with_shape: bool) -> Trip:
        return Trip(
            waypoints,
            self.mode,
            time,
            arrive_by=self.arrival_time is not None,
            is_time_given=bool(self.departure_time or self.arrival_time),
            live=self.live,
            alternatives=self.compute_alternative_routes,
            optimize_order=self.optimize_waypoint_order,
            modifiers=self.route_modifiers.modifiers,
            with_shape=with_shape or self.include_polyline,
            with_steps=self.include_directions,
            language=self.language_code or "en",
        )
