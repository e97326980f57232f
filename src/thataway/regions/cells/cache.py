"""The folder of fetched data. Each entry is a folder that appears by one rename, and never changes afterwards."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import orjson
from filelock import FileLock, Timeout

from thataway.core.settings import Settings
from thataway.regions.store.files import Checksum

FRESH_FOR_S = 90 * 86_400
IN_USE_FOR_S = 600
"""An entry that was used this lately is not evicted, since a call may be reading it."""

_CHECKSUMS = "checksums.json"
_WORK = ".work"


class CellCache:
    def __init__(self, settings: Settings) -> None:
        self.root = settings.home / "cells"
        self._budget_bytes = settings.fetch_cache_mb * 10**6

    def names(self, prefix: str) -> list[str]:
        return [folder.name for folder in self.root.glob(f"{prefix}*")]

    def is_fresh(self, name: str) -> bool:
        with suppress(OSError):
            return time.time() - (self.root / name / _CHECKSUMS).stat().st_mtime < FRESH_FOR_S
        return False

    def verified(self, name: str) -> Path | None:
        """The entry's folder, if its files are as they were written. A damaged entry is deleted."""
        folder = self.root / name
        if not self.touch(name):
            return None
        with suppress(FileNotFoundError, orjson.JSONDecodeError):
            if orjson.loads((folder / _CHECKSUMS).read_bytes()) == _checksums(folder):
                return folder
        self.discard(name)
        return None

    def touch(self, name: str) -> bool:
        """Marks an entry as used now. False if it is gone."""
        with suppress(OSError):  # A read-only cache is still served.
            os.utime(self.root / name)
        return (self.root / name).is_dir()

    def lock(self, name: str) -> FileLock:
        """Whoever holds it is the only one to make the entry."""
        return FileLock(self.root / _WORK / f"{name}.lock")

    @contextmanager
    def claiming(self, name: str) -> Iterator[bool]:
        """Holds a lock if it is free, and tells whether it was."""
        with ExitStack() as held:
            try:
                held.enter_context(self.lock(name).acquire(blocking=False))
            except Timeout:
                yield False
            else:
                yield True

    def make(self, name: str, fill: Callable[[Path], None]) -> None:
        """Unless the entry is fresh, or another process has made it by the time that its lock is free."""
        with self.lock(name):
            if not self.is_fresh(name):
                with self.making(name) as folder:
                    fill(folder)

    @contextmanager
    def making(self, name: str) -> Iterator[Path]:
        """An empty folder that becomes the entry when the block ends. The caller holds the entry's lock."""
        folder = self.root / _WORK / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            yield folder
            (folder / _CHECKSUMS).write_bytes(orjson.dumps(_checksums(folder)))
            self.discard(name)
            folder.rename(self.root / name)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def discard(self, name: str) -> None:
        waste = self.root / _WORK / f"waste-{secrets.token_hex(8)}"
        with suppress(OSError):  # Windows refuses while its files are open.
            (self.root / name).rename(waste)
        shutil.rmtree(waste, ignore_errors=True)

    def evict(self) -> None:
        """Clears what killed jobs left, and then the entries used longest ago until the rest fit the budget."""
        for folder in filter(Path.is_dir, (self.root / _WORK).glob("*")):
            with suppress(Timeout), self.lock(folder.name).acquire(blocking=False):
                shutil.rmtree(folder, ignore_errors=True)
        entries = []
        for folder in self.root.glob("[!.]*"):
            with suppress(OSError):
                entries.append((folder.stat().st_mtime, sum(file.stat().st_size for file in _files(folder)), folder))
        excess = sum(size for _, size, _ in entries) - self._budget_bytes
        for used_at, size, folder in sorted(entries):
            if excess > 0 and time.time() - used_at > IN_USE_FOR_S:
                self.discard(folder.name)
                excess -= size


def _files(folder: Path) -> list[Path]:
    # tantivy makes its own lock files when an index is opened.
    return [path for path in folder.rglob("*") if path.is_file() and path.name != _CHECKSUMS and path.suffix != ".lock"]


def _checksums(folder: Path) -> dict[str, object]:
    return {path.relative_to(folder).as_posix(): Checksum.of(path).model_dump() for path in _files(folder)}
