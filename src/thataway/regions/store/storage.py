"""The folder that holds regions.

    NAME/current          names the live edition; replacing this file is the swap
    NAME/edition-STAMP/   never changes once `current` names it
    .work/                scratch space of the one writer
    .downloads/

No folder is ever renamed and nothing is linked to, so it works alike on Windows and on a copied volume.
"""

import errno
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from thataway.core.errors import FailedPrecondition, NotFound
from thataway.core.progress import Progress, no_progress
from thataway.core.settings import Settings
from thataway.regions.store.leases import lease, revoke
from thataway.regions.store.manifest import Manifest, write_durably
from thataway.regions.store.names import NAME

RELEASE_WAIT_S = 5.0
"""How long a writer waits for running servers to let go of an edition that it has replaced."""

_EDITION = re.compile(r"edition-\d{20}-[0-9a-f]{8}")
_POINTER = "current"
_RETRY_S = 0.1
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SQLITE_DISK_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE")


class Storage:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.work = root / ".work"
        self.downloads = root / ".downloads"

    @classmethod
    def of(cls, settings: Settings) -> "Storage":
        return cls(settings.regions_folder or settings.home / "regions")

    def editions(self) -> dict[str, Path]:
        """Each region's live edition, newest first. A damaged pointer gives a folder that does not exist."""
        found = {folder.name: edition for folder in self._named_folders() if (edition := _pointed_at(folder))}
        return dict(sorted(found.items(), key=lambda item: item[1].name, reverse=True))

    def edition(self, name: str) -> Path:
        editions = self.editions()
        if name.lower() not in editions:
            raise NotFound(f"No region is named {name!r}. Installed: {', '.join(sorted(editions)) or 'none'}.")
        return editions[name.lower()]

    @contextmanager
    def writing(self, progress: Progress = no_progress) -> Iterator[None]:
        """Be the only writer. What an earlier one left behind is cleared first, and this one's leavings after."""
        with self._explaining_failures():
            self.root.mkdir(parents=True, exist_ok=True)
            lock = self._lock()
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress("Waiting for another build", 0)
                lock.acquire()
                progress("Waiting for another build", 1)
            try:
                self._sweep(wait_s=0)
                self.work.mkdir(exist_ok=True)
                yield
            finally:
                self._sweep(RELEASE_WAIT_S)
                lock.release()

    def scratch_path(self) -> Path:
        return self.work / secrets.token_hex(8)

    def new_edition(self, name: str) -> Path:
        """An empty folder, which counts as litter until it is published."""
        newest = max((edition.name for edition in self.editions().values() if edition.name != _POINTER), default="")
        stamp = max(time.time_ns(), int(newest.split("-")[1]) + 1 if newest else 0)
        edition = self.root / name / f"edition-{stamp:020d}-{secrets.token_hex(4)}"
        edition.mkdir(parents=True)
        return edition

    def publish(self, edition: Path) -> None:
        pointer = self.work / _POINTER
        write_durably(pointer, edition.name.encode())
        deadline = time.monotonic() + RELEASE_WAIT_S
        while True:
            try:
                pointer.replace(edition.parent / _POINTER)
                return
            except PermissionError:  # Windows refuses for the moment in which a server reads the old pointer.
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_S)

    def remove(self, name: str) -> None:
        """Take a region out of service. The next writer deletes its files."""
        with self._explaining_failures():
            (self.edition(name).parent / _POINTER).unlink(missing_ok=True)

    def tidy(self) -> None:
        """Clear what a killed writer left, unless another is at work or the folder is read-only."""
        if self._named_folders() or self.work.exists():
            with suppress(OSError), self._lock().acquire(blocking=False):  # Timeout is an OSError.
                self._sweep(wait_s=0)

    def is_being_written(self) -> bool:
        with suppress(Timeout), self._lock().acquire(blocking=False):
            return False
        return True

    def _lock(self) -> FileLock:
        return FileLock(self.root / ".lock")

    def _named_folders(self) -> list[Path]:
        if not self.root.is_dir():
            return []
        return [folder for folder in self.root.iterdir() if NAME.fullmatch(folder.name) and folder.is_dir()]

    def _sweep(self, wait_s: float) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        deadline = time.monotonic() + wait_s
        while not all([_sweep_region(folder) for folder in self._named_folders()]):  # noqa: C419 - sweep them all
            if time.monotonic() > deadline:
                return
            time.sleep(_RETRY_S)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if _is_a_full_disk(error):
                raise FailedPrecondition(
                    f"The disk that holds {self.root} is full. Free some space, or choose another disk with --home."
                    " Installed regions are unchanged."
                ) from None
            if isinstance(error, OSError):
                raise FailedPrecondition(f"Regions in {self.root} could not be changed: {error}.") from None
            raise


def _is_a_full_disk(error: Exception) -> bool:
    if getattr(error, "errno", None) in _DISK_FULL or getattr(error, "sqlite_errorname", None) in _SQLITE_DISK_FULL:
        return True
    # The engines' native code passes on only the system's words.
    return any(os.strerror(number) in str(error) for number in _DISK_FULL)


def read_manifest(edition: Path) -> Manifest:
    try:
        with lease(edition) as file:
            return Manifest.parse(file.read())
    except OSError as error:
        raise FailedPrecondition(f"its manifest cannot be opened ({error.strerror})") from None


def damage_report(name: str, cause: str) -> str:
    return f"The region '{name}' is damaged: {cause}. Repair it with `thataway update {name}`, or add it again."


def sound_manifest(edition: Path, *, contents: bool = False) -> Manifest:
    """The manifest of an edition whose files are as it lists them."""
    try:
        manifest = read_manifest(edition)
        manifest.check(edition, contents=contents)
    except FailedPrecondition as error:
        raise FailedPrecondition(damage_report(edition.parent.name, str(error))) from None
    return manifest


def _pointed_at(folder: Path) -> Path | None:
    try:
        edition = (folder / _POINTER).read_text("ascii", "replace").strip()
    except FileNotFoundError:
        return None
    except OSError:
        edition = ""
    return folder / (edition if _EDITION.fullmatch(edition) else _POINTER)


def _sweep_region(folder: Path) -> bool:
    """Delete every edition but the live one. False if one is still in use."""
    live = _pointed_at(folder)
    if live and not live.is_dir():
        return True  # With a damaged pointer, any edition may be the one that the user wants back.
    spare = [edition for edition in folder.iterdir() if _EDITION.fullmatch(edition.name) and edition != live]
    for edition in spare:
        if revoke(edition):
            shutil.rmtree(edition, ignore_errors=True)
    if not live:
        with suppress(OSError):
            folder.rmdir()
    return not any(edition.exists() for edition in spare)
