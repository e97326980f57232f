"""Our own format: GeoJSON lines in the direction of travel, each with a speed or closed, and a time of expiry."""

import re
from typing import Any

from pydantic import BaseModel, Field

from thataway.core.errors import InvalidArgument
from thataway.routes.traffic import notices
from thataway.routes.traffic.conditions import MAX_SPEED_KMH, Report, RoadCondition
from thataway.routes.traffic.entries import keyword, lines_of, read_entries, read_moment
from thataway.routes.traffic.periods import DAWN_OF_TIME, END_OF_TIME, ValidityPeriod

_DECIMAL_COMMA = re.compile(r"^(\d+),(\d\d?)$")


class _Properties(BaseModel):
    speed_kmh: float | None = Field(None, ge=0, le=MAX_SPEED_KMH)
    closed: bool | None = None
    starts: str = ""
    expires: str


def read_geojson(features: list[Any]) -> Report:
    return read_entries(features, _conditions)


def _conditions(feature: dict[str, Any]) -> list[RoadCondition]:
    # A GIS that exports a table writes every column, in the letter case of its heading, and blank where unused.
    cells = {keyword(key): _tidied(value) for key, value in feature["properties"].items()}
    given = _Properties.model_validate({key: value for key, value in cells.items() if value not in (None, "")})
    if isinstance(cells.get("speed_kmh"), bool):
        raise InvalidArgument(notices.BadValue("speed_kmh", "it must be a number"))
    if not given.closed and given.speed_kmh is None:
        if given.closed is None:
            raise InvalidArgument(notices.NoEffect())
        return []
    lines = lines_of(feature["geometry"])
    if not given.closed and any(len(line) == 1 for line in lines):
        raise InvalidArgument(notices.NotALine())
    period = ValidityPeriod(
        read_moment(given.starts, DAWN_OF_TIME, None), read_moment(given.expires, END_OF_TIME, None)
    )
    return [RoadCondition(line, None if given.closed else given.speed_kmh, (period,)) for line in lines]


def _tidied(value: object) -> object:
    return _DECIMAL_COMMA.sub(r"\1.\2", value.strip()) if isinstance(value, str) else value
