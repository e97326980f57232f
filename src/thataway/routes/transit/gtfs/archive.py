"""Finds the feeds in a zip file or a folder, and the file of each of their tables."""

import re
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, NamedTuple

from thataway.core import zips
from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.text import clean
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.gtfs import notices

MAX_FILE_BYTES = 16 * 2**30
MAX_EXPANSION = 200
"""Timetables shrink to a twentieth or so. Files under SMALL_FILE_BYTES may shrink as they like."""
SMALL_FILE_BYTES = 16 * 2**20
MAX_FEEDS = 200
MAX_QUOTED = 100
TABLES = (
    *("agency.txt", "routes.txt", "trips.txt", "stops.txt", "stop_times.txt", "calendar_dates.txt", "calendar.txt"),
    *("shapes.txt", "frequencies.txt", "transfers.txt"),
)
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, OverflowError)

_TEXT_ENDINGS = re.compile(r"(\.(txt|csv|tsv))*$")
_COPY_BYTES = 2**20

type Opener = Callable[[], IO[bytes]]
type _Files = dict[PurePosixPath, Opener]


class FeedFiles(NamedTuple):
    tables: dict[str, Opener]
    """By the names in TABLES."""
    ignored: dict[str, Notice]
    """By missing table: a warning about a file that may have been meant as it."""


class FoundFeed(NamedTuple):
    member: str
    """Where it lies in the source."""
    open: Callable[[], AbstractContextManager[FeedFiles]]


class _Budget:
    """Bounds all that one source expands to. Zips in a zip would else multiply the limit for a single file."""

    def __init__(self, source: Path) -> None:
        self._limit = source.stat().st_size * MAX_EXPANSION + len(TABLES) * SMALL_FILE_BYTES if source.is_file() else 0
        self._counted: set[zipfile.ZipInfo] = set()
        self._spent = 0

    def spend(self, member: zipfile.ZipInfo) -> None:
        self._spent += 0 if member in self._counted else member.file_size
        self._counted.add(member)
        if self._limit and self._spent > self._limit:
            raise InvalidArgument(notices.SourceTooLarge(self._limit))


@contextmanager
def find_feeds(source: FeedSource) -> Iterator[list[FoundFeed]]:
    """The outermost folders that have a stops table, or else the zip files inside."""
    budget = _Budget(source.path)
    with _listed(source.path, budget) as files:
        if source.member and PurePosixPath() not in _feed_folders(files):
            files = _under(files, source.member)
        found = [FoundFeed(_shown(at), partial(_folder_feed, files, at)) for at in _feed_folders(files)] or [
            FoundFeed(_shown(path), partial(_inner_feed, path, files[path], budget)) for path in _zips(files)
        ]
        if len(found) > MAX_FEEDS:
            raise InvalidArgument(notices.TooManyFeeds(MAX_FEEDS))
        yield found or [FoundFeed("", partial(_folder_feed, files, PurePosixPath()))]


def problem_of(error: Exception) -> str:
    return clean(str(error))[:MAX_QUOTED] or type(error).__name__


@contextmanager
def _listed(source: Path | IO[bytes], budget: _Budget) -> Iterator[_Files]:
    with ExitStack() as opened:
        files: dict[str, Opener]
        try:
            if isinstance(source, Path) and source.is_dir():
                found = (file for file in source.rglob("*") if file.is_file())
                files = {file.relative_to(source).as_posix(): partial(_open_file, file) for file in found}
            else:
                bundle = opened.enter_context(zipfile.ZipFile(source))
                members = (member for member in bundle.infolist() if not member.filename.endswith("/"))
                files = {member.filename: partial(_open_member, bundle, member, budget) for member in members}
        except READ_ERRORS as error:
            raise InvalidArgument(notices.NotAnArchive(problem_of(error))) from None
        paths = {PurePosixPath(name.replace("\\", "/").lstrip("/")): opener for name, opener in sorted(files.items())}
        yield {path: opener for path, opener in paths.items() if not path.name.startswith(".")}


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_member(bundle: zipfile.ZipFile, member: zipfile.ZipInfo, budget: _Budget) -> IO[bytes]:
    # zipfile never gives more than the declared size.
    if member.file_size > min(MAX_FILE_BYTES, max(SMALL_FILE_BYTES, member.compress_size * MAX_EXPANSION)):
        sizes = member.compress_size, member.file_size, MAX_EXPANSION, MAX_FILE_BYTES // 2**30
        raise InvalidArgument(notices.TableTooLarge(_shown(member.filename), *sizes))
    budget.spend(member)
    return zips.open_member(bundle, member)


