"""What is said about journeys by public transport and their departures, whichever engine found them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime

from thataway.core.notices import Notice
from thataway.routes.trip import Route, Trip

LONG_WAIT_S = 3600
HIDDEN_WAIT_S = 15 * 60
"""An answer without steps has no times, so a reader adds its duration to the time asked for. This bounds the error."""
MAX_FEEDS_NAMED = 4
MAX_LINES_NAMED = 100

# Lines


class LineNotice(Notice):
    lines: tuple[str, ...]
    for_model = "{named}"

    @property
    def named(self) -> str:
        return f"{'lines' if len(self.lines) > 1 else 'line'} {', '.join(self.lines)}"


class TimesEstimated(LineNotice):
    for_model = "The times of {named} are estimates: the timetable gives only an interval."


class NoLiveTimes(LineNotice):
    for_model = "There is no live data for {named}, so the times are the timetable's."


class MustBeBooked(LineNotice):
    for_model = "A ride on {named} must be booked with the agency beforehand."


class WheelchairAccessUnknown(LineNotice):
    for_model = "The timetable does not say whether {named} and the stops used take wheelchairs."


class CalendarLooped(LineNotice):
    for_model = "The timetable of {named} has run out; the server repeats its last weeks, so the times may be wrong."


class AgencyWarning(Notice):
    agency: str
    text: str
    for_model = "{agency} warns: {text}"


def line_notices(lines_by_kind: Mapping[type[LineNotice], Iterable[str]]) -> list[Notice]:
    """One notice of each kind that has any lines."""
    distinct = {kind: tuple(dict.fromkeys(lines)) for kind, lines in lines_by_kind.items()}
    return [kind(lines) for kind, lines in distinct.items() if lines]


# Journeys


class FerriesNotAvoided(Notice):
    for_model = "avoidFerries does not apply to TRANSIT, so a route may take a ferry. Its directions name each vehicle."
    for_person = "Ferries cannot be avoided by public transport, so a route may take one."


class WalkIsBest(Notice):
    for_model = "The best route is a walk: the timetables, which may lack some services, hold nothing better then."


class LongWait(Notice):
    time: datetime
    minutes: int
    arrive_by: bool
    for_model = (
        "The best journey {verb} at {time:%H:%M %Z on %Y-%m-%d}, {wait} the time asked for. Its duration leaves that "
        "wait out."
    )

    @property
    def verb(self) -> str:
        return "arrives" if self.arrive_by else "sets out"

    @property
    def wait(self) -> str:
        hours, minutes = divmod(self.minutes, 60)
        return f"{f'{hours} h ' if hours else ''}{minutes} min {'before' if self.arrive_by else 'after'}"


class RouteTimes(Notice):
    spans: tuple[tuple[datetime, datetime], ...]
    for_model = "The routes run at different times, so durations alone do not rank them. Local times: {listed}."

    @property
    def listed(self) -> str:
        return "; ".join(f"{departure:%a %H:%M} to {arrival:%H:%M}" for departure, arrival in self.spans)


class KerbsUnknown(Notice):
    for_model = "Kerbs and slopes are not known, so a way to or from a stop may not suit a wheelchair."


class TransferEstimated(Notice):
    stop: str
    for_model = "The change at {stop} lies beyond the map's streets, so its walk is an estimate."


class FarFromStreets(Notice):
    place: str
    gap_m: float
    for_model = (
        "{place} is {gap_m:,.0f} m from the nearest street or path. The duration allows for a straight walk there, "
        "which is not in the distance."
    )


class NoStopInWalk(Notice):
    places: tuple[str, ...]
    limit_m: int
    for_model = "No installed timetable has a stop within a walk of {limit_m:,} m of {either}."

    @property
    def either(self) -> str:
        return " or ".join(self.places)


class AddTimetable(Notice):
    cause: Notice
    for_model = "{cause} Try another travel mode, or add its timetable with `{program} add … --gtfs FEED{home}`."
    for_person = "{cause} Try another way to travel, or add its timetable with: {program} add … --gtfs FEED{home}"


def ferry_notices(trip: Trip) -> list[Notice]:
    """Journeys are not searched by the kind of vehicle."""
    return [FerriesNotAvoided()] if trip.modifiers.avoid_ferries else []


def timing_notices(trip: Trip, routes: Sequence[Route], *, rides: bool) -> list[Notice]:
    """What durations alone would hide. `rides` is false if the best route is a walk."""
    notices: list[Notice] = [] if rides else [WalkIsBest()]
    end = routes[0].arrival if trip.arrive_by else routes[0].departure
    wait_s = abs(end.timestamp() - trip.time.timestamp())
    if wait_s >= (LONG_WAIT_S if trip.with_steps else HIDDEN_WAIT_S):
        notices.append(LongWait(end, round(wait_s / 60), trip.arrive_by))
    if len(routes) > 1 and not trip.with_steps:
        notices.append(RouteTimes(tuple((route.departure, route.arrival) for route in routes)))
    return notices


# The dates that timetables cover


class FeedDates(Notice):
    """A clause, from each feed's agencies and its first and last day."""

    feeds: tuple[tuple[tuple[str, ...], date, date], ...]
    for_model = "{listed}"

    @property
    def listed(self) -> str:
        spans = [
            f"the timetable of {agencies[0]}{' and others' if agencies[1:] else ''} covers {first} to {last}"
            for agencies, first, last in self.feeds[:MAX_FEEDS_NAMED]
        ]
        return "; ".join(spans + [f"and {len(self.feeds) - len(spans)} more"] * (len(self.feeds) > len(spans)))


