"""Finds the files of Overture's newest release that hold an area, and reads its rows from them."""

import hashlib
import re
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from thataway.core.errors import DownloadTooLarge, NotFound, Unavailable
from thataway.core.geo import Box
from thataway.core.http import Http, Service
from thataway.core.settings import Settings
from thataway.regions.acquire.overture import notices
from thataway.regions.acquire.overture.parquet import TIMEOUT_S, RemoteParquet, RowGroup, joined, meets
from thataway.regions.store.files import replace_whole

CATALOGUE_URL = "https://stac.overturemaps.org"
DATA_URL = "https://overturemaps-us-west-2.s3.us-west-2.amazonaws.com"
CATALOGUE_KEPT_S = 86_400
WORTH_DEFERRING_BYTES = 15 * 10**6
"""About a second of a home connection."""

_RELEASE = re.compile(r"\d{4}-\d\d-\d\d[\w.-]{0,20}", re.ASCII)
# A file is listed under its https and s3 addresses. Only the path is taken, so no catalogue can send us elsewhere.
_DATA_PATH = re.compile(r"/(release/[\w.-]+/theme(?:=|%3D)\w+/type(?:=|%3D)\w+/[\w.-]+)", re.ASCII)
_GROUPS_AT_ONCE = 8
_REQUESTS_AT_ONCE = 16
_LATEST = "latest"


type _Groups = list[tuple[RemoteParquet, RowGroup]]


class RowQuery(NamedTuple):
    """The rows of one of Overture's types that meet one of the boxes."""

    type: str
    boxes: Sequence[Box]
    columns: Sequence[str]
    """They include `bbox`."""
    max_bytes: int


class Advance(NamedTuple):
    """In a large download, the rows that meet `box` come first, and `use` gets them before the rest is asked for."""

    box: Box
    use: Callable[[pa.Table | None], None]


def overture_service(settings: Settings) -> Service:
    return Service("Your Overture mirror", user_set=True) if settings.overture_url else Service("Overture Maps")


class OvertureClient:
    """A release never changes, so its list of files and their footers are kept in `folder` until the next one."""

    def __init__(self, settings: Settings, http: Http, folder: Path) -> None:
        self._http, self._service = http, overture_service(settings)
        self._catalogue_url = settings.overture_url or CATALOGUE_URL
        self._data_url = settings.overture_url or DATA_URL
        self.received_bytes = 0
        self._folder = folder / _digest(self._catalogue_url)

    def rows(self, query: RowQuery, report: Callable[[float], None], advance: Advance | None = None) -> pa.Table | None:
        """None if there are no such rows."""
        try:
            return self._rows(query, report, advance)
        except NotFound:  # The release that we knew has been deleted.
            (self._folder / _LATEST).unlink(missing_ok=True)
        try:
            return self._rows(query, report, advance)
        except NotFound as error:
            raise Unavailable(error.notice) from None

    def _rows(self, query: RowQuery, report: Callable[[float], None], advance: Advance | None) -> pa.Table | None:
        type, boxes, columns, max_bytes = query
        release = self._release()
        paths = [path for path, extent in self._files(release, type) if any(meets(extent, box) for box in boxes)]
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as requests, ThreadPoolExecutor(_GROUPS_AT_ONCE) as readers:
            files = list(readers.map(lambda path: self._open(release, path), paths))
            groups = [(file, group) for file in files for group in file.row_groups(boxes, columns)]
            total, done, tables = _size(groups), 0, []
            if total > max_bytes:
                raise DownloadTooLarge(notices.AreaTooLarge(total // 10**6))

            def download(batch: _Groups) -> pa.Table | None:
                nonlocal done
                read = readers.map(lambda job: job[0].read(job[1], boxes, columns, requests), batch)
                for (_, group), table in zip(batch, read, strict=True):
                    tables.extend([table] if len(table) else [])
                    done += group.size
                    self.received_bytes += group.size
                    report(done / total)
                return joined(tables) if tables else None

            later = [job for job in groups if advance and not meets(job[1].extent, advance.box)]
            if not advance or _size(later) < WORTH_DEFERRING_BYTES:
                return download(groups)
            advance.use(download([job for job in groups if job not in later]))
            return download(later)

    def _release(self) -> str:
        pointer = self._folder / _LATEST
        with suppress(OSError):
            if time.time() - pointer.stat().st_mtime < CATALOGUE_KEPT_S:
                return self._checked(pointer.read_text("ascii", "replace"))
        catalogue = self._http.fetch(self._service, f"{self._catalogue_url}/catalog.json").checked().json()
        release = self._checked(catalogue.get("latest") if isinstance(catalogue, dict) else None)
        _keep(pointer, release.encode())
        for older in self._folder.iterdir():
            if older.is_dir() and older.name != release:
                shutil.rmtree(older, ignore_errors=True)
        return release

    def _checked(self, release: object) -> str:
        if isinstance(release, str) and _RELEASE.fullmatch(release):
            return release
        (self._folder / _LATEST).unlink(missing_ok=True)
        raise Unavailable(notices.OvertureCatalogueInvalid(self._service.name))

    def _files(self, release: str, type: str) -> list[tuple[str, Box]]:
        """The path and extent of each data file."""
        kept = self._folder / release / "collections.parquet"
        body = _kept(kept) or self._collections(release)
        try:
            listed = pq.read_table(pa.BufferReader(body), columns=["type", "collection", "bbox", "assets"])
            files = []
            for row in listed.filter((pc.field("collection") == type) & (pc.field("type") == "Feature")).to_pylist():
                path, box = _DATA_PATH.findall(str(row["assets"]["aws"]))[0], row["bbox"]
                files.append((path, Box(box["ymin"], box["xmin"], box["ymax"], box["xmax"])))
        except (pa.ArrowException, OSError, LookupError, TypeError):
            kept.unlink(missing_ok=True)
            raise Unavailable(notices.OvertureCatalogueInvalid(self._service.name)) from None
        if not files:
            raise Unavailable(notices.OvertureTypeMissing(self._service.name, type))
        if not kept.exists():
            _keep(kept, body)
        return files

    def _collections(self, release: str) -> bytes:
        url = f"{self._catalogue_url}/{release}/collections.parquet"
        reply = self._http.fetch(self._service, url, timeout_s=TIMEOUT_S)
        if reply.status in (403, 404):
            raise NotFound(notices.FileWithdrawn(self._service.name))
        return reply.checked().body

    def _open(self, release: str, path: str) -> RemoteParquet:
        kept, url = self._folder / release / f"{_digest(path)}.footer", f"{self._data_url}/{path}"
        if footer := _kept(kept):
            with suppress(Unavailable):  # It was damaged on this disk.
                return RemoteParquet(self._http, self._service, url, footer)
        file = RemoteParquet(self._http, self._service, url)
        _keep(kept, file.footer)
        return file


def _size(groups: _Groups) -> int:
    return sum(group.size for _, group in groups)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _kept(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def _keep(path: Path, content: bytes) -> None:
    with suppress(OSError):
        replace_whole(path, content)
