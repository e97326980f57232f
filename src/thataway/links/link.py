"""A parsed Google Maps URL."""

from typing import NamedTuple

from thataway.core.geo import Point


class Link(NamedTuple):
    """One place. Positions are Google's numbers, which in mainland China are shifted."""

    text: str = ""
    """A name, an address, both, or a position in writing."""
    google_id: str = ""
    pin: Point | None = None
    view: Point | None = None
    """The centre of the map, which only hints at where the place is."""
    is_search: bool = False
    """The text was typed into the search box, so it need not be the name of one place."""


class ShortLink(NamedTuple):
    """A short link, which must be expanded before it can be parsed."""

    url: str
    """HTTPS, on one of Google's hosts, and without tracking parameters."""
