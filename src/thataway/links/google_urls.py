"""Links that open Google Maps. They name positions, because a name could open a namesake."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote, urlencode

from thataway.core.geo import Point
from thataway.links.china import to_google

MAX_WAYPOINTS = 9
"""How many stops Google opens between the two ends of a route."""
MAX_URL_LENGTH = 2048

_MAPS = "https://www.google.com/maps"
_UNNAMED = "Place"


class LinkedPlace(NamedTuple):
    """A place to show. It has a Google ID, a position, or both."""

    google_id: str = ""
    point: Point | None = None
    text: str = ""


class PlacesLink(NamedTuple):
    url: str
    opens_all: bool = True


def place_url(point: Point) -> str:
    return _url("search/", query=_position(point))


def directions_url(destination: Point) -> str:
    """From wherever the reader is."""
    return _url("dir/", destination=_position(destination))


def link_to_all(marks: Iterable[LinkedPlace]) -> PlacesLink:
    """One link that holds every place. Its URL is empty if there are none."""
    distinct = list({mark.google_id or mark.point: mark for mark in marks}.values())
    if not distinct:
        return PlacesLink("")
    if all(mark.google_id for mark in distinct):
        place_ids = ",".join(mark.google_id for mark in distinct)
        return PlacesLink(f"{_MAPS}/@?api=1&map_action=shortlist&place_ids={place_ids}")
    if len(distinct) == 1:
        return PlacesLink(_url("search/", query=_stop(distinct[0])))
    return _route_link(distinct)


def _route_link(marks: Sequence[LinkedPlace]) -> PlacesLink:
    # Only the two ends of a route take an ID of their own, so places known by nothing else go there.
    bare = [mark for mark in marks if not (mark.point or mark.text)]
    first, *between, last = [*bare[:1], *(mark for mark in marks if mark not in bare), *bare[1:2]]
    url = _url(
        "dir/",
        origin=_stop(first),
        origin_place_id=first.google_id,
        destination=_stop(last),
        destination_place_id=last.google_id,
        waypoints="|".join(map(_stop, between)),
    )
    holds_all = len(between) + 2 == len(marks)
    return PlacesLink(url, holds_all and len(between) <= MAX_WAYPOINTS and len(url) <= MAX_URL_LENGTH)


def _stop(mark: LinkedPlace) -> str:
    return _position(mark.point) if mark.point else mark.text.replace("|", " ") or _UNNAMED


def _position(point: Point) -> str:
    return str(to_google(point))


def _url(action: str, **parameters: str) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"{_MAPS}/{action}?api=1&{urlencode(given, quote_via=quote)}"
