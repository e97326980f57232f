"""What `add` and `update` kept or left out, and why."""

from datetime import date

from thataway.core.notices import Notice


class MapMoved(Notice):
    share: float
    for_model = "The new map covers only {share:.0%} of the region's area."


class MapShrank(Notice):
    things: str
    new: int
    old: int
    for_model = "The new map has {new:,} {things}, and the installed one {old:,}."


class MapIsOlder(Notice):
    new: date
    old: date
    for_model = "The new map's data is of {new}, and the installed one's of {old}."


class NewFeedExpired(Notice):
    last_day: date
    for_model = "The new one ended on {last_day}."


class NewFeedNotBegun(Notice):
    first_day: date
    for_model = "The new one begins only on {first_day}, so update again then."


class FeedShrank(Notice):
    things: str
    new: int
    old: int
    for_model = "The new one has {new:,} {things} in the region, and the installed one {old:,}."


class FeedHasFaults(Notice):
    trips: int
    first_fault: Notice | None
    for_model = "{trips:,} trip(s) of the new one cannot be read. {first_fault}"


class ForceTakesIt(Notice):
    flaw: Notice
    for_model = "{flaw} To take it all the same, give --force."


class MapKept(Notice):
    cause: Notice
    for_model = "The map was kept as it is. {cause}"


class FeedKept(Notice):
    feed: str
    cause: Notice
    for_model = "The timetable {feed} was kept as it is. {cause}"


class FeedLeftOut(Notice):
    feed: str
    cause: Notice
    for_model = "The timetable {feed} was left out. {cause}"


class CatalogueFeedExpired(Notice):
    last_day: date
    for_model = "It ended on {last_day}."


class NoNewFeedsLookedUp(Notice):
    cause: Notice
    for_model = "No new timetables were looked up. {cause}"


class OriginUnknown(Notice):
    labels: list[str]
    for_model = "Not checked, because an archive does not say where they come from: {labels}."


class WouldReplaceBetter(Notice):
    region: str
    flaw: Notice
    for_model = (
        "The installed region '{region}' was left as it is. {flaw}"
        " Give --name {region} to replace it, or another name to keep both."
    )


class CannotUpdate(Notice):
    region: str
    cause: Notice
    for_model = "'{region}' cannot be updated, because {cause}. Add it again."


class CannotRepair(Notice):
    region: str
    label: str
    cause: Notice | None
    for_model = (
        "'{region}' was left as it is: its copy of {label} is damaged, and no other could be had. {cause}"
        " Add the region again."
    )
