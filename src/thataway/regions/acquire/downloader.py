"""Gets the files that sources and feeds stand for, from this machine or from a server."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from thataway.core.errors import InvalidArgument, Unavailable
from thataway.core.http import Http, Service
from thataway.core.once import once
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.core.urls import is_url
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.download_cache import Download, DownloadCache
from thataway.regions.acquire.estimates import Estimate
from thataway.regions.acquire.feed_catalogue import fetch_catalogue
from thataway.regions.acquire.geofabrik import Geofabrik
from thataway.regions.acquire.local_files import feed_tables, fingerprint, local_feed, local_map
from thataway.regions.build.builder import FeedData, MapData
from thataway.regions.build.osm_files import OsmFile
from thataway.regions.store.manifest import Feed, Manifest, MapSource
from thataway.regions.store.names import file_name
from thataway.regions.store.storage import Storage

_XML_PER_PBF_BYTE = {"osm": 15, "osm.gz": 2, "osm.bz2": 1.5, "pbf": 1}


class Downloader:
    """Lives for one command, and asks each catalogue at most once."""

    def __init__(self, settings: Settings, http: Http) -> None:
        self.storage = Storage.of(settings)
        self.geofabrik = Geofabrik(settings, http)
        self._settings, self._http = settings, http
        self._downloads = DownloadCache(self.storage.downloads, http)
        self._checked: dict[str, Download] = {}

    @once
    def gazetteer(self) -> Gazetteer:
        return Gazetteer()

    @once
    def catalogue(self) -> bytes:
        return fetch_catalogue(self._settings, self._http)

    def cost_of_map(self, source: MapSource, kept_share: float = 1) -> Estimate | None:
        """None if the server does not tell the size."""
        if source.kind == "file":
            file = OsmFile(Path(source.location), source.label)
            return Estimate.of_map(round(file.path.stat().st_size / _XML_PER_PBF_BYTE[file.format]), 0)
        download = self._map_download(source)
        size = self._downloads.size(download)
        if size is None:
            return None
        return Estimate.of_map(size, max(0, size - self._downloads.bytes_at_hand(download)), kept_share)

    def cost_of_feed(self, feed: Feed) -> Estimate | None:
        if is_url(feed.location):
            size = self._downloads.size(self._feed_download(feed, feed.mirror or feed.location))
            return None if size is None else Estimate.of_feed(size, size)
        path = Path(feed.location)
        files = feed_tables(path) if path.is_dir() else [path]
        return Estimate.of_feed(sum(file.stat().st_size for file in files), 0)

    def map_version(self, source: MapSource, progress: Progress) -> str:
        """Its version now. For Geofabrik this takes no download."""
        if source.kind == "geofabrik":
            return self._map_download(source).md5 or ""
        return self.map(source, progress).sources[0].version

    def map(self, source: MapSource, progress: Progress) -> MapData:
        if source.kind == "file":
            return local_map(source)
        download = self._map_download(source)
        path = self._downloads.fetch(download, f"Downloading {file_name(download.url)}", progress)
        return MapData(path, (source.model_copy(update={"version": download.md5 or fingerprint(path)}),))

    def feeds(self, feeds: Iterable[Feed], progress: Progress) -> list[FeedData]:
        """A feed that cannot be had comes back with its error, and does not stop the others."""
        feeds, found = list(feeds), []
        stage = "Fetching timetables"
        for number, feed in enumerate(feeds):

            def report(_: str, done: float, number: int = number) -> None:
                progress(stage, (number + done) / len(feeds))

            try:
                found.append(self._feed(feed.as_wanted(), report))
            except (Unavailable, InvalidArgument) as error:
                found.append(FeedData(feed.as_wanted().model_copy(update={"error": str(error)}), None))
            report(stage, 1)
        return found

    def drop_unused_downloads(self, manifests: Iterable[Manifest]) -> None:
        urls: list[str] = []
        for manifest in manifests:
            urls += [self.geofabrik.url(s.location) if s.kind == "geofabrik" else s.location for s in manifest.sources]
            urls += [url for feed in manifest.feeds for url in (feed.location, feed.mirror) if url]
        self._downloads.keep_only(urls)

    def _feed(self, feed: Feed, progress: Progress) -> FeedData:
        if not is_url(feed.location):
            return local_feed(feed, self.storage.scratch_path())
        try:
            path = self._zip_from(feed, feed.location, progress)
        except Unavailable:
            if not feed.mirror:
                raise
            path = self._zip_from(feed, feed.mirror, progress)
        return FeedData(feed.model_copy(update={"version": fingerprint(path)}), path)

    def _zip_from(self, feed: Feed, url: str, progress: Progress) -> Path:
        download = self._feed_download(feed, url)
        path = self._downloads.fetch(download, feed.name, progress)
        if not zipfile.is_zipfile(path):
            raise Unavailable(f"{download.service.name} sent something other than a zip file.")
        return path

    def _map_download(self, source: MapSource) -> Download:
        if source.kind == "url":
            return Download(Service(f"The server of {source.label}", user_set=True), source.location)
        if source.location not in self._checked:
            self._checked[source.location] = self.geofabrik.download(source.location)
        return self._checked[source.location]

    def _feed_download(self, feed: Feed, url: str) -> Download:
        is_beside_own_catalogue = urlsplit(url)[:2] == urlsplit(self._settings.feed_catalogue_url or "")[:2]
        return Download(Service(f"The server of {feed.name}", not feed.catalogued or is_beside_own_catalogue), url)
