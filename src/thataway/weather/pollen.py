"""A day's pollen, graded on the scale of the US National Allergy Bureau."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import date
from statistics import fmean
from typing import NamedTuple

from thataway.core.errors import NotFound
from thataway.weather import notices
from thataway.weather.periods import Horizon, Period
from thataway.weather.series import Samples

POLLEN_HORIZON = Horizon("Pollen", days_back=0, days_ahead=4, hours_back=0, hours_ahead=0)

_CATEGORIES = ("None", "Very low", "Low", "Moderate", "High", "Very high")
# The daily mean, in grains per m³, at which each category after the first begins.
_THRESHOLDS = {
    "tree": (0.1, 1, 15, 90, 1500),
    "grass": (0.1, 1, 5, 20, 200),
    "weed": (0.1, 1, 10, 50, 500),
}
_GROUP_OF_PLANT = {
    "alder": "tree",
    "birch": "tree",
    "olive": "tree",
    "grass": "grass",
    "mugwort": "weed",
    "ragweed": "weed",
}
POLLEN_VARIABLES = tuple(f"{plant}_pollen" for plant in _GROUP_OF_PLANT)


class PollenLevel(NamedTuple):
    grains_per_m3: float
    level: int
    category: str


class Pollen(NamedTuple):
    day: date
    groups: Mapping[str, PollenLevel]
    plants: Mapping[str, PollenLevel]


def count(series: Mapping[str, Samples], period: Period) -> Pollen:
    plants = {}
    totals: dict[str, float] = {}
    for (plant, group), variable in zip(_GROUP_OF_PLANT.items(), POLLEN_VARIABLES, strict=True):
        if hours := series.get(variable, Samples()).during(period.start, period.end):
            grains = fmean(hours.values())
            plants[plant] = _graded(grains, group)
            totals[group] = totals.get(group, 0) + grains
    if not plants:
        raise NotFound(notices.NoPollenData())
    return Pollen(period.day, {group: _graded(grains, group) for group, grains in totals.items()}, plants)


def _graded(grains: float, group: str) -> PollenLevel:
    grains = round(grains, 1)
    level = bisect_right(_THRESHOLDS[group], grains)
    return PollenLevel(grains, level, _CATEGORIES[level])
