"""Tells which format a source of traffic data is in, and reads it."""

import json
import logging
import re
from contextlib import suppress
from typing import Any

import pyjson5

from thataway.core.encoding import encoding_of
from thataway.core.errors import InvalidArgument
from thataway.core.http import Service
from thataway.core.notices import Several
from thataway.routes.polling import PolledSource
from thataway.routes.traffic import notices
from thataway.routes.traffic.conditions import Report
from thataway.routes.traffic.datex import read_datex
from thataway.routes.traffic.geojson import read_geojson
from thataway.routes.traffic.open511 import read_open511
from thataway.routes.traffic.paging import download_pages
from thataway.routes.traffic.wzdx import read_wzdx

_MAX_FAULTS_LOGGED = 3
_CODE_FENCE = re.compile(r"\A```\w*|```\Z")

_log = logging.getLogger(__name__)


def traffic_source(service: Service, location: str) -> PolledSource[Report]:
    return PolledSource(service, location, read_traffic, download_pages)


def read_traffic(body: bytes) -> Report:
    """Raises InvalidArgument, with the cause, if none of it can be read."""
    text = _CODE_FENCE.sub("", body.decode(encoding_of(body), "replace").strip()).lstrip()
    report = read_datex(text) if text.startswith("<") else _read_json(text)
    if report.faults:
        some = Several(tuple(report.faults[:_MAX_FAULTS_LOGGED]))
        _log.warning("A traffic source has %d fault(s), and those entries are left out. %s", len(report.faults), some)
    return report


def _parsed(text: str) -> Any:
    """JSON5 allows comments and trailing commas, but its parser refuses half an emoji, and names no line."""
    with suppress(pyjson5.Json5Exception):
        return pyjson5.decode(text)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else type(error).__name__
        raise InvalidArgument(notices.MalformedJson(cause)) from None


def _read_json(text: str) -> Report:
    match feed := _parsed(text):
        case {"events": list()}:
            return read_open511(feed)
        case {"features": list(features), "feed_info": dict(about)} | {
            "features": list(features),
            "road_event_feed_info": dict(about),
        }:
            return read_wzdx(features, about)
        case {"crs": {"properties": {"name": str(system)}}} if not system.endswith(("CRS84", "4326")):
            raise InvalidArgument(notices.ProjectedCoordinates())
        case {"features": list(features)}:
            return read_geojson(features)
        case {"geometry": _, "properties": _}:
            return read_geojson([feed])
    raise InvalidArgument(notices.UnknownJson())
