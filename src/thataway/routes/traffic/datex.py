"""DATEX II situation publications, versions 2 and 3, where they locate a closure by a line of coordinates."""

from collections.abc import Iterator
from datetime import time, tzinfo
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from thataway.core.clock import zone_at
from thataway.core.errors import InvalidArgument
from thataway.routes.traffic.conditions import (
    DAWN_OF_TIME,
    END_OF_TIME,
    EVERY_DAY,
    Report,
    RoadCondition,
    RoadLine,
    ValidityPeriod,
    both_ways,
    gather,
    line_of,
    moment,
)

_CLOSURES = frozenset({"roadClosed", "carriagewayClosures"})
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DIRECTIONS = ("directionRelativeOnLinearSection", "directionOnLinearSection", "alertCDirectionCoded")
_BOTH_WAYS = frozenset({"both", "bothWays", "allDirections"})


def read_datex(body: bytes) -> Report:
    try:
        root = fromstring(body, forbid_dtd=True)
    except (ParseError, ValueError, LookupError) as error:
        raise InvalidArgument(f"It is not plain, well-formed XML ({type(error).__name__}).") from None
    if root.find(".//{*}publicationTime") is None:
        raise InvalidArgument("It is XML, but not a DATEX II publication. Open511 must be asked for as JSON.")
    real = (one for one in root.iterfind(".//{*}situation") if _text(one, "informationStatus") in ("real", ""))
    return gather((record for one in real for record in one.iterfind("{*}situationRecord")), _closures)


def _closures(record: Element) -> list[RoadCondition]:
    if _text(record, "roadOrCarriagewayOrLaneManagementType") not in _CLOSURES or not _binds_cars(record):
        return []
    lines = [line for location in _linear_locations(record) for line in _lines(location)]
    if not lines:
        raise ValueError("a closure has no gmlLineString, and other locations are not read")
    whole = ValidityPeriod(
        moment(_text(record, "overallStartTime"), DAWN_OF_TIME), moment(_text(record, "overallEndTime"), END_OF_TIME)
    )
    if _text(record, "validityStatus") == "active":  # It holds now, whatever its periods say.
        return [RoadCondition(line, None, (whole,)) for line in lines]
    zone = zone_at(lines[0][0])
    periods = tuple(_periods(record, "validPeriod", whole, zone)) or (whole,)
    return [
        RoadCondition(line, None, periods, tuple(_periods(record, "exceptionPeriod", whole, zone))) for line in lines
    ]


def _binds_cars(record: Element) -> bool:
    if _text(record, "validityStatus") == "suspended" or "true" in (_text(record, "end"), _text(record, "cancel")):
        return False
    vehicles = record.findall("{*}forVehiclesWithCharacteristicsOf")
    return not vehicles or any(len(one) == 1 and _text(one, "vehicleType") in ("anyVehicle", "car") for one in vehicles)


def _linear_locations(record: Element) -> Iterator[Element]:
    """The record's own locations. A diversion that it recommends has a line too."""
    for group in (*record.iterfind("{*}groupOfLocations"), *record.iterfind("{*}locationReference")):
        yield from (
            group.findall("{*}locationContainedInGroup") or group.findall("{*}locationContainedInItinerary") or [group]
        )


def _lines(location: Element) -> Iterator[RoadLine]:
    two_way = any(_text(location, name) in _BOTH_WAYS for name in _DIRECTIONS)
    for drawn in location.iterfind(".//{*}gmlLineString"):
        numbers = [float(number) for number in _text(drawn, "posList").split()]
        step = int(drawn.get("srsDimension") or 2)
        line = line_of([[lng, lat] for lat, lng in zip(numbers[::step], numbers[1::step], strict=True)])
        if len(line) > 1:
            yield from both_ways(line) if two_way else [line]


def _periods(record: Element, name: str, whole: ValidityPeriod, zone: tzinfo) -> Iterator[ValidityPeriod]:
    for period in record.iterfind(f".//{{*}}{name}"):
        if _text(period, "applicableWeek") or _text(period, "applicableMonth"):
            raise ValueError("periods by week or month are not read")
        start = max(whole.start, moment(_text(period, "startOfPeriod"), DAWN_OF_TIME))
        end = min(whole.end, moment(_text(period, "endOfPeriod"), END_OF_TIME))
        days = frozenset(_DAYS.index((day.text or "").strip()) + 1 for day in period.iterfind(".//{*}applicableDay"))
        daily = period.findall("{*}recurringTimePeriodOfDay")
        if not daily:
            yield ValidityPeriod(start, end, None, days or EVERY_DAY, zone)
        for hours in daily:
            opens, closes = (time.fromisoformat(_text(hours, f"{edge}TimeOfPeriod")) for edge in ("start", "end"))
            naive = opens.replace(tzinfo=None), closes.replace(tzinfo=None)
            yield ValidityPeriod(start, end, naive, days or EVERY_DAY, opens.tzinfo or zone)


def _text(parent: Element, name: str) -> str:
    return parent.findtext(f".//{{*}}{name}", "").strip()
