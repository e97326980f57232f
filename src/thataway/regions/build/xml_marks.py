"""Reads what editors and servers add to OSM XML, and libosmium passes over."""

import bz2
import gzip
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from xml.parsers import expat

_OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {
    "osm": lambda path: path.open("rb"),
    "osm.gz": gzip.GzipFile,
    "osm.bz2": bz2.BZ2File,
}
_OBJECTS = frozenset({"node", "way", "relation"})


@dataclass
class XmlMarks:
    deleted: set[tuple[str, int]] = field(default_factory=set)
    """The type letter and ID of each object that JOSM, or the API, marks as deleted."""
    has_inline_geometry: bool = False
    """Overpass wrote positions into ways or relations, and so probably left their nodes out."""
    server_error: str = ""
    """Overpass and the API close the document properly after a failure, and leave only a remark."""


def read_marks(path: Path, file_format: str) -> XmlMarks:
    marks, parser = XmlMarks(), expat.ParserCreate()
    remark: list[str] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if name in _OBJECTS:
            if attributes.get("action") == "delete" or attributes.get("visible") == "false":
                marks.deleted.add((name[0], int(attributes.get("id", 0))))
        elif name == "center" or (name in ("nd", "member") and "lat" in attributes):
            marks.has_inline_geometry = True
        elif name in ("remark", "error"):
            parser.CharacterDataHandler, parser.EndElementHandler = remark.append, end_of_remark

    def end_of_remark(name: str) -> None:
        text = " ".join("".join(remark).split())
        if name == "error" or "error" in text.partition(":")[0]:
            marks.server_error = text or name
        remark.clear()
        parser.CharacterDataHandler = parser.EndElementHandler = None

    if file_format in _OPENERS:
        parser.StartElementHandler = start
        # libosmium reads the file next, and explains why it is malformed.
        with (
            _OPENERS[file_format](path) as file,
            suppress(expat.ExpatError, EOFError, OSError, zlib.error, LookupError, ValueError),
        ):
            parser.ParseFile(file)
    return marks
