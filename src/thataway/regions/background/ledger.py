"""The record of the towns that were added unasked, and of what they downloaded."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from thataway.regions.store.files import replace_whole

MONTH_S = 30 * 86_400


class TownEntry(BaseModel):
    region: str
    starts: int = 0
    edition: str | None = None
    """Set once it is built. A region with another live edition has been updated or replaced, and is the user's."""
    failure: str | None = None


class Spending(BaseModel):
    at: float
    size: int


class Ledger(BaseModel):
    towns: dict[int, TownEntry] = {}
    """By GeoNames ID, oldest first."""
    downloads: list[Spending] = []

    @property
    def bytes_this_month(self) -> int:
        return sum(download.size for download in self.downloads if download.at > time.time() - MONTH_S)


def read_ledger(home: Path) -> Ledger:
    with suppress(FileNotFoundError, ValidationError):
        return Ledger.model_validate_json(_path(home).read_bytes())
    return Ledger()


@contextmanager
def editing_ledger(home: Path) -> Iterator[Ledger]:
    path = _path(home)
    with FileLock(path.with_suffix(".lock")):
        ledger = read_ledger(home)
        yield ledger
        ledger.downloads = [download for download in ledger.downloads if download.at > time.time() - MONTH_S]
        replace_whole(path, ledger.model_dump_json(indent=1).encode())


def _path(home: Path) -> Path:
    return home / "towns.json"
