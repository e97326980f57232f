"""The display name of a place, and the label of its kind."""

from thataway.core.place import Kind, Place
from thataway.places.describe.markdown import one_line
from thataway.places.describe.phrasebook import phrases_in
from thataway.places.vocabulary.categories import label, main_kind


def display_name(place: Place, language: str = "") -> str:
    """Its name or, if it has none, its kind."""
    return one_line(place.name) or kind_of(place, language)


def kind_of(place: Place, language: str) -> str:
    if place.kind is Kind.POINT_OF_INTEREST and (key := main_kind(place.tags)):
        return one_line(label(key, language))
    return phrases_in(language)[f"kind {place.kind}"]
