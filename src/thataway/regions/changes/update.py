"""Rebuilds what has changed at its source, is damaged, or is in another release's format."""

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, InvalidArgument, Unavailable
from thataway.core.progress import Progress
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.estimates import Estimate, require_space
from thataway.regions.acquire.plan import catalogued_feeds
from thataway.regions.build.assembly import assemble
from thataway.regions.build.builder import build_region
from thataway.regions.build.inputs import BuildInputs, BuiltEdition, FeedData, MapData
from thataway.regions.changes import notices
from thataway.regions.changes.feed_set import FeedSet
from thataway.regions.changes.map_comparison import map_flaw
from thataway.regions.changes.remove import drop_unused_downloads
from thataway.regions.changes.report import ChangeReport
from thataway.regions.changes.supplements import supplemented
from thataway.regions.store.editions import read_manifest, with_origins
from thataway.regions.store.manifest import EXTRACT, Feed


def update(name: str, downloader: Downloader, clock: Clock, progress: Progress, *, force: bool = False) -> ChangeReport:
    storage = downloader.storage
    storage.edition(name)
    with storage.writing(progress):
        edition = storage.edition(name)
        try:
            manifest = read_manifest(edition)
        except FailedPrecondition as error:
            raise FailedPrecondition(notices.CannotUpdate(edition.parent.name, error.notice)) from None
        installed = BuiltEdition(edition, with_origins(edition, manifest))
        report = _Update(installed, downloader, clock, progress, force).run()
        if report.built:
            drop_unused_downloads(downloader)
    return report


class _Update:
    def __init__(
        self, installed: BuiltEdition, downloader: Downloader, clock: Clock, progress: Progress, force: bool
    ) -> None:
        self._installed, self._manifest, self._name = installed, installed.manifest, installed.folder.parent.name
        self._downloader, self._clock, self._progress, self._force = downloader, clock, progress, force
        self._needs_rebuild = self._manifest.is_outdated or not self._manifest.is_intact(installed.folder)
        self._report = ChangeReport()

    def run(self) -> ChangeReport:
        installed, storage = self._installed, self._downloader.storage
        map_data = supplemented(
            self._map(), [installed], self._manifest.merges_overture, self._downloader, self._report, self._progress
        )
        feeds = self._feeds(map_data)
        unknown = [source.label for source in self._manifest.sources if not source.location]
        unknown += [data.feed.name for data in feeds if not data.feed.location and not data.feed.catalogued]
        self._report.warnings += [notices.OriginUnknown(unknown)] if unknown else []
        if self._needs_rebuild or map_data != installed.map or _in_use(feeds) != _in_use(installed.feeds):
            if self._needs_rebuild:
                require_space(storage.root, Estimate.of_map(map_data.path.stat().st_size, 0).peak_bytes)
            inputs = BuildInputs(
                [map_data], feeds, self._manifest.follows_catalogue, installed, self._manifest.merges_overture
            )
            self._report.built = build_region(
                storage, self._name, inputs, self._clock, self._progress, replacing=installed.folder
            )
        return self._report

    def _map(self) -> MapData:
        """The assembled sources if they have changed and are no poorer, else the installed extract."""
        sources, kept = self._manifest.sources, self._installed.map
        is_intact = not self._needs_rebuild or self._manifest.is_intact(self._installed.folder, [EXTRACT])
        cause = None
        try:
            if all(source.location for source in sources):
                return self._fetched_map(kept if is_intact else None)
        except (Unavailable, InvalidArgument) as error:
            cause = error.notice
        if not is_intact:
            raise FailedPrecondition(notices.CannotRepair(self._name, "the map", cause))
        if cause:
            # Under --offline, a rebuild from the kept sources is all that the user can have meant.
            is_as_meant = self._needs_rebuild and not self._downloader.may_fetch(sources)
            self._report.note(notices.MapKept(cause), is_failure=not is_as_meant)
        return kept

    def _fetched_map(self, kept: MapData | None) -> MapData:
        downloader, sources = self._downloader, self._manifest.sources
        # Geofabrik tells a file's version without a download.
        files = {source: downloader.map(source, self._progress) for source in sources if source.kind != "geofabrik"}
        versions = [files[s].sources[0].version if s in files else downloader.extract_version(s) for s in sources]
        if kept and versions == [source.version for source in sources]:
            return kept
        require_space(downloader.storage.root, Estimate.total(map(downloader.cost_of_map, sources)).peak_bytes)
        maps = [files.get(source) or downloader.map(source, self._progress) for source in sources]
        new = assemble(maps, downloader.storage.work, self._progress)
        # Of a damaged extract, only the coverage and the dates can be compared.
        if not self._force and (flaw := map_flaw(kept or self._installed.map._replace(path=new.path), new)):
            raise InvalidArgument(notices.ForceTakesIt(flaw))
        return new

    def _feeds(self, map_data: MapData) -> list[FeedData]:
        installed = self._installed.intact_feeds() if self._needs_rebuild else self._installed.feeds
        wanted, successors = self._wanted_feeds()
        feeds = FeedSet(installed, map_data, self._clock, self._force)
        feeds.offer(self._downloader.feeds(wanted, self._progress), self._report, self._progress, successors)
        # A feed that has left the catalogue serves until it ends.
        today = self._clock.now().date()
        feeds.drop([d for d in feeds.untouched if d.feed.catalogued and (d.feed.last_day or today) < today])
        served = {feed.name for feed in self._manifest.feeds if feed.kept_as and not feed.error}
        damaged = served & {data.feed.name for data in installed if not data.path}
        lost = damaged & {data.feed.name for data in feeds.feeds if not data.path}
        if lost and not self._force:
            raise FailedPrecondition(notices.CannotRepair(self._name, f"the timetable {min(lost)}", None))
        return feeds.result()

    def _wanted_feeds(self) -> tuple[list[Feed], dict[str, str]]:
        known = [feed for feed in self._manifest.feeds if feed.location]
        if not self._manifest.follows_catalogue:
            return known, {}
        try:
            choice = catalogued_feeds(self._name, self._manifest.sources, self._downloader)
        except Unavailable as error:
            self._report.warnings.append(notices.NoNewFeedsLookedUp(error.notice))
            return known, {}
        own = {feed.location: feed for feed in known if not feed.catalogued}
        found = (chosen.entry.feed for chosen in choice.chosen)
        return [*own.values(), *(feed for feed in found if feed.location not in own)], choice.successors


def _in_use(feeds: list[FeedData]) -> set[tuple[Feed, tuple[str, str]]]:
    return {(data.feed.unbuilt(), data.feed.content) for data in feeds if data.path}
