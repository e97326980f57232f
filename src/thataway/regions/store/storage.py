"""The folder that holds regions.

    NAME/current          names the live edition; replacing this file is the swap
    NAME/edition-STAMP/   never changes once `current` names it
    .work/                scratch space of the one writer
    .downloads/
    .lock                 held by the one writer, for a whole build
    .swap-lock            held while a pointer is replaced or deleted, so that `remove` need not wait for a build

No folder is ever renamed and nothing is linked to, so it works alike on Windows and on a copied volume.
"""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from thataway.core.disk import full_disk, is_for_lack_of_space
from thataway.core.errors import FailedPrecondition, NotFound, ThatawayError
from thataway.core.progress import Progress, no_progress
from thataway.core.settings import Settings
from thataway.regions.store import notices
from thataway.regions.store.files import is_damage, write_durably
from thataway.regions.store.leases import revoke
from thataway.regions.store.names import NAME

POINTER = "current"
RELEASE_WAIT_S = 5.0
"""How long a writer waits for running servers to let go of an edition that it has replaced."""

_EDITION = re.compile(r"edition-\d{20}-[0-9a-f]{8}")
_RETRY_S = 0.1
_WAITING = "Waiting for another build"


class Storage:
    def __init__(self, root: Path, folder_options: str = "") -> None:
        self.root = root
        self.work = root / ".work"
        self.downloads = root / ".downloads"
        self.folder_options = folder_options
        """What a suggested command needs in order to work on this folder."""

    @classmethod
    def of(cls, settings: Settings) -> "Storage":
        return cls(settings.regions_folder or settings.home / "regions", settings.folder_options)

    def editions(self) -> dict[str, Path]:
        """Each region's live edition, newest first. For a pointer that cannot be read, the pointer itself."""
        found = {folder.name: edition for folder in self._named_folders() if (edition := _pointed_at(folder))}
        return dict(sorted(found.items(), key=lambda item: item[1].name, reverse=True))

    def edition(self, name: str) -> Path:
        editions = self.editions()
        if name.lower() not in editions:
            raise NotFound(notices.NoSuchRegion(name, sorted(editions) or ["none"]))
        return editions[name.lower()]

    @contextmanager
    def writing(self, progress: Progress = no_progress) -> Iterator[None]:
        """Waits to be the only writer. Unpublished and replaced editions are deleted before and after."""
        with self.explaining_failures():
            self.root.mkdir(parents=True, exist_ok=True)
            lock = self._lock()
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress(_WAITING, 0)
                while not _acquired(lock):
                    progress(_WAITING, 0)
                progress(_WAITING, 1)
            try:
                self._sweep(wait_s=0)
                self.work.mkdir(exist_ok=True)
                # Before the sweep frees the space whose lack may be the cause.
                with self.explaining_failures():
                    yield
            finally:
                self._sweep(RELEASE_WAIT_S)
                lock.release()

    @contextmanager
    def writing_if_free(self) -> Iterator[None]:
        """Like `writing`, but it waits for nobody. Raises Timeout if another writer is at work."""
        with self._lock().acquire(blocking=False):
            try:
                self.work.mkdir(exist_ok=True)
                yield
            finally:
                self._sweep(wait_s=0)

    def scratch_path(self) -> Path:
        return self.work / secrets.token_hex(8)

    def new_edition(self, name: str, *, dated_like: Path | None = None) -> Path:
        """An empty folder, which the next sweep deletes unless it has been published."""
        newest = max((_date_of(edition) for edition in self.editions().values() if edition.name != POINTER), default=0)
        stamp = _date_of(dated_like) if dated_like else max(time.time_ns(), newest + 1)
        edition = self.root / name / f"edition-{stamp:020d}-{secrets.token_hex(4)}"
        edition.mkdir(parents=True)
        return edition

    def publish(self, edition: Path, *, replacing: Path | None = None) -> None:
        """Makes an edition the live one, unless the one that it was to replace has been removed meanwhile."""
        pointer = self.work / POINTER
        write_durably(pointer, edition.name.encode())
        deadline = time.monotonic() + RELEASE_WAIT_S
        with self._swap_lock():
            if replacing and not _pointed_at(edition.parent):
                raise FailedPrecondition(notices.RemovedMeanwhile(edition.parent.name))
            while True:
                try:
                    pointer.replace(edition.parent / POINTER)
                    return
                except PermissionError:  # Windows refuses for the moment in which a server reads the old pointer.
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(_RETRY_S)

    def remove(self, name: str) -> None:
        """Takes a region out of service. The next sweep deletes its files."""
        with self.explaining_failures(), self._swap_lock():
            (self.edition(name).parent / POINTER).unlink(missing_ok=True)

    def tidy(self) -> None:
        """Deletes what a killed writer left, unless another is at work or the folder is read-only."""
        if self._named_folders() or self.work.exists():
            with suppress(OSError), self._lock().acquire(blocking=False):  # Timeout is an OSError.
                self._sweep(wait_s=0)

    def is_being_written(self) -> bool:
        with suppress(Timeout), self._lock().acquire(blocking=False):
            return False
        return True

    def _swap_lock(self) -> FileLock:
        return FileLock(self.root / ".swap-lock")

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
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # A builder may have taken a failed write for a fault of its input.
            if isinstance(error, ThatawayError) and (
                isinstance(error.notice, notices.RegionsUnchanged) or not is_for_lack_of_space(error)
            ):
                raise
            if full := full_disk(error, self.root):
                raise FailedPrecondition(notices.RegionsUnchanged(full)) from None
            if isinstance(error, OSError):
                raise FailedPrecondition(notices.RegionsNotWritable(self.root, str(error))) from None
            raise


def _acquired(lock: FileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(timeout=1)
    return lock.is_locked


def _date_of(edition: Path) -> int:
    return int(edition.name.split("-")[1])


def _pointed_at(folder: Path) -> Path | None:
    try:
        edition = (folder / POINTER).read_text("ascii", "replace").strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        if not (is_damage(error) or isinstance(error, PermissionError)):
            raise
        edition = ""
    return folder / (edition if _EDITION.fullmatch(edition) else POINTER)


def _sweep_region(folder: Path) -> bool:
    """Deletes every edition but the live one. False if one is still in use."""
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
