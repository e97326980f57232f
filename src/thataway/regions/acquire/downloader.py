"""Gets the files of map sources and feeds, from this machine or from a server."""

import math
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urlsplit

from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument, Unavailable
from thataway.core.http import Http, Service
from thataway.core.notices import Notice
from thataway.core.once import once
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.core.urls import is_url
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire import bbbike, geofabrik, notices
from thataway.regions.acquire.catalogue import CatalogueEntry, fetch_catalogue
from thataway.regions.acquire.download_cache import Download, DownloadCache, Downloaded
from thataway.regions.acquire.elevation import cost_of_terrain, fetch_terrain
from thataway.regions.acquire.estimates import Estimate
from thataway.regions.acquire.extract_choice import population_share
from thataway.regions.acquire.local_files import feed_files, local_feed, local_map, split_member
from thataway.regions.acquire.overture.client import OvertureClient, overture_service
from thataway.regions.acquire.overture.region_places import download_places
from thataway.regions.build.inputs import BuiltEdition, FeedData, MapData
from thataway.regions.build.osm_files import OsmFile
from thataway.regions.store.manifest import TERRAIN, Feed, Manifest, MapSource, named_area
from thataway.regions.store.storage import Storage

_XML_PER_PBF_BYTE = {"osm": 15, "osm.gz": 2, "osm.bz2": 1.5, "pbf": 1}
_FETCHING_FEEDS = "Fetching timetables"


class FetchedFeed(NamedTuple):
    data: FeedData
    failure: Notice | None = None


