"""Places and drawings as the map's scripts read them."""

from collections.abc import Sequence
from typing import Any

from thataway.core import polyline
from thataway.core.clock import country_at, zone_at
from thataway.core.geo import Box
from thataway.core.place import Kind, Place
from thataway.places.describe.measures import short_unit
from thataway.places.describe.naming import display_name, kind_of
from thataway.tools.common.drawing import Drawing, Marker, Polyline

DRAWING_KEY = "thataway/drawing"
_USUAL_RADIUS_M = {Kind.DISTRICT: 700, Kind.TOWN: 2_500, Kind.STATE: 50_000}
"""For an area that is mapped as a point."""


def place_fields(place: Place) -> dict[str, Any]:
    return {**_whereabouts(place), "name": display_name(place), "category": kind_of(place, "en")}


def result_meta(drawing: Drawing) -> dict[str, Any]:
    first = drawing.pins[0].place if drawing.pins else None
    fields = {
        "pins": list(map(_pin, drawing.pins)),
        "lines": list(map(polyline.encode, drawing.lines)),
        "rides": drawing.rides,
        "stops": [[stop.lng, stop.lat] for stop in drawing.stops],
        "areas": encoded_areas(drawing.areas),
        "shortUnit": short_unit(first.country_code or country_at(first.point)) if first else "m",
    }
    return {DRAWING_KEY: fields}


def encoded_areas(areas: Sequence[Sequence[Polyline]]) -> list[list[str]]:
    return [list(map(polyline.encode, rings)) for rings in areas]


def _pin(marker: Marker) -> dict[str, Any]:
    return {**_whereabouts(marker.place), "mark": marker.mark, "name": marker.name}


def _whereabouts(place: Place) -> dict[str, Any]:
    radius_m = _USUAL_RADIUS_M.get(place.kind)
    box = place.extent or (radius_m and Box.around(place.point, radius_m))
    return {
        "id": str(place.id),
        "kind": place.kind,
        "address": place.address,
        "latitude": place.point.lat,
        "longitude": place.point.lng,
        "box": box and list(box),
        "timeZone": zone_at(place.point).key,
    }
