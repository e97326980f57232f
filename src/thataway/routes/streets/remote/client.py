"""Valhalla's HTTP API: its requests and its refusals."""

import math
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, ValidationError

from thataway.core.clock import zone_at
from thataway.core.errors import NotCovered, Unavailable
from thataway.core.languages import ENGLISH, base_language
from thataway.core.remote import PublicInstance, Remote
from thataway.core.text import clean
from thataway.routes.streets.approaches import Approach
from thataway.routes.streets.network.layout import NO_STOPPING
from thataway.routes.streets.remote.notices import NotValhalla, RoutingRefused
from thataway.routes.trip import Mode, Modifiers, Trip

type Json = dict[str, Any]

PUBLIC_VALHALLA = PublicInstance(
    "FOSSGIS's Valhalla server",
    "https://valhalla1.openstreetmap.de",
    "It is for light, personal use: https://www.fossgis.de/arbeitsgruppen/osm-server/nutzungsbedingungen/",
    headers={"X-Client-Id": "thataway"},
)
COSTINGS = {Mode.DRIVE: "auto", Mode.WALK: "pedestrian", Mode.BICYCLE: "bicycle"}

_KEEP_S = 3600
_MINUTES = 5
"""A server is told the time this coarsely, so that its answers for "now" can be cached."""
_MAX_QUOTED = 200
_MAX_WALK_M = 100_000
_NO_ROAD_CODES = frozenset({171})
_NO_PATH_CODES = frozenset({170, 430, 440, 441, 442, 443, 444, 445})
_DEPART_AT, _ARRIVE_BY, _ONE_INSTANT = 1, 2, 3
_LOCALES = {"en-gb": "en-GB", "pt-br": "pt-BR", "no": "nb", "nn": "nb"}


class NoPath(Exception):
    """No road joins the locations."""


class NoRoad(NoPath):
    """A location has no usable road within its `search_cutoff`."""


class ValhallaClient:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self.not_valhalla = NotValhalla(remote.service.name)

    def ask[Answer: BaseModel](self, action: str, request: Json, model: type[Answer]) -> Answer:
        reply = self._remote.ask(f"/{action}", json=request, keep_s=_KEEP_S)
        if reply.status != HTTPStatus.BAD_REQUEST:
            try:
                return model.model_validate(reply.checked().json())
            except ValidationError:
                raise Unavailable(self.not_valhalla) from None
        match reply.json():
            case {"error_code": int(code)} if code in _NO_ROAD_CODES | _NO_PATH_CODES:
                raise NoRoad if code in _NO_ROAD_CODES else NoPath
            case {"error_code": int(), "error": str(message)}:
                raise NotCovered(RoutingRefused(self._remote.service.name, clean(message[:_MAX_QUOTED])))
        raise Unavailable(self.not_valhalla)


def location(approach: Approach, within_m: float = math.inf) -> Json:
    roads: Json = {"exclude_ferry": True}
    if approach.barred & NO_STOPPING:
        roads |= {"exclude_tunnel": True, "max_road_class": "trunk"}
    cutoff_m = round(min(within_m, approach.reach_m))
    return {"lat": approach.point.lat, "lon": approach.point.lng, "search_cutoff": cutoff_m, "search_filter": roads}


def costing(mode: Mode, modifiers: Modifiers) -> Json:
    """What is to be avoided is made costly, since not every server lets it be left out."""
    avoided = {
        "use_ferry": modifiers.avoid_ferries,
        "use_tolls": modifiers.avoid_tolls and mode is Mode.DRIVE,
        "use_highways": modifiers.avoid_highways and mode is Mode.DRIVE,
    }
    options: Json = {preference: 0 for preference, is_avoided in avoided.items() if is_avoided}
    if modifiers.wheelchair and mode is Mode.WALK:
        options |= {"type": "wheelchair", "max_distance": _MAX_WALK_M}
    name = COSTINGS[mode]
    return {"costing": name, "costing_options": {name: options}} if options else {"costing": name}


def date_time(trip: Trip, *, running: bool) -> Json:
    """With a `running` clock each road is judged at the time it is reached; without, all at the trip's own time."""
    kind = (_ARRIVE_BY if trip.arrive_by else _DEPART_AT) if running else _ONE_INSTANT
    local = trip.time.astimezone(zone_at(trip.waypoints[-1 if trip.arrive_by else 0].point))
    return {"date_time": {"type": kind, "value": (local - timedelta(minutes=local.minute % _MINUTES)).isoformat()[:16]}}


def narrative(trip: Trip) -> Json:
    if not trip.with_steps:
        return {"directions_type": "none"}
    # Valhalla falls back to English for a regional form that it lacks, such as de-AT.
    return {"language": _LOCALES.get(trip.language.lower(), primary_language(trip.language))}


def primary_language(tag: str) -> str:
    language = base_language(tag) or ENGLISH
    return _LOCALES.get(language, language)
