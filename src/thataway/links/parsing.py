"""Parses every form of Google Maps URL, without making a request."""

import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.ids import bare_id
from thataway.core.text import clean
from thataway.links import notices
from thataway.links.data_blocks import Block, blocks_in, embedded_view, named_block, on_earth
from thataway.links.google_ids import FeatureId, is_google_id
from thataway.links.link import Link, ShortLink
from thataway.links.unwrapping import GoogleUrl, unwrap

_DEGREES = r"[-+]?\d{1,3}(?:\.\d+)?"
_VIEW = re.compile(rf"({_DEGREES}), ?({_DEGREES})(?:,|$)", re.ASCII)
_DECIMAL = r"[-+]?\d{1,3}\.\d+"
# Notations of these URLs alone: "1,2"; "Name,1.5,2.5" and "Name@1.5,2.5"; "1.5,2.5(Name)".
_LABELLED_PINS = (
    re.compile(rf"(?P<label>)(?P<lat>{_DEGREES}), ?(?P<lng>{_DEGREES})", re.ASCII),
    re.compile(rf"(?P<label>.*?)[,@] ?(?P<lat>{_DECIMAL}), ?(?P<lng>{_DECIMAL})", re.ASCII),
    re.compile(rf"(?P<lat>{_DECIMAL})(?:, ?| )(?P<lng>{_DECIMAL}) ?\((?P<label>.*)\)", re.ASCII),
)
_ACCOUNT = re.compile(r"^/maps(?:/u/\d+)?(?:/preview)?(?=/|$)")
_OPTION_SEGMENT = re.compile(r"_?(data|am)=")
_WHEREVER_THE_READER_IS = frozenset({"", "''", "current location", "my location", "your location"})
_CID = re.compile(r"[0-9]{1,20}")
_PLACE_ID_PREFIX = "place_id:"


class _Parts(NamedTuple):
    """`/maps/<action>/<texts>/@<view>/data=<data>?<parameters>`"""

    action: str
    texts: list[str]
    view: Point | None
    data: str
    parameters: dict[str, str]

    def given(self, *names: str) -> str:
        """The first of these parameters that is set."""
        return next(filter(None, map(self.parameters.get, names)), "")


def read_url(url: str) -> Link | ShortLink:
    """Raises InvalidArgument, with the reason, for a URL that is not about one place."""
    address = unwrap(url)
    if isinstance(address, ShortLink):
        return address
    # A place shared from the web search has its number in Google's knowledge graph, and its name.
    if address.path == "/search" and "kgmid" in address.parameters and "q" in address.parameters:
        return Link(_tidied(address.parameters["q"]))
    parts = _parts_of(address)
    link = _read_form(parts)
    if link.text or link.google_id or link.pin:
        return link._replace(view=link.view or parts.view)
    has_cid = parts.given("cid", "ftid") or (parts.action == "place" and blocks_in(parts.data))
    raise InvalidArgument(notices.OnlyCid(_cid_in(parts)) if has_cid else notices.MAP_VIEW)


def _cid_in(parts: _Parts) -> int:
    if _CID.fullmatch(parts.given("cid")):
        return int(parts.given("cid"))
    features = (FeatureId.parse(parts.given("ftid")), *(block.feature for block in blocks_in(parts.data)))
    return next((feature.cid for feature in features if feature), 0)


def _parts_of(address: GoogleUrl) -> _Parts:
    path, is_maps = _ACCOUNT.subn("", address.path)
    if not (is_maps or address.host.startswith(("maps.", "ditu.", "local."))):
        raise InvalidArgument(notices.OTHER_GOOGLE_PAGE)
    action, *segments = path.removeprefix("/").split("/")
    parameters = address.parameters
    texts, data = [], parameters.get("pb") or parameters.get("data", "")
    centre = parameters.get("ll") or parameters.get("center", "")
    for index, segment in enumerate(segments):
        if segment.startswith(("@", "%40")) and _VIEW.match(unescaped := unquote_plus(segment), 1):
            centre = unescaped[1:]
        elif not (option := _OPTION_SEGMENT.match(segment)):
            texts.append(_tidied(unquote_plus(segment)))
        elif option[1] == "data":
            # Slashes in it are not always escaped.
            data = unquote_plus("/".join(segments[index:]))
            break
    view = _VIEW.match(centre)
    return _Parts(action, texts, on_earth(view[1], view[2]) if view else None, data, parameters)