def _under(files: _Files, member: str) -> _Files:
    wanted = PurePosixPath(member.strip("/").casefold())
    chosen = {path: file for path, file in files.items() if PurePosixPath(str(path).casefold()).is_relative_to(wanted)}
    if not chosen:
        raise InvalidArgument(notices.MemberMissing(_shown(member), tuple(map(_shown, _zips(files)[:MAX_FEEDS]))))
    return chosen


def _zips(files: _Files) -> list[PurePosixPath]:
    return [path for path in files if path.suffix.lower() == ".zip"]


def _feed_folders(files: _Files) -> list[PurePosixPath]:
    folders = dict.fromkeys(path.parent for path in files if table_name(path) == "stops.txt")
    depth = min((len(folder.parts) for folder in folders), default=0)
    return [folder for folder in folders if len(folder.parts) == depth]


def may_be_a_table(path: PurePath) -> bool:
    """Whether a file is read as a table, or warned of as a copy of one."""
    return any(_is_copy_of(table, table_name(path)) for table in TABLES)


def _is_copy_of(table: str, name: str) -> bool:
    """Such as "calendar_dates.xlsx" and "calendar_dates (1).txt"."""
    return bool(re.match(table.removesuffix(".txt") + r"(\.|_*[(\d]|_+copy)", name))


def table_name(path: PurePath) -> str:
    """Spreadsheets save "Stop Times.csv", and editors that hide endings "stops.txt.txt"."""
    return re.sub(r"[ -]", "_", _TEXT_ENDINGS.sub("", path.name.strip().lower(), 1)) + ".txt"


def _folder_feed(files: _Files, folder: PurePosixPath) -> AbstractContextManager[FeedFiles]:
    named = defaultdict(list)
    for path in files:
        if path.parent == folder:
            named[table_name(path)].append(path)
    feed = FeedFiles({}, {})
    for table in TABLES:
        paths = [path for path in named[table] if path.name.lower() == table] or named[table]
        if len(paths) > 1:
            raise InvalidArgument(notices.TableTwice(tuple(_shown(path.name) for path in paths)))
        if paths:
            feed.tables[table] = files[paths[0]]
        # Beside a table, only an edited "stops.csv" is worth a warning.
        others = named[table] if paths else [path for name in named if _is_copy_of(table, name) for path in named[name]]
        if stray := [path for path in others if path not in paths]:
            feed.ignored[table] = notices.FileIgnored(_shown(stray[0].name), table)
    return nullcontext(feed)


@contextmanager
def _inner_feed(path: PurePosixPath, opener: Opener, budget: _Budget) -> Iterator[FeedFiles]:
    """A zip file is read by seeking, which is slow inside another, so it is copied out first."""
    with tempfile.TemporaryFile() as copy:
        copy.writelines(_pieces(path, opener))
        with _listed(copy, budget) as files:
            folders = _feed_folders(files)
            if len(folders) > 1:
                raise InvalidArgument(notices.TableTwice(tuple(_shown(at / "stops.txt") for at in folders[:2])))
            with _folder_feed(files, folders[0] if folders else PurePosixPath()) as feed:
                yield feed


def _pieces(path: PurePosixPath, opener: Opener) -> Iterator[bytes]:
    try:
        with opener() as file:
            yield from iter(partial(file.read, _COPY_BYTES), b"")
    except READ_ERRORS as error:
        raise InvalidArgument(notices.TableUnreadable(_shown(path), problem_of(error))) from None


def _shown(path: PurePosixPath | str) -> str:
    return clean(str(path))[:MAX_QUOTED]
