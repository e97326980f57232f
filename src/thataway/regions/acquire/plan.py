"""Turns what `add` was given into a plan: sources, timetables and their cost. It changes nothing on disk."""

import math
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from thataway.core.errors import InvalidArgument, Unavailable
from thataway.core.notices import Notice
from thataway.core.urls import is_url
from thataway.places.gazetteer.area import Area
from thataway.regions.acquire import notices
from thataway.regions.acquire.arguments import is_place_name, live_feeds, named_feeds, readable_path
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.estimates import Estimate
from thataway.regions.acquire.extract_choice import ExtractChooser
from thataway.regions.acquire.feed_choice import FeedChoice, choose_feeds
from thataway.regions.store import archive
from thataway.regions.store.commands import Command
from thataway.regions.store.editions import verified_manifest, with_origins
from thataway.regions.store.manifest import EXTRACT, Feed, Manifest, MapSource, named_area
from thataway.regions.store.names import INSTALLED_PREFIX, checked_name, map_label, name_from, without_ending

MAX_RADIUS_KM = 500
_SIZE_REQUESTS_AT_ONCE = 6
_LARGE_BYTES, _MOST = 100 * 10**6, 0.6


class AddRequest(NamedTuple):
    sources: Sequence[str]
    name: str | None = None
    feeds: Sequence[str] = ()
    live: Sequence[str] = ()
    """Each is `FEED=SOURCE` or, with only one feed, `SOURCE`."""
    radius_km: float | None = None
    transit: bool = True
    force: bool = False
    """Take a map or feed even if it is poorer than the installed one."""
    overture: bool = True


class SourceRegion(NamedTuple):
    """A built region that is given as a source: installed, or in an archive."""

    name: str
    manifest: Manifest
    archive: Path | None = None


@dataclass
class AddPlan:
    request: AddRequest
    name: str = ""
    sources: list[MapSource] = field(default_factory=list)
    regions: list[SourceRegion] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    """The user's own, then the catalogue's, largest first."""
    added_live: dict[Feed, list[str]] = field(default_factory=dict)
    """Live sources for the feeds of `regions`."""
    skipped_feeds: Sequence[Notice] = ()
    successors: dict[str, str] = field(default_factory=dict)
    """See `FeedChoice.successors`."""
    follows_catalogue: bool = False
    estimate: Estimate = field(default_factory=Estimate)
    notes: list[Notice] = field(default_factory=list)

    @property
    def all_sources(self) -> list[MapSource]:
        return [*(source for region in self.regions for source in region.manifest.sources), *self.sources]


def plan_add(request: AddRequest, downloader: Downloader) -> AddPlan:
    if request.radius_km is not None and not 1 <= request.radius_km <= MAX_RADIUS_KM:
        raise InvalidArgument(notices.RadiusOutOfRange(MAX_RADIUS_KM))
    plan = AddPlan(request, "" if request.name is None else checked_name(request.name))
    arguments = list(dict.fromkeys(request.sources))
    places = list(filter(is_place_name, arguments))
    if request.radius_km and not places:
        raise InvalidArgument(notices.RadiusWithoutTown())
    titles = [_add_source(argument, plan, downloader) for argument in arguments if argument not in places]
    _add_named_feeds(plan)
    titles += _add_places(places, plan, downloader) if places else []
    plan.name = plan.name or _default_name(list(dict.fromkeys(titles)), plan)
    weights = _add_catalogued_feeds(plan, downloader) if places and request.transit else {}
    _add_costs(plan, weights, downloader)
    # A town that is added unasked gets its heights only if its allowance has room to spare, so `plan_town` omits them.
    plan.estimate = Estimate.total([plan.estimate, downloader.cost_of_terrain(plan.sources)])
    return plan


def plan_town(geonames_id: int, name: str, downloader: Downloader, max_bytes: int) -> AddPlan:
    """The plan for a town's default surroundings, with the largest operators' feeds as far as `max_bytes` allows."""
    town = downloader.gazetteer.by_id(geonames_id)
    assert town
    plan = AddPlan(AddRequest([]), name)
    plan.sources += ExtractChooser(downloader.geofabrik.extracts, downloader.gazetteer).surroundings(town, None).sources
    if downloader.settings.asks_bbbike and (city := _city_extract(town, plan.sources, downloader, max_bytes)):
        plan.sources = [city]
    _add_costs(plan, _add_catalogued_feeds(plan, downloader), downloader, max_bytes)
    return plan


def _city_extract(town: Area, usual: Sequence[MapSource], downloader: Downloader, max_bytes: int) -> MapSource | None:
    """A smaller download in place of a large one. It must cover most of the same, unless the large one is too large."""
    usual_bytes = Estimate.total(map(downloader.cost_of_map, usual)).download_bytes
    with suppress(Unavailable):
        if usual_bytes > min(_LARGE_BYTES, max_bytes) and (
            city := downloader.bbbike.extract_of(town, downloader.gazetteer)
        ):
            wanted, cost = named_area(usual), downloader.cost_of_map(city)
            covers_most = wanted.intersection(named_area([city])).area >= _MOST * wanted.area
            if cost and cost.download_bytes < usual_bytes and (covers_most or usual_bytes > max_bytes):
                return city
    return None


