"""Estimates the download size, disk space and time of a build."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from thataway.core.disk import free_bytes
from thataway.core.errors import FailedPrecondition
from thataway.regions.acquire import notices

RESERVE_BYTES = 50 * 10**6
"""Left free for the rest of the machine."""

# For each byte of PBF, or of zipped GTFS. `python -m bench.scale` measures the first three.
_KEPT_PER_MAP_BYTE = 13
_PEAK_PER_MAP_BYTE = 22
_BUILD_S_PER_MAP_BYTE = 3e-6
_CLIP_S_PER_MAP_BYTE = 0.6e-6
_KEPT_PER_FEED_BYTE = 4
_BUILD_S_PER_FEED_BYTE = 1.5e-6
_TILE_BYTES = 12 * 10**6
"""An elevation tile that is all land."""
_DOWNLOAD_BYTES_PER_S = 5e6


class Estimate(NamedTuple):
    download_bytes: int = 0
    kept_bytes: int = 0
    peak_bytes: int = 0
    seconds: float = 0

    @classmethod
    def of_map(cls, size: int, to_download: int, kept_share: float = 1) -> "Estimate":
        kept = round(size * kept_share)
        return cls(
            to_download,
            to_download + kept * _KEPT_PER_MAP_BYTE,
            to_download + kept * _PEAK_PER_MAP_BYTE,
            to_download / _DOWNLOAD_BYTES_PER_S + kept * _BUILD_S_PER_MAP_BYTE + (size - kept) * _CLIP_S_PER_MAP_BYTE,
        )

    @classmethod
    def of_feed(cls, size: int, to_download: int) -> "Estimate":
        disk = size * _KEPT_PER_FEED_BYTE
        return cls(to_download, disk, disk, to_download / _DOWNLOAD_BYTES_PER_S + size * _BUILD_S_PER_FEED_BYTE)

    @classmethod
    def of_terrain(cls, tiles: int, tiles_kept: float) -> "Estimate":
        download, kept = tiles * _TILE_BYTES, round(tiles_kept * _TILE_BYTES)
        return cls(download, kept, kept, download / _DOWNLOAD_BYTES_PER_S)

    @classmethod
    def total(cls, parts: "Iterable[Estimate | None]") -> "Estimate":
        return cls(*map(sum, zip(*filter(None, parts), strict=True)))


def require_space(folder: Path, needed: int) -> None:
    if (free := free_bytes(folder)) < needed + RESERVE_BYTES:
        sizes = size_in_words(needed + RESERVE_BYTES), size_in_words(free)
        raise FailedPrecondition(notices.TooLittleSpace(folder, *sizes))


def duration_in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return "about a minute" if minutes else "under a minute"
    return f"about {minutes} minutes" if minutes < 120 else f"about {round(minutes / 60)} hours"


def size_in_words(size: int) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if size >= scale:
            return f"{size / scale:.{size < 10 * scale:d}f} {unit}"
    return f"{size / 1e3:.0f} kB"
