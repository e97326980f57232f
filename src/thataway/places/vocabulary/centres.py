"""Finds the words for a town's centre and for its old town."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from thataway.places.folding import spellings
from thataway.places.vocabulary.tables import DATA, expanded, read_entries


class CentreSpan(NamedTuple):
    start: int
    end: int
    is_old: bool


@cache
def _phrases() -> tuple[re.Pattern[str], dict[str, bool]]:
    """Without their spaces, so that it does not matter how an unspaced script was cut."""
    is_old = {
        spelling.replace(" ", ""): name == "old"
        for name, patterns in read_entries(DATA / "centres.txt")
        for pattern in patterns.split(", ")
        for text in expanded(pattern)
        for spelling in spellings(text)
    }
    return re.compile("|".join(sorted(is_old, key=len, reverse=True))), is_old


def find_centres(words: Sequence[str]) -> list[CentreSpan]:
    pattern, is_old = _phrases()
    text = "".join(words)
    if not pattern.search(text):
        return []
    offsets = [0, *accumulate(map(len, words))]
    spans: list[CentreSpan] = []
    for start in range(len(words)):
        if (not spans or spans[-1].end <= start) and (longest := pattern.match(text, offsets[start])):
            ends = [end for end in range(start + 1, len(offsets)) if offsets[end] <= longest.end()]
            phrases = {end: phrase for end in ends if (phrase := text[offsets[start] : offsets[end]]) in is_old}
            spans += [CentreSpan(start, end, is_old[phrases[end]]) for end in list(phrases)[-1:]]
    return spans
