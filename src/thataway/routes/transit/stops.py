"""Finds stops by position and by name, and describes them as places."""

from collections.abc import Iterable, Iterator

import numpy as np

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.core.ids import NUMBER_LIMIT, Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.routes.arrays import Array, metres_between
from thataway.routes.transit.layout import BOARD, TimetableArrays, name_key_of, vehicle_of

SAME_STOP_M = 1000
"""Stops of one name within this of each other are one place."""
MAX_NAMESAKES = 50

_VEHICLE_TAGS = {
    "BUS": {"highway": "bus_stop"},
    "TRAM": {"railway": "tram_stop"},
    "SUBWAY": {"railway": "station", "station": "subway"},
    "RAIL": {"railway": "station"},
    "FERRY": {"amenity": "ferry_terminal"},
    "GONDOLA_LIFT": {"aerialway": "station"},
}


def stops_within(tables: TimetableArrays, point: Point, radius_m: float) -> tuple[Array, Array]:
    """The stops with service around a point, nearest first, and the metres to each."""
    margin = radius_m / METRES_PER_DEGREE
    band = tables.band[slice(*np.searchsorted(tables.band["lat"], [point.lat - margin, point.lat + margin]))]
    metres = metres_between(point._asdict(), band)
    order = np.argsort(metres, kind="stable")[: np.count_nonzero(metres <= radius_m)]
    return band["stop"][order], metres[order]


def visits_at(tables: TimetableArrays, stop: int) -> list[tuple[int, int]]:
    """The patterns that call at a stop, each with the stop's position in it."""
    visits: list[tuple[int, int]] = tables.visits[tables.visit_starts[stop] : tables.visit_starts[stop + 1]].tolist()
    return visits


def runs_of(tables: TimetableArrays, pattern: int) -> Array:
    first = tables.patterns[pattern]["first_run"]
    return tables.runs[first : first + tables.patterns[pattern]["runs"]]


def boardings_at(tables: TimetableArrays, stop: int) -> Iterator[tuple[int, int]]:
    """The visits at which one can get on."""
    for index, position in visits_at(tables, stop):
        pattern = tables.patterns[index]
        if position < pattern["slots"] - 1 and tables.slots[pattern["first_slot"] + position]["flags"] & BOARD:
            yield index, position


def lines_of(tables: TimetableArrays, visits: Iterable[tuple[int, int]]) -> list[int]:
    patterns = {pattern for pattern, _ in visits}
    return sorted({line for one in patterns for line in tables.trips["line"][runs_of(tables, one)["trip"]].tolist()})


def stops_named(tables: TimetableArrays, name: str) -> list[Place]:
    """The stops and stations of this name, whatever its case, accents and punctuation."""
    key = name_key_of(name)
    return _places(tables, tables.stops["name_key"] == key) if key else []


def stop_with_id(tables: TimetableArrays, place_id: PlaceId) -> Place | None:
    """It is found even if a newer timetable has moved it a little."""
    named = _places(tables, tables.stops["name_key"] % NUMBER_LIMIT == place_id.number, place_id.point)
    return min(named, key=lambda place: place.point.distance_to(place_id.point), default=None)


def _places(tables: TimetableArrays, is_named: Array, near: Point | None = None) -> list[Place]:
    if not is_named.any():
        return []
    served = stops_within(tables, near, SAME_STOP_M)[0] if near else tables.band["stop"]
    served = served[is_named[served] | is_named[tables.stops["station"][served]]]
    groups: dict[Point, list[int]] = {}
    # In order of position, so that a place's ID does not depend on the order of the feeds or their rows.
    for point, stop in sorted((tables.stop_point(stop), stop) for stop in served.tolist()):
        first = next((other for other in groups if other.distance_to(point) <= SAME_STOP_M), point)
        if first in groups or len(groups) < MAX_NAMESAKES:
            groups.setdefault(first, []).append(stop)
    rows = tables.stops
    return [
        _place(tables, point, stops, stops[0] if is_named[stops[0]] else rows[stops[0]]["station"])
        for point, stops in groups.items()
    ]


def _place(tables: TimetableArrays, point: Point, stops: list[int], namesake: int) -> Place:
    """Its ID holds the digest of its name, because feeds renumber their stops more often than they rename them."""
    lines, name = (
        tables.lines[lines_of(tables, (visit for stop in stops for visit in visits_at(tables, stop)))],
        tables.stop_name(namesake),
    )
    agency = tables.agencies[lines[0]["agency"]]
    tags = {"name": name, "public_transport": "platform", "operator": tables.text(agency["name"])}
    tags |= {"operator:website": tables.text(agency["url"])}
    tags |= {"route_ref": ";".join(sorted({tables.text(row) for row in lines["name"]} - {""}))}
    for route_type in np.unique(lines["route_type"]).tolist():
        tags |= _VEHICLE_TAGS.get(vehicle_of(route_type), {})
    place_id = PlaceId(Origin.STOP, int(tables.stops[namesake]["name_key"]) % NUMBER_LIMIT, point)
    return Place(place_id, Kind.POINT_OF_INTEREST, name, tags={key: value for key, value in tags.items() if value})
