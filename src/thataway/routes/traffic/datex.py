"""DATEX II situation publications, versions 2 and 3, where they locate a closure by coordinates."""

from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from thataway.core.errors import InvalidArgument
from thataway.routes.traffic import notices
from thataway.routes.traffic.conditions import Report, RoadCondition, RoadLine
from thataway.routes.traffic.datex_validity import read_validity, text_of, value_of, values_of
from thataway.routes.traffic.entries import directed, heading_of, label, line_of, read_entries

# Values of enumerations, in lower case.
_CLOSURES = {"roadclosed", "carriagewayclosures", "closedpermanentlyforthewinter", "overnightclosures"}
_BLOCKAGES = {"roadblocked", "carriagewayblocked"}
_INTERMITTENT, _ALTERNATING = "intermittentshorttermclosures", "singlealternatelinetraffic"
_BOTH_WAYS = {"both", "bothways", "alldirections"}
_MARKERS = ("situation", "publicationTime", "payloadPublication", "publicationCreator")
"""Any of these elements shows that a document is DATEX II."""


def read_datex(text: str) -> Report:
    try:
        root = fromstring(text, forbid_dtd=True)
    except (ParseError, ValueError, LookupError) as error:
        problem = str(error) if isinstance(error, ParseError) else type(error).__name__
        raise InvalidArgument(notices.MalformedXml(problem)) from None
    if "datex2" not in root.tag and all(root.find(f".//{{*}}{name}") is None for name in _MARKERS):
        raise InvalidArgument(notices.NotDatex())
    real = (one for one in root.iterfind(".//{*}situation") if value_of(one, "informationStatus") in ("real", ""))
    return read_entries((record for one in real for record in one.iterfind("{*}situationRecord")), _conditions)


def _conditions(record: Element) -> list[RoadCondition]:
    measure = value_of(record, "roadOrCarriagewayOrLaneManagementType")
    is_closed = measure in _CLOSURES or value_of(record, "trafficConstrictionType") in _BLOCKAGES
    if not (is_closed or measure in (_INTERMITTENT, _ALTERNATING)) or _is_withdrawn(record) or not _binds_cars(record):
        return []
    located = [(location, line) for location in _locations(record) for line in _lines(location)]
    if not located:
        if is_closed:
            raise InvalidArgument(notices.NoCoordinates())
        return []
    validity = read_validity(record, located[0][1][0])
    road = label(text_of(located[0][0], "roadNumber"))
    is_unsure = (
        value_of(record, "operatorActionStatus") == "requested"
        or value_of(record, "probabilityOfOccurrence") == "riskof"
    )
    alternates = not is_closed and measure == _ALTERNATING
    caution = notices.AlternatingTraffic(road) if alternates else notices.PossibleClosure(road)
    conditions: list[RoadCondition] = []
    for location, line in located:
        certain = RoadCondition(line, None, validity.periods, validity.exceptions, can_overrun=validity.can_overrun)
        variants = [
            certain if is_closed and not is_unsure else replace(certain, caution=caution),
            replace(certain, periods=validity.undated, caution=caution),
        ]
        directions = {*values_of(record, "applicableForTrafficDirection"), *_directions(location)}
        for condition in (variant for variant in variants if variant.periods):
            if alternates or directions & _BOTH_WAYS:
                conditions += directed(condition, None)
            else:
                conditions += [condition] if len(line) > 1 else directed(condition, _heading(location, directions))
    return conditions


def _is_withdrawn(record: Element) -> bool:
    return (
        value_of(record, "validityStatus") == "suspended"
        or value_of(record, "operatorActionStatus") in ("rejected", "cancelled")
        or bool({"true", "1"} & {*values_of(record, "end"), *values_of(record, "cancel")})
    )


def _binds_cars(record: Element) -> bool:
    vehicles = record.findall("{*}forVehiclesWithCharacteristicsOf")
    return not vehicles or any(
        len(one) == len(types := values_of(one, "vehicleType")) and {"anyvehicle", "car"}.intersection(types)
        for one in vehicles
    )


def _locations(record: Element) -> Iterator[Element]:
    """The record's own locations. A diversion that it recommends has a line too."""
    for group in (*record.iterfind("{*}groupOfLocations"), *record.iterfind("{*}locationReference")):
        yield from (
            group.findall("{*}locationContainedInGroup") or group.findall("{*}locationContainedInItinerary") or [group]
        )


def _lines(location: Element) -> list[RoadLine]:
    """Its drawn lines, or else the two ends of its stretch, or else its point."""
    if drawn := location.findall(".//{*}gmlLineString"):
        return [_gml_line(line) for line in drawn]
    for ends in (("from", "to"), ("start", "end"), ("pointByCoordinates",), ("point",)):
        points = [location.find(f".//{{*}}{end}//{{*}}latitude/..") for end in ends]
        positions = [[text_of(at, "longitude"), text_of(at, "latitude")] for at in points if at is not None]
        if len(positions) == len(ends):
            return [tuple(dict.fromkeys(line_of(positions)))]
    return []


def _gml_line(drawn: Element) -> RoadLine:
    numbers = text_of(drawn, "posList").replace(",", " ").split()
    step = int(drawn.get("srsDimension") or text_of(drawn, "srsDimension") or 2)
    pairs = list(zip(numbers[::step], numbers[1::step], strict=True))
    longitude_first = (drawn.get("srsName") or text_of(drawn, "srsName")).endswith("CRS84")
    return line_of(pairs if longitude_first else [pair[::-1] for pair in pairs])


def _directions(location: Element) -> Iterator[str]:
    """Each way of referring to a location has its own element for the direction."""
    return ((one.text or "").strip().lower() for one in location.iter() if "direction" in one.tag.lower())


def _heading(location: Element, directions: set[str]) -> float | None:
    if bearing := text_of(location, "bearing"):
        return int(float(bearing)) % 360
    return next((heading for heading in map(heading_of, sorted(directions)) if heading is not None), None)
