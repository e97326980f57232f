"""Models of the parts of a MOTIS answer that we read, and their conversion to routes."""

from datetime import datetime
from itertools import groupby, pairwise
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from thataway.core import polyline
from thataway.core.clock import zone_at
from thataway.core.geo import Point
from thataway.core.place import Credit
from thataway.routes.transit.phrases import MAX_ALERTS_PER_RIDE, alert_text, name_text, ride_step, walk_step
from thataway.routes.trip import Leg, Ride, Route, Step, StopCall, Trip

_RAIL = ("RAIL", "HIGHSPEED_RAIL", "LONG_DISTANCE", "NIGHT_RAIL", "REGIONAL_FAST_RAIL", "REGIONAL_RAIL", "SUBURBAN")
_VEHICLES = {
    **{mode: mode for mode in ("BUS", "TRAM", "SUBWAY", "FERRY", "FUNICULAR", "CABLE_CAR")},
    **dict.fromkeys(_RAIL, "RAIL"),
    "COACH": "BUS",
    "AERIAL_LIFT": "GONDOLA_LIFT",
}
_FIRST_PRECISION = 7
"""Of polylines from the first API, which did not state it."""


_Name = Annotated[str, AfterValidator(name_text)]


class _Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, str_strip_whitespace=True, allow_inf_nan=False, defer_build=True
    )


class _Alert(_Model):
    header_text: str = ""
    description_text: str = ""


class _Place(_Model):
    name: _Name
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    track: _Name = ""
    scheduled_track: _Name = ""
    cancelled: bool = False
    alerts: list[_Alert] = []

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lon)

    @property
    def zone(self) -> ZoneInfo:
        return zone_at(self.point)


class _Geometry(_Model):
    points: str = ""
    precision: int = Field(_FIRST_PRECISION, ge=0, le=_FIRST_PRECISION)


class MotisLeg(_Model):
    mode: str
    start: _Place = Field(alias="from")
    end: _Place = Field(alias="to")
    start_time: AwareDatetime
    end_time: AwareDatetime
    scheduled_start_time: AwareDatetime
    scheduled_end_time: AwareDatetime
    real_time: bool = False
    distance: float = Field(0, ge=0)
    leg_geometry: _Geometry = Field(default_factory=_Geometry)
    intermediate_stops: list[_Place] = []
    interline_with_previous_leg: bool = False
    display_name: _Name = ""
    route_short_name: _Name = ""
    headsign: _Name = ""
    agency_name: _Name = ""
    agency_url: _Name = ""
    cancelled: bool = False
    looped_calendar_since: str = ""
    wheelchair_accessible: str = ""
    reservation: str = ""
    alerts: list[_Alert] = []

    @property
    def is_ride(self) -> bool:
        return self.mode != "WALK"

    @property
    def line(self) -> str:
        return self.display_name or self.route_short_name

    def shape(self) -> list[Point]:
        drawn = polyline.decode(self.leg_geometry.points, self.leg_geometry.precision)
        return drawn or [place.point for place in (self.start, *self.intermediate_stops, self.end)]

    def step(self, goal: str, language: str) -> Step:
        metres = self.distance or sum(here.distance_to(there) for here, there in pairwise(self.shape()))
        if not self.is_ride:
            return walk_step(goal, metres, max(0, (self.end_time - self.start_time).total_seconds()), language)
        alerts = (
            alert_text(a.header_text, a.description_text) for a in self.alerts + self.start.alerts + self.end.alerts
        )
        ride = Ride(
            line=self.line,
            vehicle=_VEHICLES.get(self.mode, "OTHER"),
            agency=self.agency_name,
            headsign=self.headsign,
            board=self._call(self.start, self.start_time, self.scheduled_start_time),
            alight=self._call(self.end, self.end_time, self.scheduled_end_time),
            stop_count=len(self.intermediate_stops) + 1,
            stay_aboard=self.interline_with_previous_leg,
            alerts=tuple(dict.fromkeys(filter(None, alerts)))[:MAX_ALERTS_PER_RIDE],
        )
        return ride_step(ride, metres, language)

    def _call(self, place: _Place, time: datetime, planned: datetime) -> StopCall:
        delay_s = round((time - planned).total_seconds()) if self.real_time else None
        return StopCall(
            place.name, place.point, time.astimezone(place.zone), place.track or place.scheduled_track, delay_s
        )


class MotisItinerary(_Model):
    legs: list[MotisLeg] = Field(min_length=1)

    @property
    def rides(self) -> list[MotisLeg]:
        return [leg for leg in self.legs if leg.is_ride]

    @property
    def span(self) -> tuple[int, int]:
        return int(self.legs[0].start_time.timestamp()), int(self.legs[-1].end_time.timestamp())

    @property
    def is_possible(self) -> bool:
        """Live data can cancel a leg, or make one end before it begins."""
        times = [time for leg in self.rides for time in (leg.start_time, leg.end_time)]
        cancelled = any(leg.cancelled or leg.start.cancelled or leg.end.cancelled for leg in self.rides)
        return not cancelled and times == sorted(times) and self.span[0] <= self.span[1]

    def route(self, trip: Trip, credits: list[Credit]) -> Route:
        origin, destination, first, last = trip.waypoints[0], trip.waypoints[-1], self.legs[0], self.legs[-1]
        goals = [*(leg.end.name for leg in self.legs[:-1]), destination.name or destination.label]
        steps = [leg.step(goal, trip.language) for leg, goal in zip(self.legs, goals, strict=True)]
        shown = [step for step in steps if step.ride or step.distance_m] if trip.with_steps else []
        points = [point for leg in self.legs for point in leg.shape()] if trip.with_shape else []
        agencies = (Credit(leg.agency_name, leg.agency_url) for leg in self.rides if leg.agency_name)
        return Route(
            [Leg(origin, destination, sum(step.distance_m for step in steps), self.span[1] - self.span[0], shown)],
            first.start_time.astimezone(first.start.zone),
            last.end_time.astimezone(last.end.zone),
            [point for point, _ in groupby(points)],
            credits=list(dict.fromkeys([*agencies, *credits])),
        )


class MotisPlan(_Model):
    itineraries: list[MotisItinerary]
    direct: list[MotisItinerary] = []
