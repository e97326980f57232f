"""Detects duplicates: records of the same real place."""

from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.sources.osm.tagging import is_stop, main_tag

_SAME_SPOT_M = 25
_SAME_STOP_M = 250
_SAME_LINE_M = 600
_AREAS = frozenset({Kind.TOWN, Kind.DISTRICT, Kind.STATE})


def same_place(one: Record, other: Record) -> bool:
    """True for a node and its building, the two sides of a bus stop, the pieces of a street or a river."""
    if one.id[:2] == other.id[:2] and one.id.number:
        return one.kind is not Kind.ADDRESS or one.tags == other.tags
    if _name(one) != _name(other):
        return False
    gap = one.point.distance_to(other.point) - one.radius_m - other.radius_m
    if gap > _SAME_LINE_M:
        return False
    if one.kind in _AREAS and other.kind in _AREAS:
        return gap <= 0
    if one.kind is not other.kind or is_stop(one.tags) != is_stop(other.tags):
        return False
    if one.kind in (Kind.STREET, Kind.POSTCODE) or "waterway" in one.tags.keys() & other.tags.keys():
        return True
    if is_stop(one.tags) or one.tags.get("railway") == other.tags.get("railway") == "station":
        return gap <= _SAME_STOP_M
    if not _name(one):
        return gap <= 0 and _use(one) == _use(other)
    return gap <= _SAME_SPOT_M and len({_use(one), _use(other)} - {None}) <= 1


def _use(record: Record) -> tuple[str, str] | None:
    """A station is not the university or the mall that it is named after."""
    return ("railway", "station") if record.tags.get("railway") == "station" else main_tag(record.tags)


def _name(record: Record) -> str:
    return record.names[0][0] if "name" in record.tags and record.names else ""
