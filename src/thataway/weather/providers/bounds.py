"""The plausible range of each quantity. A value outside it is discarded."""

from typing import NamedTuple


class Bounds(NamedTuple):
    low: float
    high: float
    slack: float = 0
    """How far a model's rounding may overshoot. Such a value is moved back to the bound."""

    def rejects(self, value: float | None) -> bool:
        return value is not None and not self.low - self.slack <= value <= self.high + self.slack

    def checked(self, value: float | None) -> float | None:
        return None if value is None or self.rejects(value) else min(max(value, self.low), self.high)


TEMPERATURE_C = Bounds(-95, 60)
FEELS_LIKE_C = Bounds(-120, 80)
PERCENT = Bounds(0, 100, slack=5)
PRESSURE_HPA = Bounds(850, 1100)
WIND_KMH = Bounds(0, 450)
BEARING = Bounds(0, 360)
UV_INDEX = Bounds(0, 30, slack=0.5)
PRECIPITATION_MM = Bounds(0, 1000, slack=0.1)
CAPE_J_PER_KG = Bounds(0, 15_000, slack=100)
AIRBORNE = Bounds(0, 100_000, slack=1)
"""Micrograms or grains per m³, and the indexes made from them, which have no ceiling of their own."""
