"""Overture's categories as OpenStreetMap tags."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

_RESTAURANT = "_restaurant"
# Overture has no category for the machines that sell cryptocurrency, and lists them with those that give cash.
_GIVES_CASH, _CRYPTO = ("atm", "bureau_de_change"), re.compile(r"bitcoin|crypto|\bbtc\b", re.IGNORECASE)
_CRYPTO_MACHINE = {"amenity": "vending_machine", "vending": "cryptocurrency"}


def tags_of(hierarchy: Sequence[str], name: str = "") -> dict[str, str]:
    """The tags of the narrowest listed category. `hierarchy` runs from the widest category to the place's own."""
    tags = _listed_tags(hierarchy)
    return _CRYPTO_MACHINE if tags.get("amenity") in _GIVES_CASH and _CRYPTO.search(name) else tags


@cache
def _listed_tags(hierarchy: Sequence[str]) -> dict[str, str]:
    table = _table()
    tags = next((table[category] for category in reversed(hierarchy) if category in table), {})
    unlisted = [category for category in reversed(hierarchy) if category not in table]
    cuisines = [category.removesuffix(_RESTAURANT) for category in unlisted if category.endswith(_RESTAURANT)]
    return {"cuisine": ";".join(cuisines)} | tags if cuisines else tags


@cache
def _table() -> dict[str, dict[str, str]]:
    lines = (files(__package__) / "data" / "taxonomy.txt").read_text("utf-8").splitlines()
    entries = (line.split(" < ") for line in lines if line and not line.startswith("#"))
    return {
        category: dict(tag.split("=") for tag in tags.split())
        for tags, categories in entries
        for category in categories.split()
    }
