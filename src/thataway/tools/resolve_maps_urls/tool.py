"""resolve_maps_urls: the place that each Google Maps link is about."""

from thataway.core.errors import ThatawayError
from thataway.core.ids import PlaceId
from thataway.links.link import Link
from thataway.links.pins import Pin
from thataway.services.context import Context
from thataway.services.google_places import known_place, place_at
from thataway.services.link_search import TextSearch, stated_pin
from thataway.tools.common.batch import Entity, Resolved, attempt_each
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import MAX_TEXT_LENGTH
from thataway.tools.resolve_maps_urls.schema import ResolveMapsUrlsRequest, ResolveMapsUrlsResponse

DESCRIPTION = """\
Turns Google Maps links into place IDs that the other tools accept. Use it when the user shares such links, long or \
short (maps.app.goo.gl). Each must be about one place: a general search, a map view or a route fails.
`entities` lines up with `urls`; a failed link leaves `{}` there, so check `failedRequests`. Show `saveToMapsUrl` \
exactly as it is. Credit the source in any `attribution`."""

_UNLOCATED = (
    "The link gives this place's Google ID but not its position, so other tools cannot use the ID."
    " Send them the place's name and town instead."
)


def resolve_maps_urls(request: ResolveMapsUrlsRequest, context: Context) -> ResolveMapsUrlsResponse:
    links = context.services.links.read(request.urls)
    outcomes = attempt_each(links, lambda link: _resolve(link, context))
    entities = [Entity.of(one, request.include_details) if isinstance(one, Resolved) else Entity() for one in outcomes]
    return ResolveMapsUrlsResponse.of(outcomes, entities=entities)


def _resolve(link: Link | ThatawayError, context: Context) -> Resolved:
    if isinstance(link, ThatawayError):
        raise link
    link = link._replace(text=link.text[:MAX_TEXT_LENGTH])
    if pin := stated_pin(link):
        return _pinned(link, pin, context)
    if link.google_id:
        return _without_position(link, context)
    found = TextSearch(link, context.services).run()
    return Resolved(str(found.place.id), found.place, found.notices)


def _pinned(link: Link, pin: Pin, context: Context) -> Resolved:
    if link.google_id:
        context.services.links.pins.remember(context.caller, link.google_id, pin)
    return Resolved(link.google_id or str(PlaceId.at(pin.point)), place_at(pin, context))


def _without_position(link: Link, context: Context) -> Resolved:
    """The ID is right whatever happens. It is tied to a position only if that is beyond doubt."""
    reasons = []
    try:
        if place := known_place(link.google_id, context, text=link.text):
            return Resolved(link.google_id, place)
    except ThatawayError as error:
        reasons.append(str(error))
    if link.text:
        try:
            found = TextSearch(link, context.services).run()
        except ThatawayError as error:
            reasons.append(str(error))
        else:
            if found.certain:
                resolved = _pinned(link, Pin(found.place.point, link.text, str(found.place.id)), context)
                return resolved._replace(notices=found.notices)
            reasons.append(f"It may be {found.place.label} (placeId {found.place.id}), but that is not certain.")
    return Resolved(link.google_id, None, [_UNLOCATED, *reasons], link.text)


TOOL = Tool(
    name="resolve_maps_urls",
    title="Resolve Google Maps links",
    description=DESCRIPTION,
    request=ResolveMapsUrlsRequest,
    response=ResolveMapsUrlsResponse,
    run=resolve_maps_urls,
    rest_method="resolveMapsUrls",
)
