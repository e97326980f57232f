"""Recognises a full disk, whichever library ran into it, and says which one it is."""

import errno
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from thataway.core.notices import Notice

_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Native code passes on only words: the system's, SQLite's, osmium's, numpy's for a short write, and tempfile's.
_NO_SPACE_WORDS = re.compile(
    "|".join(
        [
            *map(os.strerror, _NO_SPACE),
            "disk is full",
            "Not enough space",
            r"requested and \d+ written",
            "No usable temporary dir",
        ]
    )
)
_NEARLY_FULL_BYTES = 2**20


class DiskFull(Notice):
    folder: Path
    for_model = "The disk that holds {folder} is full. Free some space, or choose another disk with --home."


class TemporaryDiskFull(Notice):
    folder: Path
    for_model = "The disk that holds the temporary folder {folder} is full. Free some space, or set TMPDIR to another."


def free_bytes(folder: Path) -> int:
    """The folder need not exist yet."""
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free


def full_disk(error: BaseException, *folders: Path) -> Notice | None:
    """The notice for an error that a full disk caused, among those of `folders` and the temporary folder."""
    temporary = Path(tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp")
    suspects: list[tuple[Path, Notice]] = [(folder, DiskFull(folder)) for folder in folders]
    suspects.append((temporary, TemporaryDiskFull(temporary)))
    with suppress(OSError):
        # Some libraries hide the cause, so a disk with no room left is blamed for any error.
        free, notice = min(((free_bytes(folder), notice) for folder, notice in suspects), key=lambda pair: pair[0])
        if free < _NEARLY_FULL_BYTES:
            return notice
        if is_for_lack_of_space(error):
            path = Path(str(getattr(error, "filename", "")))
            return next((named for folder, named in suspects if path.is_relative_to(folder)), notice)
    return None


def is_for_lack_of_space(error: BaseException | None) -> bool:
    if error is None:
        return False
    is_full = getattr(error, "errno", None) in _NO_SPACE or bool(_NO_SPACE_WORDS.search(str(error)))
    is_full |= getattr(error, "sqlite_errorname", None) == "SQLITE_IOERR_WRITE"
    return is_full or is_for_lack_of_space(error.__cause__ or error.__context__)
