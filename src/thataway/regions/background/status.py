"""How far a server's background builds have got, in files that all its worker processes read."""

from contextlib import suppress
from pathlib import Path

import shapely
from filelock import FileLock, Timeout
from pydantic import ValidationError
from shapely.geometry.base import BaseGeometry

from thataway.core.notices import Notice, Verbatim
from thataway.regions import notices
from thataway.regions.store.files import FrozenModel, replace_whole
from thataway.regions.store.manifest import Polygons


class BuildStatus(FrozenModel):
    name: str
    stages: str = "starting"
    area: Polygons | None = None
    failure: str | None = None
    is_unasked: bool = False
    """Fetched areas answer meanwhile, so it explains no other miss."""

    @property
    def shape(self) -> BaseGeometry | None:
        return shapely.from_wkt(self.area) if self.area else None

    @property
    def notice(self) -> Notice:
        if self.failure:
            return notices.RegionNotAdded(self.name, Verbatim(self.failure))
        return notices.RegionBeingAdded(self.name, self.stages)

    def post(self, home: Path) -> None:
        # A report that cannot be written, or that Windows will not replace just now, must not stop the build.
        with suppress(OSError):
            replace_whole(status_path(home, self.name), self.model_dump_json().encode())


def status_path(home: Path, name: str) -> Path:
    return home / "adding" / f"{name}.json"


def status_lock(home: Path, name: str) -> FileLock:
    """A status counts only while a server holds this, so that a killed server leaves no false report."""
    return FileLock(status_path(home, name).with_suffix(".lock"), thread_local=False)


def builds_under_way(home: Path) -> list[BuildStatus]:
    found = []
    for path in sorted(status_path(home, "any").parent.glob("*.json")):
        with suppress(OSError, ValidationError):
            try:
                with status_lock(home, path.stem).acquire(blocking=False):
                    path.unlink()
            except Timeout:
                found.append(BuildStatus.model_validate_json(path.read_bytes()))
    return found
