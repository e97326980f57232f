"""One interpretation of a query together with one place: the unit that the model scores."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from thataway.core.geo import Point
from thataway.places.folding import fold
from thataway.places.name_words import kinds_named
from thataway.places.record import Record
from thataway.places.search.candidates.kinds import Listing
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.scope import Scope
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.kind_spans import KindSpan
from thataway.places.search.words.text import Mask, first, hull, positions, runs, union

FITS_FROM = 0.5
_OWN_NAME = 0.8


class Interpretation(StrEnum):
    NAME = auto()
    ADDRESS = auto()
    KIND = auto()
    AREA = auto()


@dataclass(slots=True, eq=False)
class Candidate:
    interpretation: Interpretation
    scope: Scope
    match: NameMatch
    """For a kind of place, its mask is usually empty."""
    left: Mask
    """The words that it does not account for."""
    kind_words: Mask = 0
    """The words that say what it is."""
    address_words: Mask = 0
    """The words that its own address has."""
    nearby_words: Mask = 0
    """The words that name an area, a street or a landmark close to it."""
    nearby_m: float = 0
    fact_words: Mask = 0
    """The words that its other tags have."""
    left_sites: Mask = 0
    """Those of the words left that name something on the map."""
    kind: KindSpan | None = None
    listing: Listing | None = None
    area: Mention | None = None
    """Set where the area itself is the answer."""
    distance_m: float | None = None
    """From the anchor or the bias."""
    outside_m: float = 0
    """How far it lies beyond the town."""
    features: dict[str, float] = field(default_factory=dict)
    score: float = 0
    share: float = 0
    """Its share of the belief in all candidates, and in none."""

    @property
    def record(self) -> Record:
        return self.match.record

    @property
    def point(self) -> Point:
        return self.match.record.point

    @property
    def is_brand(self) -> bool:
        """Whether the name that was matched is that of a chain."""
        return bool(self.match.name) and self.match.name == fold(self.record.tags.get("brand", ""))

    def is_whole(self, marks: Annotation) -> bool:
        """Whether its name is letter for letter all that the query asks for."""
        return self.match.is_exact and not self.kind and not (self.left | self.nearby_words) & marks.core

    def lacks_the_towns_name(self, marks: Annotation) -> bool:
        """Whether the query reads like "Newport Golf Club", and this is only some golf club there."""
        town, text, kinds = self.scope.town, marks.text, self.kind_words & ~self.scope.mask
        if (
            not (town and kinds & town.own << 1 & ~text.commas)
            or marks.core & ~self.scope.mask & ~self.address_words & ~kinds
            or kinds & marks.plurals
        ):
            return False
        named = self.scope.matcher.match(self.record, town.own)
        # In characters, a name is written without spaces.
        is_title = not kinds & ~(text.capitalised | (0 if text.tokens[first(kinds)].gap else text.characters))
        return is_title and named.name_weight < _OWN_NAME

    def words_left(self, marks: Annotation) -> Mask:
        """The words that matter and that it does not account for, with the small words among them."""
        left = self.left & ~self.match.other_names
        return union(hull(run & marks.core) for run in runs(left & (marks.core | marks.minor)))

    def __str__(self) -> str:
        tags = self.record.tags
        name = " ".join(filter(None, (tags.get("name"), tags.get("addr:housenumber") if self.match.number else "")))
        return f"{name or '(unnamed)'} [{self.interpretation} {self.scope}, at {self.point}]"


def kind_mask(marks: Annotation, record: Record) -> Mask:
    """The words of a query that say what a record is."""
    categories, mask = record.categories, 0
    if not categories:
        return 0
    for kind in marks.kinds:
        if kind.mask & ~mask and kind.fit(categories) >= FITS_FROM:
            mask |= kind.mask
    tokens = marks.text.tokens
    return mask | sum(
        1 << at for at in positions(marks.core & ~mask) if not kinds_named(tokens[at].term).isdisjoint(categories)
    )
