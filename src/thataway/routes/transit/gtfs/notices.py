"""What can be wrong with a GTFS feed. A fault in a row is a clause, which `CellFault` puts after the row's location."""

from datetime import date

from thataway.core.notices import Notice

# The feed as a whole


class NotAnArchive(Notice):
    problem: str
    for_model = "It is not a readable zip file or folder: {problem}."


class MemberMissing(Notice):
    member: str
    found: tuple[str, ...]
    for_model = "It holds no feed at {member!r}. Its zip files are: {listed}."

    @property
    def listed(self) -> tuple[str, ...]:
        return self.found or ("none",)


class TooManyFeeds(Notice):
    limit: int
    for_model = "It holds more than {limit} feeds. Name the one that you want after a #, as in gtfs.zip#bus/gtfs.zip."


class InMember(Notice):
    member: str
    notice: Notice
    for_model = "In {member}: {notice}"


class NoUsableTrips(Notice):
    warnings: tuple[Notice, ...]
    for_model = "No trip has two stops with times. {warnings}"


class NoTripsInRegion(Notice):
    for_model = "None of its trips has a stop in or near the region."


class StopsSwapped(Notice):
    for_model = (
        "stops.txt: its stops lie in the region only with stop_lat and stop_lon swapped. Exchange the two columns."
    )


class NoCalendar(Notice):
    for_model = "calendar.txt and calendar_dates.txt are both missing or empty."


class NoServiceDays(Notice):
    warnings: tuple[Notice, ...]
    for_model = "calendar.txt and calendar_dates.txt give no trip a day to run on. {warnings}"


class FeedExpired(Notice):
    last_day: date
    for_model = "It expired on {last_day}, so it answers only for earlier dates. Add a newer one."


class FeedNotBegun(Notice):
    first_day: date
    for_model = "It does not begin until {first_day}."


class TooManyTripRules(Notice):
    limit: int
    stops: int
    for_model = (
        "transfers.txt: the rules for single trips name more than {limit} trips at {stops:,} of the stops, and are "
        "not used there."
    )


# One file


class TableMissing(Notice):
    file: str
    hints: tuple[Notice, ...] = ()
    for_model = "{file} is missing. {hints}"


class TableEmpty(Notice):
    file: str
    for_model = "{file} has no rows."


class TableUnreadable(Notice):
    file: str
    problem: str
    for_model = "{file} cannot be read: {problem}."


class TableTwice(Notice):
    names: tuple[str, ...]
    for_model = "It has the same table under several names ({names}). Keep one."


class FileIgnored(Notice):
    name: str
    file: str
    for_model = "{name} is not read. If it is the feed's {file}, save it as CSV under that name."


class TableTooLarge(Notice):
    file: str
    packed: int
    size: int
    max_ratio: int
    max_gib: int
    for_model = (
        "{file} would expand from {packed:,} to {size:,} bytes. The limits are {max_ratio} times and {max_gib} GiB."
    )


class SourceTooLarge(Notice):
    limit: int
    for_model = "Its files together would expand to more than the limit for its size, {limit:,} bytes."


class EncodingGuessed(Notice):
    file: str
    encoding: str
    for_model = "{file} is not UTF-8, and was read as {encoding}. If names look wrong, save it as UTF-8."


# One row


class CellFault(Notice):
    file: str
    line: int
    column: str
    cell: str
    fault: Notice
    others: int = 0
    """How many more rows have the same fault."""
    for_model = "{file} line {line}: {quoted} {fault}. {more}"

    @property
    def quoted(self) -> str:
        return f"{self.column} {self.cell!r}" if self.column else ""

    @property
    def more(self) -> str:
        return f"({self.others:,} more like it.)" if self.others else ""


class ColumnMissing(Notice):
    column: str
    for_model = "there is no column {column}"


class ColumnTwice(Notice):
    column: str
    for_model = "there are two columns {column}"


class QuoteLeftOpen(Notice):
    for_model = "a quotation mark is left open"


class LineTooLong(Notice):
    limit: int
    for_model = "it is longer than {limit:,} characters"


class TooManyCells(Notice):
    cells: int
    headings: int
    for_model = (
        "there are {cells} cells under {headings} headings. A cell with the separator in it needs quotation marks"
    )


class LettersLost(Notice):
    encoding: str
    for_model = (
        "it is not {encoding} like the rest of the file, so some of its letters are lost. Save the file as UTF-8"
    )


class NotATime(Notice):
    max_hours: int
    for_model = "is not a time such as 25:10:00, under {max_hours} hours"


class NotADate(Notice):
    for_model = "is not a date such as 20261231"


class AmbiguousDate(Notice):
    for_model = "may have the day or the month first, and the other dates do not settle it. Write them like 20261231"


class AmbiguousTime(Notice):
    for_model = "has a date, like all the times, so it may or may not be past midnight. Write them like 25:10:00"


class AfterMidnightUnclear(Notice):
    for_model = (
        "starts a trip early on its own day. If it belongs to the night after, write it like 24:30:00, since AM and PM "
        "cannot say that"
    )


class NotATimeZone(Notice):
    for_model = "is not a time zone such as Europe/Paris"


class NotAWholeNumber(Notice):
    lowest: int
    highest: int
    for_model = "is not a whole number from {lowest} to {highest}"


class NotDegrees(Notice):
    limit: int
    for_model = "is not a number from -{limit} to {limit}"


class Repeated(Notice):
    for_model = "is repeated; the first counts"


class ZoneDiffers(Notice):
    zone: str
    for_model = "differs; {zone} counts"


class UnknownId(Notice):
    file: str
    for_model = "is not in {file} (IDs must match in letter case and leading zeros)"


class NoServiceCalendar(Notice):
    for_model = "has no calendar (IDs must match in letter case and leading zeros)"


class UnknownStop(Notice):
    for_model = "is not a stop with a position in stops.txt (IDs must match in letter case and leading zeros)"


class UnusableTrip(Notice):
    for_model = "is not a usable trip"


class SingleStop(Notice):
    for_model = "has only one stop"


class SequenceRepeated(Notice):
    for_model = "is repeated"


class BlankEnd(Notice):
    for_model = "is blank at an end of the trip"


class OutOfOrder(Notice):
    for_model = "is out of order"


class TripLeftOut(Notice):
    cause: Notice
    for_model = "{cause}, so the trip is left out"


class RuleLeftOut(Notice):
    for_model = "is unknown, so the rule is left out"


class OnDemandCall(Notice):
    for_model = "is served on demand here, which is not planned with. Its timed stops are"


class EndsBeforeStart(Notice):
    for_model = "is before start_date, so the row gives no day"


class NothingToRemove(Notice):
    for_model = "has no days from which to remove one (IDs must match in letter case and leading zeros)"


class IdRespelt(Notice):
    for_model = "is spelt differently in calendar.txt, so the two count as different services"


class IdReunited(Notice):
    for_model = "is spelt differently elsewhere in the feed, and was taken for the same service"


class TooManyDepartures(Notice):
    limit: int
    for_model = "takes the feed past the limit of {limit:,} repeated stop times"
