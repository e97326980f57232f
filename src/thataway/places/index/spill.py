"""Lists that grow on disk, so that a build's memory does not grow with the map."""

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

_ITEMS_IN_MEMORY = 100_000

type _Columns = tuple[Any, Sequence[Any]]


class Spill:
    """The items under one key are of one type."""

    def __init__(self, path: Path) -> None:
        self._waiting: defaultdict[object, list[Any]] = defaultdict(list)
        self._count = 0
        self.path = path
        self._file = sqlite3.connect(path)
        self._file.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS batches (key TEXT, items BLOB);"
            "CREATE INDEX IF NOT EXISTS by_key ON batches (key);"
        )

    def add(self, key: object, item: Any) -> None:
        self._waiting[key].append(item)
        self._count += 1
        if self._count == _ITEMS_IN_MEMORY:
            self.flush()

    def flush(self) -> None:
        """Writes what is waiting, so that another process can read it too."""
        batches = ((repr(key), pickle.dumps(_columns(items))) for key, items in self._waiting.items())
        with self._file:
            self._file.executemany("INSERT INTO batches VALUES (?, ?)", batches)
        self._waiting.clear()
        self._count = 0

    def items(self, key: object) -> list[Any]:
        """Everything that was added under a key, in order."""
        batches = self._file.execute("SELECT items FROM batches WHERE key = ? ORDER BY rowid", (repr(key),))
        return [item for (batch,) in batches for item in _rows(pickle.loads(batch))] + self._waiting.get(key, [])

    def close(self) -> None:
        self._file.close()


def typed[Row](kind: type[Row], rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    """Rows as named tuples, in a third of the time that their constructor takes."""
    make: Any = tuple.__new__
    return map(make, repeat(kind), rows)


def _columns(items: Sequence[Any]) -> _Columns:
    """Named tuples as their type and a column for each field. One by one, they take five times as long to pickle."""
    if isinstance(items[0], tuple):
        return type(items[0]), [_columns(column) for column in zip(*items, strict=True)]
    return None, items


def _rows(columns: _Columns) -> Iterable[Any]:
    kind, values = columns
    return typed(kind, zip(*map(_rows, values), strict=True)) if kind else values
