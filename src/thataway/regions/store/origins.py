"""Where a region's sources and feeds are fetched from.

A URL may hold a key in any of its parts, and a local path means nothing on another machine. So both are kept beside
the manifest, in a file that only its owner can read and that is never exported.
"""

from pathlib import Path
from typing import Self

from pydantic import ValidationError

from thataway.core.urls import is_url
from thataway.regions.store.files import FrozenModel, is_damage, write_durably
from thataway.regions.store.manifest import TIMETABLES, Feed, Manifest, MapSource
from thataway.regions.store.names import feed_name, map_label, numbered

ORIGINS = "origins.json"


class _FeedOrigin(FrozenModel):
    location: str
    mirror: str | None
    live: tuple[str, ...]


class Origins(FrozenModel):
    """In the order of the manifest's sources and feeds."""

    sources: tuple[str, ...]
    feeds: tuple[_FeedOrigin, ...]

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        feeds = (_FeedOrigin(location=feed.location, mirror=feed.mirror, live=feed.live) for feed in manifest.feeds)
        return cls(sources=tuple(source.location for source in manifest.sources), feeds=tuple(feeds))

    @classmethod
    def read(cls, edition: Path) -> Self | None:
        """None if the file is missing or damaged. The region then serves as an imported one does."""
        try:
            return cls.model_validate_json((edition / ORIGINS).read_bytes())
        except ValidationError:
            return None
        except OSError as error:
            if is_damage(error):
                return None
            raise

    def write(self, edition: Path) -> None:
        regions_folder = edition.parents[1]
        write_durably(edition / ORIGINS, self.model_dump_json(indent=1).encode(), private_to_owner_of=regions_folder)

    def applied_to(self, manifest: Manifest) -> Manifest:
        if (len(self.sources), len(self.feeds)) != (len(manifest.sources), len(manifest.feeds)):
            return manifest
        sources = (s.model_copy(update={"location": at}) for s, at in zip(manifest.sources, self.sources, strict=True))
        feeds = (feed.model_copy(update=dict(at)) for feed, at in zip(manifest.feeds, self.feeds, strict=True))
        return manifest.model_copy(update={"sources": tuple(sources), "feeds": tuple(feeds)})


def holds_origins(stored: Manifest) -> bool:
    """Whether a manifest, as it is on disk, has the origins inside it, as release 0.1.0 wrote them."""
    return stored != stored.public()


def without_copies_of_origins(stored: Manifest) -> Manifest:
    """Release 0.1.0 also put parts of URLs into names and errors, and live URLs into the compiled timetables.

    The timetables are left out, which makes the region outdated, so they are compiled again from the kept feeds.
    """
    if not holds_origins(stored):
        return stored
    names = numbered(
        [feed_name(f.location) if is_url(f.location) and not f.catalogued else f.name for f in stored.feeds]
    )
    dropped = TIMETABLES if stored.feeds else None
    return stored.model_copy(
        update={
            "sources": tuple(map(_relabelled, stored.sources)),
            "feeds": tuple(map(_renamed, stored.feeds, names)),
            "files": {name: file for name, file in stored.files.items() if name.partition("/")[0] != dropped},
            "part_formats": {part: number for part, number in stored.part_formats.items() if part != dropped},
        }
    )


def _relabelled(source: MapSource) -> MapSource:
    is_from_url = source.kind == "url" and is_url(source.location)
    return source.model_copy(update={"label": map_label(source.location)}) if is_from_url else source


def _renamed(feed: Feed, name: str) -> Feed:
    error = feed.error and feed.error.replace(feed.location or name, name).replace(feed.name, name)
    return feed.model_copy(update={"name": name, "error": error})
