"""Resumable, checked downloads, kept so that an unchanged file is not fetched twice."""

import hashlib
import math
import re
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx2

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.core.outages import ServiceErrorStatus
from thataway.core.progress import Progress
from thataway.regions.acquire import notices
from thataway.regions.acquire.estimates import require_space
from thataway.regions.acquire.local_files import md5_of

TIMEOUT_S = 60.0

# Ranges count the bytes as sent, so the server must not compress them.
_AS_STORED = {"Accept-Encoding": "identity"}
_UNKNOWN_SIZE_CHECK_BYTES = 64 * 2**20


class Download(NamedTuple):
    service: Service
    url: str
    md5: str | None = None
    cache_key: str = ""
    """Set where the URL changes from day to day, so that each file replaces the one before."""


class Downloaded(NamedTuple):
    path: Path
    md5: str


class DownloadCache:
    """A folder with, for each URL, the `whole` file or the `part` received so far, and its ETag or MD5 sum."""

    def __init__(self, root: Path, http: Http, max_bytes: float = math.inf) -> None:
        """`max_bytes` bounds all its downloads together, also where a server does not tell a size."""
        self._root, self._http, self._max_bytes = root, http, max_bytes
        self.received_bytes = 0

    @property
    def bytes_left(self) -> float:
        return self._max_bytes - self.received_bytes

    def size(self, download: Download) -> int | None:
        with suppress(Unavailable):
            reply = self._http.fetch(download.service, download.url, method="HEAD", headers=_AS_STORED).checked()
            return _length(reply.headers)
        return None

    def cached_bytes(self, download: Download) -> int:
        """How much of a download with a checksum need not be fetched again."""
        for file in self._files(download):
            if download.md5 and _tag(file) == download.md5:
                return file.stat().st_size
        return 0

    def fetch(self, download: Download, stage: str, progress: Progress) -> Downloaded:
        whole, part = self._files(download)
        recorded = whole.with_suffix(".md5")
        md5 = md5_of(whole) if whole.exists() else ""
        if download.md5 and download.md5 == md5:
            return Downloaded(whole, md5)
        whole.parent.mkdir(parents=True, exist_ok=True)
        if not recorded.exists() or recorded.read_text("ascii", "replace") != md5:
            whole.unlink(missing_ok=True)  # The server would call a copy current that has been damaged since.
        if download.md5 and _tag(part) != download.md5:
            part.unlink(missing_ok=True)
        progress(stage, 0)
        if self._receive(download, stage, progress):
            md5 = md5_of(part)
            if download.md5 and md5 != download.md5:
                part.unlink()
                raise Unavailable(notices.ChecksumMismatch(download.service.name))
            whole.with_suffix(".tag").unlink(missing_ok=True)
            part.replace(whole)
            part.with_suffix(".tag").replace(whole.with_suffix(".tag"))
            recorded.write_text(md5, "ascii")
        progress(stage, 1)
        return Downloaded(whole, md5)

    def keep_only(self, keys: Collection[str]) -> None:
        """Deletes every download but those with these URLs or cache keys."""
        wanted = {_folder_name(key) for key in keys}
        for folder in self._root.glob("*"):
            if folder.name not in wanted:
                shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            self._root.rmdir()

    def _files(self, download: Download) -> tuple[Path, Path]:
        folder = self._root / _folder_name(download.cache_key or download.url)
        return folder / "whole", folder / "part"

    def _receive(self, download: Download, stage: str, progress: Progress) -> bool:
        """Completes the part. False if the server says that the cached whole file is current."""
        whole, part = self._files(download)
        start = part.stat().st_size if _tag(part) else 0
        headers = dict(_AS_STORED)
        if start:
            headers |= {"Range": f"bytes={start}-"} | ({} if download.md5 else {"If-Range": _tag(part)})
        elif not download.md5 and (tag := _tag(whole)):
            headers["If-None-Match" if tag.endswith('"') else "If-Modified-Since"] = tag
        with self._http.stream(download.service, download.url, headers=headers, timeout_s=TIMEOUT_S) as response:
            status = response.status_code
            if status == httpx2.codes.NOT_MODIFIED and not start and _tag(whole):
                return False
            if status == httpx2.codes.OK or (start and _resumes_at(response) == start):
                self._store(response, download, 0 if status == httpx2.codes.OK else start, partial(progress, stage))
                return True
        if not start or status not in (httpx2.codes.PARTIAL_CONTENT, httpx2.codes.RANGE_NOT_SATISFIABLE):
            raise Unavailable(ServiceErrorStatus(download.service.name, status))
        part.unlink()
        return self._receive(download, stage, progress)

    def _store(
        self, response: httpx2.Response, download: Download, start: int, report: Callable[[float], None]
    ) -> None:
        part, length = self._files(download)[1], _length(response.headers)
        require_space(part.parent, length or 0)
        with part.open("ab" if start else "wb") as file:
            if not start:
                part.with_suffix(".tag").write_text(download.md5 or _validator(response.headers), "utf-8")
            checked_up_to = 0
            try:
                for chunk in response.iter_bytes():
                    self.received_bytes += len(chunk)
                    if self.bytes_left < 0:
                        raise Unavailable(notices.DownloadLimitReached())
                    file.write(chunk)
                    report(min(1, file.tell() / (start + length)) if length else 0)
                    if not length and file.tell() > checked_up_to:
                        require_space(part.parent, _UNKNOWN_SIZE_CHECK_BYTES)
                        checked_up_to += _UNKNOWN_SIZE_CHECK_BYTES
            except httpx2.HTTPError:
                raise Unavailable(notices.DownloadBrokeOff(download.service.name)) from None


def _validator(headers: httpx2.Headers) -> str:
    etag = headers.get("etag", "")
    validator: str = etag if etag.startswith('"') else headers.get("last-modified", "")  # A weak tag cannot resume.
    return validator if validator.isascii() else ""


def _resumes_at(response: httpx2.Response) -> int | None:
    start = re.match(r"bytes (\d{1,18})-", response.headers.get("content-range", ""))
    return int(start[1]) if start and response.status_code == httpx2.codes.PARTIAL_CONTENT else None


def _length(headers: Mapping[str, str]) -> int | None:
    length = headers.get("content-length", "")
    return int(length) if length.isdecimal() else None


def _tag(file: Path) -> str:
    tag = file.with_suffix(".tag")
    return tag.read_text("utf-8", "replace") if file.exists() and tag.exists() else ""


def _folder_name(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:24]
