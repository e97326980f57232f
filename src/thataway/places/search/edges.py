"""Reads areas off the start or the end of a text.

Most queries end in one of a few towns, so only the words that could be areas go to the gazetteer, and its readings
of those words are remembered.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from thataway.places.gazetteer.area import AreaParse, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.query import Bias, Query
from thataway.places.search.text import COMMA, SPACE, Span, Text, Token

_EDGES_REMEMBERED = 4096
_TEXTS_IN_HAND = 32
_LONGEST_NAME = 8
_LONGEST_EDGE = 24
# Stands for the words that are left out. It names no area.
_OTHER_WORDS = "qqqq"

type _Areas = Sequence[tuple[int, Sequence[AreaParse]]]
"""For each number of tokens that can be taken, the namesakes that they may mean."""


class EdgeReader:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._read = lru_cache(_EDGES_REMEMBERED)(self._read_afresh)
        # One text is asked about twice: whether it is all areas, and which areas it holds.
        self.reach = lru_cache(_TEXTS_IN_HAND)(self._reach_afresh)
        self._related = lru_cache(_EDGES_REMEMBERED)(self._are_related)

    def areas(
        self, text: Text, span: Span, query: Query, *, at_end: bool
    ) -> Iterator[tuple[Span, Sequence[AreaParse]]]:
        start, end = span
        reach = self.reach(text, span, at_end=at_end)
        if not reach:
            return
        other = _OTHER_WORDS.upper() if all(token.typed.isupper() for token in text.tokens) else _OTHER_WORDS
        if at_end:
            tokens = [Token(_OTHER_WORDS, other, SPACE)] * (end > reach) + [*text.tokens[end - reach : end]]
        else:
            gap = COMMA if start + reach in text.commas() else SPACE
            tokens = [*text.tokens[start : start + reach], Token(_OTHER_WORDS, other, gap)]
        for taken, readings in self._read(tuple(tokens), query.bias, query.region_code, at_end):
            yield (end - taken, end) if at_end else (start, start + taken), readings

    def _reach_afresh(self, text: Text, span: Span, *, at_end: bool) -> int:
        """How many tokens from that edge are all names of areas, or parts of a postcode."""
        start, end = span
        size = min(end - start, _LONGEST_EDGE)
        reached, furthest = [0], 0
        following: dict[int, str] = {}
        for taken in reached:
            token = text.tokens[end - taken - 1] if taken < size else None
            if at_end and token and not token.word.isalpha() and taken + 1 not in reached:
                reached.append(taken + 1)
            phrase, gap = "", ""
            for more in range(taken + 1, min(size, taken + _LONGEST_NAME) + 1):
                if at_end:
                    word, _, before = text.tokens[end - more]
                    phrase, gap = word + gap + phrase, before and SPACE
                else:
                    word, _, before = text.tokens[start + more - 1]
                    phrase = phrase + (before and SPACE) + word if phrase else word
                if self._may_follow(phrase, following.get(taken, "")):
                    following[more] = phrase if following.get(more, phrase) == phrase else ""
                    furthest = max(furthest, more)
                    reached += [more] * (more not in reached)
                # Only a formal name runs across a comma: "Korea, Republic of".
                if at_end and before == COMMA and (taken or furthest):
                    break
        return furthest

    def _may_follow(self, phrase: str, before: str) -> bool:
        """Whether a phrase names an area that holds, or lies in, one that the phrase before it names."""
        return bool(self._gazetteer.named(phrase)) and (not before or self._related(phrase, before))

    def _are_related(self, phrase: str, other: str) -> bool:
        pairs = product(self._gazetteer.named(phrase), self._gazetteer.named(other))
        return any(
            one.area.country_code == two.area.country_code
            and (one.area.contains(two.area) or two.area.contains(one.area))
            for one, two in pairs
        ) or any(match.area.level is Level.COUNTRY for match in self._gazetteer.named(other))

    def _read_afresh(self, tokens: Sequence[Token], bias: Bias | None, region_code: str, at_end: bool) -> _Areas:
        namesakes: dict[int, list[AreaParse]] = {}
        for reading in self._gazetteer.readings(str(Text(tokens, "")), bias, region_code):
            if reading.at_end == at_end:
                namesakes.setdefault(len(tokens) - _left_over(reading, tokens), []).append(reading)
        return list(namesakes.items())


def _left_over(reading: AreaParse, tokens: Sequence[Token]) -> int:
    """How many tokens a reading leaves. A postcode among the area's words goes with them."""
    rest, count = "".join(reading.rest), 0
    for token in tokens[:-1] if reading.at_end else reversed(tokens[1:]):
        shorter = rest.removeprefix(token.word) if reading.at_end else rest.removesuffix(token.word)
        if shorter == rest:
            break
        rest, count = shorter, count + 1
    return count
