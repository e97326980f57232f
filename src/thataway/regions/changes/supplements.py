"""Adds the optional sources to a map: terrain and Overture's places. A failure keeps what the region had."""

from collections.abc import Sequence

from thataway.core.errors import ThatawayError
from thataway.core.progress import Progress
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.overture.notices import PlacesNotFetched
from thataway.regions.acquire.overture.region_places import kept_places
from thataway.regions.build.inputs import BuiltEdition, MapData
from thataway.regions.changes.report import ChangeReport
from thataway.regions.store.manifest import LISTED_PLACES


def supplemented(
    map_data: MapData,
    editions: Sequence[BuiltEdition],
    merges_overture: bool,
    downloader: Downloader,
    report: ChangeReport,
    progress: Progress,
) -> MapData:
    """`editions` are those whose kept copies may be used."""
    map_data = downloader.with_terrain(map_data, editions, report.warnings, progress)
    return _with_listed_places(map_data, editions, downloader, report, progress) if merges_overture else map_data


def _with_listed_places(
    map_data: MapData,
    editions: Sequence[BuiltEdition],
    downloader: Downloader,
    report: ChangeReport,
    progress: Progress,
) -> MapData:
    """They are downloaded with each new map, and while a map has none."""
    holders = [one for one in editions if one.map.listed_places and one.manifest.is_intact(one.folder, [LISTED_PLACES])]
    kept = [one.folder / LISTED_PLACES for one in holders]
    if map_data.listed_places in kept:
        return map_data
    try:
        fetched = downloader.listed_places(map_data.shape, kept, progress)
    except ThatawayError as error:
        report.warnings.append(PlacesNotFetched(error.notice))
        fetched = None
    return map_data._replace(listed_places=fetched or kept_places(kept, downloader.storage.scratch_path()))
