"""Valid names of regions, and the names that paths and URLs suggest."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from anyascii import anyascii

from thataway.core.errors import InvalidArgument
from thataway.core.text import clean
from thataway.core.urls import is_url
from thataway.regions.store import notices

INSTALLED_PREFIX = "region:"
"""Marks a source as an installed region."""
MAX_NAME_LENGTH = 64
NAME = re.compile(rf"[a-z0-9][a-z0-9_-]{{0,{MAX_NAME_LENGTH - 1}}}")
"""Lower case only, because macOS and Windows would give `Paris` and `paris` one folder."""
FILE_ENDING = re.compile(r"(-latest)?((\.osm)?\.(pbf|xml)|\.osm(\.gz|\.bz2)?|(\.thataway)?\.zip)$", re.IGNORECASE)

_DEVICE_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
_WORDS_AND_DATE = re.compile(r"([A-Z]?[a-z]{1,15}){1,3}([-_. ][A-Z]?[a-z]{1,15})*([-_][\d-]{4,10})?")


def checked_name(name: str) -> str:
    lowered = name.strip().lower()
    if not NAME.fullmatch(lowered) or _DEVICE_ON_WINDOWS.fullmatch(lowered):
        raise InvalidArgument(notices.BadRegionName(name, MAX_NAME_LENGTH))
    return lowered


def name_from(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", anyascii(title).lower()))[:MAX_NAME_LENGTH].rstrip("-") or "region"


def file_name(location: str) -> str:
    """The last part of a path or URL. In a URL it may be a key, so it is not to be stored or shown."""
    return clean(unquote(_split(location).path.rstrip("/").rpartition("/")[2]) if is_url(location) else _base(location))


def without_ending(name: str) -> str:
    return FILE_ENDING.sub("", name)


def map_label(location: str) -> str:
    """A map's file name. For a URL whose last part is not plainly the name of a map, and may be a key, its host."""
    name = file_name(location)
    is_plain = FILE_ENDING.search(name) and _WORDS_AND_DATE.fullmatch(without_ending(name))
    return name if is_plain or not is_url(location) else _host(location)


def feed_name(location: str) -> str:
    """A URL gives its host, which holds no key, and says more than the usual `gtfs.zip`."""
    return _host(location) if is_url(location) else without_ending(file_name(location))


def numbered(names: Sequence[str]) -> list[str]:
    """The names, made distinct by a number after each repeat."""
    distinct: list[str] = []
    for name in names:
        candidates = (name if number == 1 else f"{name} ({number})" for number in range(1, len(names) + 1))
        distinct.append(next(candidate for candidate in candidates if candidate not in distinct))
    return distinct


def _base(path: str) -> str:
    return Path(path).resolve().name


def _host(url: str) -> str:
    return clean(_split(url).hostname or "download")


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        raise InvalidArgument(notices.BadUrl()) from None
