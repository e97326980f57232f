"""Parses a CSV file a block at a time, so that memory does not grow with its size."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import islice
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.text import clean
from thataway.routes.arrays import Array
from thataway.routes.transit.gtfs import notices

BLOCK_LENGTH = 2**21
MAX_LINE_LENGTH = 2**20
MAX_LINES_IN_CELL = 200
MAX_HEADER_LENGTH = 2**14
MAX_LINES_ABOVE_HEADER = 30
SEPARATORS = ",;\t|"

_DICTIONARY = pa.dictionary(pa.int32(), pa.string())


class Header(NamedTuple):
    file: str
    line: int
    separator: str
    names: list[str]


class TextBlock(NamedTuple):
    first_line: int
    text: str


class ParsedBlock(NamedTuple):
    lines: Array
    """The line on which each row begins."""
    columns: dict[str, pa.DictionaryArray]


def line_fault(file: str, line: int, fault: Notice) -> InvalidArgument:
    return InvalidArgument(notices.CellFault(file, line, "", "", fault))


def find_header(file: str, text: IO[str], wanted: Collection[str]) -> Header | None:
    """The first of the top lines that names the most wanted columns, under any separator. None for a blank file."""
    lines = islice(iter(lambda: text.readline(MAX_HEADER_LENGTH), ""), MAX_LINES_ABOVE_HEADER)
    candidates = (
        Header(file, number, separator, _headings(line, separator))
        for number, line in enumerate(lines, 1)
        if line.strip(f'{SEPARATORS}" \n')
        for separator in SEPARATORS
    )
    return max(candidates, key=lambda header: len(set(header.names).intersection(wanted)), default=None)


def read_blocks(header: Header, text: IO[str]) -> Iterator[TextBlock]:
    """Whole rows, from below the header. `text` is at its start, and has one kind of line end."""
    for _ in range(header.line):
        text.readline(MAX_HEADER_LENGTH)
    line = header.line + 1
    while start := text.read(BLOCK_LENGTH):
        pieces, quotes = [start], start.count('"')
        for _ in range(MAX_LINES_IN_CELL):
            pieces.append(piece := text.readline(MAX_LINE_LENGTH))
            if len(piece) == MAX_LINE_LENGTH:
                raise line_fault(header.file, line + "".join(pieces).count("\n"), notices.LineTooLong(MAX_LINE_LENGTH))
            quotes += piece.count('"')
            if quotes % 2 == 0 or not piece:
                break
        block = "".join(pieces)
        yield TextBlock(line, block if block.endswith("\n") else block + "\n")
        line += block.count("\n")
    pa.default_memory_pool().release_unused()  # pyarrow would keep it from the rest of the build.


def parse_block(header: Header, block: TextBlock, names: Collection[str]) -> ParsedBlock:
    """The named columns, all of which the header has."""
    positions = {name: header.names.index(name) for name in names}
    if parsed := _parse_regular(header, block, positions):
        return parsed
    rows = dict(irregular_rows(header, block))
    cells = {name: [row[at] if at < len(row) else "" for row in rows.values()] for name, at in positions.items()}
    return ParsedBlock(np.array(list(rows), np.int64), {name: pa.array(cells[name], _DICTIONARY) for name in cells})


def irregular_rows(header: Header, block: TextBlock) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. pyarrow refuses short rows, and does not say where a fault or a row of many lines is."""
    lines, width = io.StringIO(block.text).readlines(), len(header.names)
    reader, done = csv.reader(lines, delimiter=header.separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > done + 1 or reader.line_num == len(lines):
                _check_quotes(lines[done : reader.line_num], cells, header.separator)
            if len(cells) > width and "".join(cells[width:]).strip():
                raise line_fault(header.file, block.first_line + done, notices.TooManyCells(len(cells), width))
            if cells:
                yield block.first_line + done, cells
            done = reader.line_num
    except csv.Error:
        raise line_fault(header.file, block.first_line + done, notices.QuoteLeftOpen()) from None


def _check_quotes(lines: list[str], cells: list[str], separator: str) -> None:
    """An open quotation mark swallows rows up to the next one, which then does not end a cell."""
    if any("\n" in cell for cell in cells):
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))


def _parse_regular(header: Header, block: TextBlock, positions: dict[str, int]) -> ParsedBlock | None:
    """None unless each line is one row, with a cell for each heading."""
    content, wanted = block.text.encode(errors="replace"), [str(at) for at in positions.values()]
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(content),
            pa.csv.ReadOptions(
                use_threads=False, block_size=len(content) + 1, column_names=list(map(str, range(len(header.names))))
            ),
            pa.csv.ParseOptions(delimiter=header.separator, newlines_in_values=True),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(wanted, _DICTIONARY), include_columns=wanted),
        )
    except pa.ArrowInvalid:
        return None
    last_line = block.text[block.text.rstrip("\n").rfind("\n") + 1 :]
    if table.num_rows != content.count(b"\n") - last_line.count("\n") + 1 or last_line.count('"') % 2:
        return None
    columns = {name: table[str(at)].combine_chunks() for name, at in positions.items()}
    return ParsedBlock(np.arange(block.first_line, block.first_line + table.num_rows), columns)


def _headings(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])
    return [re.sub(r"[ -]+", "_", unicodedata.normalize("NFKC", clean(cell)).strip().lower()) for cell in cells]
