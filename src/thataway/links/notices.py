"""Why a link or a Google place ID cannot be used."""

from thataway.core.notices import Notice

_ASK_AGAIN = " Ask for the link from the Share button of the place itself."
_SHARE_AGAIN = " Open the place itself in Google Maps, and copy the link from its Share button."
_ONLY_CID = "This link holds only Google's own number for a place (a CID), with no name or position."
_OPEN_IT = " Open it in a browser, and send the long link from the address bar."


class LinkTooLong(Notice):
    limit: int
    for_model = "This link is longer than the limit of {limit:,} characters."


class LinkWrappedTooDeeply(Notice):
    limit: int
    for_model = "This link is wrapped in more than {limit} others."


class SeveralLinks(Notice):
    for_model = "This holds several links. Send each as an item of its own."


class NotAGoogleLink(Notice):
    for_model = "This is not a Google Maps link. For a name or an address, use resolve_names."
    for_person = "This is not a Google Maps link."


class NotAPlaceLink(Notice):
    """A link of Google's that is about something other than one place."""

    what: str
    for_model = "{what}" + _ASK_AGAIN
    for_person = "{what}" + _SHARE_AGAIN


MAP_VIEW = NotAPlaceLink("This link shows a part of the map, not one place.")
PLACE_LIST = NotAPlaceLink("This link is a list or a custom map, not one place.")
OTHER_GOOGLE_PAGE = NotAPlaceLink("This is a Google link, but not one to a place on Google Maps.")
DAMAGED_PLACE_ID = NotAPlaceLink("The place ID in this link is damaged.")


class OnlyCid(Notice):
    cid: int
    """Zero where it cannot be read."""
    for_model = _ONLY_CID + _ASK_AGAIN
    for_person = _ONLY_CID + _SHARE_AGAIN


class RouteLink(Notice):
    for_model = "This link is a route with several stops, not one place. Pass its stops to compute_routes."
    for_person = "This link is a route with several stops, not one place."


class ShortLinkOffline(Notice):
    for_model = "A short link cannot be followed, because Thataway is running with --offline." + _OPEN_IT


class ShortLinkLeavesGoogle(Notice):
    for_model = "This short link leads away from Google Maps, so it was not followed."


class ShortLinkLoops(Notice):
    limit: int
    for_model = "This short link redirects more than {limit} times." + _OPEN_IT


class ShortLinkUnknown(Notice):
    for_model = "Google does not know this short link. Check that it was copied whole."


class ShortLinkNotRedirected(Notice):
    for_model = "Google answers this short link with a page, and does not say where it leads." + _OPEN_IT


class ShortenerFailed(Notice):
    status: int
    for_model = "Google's link shortener answered with HTTP status {status}. Try again later."


class ShortenerTooSlow(Notice):
    limit_s: float
    for_model = "Google's link shortener did not answer within {limit_s:g} s. Try again later."


class GoogleIdRetired(Notice):
    google_id: str
    for_model = "Google does not know the place ID {google_id}, or has retired it. Send an address instead."
    for_person = "Google does not know the place ID {google_id}, or has retired it. Use an address instead."


class GoogleIdWithoutPosition(Notice):
    google_id: str
    for_model = "Google has no position for the place ID {google_id}. Send an address instead."
    for_person = "Google has no position for the place ID {google_id}. Use an address instead."


class GoogleKeyRefused(Notice):
    for_model = "Google refused THATAWAY_GOOGLE_API_KEY. Check that the key is valid and may use Places API (New)."


class GooglePositionInvalid(Notice):
    for_model = "The Google Places API sent a position that is not on the Earth."
