"""What is said about an answer from the packaged landmarks."""

from thataway.core.notices import Notice


class RoughPosition(Notice):
    name: str
    area: str
    for_model = (
        "The position of {name} comes from a model-written list and is unconfirmed: "
        "rely on it only as far as that it is in {area}."
    )


class NoExactPosition(Notice):
    label: str
    for_model = (
        "Only a rough position of {label} is known, which is not enough for a route. "
        "Give its street address or its coordinates."
    )


class LandmarkTaken(Notice):
    text: str
    label: str
    for_model = "{text!r} was taken to mean {label}."


class LandmarkNamesake(Notice):
    label: str
    other: str
    for_model = "{label} was chosen over {other}. Add the town or country if the other is meant."


class WideLandmark(Notice):
    name: str
    km: int
    for_model = "{name} is about {km} km across, and its middle was used. Name an entrance or a town to be exact."


class TooWideToSearch(Notice):
    name: str
    for_model = "{name} is too large to search as a whole. Name a town or a sight there."
