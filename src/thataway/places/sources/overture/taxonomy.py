"""Overture's categories as OpenStreetMap tags."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

_RESTAURANT = "_restaurant"


@cache
def tags_of(hierarchy: Sequence[str]) -> dict[str, str]:
    """The tags of the narrowest listed category. `hierarchy` runs from the widest category to the place's own."""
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
