"""Removes a region, and the downloads that only it used."""

from contextlib import suppress

from thataway.core.errors import FailedPrecondition
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.store.editions import read_manifest, with_origins


def remove(name: str, downloader: Downloader) -> None:
    downloader.storage.remove(name)
    if not downloader.storage.is_being_written():  # Else the running build deletes the files when it ends.
        with downloader.storage.writing():
            drop_unused_downloads(downloader)


def drop_unused_downloads(downloader: Downloader) -> None:
    manifests = []
    for edition in downloader.storage.editions().values():
        with suppress(FailedPrecondition):
            manifests.append(with_origins(edition, read_manifest(edition)))
    downloader.drop_unused_downloads(manifests)
