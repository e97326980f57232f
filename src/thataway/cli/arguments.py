"""Positions, places, days and times as a person types them."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

import click

from thataway.cli.notices import InvalidDay, InvalidTime
from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.places.coordinates import parse_point

_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}


def _position(text: str) -> Point:
    if point := parse_point(text):
        return point
    raise ValueError("write it as latitude,longitude, such as 60.17,24.94")


POSITION = click.types.FuncParamType(_position)
POSITION.name = "lat,lng"


def location(text: str) -> dict[str, object]:
    if point := parse_point(text):
        return {"latLng": {"latitude": point.lat, "longitude": point.lng}}
    return {"address": text}


def day_in(text: str, today: date) -> date:
    if text.lower() in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[text.lower()])
    with suppress(ValueError):
        return date.fromisoformat(text)
    raise InvalidArgument(InvalidDay(text, today))


def moment_in(text: str, now: datetime) -> datetime:
    """A time without an offset is on the clock of `now`; without a date it is the next such time."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    with suppress(ValueError):
        clock = time.fromisoformat(text.zfill(len("00:00")) if ":" in text else text)
        moment = datetime.combine(now.date(), clock, clock.tzinfo or now.tzinfo)
        return moment if moment >= now.replace(second=0, microsecond=0) else moment + timedelta(days=1)
    raise InvalidArgument(InvalidTime(text, now.date()))
