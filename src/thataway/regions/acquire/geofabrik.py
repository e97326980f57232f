"""Geofabrik's download server: which extracts it has, and the checksum of each."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.core.once import once
from thataway.core.settings import Settings
from thataway.core.text import clean
from thataway.places.folding import spellings
from thataway.regions.acquire import notices
from thataway.regions.acquire.download_cache import TIMEOUT_S, Download

PUBLIC_URL = "https://download.geofabrik.de"

_FILE_ENDING = "-latest.osm.pbf"
_MAX_CHECKSUM_BYTES = 2**20
"""Enough for the error page that a missing checksum gives."""
_OWN_FOLDER = re.compile(r"(?<![^/])([^/]+)/\1$")


class Extract(NamedTuple):
    path: str
    """Such as europe/france/ile-de-france. It stays the same where the server gives each extract a folder."""
    file: str
    """The path of its file on the server."""
    name: str
    names: frozenset[str]
    """Folded."""
    country_codes: tuple[str, ...]
    area: BaseGeometry

    @property
    def name_in_path(self) -> str:
        return self.path.rpartition("/")[2]


class Geofabrik:
    def __init__(self, settings: Settings, http: Http) -> None:
        self._url = settings.geofabrik_url or PUBLIC_URL
        self.service = Service("Geofabrik", user_set=bool(settings.geofabrik_url))
        self._http = http

    @once
    def extracts(self) -> Sequence[Extract]:
        """Smallest first."""
        index = self._http.fetch(self.service, f"{self._url}/index-v1.json", timeout_s=TIMEOUT_S).checked().json()
        return read_index(index)

    def extract_at(self, path: str) -> Extract:
        """An extract may have moved to another parent since a region recorded its path."""
        first, last = path.partition("/")[0], path.rpartition("/")[2]
        moved = [one for one in self.extracts if (one.path.partition("/")[0], one.name_in_path) == (first, last)]
        found = [extract for extract in self.extracts if extract.path == path] or moved
        if len(found) != 1:
            raise Unavailable(notices.ExtractWithdrawn(clean(path)))
        return found[0]

    def download(self, path: str) -> Download:
        """`-latest` may redirect to a dated file or a mirror, whose checksum then differs from that of `-latest`."""
        latest = f"{self._url}/{self.extract_at(path).file}"
        with self._http.stream(self.service, latest, method="HEAD", timeout_s=TIMEOUT_S) as response:
            url = str(response.url)
        for file in dict.fromkeys([url, latest]):
            if md5 := self._md5_of(file):
                return Download(self.service, url, md5, cache_key=cache_key(path))
        raise Unavailable(notices.NoChecksum(path))

    def _md5_of(self, url: str) -> str | None:
        parts = urlsplit(url)
        beside = parts._replace(path=f"{parts.path}.md5").geturl()
        reply = self._http.fetch(self.service, beside, timeout_s=TIMEOUT_S, max_bytes=_MAX_CHECKSUM_BYTES)
        found = reply.status == HTTPStatus.OK and re.match(rb"\s*([0-9a-fA-F]{32})\b", reply.body)
        return found[1].decode().lower() if found else None


def cache_key(path: str) -> str:
    """The URL under which release 0.1.0 cached the extract."""
    return f"{PUBLIC_URL}/{path}{_FILE_ENDING}"


def read_index(index: Any) -> list[Extract]:
    features = index.get("features") if isinstance(index, dict) else None
    extracts = [extract for feature in features if (extract := _extract(feature))] if isinstance(features, list) else []
    if not extracts:
        raise Unavailable(notices.IndexUnreadable("Geofabrik"))
    return sorted(extracts, key=lambda extract: extract.area.area)


def _extract(feature: Any) -> Extract | None:
    try:
        facts = feature["properties"]
        file = urlsplit(clean(facts["urls"]["pbf"])).path.strip("/")
        path = _OWN_FOLDER.sub(r"\1", file.removesuffix(_FILE_ENDING))
        # "Województwo łódzkie<br />(Łódź Voivodeship)"; "us/new-york"
        names = [name.strip() for name in re.split(r"<br ?/?>|[()]", clean(facts["name"])) if name.strip()]
        names[0] = names[0].rpartition("/")[2].replace("-", " ").title() if names[0].islower() else names[0]
        folded = frozenset(form for name in (*names, path.rpartition("/")[2]) for form in spellings(name))
        area = shapely.make_valid(shape(feature["geometry"]), method="structure", keep_collapsed=False)
        extract = Extract(path, file, names[0], folded, tuple(facts.get("iso3166-1:alpha2", ())), area)
    except (LookupError, TypeError, ValueError, AttributeError, shapely.errors.ShapelyError):
        return None
    return extract if area.area else None
