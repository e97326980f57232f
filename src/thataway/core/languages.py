"""BCP 47 language tags, and files of phrases that are keyed by them."""

import tomllib
from collections.abc import Container
from functools import cache
from importlib.resources import files
from typing import Any

ENGLISH = "en"


def base_language(tag: str) -> str:
    """`pt-BR` gives `pt`."""
    return tag.lower().partition("-")[0]


def closest_language(tag: str, available: Container[str]) -> str:
    """The longest prefix of a tag that is in `available`, which is in lower case; else English."""
    candidate = tag.lower()
    while candidate and candidate not in available:
        candidate = candidate.rpartition("-")[0]
    return candidate or ENGLISH


@cache
def phrase_book(package: str, file: str) -> dict[str, dict[str, Any]]:
    """A package's TOML file with a table for each language. Its table `aliases` gives further tags for those."""
    book = tomllib.loads((files(package) / file).read_text("utf-8"))
    aliases = book.pop("aliases")
    return book | {alias: book[tag] for alias, tag in aliases.items()}
