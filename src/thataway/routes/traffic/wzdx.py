"""Work Zone Data Exchange feeds, versions 3 and 4."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC
from functools import partial
from typing import Any

from thataway.core.errors import InvalidArgument
from thataway.core.place import Credit
from thataway.routes.traffic.conditions import Report, RoadCondition, RoadLine
from thataway.routes.traffic.entries import directed, heading_of, keyword, label, lines_of, read_entries, read_moment
from thataway.routes.traffic.notices import AlternatingTraffic
from thataway.routes.traffic.periods import DAWN_OF_TIME, END_OF_TIME, ValidityPeriod

_CLOSED = "all-lanes-closed"
_ALTERNATING_IMPACTS = ("alternating-one-way", "flagging", "temporary-traffic-signal")
_ALTERNATING_LANES = ("alternating-flow", "alternating-one-way")
_SAYS_ALTERNATING = re.compile(
    r"alternating[- ](?:(?:one|single)[- ](?:way|lane)[- ])?traffic|(?:one|single)[- ](?:way|lane),? alternating", re.I
)
_SAYS_CLOSED = re.compile(r"(?:road|ramp|highway|bridge) (?:is )?closed|full(?:y closed| closure)", re.I)


def read_wzdx(features: list[Any], about: dict[str, Any]) -> Report:
    publisher = label(about.get("publisher"))
    read = partial(_conditions, in_order=_draws_in_order(features))
    return read_entries(features, read, Credit(publisher, "") if publisher else None)


def _conditions(feature: dict[str, Any], *, in_order: bool) -> list[RoadCondition]:
    event = _event(feature)
    if keyword(event.get("vehicle_impact")) not in (_CLOSED, *_ALTERNATING_IMPACTS):
        return []
    if keyword(event.get("event_type")) == "detour" or keyword(event.get("event_status")) in ("cancelled", "completed"):
        return []
    start, end = read_moment(event["start_date"], DAWN_OF_TIME, UTC), read_moment(event["end_date"], END_OF_TIME, UTC)
    road = label(next(iter(event.get("road_names") or ()), event.get("road_name")))
    caution = AlternatingTraffic(road) if _is_alternating(event) else None
    conditions = []
    for line in lines_of(feature["geometry"]):
        condition = RoadCondition(line, periods=(ValidityPeriod(start, end),), caution=caution)
        if caution:  # Both directions wait.
            conditions += directed(condition, None)
        elif in_order and len(line) > 1:
            conditions.append(condition)
        else:
            conditions += directed(condition, heading_of(event.get("direction")))
    return conditions


def _is_alternating(event: dict[str, Any]) -> bool:
    """Colorado calls a direction's lanes closed while its traffic takes turns in the other's, and says so in prose."""
    description = event.get("description") or ""
    return (
        keyword(event["vehicle_impact"]) != _CLOSED
        or any(keyword(lane.get("status")) in _ALTERNATING_LANES for lane in event.get("lanes") or ())
        or bool(_SAYS_ALTERNATING.search(description) and not _SAYS_CLOSED.search(description))
    )


def _draws_in_order(features: list[Any]) -> bool:
    """A line should run in the direction of travel. A feed that gives both directions one line ignores that."""
    headings: dict[RoadLine, set[float | None]] = defaultdict(set)
    for feature in features:
        with suppress(AttributeError, LookupError, TypeError, ValueError, InvalidArgument):  # Reported when it is read.
            line = lines_of(feature["geometry"])[0]
            if line[0] != line[-1]:
                headings[line].add(heading_of(_event(feature)["direction"]))
    return not any(seen >= {0, 180} or seen >= {90, 270} for seen in headings.values())


def _event(feature: dict[str, Any]) -> dict[str, Any]:
    properties: dict[str, Any] = feature["properties"]
    return {**properties, **properties.get("core_details", {})}
