"""Reads a feed's tables into typed columns, and words the faults in them with file, line and cell."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute

from thataway.core.encoding import SAMPLE_BYTES, encoding_of
from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.text import clean
from thataway.routes.arrays import Array
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.archive import READ_ERRORS, FeedFiles, problem_of
from thataway.routes.transit.gtfs.blocks import (
    Header,
    ParsedBlock,
    find_header,
    irregular_rows,
    line_fault,
    parse_block,
    read_blocks,
)

LINE_NUMBER = "line_number"
"""The column that every table gets besides those asked for."""
MAX_CACHED_CELLS = 2**17
QUOTED_LENGTH = 60

_NAMED_TABLES = ("stops.txt", "routes.txt", "agency.txt", "trips.txt")
_FILLER = ' \t\xa0"`\x1a-'
"""A row of only these is blank. They include a code fence, a rule of dashes, and the mark that ends a DOS file."""
_UNDECODABLE = "\ufffd"

type Columns = dict[str, Array]


class Column(NamedTuple):
    read: Callable[[str], Any]
    """Raises InvalidArgument, with what the cell should have been."""
    dtype: str
    required: bool = False


class RowFilter(NamedTuple):
    """Keeps the rows whose value in one column passes a test. The other cells of the rest are not read."""

    column: str
    keeps: Callable[[Array], Array]


class FeedTables:
    def __init__(self, files: FeedFiles, on_block: Callable[[], None]) -> None:
        """`on_block` is called before each block, and may raise to stop the reading."""
        self._files, self._on_block = files, on_block
        self._headers: dict[str, Header] = {}
        self._encoding = cache(self._find_encoding)
        self.warnings: dict[Notice, None] = dict.fromkeys(files.ignored.values())
        """An ordered set."""

    def read(
        self, file: str, where: RowFilter | None = None, /, *, required: bool = False, **columns: Column
    ) -> Columns:
        """The named columns. One that the file lacks reads as empty cells."""
        dtypes = {name: column.dtype for name, column in columns.items()} | {LINE_NUMBER: "i8"}
        parts: dict[str, list[Array]] = {name: [np.empty(0, dtype)] for name, dtype in dtypes.items()}
        for chunk in self.chunks(file, where, required=required, **columns):
            for name, values in chunk.items():
                parts[name].append(values)
        return {name: np.concatenate(parts.pop(name)) for name in dtypes}

    def chunks(
        self, file: str, where: RowFilter | None = None, /, *, required: bool = False, **columns: Column
    ) -> Iterator[Columns]:
        """As `read`, a block at a time. Blank rows are passed over."""
        if required and file not in self._files.tables:
            hint = self._files.ignored.get(file)
            raise InvalidArgument(notices.TableMissing(file, (hint,) if hint else ()))
        readers = {name: lru_cache(MAX_CACHED_CELLS)(partial(_read_cell, one.read)) for name, one in columns.items()}
        is_empty = True
        for block in self._blocks(file, columns):
            self._on_block()
            rows = np.flatnonzero(np.any([~_blank(cells) for cells in block.columns.values()], axis=0))
            is_empty &= not len(rows)
            convert = partial(self._convert, file, block, columns, readers)
            if where:
                rows = rows[where.keeps(convert(where.column, rows))]
            yield {name: convert(name, rows) for name in columns} | {LINE_NUMBER: block.lines[rows]}
        if required and is_empty:
            raise InvalidArgument(notices.TableEmpty(file))

    def warn(self, file: str, lines: Array, column: str, fault: Notice) -> None:
        """Reports rows that share a fault, by the first of them."""
        if len(lines):
            self.warnings[self.cite(file, int(lines.min()), column, fault, len(lines) - 1)] = None

    def cite(self, file: str, line: int, column: str, fault: Notice, others: int = 0) -> Notice:
        """The file is read again for the cell, since few feeds need it."""
        header = self._headers[file]
        with self._text(file) as text:
            block = next(one for one in read_blocks(header, text) if line < one.first_line + one.text.count("\n"))
        rest = block.text.split("\n", line - block.first_line)[-1]
        _, cells = next(irregular_rows(header, block._replace(first_line=line, text=rest)), (line, []))
        cell = dict(zip(header.names, cells, strict=False)).get(column, "")
        return notices.CellFault(file, line, column, clean(cell)[:QUOTED_LENGTH], fault, others)

    def _blocks(self, file: str, columns: dict[str, Column]) -> Iterator[ParsedBlock]:
        if file not in self._files.tables:
            return
        with self._text(file) as text:
            header = find_header(file, text, columns)
        if not header:
            return
        _check_header(header, columns)
        self._headers[file], is_intact = header, True
        with self._text(file) as text:
            for block in read_blocks(header, text):
                if is_intact and _UNDECODABLE in block.text:
                    line, is_intact = block.first_line + block.text.partition(_UNDECODABLE)[0].count("\n"), False
                    lost = notices.LettersLost(self._encoding(file).removesuffix("-sig"))
                    self.warnings[notices.CellFault(file, line, "", "", lost)] = None
                yield parse_block(header, block, [name for name in columns if name in header.names])

    def _convert(
        self,
        file: str,
        block: ParsedBlock,
        columns: dict[str, Column],
        readers: dict[str, Any],
        name: str,
        rows: Array,
    ) -> Array:
        """Cells repeat so much that only the distinct ones are read."""
        if name not in block.columns:
            return np.full(len(rows), readers[name](""), columns[name].dtype)
        distinct, codes = block.columns[name].dictionary, block.columns[name].indices.to_numpy()[rows]
        used = np.flatnonzero(np.bincount(codes))
        unread, values = iter(distinct.take(used).to_pylist()), np.zeros(len(distinct), columns[name].dtype)
        try:
            values[used] = np.fromiter(map(readers[name], unread), values.dtype, len(used))
        except InvalidArgument as error:
            first = rows[np.argmax(codes == used[-1 - len(list(unread))])]
            raise InvalidArgument(self.cite(file, int(block.lines[first]), name, error.notice)) from None
        converted: Array = values[codes]
        return converted

    @contextmanager
    def _text(self, file: str) -> Iterator[IO[str]]:
        encoding = self._encoding(file)
        with self._opened(file) as content, io.TextIOWrapper(content, encoding, "replace") as text:
            yield text

    @contextmanager
    def _opened(self, file: str) -> Iterator[IO[bytes]]:
        try:
            with self._files.tables[file]() as content:
                yield content
        except READ_ERRORS as error:
            raise InvalidArgument(notices.TableUnreadable(file, problem_of(error))) from None

    def _sample(self, file: str) -> bytes:
        with self._opened(file) as content:
            return content.read(SAMPLE_BYTES)

    def _find_encoding(self, file: str) -> str:
        """A few accents say little, so all of a feed's files that are not in Unicode are judged together."""
        encoding = encoding_of(self._sample(file))
        if not encoding.startswith("utf"):
            samples = (self._sample(one) for one in dict.fromkeys((*_NAMED_TABLES, file)) if one in self._files.tables)
            encoding = encoding_of(b"\n".join(one for one in samples if not encoding_of(one).startswith("utf")))
            self.warnings[notices.EncodingGuessed(file, encoding)] = None
        return encoding


def _read_cell(read: Callable[[str], Any], cell: str) -> Any:
    if cell.startswith(" ") and (cell := cell.strip()).startswith('"') and cell.endswith('"'):
        cell = cell[1:-1].replace('""', '"')  # After a space, pyarrow takes quotation marks for text.
    return read(clean(cell).strip())


def _blank(cells: pa.DictionaryArray) -> Array:
    stripped = pa.compute.utf8_trim(cells.dictionary, _FILLER)
    blank: Array = (pa.compute.binary_length(stripped).to_numpy() == 0)[cells.indices.to_numpy()]
    return blank


def _check_header(header: Header, columns: dict[str, Column]) -> None:
    for name, column in columns.items():
        if column.required and name not in header.names:
            raise line_fault(header.file, header.line, notices.ColumnMissing(name))
        if header.names.count(name) > 1:
            raise line_fault(header.file, header.line, notices.ColumnTwice(name))
