"""A Parquet file on a web server, of which only the needed row groups and columns are downloaded."""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import NamedTuple, override

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from httpx2 import codes

from thataway.core.errors import NotFound, Unavailable
from thataway.core.geo import Box
from thataway.core.http import Http, Service
from thataway.regions.acquire.overture import notices

TIMEOUT_S = 60.0
MAX_FOOTER_BYTES = 64 * 2**20

_FOOTER_GUESS_BYTES = 2**20
_TRAILER_BYTES = 8
"""The footer's length, then the letters PAR1."""
_JOINED_GAP_BYTES = 64 * 2**10
"""Reading over a gap of this size is quicker than another request."""
_ATTEMPTS = 3
_WHOLE_RANGE_S = 900
"""About 30 MB are asked for at once, and share a line that may be slow."""
_EDGES = ("ymin", "xmin", "ymax", "xmax")


class RowGroup(NamedTuple):
    number: int
    extent: Box
    ranges: list[range]
    """The bytes that hold the wanted columns."""

    @property
    def size(self) -> int:
        return sum(map(len, self.ranges))


class RemoteParquet:
    def __init__(self, http: Http, service: Service, url: str, footer: bytes | None = None) -> None:
        """Without a footer that was kept from before, it is downloaded."""
        self._http, self._service, self._url = http, service, url
        self.footer = footer or self._download_footer()
        with self._parsing():
            self._metadata = pq.read_metadata(pa.BufferReader(b"PAR1" + self.footer))
        self._paths: list[str] = [column.path for column in self._metadata.schema]

    def row_groups(self, boxes: Sequence[Box], columns: Sequence[str]) -> list[RowGroup]:
        """Those whose `bbox` statistics meet one of the boxes."""
        wanted = [at for at, path in enumerate(self._paths) if any(f"{path}.".startswith(f"{c}.") for c in columns)]
        found = []
        with self._parsing():
            edges = [self._paths.index(f"bbox.{edge}") for edge in _EDGES]
            for number in range(self._metadata.num_row_groups):
                group = self._metadata.row_group(number)
                south, west, north, east = (group.column(at).statistics for at in edges)
                extent = group.num_rows and Box(south.min, west.min, north.max, east.max)
                if extent and any(meets(extent, box) for box in boxes):
                    found.append(RowGroup(number, extent, _merged([_bytes_of(group.column(at)) for at in wanted])))
        return found

    def read(self, group: RowGroup, boxes: Sequence[Box], columns: Sequence[str], requests: Executor) -> pa.Table:
        """The rows of one group that meet a box."""
        bodies = requests.map(lambda span: self._get(f"{span.start}-{span.stop - 1}", len(span)), group.ranges)
        file = _SparseFile([span.start for span in group.ranges], list(bodies))
        with self._parsing():
            reader = pq.ParquetFile(file, metadata=self._metadata, pre_buffer=False)
            return rows_meeting(reader.read_row_group(group.number, columns, use_threads=False), boxes)

    def _download_footer(self) -> bytes:
        tail = self._get(f"-{_FOOTER_GUESS_BYTES}", _FOOTER_GUESS_BYTES)
        size = int.from_bytes(tail[-_TRAILER_BYTES:-4], "little") + _TRAILER_BYTES
        if not tail.endswith(b"PAR1") or size > MAX_FOOTER_BYTES:
            raise Unavailable(notices.ParquetInvalid(self._service.name))
        return tail[-size:] if size <= len(tail) else self._get(f"-{size}", size)

    def _get(self, span: str, most: int, attempts: int = _ATTEMPTS) -> bytes:
        """S3 documents that a few requests fail with 500 or 503, and are to be repeated."""
        headers = {"Range": f"bytes={span}", "Accept-Encoding": "identity"}
        try:
            reply = self._http.fetch(
                self._service, self._url, headers=headers, timeout_s=TIMEOUT_S, total_s=_WHOLE_RANGE_S, max_bytes=most
            )
            if reply.status in (codes.NOT_FOUND, codes.FORBIDDEN):
                raise NotFound(notices.FileWithdrawn(self._service.name))
            reply.checked()
        except Unavailable:
            if attempts == 1:
                raise
            return self._get(span, most, attempts - 1)
        if not span.startswith("-") and (reply.status != codes.PARTIAL_CONTENT or len(reply.body) != most):
            raise Unavailable(notices.RangesNotServed(self._service.name))
        return reply.body

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, AttributeError, TypeError):
            raise Unavailable(notices.ParquetInvalid(self._service.name)) from None


def meets(one: Box, other: Box) -> bool:
    """Neither box may cross the 180th meridian."""
    return one.south <= other.north and other.south <= one.north and one.west <= other.east and other.west <= one.east


def rows_meeting(rows: pa.Table, boxes: Sequence[Box]) -> pa.Table:
    south, west, north, east = (pc.struct_field(rows["bbox"], edge).to_numpy() for edge in _EDGES)
    inside = False
    for box in boxes:
        inside |= (south <= box.north) & (north >= box.south) & (west <= box.east) & (east >= box.west)
    return rows.filter(pa.array(inside, pa.bool_()))


def joined(tables: Iterable[pa.Table]) -> pa.Table:
    """The rows may come from different releases, whose columns differ a little."""
    return pa.concat_tables(tables, promote_options="permissive")


def _bytes_of(chunk: pq.ColumnChunkMetaData) -> range:
    start = chunk.dictionary_page_offset if chunk.has_dictionary_page else chunk.data_page_offset
    return range(start, start + chunk.total_compressed_size)


def _merged(spans: list[range]) -> list[range]:
    merged: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start - merged[-1].stop <= _JOINED_GAP_BYTES:
            span = range(merged.pop().start, span.stop)
        merged.append(span)
    return merged


class _SparseFile(io.RawIOBase):
    """The downloaded pieces of a file, at their own offsets."""

    def __init__(self, starts: list[int], pieces: list[bytes]) -> None:
        self._starts, self._pieces, self._position = starts, pieces, 0

    @override
    def readable(self) -> bool:
        return True

    @override
    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset if whence == io.SEEK_SET else self._starts[-1] + len(self._pieces[-1]) + offset
        return self._position

    @override
    def tell(self) -> int:
        return self._position

    @override
    def read(self, size: int = -1) -> bytes:
        piece = bisect_right(self._starts, self._position) - 1
        offset = self._position - self._starts[piece]
        self._position += size
        return self._pieces[piece][offset : offset + size]
