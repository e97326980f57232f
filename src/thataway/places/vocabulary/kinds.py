"""Loads data/kinds.txt, our additions to the iD presets."""

from collections.abc import Iterator
from functools import cache

from thataway.places.vocabulary.tables import DATA, read_entries


def lineage(key: str) -> Iterator[str]:
    """A key and then its parents: amenity/cafe/teahouse, amenity/cafe, amenity."""
    while key:
        yield key
        key = key.rpartition("/")[0]


class Kinds:
    def __init__(self) -> None:
        entries = {name: value.split(", ") for name, value in read_entries(DATA / "kinds.txt")}
        self._prominence = {key: float(value) for key, value in map(str.split, entries.pop("primary"))}
        self.primary = tuple(self._prominence)
        self.unnamed = frozenset(entries.pop("unnamed"))
        self.facets = tuple(entries.pop("facets"))
        self._selective = frozenset(entries.pop("selective"))
        self.taggings = [(key, tagging) for key, taggings in entries.items() if "/" in key for tagging in taggings]
        self.replaced = frozenset(tagging.replace("=", "/") for _, tagging in self.taggings if " " not in tagging)
        """Keys whose tag is only another way to record some other kind."""
        self._prominence |= {key: float(name) for name, keys in entries.items() if "/" not in name for key in keys}

    def prominence(self, key: str) -> float:
        return next(self._prominence[kind] for kind in lineage(key) if kind in self._prominence)

    def is_place(self, key: str) -> bool:
        *kinds, primary = lineage(key)
        return primary not in self._selective or any(kind in self._prominence for kind in kinds)


@cache
def kinds() -> Kinds:
    return Kinds()
