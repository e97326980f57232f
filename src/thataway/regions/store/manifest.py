"""What a region says of itself. Every release must read every older manifest, so fields are only ever added."""

import os
import zlib
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import shapely
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, ValidationError
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import FailedPrecondition
from thataway.regions.store.formats import FORMATS

MANIFEST = "manifest.json"
MANIFEST_FORMAT = 1

EXTRACT = "source/extract.osm.pbf"
FEEDS = "source/feeds"
PLACES, STREETS, BASE_MAP, TIMETABLES = "places", "streets", "sketch", "timetables"

_CHUNK_BYTES = 2**20


def _polygons(text: str) -> str:
    shape = shapely.from_wkt(text, on_invalid="ignore") if text.startswith(("POLYGON", "MULTIPOLYGON")) else None
    if shape is None or shape.is_empty:
        raise ValueError("it is not an area")
    return text


Polygons = Annotated[str, AfterValidator(_polygons)]
"""Well-known text, with x as longitude."""
InnerPath = Annotated[str, Field(pattern=r"^([\w+@=-][\w.+@=-]*/)*\.?[\w+@=-][\w.+@=-]*$")]
"""A path that cannot lead out of the region's folder on any system."""


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)


class MapSource(FrozenModel):
    """Where map data comes from."""

    kind: Literal["file", "url", "geofabrik"]
    location: str
    """A path, a URL, or a path on Geofabrik's server."""
    label: str
    boundary: Polygons | None = None
    clipped: bool = False
    """Only what lies within the boundary is kept."""
    version: str = ""
    """Differs once the source has changed."""
    data_date: date | None = None


class Feed(FrozenModel):
    """Where a GTFS timetable comes from, and what became of it."""

    name: str
    location: str
    """A path or a URL."""
    mirror: str | None = None
    """A URL to try when the first fails."""
    live: tuple[str, ...] = ()
    catalogued: bool = False
    """It was found in the Mobility Database, not named by the user."""
    version: str = ""
    kept_as: InnerPath | None = None
    agencies: tuple[str, ...] = ()
    first_day: date | None = None
    last_day: date | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None

    def as_wanted(self) -> "Feed":
        """Without what a build has found out."""
        return Feed(**self.model_dump(include={"name", "location", "mirror", "live", "catalogued"}))


class Checksum(FrozenModel):
    size: int = Field(ge=0)
    crc32: int

    @classmethod
    def of(cls, path: Path) -> "Checksum":
        size = crc32 = 0
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                size, crc32 = size + len(chunk), zlib.crc32(chunk, crc32)
        return cls(size=size, crc32=crc32)


class Manifest(FrozenModel):
    format: int = MANIFEST_FORMAT
    part_formats: dict[str, int] = {}
    release: str
    built_at: AwareDatetime
    coverage: Polygons
    sources: tuple[MapSource, ...] = Field(min_length=1)
    feeds: tuple[Feed, ...] = ()
    follows_catalogue: bool = False
    """An update looks for timetables in the Mobility Database again."""
    files: dict[InnerPath, Checksum]

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        try:
            manifest = cls.model_validate_json(content)
        except ValidationError:
            raise FailedPrecondition(f"its {MANIFEST} cannot be read") from None
        if manifest.format > MANIFEST_FORMAT:
            raise FailedPrecondition(f"it needs Thataway {manifest.release} or newer")
        if EXTRACT not in manifest.files or any(f.kept_as not in (None, *manifest.files) for f in manifest.feeds):
            raise FailedPrecondition(f"its {MANIFEST} does not list its sources")
        return manifest

    def write(self, folder: Path) -> None:
        write_durably(folder / MANIFEST, self.model_dump_json(indent=1).encode())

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
    def has_timetables(self) -> bool:
        return any(not feed.error for feed in self.feeds)

    @property
    def is_outdated(self) -> bool:
        return self.part_formats != FORMATS

    def check(self, folder: Path, *, under: str = "", contents: bool = False) -> None:
        """Raises if a file is missing or has another size or, with `contents`, other bytes."""
        for name, expected in self.files.items():
            path = folder / name
            if not name.startswith(under):
                continue
            if not path.is_file():
                raise FailedPrecondition(f"its file {name} is missing")
            if path.stat().st_size != expected.size or (contents and Checksum.of(path) != expected):
                raise FailedPrecondition(f"its file {name} has changed")


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
