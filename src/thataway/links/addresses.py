"""Decides whether a URL is Google's, takes off its wrappers, and tells short links from long ones."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from thataway.core.errors import InvalidArgument
from thataway.links.link import ShortLink

MAX_URL_LENGTH = 8192
MAX_WRAPPERS = 4

_GOOGLE_SITE = re.compile(r"(?:(?:www|maps|ditu|consent|local)\.)?google\.(?:com|cat|(?:com?\.)?[a-z]{2})")
_APP_LINKS = "maps.app.goo.gl"
_TOKEN = r"[\w-]{1,100}"
# The only addresses that are ever fetched.
_SHORT_LINK = re.compile(rf"(?:maps\.app\.goo\.gl|goo\.gl/maps|g\.co/kgs|share\.google)/{_TOKEN}", re.ASCII)
_SHARE_PAGE = "/share.google"
_SHARE_TOKEN = re.compile(_TOKEN, re.ASCII)
_LINK_IN_TEXT = re.compile(r"(?:^|(?<=[\s<]))https?://\S+|(?<=\]\()https?://\S+(?=\))", re.IGNORECASE)
_NOT_GOOGLE = "This is not a Google Maps link. For a name or an address, use resolve_names."


class GoogleUrl(NamedTuple):
    host: str
    path: str
    """Still escaped."""
    parameters: dict[str, str]


def unwrap(url: str) -> GoogleUrl | ShortLink:
    if len(url) > MAX_URL_LENGTH:
        raise InvalidArgument(f"This link is longer than the limit of {MAX_URL_LENGTH:,} characters.")
    url = _out_of_message(url.strip())
    for _ in range(MAX_WRAPPERS + 1):
        address = _split(url)
        url = _wrapped_url(address)
        if not url:
            return _classified(address)
    raise InvalidArgument(f"This link is wrapped in more than {MAX_WRAPPERS} others.")


def _out_of_message(text: str) -> str:
    """Phones share a place as its name and then the link. A link that comes first may have spaces of its own."""
    links = list(_LINK_IN_TEXT.finditer(text))
    if len(links) > 1:
        raise InvalidArgument("This holds several links. Send each as an item of its own.")
    return links[0][0] if links and text[: links[0].start()].strip("<") else text


def _split(url: str) -> GoogleUrl:
    """Links come as they were pasted: in brackets or quotes, escaped for HTML, or without a scheme."""
    bare = url.strip().strip('<>"').replace("&amp;", "&")
    try:
        parts = urlsplit(bare if bare[:8].lower().startswith(("http://", "https://", "//")) else f"//{bare}")
    except ValueError:
        raise InvalidArgument(_NOT_GOOGLE) from None
    # The whole authority is the host here, so one with a user or a port matches none of Google's.
    return GoogleUrl(parts.netloc.lower(), parts.path, dict(parse_qsl(parts.query)))


def _wrapped_url(address: GoogleUrl) -> str:
    host, path, parameters = address
    if host == _APP_LINKS:
        return parameters.get("link", "")
    if not _GOOGLE_SITE.fullmatch(host):
        return ""
    if path == "/url":
        return parameters.get("url") or parameters.get("q", "")
    return parameters.get("continue", "") if host.startswith("consent.") or path.startswith("/sorry") else ""


def _classified(address: GoogleUrl) -> GoogleUrl | ShortLink:
    host, path, parameters = address
    # The punctuation of the sentence that a link stood in is no part of its token.
    location = host + path.rstrip("/.,;)")
    if _SHORT_LINK.fullmatch(location):
        return ShortLink(f"https://{location}")
    if not _GOOGLE_SITE.fullmatch(host):
        raise InvalidArgument(_NOT_GOOGLE)
    if path == _SHARE_PAGE and _SHARE_TOKEN.fullmatch(parameters.get("q", "")):
        return ShortLink(f"https://www.google.com{_SHARE_PAGE}?q={parameters['q']}")
    return address
