"""What `add` says while it chooses and fetches downloads. None of it quotes a URL that the user gave."""

from pathlib import Path

from thataway.core.notices import Notice
from thataway.regions.store.commands import Command


class NoSuchFile(Notice):
    argument: str
    for_model = "{argument} does not exist."


class NotReadable(Notice):
    argument: str
    for_model = "{argument} is not a file that can be read."


class FolderIsNoMap(Notice):
    argument: str
    for_model = "{argument} is a folder. Give a map file, or a folder of GTFS tables with --gtfs."


class SourceUnreadable(Notice):
    label: str
    cause: str | None
    for_model = "{label} could not be read ({cause})."


class LiveFeedUnassigned(Notice):
    feeds: list[str]
    for_model = "Say which --gtfs feed each --gtfs-rt belongs to, as in --gtfs-rt FEED=SOURCE. The feeds: {feeds}."


class RadiusOutOfRange(Notice):
    max_km: int
    for_model = "--radius is in kilometres, from 1 to {max_km}."


class RadiusWithoutTown(Notice):
    for_model = "--radius applies to the name of a town, and none was given."


class RadiusForExtract(Notice):
    name: str
    path: str
    for_model = "--radius needs a town, and {name!r} is the whole extract {path}."


class NameTaken(Notice):
    name: str
    label: str
    for_model = (
        "A region named '{name}' is installed, built from {label}."
        " Give --name {name} to replace it, or another name to keep both."
    )


class UnknownPlace(Notice):
    name: str
    for_model = "{name!r} is neither a file nor a known place. Name a town, a state or a country."


class MisspeltPlace(Notice):
    name: str
    guess: str
    for_model = "{name!r} is neither a file nor a known place. Did you mean {guess}?"


class CommandLine(Notice):
    """One of a list of commands."""

    arguments: str
    folder_options: str
    for_model = "{program} {arguments}{folder_options}"


class SeveralPlaces(Notice):
    name: str
    commands: list[CommandLine]
    for_model = "{name!r} may mean several places. Choose one:{lines}"

    @property
    def lines(self) -> str:
        return "".join(f"\n  {command}" for command in self.commands)


class NoExtract(Notice):
    place: str
    for_model = "No extract of Geofabrik's covers {place}. Add it from a file instead."


class ExtractWithdrawn(Notice):
    path: str
    for_model = "Geofabrik no longer offers the extract {path}. Add the region again by its name."


class EndsAtExtractEdge(Notice):
    extract: str
    radius_km: float
    neighbours: list[str]
    for_model = "It ends at the edge of {extract}. With --radius {radius_km:g}, it also takes from {neighbours}."


class IndexUnreadable(Notice):
    service: str
    for_model = "{service}'s index of extracts could not be read."


class NoChecksum(Notice):
    path: str
    for_model = "Geofabrik sent no checksum for {path}."


class ChecksumMismatch(Notice):
    service: str
    for_model = (
        "The file from {service} does not match its checksum. It was damaged on the way, or replaced meanwhile."
        " Run the command again."
    )


class DownloadBrokeOff(Notice):
    service: str
    for_model = "{service} broke the download off. Run the command again to resume it."


class DownloadLimitReached(Notice):
    for_model = "The limit on what is downloaded unasked was reached."


class NotAZipFile(Notice):
    service: str
    for_model = "{service} sent something other than a zip file."


class TooLittleSpace(Notice):
    folder: Path
    needed: str
    free: str
    for_model = (
        "This needs about {needed} of disk in {folder}, and {free} is free."
        " Free some space, choose another disk with --home, or add a smaller area."
    )


class SizesUnknown(Notice):
    count: int
    for_model = "The size of {count} download(s) is not known, and is not counted."


class CatalogueUnreadable(Notice):
    for_model = "The Mobility Database's catalogue could not be read."


class NoFeedsLookedUp(Notice):
    cause: Notice
    retry: Command
    for_model = "No timetables were looked up: {cause} {retry} tries again."


class NoOpenFeeds(Notice):
    add: Command
    for_model = "The Mobility Database lists no keyless timetable here. If you have one, add it with {add}."


class MainOperatorMissing(Notice):
    town: str
    add: Command
    for_model = (
        "The main operator of {town} may be missing: the Mobility Database has no keyless timetable made for that"
        " town. Look for a GTFS feed on the operator's site, and add it with {add}."
    )


class MainOperatorNeedsKey(Notice):
    town: str
    feed: str
    add: Command
    for_model = (
        "The main operator of {town} may be missing, because {feed} needs a key."
        " Get one, and add the feed's URL with the key in it: {add}."
    )


class NeedsKey(Notice):
    sign_up: str
    for_model = "it needs a key{source}"

    @property
    def source(self) -> str:
        return f", from {self.sign_up}" if self.sign_up else ""


class Withdrawn(Notice):
    for_model = "it is withdrawn, and the catalogue has no successor"


class InDevelopment(Notice):
    for_model = "its publisher marks it as a test"


class NoAddress(Notice):
    for_model = "the catalogue has no web address for it"


class DuplicateOf(Notice):
    feed: str
    for_model = "{feed} holds the same trips"


class FeedSkipped(Notice):
    feed: str
    reason: Notice
    for_model = "{feed}: {reason}."
