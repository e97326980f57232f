"""Regions that a server builds for itself, in the data folder: the sample, and copies in this release's format."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, ThatawayError
from thataway.core.imports import import_lock
from thataway.core.progress import no_progress
from thataway.regions.store.manifest import Manifest, MapSource
from thataway.regions.store.storage import Storage, read_manifest, sound_manifest

SAMPLE_NAME = "helsinki-sample"
SAMPLE_EXTRACT = Path(__file__).parent / "sample" / "helsinki.osm.pbf"

_log = logging.getLogger(__name__)


def sample_edition(home: Path, clock: Clock) -> Path:
    """The built sample. Whichever process needs it first builds it, and the others wait."""
    storage = Storage(home / "sample")
    if not _sound_edition(storage, SAMPLE_NAME):
        with import_lock():
            from thataway.regions.build.builder import MapData, Materials, build_region

        with storage.writing():
            if not _sound_edition(storage, SAMPLE_NAME):
                source = MapSource(kind="file", location=SAMPLE_EXTRACT.name, label="The packaged sample")
                build_region(storage, SAMPLE_NAME, Materials([MapData(SAMPLE_EXTRACT, (source,))]), clock, no_progress)
    return storage.edition(SAMPLE_NAME)


def drop_conversion(home: Path, name: str) -> None:
    """For when the original has been rebuilt or removed."""
    storage = _conversions(home)
    if name in storage.editions():
        with storage.writing():
            storage.remove(name)


def _conversions(home: Path) -> Storage:
    return Storage(home / "converted")


class Conversion:
    """Rebuilds a region of another release from the sources kept in it, and leaves the original as it is."""

    def __init__(self, name: str, edition: Path, manifest: Manifest, home: Path) -> None:
        self.result: Path | None = None
        self._name, self._edition, self._manifest, self._storage = name, edition, manifest, _conversions(home)
        self._state = "it is being rebuilt (starting)"
        self._thread = threading.Thread(target=self._run, name="conversion", daemon=True)
        self._thread.start()

    def wait(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    @property
    def report(self) -> str:
        return (
            f"The region '{self._name}' was built by another release of Thataway, and {self._state}."
            f" `thataway update {self._name}` rebuilds it for good."
        )

    def _run(self) -> None:
        try:
            if not self._finished():
                self._build()
            self.result = self._finished()
        except ThatawayError as error:
            self._state = f"it could not be rebuilt ({error})"
            _log.warning("%s", self.report)
        except Exception:
            self._state = "it could not be rebuilt"
            _log.exception("%s", self.report)

    def _finished(self) -> Path | None:
        edition = _sound_edition(self._storage, self._name)
        if not edition:
            return None
        copy = read_manifest(edition)
        is_of_this_edition = copy.built_at == self._manifest.built_at and _inputs(copy) == _inputs(self._manifest)
        return edition if is_of_this_edition else None

    def _build(self) -> None:
        with import_lock():
            from thataway.regions.build.builder import Materials, build_region

        def note(stage: str, done: float) -> None:
            self._state = f"it is being rebuilt ({stage}, {done:.0%})"

        with self._storage.writing(note):
            if not self._finished():
                self._manifest.check(self._edition, under="source/", contents=True)
                materials = Materials.kept_in(self._edition, self._manifest)
                build_region(self._storage, self._name, materials, Clock(self._manifest.built_at), note)


def _inputs(manifest: Manifest) -> list[object]:
    return [manifest.sources, [(feed.version, feed.live) for feed in manifest.feeds]]


def _sound_edition(storage: Storage, name: str) -> Path | None:
    if edition := storage.editions().get(name):
        with suppress(FailedPrecondition):
            return None if sound_manifest(edition).is_outdated else edition
    return None
