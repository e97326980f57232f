"""The files that a region is built from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.regions.store.manifest import EXTRACT, LISTED_PLACES, TERRAIN, Feed, Manifest, MapSource


class MapData(NamedTuple):
    """A local map file and its sources: one, or all those that were assembled into it."""

    path: Path
    sources: tuple[MapSource, ...]
    coverage: str | None = None
    """Set once the file is an assembled extract."""
    terrain: Path | None = None
    """The heights under it."""
    listed_places: Path | None = None
    """Overture's places in its coverage."""

    @property
    def shape(self) -> BaseGeometry:
        assert self.coverage
        return shapely.from_wkt(self.coverage)


class FeedData(NamedTuple):
    feed: Feed
    path: Path | None
    """A zip file, or None if the feed is left out."""


class BuiltEdition(NamedTuple):
    """A region's files on disk: an installed edition, or an unpacked archive."""

    folder: Path
    manifest: Manifest

    @property
    def map(self) -> MapData:
        terrain, listed = (
            self.folder / name if name in self.manifest.files else None for name in (TERRAIN, LISTED_PLACES)
        )
        return MapData(self.folder / EXTRACT, self.manifest.sources, self.manifest.coverage, terrain, listed)

    @property
    def feeds(self) -> list[FeedData]:
        return [FeedData(feed, self.folder / feed.kept_as if feed.kept_as else None) for feed in self.manifest.feeds]

    def intact_feeds(self) -> list[FeedData]:
        """A feed whose kept copy is damaged comes without it."""
        return [
            FeedData(data.feed.unbuilt().model_copy(update={"error": "Its kept copy was damaged."}), None)
            if data.feed.kept_as and not self.manifest.is_intact(self.folder, [data.feed.kept_as])
            else data
            for data in self.feeds
        ]


class BuildInputs(NamedTuple):
    maps: Sequence[MapData]
    feeds: Sequence[FeedData] = ()
    follows_catalogue: bool = False
    base: BuiltEdition | None = None
    """Its parts are taken over where they are intact, in the current format, and built from the same files."""
    merges_overture: bool = True
