"""Verifies the files that a region serves from, without reading them all at every start.

Once a file has matched its checksum, its size, times and inode are recorded. Any write changes them, even one that
keeps the size and puts the modification time back, and then the file is read again. The builder leaves such a record in
the edition, for replicas that cannot write. A server keeps its own in the data folder, which its workers share.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from thataway.regions.store.files import FrozenModel, write_durably
from thataway.regions.store.manifest import SOURCE, Manifest

VERIFIED = "verified.json"
TRUSTED_FOR_S = 7 * 86_400
"""A failing disk changes bytes without a trace, so an older record is not used."""

type _Stamp = tuple[int, ...]


class _VerifiedFile(FrozenModel):
    stamp: _Stamp
    at: float


class _Record(FrozenModel):
    files: dict[str, _VerifiedFile]


class Verifier:
    def __init__(self, edition: Path, manifest: Manifest, home: Path) -> None:
        self._edition, self._manifest = edition, manifest
        self._own_record = home / "verified" / f"{edition.name}.json"
        self._served = [name for name, file in manifest.files.items() if file.size and not name.startswith(SOURCE)]
        self._verified: dict[str, _VerifiedFile] = {}

    def verify(self) -> None:
        """Raises Damaged. While nothing has changed, it costs one `stat` a file."""
        if not self._unverified():
            return
        self._adopt(self._edition / VERIFIED)
        self._adopt(self._own_record)
        if not self._unverified():
            return
        with self._one_process_at_a_time():
            self._adopt(self._own_record)
            try:
                for name, stamp in self._unverified().items():
                    self._manifest.check(self._edition, [name], contents=True)
                    self._verified[name] = _VerifiedFile(stamp=stamp, at=time.time())
            finally:
                self._save()

    def _unverified(self) -> dict[str, _Stamp]:
        stamps = {name: _stamp(self._edition, self._manifest, name) for name in self._served}
        known = self._verified
        return {name: stamp for name, stamp in stamps.items() if name not in known or known[name].stamp != stamp}

    def _adopt(self, record: Path) -> None:
        with suppress(OSError, ValidationError):
            files, oldest = _Record.model_validate_json(record.read_bytes()).files, time.time() - TRUSTED_FOR_S
            for name, stamp in self._unverified().items():
                if name in files and files[name].stamp == stamp and files[name].at > oldest:
                    self._verified[name] = files[name]

    @contextmanager
    def _one_process_at_a_time(self) -> Iterator[None]:
        with ExitStack() as held:
            with suppress(OSError):  # Without a data folder to write to, each process verifies for itself.
                self._own_record.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(self._own_record.with_suffix(".lock")))
            yield

    def _save(self) -> None:
        with suppress(OSError):
            self._own_record.write_text(_Record(files=self._verified).model_dump_json(), "utf-8")
            for record in self._own_record.parent.iterdir():
                if record.stat().st_mtime < time.time() - TRUSTED_FOR_S:
                    record.unlink()


def record_as_verified(edition: Path, manifest: Manifest) -> None:
    files = {name: _VerifiedFile(stamp=_stamp(edition, manifest, name), at=time.time()) for name in manifest.files}
    write_durably(edition / VERIFIED, _Record(files=files).model_dump_json().encode())


def _stamp(edition: Path, manifest: Manifest, name: str) -> _Stamp:
    """Empty for a file that cannot be looked at, which the check of its contents then explains."""
    try:
        facts = os.stat(f"{edition}/{name}")  # noqa: PTH116 - this runs for every file twice a second
    except OSError:
        return ()
    return manifest.files[name].crc32, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino
