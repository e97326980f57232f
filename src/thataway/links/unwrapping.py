"""Checks that a URL is Google's, removes redirect wrappers, and tells short links from long ones."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from thataway.core.errors import InvalidArgument
from thataway.links import notices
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


class GoogleUrl(NamedTuple):
    host: str
    path: str
    """Still escaped."""
    parameters: dict[str, str]


def unwrap(url: str) -> GoogleUrl | ShortLink:
    if len(url) > MAX_URL_LENGTH:
        raise InvalidArgument(notices.LinkTooLong(MAX_URL_LENGTH))
    url = _link_in_message(url.strip())
    for _ in range(MAX_WRAPPERS + 1):
        google_url = _split(url)
        url = _wrapped_url(google_url)
        if not url:
            return _classified(google_url)
    raise InvalidArgument(notices.LinkWrappedTooDeeply(MAX_WRAPPERS))


def _link_in_message(text: str) -> str:
    """The link in a phone's "name, then link" message. A link that comes first is kept whole, spaces included."""
    links = list(_LINK_IN_TEXT.finditer(text))
    if len(links) > 1:
        raise InvalidArgument(notices.SeveralLinks())
    return links[0][0] if links and text[: links[0].start()].strip("<") else text


def _split(url: str) -> GoogleUrl:
    """Links come as they were pasted: in brackets or quotes, escaped for HTML, or without a scheme."""
    bare = url.strip().strip('<>"').replace("&amp;", "&")
    try:
        parts = urlsplit(bare if bare[:8].lower().startswith(("http://", "https://", "//")) else f"//{bare}")
    except ValueError:
        raise InvalidArgument(notices.NotAGoogleLink()) from None
    # The whole authority is the host here, so one with a user or a port matches none of Google's.
    return GoogleUrl(parts.netloc.lower(), parts.path, dict(parse_qsl(parts.query)))


def _wrapped_url(google_url: GoogleUrl) -> str:
    host, path, parameters = google_url
    if host == _APP_LINKS:
        return parameters.get("link", "")
    if not _GOOGLE_SITE.fullmatch(host):
        return ""
    if path == "/url":
        return parameters.get("url") or parameters.get("q", "")
    return parameters.get("continue", "") if host.startswith("consent.") or path.startswith("/sorry") else ""


def _classified(google_url: GoogleUrl) -> GoogleUrl | ShortLink:
    host, path, parameters = google_url
    # The punctuation of the sentence that a link stood in is no part of its token.
    location = host + path.rstrip("/.,;)")
    if _SHORT_LINK.fullmatch(location):
        return ShortLink(f"https://{location}")
    if not _GOOGLE_SITE.fullmatch(host):
        raise InvalidArgument(notices.NotAGoogleLink())
    if path == _SHARE_PAGE and _SHARE_TOKEN.fullmatch(parameters.get("q", "")):
        return ShortLink(f"https://www.google.com{_SHARE_PAGE}?q={parameters['q']}")
    return google_url
