"""Reads the vocabulary's data files."""

import gzip
import re
from importlib.resources import files
from importlib.resources.abc import Traversable

from thataway.core.languages import ENGLISH
from thataway.places.language import read_lines

DATA = files(__package__) / "data"
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SAME_WRITING = {"zh-hant": "zh-tw", "zh-hk": "zh-tw", "zh-mo": "zh-tw", "nb": "no", "iw": "he", "in": "id"}


def read_entries(file: Traversable) -> list[tuple[str, str]]:
    """The `name: value` lines of a file."""
    pairs = (line.partition(": ") for line in read_lines(file))
    return [(name, value) for name, _, value in pairs]


def expanded(pattern: str) -> list[str]:
    """Every text that a pattern such as "coffee {shop|house}{|s}" stands for."""
    texts = [""]
    for index, part in enumerate(_CHOICE.split(pattern)):
        texts = [text + choice for text in texts for choice in (part.split("|") if index % 2 else [part])]
    return texts


def read_packed(file: Traversable) -> list[str]:
    """The lines of a generated file."""
    return gzip.decompress(file.read_bytes()).decode().splitlines()


def language_chain(language: str) -> list[str]:
    """The names under which a language's data may be filed, best first: "pt_BR" gives pt-br, pt, en."""
    parts = language.lower().replace("_", "-").split("-")
    tags = ["-".join(parts[:2]), parts[0]]
    return [tag for tag in dict.fromkeys([*(_SAME_WRITING.get(tag, tag) for tag in tags), ENGLISH]) if tag]
