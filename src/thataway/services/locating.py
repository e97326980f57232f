"""Turns the locations in a request into places, whichever way each is given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from thataway.core.geo import Point
from thataway.core.ids import PlaceId, bare_id
from thataway.core.notices import Notice
from thataway.core.place import Kind, Place
from thataway.places.query import Query, Resolution
from thataway.services import notices
from thataway.services.car_parks import with_car_parks
from thataway.services.context import Context
from thataway.services.google_places import is_google_id, locate_google_id
from thataway.services.sample import skip_sample_if_elsewhere

_WHOLE_AREAS = frozenset({Kind.STATE, Kind.COUNTRY})


class Locatable(Protocol):
    """A place as a request gives it: exactly one of an address, a position and a place ID."""

    @property
    def address(self) -> str | None: ...
    @property
    def point(self) -> Point | None: ...
    @property
    def place_id(self) -> str | None: ...


def locate(location: Locatable, context: Context, *, language: str = "", town_will_do: bool = False) -> Resolution:
    if point := location.point:
        return Resolution(Place.at(point))
    found = _locate(location, context, language, town_will_do)
    return found if town_will_do else context.services.finder.exact(found, language)


def _locate(location: Locatable, context: Context, language: str, town_will_do: bool) -> Resolution:
    if location.address:
        return context.services.finder.resolve(Query(location.address, language=language), town_will_do=town_will_do)
    place_id = bare_id(location.place_id or "")
    if is_google_id(place_id):
        return locate_google_id(place_id, context, language)
    return Resolution(context.services.finder.lookup(PlaceId.parse(place_id), language))


def locate_together(
    locations: Sequence[Locatable], context: Context, *, bias: Point | None = None, language: str = ""
) -> list[Resolution]:
    """Locates the waypoints of one trip, using each as context for the others' names."""
    services, given = context.services, [one.address or one.point for one in locations]
    skip_sample_if_elsewhere(list(filter(None, given)), services)
    fixed = {
        index: Resolution(Place.at(clue)) if clue else locate(locations[index], context, language=language)
        for index, clue in enumerate(given)
        if not isinstance(clue, str)
    }
    found = list(fixed.values())
    if len(fixed) < len(locations):
        clues = [clue or fixed[index].place.point for index, clue in enumerate(given)]
        found = services.finder.resolve_together(clues, bias=bias, language=language)
        found = [fixed.get(index) or services.finder.exact(one, language) for index, one in enumerate(found)]
    return [replace(one, place=with_car_parks(one.place, services)) if one.place.extent else one for one in found]


def match_notices(locations: Sequence[Locatable], found: Sequence[Resolution]) -> Iterator[Notice]:
    """Notices for the locations that may not be what was meant."""
    for location, resolution in zip(locations, found, strict=True):
        if resolution.notices:
            yield from resolution.notices
        elif not resolution.certain and location.address:
            yield notices.UncertainMatch(location.address, resolution.place)


def waypoint_notices(locations: Sequence[Locatable], found: Sequence[Resolution]) -> Iterator[Notice]:
    yield from match_notices(locations, found)
    for resolution in found:
        if resolution.place.kind in _WHOLE_AREAS:
            yield notices.WholeAreaAsPoint(resolution.place)
