"""Reads and writes the files that describe one edition of a region."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thataway.core.errors import FailedPrecondition
from thataway.regions.store import notices
from thataway.regions.store.commands import Command
from thataway.regions.store.files import Checksum, flush, is_damage, write_durably
from thataway.regions.store.leases import lease
from thataway.regions.store.manifest import MANIFEST, Damaged, Manifest
from thataway.regions.store.origins import Origins, without_copies_of_origins
from thataway.regions.store.storage import POINTER, Storage
from thataway.regions.store.verification import record_as_verified


def stored_manifest(edition: Path) -> Manifest:
    """The manifest exactly as it is on disk."""
    try:
        if edition.name == POINTER:
            edition.read_bytes()  # It may be forbidden, and not damaged.
            raise Damaged(notices.StoredFileUnreadable(POINTER))
        with lease(edition) as file:
            return Manifest.parse(file.read())
    except OSError as error:
        if not is_damage(error):
            raise
        raise Damaged(notices.StoredFileUnreadable(MANIFEST)) from None


def read_manifest(edition: Path) -> Manifest:
    """The manifest, for those who need no origins. That of release 0.1.0 comes with them all the same."""
    return without_copies_of_origins(stored_manifest(edition))


def with_origins(edition: Path, manifest: Manifest) -> Manifest:
    try:
        origins = Origins.read(edition)
    except PermissionError:
        raise FailedPrecondition(notices.OriginsForbidden(edition.parent.name)) from None
    return origins.applied_to(manifest) if origins else manifest


def verified_manifest(storage: Storage, edition: Path, *, contents: bool = True) -> Manifest:
    """The manifest of an edition whose files are as it lists them."""
    with naming_region(storage, edition.parent.name):
        manifest = read_manifest(edition)
        manifest.check(edition, contents=contents)
    return manifest


@contextmanager
def naming_region(storage: Storage, name: str) -> Iterator[None]:
    """Completes the cause that a manifest gives into a message with the region's name and the remedy."""
    try:
        yield
    except Damaged as error:
        repair = Command(f"update {name}", storage.folder_options)
        raise Damaged(notices.RegionDamaged(name, error.notice, repair)) from None
    except FailedPrecondition as error:
        raise FailedPrecondition(notices.RegionUnusable(name, error.notice)) from None


def checksum_files(edition: Path) -> dict[str, Checksum]:
    files = sorted(path for path in edition.glob("*/**/*") if path.is_file())
    return {path.relative_to(edition).as_posix(): Checksum.of(path) for path in files}


def finish_edition(edition: Path, manifest: Manifest) -> None:
    """Makes an edition ready to publish. The caller has just checked or computed the checksums of its files."""
    for name in manifest.files:
        flush(edition / name)
    Origins.of(manifest).write(edition)
    record_as_verified(edition, manifest)
    write_durably(edition / MANIFEST, manifest.to_json())
