"""The query for a departure board, and its answer."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from thataway.core.notices import Notice
from thataway.core.place import Credit, Place
from thataway.routes.trip import Ride


class BoardQuery(NamedTuple):
    place: Place
    time: datetime
    limit: int
    line: str = ""
    language: str = "en"


class Departure(NamedTuple):
    ride: Ride
    """From the stop to the end of the line."""
    distance_m: float
    """From the place to the stop, in a straight line."""
    cancelled: bool
    """It does not run, or passes this stop."""


class Board(NamedTuple):
    departures: Sequence[Departure]
    credits: Sequence[Credit]
    notices: Sequence[Notice]
