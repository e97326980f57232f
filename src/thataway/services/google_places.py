"""Converts between Google's place IDs and our places."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from thataway.core.cancellation import CallThreads
from thataway.core.errors import NotFound, ThatawayError
from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.links.google_ids import FeatureId, is_google_id, rough_position
from thataway.links.pins import Pin
from thataway.places.query import Resolution
from thataway.services import notices
from thataway.services.context import Context
from thataway.services.link_search import name_and_address

__all__ = ["canonical_ids", "is_google_id", "known_place", "locate_google_id", "pin_of_cid", "place_at"]

_log = logging.getLogger(__name__)


def locate_google_id(bare_id: str, context: Context, language: str = "") -> Resolution:
    if place := known_place(bare_id, context, language):
        return Resolution(place)
    hint = rough_position(bare_id)
    town = context.services.finder.town_near(hint, language) if hint else None
    raise NotFound(notices.UnknownGoogleId(bare_id, notices.SeemsNear(town) if town else None))


def known_place(bare_id: str, context: Context, language: str = "", text: str = "") -> Place | None:
    """The place of a Google ID, from a link that this caller resolved, from Wikidata or from the Places API."""
    links = context.services.links
    pin = links.pins.recall(context.caller, bare_id)
    if pin is None and (feature := FeatureId.of(bare_id)):
        pin = pin_of_cid(feature.cid, context)
    # Google's own position is surer than one that our search found.
    if links.places_api and (pin is None or pin.record_id):
        try:
            pin = Pin(links.places_api.position_of(bare_id), pin.text if pin else "")
        except ThatawayError:
            if pin is None:
                raise
    return place_at(pin._replace(text=text or pin.text), context, language) if pin else None


def pin_of_cid(cid: int, context: Context) -> Pin | None:
    wikidata = context.services.wikidata
    return wikidata.pin_of(cid) if wikidata else None


def place_at(pin: Pin, context: Context, language: str = "") -> Place:
    if pin.record_id:
        record = context.services.finder.lookup(PlaceId.parse(pin.record_id), language)
    else:
        record = Place.at(pin.point)
    name, address = name_and_address(pin.text)
    return replace(record, name=name or record.name, address=address or record.address)


def canonical_ids(places: Sequence[Place], context: Context) -> list[str]:
    """Google's ID for each place where the user's own key finds one, else ours."""
    links = context.services.links
    places_api = links.places_api
    if not (places and places_api):
        return [str(place.id) for place in places]

    def id_of(place: Place) -> str:
        try:
            google_id = places_api.id_of(place)
        except ThatawayError as error:
            _log.warning("%s", error)
            google_id = ""
        return google_id or str(place.id)

    with CallThreads(len(places)) as threads:
        return list(threads.map(id_of, places))
