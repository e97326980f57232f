"""Geofabrik's download server: which extracts it has, and the checksum of each."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.core.once import once
from thataway.core.settings import Settings
from thataway.places.folding import spellings
from thataway.regions.acquire.download_cache import TIMEOUT_S, Download

PUBLIC_URL = "https://download.geofabrik.de"

_FILE_ENDING = "-latest.osm.pbf"
_MAX_CHECKSUM_BYTES = 4096


class Extract(NamedTuple):
    path: str
    """Where it lies on the server, such as europe/france/ile-de-france."""
    name: str
    names: frozenset[str]
    """Folded."""
    country_codes: tuple[str, ...]
    area: BaseGeometry


class Geofabrik:
    def __init__(self, settings: Settings, http: Http) -> None:
        self._url = settings.geofabrik_url or PUBLIC_URL
        self._service = Service("Geofabrik", user_set=bool(settings.geofabrik_url))
        self._http = http

    @once
    def extracts(self) -> Sequence[Extract]:
        """Smallest first."""
        index = self._http.fetch(self._service, f"{self._url}/index-v1.json", timeout_s=TIMEOUT_S).checked().json()
        return read_index(index)

    def url(self, path: str) -> str:
        return f"{self._url}/{path}{_FILE_ENDING}"

    def download(self, path: str) -> Download:
        url = self.url(path)
        reply = self._http.fetch(self._service, f"{url}.md5", timeout_s=TIMEOUT_S, max_bytes=_MAX_CHECKSUM_BYTES)
        checksum = re.match(rb"\s*([0-9a-fA-F]{32})\b", reply.checked().body)
        if not checksum:
            raise Unavailable(f"Geofabrik sent no checksum for {path}.")
        return Download(self._service, url, checksum[1].decode().lower())


def read_index(index: Any) -> list[Extract]:
    features = index.get("features") if isinstance(index, dict) else None
    extracts = [extract for feature in features if (extract := _extract(feature))] if isinstance(features, list) else []
    if not extracts:
        raise Unavailable("Geofabrik's index of extracts could not be read.")
    return sorted(extracts, key=lambda extract: extract.area.area)


def _extract(feature: Any) -> Extract | None:
    try:
        facts = feature["properties"]
        path = urlsplit(facts["urls"]["pbf"]).path.strip("/").removesuffix(_FILE_ENDING)
        # "Województwo łódzkie<br />(Łódź Voivodeship)"; "us/new-york"
        names = [name.strip() for name in re.split(r"<br ?/?>|[()]", facts["name"]) if name.strip()]
        names[0] = names[0].rpartition("/")[2].replace("-", " ").title() if names[0].islower() else names[0]
        folded = frozenset(form for name in (*names, path.rpartition("/")[2]) for form in spellings(name))
        area = shapely.make_valid(shape(feature["geometry"]), method="structure", keep_collapsed=False)
        extract = Extract(path, names[0], folded, tuple(facts.get("iso3166-1:alpha2", ())), area)
    except (LookupError, TypeError, ValueError, AttributeError, shapely.errors.ShapelyError):
        return None
    return extract if area.area else None
