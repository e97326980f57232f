"""BCP 47 language tags."""

from collections.abc import Container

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
