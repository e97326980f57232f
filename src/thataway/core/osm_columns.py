"""Reads OpenStreetMap's elements as columns, so that Python has to touch few of them one by one."""

import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from osmium.osm import NODE, WAY
from pyarrow import csv

from thataway.core.opl import WITH_TIMES, texts, unescaped
from thataway.core.osm_io import location_index, only_for

_WKB_HEADER, _WKB_LINE = struct.Struct("<?II"), 2
_A_ROW_FOR_EACH_NODE = bytes.maketrans(b",xy", b"\n  ")

type TagPairs = tuple[tuple[str, str], ...]


class Nodes(NamedTuple):
    """Those of each way, end to end. A node counts as its own only one."""

    corners: NDArray[np.float64]
    """Longitude and latitude."""
    are_held: NDArray[np.bool_]
    """False where the extract lacks the node."""
    rows: NDArray[np.intp]
    """The element of each."""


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

    def having(self, key: str, values: Collection[str]) -> NDArray[np.bool_]:
        """For a key and values that are plain words."""
        tags, rows = self._tags
        is_wanted = pc.is_in(tags, pa.array([f"{key}={value}" for value in values]))
        return np.bincount(rows[is_wanted.to_numpy(zero_copy_only=False)], minlength=len(self.ids)) > 0

    def tags(self, chosen: NDArray[np.intp], is_kept: Callable[[str], object] | None = None) -> Iterator[TagPairs]:
        """The tags of some rows; with `is_kept`, only those whose key it accepts."""
        (pairs, codes), (_, rows) = self._distinct_tags, self._tags
        if is_kept:
            kept = np.array([is_kept(key) for key, _ in pairs], bool)[codes]
            codes, rows = codes[kept], rows[kept]
        starts, ends = np.searchsorted(rows, [chosen, chosen + 1]).tolist()
        return map(tuple(pairs[codes].tolist()).__getitem__, map(slice, starts, ends))

    @cached_property
    def nodes(self) -> Nodes:
        table = self._node_table
        lngs, lats = (table[axis].to_numpy(zero_copy_only=False) for axis in "xy")
        is_first = pc.invert(pc.starts_with(table["id"], "n")).to_numpy(zero_copy_only=False)
        return Nodes(np.column_stack([lngs, lats]), (abs(lngs) <= 180) & (abs(lats) <= 90), np.cumsum(is_first) - 1)

    @cached_property
    def node_ids(self) -> NDArray[np.int64]:
        """For each of `nodes` that is a way's."""
        digits = pc.ascii_ltrim(self._node_table["id"], "Nn")
        ids: NDArray[np.int64] = pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.int64()).to_numpy()
        return ids

    def node_ids_of(self, row: int) -> list[int]:
        ids: list[int] = self.node_ids[slice(*self.nodes.rows.searchsorted([row, row + 1]))].tolist()
        return ids

    def lines(self, *, bridging: bool = False) -> Lines:
        """A line for each stretch whose nodes the extract holds, or with `bridging` one for all that a way has left.

        A node, or a lone node of a way, gives a line of no length.
        """
        corners, is_held, rows = self.nodes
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
    def _node_table(self) -> pa.RecordBatch:
        nodes = self._table["nodes"]
        nodes = pc.if_else(pc.equal(nodes, "N"), "Nxy", nodes)  # A way with no nodes is as one with a missing node.
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(nodes)], nodes), ",")[0].as_buffer().to_pybytes()
        return _table(text.translate(_A_ROW_FOR_EACH_NODE) + b"\n", id=pa.string(), x=pa.float64(), y=pa.float64())

    @cached_property
    def _tags(self) -> tuple[pa.Array, NDArray[np.int64]]:
        """Each as `key=value`, and the row of its element."""
        fields = pc.utf8_slice_codeunits(self._table["tags"], 1)
        lists = pc.split_pattern(pc.if_else(pc.equal(fields, ""), None, fields), ",")
        return lists.flatten(), pc.list_parent_indices(lists).to_numpy()

    @cached_property
    def _distinct_tags(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The distinct pairs of key and value, and which of them each tag is."""
        tags = self._tags[0].dictionary_encode()
        distinct = tags.dictionary.to_numpy(zero_copy_only=False)
        pairs = (tuple(map(unescaped, tag.split("=")) if "%" in tag else tag.split("=")) for tag in distinct)
        return np.fromiter(pairs, object), tags.indices.to_numpy()


def nodes_and_ways(
    extract: Path, scratch: Path, nodes: Sequence[Any], ways: Sequence[Any], *handlers: Any
) -> Iterator[Elements]:
    """Those that pass any of the filters for their type, and then all the handlers."""
    locator = osmium.NodeLocationsForWays(location_index(extract, scratch))
    locator.ignore_errors()
    yield from map(
        Elements, texts(extract, NODE | WAY, scratch, only_for(WAY, *ways), locator, only_for(NODE, *nodes), *handlers)
    )
    pa.default_memory_pool().release_unused()


class ElementList(NamedTuple):
    types: NDArray[np.str_]
    ids: NDArray[np.int64]
    newest_way: str
    """When it was changed, in ISO 8601; empty if that is not known."""


def element_lists(path: Path, kinds: Any, scratch: Path | None, *handlers: Any) -> Iterator[ElementList]:
    """The elements that pass the handlers, in the order of the file."""
    for text in texts(path, kinds, scratch, *handlers, form=WITH_TIMES):
        table = _table(text.replace(b" y", b"y"), name=pa.string(), live=None, time=pa.string(), tags=None, rest=None)
        types, ids = _types_and_ids(table["name"])
        yield ElementList(types, ids, (pc.max(table["time"].filter(types == "w")).as_py() or "t")[1:])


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
