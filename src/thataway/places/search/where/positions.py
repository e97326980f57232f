"""What is at a position: reverse geocoding."""

from collections.abc import Iterator, Sequence

from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.search.names.addresses import house_record
from thataway.places.search.where.zone import Zone
from thataway.places.source import PlaceSource, Wanted

_MOST_HITS = 400
# Streets are filed under cells of about this size, however long they are.
_SEARCHED_M = 450
_AT_A_PLACE_M, _AT_A_HOUSE_M, _ON_A_STREET_M = 12, 45, 150
# The middle of a building counts as that building, whatever is mapped inside it.
_CORE_SHARE, _BUILDING_M = 0.4, 80
_WORTH_NAMING = 0.15
_MOVED_M = 100


def record_at(point: Point, sources: Sequence[PlaceSource]) -> Record | None:
    """The named place that is right there; else the nearest house, the grounds that it is in, or the nearest street."""
    hits = [
        hit
        for source in sources
        for hit in source.find(Wanted(kinds=[Kind.POINT_OF_INTEREST]), Box.around(point, _AT_A_HOUSE_M), _MOST_HITS)
    ]
    hits = sorted(
        (hit for hit in hits if hit.name_length and hit.prominence >= _WORTH_NAMING),
        key=lambda hit: point.distance_to(hit.point),
    )
    if there := [
        hit
        for hit in hits
        if point.distance_to(hit.point) <= max(_AT_A_PLACE_M, _CORE_SHARE * min(hit.radius_m, _BUILDING_M))
    ]:
        return max(there, key=lambda hit: hit.prominence).load()
    streets = _streets_near(point, sources, _ON_A_STREET_M)
    house = min(_houses(streets, point, _AT_A_HOUSE_M), key=lambda house: point.distance_to(house.point), default=None)
    around = [
        hit.load() for hit in sorted(hits, key=lambda hit: hit.radius_m) if point.distance_to(hit.point) <= hit.radius_m
    ]
    grounds = next((record for record in around if record.wkb and _gap(record, point) == 0), None)
    if grounds and (house is None or point.distance_to(house.point) > _AT_A_PLACE_M):
        return grounds
    street = min((street for street in streets if street.wkb), key=lambda street: _gap(street, point), default=None)
    return house or (street if street and _gap(street, point) <= _ON_A_STREET_M else None)


def house_with(place_id: PlaceId, sources: Sequence[PlaceSource]) -> Record | None:
    """The houses of an interpolation line share its number, so the position decides among them."""
    point = place_id.point
    houses = [
        house
        for house in _houses(_streets_near(point, sources, _MOVED_M), point, _MOVED_M)
        if house.id[:2] == place_id[:2]
    ]
    return min(houses, key=lambda house: point.distance_to(house.point), default=None)


def _streets_near(point: Point, sources: Sequence[PlaceSource], within_m: float) -> list[Record]:
    hits = [
        hit
        for source in sources
        for hit in source.find(Wanted(kinds=[Kind.STREET]), Box.around(point, _SEARCHED_M), _MOST_HITS)
    ]
    # A street's point need not be at its middle.
    return [hit.load() for hit in hits if point.distance_to(hit.point) <= 2 * hit.radius_m + within_m]


def _houses(streets: Sequence[Record], point: Point, within_m: float) -> Iterator[Record]:
    box = Box.around(point, within_m)
    for street in streets:
        yield from (house_record(street, house) for house in street.houses() if box.holds(Point(house.lat, house.lng)))


def _gap(record: Record, point: Point) -> float:
    return Zone.of(record, "").gaps([point])[0]
