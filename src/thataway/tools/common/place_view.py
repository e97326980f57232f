"""A place as Google's search answers show it. Every tool that lists places uses this."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Self

from pydantic import Field

from thataway.core.notices import Audience
from thataway.core.place import Place
from thataway.links.google_urls import directions_url, place_url
from thataway.places.describe.details import Details
from thataway.places.describe.naming import display_name
from thataway.services.context import Context
from thataway.tools.common.drawing import Marker
from thataway.tools.common.wire import Attribution, LatLng, Message, resource_name

DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE = 5, 10


class GoogleMapsLinks(Message):
    place_url: str
    directions_url: str


class PlaceDetails(Message):
    """Recorded facts. What is left out is unknown."""

    name: str = ""
    address: str = ""
    category: str = ""
    cuisines: list[str] = Field([])
    hours: str = Field("", description="In OpenStreetMap's notation.")
    open_now: bool | None = None
    phone: str = ""
    website: str = ""
    email: str = ""
    menu: str = ""
    fee: str = ""
    brand: str = ""
    operator: str = ""
    stars: str = Field("", description="A hotel's class, not a rating.")
    capacity: str = ""
    description: str = ""
    wikipedia: str = ""
    attributes: dict[str, bool] = Field({})

    @classmethod
    def of(cls, details: Details) -> Self:
        return cls(**{fact.name: getattr(details, fact.name) for fact in fields(details)})


class PlaceView(Message):
    place: str = Field(description="places/<id>")
    id: str = Field(description="Other tools take it as placeId.")
    location: LatLng
    google_maps_links: GoogleMapsLinks
    attribution: Attribution
    details: PlaceDetails | None = None

    @classmethod
    def of(cls, place: Place, context: Context, language: str = "", *, extended: bool = False) -> Self:
        place_id, credit = str(place.id), place.credit
        return cls(
            place=resource_name(place_id),
            id=place_id,
            location=LatLng.of(place.point),
            google_maps_links=GoogleMapsLinks(
                place_url=place_url(place.point), directions_url=directions_url(place.point)
            ),
            attribution=Attribution.crediting(display_name(place, language), [credit.name], credit.url),
            details=PlaceDetails.of(context.services.finder.details(place, language)) if extended else None,
        )


def markers_of(places: Sequence[Place], context: Context, language: str = "") -> list[Marker]:
    """Numbered as the summary cites them, from 0. A person is shown no citations, and counts from 1."""
    first = 1 if context.audience is Audience.PERSON else 0
    return [Marker(str(number), display_name(place, language), place) for number, place in enumerate(places, first)]
