"""A trip that is asked for, and the routes that answer it, whichever engine finds them."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Credit, Place
from thataway.core.values import value


class Mode(StrEnum):
    DRIVE = "DRIVE"
    WALK = "WALK"
    BICYCLE = "BICYCLE"
    TRANSIT = "TRANSIT"


@value
class Modifiers:
    avoid_tolls: bool = False
    avoid_highways: bool = False
    avoid_ferries: bool = False
    wheelchair: bool = False


@value
class Trip:
    waypoints: Sequence[Place]
    """The origin, any stops, and the destination."""
    mode: Mode
    time: datetime
    """When to set out, or with `arrive_by` when to be there."""
    arrive_by: bool = False
    live: bool = False
    """Use live traffic, or live delays."""
    alternatives: bool = False
    optimize_order: bool = False
    modifiers: Modifiers = Modifiers()
    with_shape: bool = False
    with_steps: bool = False
    language: str = "en"
    is_time_given: bool = False
    """Whether the caller named the time. If not, a drive without live traffic takes typical daytime conditions."""


@value
class StopCall:
    """A vehicle at a stop."""

    name: str
    point: Point
    time: datetime
    """In the stop's own zone, with any delay included."""
    platform: str = ""
    delay_s: int | None = None
    """None where there is no live data."""


@value
class Ride:
    """A stretch aboard one vehicle."""

    line: str
    vehicle: str
    """BUS, TRAM, SUBWAY, RAIL, FERRY and the like."""
    agency: str
    headsign: str
    board: StopCall
    alight: StopCall
    stop_count: int
    headway_s: int | None = None
    """Set where the service runs to an interval, so that its times are estimates."""
    stay_aboard: bool = False
    """The traveller is already on this vehicle from the ride before."""
    alerts: tuple[str, ...] = ()


@value
class Step:
    instruction: str
    mode: Mode
    distance_m: float
    duration_s: float
    ride: Ride | None = None


@value
class Climb:
    ascent_m: float
    descent_m: float
    profile_m: Sequence[float]
    """Heights at equal distances, from the start to the end."""


@value
class Leg:
    """From one waypoint to the next."""

    start: Place
    end: Place
    distance_m: float
    duration_s: float
    steps: Sequence[Step] = ()
    climb: Climb | None = None
    """Given with the steps of a walk or a ride, where heights are known."""


@value
class Route:
    legs: Sequence[Leg]
    departure: datetime
    arrival: datetime
    shape: Sequence[Point] = ()
    stop_order: Sequence[int] = ()
    """Where the order was optimised: the index of each stop in the request, in the order of the visits."""
    credits: Sequence[Credit] = ()
    """Sources besides OpenStreetMap."""

    @property
    def waypoints(self) -> list[Place]:
        """In the order of the visits."""
        return [self.legs[0].start, *[leg.end for leg in self.legs]]

    @property
    def distance_m(self) -> float:
        return sum([leg.distance_m for leg in self.legs])


@value
class Plan:
    """The routes, best first. None means that the data covers the trip and holds no way to make it."""

    routes: Sequence[Route] = ()
    notices: Sequence[Notice] = ()
