"""Work Zone Data Exchange feeds, versions 3 and 4."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

from thataway.core.place import Credit
from thataway.routes.traffic.conditions import (
    DAWN_OF_TIME,
    END_OF_TIME,
    Report,
    RoadCondition,
    RoadLine,
    ValidityPeriod,
    agreement,
    gather,
    lines_of,
    moment,
)

_BOUND = {"northbound": "N", "eastbound": "E", "southbound": "S", "westbound": "W"}


def read_wzdx(features: list[Any], about: dict[str, Any]) -> Report:
    publisher = about.get("publisher")
    credit = Credit(publisher, "") if isinstance(publisher, str) else None
    return gather(features, partial(_closures, in_order=_draws_in_order(features)), credit)


def _closures(feature: dict[str, Any], *, in_order: bool) -> list[RoadCondition]:
    event = _event(feature)
    if event.get("vehicle_impact") != "all-lanes-closed" or event.get("event_type") == "detour":
        return []
    if event.get("event_status") in ("cancelled", "completed"):
        return []
    period = ValidityPeriod(moment(event["start_date"], DAWN_OF_TIME), moment(event["end_date"], END_OF_TIME))
    lines = [line for line in lines_of(feature["geometry"]) if len(line) > 1]
    if not in_order and (bound := _BOUND.get(event["direction"])):
        lines = [line if agreement(line, bound) >= 0 else line[::-1] for line in lines]
    return [RoadCondition(line, None, (period,)) for line in lines]


def _draws_in_order(features: list[Any]) -> bool:
    """A line should run in the direction of travel. A feed that gives both directions one line ignores that."""
    directions: dict[RoadLine, set[str]] = defaultdict(set)
    for feature in features:
        with suppress(AttributeError, LookupError, TypeError, ValueError):  # `gather` reports it.
            line = lines_of(feature["geometry"])[0]
            if line[0] != line[-1]:
                directions[line].add(_BOUND[_event(feature)["direction"]])
    return not any(bounds >= {"N", "S"} or bounds >= {"E", "W"} for bounds in directions.values())


def _event(feature: dict[str, Any]) -> dict[str, Any]:
    properties: dict[str, Any] = feature["properties"]
    return {**properties, **properties.get("core_details", {})}
