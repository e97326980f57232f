"""A built region as one zip file, to carry to another machine. It holds no URL and no local path."""

import errno
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from thataway.core.disk import DiskFull, full_disk
from thataway.core.errors import FailedPrecondition, InvalidArgument
from thataway.core.progress import Progress
from thataway.core.text import clean
from thataway.core.zips import is_bounded
from thataway.regions.store import notices
from thataway.regions.store.editions import verified_manifest
from thataway.regions.store.leases import lease
from thataway.regions.store.manifest import MANIFEST, Manifest
from thataway.regions.store.names import NAME, name_from
from thataway.regions.store.origins import without_copies_of_origins
from thataway.regions.store.storage import Storage

SUFFIX = ".thataway.zip"
MAX_EXPANSION = 100
"""A real region packs to about a third."""
MAX_MANIFEST_BYTES = 32 * 2**20
MAX_FILES = 200_000


def export(storage: Storage, edition: Path, target: Path, progress: Progress, *, force: bool = False) -> None:
    """Without `force`, it overwrites only an earlier archive of the same region."""
    name, manifest = edition.parent.name, _portable(verified_manifest(storage, edition))
    if target.exists() and not force and not _is_archive_of(target, name, manifest):
        raise InvalidArgument(notices.ExportWouldOverwrite(target))
    unfinished = target.with_name(f"{target.name}.{secrets.token_hex(4)}.part")
    try:
        with lease(edition), zipfile.ZipFile(unfinished, "x", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(f"{name}/{MANIFEST}", manifest.to_json())
            for inner in _with_progress(manifest, "Packing", progress):
                archive.write(edition / inner, f"{name}/{inner}")
        unfinished.replace(target)
    except OSError as error:
        is_full = full_disk(error, target.absolute().parent) == DiskFull(target.absolute().parent)
        failure = notices.ExportDiskFull(target) if is_full else notices.ExportFailed(target, error.strerror)
        raise FailedPrecondition(failure) from None
    finally:
        if unfinished.is_file():
            unfinished.unlink()


def is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def inspect(path: Path) -> tuple[str, Manifest]:
    """The name and manifest of the region in an archive."""
    with _opened(path) as archive:
        folder, manifest = _contents(archive, path)
    return folder if NAME.fullmatch(folder) else name_from(folder), manifest


def unpack(path: Path, folder: Path, progress: Progress) -> Manifest:
    """Only what the manifest lists is written, under its checked names and at its stated sizes."""
    with _opened(path) as archive:
        packed_folder, manifest = _contents(archive, path)
        for inner in _with_progress(manifest, "Unpacking", progress):
            entry = archive.getinfo(f"{packed_folder}/{inner}")
            if entry.file_size != manifest.files[inner].size:
                raise FailedPrecondition(notices.FileChanged(inner))
            (folder / inner).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(entry) as packed, (folder / inner).open("xb") as file:
                shutil.copyfileobj(packed, file)
        manifest.check(folder, contents=True)
    return manifest


def _contents(archive: zipfile.ZipFile, path: Path) -> tuple[str, Manifest]:
    entries = [entry for entry in archive.infolist() if entry.filename.partition("/")[2] == MANIFEST]
    if len(entries) != 1:
        raise InvalidArgument(notices.NotAnExportedRegion(clean(path.name)))
    if not all(map(is_bounded, archive.infolist())):
        raise FailedPrecondition(notices.UnknownCompression())
    with archive.open(entries[0]) as file:
        manifest = Manifest.parse(file.read(MAX_MANIFEST_BYTES))
    if manifest.size > MAX_EXPANSION * path.stat().st_size or len(manifest.files) > MAX_FILES:
        raise FailedPrecondition(notices.ExpandsTooMuch())
    # Whatever wrote the archive, its URLs are never asked and its paths never read.
    return entries[0].filename.partition("/")[0], _portable(without_copies_of_origins(manifest))


def _portable(manifest: Manifest) -> Manifest:
    """A feed that could not be fetched is nothing but its origin, so it is left out."""
    return manifest.model_copy(update={"feeds": tuple(manifest.kept_feeds)}).public()


def _is_archive_of(path: Path, name: str, manifest: Manifest) -> bool:
    with suppress(InvalidArgument, OSError):
        if path.is_file():
            packed_name, packed = inspect(path)
            return packed_name == name and bool(packed.shape.intersects(manifest.shape))
    return False


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except FailedPrecondition as error:
        raise InvalidArgument(notices.ArchiveRefused(clean(path.name), error.notice)) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        OverflowError,
        RuntimeError,
        OSError,
    ) as error:
        # A wrong offset makes zipfile seek before the start. Any other failure of the system is not the archive's.
        if isinstance(error, OSError) and error.errno != errno.EINVAL:
            raise
        raise InvalidArgument(notices.ArchiveDamaged(clean(path.name))) from None


def _with_progress(manifest: Manifest, stage: str, progress: Progress) -> Iterator[str]:
    done, total = 0, max(1, manifest.size)
    for inner, checksum in manifest.files.items():
        progress(stage, done / total)
        yield inner
        done += checksum.size
    progress(stage, 1)
