"""The cards of places: everything recorded about each, in a person's words. Nothing is fetched for them."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import Field

from thataway.core.cancellation import checkpoint
from thataway.core.errors import InvalidArgument
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.links.google_urls import place_url
from thataway.places.coordinates import parse_point
from thataway.places.describe.facts import LINKS, recorded
from thataway.places.describe.phrasebook import phrases_in
from thataway.places.describe.week import OpeningWeek
from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.search.presenting import place_of
from thataway.places.search.where.positions import record_at
from thataway.places.vocabulary.meanings import Verdict
from thataway.places.vocabulary.stored import FACT_TAGS
from thataway.server.map.wire import place_fields
from thataway.server.notices import PlaceInLinkDamaged
from thataway.services.context import Context, Services
from thataway.tools.common.wire import Input

_LONGEST_LIST = 600
"""Room for twenty IDs."""
_IN_A_TOWN_M = 30_000


class CardsRequest(Input):
    places: str = Field(max_length=_LONGEST_LIST)
    """Place IDs or positions, with semicolons between them."""


def answer(request: CardsRequest, context: Context) -> list[dict[str, Any]]:
    return [_card(_place(text, context.services), context.services) for text in request.places.split(";")]


def _place(text: str, services: Services) -> Place:
    checkpoint()
    if point := parse_point(text):
        return _described(Place.at(point), services, or_its_site=True)
    try:
        place_id = PlaceId.parse(text)
    except InvalidArgument:
        raise InvalidArgument(PlaceInLinkDamaged()) from None
    place = services.finder.lookup(place_id)
    return _described(place, services, or_its_site=False) if place.kind is Kind.POSITION else place


def _described(position: Place, services: Services, *, or_its_site: bool) -> Place:
    """A position, named after what is there."""
    point = position.point
    if record := record_at(point, services.local_indexes()):
        there = place_of(record, shared_gazetteer(), "")
        if or_its_site and there.kind in (Kind.POINT_OF_INTEREST, Kind.ADDRESS):
            return there
        return replace(position, name=there.name, address=there.address, country_code=there.country_code)
    town = services.finder.town_near(point)
    if town and town.point.distance_to(point) <= _IN_A_TOWN_M:
        return replace(position, address=f"Near {town.label}", country_code=town.country_code)
    return position


def _card(place: Place, services: Services) -> dict[str, Any]:
    details, phrases = services.finder.details(place, ""), phrases_in("en")
    facts = ((fact, recorded(fact, place.tags)) for fact in FACT_TAGS if fact != "hours")
    return {
        **place_fields(place),
        "cuisines": details.cuisines,
        "hours": _hours(place, details.hours, services.clock.now()) if details.hours else None,
        "facts": [
            {"fact": fact, "label": phrases[fact], "text": text, "isLink": fact in LINKS}
            for fact, text in facts
            if text and text != place.name
        ],
        "facilities": [{"label": phrases[f"has {name}"], "has": has} for name, has in details.attributes.items()],
        "source": place.credit._asdict(),
        "googleUrl": place_url(place.point),
    }


def _hours(place: Place, notation: str, now: datetime) -> dict[str, Any]:
    week = OpeningWeek(place, now)
    return {
        "state": {Verdict.YES: "open", Verdict.NO: "closed"}.get(week.present.answer, "unknown"),
        "next": week.next_change(),
        "days": [{"day": day, "text": text} for day, text in week.days()],
        "notation": notation,
    }