class DateNotCovered(Notice):
    day: date
    dates: FeedDates
    for_model = (
        "There is no timetable here for {day}: {dates}. That does not mean that there is no service. Get newer "
        "timetables with `{program} update{home}`, or ask for a date that is covered (for one far from today, "
        "start Thataway "
        "with --now)."
    )
    for_person = (
        "There is no timetable here for {day}: {dates}. Services may run all the same. Pick a date that is covered, or "
        "get newer timetables with: {program} update{home}"
    )


class SomeFeedsLapsed(Notice):
    day: date
    dates: FeedDates
    for_model = "Some services near here have no timetable for {day}: {dates}."


class NoJourney(Notice):
    hours: int
    arrive_by: bool
    wheelchair: bool
    dates: FeedDates
    for_model = "The installed timetables hold no journey {whose} in the {hours} hours {side} that time: {dates}."

    @property
    def whose(self) -> str:
        return "for a wheelchair" if self.wheelchair else ""

    @property
    def side(self) -> str:
        return "before" if self.arrive_by else "after"


# Departures


class NoDepartures(Notice):
    hours: int
    for_model = "The timetables hold no departure here in the next {hours} hours."


class OnlyCentralStops(Notice):
    place: str
    for_model = "These are only the stops at the centre of {place}. Name a stop to get another's departures."


class NearestStopsUsed(Notice):
    place: str
    for_model = "No installed timetable has a stop at {place}; these are from the nearest."


class NoStopNear(Notice):
    place: str
    limit_m: int
    for_model = "No installed timetable has a stop within {limit_m:,} m of {place}."


class NoSuchLine(Notice):
    line: str
    place: str
    known: tuple[str, ...]
    for_model = (
        "The installed timetables have no line {line!r} at {place}, though they may not hold every service. Their "
        "lines there are: {listed}."
    )

    @property
    def listed(self) -> str:
        more = f" and {len(self.known) - MAX_LINES_NAMED} more" if len(self.known) > MAX_LINES_NAMED else ""
        return (", ".join(self.known[:MAX_LINES_NAMED]) or "none") + more


# Stored and live data


class TimetablesTooNew(Notice):
    for_model = "A newer release built these timetables. Upgrade Thataway."


class TimetablesDamaged(Notice):
    for_model = "A region's timetables are damaged. Add the region again."


class NotRealtime(Notice):
    for_model = "It is not GTFS-Realtime."


class NotFullDataset(Notice):
    for_model = "It is not a full GTFS-Realtime data set."


# MOTIS


class NotAMotisPlan(Notice):
    server: str
    for_model = "{server} sent an answer that is not a MOTIS plan."


class MotisNoJourney(Notice):
    server: str
    for_model = "{server} found no journey. It may lack a timetable for part of the way."


class MotisDateNotCovered(Notice):
    server: str
    first_day: date
    last_day: date
    for_model = (
        "{server} has no timetable for that date: it covers {first_day} to {last_day}. Ask for a date that is covered."
    )


class MotisNoStops(Notice):
    server: str
    place: str
    for_model = (
        "{server} has no timetable with a stop near {place}. That does not mean that there is no public transport. Try "
        "another travel mode, or add the area with `{program} add … --gtfs FEED{home}`."
    )
    for_person = (
        "{server} has no timetable with a stop near {place}. Try another way to travel, or add the area with: "
        "{program} add … --gtfs FEED{home}"
    )
