"""Adds, updates and removes regions."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, InvalidArgument, Unavailable
from thataway.core.progress import Progress
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.estimates import Estimate, require_space
from thataway.regions.acquire.feed_catalogue import find_feeds
from thataway.regions.acquire.proposal import Built, Proposal, kept_share, named_area
from thataway.regions.build.builder import FeedData, MapData, Materials, build_region, seal
from thataway.regions.store import archive
from thataway.regions.store.manifest import EXTRACT, Feed, Manifest
from thataway.regions.store.storage import read_manifest, sound_manifest


class Update(NamedTuple):
    rebuilt: Manifest | None
    """None if nothing had changed."""
    failures: list[str]
    """What could not be checked, and so was kept as it is."""


def add(proposal: Proposal, downloader: Downloader, clock: Clock, progress: Progress) -> Manifest:
    storage = downloader.storage
    with storage.writing(progress):
        require_space(storage.root, proposal.estimate.peak_bytes)
        only = proposal.built[0] if len(proposal.built) == 1 and not proposal.sources else None
        if only and only.archive and not proposal.feeds and not only.manifest.is_outdated:
            edition = storage.new_edition(proposal.name)
            manifest = archive.unpack(only.archive, edition, progress)
            seal(edition)
            manifest.write(edition)
            storage.publish(edition)
        else:
            manifest = build_region(storage, proposal.name, _materials(proposal, downloader, progress), clock, progress)
        _drop_unused_downloads(downloader)
    return manifest


def update(name: str, downloader: Downloader, clock: Clock, progress: Progress) -> Update:
    """Rebuild what has changed at its source, is damaged, or is in another release's format."""
    storage = downloader.storage
    storage.edition(name)
    with storage.writing(progress):
        edition, failures = storage.edition(name), list[str]()
        name = edition.parent.name
        try:
            manifest = read_manifest(edition)
        except FailedPrecondition as error:
            raise FailedPrecondition(f"'{name}' cannot be updated, because {error}. Add it again.") from None
        kept = Materials.kept_in(edition, manifest)
        maps = _newer_maps(edition, manifest, downloader, progress, failures)
        feeds = _current_feeds(edition, manifest, downloader, progress, failures)
        is_fit = not manifest.is_outdated and _is_intact(manifest, edition, "")
        if is_fit and not maps and _identities(feeds) == _identities(list(kept.feeds)):
            return Update(None, failures)
        if not is_fit and not maps:
            require_space(storage.root, Estimate.of_map(manifest.files[EXTRACT].size, 0).peak_bytes)
        unchanged_from = edition if is_fit and not maps else None
        materials = kept._replace(maps=maps or kept.maps, feeds=feeds, unchanged_from=unchanged_from)
        rebuilt = build_region(storage, name, materials, clock, progress)
        _drop_unused_downloads(downloader)
    return Update(rebuilt, failures)


def remove(name: str, downloader: Downloader) -> None:
    downloader.storage.remove(name)
    if not downloader.storage.is_being_written():  # Else the build that is running deletes the files when it ends.
        with downloader.storage.writing():
            _drop_unused_downloads(downloader)


def _materials(proposal: Proposal, downloader: Downloader, progress: Progress) -> Materials:
    editions = [_at_hand(built, downloader, progress) for built in proposal.built]
    kept = [Materials.kept_in(*edition) for edition in editions]
    maps = [data for part in kept for data in part.maps] + [
        downloader.map(source, progress) for source in proposal.sources
    ]
    feeds = [data for part in kept for data in part.feeds] + downloader.feeds(proposal.feeds, progress)
    is_reusable = len(maps) == len(editions) == 1 and not editions[0][1].is_outdated
    return Materials(
        maps,
        list({data.feed.location: data for data in feeds}.values()),
        proposal.follows_catalogue or any(part.follows_catalogue for part in kept),
        editions[0][0] if is_reusable else None,
    )


def _at_hand(built: Built, downloader: Downloader, progress: Progress) -> tuple[Path, Manifest]:
    if built.archive:
        folder = downloader.storage.scratch_path()
        return folder, archive.unpack(built.archive, folder, progress)
    edition = downloader.storage.edition(built.name)
    return edition, sound_manifest(edition, contents=True)


def _newer_maps(
    edition: Path, manifest: Manifest, downloader: Downloader, progress: Progress, failures: list[str]
) -> list[MapData]:
    """All the region's sources if one has changed or the kept extract is damaged, else none."""
    is_kept = _is_intact(manifest, edition, EXTRACT)
    try:
        if is_kept and all(downloader.map_version(source, progress) == source.version for source in manifest.sources):
            return []
        costs = (downloader.cost_of_map(source, kept_share(source, downloader)) for source in manifest.sources)
        require_space(edition, Estimate.total(costs).peak_bytes)
        return [downloader.map(source, progress) for source in manifest.sources]
    except (Unavailable, InvalidArgument) as error:
        if not is_kept:
            raise
        failures.append(f"The map was kept as it is: {error}")
        return []


def _current_feeds(
    edition: Path, manifest: Manifest, downloader: Downloader, progress: Progress, failures: list[str]
) -> list[FeedData]:
    wanted = list(manifest.feeds)
    if manifest.follows_catalogue:
        try:
            found = find_feeds(downloader.catalogue, named_area(manifest.sources), downloader.gazetteer)
            own = {feed.location: feed for feed in wanted if not feed.catalogued}
            wanted = [*own.values(), *(feed for feed in found if feed.location not in own)]
        except Unavailable as error:
            failures.append(f"No new timetables were looked up: {error}")
    before = {feed.location: feed for feed in manifest.feeds}
    feeds = []
    for data in downloader.feeds(wanted, progress):
        old = before.get(data.feed.location)
        if not data.path and old and old.kept_as and _is_intact(manifest, edition, old.kept_as):
            failures.append(f"The timetable {old.name} was kept as it is: {data.feed.error}")
            feeds.append(FeedData(old, edition / old.kept_as))
        else:
            feeds.append(data)
    return feeds


def _identities(feeds: list[FeedData]) -> set[tuple[Feed, str]]:
    return {(data.feed.as_wanted(), data.feed.version) for data in feeds if data.path}


def _is_intact(manifest: Manifest, edition: Path, under: str) -> bool:
    try:
        manifest.check(edition, under=under, contents=True)
    except FailedPrecondition:
        return False
    return True


def _drop_unused_downloads(downloader: Downloader) -> None:
    manifests = []
    for edition in downloader.storage.editions().values():
        with suppress(FailedPrecondition):
            manifests.append(read_manifest(edition))
    downloader.drop_unused_downloads(manifests)
