"""Which records are areas that other places can be in: towns, quarters, islands, valleys, parks and the like."""

from collections.abc import Collection

from thataway.core.place import Kind
from thataway.places.language import load_table
from thataway.places.record import Record
from thataway.places.vocabulary.centres import find_centres

AREA, CENTRE, OLD_TOWN = "is/area", "is/centre", "is/old_town"

_TABLE = load_table("tags")["areas"]
_ALWAYS, _IF_LARGE = frozenset(_TABLE["always"].split()), frozenset(_TABLE["if_large"].split())
_SETTLEMENTS = frozenset({Kind.TOWN, Kind.DISTRICT, Kind.STATE})
_LARGE_FROM_M = 100
# The name of a quarter may hold that of its town too: "Aachen-Mitte".
_MOST_OTHER_WORDS = 1


def is_area(record: Record) -> bool:
    return AREA in record.categories or record.kind in _SETTLEMENTS


def area_keys(kind: Kind, keys: Collection[str], radius_m: float, folded_names: Collection[str]) -> list[str]:
    """The index keys that mark a named place as an area, and a quarter as its town's centre or old town."""
    if kind is Kind.DISTRICT:
        spans = [(span, len(words)) for words in map(str.split, folded_names) for span in find_centres(words)]
        whole = {span.is_old for span, size in spans if size - (span.end - span.start) <= _MOST_OTHER_WORDS}
        return [AREA, *(OLD_TOWN if is_old else CENTRE for is_old in sorted(whole))]
    is_large = radius_m >= _LARGE_FROM_M and not _IF_LARGE.isdisjoint(keys)
    return [AREA] if kind in _SETTLEMENTS or is_large or not _ALWAYS.isdisjoint(keys) else []
