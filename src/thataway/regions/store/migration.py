"""Moves the URLs and paths that release 0.1.0 left readable to everyone into each region's private file."""

from contextlib import suppress
from pathlib import Path

from thataway.core.errors import FailedPrecondition
from thataway.regions.store.editions import read_manifest, stored_manifest
from thataway.regions.store.files import share_file, write_durably
from thataway.regions.store.manifest import MANIFEST
from thataway.regions.store.origins import Origins, holds_origins
from thataway.regions.store.storage import Storage

_OWNER_ONLY = 0o700


def move_origins(storage: Storage) -> None:
    """Does nothing in a read-only folder, or while another process writes to it."""
    with suppress(OSError):  # Timeout is an OSError.
        if any(map(_needs_moving, storage.editions().values())):
            with storage.writing_if_free():
                for edition in filter(_needs_moving, storage.editions().values()):
                    _replace(storage, edition)


def _needs_moving(edition: Path) -> bool:
    try:
        return holds_origins(stored_manifest(edition))
    except FailedPrecondition:
        return False


def _replace(storage: Storage, old: Path) -> None:
    """A new edition with the same files, and the same place in the order of regions."""
    manifest, new = read_manifest(old), storage.new_edition(old.parent.name, dated_like=old)
    for name in manifest.files:
        if (old / name).is_file():  # Damage is carried over, to be reported and repaired as usual.
            share_file(old / name, new / name)
    Origins.of(manifest).write(new)
    write_durably(new / MANIFEST, manifest.to_json())
    with suppress(FailedPrecondition):
        storage.publish(new, replacing=old)
    old.chmod(_OWNER_ONLY)  # A running server may keep it from being deleted for a while.
