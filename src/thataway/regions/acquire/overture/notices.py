"""Why Overture's data could not be read."""

from thataway.core.notices import Notice


class OvertureCatalogueInvalid(Notice):
    service: str
    for_model = "{service} sent a catalogue that cannot be read."


class OvertureTypeMissing(Notice):
    service: str
    type: str
    for_model = "{service} lists no {type} files in its newest release."


class RangesNotServed(Notice):
    service: str
    for_model = "{service} does not answer range requests as asked."


class ParquetInvalid(Notice):
    service: str
    for_model = "{service} sent a file that is damaged, or whose columns have changed."


class FileWithdrawn(Notice):
    service: str
    for_model = "{service} no longer has a file that its catalogue lists."


class AreaTooLarge(Notice):
    megabytes: int
    for_model = "This area would take a download of {megabytes:,} MB, which is too much to fetch on demand."


class FarFewerPlaces(Notice):
    new: int
    old: int
    for_model = "The download has {new:,} places here, and the installed copy {old:,}."


class PlacesNotFetched(Notice):
    cause: Notice
    for_model = "Overture's places were not fetched, so the region has only those that it had or the map holds. {cause}"
