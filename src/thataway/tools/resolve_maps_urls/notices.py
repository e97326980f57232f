"""What resolve_maps_urls says about a link that it cannot locate."""

from thataway.core.notices import Notice
from thataway.core.place import Place


class GoogleIdNotLocated(Notice):
    for_model = (
        "The link gives this place's Google ID but not its position, so other tools cannot use the ID."
        " Send them the place's name and town instead."
    )
    for_person = "The link gives this place's Google ID but not its position. Use the place's name and town instead."


class PossibleMatch(Notice):
    place: Place
    for_model = "It may be {place.label} (placeId {place.id}), but that is not certain."
    for_person = "It may be {place.label}, but that is not certain."
