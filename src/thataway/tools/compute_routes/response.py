"""The response of compute_routes."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field

from thataway.core import polyline
from thataway.core.clock import zone_at
from thataway.core.place import OPENSTREETMAP_COPYRIGHT, Place, sources_of
from thataway.core.urls import is_url
from thataway.routes import trip
from thataway.routes.analysis.tokens import token_for
from thataway.tools.common.wire import Attribution, LatLng, Message, Response, duration_text, resource_name, time_text

_OSM_ENGINES = {trip.Mode.DRIVE: "car", trip.Mode.BICYCLE: "bicycle"}


class TransitStop(Message):
    name: str
    time: str
    local_time: str
    platform: str = ""
    delay: str | None = Field(None, description="Live, and included in time.")

    @classmethod
    def of(cls, call: trip.StopCall) -> Self:
        return cls(
            name=call.name,
            time=time_text(call.time),
            local_time=f"{call.time:%H:%M}",
            platform=call.platform,
            delay=None if call.delay_s is None else duration_text(call.delay_s),
        )


class TransitDetails(Message):
    line: str
    vehicle: str
    agency: str = ""
    headsign: str = ""
    departure_stop: TransitStop
    arrival_stop: TransitStop
    stop_count: int
    headway: str | None = Field(None, description="It runs at this interval; times are estimates.")
    stay_aboard: bool = False
    alerts: list[str] = Field([])

    @classmethod
    def of(cls, ride: trip.Ride) -> Self:
        return cls(
            line=ride.line,
            vehicle=ride.vehicle,
            agency=ride.agency,
            headsign=ride.headsign,
            departure_stop=TransitStop.of(ride.board),
            arrival_stop=TransitStop.of(ride.alight),
            stop_count=ride.stop_count,
            headway=duration_text(ride.headway_s) if ride.headway_s else None,
            stay_aboard=ride.stay_aboard,
            alerts=list(ride.alerts),
        )


class StepView(Message):
    instruction: str
    travel_mode: str | None = Field(None, description="Left out where it is the route's own street mode.")
    distance_meters: int
    duration: str
    transit_details: TransitDetails | None = None

    @classmethod
    def of(cls, step: trip.Step, mode: trip.Mode) -> Self:
        return cls(
            instruction=step.instruction,
            travel_mode=None if step.mode is mode and not step.ride else step.mode.value,
            distance_meters=round(step.distance_m),
            duration=duration_text(step.duration_s),
            transit_details=TransitDetails.of(step.ride) if step.ride else None,
        )


class LegEnd(Message):
    name: str
    place: str
    location: LatLng

    @classmethod
    def of(cls, place: Place) -> Self:
        return cls(name=place.label, place=resource_name(place), location=LatLng.of(place.point))


class LegView(Message):
    start: LegEnd
    end: LegEnd
    distance_meters: int
    duration: str
    ascent_meters: int | None = Field(None, description="On foot or by bicycle, where heights are known.")
    descent_meters: int | None = None
    elevation_profile_meters: list[int] = Field([], description="With includePolyline: heights at equal distances.")
    steps: list[StepView] = Field([])

    @classmethod
    def of(cls, leg: trip.Leg, mode: trip.Mode, *, with_profile: bool) -> Self:
        climb = leg.climb
        return cls(
            start=LegEnd.of(leg.start),
            end=LegEnd.of(leg.end),
            distance_meters=round(leg.distance_m),
            duration=duration_text(leg.duration_s),
            ascent_meters=round(climb.ascent_m) if climb else None,
            descent_meters=round(climb.descent_m) if climb else None,
            elevation_profile_meters=list(map(round, climb.profile_m)) if climb and with_profile else [],
            steps=[StepView.of(step, mode) for step in leg.steps],
        )


class RouteView(Message):
    distance_meters: int
    duration: str
    attribution: Attribution
    encoded_polyline: str | None = None
    retrieval_token: str | None = Field(None, description="For search_along_route.")
    optimized_intermediate_waypoint_index: list[int] = Field([], description="The stops, in the order visited.")
    departure_time: str | None = None
    arrival_time: str | None = None
    time_zone: str | None = Field(None, description="At the origin.")
    legs: list[LegView] = Field([])

    @classmethod
    def of(cls, route: trip.Route, asked: trip.Trip, *, with_polyline: bool) -> Self:
        legs = route.legs if asked.with_steps else ()
        answer = cls(
            distance_meters=round(route.distance_m),
            duration=duration_text(route.arrival.timestamp() - route.departure.timestamp()),
            attribution=_attribution(route, asked.mode),
            encoded_polyline=polyline.encode(route.shape) if with_polyline else None,
            retrieval_token=token_for(asked, route) if asked.mode is trip.Mode.DRIVE else None,
            optimized_intermediate_waypoint_index=list(route.stop_order),
            legs=[LegView.of(leg, asked.mode, with_profile=with_polyline) for leg in legs],
        )
        if asked.with_steps:
            answer.departure_time, answer.arrival_time = time_text(route.departure), time_text(route.arrival)
            answer.time_zone = zone_at(asked.waypoints[0].point).key
        return answer


class ComputeRoutesResponse(Response):
    routes: list[RouteView] = Field([], description="Best first. Absent if there is no route.")


def _attribution(route: trip.Route, mode: trip.Mode) -> Attribution:
    """The title names what each waypoint was taken to mean, so that a reader can notice a mistake."""
    origin, *stops, destination = places = route.waypoints
    sources = sources_of(places) + [credit.name for credit in route.credits]
    return Attribution.crediting(f"{origin.label} to {destination.label}{_via(stops)}", sources, _page(route, mode))


def _page(route: trip.Route, mode: trip.Mode) -> str:
    """OpenStreetMap's directions know no timetables, so a ride points to its agency."""
    if mode is trip.Mode.TRANSIT and route.credits:
        return next((credit.url for credit in route.credits if is_url(credit.url)), OPENSTREETMAP_COPYRIGHT)
    return (
        f"https://www.openstreetmap.org/directions?engine=fossgis_valhalla_{_OSM_ENGINES.get(mode, 'foot')}"
        f"&route={route.legs[0].start.point};{route.legs[-1].end.point}"
    )


def _via(stops: Sequence[Place]) -> str:
    return f" via {'; '.join(stop.name or stop.label for stop in stops)}" if stops else ""