class Downloader:
    """Lives for one command, and asks for each catalogue and checksum at most once."""

    def __init__(self, settings: Settings, http: Http, max_bytes: float = math.inf) -> None:
        self.settings = settings
        self.storage = Storage.of(settings)
        self.geofabrik = geofabrik.Geofabrik(settings, http)
        self.bbbike = bbbike.BBBike(settings, http)
        self._http = http
        self._cache = DownloadCache(self.storage.downloads, http, max_bytes)
        self._extracts: dict[str, Download] = {}

    @once
    def gazetteer(self) -> Gazetteer:
        return Gazetteer()

    @once
    def catalogue(self) -> list[CatalogueEntry]:
        return fetch_catalogue(self.settings, self._http)

    @property
    def received_bytes(self) -> int:
        return self._cache.received_bytes

    def cost_of_map(self, source: MapSource) -> Estimate | None:
        """None if the server does not tell the size."""
        if source.kind == "file":
            file = OsmFile(Path(source.location), source.label)
            return Estimate.of_map(round(file.path.stat().st_size / _XML_PER_PBF_BYTE[file.format]), 0)
        download = self._map_download(source)
        size = self._cache.size(download)
        if size is None:
            return None
        return Estimate.of_map(size, max(0, size - self._cache.cached_bytes(download)), self._kept_share(source))

    def cost_of_terrain(self, sources: Sequence[MapSource]) -> Estimate:
        return cost_of_terrain(self.settings, self._http, [source.boundary for source in sources])

    def cost_of_feed(self, feed: Feed) -> Estimate | None:
        if is_url(feed.location):
            size = self._cache.size(self._feed_download(feed, feed.mirror or feed.location))
            return None if size is None else Estimate.of_feed(size, size)
        path = split_member(feed.location)[0]
        files = feed_files(path) if path.is_dir() else [path]
        return Estimate.of_feed(sum(file.stat().st_size for file in files), 0)

    def may_fetch(self, sources: Iterable[MapSource]) -> bool:
        """False if `--offline` forbids one of them."""
        return all(
            self._http.permits(self.geofabrik.service if one.kind == "geofabrik" else Service("", not _is_public(one)))
            for one in sources
        )

    def extract_version(self, source: MapSource) -> str | None:
        """The current MD5 sum of a Geofabrik extract."""
        return self._map_download(source).md5

    def map(self, source: MapSource, progress: Progress) -> MapData:
        if source.kind == "file":
            return local_map(source)
        file_name = source.label if source.kind == "url" else source.location.rpartition("/")[2]
        path, version = self._cache.fetch(self._map_download(source), f"Downloading {file_name}", progress)
        return MapData(path, (source.model_copy(update={"version": version}),))

    def with_terrain(
        self, map_data: MapData, editions: Sequence[BuiltEdition], warnings: list[Notice], progress: Progress
    ) -> MapData:
        """Takes what it can from those editions. A failure only adds a warning."""
        kept = [
            one.map.terrain for one in editions if one.map.terrain and one.manifest.is_intact(one.folder, [TERRAIN])
        ]
        target, max_bytes = self.storage.scratch_path(), self._cache.bytes_left
        fetched = fetch_terrain(self.settings, self._http, map_data.shape, kept, target, progress, max_bytes)
        self._cache.received_bytes += fetched.received_bytes
        warnings += fetched.warnings
        return map_data._replace(terrain=fetched.path)

    def feeds(self, feeds: Sequence[Feed], progress: Progress) -> list[FetchedFeed]:
        """A feed that cannot be fetched does not stop the others. A zip file that holds several is fetched once."""
        fetched: list[FetchedFeed] = []
        zips: dict[str, Downloaded] = {}

        def report(_: str, done: float) -> None:
            progress(_FETCHING_FEEDS, (len(fetched) + done) / len(feeds))

        for feed in feeds:
            try:
                fetched.append(FetchedFeed(self._feed(feed.unbuilt(), zips, report)))
            except (Unavailable, InvalidArgument) as error:
                fetched.append(FetchedFeed(FeedData(feed.unbuilt(), None), error.notice))
            report(_FETCHING_FEEDS, 0)
        return fetched

    def listed_places(self, area: BaseGeometry, kept: Sequence[Path], progress: Progress) -> Path | None:
        """Overture's places in the area. None if `--offline` forbids asking."""
        if not self._http.permits(overture_service(self.settings)):
            return None
        client = OvertureClient(self.settings, self._http, self.storage.work / "overture")
        try:
            return download_places(client, area, kept, self.storage.scratch_path(), self._cache.bytes_left, progress)
        finally:
            self._cache.received_bytes += client.received_bytes

    def drop_unused_downloads(self, manifests: Iterable[Manifest]) -> None:
        keys: list[str] = []
        for manifest in manifests:
            keys += [geofabrik.cache_key(s.location) if s.kind == "geofabrik" else s.location for s in manifest.sources]
            keys += [urldefrag(url).url for feed in manifest.feeds for url in (feed.location, feed.mirror) if url]
        self._cache.keep_only(keys)

    def _feed(self, feed: Feed, zips: dict[str, Downloaded], progress: Progress) -> FeedData:
        if not is_url(feed.location):
            return local_feed(feed, self.storage.scratch_path())
        try:
            return self._feed_from(feed, feed.location, zips, progress)
        except Unavailable:
            if not feed.mirror:
                raise
            return self._feed_from(feed, feed.mirror, zips, progress)

    def _feed_from(self, feed: Feed, url: str, zips: dict[str, Downloaded], progress: Progress) -> FeedData:
        download = self._feed_download(feed, url)
        if download.url not in zips:
            zips[download.url] = self._cache.fetch(download, feed.name, progress)
        path, version = zips[download.url]
        if not zipfile.is_zipfile(path):
            raise Unavailable(notices.NotAZipFile(download.service.name))
        return FeedData(feed.model_copy(update={"version": version, "member": unquote(urldefrag(url).fragment)}), path)

    def _kept_share(self, source: MapSource) -> float:
        if not source.clipped:
            return 1
        return population_share(named_area([source]), self.geofabrik.extract_at(source.location).area, self.gazetteer)

    def _map_download(self, source: MapSource) -> Download:
        if source.kind == "url":
            return Download(Service(f"The server of {source.label}", not _is_public(source)), source.location)
        if source.location not in self._extracts:
            self._extracts[source.location] = self.geofabrik.download(source.location)
        return self._extracts[source.location]

    def _feed_download(self, feed: Feed, url: str) -> Download:
        is_beside_own_catalogue = urlsplit(url)[:2] == urlsplit(self.settings.feed_catalogue_url or "")[:2]
        service = Service(f"The server of {feed.name}", not feed.catalogued or is_beside_own_catalogue)
        return Download(service, urldefrag(url).url)


def _is_public(source: MapSource) -> bool:
    """Whether its URL was chosen by us, and not by the user."""
    return bool(source.boundary) and source.location.startswith(bbbike.PUBLIC_URL)
