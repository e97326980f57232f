"""A built region as one zip file, to carry to another machine."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thataway.core.errors import FailedPrecondition, InvalidArgument
from thataway.core.progress import Progress
from thataway.core.zips import is_bounded
from thataway.regions.store.leases import lease
from thataway.regions.store.manifest import MANIFEST, Manifest
from thataway.regions.store.storage import sound_manifest

SUFFIX = ".thataway.zip"
MAX_EXPANSION = 100
"""A real region packs to about a third."""
MAX_MANIFEST_BYTES = 32 * 2**20
MAX_FILES = 200_000


def export(edition: Path, target: Path, progress: Progress) -> None:
    name, manifest = edition.parent.name, sound_manifest(edition, contents=True)
    unfinished = target.with_name(f"{target.name}.part")
    try:
        with lease(edition), zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.write(edition / MANIFEST, f"{name}/{MANIFEST}")
            for inner in _with_progress(manifest, "Packing", progress):
                archive.write(edition / inner, f"{name}/{inner}")
        unfinished.replace(target)
    except OSError as error:
        raise FailedPrecondition(f"{target} could not be written: {error.strerror}.") from None
    finally:
        if unfinished.is_file():
            unfinished.unlink()


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def inspect(path: Path) -> tuple[str, Manifest]:
    """The name and manifest of the region in an archive."""
    with _opened(path) as archive:
        entries = [entry for entry in archive.infolist() if entry.filename.partition("/")[2] == MANIFEST]
        if len(entries) != 1:
            raise InvalidArgument(
                f"{path.name} is a zip file, but not one from `thataway export`. Give a GTFS timetable with --gtfs."
            )
        if not all(map(is_bounded, archive.infolist())):
            raise FailedPrecondition("it is packed with an unknown method")
        with archive.open(entries[0]) as file:
            manifest = Manifest.parse(file.read(MAX_MANIFEST_BYTES))
        if manifest.size > MAX_EXPANSION * path.stat().st_size or len(manifest.files) > MAX_FILES:
            raise FailedPrecondition("it would unpack to far more than a region does")
        return entries[0].filename.partition("/")[0], manifest


def unpack(path: Path, folder: Path, progress: Progress) -> Manifest:
    """Only what the manifest lists is written, under its checked names and at its stated sizes."""
    name, manifest = inspect(path)
    with _opened(path) as archive:
        for inner in _with_progress(manifest, "Unpacking", progress):
            entry = archive.getinfo(f"{name}/{inner}")
            if entry.file_size != manifest.files[inner].size:
                raise FailedPrecondition(f"its file {inner} has changed")
            (folder / inner).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(entry) as packed, (folder / inner).open("xb") as file:
                shutil.copyfileobj(packed, file)
        manifest.check(folder, contents=True)
    return manifest


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except FailedPrecondition as error:
        raise InvalidArgument(f"The archive {path.name} cannot be used: {error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError):
        raise InvalidArgument(f"The archive {path.name} is cut short or damaged. Copy or export it again.") from None


def _with_progress(manifest: Manifest, stage: str, progress: Progress) -> Iterator[str]:
    done, total = 0, max(1, manifest.size)
    for inner, checksum in manifest.files.items():
        progress(stage, done / total)
        yield inner
        done += checksum.size
    progress(stage, 1)
