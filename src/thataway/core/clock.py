"""The time now, and the time zone and country of a position."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

import tzfpy

from thataway.core.geo import Point

_SHARED_ZONES = ("Europe/Belgrade", "Asia/Bangkok")
"""These also serve Kosovo and northern Vietnam."""


@dataclass(frozen=True, slots=True)
class Clock:
    """The machine's clock, or one frozen for repeatable runs."""

    frozen_at: datetime | None = None

    def now(self) -> datetime:
        return self.frozen_at.astimezone(UTC) if self.frozen_at else datetime.now(UTC)


def zone_at(point: Point) -> ZoneInfo:
    return ZoneInfo(tzfpy.get_tz(point.lng, point.lat) or "UTC")


def country_at(point: Point) -> str:
    """The country code, from the time zone. Empty at sea, and where countries share a zone."""
    return _countries_of_zones().get(zone_at(point).key, "")


@cache
def _countries_of_zones() -> dict[str, str]:
    return {zone: country_code for country_code, _, zone, *_ in zone_table("zone.tab") if zone not in _SHARED_ZONES}


@cache
def zone_table(name: str) -> list[list[str]]:
    """The rows of one of the time-zone database's tables."""
    lines = (files("tzdata") / "zoneinfo" / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
