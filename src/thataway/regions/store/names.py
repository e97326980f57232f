"""What regions may be called, and the names that sources suggest."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from anyascii import anyascii

from thataway.core.errors import InvalidArgument
from thataway.core.urls import is_url

INSTALLED_PREFIX = "region:"
"""Marks a source as an installed region."""
MAX_NAME_LENGTH = 64
NAME = re.compile(rf"[a-z0-9][a-z0-9_-]{{0,{MAX_NAME_LENGTH - 1}}}")
"""Lower case only, because macOS and Windows would give `Paris` and `paris` one folder."""
FILE_ENDING = re.compile(r"(-latest)?((\.osm)?\.(pbf|xml)|\.osm(\.gz|\.bz2)?|(\.thataway)?\.zip)$", re.IGNORECASE)

_DEVICE_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def checked_name(name: str) -> str:
    lowered = name.strip().lower()
    if not NAME.fullmatch(lowered) or _DEVICE_ON_WINDOWS.fullmatch(lowered):
        raise InvalidArgument(
            f"{name!r} cannot name a region. Give --name up to {MAX_NAME_LENGTH} ASCII letters, digits, - and _."
        )
    return lowered


def name_from(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", anyascii(title).lower()))[:MAX_NAME_LENGTH].rstrip("-") or "region"


def file_name(location: str) -> str:
    """Without the rest of a URL, which may hold a key."""
    if not is_url(location):
        return Path(location).resolve().name
    try:
        url = urlsplit(location)
    except ValueError:
        raise InvalidArgument(f"{location!r} is not a valid URL.") from None
    return unquote(url.path.rstrip("/").rpartition("/")[2]) or url.hostname or "download"


def title_of(location: str) -> str:
    return FILE_ENDING.sub("", file_name(location))
