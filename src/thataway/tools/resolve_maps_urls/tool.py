"""resolve_maps_urls: the place that each Google Maps link is about."""

from thataway.core.errors import ThatawayError
from thataway.core.ids import PlaceId
from thataway.core.notices import Notice
from thataway.links.link import Link
from thataway.links.notices import OnlyCid
from thataway.links.pins import Pin
from thataway.services.context import Context
from thataway.services.google_places import known_place, pin_of_cid, place_at
from thataway.services.link_search import LinkSearch, stated_pin
from thataway.tools.common.batch import Entity, Resolved, attempt_each
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import MAX_TEXT_LENGTH
from thataway.tools.resolve_maps_urls import notices
from thataway.tools.resolve_maps_urls.schema import ResolveMapsUrlsRequest, ResolveMapsUrlsResponse

DESCRIPTION = """\
Turns Google Maps links into place IDs that the other tools accept. Use it when the user shares such links, long or \
short (maps.app.goo.gl). Each must be about one place: a general search, a map view or a route fails.
`entities` lines up with `urls`; a failed link leaves `{}` there, so check `failedRequests`. Show `saveToMapsUrl` \
exactly as it is. Credit the source in any `attribution`."""


def resolve_maps_urls(request: ResolveMapsUrlsRequest, context: Context) -> ResolveMapsUrlsResponse:
    links = context.services.links.read(request.urls)
    outcomes = attempt_each(links, lambda link: _resolve(link, context))
    entities = [Entity.of(one, request.include_details) if isinstance(one, Resolved) else Entity() for one in outcomes]
    return ResolveMapsUrlsResponse.of(outcomes, context, entities=entities)


def _resolve(link: Link | ThatawayError, context: Context) -> Resolved:
    if isinstance(link, ThatawayError):
        if isinstance(link.notice, OnlyCid) and (known := pin_of_cid(link.notice.cid, context)):
            return Resolved(known.record_id or str(PlaceId.at(known.point)), place_at(known, context))
        raise link
    link = link._replace(text=link.text[:MAX_TEXT_LENGTH])
    if pin := stated_pin(link):
        return _pinned(link, pin, context)
    if link.google_id:
        return _without_position(link, context)
    found = LinkSearch(link, context.services).run()
    return Resolved(str(found.place.id), found.place, found.notices)


def _pinned(link: Link, pin: Pin, context: Context) -> Resolved:
    if link.google_id:
        context.services.links.pins.remember(context.caller, link.google_id, pin)
    return Resolved(link.google_id or str(PlaceId.at(pin.point)), place_at(pin, context))


def _without_position(link: Link, context: Context) -> Resolved:
    """Resolves a link that has a Google ID and no pin. The ID is given a position only if the match is certain."""
    reasons: list[Notice] = []
    try:
        if place := known_place(link.google_id, context, text=link.text):
            return Resolved(link.google_id, place)
    except ThatawayError as error:
        reasons.append(error.notice)
    if link.text:
        try:
            found = LinkSearch(link, context.services).run()
        except ThatawayError as error:
            reasons.append(error.notice)
        else:
            if found.certain:
                resolved = _pinned(link, Pin(found.place.point, link.text, str(found.place.id)), context)
                return resolved._replace(notices=found.notices)
            reasons.append(notices.PossibleMatch(found.place))
    return Resolved(link.google_id, None, [notices.GoogleIdNotLocated(), *reasons], link.text)


TOOL = Tool(
    name="resolve_maps_urls",
    title="Resolve Google Maps links",
    description=DESCRIPTION,
    request=ResolveMapsUrlsRequest,
    response=ResolveMapsUrlsResponse,
    run=resolve_maps_urls,
    rest_method="resolveMapsUrls",
)
