"""Reads the Mobility Database's catalogue of GTFS feeds."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from thataway.core.errors import Unavailable
from thataway.core.geo import Box
from thataway.core.http import Http, Service
from thataway.core.settings import Settings
from thataway.core.text import clean
from thataway.regions.acquire import notices
from thataway.regions.acquire.download_cache import TIMEOUT_S
from thataway.regions.store.manifest import Feed

PUBLIC_URL = "https://files.mobilitydatabase.org/feeds_v2.csv"

_LIVE_ENTITIES = frozenset({"tu", "sa"})
"""Trip updates and service alerts; vehicle positions are of no use here."""
_MAX_NAME_LENGTH = 60
_MAX_BOX_DEGREES = 120
"""No network is wider. Such a box comes from a stop with its coordinates swapped, and tells nothing."""
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(:\d{1,5})?([/?]|$)", re.IGNORECASE | re.ASCII)
_BOX_COLUMNS = ("minimum_latitude", "minimum_longitude", "maximum_latitude", "maximum_longitude")

type _Row = Mapping[str, str]


class FiledPlace(NamedTuple):
    """Often the alphabetically first place that a feed touches, and not its home."""

    country_code: str
    state: str
    town: str


class CatalogueEntry(NamedTuple):
    """A timetable feed, with what its deprecated predecessors tell about it."""

    id: str
    provider: str
    name: str
    status: str
    """`inactive` and `future` describe the dates of the catalogue's own copy, which may be old."""
    urls: tuple[str, ...]
    """The publisher's, then that of the catalogue's copy."""
    needs_key: bool
    sign_up: str
    is_official: bool
    box: Box | None
    places: tuple[FiledPlace, ...]
    live: tuple[str, ...]
    predecessors: frozenset[str]

    @property
    def title(self) -> str:
        words = self.provider if self.name in self.provider else f"{self.provider} {self.name}"
        return f"{' '.join(words.split())[:_MAX_NAME_LENGTH].rstrip()} ({self.id})"

    @property
    def feed(self) -> Feed:
        mirror = self.urls[1] if len(self.urls) > 1 else None
        return Feed(name=self.title, location=self.urls[0], mirror=mirror, live=self.live, catalogued=True)


def fetch_catalogue(settings: Settings, http: Http) -> list[CatalogueEntry]:
    service = Service("The Mobility Database", user_set=bool(settings.feed_catalogue_url))
    reply = http.fetch(service, settings.feed_catalogue_url or PUBLIC_URL, timeout_s=TIMEOUT_S)
    return read_catalogue(reply.checked().body)


def read_catalogue(content: bytes) -> list[CatalogueEntry]:
    """Every timetable that no other has replaced."""
    rows = _rows(content)
    timetables = {row["id"]: row for row in rows if row["data_type"] == "gtfs"}
    lineages: dict[str, list[_Row]] = {key: [row] for key, row in timetables.items() if not _redirects(row, timetables)}
    for key, row in timetables.items():
        for successor in set(_successors(row, timetables, {key})) & lineages.keys():
            lineages[successor].append(row)
    live = _live_urls(rows)
    return [_entry(lineage, live) for lineage in lineages.values()]


def _rows(content: bytes) -> list[_Row]:
    try:
        table = csv.DictReader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""), restval="")
        cleaned = ({column: clean(cell).strip() for column, cell in row.items() if column} for row in table)
        rows: list[_Row] = [defaultdict(str, row) for row in cleaned]
    except csv.Error:
        rows = []
    if not rows or "urls.direct_download" not in rows[0]:
        raise Unavailable(notices.CatalogueUnreadable())
    return rows


def _redirects(row: _Row, timetables: Mapping[str, _Row]) -> list[str]:
    targets = row["redirect.id"].split("|") if row["status"] == "deprecated" else []
    return [target for target in targets if target in timetables and target != row["id"]]


def _successors(row: _Row, timetables: Mapping[str, _Row], seen: set[str]) -> Iterator[str]:
    waiting = [row]
    while waiting:
        for target in _redirects(waiting.pop(), timetables):
            if target not in seen:
                seen.add(target)
                waiting.append(timetables[target])
                yield target


def _live_urls(rows: Sequence[_Row]) -> dict[str, list[str]]:
    """The keyless live feeds, by the timetable that each refers to."""
    live: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        is_useful = row["data_type"] == "gtfs_rt" and _LIVE_ENTITIES.intersection(row["entity_type"].split("|"))
        if is_useful and row["status"] in ("active", "") and not _needs_key(row):
            for timetable in row["static_reference"].split("|"):
                live[timetable] += _web_addresses(row["urls.direct_download"])
    return live


def _entry(lineage: Sequence[_Row], live: Mapping[str, list[str]]) -> CatalogueEntry:
    row = lineage[0]
    places = (
        FiledPlace(one["location.country_code"], one["location.subdivision_name"], one["location.municipality"])
        for one in lineage
    )
    return CatalogueEntry(
        id=row["id"].replace("(", ""),
        provider=row["provider"],
        name=row["name"],
        status=row["status"] or "active",
        urls=tuple(_web_addresses(row["urls.direct_download"], row["urls.latest"])),
        needs_key=_needs_key(row),
        sign_up="".join(_web_addresses(row["urls.authentication_info"])),
        is_official=row["is_official"] == "True",
        box=next(filter(None, map(_box, lineage)), None),
        places=tuple(dict.fromkeys(places)),
        live=tuple(dict.fromkeys(url for one in lineage for url in live.get(one["id"], ()))),
        predecessors=frozenset(one["id"] for one in lineage[1:]),
    )


def _needs_key(row: _Row) -> bool:
    return row["urls.authentication_type"] not in ("0", "")


def _web_addresses(*cells: str) -> list[str]:
    """Anything else would be read as a local path."""
    return [cell for cell in cells if _WEB_ADDRESS.match(cell)]


def _box(row: _Row) -> Box | None:
    try:
        box = Box(*(float(row[f"location.bounding_box.{edge}"]) for edge in _BOX_COLUMNS))
    except ValueError:
        return None
    is_valid = all(map(math.isfinite, box)) and -90 <= box.south <= box.north <= 90
    return box if is_valid and box.east - box.west < _MAX_BOX_DEGREES else None
