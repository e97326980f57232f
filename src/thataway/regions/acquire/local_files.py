"""Map files and feeds on this machine."""

import hashlib
import shutil
import zipfile
from pathlib import Path

from thataway.core.errors import InvalidArgument
from thataway.regions.acquire import notices
from thataway.regions.build.inputs import FeedData, MapData
from thataway.regions.store.manifest import Feed, MapSource
from thataway.routes.transit.gtfs.archive import may_be_a_table, table_name

_TABLE_ENDINGS = (".txt", ".csv")


def local_map(source: MapSource) -> MapData:
    try:
        version = md5_of(Path(source.location))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InvalidArgument(notices.SourceUnreadable(source.label, error.strerror)) from None
    return MapData(Path(source.location), (source.model_copy(update={"version": version}),))


def local_feed(feed: Feed, copy: Path) -> FeedData:
    """Makes a zip file of our own, since the user may go on editing theirs."""
    path, member = split_member(feed.location)
    try:
        if path.is_dir():
            _zip_folder(path, copy)
        else:
            shutil.copyfile(path, copy)
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InvalidArgument(notices.SourceUnreadable(feed.name, error.strerror)) from None
    return FeedData(feed.model_copy(update={"version": md5_of(copy), "member": member}), copy)


def split_member(location: str) -> tuple[Path, str]:
    """`all.zip#7/google_transit.zip` names a feed inside a zip file, unless a file has that whole name."""
    outer, mark, member = location.rpartition("#")
    is_inside = mark and not Path(location).expanduser().exists() and Path(outer).expanduser().is_file()
    return (Path(outer), member) if is_inside else (Path(location), "")


def feed_files(folder: Path) -> list[Path]:
    """The tables beside each stops.txt, else the zip files. The copy may be exported, so it holds nothing else."""
    files = sorted(path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern) if path.is_file())
    tables = [path for path in files if path.suffix.lower() in _TABLE_ENDINGS or may_be_a_table(path)]
    homes = {path.parent for path in tables if table_name(path) == "stops.txt"}
    return [path for path in tables if path.parent in homes] or [
        path for path in files if path.suffix.lower() == ".zip"
    ]


def md5_of(path: Path) -> str:
    """MD5, because that is what Geofabrik publishes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _zip_folder(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for file in feed_files(folder):
            # No dates, so that the same tables give the same MD5 sum.
            entry = zipfile.ZipInfo(file.relative_to(folder).as_posix())
            entry.compress_type = zipfile.ZIP_DEFLATED
            with file.open("rb") as read, archive.open(entry, "w", force_zip64=True) as write:
                shutil.copyfileobj(read, write)
