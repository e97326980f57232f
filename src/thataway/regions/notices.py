"""Why a call gets no answer from the installed regions."""

from thataway.core.notices import Notice
from thataway.regions.store.commands import Command


class UnexpectedFailure(Notice):
    """Only the kind of exception is told, since its message may quote a request."""

    kind: str
    for_model = "The cause was {kind}."


class SystemFailure(Notice):
    cause: str
    for_model = "The system reported: {cause}."


class RegionNotOpened(Notice):
    region: str
    part: str
    cause: Notice
    for_model = "The {part} of the region '{region}' could not be opened. {cause} The next call tries again."


class RegionsFolderUnreadable(Notice):
    cause: Notice
    for_model = "The regions folder could not be read. {cause} The next call tries again."


class NothingInstalled(Notice):
    add: Command
    for_model = "No region is installed, so a sample of central Helsinki is served. Add one with {add}."


class SampleNotBuilt(Notice):
    cause: Notice
    for_model = "The sample region could not be built. {cause}"


class SampleBeingBuilt(Notice):
    for_model = "The sample region is being built. Try again in a few seconds."


class RegionBeingOpened(Notice):
    region: str
    for_model = "The region '{region}' is being opened. Try again in a few seconds."


class RegionOutdated(Notice):
    region: str
    duration: str
    update: Command
    for_model = (
        "The region '{region}' was built by another release of Thataway, and must be rebuilt before it answers."
        " That takes {duration}, and works without a download: run {update}."
    )


class RegionInOldFormat(Notice):
    update: Command
    for_model = "Another release built it, so it answers only from a rebuilt copy. {update} rebuilds it for good."


class RegionBeingConverted(Notice):
    region: str
    stage: str
    update: Command
    for_model = (
        "The region '{region}' was built by another release of Thataway, and it is being rebuilt ({stage})."
        " Try again when it is ready. {update} rebuilds it for good."
    )


class RegionNotConverted(Notice):
    region: str
    cause: Notice
    update: Command
    for_model = (
        "The region '{region}' was built by another release of Thataway, and it could not be rebuilt. {cause}"
        " {update} rebuilds it for good."
    )


class RegionBeingAdded(Notice):
    region: str
    stages: str
    for_model = "The region '{region}' is still being added ({stages}). Try again when it is ready."


class RegionNotAdded(Notice):
    region: str
    cause: Notice
    for_model = "The region '{region}' could not be added. {cause}"


class UnavailableForNow(Notice):
    places: str
    causes: list[Notice]
    for_model = "{places} cannot be answered for now. {causes}"


class OtherServers(Notice):
    online_flags: str
    for_model = (
        "Or answer from other servers: start Thataway {online_flags} (public servers, for personal use),"
        " or set --photon-url, --valhalla-url and --motis-url."
    )


class InSeparateRegions(Notice):
    regions: list[str]
    hints: list[Notice]
    join: Command
    other_servers: OtherServers
    for_model = (
        "These places lie in separate regions ({regions}), and a route cannot cross between them. {hints}"
        " Join them with {join}. {other_servers}"
    )


class OnlyTheSample(Notice):
    for_model = "the sample region (central Helsinki), and no other is installed"


class InstalledRegions(Notice):
    names: str
    for_model = "the installed regions ({names})"


class NoUsableRegion(Notice):
    for_model = "any usable region"


class OutsideRegions(Notice):
    places: str
    count: int
    installed: Notice
    hints: list[Notice]
    add: Command
    other_servers: OtherServers
    for_model = "{places} {verb} not covered by {installed}. {hints} Add map data with {add}. {other_servers}"

    @property
    def verb(self) -> str:
        return "are" if self.count > 1 else "is"


class CoordinatesMaybeSwapped(Notice):
    for_model = "Latitude and longitude may be swapped: the other way round, the position is covered."


class PlacesFarApart(Notice):
    one: str
    other: str
    km: float
    for_model = '"{one}" and "{other}" are {km:,.0f} km apart: check that they are the places meant.'
