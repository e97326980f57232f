"""Keeps a region's files from being deleted while any process reads them. A reader needs no right to write."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from thataway.regions.store.manifest import MANIFEST

if sys.platform != "win32":
    import fcntl


def lease(folder: Path) -> BinaryIO:
    """The region's manifest. The folder stays whole until it is closed, or its process ends."""
    file = (folder / MANIFEST).open("rb")
    if sys.platform != "win32":
        with suppress(OSError):  # Some network volumes have no locks.
            fcntl.flock(file, fcntl.LOCK_SH)
    return file


def revoke(folder: Path) -> bool:
    """Make the folder no region any more, unless it is leased."""
    manifest = folder / MANIFEST
    try:
        if sys.platform == "win32":
            manifest.unlink()  # Windows refuses while the file is open.
        else:
            with manifest.open("rb") as file:
                _lock_alone(file)
                manifest.unlink()
    except FileNotFoundError:
        return True
    except (BlockingIOError, PermissionError):
        return False
    return True


def _lock_alone(file: BinaryIO) -> None:
    if sys.platform != "win32":
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            return  # A volume without locks has no leases either.
