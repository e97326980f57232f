"""What the readers of traffic data report: faults in a source, and roads that are passable with care."""

from thataway.core.notices import Notice


class AlternatingTraffic(Notice):
    road: str
    for_model = "Traffic takes turns in one lane on {where}. Expect a wait, which the duration leaves out."

    @property
    def where(self) -> str:
        return self.road or "part of this route"


class PossibleClosure(Notice):
    """A closure that comes and goes, is not yet approved, or holds on days that cannot be dated."""

    road: str
    for_model = "{where} may be closed at times: the road authority's report does not say exactly when."

    @property
    def where(self) -> str:
        return self.road or "A road on this route"


class SwappedCoordinates(Notice):
    for_model = (
        "A traffic source seems to have latitude and longitude swapped, so those entries are not used. In GeoJSON, "
        "longitude comes first."
    )


class BadEntry(Notice):
    number: int
    cause: Notice
    for_model = "Entry {number}: {cause}"


class BadValue(Notice):
    name: str
    problem: str
    for_model = "{name}: {problem}."


class AmbiguousDay(Notice):
    text: str
    for_model = "{text!r} may have the day or the month first. Write it like 2030-06-01."


class MissingValue(Notice):
    name: str
    for_model = "{name} is missing or unknown."


class BadStructure(Notice):
    for_model = "It is not laid out as its format prescribes."


class OffTheEarth(Notice):
    for_model = "A position is not a longitude and a latitude in degrees."


class NotALine(Notice):
    for_model = "Its geometry is not a line."


class NoEffect(Notice):
    for_model = "It needs speed_kmh or closed."


class NoCoordinates(Notice):
    for_model = "The closure has no coordinates. ALERT-C and OpenLR locations are not read."


class UnreadPages(Notice):
    for_model = "The feed has further pages that were not read."


class MalformedXml(Notice):
    problem: str
    for_model = "It is not plain, well-formed XML ({problem})."


class NotDatex(Notice):
    for_model = "It is XML, but not a DATEX II publication. Open511 must be asked for as JSON."


class MalformedJson(Notice):
    problem: str
    for_model = "It is neither XML nor valid JSON ({problem})."


class UnknownJson(Notice):
    for_model = "It is JSON, but not a GeoJSON FeatureCollection, a WZDx feed or an Open511 list of events."


class ProjectedCoordinates(Notice):
    for_model = "Its coordinates must be longitude and latitude. Export it in EPSG:4326."


class NoFlowResults(Notice):
    for_model = "HERE's traffic service sent an answer without results."
