"""What is said about areas that are fetched on demand."""

from pathlib import Path

from thataway.core.notices import Notice


class StillFetching(Notice):
    area: str
    stage: str
    share: float
    retry_s: int
    for_model = (
        "Map data for {area} is still being fetched ({stage}, {share:.0%}). This goes on in the background:"
        " make the same call again in about {retry_s} s."
    )
    for_person = "Map data for {area} is still being fetched ({stage}, {share:.0%}). Try again in about {retry_s} s."


class StillIndexing(Notice):
    area: str
    for_model = "Only a part of the map data for {area} is searchable so far. The same call in a minute may find more."
    for_person = "Only a part of the map data for {area} is searchable so far. A search in a minute may find more."


class OnlyMiddleSearched(Notice):
    for_model = "This area is too large to fetch on demand, so places were sought only in its middle part."


class FetchFailed(Notice):
    area: str
    cause: Notice
    for_model = "Map data for {area} could not be fetched. {cause}"


class TooManyTowns(Notice):
    area: str
    limit: int
    for_model = (
        "Map data for {area} has not been fetched yet, and one call fetches at most {limit} towns."
        " Ask for this one in a call of its own."
    )
    for_person = "Map data for {area} has not been fetched yet. Ask for it by itself."


class FetchingBusy(Notice):
    area: str
    retry_s: int
    for_model = "Map data for {area} cannot be fetched just now, as many other areas were. Try again in {retry_s} s."


class TripTooLong(Notice):
    limit_km: int
    for_model = "Streets are fetched on demand only for places within {limit_km} km of each other."


class TooManyStreets(Notice):
    area: str
    for_model = "The streets that this needs around {area} are too large a download to fetch on demand."


class AreaNotKept(Notice):
    area: str
    for_model = "The map data that was fetched for {area} was damaged or deleted on disk. Try again."


class CacheNotWritable(Notice):
    folder: Path
    reason: str
    for_model = "The folder {folder} cannot be written: {reason}."
