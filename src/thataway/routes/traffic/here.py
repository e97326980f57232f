"""Live speeds from HERE's Traffic API v7, fetched for the squares of the map that trips pass through."""

import logging
import math
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import shapely
from cachetools import TTLCache, cached
from shapely.ops import substring

from thataway.core.cancellation import CallThreads
from thataway.core.errors import Unavailable
from thataway.core.geo import Box, Point
from thataway.core.http import Http, Service
from thataway.core.place import Credit
from thataway.core.plane import Plane
from thataway.core.settings import Settings
from thataway.routes.traffic.conditions import MAX_SPEED_KMH, Report, RoadCondition, RoadLine
from thataway.routes.traffic.entries import line_of, read_entries
from thataway.routes.traffic.notices import NoFlowResults

HERE_URL = "https://data.traffic.hereapi.com"
SQUARES_PER_DEGREE = 10
MAX_SQUARES_A_TRIP = 8
"""Each is a billed request. Further along a trip, the traffic will have changed by the time it gets there."""
FRESH_S = 180

_MAX_SQUARES_KEPT = 64
_MIN_LIVE_CONFIDENCE = 0.7
"""At or below this, HERE's speed is a historical one or the speed limit."""
_KMH_PER_M_S = 3.6
_CREDIT = Credit("HERE", "https://www.here.com")

_log = logging.getLogger(__name__)


class HereFlow:
    def __init__(self, settings: Settings, http: Http) -> None:
        self._url = f"{settings.traffic_api_url or HERE_URL}/v7/flow"
        self._key = settings.traffic_api_key
        self._service = Service("HERE's traffic service", user_set=bool(settings.traffic_api_url))
        self._http = http
        # A failure is remembered too, so that a spent quota is not asked again on every call.
        self._square = cached(TTLCache(_MAX_SQUARES_KEPT, FRESH_S), condition=threading.Condition())(self._fetch)

    def along(self, line: Sequence[Point]) -> list[Report | None]:
        """A report for each square from the line's start onwards; None for one that could not be had."""
        corners = shapely.get_coordinates(shapely.LineString(line).segmentize(0.2 / SQUARES_PER_DEGREE)).tolist()
        squares = dict.fromkeys(tuple(math.floor(axis * SQUARES_PER_DEGREE) for axis in corner) for corner in corners)
        with CallThreads(MAX_SQUARES_A_TRIP) as pool:
            return list(pool.map(self._square, list(squares)[:MAX_SQUARES_A_TRIP]))

    def read(self, box: Box) -> Report:
        edges = ",".join(f"{edge:g}" for edge in (box.west, box.south, box.east, box.north))
        params = {"in": f"bbox:{edges}", "locationReferencing": "shape", "apiKey": self._key}
        return read_flow(self._http.fetch(self._service, self._url, params=params).checked().json())

    def _fetch(self, square: tuple[int, ...]) -> Report | None:
        row, column = square
        try:
            return self.read(Box(*(edge / SQUARES_PER_DEGREE for edge in (row, column, row + 1, column + 1))))
        except Unavailable as error:
            _log.warning("Live speeds were not refreshed: %s", error)
            return None


def read_flow(answer: Any) -> Report:
    match answer:
        case {"results": list(results)}:
            return read_entries(results, _conditions, _CREDIT)
    raise Unavailable(NoFlowResults())


def _conditions(result: dict[str, Any]) -> Iterator[RoadCondition]:
    flow = result["currentFlow"]
    lines = _joined(
        [line_of([[at["lng"], at["lat"]] for at in link["points"]]) for link in result["location"]["shape"]["links"]]
    )
    parts = flow.get("subSegments")
    stretches = (
        zip(parts, _cut(lines[0], parts), strict=True) if parts and len(lines) == 1 else ((flow, one) for one in lines)
    )
    for part, line in stretches:
        if part.get("traversability") == "closed" and (part is not flow or not parts):
            yield RoadCondition(line)
        elif part.get("traversability", "open") == "open" and part.get("confidence", 1) > _MIN_LIVE_CONFIDENCE:
            speed_kmh = float(part["speed"]) * _KMH_PER_M_S
            if 0 <= speed_kmh <= MAX_SPEED_KMH:
                yield RoadCondition(line, speed_kmh)


def _joined(links: list[RoadLine]) -> list[RoadLine]:
    """Links that follow on from each other, as one line."""
    lines: list[RoadLine] = []
    for link in links:
        if lines and lines[-1][-1] == link[0]:
            lines[-1] += link[1:]
        elif len(link) > 1:
            lines.append(link)
    return lines


def _cut(line: RoadLine, parts: list[dict[str, Any]]) -> Iterator[RoadLine]:
    """Cut a line in proportion to the lengths of its parts."""
    plane = Plane(line[0])
    flat = shapely.LineString(plane.corners(line))
    total, done = sum(part["length"] for part in parts), 0.0
    for part in parts:
        piece = substring(flat, done / total, (done := done + part["length"]) / total, normalized=True)
        corners = [[lng, lat] for lat, lng in plane.points(piece)]
        yield line_of(corners if len(corners) > 1 else corners * 2)
