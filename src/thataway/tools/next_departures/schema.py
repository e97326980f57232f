"""The request and response of next_departures."""

from pydantic import AwareDatetime, Field

from thataway.tools.common.wire import (
    Attribution,
    Input,
    LanguageCode,
    Location,
    Message,
    Response,
    Text,
)

MAX_DEPARTURES = 30


class NextDeparturesRequest(Input):
    location: Location = Field(description="A stop or station by name, with its town, or any place near stops.")
    departure_time: AwareDatetime | None = Field(None, description="RFC 3339, with an offset. By default, now.")
    line: Text | None = Field(None, description="Only this line, named as on its vehicles: 5, M1.")
    max_results: int = Field(10, ge=1, le=MAX_DEPARTURES)
    language_code: LanguageCode | None = Field(None, description="BCP 47, for place names and alerts.")


class DepartureView(Message):
    departure_time: str = Field(description="RFC 3339, in the stop's own time, with any delay included.")
    line: str
    vehicle: str
    headsign: str
    stop: str
    platform: str = ""
    distance_meters: int = Field(description="From the location to the stop, in a straight line.")
    delay: str | None = Field(None, description="Absent where there is no live data. Negative is early.")
    cancelled: bool = False
    headway: str | None = Field(None, description="The line runs at this interval, so the time is an estimate.")


class NextDeparturesResponse(Response):
    returned_location: str = Field(description="What the location was taken to be.")
    departures: list[DepartureView] = Field([], description="Soonest first.")
    alerts: list[str] = Field([], description="The agencies' messages about these lines and stops.")
    attribution: Attribution
