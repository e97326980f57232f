"""Finds an area's timetables in the Mobility Database.

The catalogue is noisy. A box may reach to 0°, 0° for one unplaced stop, or across Europe for one night train, and
a national feed may be filed under a foreign town. So a wide box alone does not select a feed.
"""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.geo import METRES_PER_DEGREE, Box, Point
from thataway.core.http import Http, Service
from thataway.core.settings import Settings
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.download_cache import TIMEOUT_S
from thataway.regions.acquire.towns import towns_within
from thataway.regions.store.manifest import Feed

PUBLIC_URL = "https://files.mobilitydatabase.org/feeds_v2.csv"

_REGIONAL_DIAGONAL_M = 500_000
_NEARBY_M = 50_000
_NATIONAL_SHARE_OF_SPREAD = 0.6
_LIVE_ENTITIES = frozenset({"tu", "sa"})
"""Trip updates and service alerts; vehicle positions are of no use here."""
_SAME_AREA_SHARE = 0.7
_TELLING_NAME_LENGTH = 20
_MAX_NAME_LENGTH = 60
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(:\d{1,5})?([/?]|$)", re.IGNORECASE | re.ASCII)

type _Row = Mapping[str, str]


class _Surroundings(NamedTuple):
    shape: BaseGeometry
    nearby: BaseGeometry
    parents: frozenset[int]
    """The keys of the counties, states and countries that its towns lie in."""
    countries: tuple[Area, ...]


def fetch_catalogue(settings: Settings, http: Http) -> bytes:
    service = Service("The Mobility Database", user_set=bool(settings.feed_catalogue_url))
    return http.fetch(service, settings.feed_catalogue_url or PUBLIC_URL, timeout_s=TIMEOUT_S).checked().body


def find_feeds(catalogue: bytes, area: BaseGeometry, gazetteer: Gazetteer) -> list[Feed]:
    """The active timetables that need no key and serve the area, with their live feeds."""
    rows = [row for row in _rows(catalogue) if _is_open(row)]
    live = _live_feeds(rows)
    surroundings = _surroundings(area, gazetteer)
    serving = [row for row in rows if row["data_type"] == "gtfs" and _serves(row, surroundings, gazetteer)]
    # The catalogue lists many timetables twice. Of such a pair, take the one with live data, else the official one.
    serving.sort(key=lambda row: (row["id"] not in live, not _box(row), row["is_official"] != "True"))
    chosen: list[_Row] = []
    for row in serving:
        if _urls(row) and not any(_are_alike(row, other) for other in chosen):
            chosen.append(row)
    return sorted((_feed(row, live.get(row["id"], [])) for row in chosen), key=lambda feed: feed.name)


def _feed(row: _Row, live: list[str]) -> Feed:
    title = " ".join(f"{row['provider']} {row['name']}".split())[:_MAX_NAME_LENGTH].rstrip()
    location, *mirror = _urls(row)
    name = f"{title} ({row['id']})"
    return Feed(name=name, location=location, mirror=next(iter(mirror), None), live=tuple(live), catalogued=True)


def _urls(row: _Row) -> list[str]:
    """The agency's own, then the Mobility Database's copy."""
    return [url for url in (row["urls.direct_download"], row["urls.latest"]) if _WEB_ADDRESS.match(url)]


def _are_alike(one: _Row, other: _Row) -> bool:
    """Dropping a real timetable is worse than building one twice, so this asks for much."""
    if _urls(one)[0] == _urls(other)[0]:
        return True
    if (one["provider"], one["name"]) != (other["provider"], other["name"]):
        return False
    box, other_box = _box(one), _box(other)
    if not box or not other_box:
        return len(one["name"]) >= _TELLING_NAME_LENGTH
    first, second = _rectangle(box), _rectangle(other_box)
    return bool(first.intersection(second).area > _SAME_AREA_SHARE * max(first.area, second.area))


def _rows(catalogue: bytes) -> list[_Row]:
    try:
        table = csv.DictReader(io.StringIO(catalogue.decode("utf-8-sig", "replace"), newline=""), restval="")
        rows: list[_Row] = [defaultdict(str, row) for row in table]
    except csv.Error:
        rows = []
    if not rows or "urls.direct_download" not in rows[0]:
        raise Unavailable("The Mobility Database's catalogue could not be read.")
    return rows


def _is_open(row: _Row) -> bool:
    return row["status"] in ("active", "") and row["urls.authentication_type"] in ("0", "")


def _live_feeds(rows: Iterable[_Row]) -> dict[str, list[str]]:
    live: dict[str, list[str]] = {}
    for row in rows:
        url = row["urls.direct_download"]
        if (
            row["data_type"] == "gtfs_rt"
            and _LIVE_ENTITIES.intersection(row["entity_type"].split("|"))
            and _WEB_ADDRESS.match(url)
        ):
            for timetable in row["static_reference"].split("|"):
                live[timetable] = list(dict.fromkeys([*live.get(timetable, ()), url]))
    return live


def _surroundings(area: BaseGeometry, gazetteer: Gazetteer) -> _Surroundings:
    towns = towns_within(area, gazetteer)
    countries = (gazetteer.country(code) for code in sorted({town.country_code for town in towns}))
    return _Surroundings(
        area,
        area.buffer(_NEARBY_M / METRES_PER_DEGREE),
        frozenset(key for town in towns for key in town.lineage),
        tuple(country for country in countries if country),
    )


def _serves(row: _Row, here: _Surroundings, gazetteer: Gazetteer) -> bool:
    box = _box(row)
    if box and not here.shape.intersects(_rectangle(box)):
        return False
    if box and _diagonal_m(box) <= _REGIONAL_DIAGONAL_M:
        return True
    title = f" {fold(row['provider'])} {fold(row['name'])} "
    if box and any(f" {fold(country.name).removeprefix('the ')} " in title for country in here.countries):
        return True
    country = next((one for one in here.countries if one.country_code == row["location.country_code"]), None)
    if not country:
        return False
    if box and _spans(box, country):
        return True
    town, state = row["location.municipality"], row["location.subdivision_name"]
    if town and (found := gazetteer.find(f"{town}, {state}, {country.name}")):
        is_near = _lies_in(here.nearby if box else here.shape, found.area.point)
        if is_near or not box:
            return is_near
    found = gazetteer.find(f"{state}, {country.name}") if box or not town else None
    return bool(found and found.area.key in here.parents and (box or state))


def _spans(box: Box, country: Area) -> bool:
    """Whether a box that no unplaced stop has stretched covers most of a country."""
    heart = Box.around(country.point, _NATIONAL_SHARE_OF_SPREAD * country.radius_m)
    corners = (Point(heart.centre.lat, heart.west), Point(heart.centre.lat, heart.east))
    return abs(box.south) >= 1 and abs(box.north) >= 1 and all(map(box.holds, corners))


def _box(row: _Row) -> Box | None:
    edges = ("minimum_latitude", "minimum_longitude", "maximum_latitude", "maximum_longitude")
    try:
        box = Box(*(float(row[f"location.bounding_box.{edge}"]) for edge in edges))
    except ValueError:
        return None
    return box if all(map(math.isfinite, box)) and -90 <= box.south <= box.north <= 90 else None


def _rectangle(box: Box) -> BaseGeometry:
    return shapely.box(box.west, box.south, box.east, box.north)


def _diagonal_m(box: Box) -> float:
    return Point(box.south, box.west).distance_to(Point(box.north, box.east))


def _lies_in(shape: BaseGeometry, point: Point) -> bool:
    return bool(shapely.intersects_xy(shape, point.lng, point.lat))
