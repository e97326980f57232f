"""Our own format: GeoJSON lines in the direction of travel, each with a speed or closed, and a time of expiry."""

from typing import Any

from pydantic import AwareDatetime, BaseModel, Field

from thataway.routes.traffic.conditions import (
    DAWN_OF_TIME,
    MAX_SPEED_KMH,
    Report,
    RoadCondition,
    ValidityPeriod,
    gather,
    lines_of,
)


class _Properties(BaseModel):
    speed_kmh: float | None = Field(None, ge=0, le=MAX_SPEED_KMH)
    closed: bool = False
    starts: AwareDatetime = DAWN_OF_TIME
    expires: AwareDatetime


def read_geojson(features: list[Any]) -> Report:
    return gather(features, _conditions)


def _conditions(feature: dict[str, Any]) -> list[RoadCondition]:
    # A GIS that exports a table writes every column, in the letter case of its heading, and blank where unused.
    cells = {key.strip().lower(): _trimmed(value) for key, value in feature["properties"].items()}
    given = _Properties.model_validate({key: value for key, value in cells.items() if value not in (None, "")})
    if isinstance(cells.get("speed_kmh"), bool):
        raise ValueError("speed_kmh must be a number")
    if not given.closed and given.speed_kmh is None:
        if cells.get("closed") in (None, ""):
            raise ValueError("it needs speed_kmh or closed")
        return []
    lines = lines_of(feature["geometry"])
    if any(len(line) < 2 for line in lines):
        raise ValueError("its geometry is not a line")
    speed_kmh = None if given.closed else given.speed_kmh
    return [RoadCondition(line, speed_kmh, (ValidityPeriod(given.starts, given.expires),)) for line in lines]


def _trimmed(value: object) -> object:
    return value.strip() if isinstance(value, str) else value