def catalogued_feeds(name: str, sources: Sequence[MapSource], downloader: Downloader) -> FeedChoice:
    add_feed = Command(f"add {INSTALLED_PREFIX}{name} --gtfs FEED", downloader.storage.folder_options)
    return choose_feeds(downloader.catalogue, named_area(sources), downloader.gazetteer, add_feed)


def _add_source(argument: str, plan: AddPlan, downloader: Downloader) -> str:
    """Adds a URL, a file or an installed region, and gives a title for it."""
    if argument.startswith(INSTALLED_PREFIX):
        edition = downloader.storage.edition(argument.removeprefix(INSTALLED_PREFIX))
        manifest = with_origins(edition, verified_manifest(downloader.storage, edition, contents=False))
        plan.regions.append(SourceRegion(edition.parent.name, manifest))
        return edition.parent.name
    if is_url(argument):
        plan.sources.append(MapSource(kind="url", location=argument, label=map_label(argument)))
        return without_ending(plan.sources[-1].label)
    path = readable_path(argument)
    if path.is_dir():
        raise InvalidArgument(notices.FolderIsNoMap(argument))
    if archive.is_zip(path):
        plan.regions.append(SourceRegion(*archive.inspect(path), path))
        return plan.regions[-1].name
    plan.sources.append(MapSource(kind="file", location=str(path), label=path.name))
    return without_ending(path.name)


def _add_named_feeds(plan: AddPlan) -> None:
    named = named_feeds(plan.request.feeds)
    inherited = [feed for region in plan.regions for feed in region.manifest.kept_feeds]
    plan.added_live = live_feeds(plan.request.live, named, inherited)
    plan.feeds = [feed.model_copy(update={"live": tuple(plan.added_live.pop(feed, ()))}) for feed in named.values()]


def _add_places(places: Sequence[str], plan: AddPlan, downloader: Downloader) -> list[str]:
    chooser = ExtractChooser(downloader.geofabrik.extracts, downloader.gazetteer, downloader.storage.folder_options)
    choices = [chooser.choose(place, plan.request.radius_km) for place in chooser.regroup(places)]
    plan.notes += [choice.note for choice in choices if choice.note]
    plan.sources += dict.fromkeys(source for choice in choices for source in choice.sources)
    return [choice.title for choice in choices]


def _default_name(titles: Sequence[str], plan: AddPlan) -> str:
    is_one_region = len(plan.regions) == 1 and not plan.sources
    return checked_name(plan.regions[0].name if is_one_region else name_from(" ".join(titles)))


def _add_catalogued_feeds(plan: AddPlan, downloader: Downloader) -> dict[Feed, float]:
    """Gives the weight of each feed that it adds."""
    plan.follows_catalogue = True
    try:
        choice = catalogued_feeds(plan.name, plan.sources, downloader)
    except Unavailable as error:
        retry = Command(f"update {plan.name}", downloader.storage.folder_options)
        plan.notes.append(notices.NoFeedsLookedUp(error.notice, retry))
        return {}
    own = {feed.location for feed in plan.feeds}
    weights = {entry.feed: weight for entry, weight in choice.chosen if entry.feed.location not in own}
    plan.feeds += weights
    plan.skipped_feeds, plan.successors = choice.skipped, choice.successors
    plan.notes += [choice.gap] if choice.gap and not own else []
    return weights


def _add_costs(plan: AddPlan, weights: dict[Feed, float], downloader: Downloader, max_bytes: float = math.inf) -> None:
    """Also orders the catalogue's feeds, now that their sizes are known, and drops those beyond `max_bytes`."""
    costs = [downloader.cost_of_map(source) for source in plan.sources]
    with ThreadPoolExecutor(_SIZE_REQUESTS_AT_ONCE) as pool:
        feed_costs = dict(zip(plan.feeds, pool.map(downloader.cost_of_feed, plan.feeds), strict=True))
    sizes = {feed: cost.download_bytes for feed, cost in feed_costs.items() if cost and cost.download_bytes}
    usual_size = statistics.median(sizes.values() or [1])
    plan.feeds.sort(key=lambda feed: (feed in weights, -weights.get(feed, 0) * sizes.get(feed, usual_size)))
    for feed in list(plan.feeds):
        if Estimate.total([*costs, feed_costs[feed]]).download_bytes <= max_bytes:
            costs.append(feed_costs[feed])
        else:
            plan.feeds.remove(feed)
    for region in plan.regions:
        size = region.manifest.size
        costs.append(Estimate(0, size, size))
        if len(plan.regions) > 1 or plan.sources or region.manifest.is_outdated:
            costs.append(Estimate.of_map(region.manifest.files[EXTRACT].size, 0))
    plan.estimate = Estimate.total(costs)
    if unknown := costs.count(None):
        plan.notes.append(notices.SizesUnknown(unknown))
