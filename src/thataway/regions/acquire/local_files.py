"""Map files and timetables on this machine, as materials for a build."""

import hashlib
import shutil
import zipfile
from pathlib import Path

from thataway.core.errors import InvalidArgument
from thataway.regions.build.builder import FeedData, MapData
from thataway.regions.store.manifest import Feed, MapSource


def local_map(source: MapSource) -> MapData:
    path = _existing(source.location)
    return MapData(path, (source.model_copy(update={"version": fingerprint(path)}),))


def local_feed(feed: Feed, copy: Path) -> FeedData:
    """A private zip of the feed, which its owner may go on editing."""
    path = _existing(feed.location)
    if path.is_dir():
        with zipfile.ZipFile(copy, "w") as archive:
            for table in feed_tables(path):
                # No dates, so that the same tables give the same fingerprint.
                entry = zipfile.ZipInfo(table.relative_to(path).as_posix())
                entry.compress_type = zipfile.ZIP_DEFLATED
                with table.open("rb") as read, archive.open(entry, "w", force_zip64=True) as write:
                    shutil.copyfileobj(read, write)
    else:
        shutil.copyfile(path, copy)
    return FeedData(feed.model_copy(update={"version": fingerprint(copy)}), copy)


def feed_tables(folder: Path) -> list[Path]:
    found = (path for pattern in ("*.txt", "*/*.txt") for path in folder.glob(pattern, case_sensitive=False))
    return sorted(path for path in found if path.is_file())


def fingerprint(path: Path) -> str:
    """MD5, because that is what Geofabrik publishes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _existing(location: str) -> Path:
    if not Path(location).exists():
        raise InvalidArgument(f"{location} does not exist.")
    return Path(location)
