"""Carries out a plan to add a region."""

from contextlib import suppress

from thataway.core.clock import Clock
from thataway.core.errors import InvalidArgument
from thataway.core.progress import Progress
from thataway.regions.acquire.downloader import Downloader, FetchedFeed
from thataway.regions.acquire.estimates import require_space
from thataway.regions.acquire.notices import NameTaken
from thataway.regions.acquire.plan import AddPlan, SourceRegion
from thataway.regions.build.assembly import assemble
from thataway.regions.build.builder import build_region
from thataway.regions.build.inputs import BuildInputs, BuiltEdition, FeedData, MapData
from thataway.regions.changes import notices
from thataway.regions.changes.feed_set import FeedSet
from thataway.regions.changes.map_comparison import map_flaw
from thataway.regions.changes.remove import drop_unused_downloads
from thataway.regions.changes.report import ChangeReport
from thataway.regions.changes.supplements import supplemented
from thataway.regions.store import archive
from thataway.regions.store.editions import naming_region, read_manifest, verified_manifest, with_origins
from thataway.regions.store.manifest import EXTRACT, Damaged, MapSource
from thataway.regions.store.storage import Storage


def add(plan: AddPlan, downloader: Downloader, clock: Clock, progress: Progress) -> ChangeReport:
    storage, report = downloader.storage, ChangeReport()
    with storage.writing(progress):
        require_space(storage.root, plan.estimate.peak_bytes)
        replacing, installed = storage.editions().get(plan.name), replaced_region(plan, storage)
        bases = [_opened(region, storage, progress) for region in plan.regions]
        maps = [base.map for base in bases] + [downloader.map(source, progress) for source in plan.sources]
        map_data = assemble(maps, storage.work, progress)
        follows_catalogue = plan.follows_catalogue or any(base.manifest.follows_catalogue for base in bases)
        if installed:
            _require_no_poorer(plan, installed, map_data)
            follows_catalogue |= installed.manifest.follows_catalogue and plan.request.transit and _is_renewal(plan)
            map_data = map_data._replace(sources=tuple(_with_origin(one, installed) for one in map_data.sources))
        feeds = _feeds(plan, bases, installed, map_data, report, downloader, clock, progress)
        merges_overture = plan.request.overture and all(base.manifest.merges_overture for base in bases)
        if len(maps) > 1 or plan.sources:  # A region that is only imported, or given a feed, keeps its map as it is.
            editions = [*bases, *filter(None, [installed])]
            map_data = supplemented(map_data, editions, merges_overture, downloader, report, progress)
        if not merges_overture:
            map_data = map_data._replace(listed_places=None)
        inputs = BuildInputs([map_data], feeds, follows_catalogue, bases[0] if bases else None, merges_overture)
        report.built = build_region(storage, plan.name, inputs, clock, progress, replacing=replacing)
        drop_unused_downloads(downloader)
    return report


def replaced_region(plan: AddPlan, storage: Storage) -> BuiltEdition | None:
    """The installed region of the plan's name, unless it is one of the sources or has no readable manifest.

    Raises if the user did not give the name, and the region is not made from the same sources.
    """
    edition = storage.editions().get(plan.name)
    if not edition or any(region.name == plan.name and not region.archive for region in plan.regions):
        return None
    with suppress(Damaged):
        with naming_region(storage, plan.name):
            manifest = read_manifest(edition)
        manifest = with_origins(edition, manifest)
        # Paris in Texas must not silently take the place of Paris in France.
        lost = [old for old in manifest.sources if not any(_are_one_source(old, new) for new in plan.all_sources)]
        if lost and _is_renewal(plan):
            raise InvalidArgument(NameTaken(plan.name, lost[0].label))
        return BuiltEdition(edition, manifest)
    return None


def _is_renewal(plan: AddPlan) -> bool:
    """The user has not asked to replace a region, so one of the same name may only be brought up to date."""
    return plan.request.name is None


def _are_one_source(old: MapSource, new: MapSource) -> bool:
    if old.kind == new.kind == "geofabrik":
        return _subject(old) == _subject(new)
    return old.location == new.location if old.location and new.location else old.label == new.label


def _subject(source: MapSource) -> str:
    """The town or extract that a label such as "15 km around Aachen, from Köln" is about."""
    return source.label.rpartition(" km around ")[2].partition(", from ")[0]


def _with_origin(source: MapSource, installed: BuiltEdition) -> MapSource:
    """Importing a region's own archive does not make it forget where it came from."""
    known = (old.location for old in installed.manifest.sources if old.version == source.version)
    return source.model_copy(update={"location": source.location or next(known, "")})


def _require_no_poorer(plan: AddPlan, installed: BuiltEdition, map_data: MapData) -> None:
    """With `--name` the user may put any map in a region's place, but a bad download of the same one is not meant."""
    old, new = ({(s.kind, s.location, s.label) for s in data.sources} for data in (installed.map, map_data))
    is_same_download = old == new and all(kind != "file" for kind, _, _ in old)
    is_compared = is_same_download or (_is_renewal(plan) and not plan.request.radius_km)
    if plan.request.force or not is_compared or not installed.manifest.is_intact(installed.folder, [EXTRACT]):
        return
    if flaw := map_flaw(installed.map, map_data):
        refusal = notices.MapKept(notices.ForceTakesIt(flaw))
        raise InvalidArgument(refusal if is_same_download else notices.WouldReplaceBetter(plan.name, flaw))


def _opened(region: SourceRegion, storage: Storage, progress: Progress) -> BuiltEdition:
    if region.archive:
        folder = storage.scratch_path()
        return BuiltEdition(folder, archive.unpack(region.archive, folder, progress))
    edition = storage.edition(region.name)
    return BuiltEdition(edition, with_origins(edition, verified_manifest(storage, edition)))


def _feeds(
    plan: AddPlan,
    bases: list[BuiltEdition],
    installed: BuiltEdition | None,
    map_data: MapData,
    report: ChangeReport,
    downloader: Downloader,
    clock: Clock,
    progress: Progress,
) -> list[FeedData]:
    previous = installed.intact_feeds() if installed else []
    if not _is_renewal(plan):
        previous = [data._replace(feed=data.feed.model_copy(update={"live": ()})) for data in previous]
    inherited = [_with_added_live(data, plan) for base in bases for data in base.feeds]
    feeds = FeedSet([*previous, *(data for data in inherited if not data.path)], map_data, clock, plan.request.force)
    downloads = [FetchedFeed(data) for data in inherited if data.path] + downloader.feeds(plan.feeds, progress)
    feeds.offer(downloads, report, progress, plan.successors)
    if not _is_renewal(plan):
        # An old feed stays if what was to replace it has failed: one of the user's, or the catalogue.
        replaced = [data for data in feeds.untouched if data in previous]
        spared = [data for data in replaced if report.failures or (plan.follows_catalogue and data.feed.catalogued)]
        feeds.drop([data for data in replaced if not (data in spared and feeds.is_usable(data))])
    return feeds.result()


def _with_added_live(data: FeedData, plan: AddPlan) -> FeedData:
    live = plan.added_live.get(data.feed)
    return (
        data._replace(feed=data.feed.model_copy(update={"live": tuple(live), "has_own_live": True})) if live else data
    )
