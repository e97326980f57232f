"""Reads the `data=` or `pb=` part of a Maps URL: a flattened tree of `!<field><type><value>` tokens."""

import base64
import re
from dataclasses import dataclass

from thataway.core.geo import Point
from thataway.links.google_ids import FeatureId, is_google_id

_NUMBER = r"-?\d{1,3}(?:\.\d+)?(?:[Ee]-\d{1,2})?(?!\.?\d)"
_TOKENS = re.compile(
    r"!1s(?P<feature>0x\w+:?\w*)(?:!2(?P<name>[sz][^!]*))?"
    rf"|!3d(?P<pin_lat>{_NUMBER})!4d(?P<pin_lng>{_NUMBER})"
    rf"|![23]m2!1d(?P<stop_lng>{_NUMBER})!2d(?P<stop_lat>{_NUMBER})"
    r"|!19s(?P<place_id>[\w-]+)",
    re.ASCII,
)
_EMBEDDED_VIEW = re.compile(rf"!1m3!1d[\d.]+!2d(?P<lng>{_NUMBER})!3d(?P<lat>{_NUMBER})", re.ASCII)
# The first child of the place message holds what the user looked at before: a search, a route or another place.
_EARLIER = re.compile(r"!4m\d+!1m(\d{1,4})", re.ASCII)
_MESSAGE = re.compile(r"!4m(\d{1,4})", re.ASCII)
_HALF_A_TOKEN = re.compile(r"!1s0x\w+:0x\w{1,14}$|!3d-?\d+\.\d{4,}!4d-?\d+\.?\d{0,2}$", re.ASCII)


@dataclass(slots=True)
class Block:
    """The tokens about one place or stop."""

    is_earlier: bool = False
    feature: FeatureId | None = None
    place_id: str = ""
    name: str = ""
    pin: Point | None = None

    @property
    def google_id(self) -> str:
        return self.place_id or (self.feature.place_id if self.feature else "")


def blocks_in(data: str) -> list[Block]:
    blocks: list[Block] = []
    earlier = _earlier_part(data)
    for token in _TOKENS.finditer(_whole_tokens(data)):
        is_earlier = token.start() in earlier
        pin = _pin_in(token)
        if not blocks or token["feature"] or blocks[-1].is_earlier != is_earlier or (pin and blocks[-1].pin):
            blocks.append(Block(is_earlier))
        block = blocks[-1]
        if token["feature"]:
            block.feature, block.name = FeatureId.parse(token["feature"]), _name_in(token["name"] or "s")
        elif pin:
            block.pin = pin
        elif is_google_id(token["place_id"] or ""):
            block.place_id = token["place_id"]
    return blocks


def named_block(data: str, name: str) -> Block:
    """The block of the place that a `/place/` URL names, merged with other blocks about the same place."""
    blocks = blocks_in(data)
    current = [block for block in blocks if not block.is_earlier]
    by_name = [block for block in current or blocks if name and block.name == name]
    chosen = (by_name or current or [Block()])[-1]
    for other in blocks:
        if chosen.feature and other.feature and chosen.feature.cid == other.feature.cid != 0:
            chosen.place_id = chosen.google_id or other.google_id
            chosen.pin = chosen.pin or other.pin
    return chosen


def embedded_view(data: str) -> Point | None:
    view = _EMBEDDED_VIEW.search(data)
    return on_earth(view["lat"], view["lng"]) if view else None


def on_earth(lat: str, lng: str) -> Point | None:
    point = Point(float(lat), float(lng))
    return point if abs(point.lat) <= 90 and abs(point.lng) <= 180 else None


def _whole_tokens(data: str) -> str:
    """Drops the half ID or half longitude at the end of a truncated link, which would name another place."""
    message = _MESSAGE.search(data)
    is_cut = message and data.count("!", message.end()) < int(message[1])
    return _HALF_A_TOKEN.sub("", data) if is_cut else data


def _earlier_part(data: str) -> range:
    """The character range of what the user looked at before. A message's value counts the tokens inside it."""
    opening = _EARLIER.search(data)
    if not opening:
        return range(0)
    inside = data[opening.end() :].split("!")[: int(opening[1]) + 1]
    return range(opening.end(), opening.end() + len("!".join(inside)))


def _pin_in(token: re.Match[str]) -> Point | None:
    """A place has its latitude first, and a stop on a route its longitude."""
    if token["pin_lat"]:
        return on_earth(token["pin_lat"], token["pin_lng"])
    return on_earth(token["stop_lat"], token["stop_lng"]) if token["stop_lat"] else None


def _name_in(typed_value: str) -> str:
    kind, value = typed_value[0], typed_value[1:]
    if kind == "s":
        return value.replace("*21", "!").replace("*2A", "*")
    try:
        return base64.urlsafe_b64decode(value + "==").decode()
    except ValueError:
        return ""
