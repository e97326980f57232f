"""Loads the language data in places/data."""

import re
import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

LANGUAGE_DATA = files(__package__) / "data"

_LATIN = re.compile("[A-Za-z]")


def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads((LANGUAGE_DATA / f"{name}.toml").read_text(encoding="utf-8"))


def read_lines(file: Traversable) -> list[str]:
    """The lines of a text file, without its comments and blank lines."""
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def has_latin(text: str) -> bool:
    return _LATIN.search(text) is not None
