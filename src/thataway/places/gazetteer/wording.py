"""Segments a text at the points where the name of an area may begin or end."""

import re
import unicodedata

from thataway.places.folding import UNSPACED_RUN, fold

_COMMAS = re.compile(r"[,;\n，、；،()（）]")
_CAPITALS = re.compile(r"\b[A-Z]{2,4}\b")
_POSTCODE_PIECE = re.compile(r"\d{4,6}|[a-z]{1,2}\d[a-z\d]{0,2}|\d[a-z][a-z\d]")
_LAST_LATIN = "\u024f"


class SegmentedText:
    """Pieces are folded words, or single characters in scripts that have no spaces."""

    def __init__(self, text: str) -> None:
        self.pieces: list[str] = []
        self.commas = {0}
        """The positions that follow a comma, and both ends."""
        self._offsets = [0]
        self._line = ""
        for part in _COMMAS.split(text):
            for word in fold(part).split():
                self._add(word)
            self.commas.add(len(self.pieces))
        shouted = text.isupper() and len(self.pieces) > 1
        self.capitals = set() if shouted else {word.lower() for word in _CAPITALS.findall(text.replace(".", ""))}
        """The short words that were typed in capitals, as codes are."""
        self.has_other_alphabet = not text.isascii() and any(map(is_other_alphabet, text))

    def _add(self, word: str) -> None:
        for piece in [word] if word.isascii() else word:
            self.pieces.append(piece)
            self._offsets.append(self._offsets[-1] + len(piece))
        self._offsets[-1] += 1
        self._line += word + " "

    def phrase(self, start: int, end: int) -> str:
        return self._line[self._offsets[start] : self._offsets[end]].rstrip()

    def may_be_postcode(self, position: int) -> bool:
        return _POSTCODE_PIECE.fullmatch(self.pieces[position]) is not None


def is_other_alphabet(character: str) -> bool:
    """Whether `fold` romanises it."""
    return (
        character > _LAST_LATIN
        and unicodedata.category(character) in ("Lu", "Ll", "Lo")
        and "LATIN" not in unicodedata.name(character, "")
        and not UNSPACED_RUN.match(fold(character))
    )
