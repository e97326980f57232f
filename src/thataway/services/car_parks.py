"""Finds the car parks of a huge place, such as a ski area, whose middle and entrances may be far from any road."""

from dataclasses import replace

from thataway.core.errors import ThatawayError
from thataway.core.geo import Box
from thataway.core.imports import import_lock
from thataway.core.place import Place
from thataway.places.query import Query
from thataway.services.context import Services

_HUGE_RADIUS_M = 500
_CAR_PARKS = Query("parking", limit=20)
_MOST_KEPT = 2
_PUBLIC = frozenset({"yes", "public", "permissive", "customers", "destination"})


def with_car_parks(place: Place, services: Services) -> Place:
    """Only an installed region is asked."""
    if not place.extent:
        return place
    with import_lock():
        import shapely

        from thataway.routes.streets.approaches import radii_m

    radius_m = radii_m(place)[0]
    if radius_m < _HUGE_RADIUS_M or not services.registry.covering([place.point]):
        return place
    south, west, north, east = Box.around(place.point, radius_m)
    try:
        found = services.finder.search_within(_CAR_PARKS, shapely.box(west, south, max(west, east), north)).places
    except ThatawayError:
        return place
    public = (
        one.point for one in found if one.tags.get("amenity") == "parking" and one.tags.get("access", "yes") in _PUBLIC
    )
    within = (point for point in public if point.distance_to(place.point) <= radius_m)
    return replace(place, car_parks=tuple(sorted(within, key=place.point.distance_to)[:_MOST_KEPT]))
