"""What a source of traffic data says about roads, whatever its format."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter, ValidationError

from thataway.core.geo import Box, Point
from thataway.core.place import Credit

type RoadLine = tuple[Point, ...]

DAWN_OF_TIME = datetime(1900, 1, 1, tzinfo=UTC)
END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)
MAX_SPEED_KMH = 250
EVERY_DAY = frozenset(range(1, 8))

_MAX_QUOTED = 80
_COMPASS = {"N": 0, "NE": 45, "E": 90, "SE": 135, "S": 180, "SW": 225, "W": 270, "NW": 315}
_Position = Annotated[list[Annotated[float, Field(allow_inf_nan=False)]], Field(min_length=2, max_length=4)]


def _on_earth(positions: list[list[float]]) -> list[list[float]]:
    if any(abs(lng) > 180 or abs(lat) > 90 for lng, lat, *_ in positions):
        raise ValueError("a position is not on the Earth (longitude comes first)")
    return positions


_POSITIONS = TypeAdapter[list[list[float]]](Annotated[list[_Position], Field(min_length=1), AfterValidator(_on_earth)])
_MOMENT = TypeAdapter[datetime](AwareDatetime)


class ValidityPeriod(NamedTuple):
    """From `start` to `end`, and within that only on `days` (Monday is 1) and in `hours`, which may span midnight."""

    start: datetime = DAWN_OF_TIME
    end: datetime = END_OF_TIME
    hours: tuple[time, time] | None = None
    days: frozenset[int] = EVERY_DAY
    zone: tzinfo = UTC

    def overlap(self, first: datetime, last: datetime) -> list[tuple[datetime, datetime]]:
        """The parts of a stretch of time that lie in this period."""
        if first >= self.end or last < self.start:
            return []
        first, last = max(first, self.start), min(last, self.end)
        if not self.hours and self.days == EVERY_DAY:
            return [(first, last)]
        opens, closes = self.hours or (time(), time())
        eve = first.astimezone(self.zone).date() - timedelta(1)
        parts = []
        for day in (eve + timedelta(offset) for offset in range((last - first).days + 3)):
            begin = datetime.combine(day, opens, self.zone)
            end = datetime.combine(day + timedelta(closes <= opens), closes, self.zone)
            if day.isoweekday() in self.days and first < end and last >= begin:
                parts.append((max(first, begin), min(last, end)))
        return parts


@dataclass(frozen=True, slots=True)
class RoadCondition:
    line: RoadLine
    """In the direction of travel. A single point stands for the road there, both ways."""
    speed_kmh: float | None
    """None where the road is closed."""
    periods: tuple[ValidityPeriod, ...] = (ValidityPeriod(),)
    exceptions: tuple[ValidityPeriod, ...] = ()

    def holds_during(self, first: datetime, last: datetime) -> bool:
        parts = (part for period in self.periods for part in period.overlap(first, last))
        return any(all(part not in exception.overlap(*part) for exception in self.exceptions) for part in parts)


@dataclass(eq=False)
class Report:
    """One reading of one source."""

    conditions: Sequence[RoadCondition]
    faults: Sequence[str] = ()
    """What was left out, and why."""
    credit: Credit | None = None
    _bounds: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        corners = (np.array(condition.line) for condition in self.conditions)
        self._bounds = np.array([(*line.min(axis=0), *line.max(axis=0)) for line in corners]).reshape(-1, 4)

    def within(self, box: Box) -> list[RoadCondition]:
        south, west, north, east = self._bounds.T
        meets = (north >= box.south) & (south <= box.north) & (east >= box.west) & (west <= box.east)
        return [self.conditions[index] for index in np.flatnonzero(meets).tolist()]


def gather[Entry](
    entries: Iterable[Entry], read: Callable[[Entry], Iterable[RoadCondition]], credit: Credit | None = None
) -> Report:
    """Read each entry of a feed. One that is malformed is reported, and does not stop the others."""
    conditions, faults = [], []
    for number, entry in enumerate(entries, 1):
        try:
            conditions += list(read(entry))
        except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError) as error:
            faults.append(f"entry {number}: {_cause(error)}")
    return Report(conditions, faults, credit)


def moment(text: object, default: datetime) -> datetime:
    """An RFC 3339 time, if there is one."""
    return min(max(_MOMENT.validate_python(text), DAWN_OF_TIME), END_OF_TIME) if text else default


def line_of(positions: object) -> RoadLine:
    """From longitudes and latitudes."""
    return tuple(Point(lat, lng) for lng, lat, *_ in _POSITIONS.validate_python(positions))


def lines_of(geometry: dict[str, object]) -> list[RoadLine]:
    """From GeoJSON. A MultiPoint is taken for the ends of a stretch, as WZDx has it."""
    match str(geometry["type"]).lower(), geometry["coordinates"]:
        case "linestring" | "multipoint", positions:
            return [line_of(positions)]
        case "multilinestring", list(parts):
            return [line_of(positions) for positions in parts]
        case "point", position:
            return [line_of([position])]
    raise ValueError("its geometry is not a line")


def agreement(line: RoadLine, compass_point: str) -> float:
    """From 1 where a line heads towards N, NE and so on, to -1 where it heads away."""
    north, east = line[-1].lat - line[0].lat, (line[-1].lng - line[0].lng) * math.cos(math.radians(line[0].lat))
    return math.cos(math.atan2(east, north) - math.radians(_COMPASS[compass_point]))


def both_ways(line: RoadLine) -> list[RoadLine]:
    return [line, line[::-1]] if len(line) > 1 else [line]


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        names = "".join(f"{part}: " for part in fault["loc"] if isinstance(part, str))
        return (names or ("its coordinates: " if fault["loc"] else "")) + fault["msg"].removeprefix("Value error, ")
    if isinstance(error, KeyError):
        return f"{str(error)[:_MAX_QUOTED]} is missing or unknown"
    return str(error)[:_MAX_QUOTED] if isinstance(error, ValueError) else "it is not laid out as its format prescribes"
