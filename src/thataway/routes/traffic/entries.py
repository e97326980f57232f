"""What the readers of all traffic formats share: times, geometries, directions, and faults in single entries."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import groupby
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from thataway.core.dates import dates_in
from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Credit
from thataway.core.text import clean
from thataway.routes.traffic import notices
from thataway.routes.traffic.conditions import Report, RoadCondition, RoadLine
from thataway.routes.traffic.periods import DAWN_OF_TIME, END_OF_TIME

MAX_QUOTED = 80
MIN_AGREEMENT = 0.25
"""A line that follows a compass direction less than this runs across it."""

_HEADINGS = {"n": 0, "ne": 45, "e": 90, "se": 135, "s": 180, "sw": 225, "w": 270, "nw": 315}
_DIRECTION_FILLER = re.compile(r"(?<=n)orth|(?<=s)outh|(?<=e)ast|(?<=w)est|bound|[\W_]")
_END_OF_DAY = re.compile(r"(?<![\d:+-])24(?=:00(?::00(?:\.0+)?)?(?![\d:.]))")
_BEFORE_THE_TIME = re.compile(r"(?<=\d)T(?=\d)|,? (?=\d\d?:\d)", re.IGNORECASE)
_Position = Annotated[list[Annotated[float, Field(allow_inf_nan=False)]], Field(min_length=2, max_length=4)]
_POSITIONS = TypeAdapter[list[list[float]]](Annotated[list[_Position], Field(min_length=1)])


def read_entries[Entry](
    entries: Iterable[Entry], read: Callable[[Entry], Iterable[RoadCondition]], credit: Credit | None = None
) -> Report:
    """A malformed entry is reported, and does not stop the others."""
    conditions, faults = [], []
    for number, entry in enumerate(entries, 1):
        try:
            conditions += list(read(entry))
        except InvalidArgument as error:
            faults.append(notices.BadEntry(number, error.notice))
        except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError) as error:
            faults.append(notices.BadEntry(number, _cause(error)))
    return Report(conditions, faults, credit)


def label(text: object) -> str:
    """A short name from a feed, fit to be shown."""
    return " ".join(clean(text).split())[:MAX_QUOTED] if isinstance(text, str) else ""


def keyword(text: object) -> str:
    """A value of an enumeration, in lower case."""
    return "" if text is None else unicodedata.normalize("NFKC", str(text)).strip().lower().removesuffix(".")


def read_date(text: str) -> date:
    days = set(dates_in(text)) - {None}
    if len(days) > 1:
        raise InvalidArgument(notices.AmbiguousDay(label(text)))
    if not (day := next(iter(days), None)):
        raise InvalidArgument(notices.BadValue(repr(label(text)), "not a date such as 2030-06-01"))
    return day


def date_and_rest(text: str) -> tuple[date, str]:
    """The date that a text begins with, and the time or times after it."""
    day, *rest = _BEFORE_THE_TIME.split(text.strip(), maxsplit=1)
    return read_date(day), "".join(rest)


def read_moment(text: str | None, default: datetime, zone: tzinfo | None) -> datetime:
    """A date and an ISO 8601 time, or `default` for none. One without an offset is in `zone`, or else an error."""
    if not text:
        return default
    day, clock = date_and_rest(text)
    days = bool(_END_OF_DAY.match(clock))
    try:
        found = datetime.combine(day, read_clock(clock or "00:00"))
    except ValueError:
        raise InvalidArgument(
            notices.BadValue(repr(label(text)), "not a time such as 2030-06-01T09:00+02:00")
        ) from None
    if not (found.tzinfo or zone):
        raise InvalidArgument(notices.BadValue(repr(label(text)), "it needs a timezone offset, such as +02:00 or Z"))
    return min(max(found.replace(tzinfo=found.tzinfo or zone), DAWN_OF_TIME), END_OF_TIME) + timedelta(days)


def read_clock(text: str) -> time:
    """A time of day. 24:00 is midnight."""
    return time.fromisoformat(_END_OF_DAY.sub("00", re.sub(r"^(?=\d:)", "0", text.strip().upper())))


def line_of(positions: object) -> RoadLine:
    """From longitudes and latitudes."""
    line = tuple(Point(lat, lng) for lng, lat, *_ in _POSITIONS.validate_python(positions))
    if all(abs(lat) <= 90 and abs(lng) <= 180 for lat, lng in line):
        return line
    is_swapped = all(abs(lng) <= 90 and abs(lat) <= 180 for lat, lng in line)
    raise InvalidArgument(notices.SwappedCoordinates() if is_swapped else notices.OffTheEarth())


def lines_of(geometry: dict[str, object]) -> list[RoadLine]:
    """From GeoJSON. A MultiPoint is taken for the ends of a stretch, as WZDx has it."""
    match keyword(geometry["type"]), geometry["coordinates"]:
        case "linestring" | "multipoint", positions:
            parts = [positions]
        case "multilinestring", list(parts):
            pass
        case "point", position:
            parts = [[position]]
        case _:
            raise InvalidArgument(notices.NotALine())
    return [tuple(point for point, _ in groupby(line_of(positions))) for positions in parts]


def heading_of(direction: object) -> float | None:
    """Degrees from north for "NE", "southbound" and the like; None for "both", "unknown" or any other word."""
    return _HEADINGS.get(_DIRECTION_FILLER.sub("", keyword(direction)))


def agreement(line: RoadLine, heading: float) -> float:
    """From 1 where a line runs along a heading, to -1 where it runs against it. 0 for a loop."""
    north, east = line[-1].lat - line[0].lat, (line[-1].lng - line[0].lng) * math.cos(math.radians(line[0].lat))
    return math.cos(math.atan2(east, north) - math.radians(heading)) if north or east else 0.0


def directed(condition: RoadCondition, heading: float | None) -> list[RoadCondition]:
    """Turns a condition whose points are in no order towards a heading. In doubt it holds both ways."""
    if len(condition.line) == 1:
        return [replace(condition, heading=heading)]
    share = 0 if heading is None else agreement(condition.line, heading)
    backwards = replace(condition, line=condition.line[::-1])
    return [condition, backwards] if abs(share) < MIN_AGREEMENT else [condition if share > 0 else backwards]


def _cause(error: Exception) -> Notice:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return notices.BadValue(
            next((part for part in fault["loc"] if isinstance(part, str)), "coordinates"), fault["msg"]
        )
    if isinstance(error, KeyError):
        return notices.MissingValue(label(str(error)))
    return notices.BadValue("A value", label(str(error))) if isinstance(error, ValueError) else notices.BadStructure()
