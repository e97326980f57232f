"""A region's manifest. Every release must read every older one, so fields are only ever added.

Fields that say where a source or feed is fetched from may hold keys. They are stored apart: see `origins`.
"""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

import shapely
from pydantic import AfterValidator, AwareDatetime, Field, ValidationError
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import FailedPrecondition
from thataway.core.text import clean
from thataway.regions.store import notices
from thataway.regions.store.files import Checksum, FrozenModel, is_damage
from thataway.regions.store.formats import FORMATS

MANIFEST = "manifest.json"
MANIFEST_FORMAT = 1

SOURCE = "source"
EXTRACT = f"{SOURCE}/extract.osm.pbf"
TERRAIN = f"{SOURCE}/terrain.zip"
FEEDS = f"{SOURCE}/feeds"
LISTED_PLACES = f"{SOURCE}/overture-places.parquet"
PLACES, STREETS, BASE_MAP, TIMETABLES = "places", "streets", "sketch", "timetables"


class Damaged(FailedPrecondition):
    """Stored bytes are missing, or differ from those that were written."""


def _polygons(text: str) -> str:
    shape = shapely.from_wkt(text, on_invalid="ignore") if text.startswith(("POLYGON", "MULTIPOLYGON")) else None
    if shape is None or shape.is_empty:
        raise ValueError("it is not an area")
    return text


Polygons = Annotated[str, AfterValidator(_polygons)]
"""Well-known text, with x as longitude."""
InnerPath = Annotated[str, Field(pattern=r"^([\w+@=-][\w.+@=-]*/)+\.?[\w+@=-][\w.+@=-]*$")]
"""A path within one of the region's subfolders. It cannot lead out of it on any system."""
CleanText = Annotated[str, AfterValidator(clean)]


class MapSource(FrozenModel):
    kind: Literal["file", "url", "geofabrik"]
    location: str
    """A path, a URL, or the path of a Geofabrik extract. Empty for a file or URL of an imported region."""
    label: CleanText
    boundary: Polygons | None = None
    clipped: bool = False
    """Only what lies within the boundary is kept."""
    version: str = ""
    """The MD5 sum of the file."""
    data_date: date | None = None

    def public(self) -> Self:
        return self if self.kind == "geofabrik" else self.model_copy(update={"location": ""})


def named_area(sources: Sequence[MapSource]) -> BaseGeometry:
    """The part of a region that was added by name."""
    return shapely.union_all([shapely.from_wkt(source.boundary) for source in sources if source.boundary])


class Feed(FrozenModel):
    """A GTFS feed: where it comes from, and what its last build found."""

    name: CleanText
    location: str
    """A path or a URL, perhaps with `#member`. Empty in an imported region."""
    member: CleanText = ""
    """The feed's path inside the kept zip file, if that holds several."""
    mirror: str | None = None
    """A URL to try when the first fails."""
    live: tuple[str, ...] = ()
    """The URLs or paths of its GTFS-Realtime feeds."""
    has_own_live: bool = False
    """The user attached those to a feed that may be the catalogue's."""
    catalogued: bool = False
    """It was found in the Mobility Database, not named by the user."""
    version: str = ""
    """The MD5 sum of the zip file."""
    kept_as: InnerPath | None = None
    agencies: tuple[CleanText, ...] = ()
    first_day: date | None = None
    last_day: date | None = None
    warnings: tuple[CleanText, ...] = ()
    error: CleanText | None = None
    """Why it was left out."""

    @property
    def catalogue_id(self) -> str | None:
        """The name of a catalogued feed ends with this, in brackets."""
        return self.name.rpartition("(")[2].removesuffix(")") if self.catalogued else None

    @property
    def content(self) -> tuple[str, str]:
        """The same for two downloads with the same tables."""
        return self.version, self.member

    def unbuilt(self) -> "Feed":
        """Without what a download or a build has found out."""
        return Feed(**self.model_dump(include={"name", "location", "mirror", "live", "has_own_live", "catalogued"}))

    def public(self) -> Self:
        return self.model_copy(update={"location": "", "mirror": None, "live": ()})


class Manifest(FrozenModel):
    format: int = MANIFEST_FORMAT
    part_formats: dict[str, int] = Field(default_factory=dict)
    release: CleanText
    built_at: AwareDatetime
    coverage: Polygons
    sources: tuple[MapSource, ...] = Field(min_length=1)
    feeds: tuple[Feed, ...] = ()
    follows_catalogue: bool = False
    """An update looks for timetables in the Mobility Database again."""
    merges_overture: bool = True
    """Unless the user declined it."""
    files: dict[InnerPath, Checksum]

    @classmethod
    def parse(cls, content: bytes) -> Self:
        try:
            manifest = cls.model_validate_json(content)
        except ValidationError:
            raise Damaged(notices.StoredFileUnreadable(MANIFEST)) from None
        if manifest.format > MANIFEST_FORMAT:
            raise FailedPrecondition(notices.NeedsNewerRelease(manifest.release))
        if EXTRACT not in manifest.files or any(f.kept_as not in (None, *manifest.files) for f in manifest.feeds):
            raise Damaged(notices.SourcesNotListed())
        return manifest

    def public(self) -> Self:
        """Without the URLs and local paths."""
        sources, feeds = (tuple(entry.public() for entry in entries) for entries in (self.sources, self.feeds))
        return self.model_copy(update={"sources": sources, "feeds": feeds})

    def to_json(self) -> bytes:
        """It never holds a URL or a local path."""
        return self.public().model_dump_json(indent=1).encode()

    @cached_property
    def shape(self) -> BaseGeometry:
        return shapely.from_wkt(self.coverage)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    @property
    def data_date(self) -> date | None:
        """The date of the oldest source."""
        return min((source.data_date for source in self.sources if source.data_date), default=None)

    @property
    def kept_feeds(self) -> list[Feed]:
        """Those that were given to the timetable compiler, in its order."""
        return [feed for feed in self.feeds if feed.kept_as]

    @property
    def has_timetables(self) -> bool:
        return any(not feed.error for feed in self.feeds)

    @property
    def is_outdated(self) -> bool:
        return self.part_formats != FORMATS

    def files_in(self, part: str) -> list[str]:
        return [name for name in self.files if name.startswith(f"{part}/")]

    def check(self, folder: Path, names: list[str] | None = None, *, contents: bool = False) -> None:
        """Raises Damaged if a file is missing or has another size or, with `contents`, other bytes."""
        for name in self.files if names is None else names:
            path, expected = folder / name, self.files[name]
            try:
                if path.stat().st_size != expected.size or (contents and Checksum.of(path) != expected):
                    raise Damaged(notices.FileChanged(name))
            except OSError as error:
                if not is_damage(error):
                    raise
                raise Damaged(
                    notices.StoredFileUnreadable(name) if path.exists() else notices.FileMissing(name)
                ) from None

    def is_intact(self, folder: Path, names: list[str] | None = None) -> bool:
        try:
            self.check(folder, names, contents=True)
        except Damaged:
            return False
        return True
