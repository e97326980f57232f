"""What is said about a request's form, and about the items of a batch."""

from collections.abc import Sequence

from thataway.core.notices import Notice


class UnknownTool(Notice):
    name: str
    known: Sequence[str]
    for_model = "There is no tool {name!r}. The tools are: {known}."


class RequestAndKeywords(Notice):
    for_model = "Give either a request or its fields as keywords, not both."


class MissingField(Notice):
    path: str
    for_model = "{path} is required."


class LikelyField(Notice):
    name: str
    for_model = "Did you mean {name}?"


class UnknownField(Notice):
    path: str
    hint: LikelyField | None
    known: Sequence[str]
    for_model = "Unknown field {path}. {hint} The fields there are: {known}."


class NotAnObject(Notice):
    path: str
    known: Sequence[str]
    for_model = "{path} must be an object with the fields: {known}."


class InvalidField(Notice):
    path: str
    reason: str
    for_model = "Invalid {path}: {reason}."


class ItemFailed(Notice):
    for_model = "Thataway failed on this item; the server's log says where."


class AboutItems(Notice):
    indexes: Sequence[int]
    notice: Notice
    for_model = "[{indexes}] {notice}"


class TooManyStopsForLink(Notice):
    limit: int
    for_model = (
        "Google Maps will not open every place in saveToMapsUrl: it shows at most {limit} stops,"
        " and needs a name or a position for most of them."
    )
    for_person = "Google Maps will not open every place in the link: it shows at most {limit} stops."
