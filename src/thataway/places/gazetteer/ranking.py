"""Ranks areas that share a name. Scores are on the scale of prominence: 0.1 is worth ten times the people."""

from collections.abc import Sequence
from typing import NamedTuple

from thataway.places.gazetteer.area import Area, AreaMatch, AreaParse, Level, Naming
from thataway.places.query import Bias

QUALITY = {
    Naming.OWN: 1.0,
    Naming.VARIANT: 0.9,
    Naming.ALTERNATE: 0.8,
    Naming.FOREIGN_SCRIPT: 0.4,
    Naming.CODE: 0.7,
    Naming.OBSCURE: 0.5,
    Naming.QUALIFIER: 0.4,
    Naming.AIRPORT: 0.3,
}
BELIEVABLE_QUALITY = 0.6

_QUALITY_WEIGHT = 0.5
_REGION_BONUS = 0.23
_BIAS_BONUS = 0.38
_BIAS_HALVES_AT_M = 120_000
_CLOSE_CALL, _CLOSE_CALL_OF_STATES = 0.07, 0.22
_SAME_PLACE_WITHIN_M = 10_000
_MAX_RIVALS = 3


class Preference(NamedTuple):
    bias: Bias | None = None
    region_code: str = ""

    def score(self, area: Area, quality: float) -> float:
        score = area.prominence - _QUALITY_WEIGHT * (1 - quality)
        if area.country_code == self.region_code:
            score += _REGION_BONUS
        if self.bias:
            # A state's radius says too little about where it ends.
            reach = (self.bias.radius_m or 0) + area.radius_m * (1 if area.is_settlement else 0.5)
            beyond = max(0.0, self.bias.centre.distance_to(area.point) - reach)
            score += _BIAS_BONUS / (1 + beyond / _BIAS_HALVES_AT_M)
        return score


def choose(readings: Sequence[AreaParse]) -> AreaMatch:
    """The best of several parses of the same words, with the rivals that came close."""
    best = readings[0]
    close = (other.area for other in readings[1:] if best.score - other.score < _margin(best, other))
    rivals = tuple(dict.fromkeys(area for area in close if not _overlap(area, best.area)))[:_MAX_RIVALS]
    return AreaMatch(best.area, best.quality, not rivals and best.quality >= BELIEVABLE_QUALITY, rivals)


def _margin(best: AreaParse, other: AreaParse) -> float:
    """Georgia the state is worth a mention beside Georgia the country, though it scores well below it."""
    are_both_large = max(best.area.level, other.area.level) <= Level.STATE and other.quality == 1
    return _CLOSE_CALL_OF_STATES if are_both_large else _CLOSE_CALL


def _overlap(one: Area, other: Area) -> bool:
    if one.key in other.lineage or other.key in one.lineage:
        return True
    return one.point.distance_to(other.point) < _SAME_PLACE_WITHIN_M
