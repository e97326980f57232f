"""The types for the meanings of query phrases."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

MINUTES_PER_DAY = 24 * 60


class Role(IntEnum):
    CATEGORY = auto()
    ATTRIBUTE = auto()
    TIME = auto()
    FACT = auto()
    WISH = auto()
    OR = auto()
    """Joins categories. "And" does too: "cafes and bars" asks for either."""
    FILLER = auto()
    NEAR = auto()
    AFTER_NEAR = auto()
    """Means "near", but follows the place that it speaks of, as in Japanese."""
    IN = auto()
    HERE = auto()
    """Means "near me"."""
    NOT = auto()
    """Negates the known wording after it. Only the matcher sees this role and the next."""
    EXCEPT = auto()
    """Negates whatever comes after it."""
    UNCHECKED = auto()
    """A wish that the map cannot confirm, or a negated condition. The answer admits it. Its meaning is its words."""


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


class Attribute(StrEnum):
    WHEELCHAIR = auto()
    VEGAN = auto()
    VEGETARIAN = auto()
    HALAL = auto()
    KOSHER = auto()
    GLUTEN_FREE = auto()
    OUTDOOR_SEATING = auto()
    DOGS = auto()
    WIFI = auto()
    TAKEAWAY = auto()
    DELIVERY = auto()
    DRIVE_THROUGH = auto()
    FREE = auto()
    CARDS = auto()
    RESERVATIONS = auto()
    AIR_CONDITIONING = auto()
    SMOKE_FREE = auto()
    CHILDREN = auto()
    CHANGING_TABLE = auto()
    ORGANIC = auto()
    LIVE_MUSIC = auto()
    PARKING = auto()
    POOL = auto()
    TOILETS = auto()

    @property
    def key(self) -> str:
        """The index key of the places that are known to have it."""
        return f"has/{self}"


class Fact(StrEnum):
    OPEN = auto()
    """Whether it is open: a question about one place, a filter on a category."""
    HOURS = auto()
    PHONE = auto()
    WEBSITE = auto()
    EMAIL = auto()
    ADDRESS = auto()
    MENU = auto()
    FEE = auto()


class Wish(StrEnum):
    """Something that open data cannot answer."""

    RATINGS = auto()
    PRICES = auto()
    ATMOSPHERE = auto()


class OpeningTime(NamedTuple):
    """A time at which to be open, on the place's own clock. With nothing set it means now."""

    weekdays: tuple[int, ...] = ()
    """The next of each, from today on. Monday is 0. Being open on one of them is enough."""
    days_ahead: int | None = None
    minutes: tuple[int, int] | None = None
    """From and to, counted from the day's start and possibly past its end. None is any time of that day."""
    throughout: bool = False
    """Whether it must be open for all of that time, and not just some of it."""


NOW = OpeningTime()


class DistanceLimit(NamedTuple):
    """How far from something, or on which side of it. With neither set, it is a time or a count of blocks."""

    metres: float | None = None
    bearing: float | None = None


class Phrase(NamedTuple):
    """The words from `start` up to `end`, and their meaning."""

    start: int
    end: int
    role: Role
    meaning: frozenset[str] | Attribute | Fact | Wish | OpeningTime | DistanceLimit | str | None
    strength: float
    """1 for everyday wording in the query's language or English; less where it may as well be a name."""


@dataclass(frozen=True, slots=True)
class Asked:
    """What a query asks, apart from names and areas."""

    keys: frozenset[str] = frozenset()
    """Category keys, of which a place must have one."""
    attributes: tuple[Attribute, ...] = ()
    when: OpeningTime | None = None
    facts: tuple[Fact, ...] = ()
    wishes: tuple[Wish, ...] = ()
    ignored: str = ""
    """Words that narrow the category in a way that we cannot check. The summary admits it."""

    @property
    def filters(self) -> bool:
        return bool(self.attributes) or self.when is not None

    @property
    def preferred_keys(self) -> tuple[str, ...]:
        return tuple(attribute.key for attribute in self.attributes)
