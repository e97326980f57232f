"""Escapes text from the map for Markdown."""

import re
from urllib.parse import quote

from thataway.core.text import clean

# Clients find citations by searching for "[0]", whatever escapes it has, so square brackets become round.
_ESCAPES = str.maketrans({"[": "(", "]": ")", **{mark: f"\\{mark}" for mark in "\\`*_<>~$"}})
_MARKS = re.compile(r"[][\\`*_<>~$]")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_WEB_ADDRESS = re.compile(r"(https?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)
_SAFE_IN_URL = "%/:?#&=+,;@!~-._"


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def escaped(text: str) -> str:
    text = one_line(text)
    if _MARKS.search(text):
        text = text.translate(_ESCAPES)
    return _ENTITY.sub(r"\\&", text) if "&" in text else text


def web_address(text: str) -> str:
    """An http(s) URL that can stand between angle brackets; empty if the text is not one."""
    text = one_line(text)
    found = _WEB_ADDRESS.fullmatch(text)
    if not found:
        return ""
    return quote(text if found[1] else f"http://{text}", safe=_SAFE_IN_URL)
