"""Turns a date and an hour on a place's own clock into a stretch of time."""

from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from typing import NamedTuple
from zoneinfo import ZoneInfo

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.weather import notices
from thataway.weather.notices import LocalTimeNow

MINUTE_S = 60
HOUR_S = 3600

_FORECAST_YEARS = range(1971, 3000)


class PeriodKind(Enum):
    NOW = auto()
    HOUR = auto()
    DAY = auto()


class Period(NamedTuple):
    """Times are Unix seconds. Sums run from `start` to `end`; for now, that is the UTC hour in progress."""

    kind: PeriodKind
    zone: ZoneInfo
    day: date
    start: int
    end: int
    moment: int
    """When a single reading is taken."""

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.zone)


class Horizon(NamedTuple):
    """How far from the present a kind of forecast reaches."""

    subject: str
    days_back: int
    days_ahead: int
    hours_back: int
    hours_ahead: int


WEATHER_HORIZON = Horizon("Weather", days_back=0, days_ahead=9, hours_back=24, hours_ahead=120)


class RequestedTime(NamedTuple):
    """The local date and hour of a request. An hour without a day is an hour of today."""

    now: datetime
    """In the place's zone."""
    zone: ZoneInfo
    day: date | None = None
    hour: int | None = None

    def period(self, horizon: Horizon) -> Period:
        today = self.now.date()
        if self.hour is not None:
            return self._hour(self.day or today, self.hour, horizon)
        if self.day:
            return self._day(self.day, horizon)
        moment = int(self.now.timestamp()) // MINUTE_S * MINUTE_S
        start = moment // HOUR_S * HOUR_S
        return Period(PeriodKind.NOW, self.zone, today, start, start + HOUR_S, moment)

    def whole_day(self) -> "RequestedTime":
        return RequestedTime(self.now, self.zone, self.day or self.now.date())

    def notices(self) -> list[Notice]:
        """Which hour was taken, where there could be doubt."""
        if self.hour is None:
            return []
        start = datetime.combine(self.day or self.now.date(), time(self.hour), self.zone)
        told: list[Notice] = []
        if self.day is None:
            told.append(
                notices.EarlierTodayAssumed(start) if self.hour < self.now.hour else notices.TodayAssumed(start)
            )
        if _repeated_s(start) > 0:
            told.append(notices.HourRepeated(start))
        return told

    def _day(self, day: date, horizon: Horizon) -> Period:
        today = self.now.date()
        first, last = today - timedelta(horizon.days_back), today + timedelta(horizon.days_ahead)
        if not first <= day <= last:
            raise InvalidArgument(notices.DayOutOfRange(horizon.subject, first, last, day, self._local_time()))
        start, end = (int(datetime.combine(one, time(), self.zone).timestamp()) for one in (day, day + timedelta(1)))
        return Period(PeriodKind.DAY, self.zone, day, start, end, start)

    def _hour(self, day: date, hour: int, horizon: Horizon) -> Period:
        wall = datetime.combine(day, time(hour), self.zone)
        start = int(wall.timestamp())
        hours_away = (start - self.now.timestamp()) / HOUR_S
        # An hour counts as long as any of it lies within reach.
        if not -horizon.hours_back - 1 < hours_away <= horizon.hours_ahead:
            advice = notices.AskForWholeDay() if hours_away > 0 else None
            reach = horizon.hours_back, horizon.hours_ahead
            raise InvalidArgument(notices.HourOutOfRange(horizon.subject, *reach, wall, self._local_time(), advice))
        if _repeated_s(wall) < 0:
            raise InvalidArgument(notices.HourSkipped(wall, self.zone.key))
        return Period(PeriodKind.HOUR, self.zone, day, start, start + HOUR_S, start)

    def _local_time(self) -> LocalTimeNow:
        return LocalTimeNow(self.now, self.zone.key)


def _repeated_s(wall: datetime) -> float:
    """Positive for a time that the clocks show twice, negative for one that they skip."""
    return wall.replace(fold=1).timestamp() - wall.timestamp()


def unix_time(moment: datetime) -> int:
    """A time that a service sent, in Unix seconds. Raises ValueError for an implausible year."""
    if moment.year not in _FORECAST_YEARS:
        raise ValueError("the time is out of range")
    return int(moment.timestamp())
