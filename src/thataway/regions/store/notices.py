"""What can be wrong with a stored region or an archive. A cause is a clause, which another notice completes."""

from pathlib import Path

from thataway.core.notices import Notice
from thataway.regions.store.commands import Command


class FileMissing(Notice):
    file: str
    for_model = "its file {file} is missing"


class FileChanged(Notice):
    file: str
    for_model = "its file {file} has changed"


class StoredFileUnreadable(Notice):
    file: str
    for_model = "its file {file} cannot be read"


class SourcesNotListed(Notice):
    for_model = "its manifest does not list its sources"


class NeedsNewerRelease(Notice):
    release: str
    for_model = "it needs Thataway {release} or newer"


class UnknownCompression(Notice):
    for_model = "it is packed with an unknown method"


class ExpandsTooMuch(Notice):
    for_model = "it would unpack to far more than a region does"


class RegionDamaged(Notice):
    region: str
    cause: Notice
    repair: Command
    for_model = "The region '{region}' is damaged: {cause}. Repair it with {repair}, or add it again."


class RegionUnusable(Notice):
    region: str
    cause: Notice
    for_model = "The region '{region}' cannot be used: {cause}."


class OriginsForbidden(Notice):
    region: str
    for_model = (
        "The addresses of the sources and live feeds of the region '{region}' can be read only by the user who added"
        " it. Run Thataway as that user."
    )


class NoSuchRegion(Notice):
    name: str
    installed: list[str]
    for_model = "No region is named {name!r}. Installed: {installed}."


class RemovedMeanwhile(Notice):
    region: str
    for_model = "The region '{region}' was removed while it was being built, and stays removed."


class RegionsUnchanged(Notice):
    cause: Notice
    for_model = "{cause} Installed regions are unchanged."


class RegionsNotWritable(Notice):
    folder: Path
    cause: str
    for_model = "Regions in {folder} could not be changed: {cause}."


class BadRegionName(Notice):
    name: str
    max_length: int
    for_model = "{name!r} cannot name a region. Give --name up to {max_length} ASCII letters, digits, - and _."


class BadUrl(Notice):
    """It does not quote the URL, which may hold a key."""

    for_model = "One of the addresses is not a valid URL."


class NotAnExportedRegion(Notice):
    file: str
    for_model = "{file} is a zip file, but not an exported region. Give a GTFS timetable with --gtfs."


class ArchiveRefused(Notice):
    file: str
    cause: Notice
    for_model = "The archive {file} cannot be used: {cause}."


class ArchiveDamaged(Notice):
    file: str
    for_model = "The archive {file} is cut short or damaged. Copy or export it again."


class ExportWouldOverwrite(Notice):
    target: Path
    for_model = "{target} exists, and is not an archive of this region. Name another file, or give --force."


class ExportFailed(Notice):
    target: Path
    cause: str | None
    for_model = "{target} could not be written: {cause}."


class ExportDiskFull(Notice):
    target: Path
    for_model = "{target} could not be written, because its disk is full."
