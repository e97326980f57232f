"""Locates a Maps link by its text: a position written in it, or a name and address for our own search."""

import re

from thataway.core.errors import InvalidArgument, NotCovered, NotFound, ThatawayError
from thataway.core.geo import Point
from thataway.core.place import Kind, Place
from thataway.links.china import from_google
from thataway.links.google_ids import rough_position
from thataway.links.link import Link
from thataway.links.pins import Pin
from thataway.places.coordinates import parse_point
from thataway.places.plus_codes import find_plus_code
from thataway.places.query import Bias, Query, Resolution
from thataway.services import notices
from thataway.services.context import Services

# How far a match may lie from a link's view or cell.
NAMESAKE_BEYOND_M = 30_000
DOUBTFUL_BEYOND_M = 5_000
OTHER_BRANCH_BEYOND_M = 400
# How far a match may lie from the link's address.
SAME_BUILDING_M = 120

_BUILDINGS = frozenset({Kind.ADDRESS, Kind.POSITION})
# The comma before a short abbreviation, as in "Acme, Inc., 1 Main St", is part of the name.
_END_OF_NAME = re.compile(r", ?(?!\w{2,4}\.(?:,|$))(?=\S)")
_HOUSE_NUMBER = re.compile(r"(?<!\w)\d{1,4}(?!\d)")


def name_and_address(text: str) -> tuple[str, str]:
    """The two halves of "Name, Street 1, Town"."""
    name, *address = _END_OF_NAME.split(text, maxsplit=1)
    return name, "".join(address)


def stated_pin(link: Link) -> Pin | None:
    """The true position that a link states: its pin, else coordinates or a plus code in its text."""
    written = parse_point(link.text)
    shown = link.pin or written or _plus_code_in(link)
    return Pin(from_google(shown), "" if written else link.text) if shown else None


def _plus_code_in(link: Link) -> Point | None:
    code = find_plus_code(link.text)
    return code.point(link.view) if code and (link.view or not code.is_short) else None


class LinkSearch:
    """The search for the place that one link's text names."""

    def __init__(self, link: Link, services: Services) -> None:
        self._link = link
        self._services = services
        self._name, self._address = name_and_address(link.text)
        self._view = from_google(link.view) if link.view else None
        self._hint = self._view or rough_position(link.google_id)
        # An address outweighs the cell of an ID, which is sometimes far off.
        self._reference = self._view if self._address else self._hint

    def run(self) -> Resolution:
        """The place, which is certain only if all that the link says agrees with it."""
        found = self._by_name_or_address()
        place = found.place
        gap_m = _gap_m(place, self._reference) if self._reference else 0
        if self._reference and gap_m > NAMESAKE_BEYOND_M:
            raise NotFound(notices.NothingNearLink(self._link.text, self._reference))
        if not (self._address or self._hint or self._link.is_search):
            # Google knows which of the world's namesakes this is, and we do not.
            return Resolution(place, False, (notices.LinkGivesOnlyName(place), *found.notices))
        if not (found.certain and self._agrees(place, gap_m)):
            return Resolution(place, False, found.notices or (notices.LinkMayMeanAnother(place),))
        return found

    def _by_name_or_address(self) -> Resolution:
        """A business may be missing from our map, or have moved since it was mapped, while its building is there."""
        at_address = self._attempt(self._address, self._hint)
        building = at_address if at_address and at_address.certain and at_address.place.kind in _BUILDINGS else None
        query = Query(self._link.text, Bias(self._hint) if self._hint else None)
        try:
            found = self._services.finder.resolve(query, branch_will_do=not self._link.is_search)
        except (NotFound, InvalidArgument) as error:
            # A business may be called "Pizzeria", but a search for that word is no place.
            if self._link.is_search and isinstance(error, InvalidArgument):
                raise
            if not building:
                raise self._miss(error) from None
            return building
        if building and not (found.certain and _is_in_building(building.place, found.place)):
            return building
        return found if building or not _has_other_number(found.place, self._address) else _uncertain(found)

    def _agrees(self, place: Place, gap_m: float) -> bool:
        if not self._address:
            return gap_m <= (OTHER_BRANCH_BEYOND_M if "brand" in place.tags else DOUBTFUL_BEYOND_M)
        if place.kind in _BUILDINGS or place.kind is Kind.POINT_OF_INTEREST:
            return True
        # A town or a street must be the place itself, and not merely where it lies.
        named = self._attempt(self._name, place.point)
        return named is not None and named.place.id == place.id

    def _attempt(self, text: str, near: Point | None) -> Resolution | None:
        try:
            return self._services.finder.resolve(Query(text, Bias(near) if near else None)) if text else None
        except (NotFound, InvalidArgument):
            return None

    def _miss(self, error: ThatawayError) -> NotFound:
        if not self._view:
            return NotFound(error.notice)
        finder, registry = self._services.finder, self._services.registry
        if isinstance(error, NotCovered) and not registry.covering([self._view]):
            # The view says which town is missing better than a word of the name does.
            error = registry.not_covered([finder.town_near(self._view) or Place.at(self._view)])
        return NotFound(notices.LinkWithoutPin(self._link.text, self._view, error.notice))


def _is_in_building(building: Place, place: Place) -> bool:
    return place.kind is Kind.POINT_OF_INTEREST and _gap_m(place, building.point) <= SAME_BUILDING_M


def _has_other_number(place: Place, address: str) -> bool:
    """Whether the map and the link both give a business a house number, and they differ."""
    mapped = set(_HOUSE_NUMBER.findall(place.tags.get("addr:housenumber", "")))
    given = set(_HOUSE_NUMBER.findall(address))
    return place.kind is Kind.POINT_OF_INTEREST and bool(mapped and given) and mapped.isdisjoint(given)


def _uncertain(found: Resolution) -> Resolution:
    return Resolution(found.place, False, found.notices)


def _gap_m(place: Place, point: Point) -> float:
    return 0 if place.extent and place.extent.holds(point) else place.point.distance_to(point)
