"""Keeps a region's files from being deleted while any process reads them. A reader needs no right to write."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from thataway.regions.store.manifest import MANIFEST

if sys.platform != "win32":
    import fcntl


def lease(folder: Path) -> BinaryIO:
    """Opens the edition's manifest. The edition is not deleted until the file is closed, or its process ends."""
    file = (folder / MANIFEST).open("rb")
    if sys.platform != "win32":
        with suppress(OSError):  # Some network volumes have no locks.
            fcntl.flock(file, fcntl.LOCK_SH)
    return file


def revoke(folder: Path) -> bool:
    """Deletes the edition's manifest, so that no new lease can be taken. False if a lease is held."""
    manifest = folder / MANIFEST
    try:
        if sys.platform == "win32":
            manifest.unlink()  # Windows refuses while the file is open.
        else:
            with manifest.open("rb") as file:
                _lock_exclusively(file)
                manifest.unlink()
    except FileNotFoundError:
        return True
    except (BlockingIOError, PermissionError):
        return False
    return True


def _lock_exclusively(file: BinaryIO) -> None:
    if sys.platform != "win32":
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            return  # A volume without locks has no leases either.
