"""The files of a feed, in a zip or a folder, read into columns a chunk at a time."""

import csv
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import numpy as np

from thataway.core import zips
from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import Array

MAX_FILE_BYTES = 16 * 2**30
MAX_EXPANSION = 200
"""Timetables shrink to a twentieth or so. Files under SMALL_FILE_BYTES may shrink as they like."""
SMALL_FILE_BYTES = 16 * 2**20
MAX_LINE_LENGTH = 2**20
CHUNK_ROWS = 20_000
MAX_REMEMBERED_CELLS = 200_000
QUOTED_LENGTH = 60

_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, UnicodeError)

type Columns = dict[str, Array]


class Column(NamedTuple):
    read: Callable[[str], Any]
    """Raises ValueError, with what the cell should have been."""
    dtype: str
    required: bool = False


class _Remembered(dict[str, Any]):
    """Cells repeat so much that a look-up, which needs no Python frame, does nearly all the reading."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        self._read = read

    def __missing__(self, cell: str) -> Any:
        if len(self) > MAX_REMEMBERED_CELLS:
            self.clear()
        value = self[cell] = self._read(cell.strip())
        return value


class Archive:
    def __init__(self, files: dict[str, Callable[[], IO[bytes]]]) -> None:
        self._files = files
        self.warnings: list[str] = []

    def read(self, file: str, /, *, required: bool = False, **columns: Column) -> Columns:
        """The named columns. One that the file lacks reads as empty cells."""
        chunks: dict[str, list[Array]] = {name: [np.empty(0, column.dtype)] for name, column in columns.items()}
        if file in self._files:
            for name, chunk in self._chunks(file, columns):
                chunks[name].append(chunk)
        elif required:
            raise InvalidArgument(f"{file} is missing.")
        table = {name: np.concatenate(chunks.pop(name)) for name in columns}
        if required and not len(next(iter(table.values()))):
            raise InvalidArgument(f"{file} has no rows.")
        return table

    def warn(self, file: str, rows: Array, column: str, fault: str) -> None:
        """Report rows that share a fault, by the first of them."""
        if len(rows):
            more = f" ({len(rows) - 1:,} more like it.)" if len(rows) > 1 else ""
            self.warnings.append(f"{self.cite(file, int(rows.min()), column)} {fault}.{more}")

    def cite(self, file: str, row: int, column: str = "") -> str:
        """File, line and cell of a row. Lines are counted only now, as few feeds need it."""
        with self._rows(file) as (header, rows, reader):
            cells = next(islice(rows, row, None))
            line = reader.line_num - "".join(cells).removesuffix("\n").count("\n")
        cell = dict(zip(header, cells, strict=False)).get(column, "")
        return f"{file} line {line}:" + (f" {column} {cell[:QUOTED_LENGTH]!r}" if column else "")

    @contextmanager
    def _rows(self, file: str) -> Iterator[tuple[list[str], Iterator[list[str]], Any]]:
        try:
            with io.TextIOWrapper(self._files[file](), encoding="utf-8-sig", errors="replace") as text:
                reader = csv.reader(iter(partial(text.readline, MAX_LINE_LENGTH), ""), skipinitialspace=True)
                rows = filter(any, reader)
                yield [name.strip().lower() for name in next(rows, [])], rows, reader
        except csv.Error as error:
            raise InvalidArgument(f"{file} line {reader.line_num}: {error}. Is a quotation mark left open?") from None
        except _UNREADABLE as error:
            raise InvalidArgument(f"{file} cannot be read: {error}.") from None

    def _chunks(self, file: str, columns: dict[str, Column]) -> Iterator[tuple[str, Array]]:
        readers = {name: _Remembered(column.read) for name, column in columns.items()}
        with self._rows(file) as (header, rows, reader):
            _check_header(f"{file} line {reader.line_num}", header, columns)
            done = 0
            while chunk := list(islice(rows, CHUNK_ROWS)):
                self._square(file, chunk, len(header), done)
                for name, column in columns.items():
                    if name not in header:
                        yield name, np.full(len(chunk), column.read(""), column.dtype)
                        continue
                    unread = iter(chunk)
                    values = map(readers[name].__getitem__, map(itemgetter(header.index(name)), unread))
                    try:
                        yield name, np.fromiter(values, column.dtype, len(chunk))
                    except ValueError as error:
                        row = done + len(chunk) - len(list(unread)) - 1
                        raise InvalidArgument(f"{self.cite(file, row, name)} is not {error}.") from None
                done += len(chunk)

    def _square(self, file: str, chunk: list[list[str]], width: int, done: int) -> None:
        """Fill short rows, and refuse those whose cells have slipped."""
        if set(map(len, chunk)) == {width} and "\n" not in chunk[-1][-1]:
            return
        for row, cells in enumerate(chunk, done):
            if "\n" in cells[-1] and (len(cells) < width or cells[-1].endswith("\n")):
                raise InvalidArgument(f"{self.cite(file, row)} a quotation mark is left open.")
            if any(cells[width:]):
                raise InvalidArgument(f"{self.cite(file, row)} there are {len(cells)} cells under {width} headings.")
            cells.extend([""] * (width - len(cells)))


def _check_header(where: str, header: list[str], columns: dict[str, Column]) -> None:
    for name, column in columns.items():
        if header and column.required and name not in header:
            raise InvalidArgument(
                f"{where}: there is no column {name}. GTFS files are UTF-8, with commas between the cells and the "
                "headings on the first line."
            )
        if header.count(name) > 1:
            raise InvalidArgument(f"{where}: there are two columns {name}.")


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Nothing is unpacked to disk."""
    with ExitStack() as opened:
        files: dict[str, Callable[[], IO[bytes]]]
        try:
            if path.is_dir():
                found = (file for file in path.rglob("*") if file.is_file())
                files = {file.relative_to(path).as_posix(): partial(_open_file, file) for file in found}
            else:
                bundle = opened.enter_context(zipfile.ZipFile(path))
                files = {member.filename: partial(_open_member, bundle, member) for member in bundle.infolist()}
        except (*_UNREADABLE, ValueError) as error:
            raise InvalidArgument(f"It is not a readable zip file or folder: {error}.") from None
        yield Archive(_feed_files(files))


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_member(bundle: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile never gives more than the declared size.
    if member.file_size > min(MAX_FILE_BYTES, max(SMALL_FILE_BYTES, member.compress_size * MAX_EXPANSION)):
        raise InvalidArgument(
            f"{member.filename} would expand from {member.compress_size:,} to {member.file_size:,} bytes. The limits "
            f"are {MAX_EXPANSION} times and {MAX_FILE_BYTES // 2**30} GiB."
        )
    return zips.open_member(bundle, member)


def _feed_files[File](files: dict[str, File]) -> dict[str, File]:
    """The files beside the outermost stops.txt, by their names in lower case."""
    paths = {PurePosixPath(name.replace("\\", "/").lower()): file for name, file in files.items()}
    folders = sorted((path.parent for path in paths if path.name == "stops.txt"), key=lambda at: len(at.parts))
    if not folders:
        nested = any(path.suffix == ".zip" for path in paths)
        raise InvalidArgument("stops.txt is missing." + (" Add the zip files inside it one by one." if nested else ""))
    if len(folders) > 1 and len(folders[0].parts) == len(folders[1].parts):
        raise InvalidArgument(f"It holds several feeds ({folders[0]}, {folders[1]}). Add them one by one.")
    return {path.name: file for path, file in paths.items() if path.parent == folders[0]}
