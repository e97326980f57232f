"""Reads what `add` was given into a proposal: sources, timetables and what they will cost. It changes nothing."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import FailedPrecondition, InvalidArgument, Unavailable
from thataway.core.urls import is_url
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.estimates import Estimate
from thataway.regions.acquire.extract_choice import ExtractChooser, population_share
from thataway.regions.acquire.feed_catalogue import find_feeds
from thataway.regions.store import archive
from thataway.regions.store.manifest import EXTRACT, Feed, Manifest, MapSource
from thataway.regions.store.names import FILE_ENDING, INSTALLED_PREFIX, checked_name, file_name, name_from, title_of
from thataway.regions.store.storage import read_manifest, sound_manifest

_SIZE_REQUESTS_AT_ONCE = 6


class AddRequest(NamedTuple):
    sources: Sequence[str]
    name: str | None = None
    feeds: Sequence[str] = ()
    live: Sequence[str] = ()
    """Each is `FEED=SOURCE` or, with only one feed, `SOURCE`."""
    radius_km: float | None = None
    transit: bool = True


class Built(NamedTuple):
    """A region that exists already: installed, or in an archive."""

    name: str
    manifest: Manifest
    archive: Path | None = None


@dataclass
class Proposal:
    name: str = ""
    sources: list[MapSource] = field(default_factory=list)
    built: list[Built] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    follows_catalogue: bool = False
    estimate: Estimate = field(default_factory=Estimate)
    notes: list[str] = field(default_factory=list)

    @property
    def all_sources(self) -> list[MapSource]:
        return [*(source for built in self.built for source in built.manifest.sources), *self.sources]


def propose(request: AddRequest, downloader: Downloader) -> Proposal:
    name = checked_name(request.name) if request.name is not None else None
    proposal = Proposal(feeds=_named_feeds(request.feeds, request.live))
    arguments = list(dict.fromkeys(request.sources))
    places = [argument for argument in arguments if _is_place(argument)]
    if request.radius_km and not places:
        raise InvalidArgument("--radius applies to the name of a town, and none was given.")
    titles = [_add_data(argument, proposal, downloader) for argument in arguments if argument not in places]
    if places:
        chooser = ExtractChooser(downloader.geofabrik.extracts, downloader.gazetteer)
        choices = [chooser.choose(place, request.radius_km) for place in chooser.regroup(places)]
        titles += [choice.title for choice in choices]
        proposal.notes += [choice.note for choice in choices if choice.note]
        proposal.sources += dict.fromkeys(source for choice in choices for source in choice.sources)
    proposal.name = name or _default_name(titles, proposal, downloader)
    if places and request.transit:
        _add_catalogued_feeds(proposal, downloader)
    _add_costs(proposal, downloader)
    return proposal


def named_area(sources: Sequence[MapSource]) -> BaseGeometry:
    """The part of a region that was added by name."""
    return shapely.union_all([shapely.from_wkt(source.boundary) for source in sources if source.boundary])


def _is_place(argument: str) -> bool:
    if is_url(argument) or argument.startswith(INSTALLED_PREFIX) or FILE_ENDING.search(argument):
        return False
    return not argument.startswith(("/", ".", "~")) and "\\" not in argument and not os.path.isfile(argument)  # noqa: PTH113 - it bears any length


def _add_data(argument: str, proposal: Proposal, downloader: Downloader) -> str:
    """Add a URL, a file or an installed region. Gives a title for it."""
    if argument.startswith(INSTALLED_PREFIX):
        edition = downloader.storage.edition(argument.removeprefix(INSTALLED_PREFIX))
        proposal.built.append(Built(edition.parent.name, sound_manifest(edition)))
        return edition.parent.name
    if is_url(argument):
        proposal.sources.append(MapSource(kind="url", location=argument, label=file_name(argument)))
        return title_of(argument)
    path = _existing(argument)
    if path.is_dir():
        raise InvalidArgument(f"{argument} is a folder. Give a map file, or a folder of GTFS tables with --gtfs.")
    if archive.is_archive(path):
        proposal.built.append(Built(*archive.inspect(path), path))
        return proposal.built[-1].name
    proposal.sources.append(MapSource(kind="file", location=str(path), label=path.name))
    return title_of(argument)


def _default_name(titles: Sequence[str], proposal: Proposal, downloader: Downloader) -> str:
    name = checked_name(name_from(" ".join(dict.fromkeys(titles))))
    if proposal.built or not (edition := downloader.storage.editions().get(name)):
        return name
    try:
        installed = read_manifest(edition)
    except FailedPrecondition:
        return name
    # Paris in Texas must not silently take the place of Paris in France.
    if not {source.location for source in installed.sources} & {source.location for source in proposal.sources}:
        raise InvalidArgument(
            f"A region named '{name}' is installed, built from {installed.sources[0].label}."
            f" Give `--name {name}` to replace it, or another name to keep both."
        )
    return name


def _named_feeds(locations: Sequence[str], live: Sequence[str]) -> list[Feed]:
    attached: dict[str, list[str]] = {location: [] for location in locations}
    for argument in live:
        names = {f"{name}=": location for location in attached for name in (location, title_of(location))}
        prefix = next((prefix for prefix in names if argument.startswith(prefix)), "")
        if not prefix and len(attached) != 1:
            raise InvalidArgument("Say which --gtfs feed each --gtfs-rt belongs to, as in `--gtfs-rt FEED=SOURCE`.")
        attached[names[prefix] if prefix else locations[0]].append(_location(argument.removeprefix(prefix)))
    titles = [title_of(location) for location in attached]
    return [
        Feed(name=title if titles.count(title) == 1 else f"{title} ({n})", location=_location(given), live=tuple(urls))
        for n, (title, (given, urls)) in enumerate(zip(titles, attached.items(), strict=True), 1)
    ]


def _add_catalogued_feeds(proposal: Proposal, downloader: Downloader) -> None:
    proposal.follows_catalogue = True
    try:
        found = find_feeds(downloader.catalogue, named_area(proposal.sources), downloader.gazetteer)
    except Unavailable as error:
        proposal.notes.append(f"No timetables were looked up: {error} `thataway update {proposal.name}` tries again.")
        return
    proposal.feeds += [feed for feed in found if feed.location not in {own.location for own in proposal.feeds}]
    if not found:
        proposal.notes.append("The Mobility Database lists no active, keyless timetable here. Add one with --gtfs.")


def _add_costs(proposal: Proposal, downloader: Downloader) -> None:
    costs = [downloader.cost_of_map(source, kept_share(source, downloader)) for source in proposal.sources]
    with ThreadPoolExecutor(_SIZE_REQUESTS_AT_ONCE) as pool:
        costs += pool.map(downloader.cost_of_feed, proposal.feeds)
    for built in proposal.built:
        size = built.manifest.size
        costs.append(Estimate(0, size, size))
        if len(proposal.built) > 1 or proposal.sources or built.manifest.is_outdated:
            costs.append(Estimate.of_map(built.manifest.files[EXTRACT].size, 0))
    proposal.estimate = Estimate.total(costs)
    if unknown := costs.count(None):
        proposal.notes.append(f"The size of {unknown} download(s) is not known, and is not counted.")


def kept_share(source: MapSource, downloader: Downloader) -> float:
    whole = source.clipped and next((e for e in downloader.geofabrik.extracts if e.path == source.location), None)
    return population_share(named_area([source]), whole.area, downloader.gazetteer) if whole else 1


def _location(argument: str) -> str:
    return argument if is_url(argument) else str(_existing(argument))


def _existing(argument: str) -> Path:
    path = Path(argument).expanduser().resolve()
    if not path.exists():
        raise InvalidArgument(f"{argument} does not exist.")
    if not (path.is_file() or path.is_dir()) or not os.access(path, os.R_OK):
        raise InvalidArgument(f"{argument} is not a file that can be read.")
    return path