def _read_form(parts: _Parts) -> Link:
    if parts.action in ("d", "placelists", "ms"):
        raise InvalidArgument(notices.PLACE_LIST)
    if parts.action == "dir" or parts.given("daddr", "saddr", "destination"):
        return _only_stop(parts)
    if parts.action == "embed" and parts.data:
        return _embedded(parts.data)
    if parts.action == "place" and (parts.data or any(parts.texts)):
        text = next(iter(parts.texts), "")
        return _link_from(text, named_block(parts.data, text), _id_in(parts))
    if parts.action.startswith("@") and not parts.given("place_ids", "q"):
        raise InvalidArgument(notices.MAP_VIEW)
    if "," in parts.given("place_ids"):
        raise InvalidArgument(notices.PLACE_LIST)
    if parts.action in ("contrib", "reviews", "timeline", "about"):
        raise InvalidArgument(notices.OTHER_GOOGLE_PAGE)
    in_path = parts.texts[0] if parts.action == "search" and parts.texts else ""
    link = _link_from(_tidied(parts.given("query", "q")) or in_path, Block(), _id_in(parts))
    return link._replace(is_search=not (link.google_id or parts.given("cid", "ftid")))


def _only_stop(parts: _Parts) -> Link:
    """The place of a directions link that names only one stop."""
    named = [
        *parts.texts,
        parts.given("origin", "saddr"),
        *parts.given("waypoints").split("|"),
        *parts.given("destination", "daddr").split(" to:"),
    ]
    stops = [stop for stop in map(_tidied, named) if stop.lower() not in _WHEREVER_THE_READER_IS]
    blocks = blocks_in(parts.data)
    place_ids = [parts.given(f"{end}_place_id") for end in ("origin", "destination") if parts.given(f"{end}_place_id")]
    if max(len(stops), len(blocks), len(place_ids)) > 1:
        raise InvalidArgument(notices.RouteLink())
    return _link_from("".join(stops), blocks[0] if blocks else Block(), "".join(place_ids) or _id_in(parts))


def _embedded(data: str) -> Link:
    blocks = blocks_in(data)
    if len(blocks) > 1 or any(block.pin for block in blocks):
        raise InvalidArgument(notices.RouteLink())
    block = blocks[0] if blocks else Block()
    return _link_from("", block)._replace(view=embedded_view(data))


def _id_in(parts: _Parts) -> str:
    feature = FeatureId.parse(parts.given("ftid"))
    return parts.given("query_place_id", "place_ids") or (feature.place_id if feature else "")


def _link_from(text: str, block: Block, place_id: str = "") -> Link:
    """Combines a link's text, which may hold an ID or a position, with its data block."""
    text, pin = (text or _tidied(block.name)).removeprefix("loc:").lstrip(), block.pin
    if text.startswith(_PLACE_ID_PREFIX):
        text, place_id = "", bare_id(text.removeprefix(_PLACE_ID_PREFIX))
        if not is_google_id(place_id):
            raise InvalidArgument(notices.DAMAGED_PLACE_ID)
    for form in _LABELLED_PINS:
        if (labelled := form.fullmatch(text)) and (point := on_earth(labelled["lat"], labelled["lng"])):
            text, pin = labelled["label"].strip(), pin or point
            break
    return Link(text, block.google_id or (place_id if is_google_id(place_id) else ""), pin)


def _tidied(text: str) -> str:
    return " ".join(clean(text).split())
