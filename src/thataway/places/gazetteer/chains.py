"""Parses a chain of areas, each inside the next, from one end of a text: "Paris, TX, USA", "東京都渋谷区"."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from thataway.places.gazetteer.area import Area, AreaParse, Level, Match, Naming
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY, QUALITY, Preference
from thataway.places.gazetteer.wording import SegmentedText

type LookUp = Callable[[str], Sequence[Match]]

_MAX_NAME_PIECES = 8
_MAX_LINKS = 5
_MAX_POSTCODE_PIECES = 2
_NAMESAKES_KEPT = 8
_CHAINS_EXTENDED = 24
# "West Virginia" is the state, and not a place called West in Virginia.
_LINK_COST = 0.1
_VOUCHED_QUALITY = 0.25
_CODES = frozenset({Naming.CODE, Naming.QUALIFIER, Naming.AIRPORT})


class _Chain(NamedTuple):
    links: tuple[Match, ...]
    """Innermost first."""
    skipped: tuple[str, ...]
    """The pieces of a postcode that were stepped over."""


class ChainReader:
    def __init__(self, wording: SegmentedText, look_up: LookUp, preference: Preference, *, at_end: bool) -> None:
        self._wording = wording
        self._look_up = look_up
        self._preference = preference
        self._at_end = at_end
        self._size = len(wording.pieces)

    def readings(self) -> list[AreaParse]:
        """Chains grow away from their end of the text, and are filed by how many pieces they have taken."""
        readings: list[AreaParse] = []
        waiting = {0: [_Chain((), ())]}
        while waiting:
            taken = min(waiting)
            chains = waiting.pop(taken)
            if taken:
                readings += self._best_readings(chains, taken)
            chains = [chain for chain in chains if len(chain.links) < _MAX_LINKS]
            for reach, longer in self._extensions(chains, taken):
                waiting.setdefault(reach, []).extend(longer)
        return readings

    def _extensions(self, chains: list[_Chain], taken: int) -> Iterator[tuple[int, list[_Chain]]]:
        skipped: tuple[str, ...] = ()
        while taken < self._size:
            for reach, matches in self._names_from(taken):
                if len(chains) > _CHAINS_EXTENDED and len(matches) > _CHAINS_EXTENDED:
                    matches = matches[:_CHAINS_EXTENDED]
                if longer := [
                    _Chain(links, skipped + chain.skipped)
                    for chain in chains
                    for match in matches
                    if (links := self._linked(chain.links, match))
                ]:
                    yield reach, longer
            position = self._size - taken - 1
            if not self._at_end or len(skipped) == _MAX_POSTCODE_PIECES or not self._wording.may_be_postcode(position):
                return
            skipped = (self._wording.pieces[position], *skipped)
            taken += 1

    def _names_from(self, taken: int) -> Iterator[tuple[int, Sequence[Match]]]:
        crossed_comma = False
        for reach in range(taken + 1, min(self._size, taken + _MAX_NAME_PIECES) + 1):
            start, end = (self._size - reach, self._size - taken) if self._at_end else (taken, reach)
            matches = self._look_up(self._wording.phrase(start, end))
            if matches and crossed_comma:
                # Only a formal name has a comma or bracket in it: "Halle (Saale)", "Korea, Republic of".
                matches = [m for m in matches if m.naming is Naming.OWN or m.area.level is Level.COUNTRY]
            if matches:
                yield reach, matches
            crossed_comma = crossed_comma or (start if self._at_end else end) in self._wording.commas

    def _linked(self, links: tuple[Match, ...], match: Match) -> tuple[Match, ...] | None:
        """Either order will do, but a code follows its town: "in Mumbai" does not mention India."""
        if not links:
            return (match,)
        innermost, outermost = links[0], links[-1]
        inwards = self._at_end or innermost.naming not in _CODES
        if inwards and self._may_qualify(innermost, match):
            return (match, *links)
        outwards = not self._at_end or match.naming not in _CODES
        if outwards and self._may_qualify(match, outermost):
            return (*links, match)
        return None

    def _may_qualify(self, outer: Match, inner: Match) -> bool:
        return (
            outer.area.contains(inner.area)
            and inner.naming is not Naming.AIRPORT
            and (not outer.area.is_settlement or self._spelling_quality(outer) >= BELIEVABLE_QUALITY)
        )

    def _best_readings(self, chains: list[_Chain], taken: int) -> list[AreaParse]:
        edge = self._size - taken if self._at_end else taken
        set_off = edge in self._wording.commas
        best: dict[int, tuple[float, float, _Chain]] = {}
        for chain in chains:
            if quality := self._quality(chain, taken, set_off):
                area = chain.links[0].area
                score = self._preference.score(area, quality) - _LINK_COST * (len(chain.links) - 1)
                if len(chain.links) > 1 and quality < BELIEVABLE_QUALITY:
                    quality += _VOUCHED_QUALITY
                if area.key not in best or score > best[area.key][0]:
                    best[area.key] = score, quality, chain
        scored = sorted(best.values(), key=lambda entry: -entry[0])
        rest = self._wording.phrase(0, edge) if self._at_end else self._wording.phrase(edge, self._size)
        return [
            AreaParse((*rest.split(), *chain.skipped), _areas(chain), quality, self._at_end, set_off, score)
            for score, quality, chain in scored[:_NAMESAKES_KEPT]
        ]

    def _quality(self, chain: _Chain, taken: int, set_off: bool) -> float:
        """The quality of a chain's name; zero where the words far more likely mean something else."""
        first = chain.links[0]
        quality = self._spelling_quality(first)
        if len(chain.links) > 1:
            return quality
        piece = self._wording.pieces[-taken if self._at_end else 0]
        in_capitals = piece in self._wording.capitals
        after_comma = set_off and self._at_end and taken < self._size
        if first.naming in _CODES:
            stands_alone = in_capitals and (first.naming is Naming.CODE or taken == self._size)
            return quality if stands_alone or (after_comma and first.naming is not Naming.AIRPORT) else 0
        is_fragment = taken == 1 and len(piece) <= (2 if piece.isascii() else 1) and not in_capitals
        return quality if set_off or (quality >= BELIEVABLE_QUALITY and not is_fragment) else 0

    def _spelling_quality(self, match: Match) -> float:
        as_written = match.naming is Naming.FOREIGN_SCRIPT and self._wording.has_other_alphabet
        return QUALITY[Naming.VARIANT] if as_written else match.quality


def _areas(chain: _Chain) -> tuple[Area, ...]:
    return tuple(link.area for link in chain.links)
