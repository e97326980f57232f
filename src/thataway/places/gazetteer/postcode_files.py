"""GeoNames' postcode files: the US one ships with the package, and others are downloaded when first needed."""

import io
import logging
import re
import statistics
import threading
import time
import uuid
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import marisa_trie

from thataway.core import zips
from thataway.core.cancellation import holding
from thataway.core.errors import Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http, Service
from thataway.core.notices import Notice
from thataway.core.settings import Settings
from thataway.core.text import clean
from thataway.places.gazetteer import notices
from thataway.places.gazetteer.tables import DATA_FOLDER

US_TABLE = DATA_FOLDER / "postcodes-US.marisa"
SHAPES_FILE = DATA_FOLDER / "postcode_shapes.json"
PUBLIC_URL = "https://download.geonames.org/export/zip"

_FORMAT_VERSION = 1
_DOWNLOAD_TIMEOUT_S = 15
_RETRY_AFTER_S = 30
_MAX_UNPACKED_BYTES = 128 * 2**20
_CODE, _PLACE, _STATE, _LAT, _LNG = 1, 2, 3, 9, 10
_NOT_FOUND = 404

_log = logging.getLogger(__name__)


class PostcodeEntry(NamedTuple):
    code: str
    """As the country writes it."""
    point: Point
    place: str
    """Empty where the code serves several places."""
    state: str


def compact(code: str) -> str:
    return re.sub(r"[^0-9A-Z]", "", code.upper())


def compile_table(text: str) -> marisa_trie.BytesTrie:
    """A file has a row for each place that a code serves. The code is put at the row nearest to their middle."""
    entries = defaultdict(list)
    for line in text.splitlines():
        row = line.split("\t")
        if point := _position(row):
            code = row[_CODE].partition(" CEDEX")[0]
            entries[compact(code)].append(PostcodeEntry(code, point, row[_PLACE], row[_STATE]))
    return marisa_trie.BytesTrie((key, _packed(rows)) for key, rows in entries.items() if key)


def _position(row: list[str]) -> Point | None:
    try:
        point = Point(float(row[_LAT]), float(row[_LNG]))
    except (IndexError, ValueError):
        return None
    return point if abs(point.lat) <= 90 and abs(point.lng) <= 180 and any(point) else None


def _packed(rows: list[PostcodeEntry]) -> bytes:
    middle = Point(*(statistics.median(axis) for axis in zip(*(row.point for row in rows), strict=True)))
    code, point, place, state = min(rows, key=lambda row: middle.distance_to(row.point))
    place = place if all(row.place == place for row in rows) else ""
    return f"{point.lat}\t{point.lng}\t{code}\t{place}\t{state}".encode()


class PostcodeFiles:
    def __init__(self, settings: Settings, http: Http) -> None:
        self._http = http
        self._url = settings.postcodes_url or PUBLIC_URL
        self._service = Service("GeoNames' postcode download", user_set=settings.postcodes_url is not None)
        self._folder = settings.home / "postcodes"
        self._tables: dict[str, marisa_trie.BytesTrie] = {}
        self._failures: dict[str, tuple[float, Notice]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def entry(self, country_code: str, code: str) -> PostcodeEntry | None:
        for packed in self._table(country_code).get(compact(code)) or ():
            lat, lng, written, place, state = map(clean, packed.decode().split("\t"))
            return PostcodeEntry(written, Point(float(lat), float(lng)), place, state)
        return None

    def _table(self, country_code: str) -> marisa_trie.BytesTrie:
        with holding(self._locks.setdefault(country_code, threading.Lock())):
            if country_code not in self._tables:
                self._tables[country_code] = self._open(country_code)
            return self._tables[country_code]

    def _open(self, country_code: str) -> marisa_trie.BytesTrie:
        path = US_TABLE if country_code == "US" else self._folder / f"{country_code}.v{_FORMAT_VERSION}.marisa"
        with suppress(RuntimeError):  # The file is missing or damaged.
            return marisa_trie.BytesTrie().mmap(str(path))
        retry_at, complaint = self._failures.get(country_code, (0, None))
        if complaint and time.monotonic() < retry_at:
            raise Unavailable(complaint)
        try:
            table = self._download(country_code)
        except Unavailable as error:
            # Otherwise each caller in the queue would wait out a time-out of its own.
            self._failures[country_code] = time.monotonic() + _RETRY_AFTER_S, error.notice
            raise
        if len(table):
            _keep(table, path)
        return table

    def _download(self, country_code: str) -> marisa_trie.BytesTrie:
        """An empty table for a country that GeoNames has no file for."""
        reply = self._http.fetch(self._service, f"{self._url}/{country_code}.zip", timeout_s=_DOWNLOAD_TIMEOUT_S)
        if reply.status == _NOT_FOUND:
            return compile_table("")
        try:
            with zipfile.ZipFile(io.BytesIO(reply.checked().body)) as archive:
                member = archive.getinfo(f"{country_code}.txt")
                if member.file_size > _MAX_UNPACKED_BYTES:
                    raise Unavailable(notices.PostcodeFileTooLarge(_MAX_UNPACKED_BYTES))
                with zips.open_member(archive, member) as file:
                    return compile_table(file.read(member.file_size).decode("utf-8-sig"))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, UnicodeDecodeError):
            raise Unavailable(notices.PostcodeFileInvalid()) from None


def _keep(table: marisa_trie.BytesTrie, path: Path) -> None:
    """Where the data folder cannot be written, the table lasts as long as the process."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(table.tobytes())
        partial.replace(path)
    except OSError as error:
        _log.warning("Downloaded postcodes could not be kept: %s", error.strerror)
