"""A record together with the words of a query that name it."""

from dataclasses import dataclass

from thataway.core.notices import Notice
from thataway.places.record import Record
from thataway.places.search.words.text import Mask

NEARLY_WHOLE = 0.8
"""The share of a name from which the query counts as giving that name."""


@dataclass(slots=True)
class NameMatch:
    """A record, and the words of the query that name it."""

    record: Record
    mask: Mask = 0
    name: str = ""
    name_weight: float = 0
    """How surely that name names the place."""
    weight: float = 0
    """The rarity of the matched words, summed."""
    similarity: float = 0
    """How alike the matched words are."""
    share: float = 0
    """How much of the name they are."""
    missing: float = 0
    """The rarity of the rarest word of the name that the query lacks."""
    is_exact: bool = False
    slips: Mask = 0
    """The words that were taken for typos."""
    loose: Mask = 0
    """The words that are only like those of the name: translated, inflected or misspelt."""
    is_reordered: bool = False
    lacks_number: bool = False
    other_names: Mask = 0
    """The words that are in any of its names."""
    number: Mask = 0
    """For an address, the words of the house number."""
    approximate: Notice | None = None

    @property
    def worth(self) -> float:
        """A rough score, to choose among the names of one record and to keep short lists short."""
        return self.weight * (1 + self.share + self.is_exact / 2) * (1 + self.name_weight) / 5
