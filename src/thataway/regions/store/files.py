"""File operations that keep a region whole through a kill or a power cut."""

import errno
import os
import secrets
import shutil
import sys
import zlib
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

_CHUNK_BYTES = 2**20
_OWNER_ONLY, _ANYONE = 0o600, 0o666
_DAMAGE = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EIO)


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)


class Checksum(FrozenModel):
    size: int = Field(ge=0)
    crc32: int

    @classmethod
    def of(cls, path: Path) -> "Checksum":
        size = crc32 = 0
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                size, crc32 = size + len(chunk), zlib.crc32(chunk, crc32)
        return cls(size=size, crc32=crc32)


def is_damage(error: OSError) -> bool:
    """Whether the stored data is at fault, and not the process: a lack of memory, descriptors or rights passes."""
    return error.errno in _DAMAGE


def write_durably(path: Path, content: bytes, *, private_to_owner_of: Path | None = None) -> None:
    mode = _OWNER_ONLY if private_to_owner_of else _ANYONE
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if private_to_owner_of and sys.platform != "win32":
            with suppress(OSError):  # Only root may do this, and must, or `sudo` would lock the server out.
                os.fchown(file.fileno(), private_to_owner_of.stat().st_uid, -1)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def replace_whole(path: Path, content: bytes) -> None:
    """Others may be reading the file, or writing it too. Each sees it whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{secrets.token_hex(4)}")
    try:
        write_durably(unfinished, content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def flush(path: Path) -> None:
    # Windows flushes only a file that is open for writing.
    with path.open("r+b" if sys.platform == "win32" else "rb") as file:
        os.fsync(file.fileno())


def share_file(source: Path, target: Path) -> None:
    """Hard-links a file that never changes, or copies it where the disk has no links."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
