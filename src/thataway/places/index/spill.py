"""Lists that grow on disk, so that a build's memory does not grow with the map."""

import io
import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import Any

_ITEMS_IN_MEMORY = 150_000


class Spill:
    def __init__(self, path: Path) -> None:
        self._waiting: defaultdict[Hashable, list[Any]] = defaultdict(list)
        self._count = 0
        self._file = sqlite3.connect(path)
        self._file.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE batches (key TEXT, items BLOB); CREATE INDEX by_key ON batches (key);"
        )

    def add(self, key: Hashable, item: Any) -> None:
        self._waiting[key].append(item)
        self._count += 1
        if self._count == _ITEMS_IN_MEMORY:
            batches = ((repr(key), _pickled(items)) for key, items in self._waiting.items())
            self._file.executemany("INSERT INTO batches VALUES (?, ?)", batches)
            self._waiting.clear()
            self._count = 0

    def items(self, key: Hashable) -> list[Any]:
        """Everything that was added under a key, in order."""
        batches = self._file.execute("SELECT items FROM batches WHERE key = ? ORDER BY rowid", (repr(key),))
        return [item for (batch,) in batches for item in pickle.loads(batch)] + self._waiting.get(key, [])

    def close(self) -> None:
        self._file.close()


def _pickled(items: list[Any]) -> bytes:
    pickler = pickle.Pickler(file := io.BytesIO())
    pickler.fast = True  # The items share nothing, and noting each in case they did takes half the time.
    pickler.dump(items)
    return file.getvalue()
