"""One weather service's forecast for one place, in the units of `report`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from thataway.core.place import Credit
from thataway.weather.conditions import SkyCondition
from thataway.weather.periods import Period
from thataway.weather.report import AirState, Weather
from thataway.weather.series import Samples, Spans


class Nowcast(NamedTuple):
    """The service's current conditions, which are finer than its hourly values."""

    moment: int
    reading: AirState
    condition: SkyCondition | None
    gust: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeline:
    credit: Credit
    steps: Spans
    """The intervals that the forecast covers, including those with missing values."""
    readings: Mapping[str, Samples]
    """One for each field of AirState."""
    conditions: Spans
    precipitation: Spans
    """Rain and snow together."""
    snow: Spans
    precipitation_chance: Spans
    thunder_chance: Spans
    gusts: Spans
    highs: Spans = field(default_factory=Spans)
    """For steps longer than an hour, whose readings miss the extremes."""
    lows: Spans = field(default_factory=Spans)
    nowcast: Nowcast | None = None
    implausible_at: tuple[int, ...] = ()
    """When the temperature is impossible, which discredits the other values of that time."""
    summaries: dict[Period, Weather] = field(default_factory=dict)
    """A cache, kept here so that it is dropped with the forecast."""
