"""What a RAPTOR search reads, and the memory that it works in."""

from typing import NamedTuple

from thataway.routes.arrays import Array, record

NEVER = 2**30
DAY_BITS = 22
"""The key of a live run is `run << DAY_BITS | day`."""

ACCESS_WALK = record(stop="i4", seconds="i4", metres="i4")
"""The walk between an end of the journey and a stop."""
LABEL = record(time="i4", stop="i4", run="i4", day="i4", entered="i4", left="i4", parent="i4", walked="i4")
"""A ride between two positions, after the ride `parent`. Where the traveller stays aboard, `stop` is NONE."""
LIVE_RUN = record(key="i8", first_slot="i8")
"""A run on a day, which has slots and times of its own. If it is cancelled, `first_slot` is NONE."""
ADDED_RUN = record(first_slot="i8", slots="i4", feed="i4", day="i4", bars_wheelchairs="?")
"""A run that is in no pattern. Labels number them on from the last run of the timetable."""
COUNTERS = record(round="i4", first_label="i4", labels="i4", bound="i4")


class DirectedTimetable(NamedTuple):
    """The timetable, as it is read in one direction."""

    sign: int
    patterns: Array
    slots: Array
    runs: Array
    times: Array
    visit_starts: Array
    visits: Array
    transfer_starts: Array
    transfers: Array
    link_starts: Array
    links: Array


class LiveRuns(NamedTuple):
    runs: Array
    slots: Array
    times: Array
    added: Array


class ServiceDays(NamedTuple):
    """The days of service around a search."""

    first: int
    starts: Array
    """By feed and day: when its times count from, on the search's clock."""
    operating: Array
    """By day and service."""
    periods: Array
    """By pattern and day: the periods in which some run of it is under way."""


class SearchLimits(NamedTuple):
    time: int
    limit: int
    """Journeys must end before this."""
    max_rides: int
    wheelchair: bool


class SearchState(NamedTuple):
    """A search's working memory. The arrays up to `marked` have a row for each stop."""

    rode: Array
    """The best time of leaving a vehicle. The caller fills it with upper bounds."""
    rode_label: Array
    ready: Array
    """The best time at which a vehicle can be entered."""
    ready_label: Array
    ready_walked: Array
    ready_round: Array
    to_finish: Array
    """The seconds of the walk to the end of the journey."""
    marked: Array
    first_step: Array
    """By pattern: the first and the last step along it at which this round can enter."""
    last_step: Array
    queue: Array
    stayed: Array
    """By link and day; zero at the start."""
    labels: Array
    counters: Array
    results: Array
    """By number of rides: the last label and the final time of a journey that beats all with fewer."""
