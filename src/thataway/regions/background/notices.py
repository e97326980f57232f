"""What is said about a town whose full map and timetables are added unasked."""

from thataway.core.notices import Notice
from thataway.regions.store.commands import Command


class TownBeingAdded(Notice):
    town: str
    stages: str
    for_model = (
        "The timetables and opening hours of {town} are being downloaded in the background ({stages})."
        " That takes some minutes: tell the user, and make the same call again later."
    )
    for_person = (
        "The timetables and opening hours of {town} are being downloaded ({stages}). Ask again in some minutes."
    )


class AnotherTownBeingAdded(Notice):
    town: str
    for_model = (
        "The timetables and opening hours of {town} are not installed, and another town's are being downloaded."
        " Ask again in some minutes."
    )


class TownNotAdded(Notice):
    town: str
    cause: Notice
    add: Command
    for_model = (
        "The timetables and opening hours of {town} are not installed, and were not downloaded. {cause}"
        " To add them, run {add}."
    )


class TownWasRemoved(Notice):
    for_model = "Its region was removed."


class TownKeptStopping(Notice):
    for_model = "Its download was interrupted several times."


class TownTooLarge(Notice):
    size: str
    limit: str
    for_model = "Its map is a download of {size}, and no more than {limit} a town is fetched unasked."


class MonthlyLimitReached(Notice):
    limit: str
    for_model = "No more than {limit} a month is fetched unasked."


class TooLittleMemory(Notice):
    needed: str
    available: str
    for_model = "Its build needs about {needed} of memory, and {available} is available."
