"""Reads OpenStreetMap's elements as columns, so that Python has to touch few of them one by one."""

import struct
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from osmium.osm import NODE, WAY
from pyarrow import csv

from thataway.core.opl import WITH_TIMES, texts, unescaped

_WKB_HEADER, _WKB_LINE = struct.Struct("<?II"), 2
_A_ROW_FOR_EACH_NODE = bytes.maketrans(b",xy", b"\n  ")


class Lines(NamedTuple):
    corners: NDArray[np.float64]
    """Longitude and latitude, one line after another. A line has at least two, which may be the same."""
    starts: NDArray[np.intp]
    """Where each line begins among the corners, and where the last one ends."""
    rows: NDArray[np.intp]
    """The element of each line."""

    def bounds(self) -> NDArray[np.float64]:
        """West, south, east and north."""
        return np.hstack([edge.reduceat(self.corners, self.starts[:-1]) for edge in (np.minimum, np.maximum)])

    def wkb(self) -> list[bytes]:
        data, size = self.corners.tobytes(), 2 * self.corners.itemsize
        return [
            _WKB_HEADER.pack(True, _WKB_LINE, end - start) + data[size * start : size * end]
            for start, end in pairwise(self.starts.tolist())
        ]


class Elements:
    """Some nodes and ways of an extract, a row each."""

    def __init__(self, text: bytes) -> None:
        self._table = _table(text.replace(b" y", b"y"), name=pa.string(), tags=pa.string(), nodes=pa.string())
        self.types, self.ids = _types_and_ids(self._table["name"])

    def having(self, wanted: Container[str | tuple[str, str]]) -> NDArray[np.bool_]:
        """Which have any of these keys, or of these pairs of key and value."""
        pairs, codes, rows = self._tags
        is_wanted = np.array([pair in wanted or pair[0] in wanted for pair in pairs], bool)
        return np.bincount(rows[is_wanted[codes]], minlength=len(self.ids)) > 0

    def tags(self, chosen: NDArray[np.intp]) -> Iterator[dict[str, str]]:
        pairs, codes, rows = self._tags
        flat = pairs[codes].tolist()
        starts, ends = np.searchsorted(rows, [chosen, chosen + 1]).tolist()
        return map(dict, map(flat.__getitem__, map(slice, starts, ends)))

    def node_ids(self, row: int) -> list[int]:
        nodes = self._table["nodes"][row].as_py()[1:].split(",")
        return [int(node[1 : node.index("x")]) for node in nodes if node]

    def lines(self, *, bridging: bool = False) -> Lines:
        """A line for each stretch whose nodes the extract holds, or with `bridging` one for all that a way has left.

        A node, or a lone node of a way, gives a line of no length.
        """
        nodes = self._table["nodes"]
        nodes = pc.if_else(pc.equal(nodes, "N"), "Nxy", nodes)  # A way with no nodes is as one with a missing node.
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(nodes)], nodes), ",")[0].as_buffer().to_pybytes()
        table = _table(text.translate(_A_ROW_FOR_EACH_NODE) + b"\n", id=pa.string(), x=pa.float64(), y=pa.float64())
        corners = np.column_stack([table[axis].to_numpy(zero_copy_only=False) for axis in "xy"])
        is_first = pc.invert(pc.starts_with(table["id"], "n")).to_numpy(zero_copy_only=False)
        rows, is_held = np.cumsum(is_first) - 1, (np.abs(corners[:, 0]) <= 180) & (np.abs(corners[:, 1]) <= 90)
        stretches = (rows if bridging else rows + np.cumsum(~is_held))[is_held]
        rows, corners = rows[is_held], corners.view(complex).ravel()[is_held]

        begins = np.diff(stretches, prepend=-1) != 0
        moves = begins | (corners != np.roll(corners, 1))
        rows, corners, begins = rows[begins], corners[moves], begins[moves]
        copies = 1 + (begins & np.roll(begins, -1))
        ends = np.cumsum(copies)
        starts = np.append((ends - copies)[begins], copies.sum())
        return Lines(np.repeat(corners, copies).view(np.float64).reshape(-1, 2), starts, rows)

    @cached_property
    def _tags(self) -> tuple[NDArray[Any], NDArray[np.int32], NDArray[np.int64]]:
        """The distinct pairs of key and value; and for each tag, the number of its pair and the row of its element."""
        fields = pc.utf8_slice_codeunits(self._table["tags"], 1)
        lists = pc.split_pattern(pc.if_else(pc.equal(fields, ""), None, fields), ",")
        tags = lists.flatten().dictionary_encode()
        pairs = (
            tuple(map(unescaped, tag.split("=")) if "%" in tag else tag.split("=")) for tag in tags.dictionary.tolist()
        )
        return np.fromiter(pairs, object), tags.indices.to_numpy(), pc.list_parent_indices(lists).to_numpy()


def nodes_and_ways(extract: Path, scratch: Path, *handlers: Any) -> Iterator[Elements]:
    """Those that pass the handlers, of which one must place the ways."""
    return map(Elements, texts(extract, NODE | WAY, scratch, *handlers))


class Listing(NamedTuple):
    types: NDArray[np.str_]
    ids: NDArray[np.int64]
    newest_way: str
    """When it was changed, in ISO 8601; empty if that is not known."""


def listings(path: Path, kinds: Any, scratch: Path | None, *handlers: Any) -> Iterator[Listing]:
    """The elements that pass the handlers, in the order of the file."""
    for text in texts(path, kinds, scratch, *handlers, form=WITH_TIMES):
        table = _table(text.replace(b" y", b"y"), name=pa.string(), live=None, time=pa.string(), tags=None, rest=None)
        types, ids = _types_and_ids(table["name"])
        yield Listing(types, ids, (pc.max(table["time"].filter(types == "w")).as_py() or "t")[1:])


def _types_and_ids(names: pa.Array) -> tuple[NDArray[np.str_], NDArray[np.int64]]:
    """A type is "n", "w" or "r"."""
    letters = pc.utf8_slice_codeunits(names, 0, 1).dictionary_encode()
    ids = pc.utf8_slice_codeunits(names, 1).cast(pa.int64())
    return np.array(letters.dictionary.tolist())[letters.indices], ids.to_numpy()


def _table(text: bytes, **columns: pa.DataType | None) -> pa.RecordBatch:
    """Lines of fields between spaces. A column without a type is skipped."""
    types = {name: kind for name, kind in columns.items() if kind}
    (batch,) = csv.read_csv(
        pa.py_buffer(text),
        csv.ReadOptions(use_threads=False, column_names=list(columns), block_size=len(text) + 1),
        csv.ParseOptions(delimiter=" ", quote_char=False),
        csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[""], check_utf8=False),
    ).to_batches()
    return batch
