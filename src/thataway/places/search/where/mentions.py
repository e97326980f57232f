"""Finds the towns, states and countries that a query may name, each with the larger areas that qualify it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area, Level, Match, Naming
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY, QUALITY, Preference
from thataway.places.language import has_latin, load_table
from thataway.places.query import Query
from thataway.places.search.where.coverage import Covered, Sources
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, first, hull, positions, span, union
from thataway.places.vocabulary.meanings import Role

_TABLE = load_table("queries")
_INFLECTIONS = [
    (
        frozenset(rule.get("after", "").split()),
        "after_sights" in rule,
        [ending.split(":") for ending in rule["endings"].split()],
    )
    for rule in _TABLE["inflections"]
]
_REGIONS = {
    name: (Match(Area(-1, 0, Level.STATE, name, Point(lat, lng), "", 0, km * 1000, 0, ()), 1, Naming.OWN),)
    for name, (lat, lng, km) in _TABLE["regions"].items()
}
_CODES = frozenset({Naming.CODE, Naming.QUALIFIER, Naming.AIRPORT})
_WRITTEN_IN_CHARACTERS = frozenset({"CN", "TW", "HK", "MO", "JP", "KR", "KP"})
_APOSTROPHE = re.compile("['’]")
# Two small letters or hiragana, or any one character of another script.
_FRAGMENT = re.compile("(?![A-Z]+$)[ -~ぁ-ゖ]{1,2}|[^ -~]")
_LONGEST_NAME, _NAMESAKES_TRIED, _NAMESAKES_ALONE = 7, 40, 12
_SIZEABLE = 15_000
# On the gazetteer's scale, where 0.1 is worth ten times the people.
_INSTALLED_BONUS, _CLOSE_CALL, _CUE = 0.2, 0.03, 0.2
_CREDIBLE = 0.6
_OVERLAP_M = 30_000


class Mention(NamedTuple):
    area: Area
    own: Mask
    """The words of its name."""
    mask: Mask
    """Those, and the words of the areas round it."""
    quality: float
    score: float
    """Its prominence, the quality of its name, and how well it suits the bias."""
    is_set_off: bool
    """By a comma, or by "in" or "near"."""
    is_at_edge: bool
    is_in_a_name: bool
    """Its words are everyday wording, or run on into what looks like a longer name."""
    covered: Covered | None
    city: Area | None = None
    """A named town of which it is a part."""
    is_inflected: bool = False
    greater: Area | None = None
    """A likelier namesake that was passed over because no region covers it."""

    @property
    def evidence(self) -> float:
        cues = 2 * self.is_set_off + self.is_at_edge + (self.mask != self.own) - 2 * self.is_in_a_name
        return self.score + _CUE * cues

    @property
    def is_credible(self) -> bool:
        """Whether the words are very likely an area, even if nothing is found there."""
        return self.evidence >= _CREDIBLE + _CUE / 4 * (not self.is_set_off)

    def __str__(self) -> str:
        where = self.covered.zone if self.covered else f"{self.area.name}, {self.area.country_code}: not covered"
        return f"{where}, evidence {self.evidence:.2f}"


class _Namesake(NamedTuple):
    score: float
    area: Area
    quality: float
    mask: Mask
    city: Area | None


class MentionReader:
    def __init__(self, gazetteer: Gazetteer, sources: Sources, query: Query, marks: Annotation) -> None:
        self._gazetteer, self._sources, self._marks, self._text = gazetteer, sources, marks, marks.text
        self._preference = Preference(query.bias, query.region_code)
        self._compass = marks.word("compass")
        self._leads, self._trailers = marks.role(Role.IN, Role.NEAR), marks.role(Role.AFTER_NEAR) | marks.case_endings
        ends = (marks.text.commas | 1 << len(marks.text)) >> 1
        self._street_ends = marks.street_words & ends & marks.text.whole_words & ~marks.text.commas & ~marks.kind_words
        self._house_numbers = union(number.mask for number in marks.numbers) & ~marks.units & ~marks.text.commas
        self._inflected = 0
        self._names = dict(self._named())
        self._qualifiers = {
            mask: outer
            for mask, named in self._names.items()
            if self._may_qualify(mask) and (outer := _large_enough(named))
        }
        self.named = union(self._names)
        """The tokens that are part of some area's name."""

    def mentions(self) -> list[Mention]:
        """The likeliest first."""
        # "York" is no mention in "New York".
        large = [
            mask for mask, (one, *_) in self._names.items() if one.quality == 1 and one.area.prominence >= _CREDIBLE
        ]
        names = (
            entry
            for entry in self._names.items()
            if not any(entry[0] != mask and not entry[0] & ~mask for mask in large)
        )
        found = [one for mask, matches in names if (one := self._mention(mask, matches))]
        if not any(one.covered or one.is_credible for one in found):
            found += self._misspelt()
        # The "City" of "Boulder city hall" need not belong to the town.
        whole = [one for one in found if not any(_cuts_into(one.own, mask) for mask, _ in self._marks.phrases)]
        kept = [one for one in found if not any(_swallows(other, one) for other in whole)]
        return sorted(kept, key=lambda one: -one.evidence - _INSTALLED_BONUS * bool(one.covered))

    def _named(self) -> Iterator[tuple[Mask, Sequence[Match]]]:
        text, named = self._text, self._gazetteer.named
        for start in positions(text.whole_words & ~text.digits):
            phrase = ""
            for end, token in enumerate(text.tokens[start : start + _LONGEST_NAME], start + 1):
                if phrase and text.commas >> end - 1 & 1:
                    break
                phrase += f" {token.word}" if phrase and token.gap else token.word
                is_word_end = end == len(text) or text.tokens[end].word
                if is_word_end and (matches := (*_REGIONS.get(phrase, ()), *named(phrase))):
                    yield (
                        span(start, end),
                        (matches if phrase.isascii() else self._with_namesakes(matches))[:_NAMESAKES_TRIED],
                    )
            if (
                text.tokens[start].word.isascii()
                and not named(text.tokens[start].word)
                and (inflected := self._uninflected(start))
            ):
                self._inflected |= 1 << start
                yield 1 << start, inflected

    def _with_namesakes(self, matches: Sequence[Match]) -> Sequence[Match]:
        """A name in characters that only spells out a sound fits every town of that name, though one alone lists it."""
        area, quality, naming = matches[0]
        if not area.is_settlement or area.country_code in _WRITTEN_IN_CHARACTERS:
            return matches
        known = {match.area for match in matches}
        namesakes = (one.area for one in self._gazetteer.named(fold(area.name)) if one.naming is Naming.OWN)
        larger = [
            one for one in namesakes if one.is_settlement and one.population > area.population and one not in known
        ]
        return [*(Match(one, quality, naming) for one in larger), *matches]

    def _uninflected(self, at: int) -> list[Match]:
        """The town of "в Минске", "Helsingissä" or "Ankara'da"."""
        word, before = self._text.tokens[at].word, self._text.tokens[at - 1].word if at else ""
        typed = self._text.typed[self._text.tokens[at].start : self._text.tokens[at].end]
        stems = [fold(part) for part in _APOSTROPHE.split(typed) if part != typed and len(part) > len("nda")]
        stems += [
            word.removesuffix(ending) + plain
            for prepositions, after_sights, endings in _INFLECTIONS
            if (not prepositions or before in prepositions) and (not after_sights or 1 << at >> 1 & self._marks.guides)
            for ending, plain in endings
            if word.endswith(ending)
        ]
        matches = (match for stem in stems if len(stem) > len("ssa") for match in self._gazetteer.named(stem))
        quality = QUALITY[Naming.ALTERNATE]
        return [Match(area, quality, Naming.ALTERNATE) for area, *_ in matches if area.population >= _SIZEABLE]

    def _misspelt(self) -> list[Mention]:
        """The last words, if they are set off and name nothing."""
        marks, text = self._marks, self._text
        start = (text.commas & marks.core | marks.role(Role.IN, Role.NEAR) << 1).bit_length() - 1
        mask = hull(marks.core >> start << start) if start > 0 else 0
        found = mask & marks.proper and self._gazetteer.find_misspelt(text.quote(mask))
        mention = found and self._mention(mask, [Match(found.area, BELIEVABLE_QUALITY, Naming.ALTERNATE)])
        return [mention] if mention else []

    def _mention(self, own: Mask, matches: Sequence[Match]) -> Mention | None:
        marks, text = self._marks, self._text
        before = span(0, first(own)) & ~marks.units & ~self._compass
        follows_comma = bool(before and text.commas & span(before.bit_length(), first(own) + 1))
        is_led = bool(1 << before.bit_length() >> 1 & self._leads or own << 1 & self._trailers)
        is_wording = not own & marks.core & ~marks.kind_words
        if is_wording and not (own & text.capitalised or follows_comma or own == text.all):
            return None
        if own << 1 & ~own & self._street_ends or (own & marks.street_words) << 1 & self._house_numbers:
            return None  # "Cardiff Road", "Landstraße 5"
        if not (namesakes := self._namesakes(own, matches, is_vouched=follows_comma or is_led)):
            return None
        chosen, covered = self._choose(namesakes)
        (score, area, quality, mask, city), best = chosen, namesakes[0]
        is_apart = best.area.point.distance_to(area.point) > max(_OVERLAP_M, area.radius_m)
        is_known = area.is_settlement and score >= _CREDIBLE - _CUE / 2 and bool(own & text.capitalised)
        runs_on, is_run_into = self._links(own, mask, is_led=is_led, is_likely=bool(covered) or is_known)
        is_lower = text.capitalised >> 1 and not own & (text.capitalised | text.characters)
        is_qualified = mask != own and not hull(mask) & ~mask & marks.core
        return Mention(
            area,
            own,
            mask,
            quality,
            score,
            is_set_off=(follows_comma or is_led) and not runs_on,
            is_at_edge=not marks.core >> mask.bit_length() or not marks.core & span(0, first(mask)),
            is_in_a_name=not is_qualified and bool((is_wording and not is_known) or is_lower or runs_on or is_run_into),
            covered=covered,
            city=city,
            is_inflected=bool(own & self._inflected or own << 1 & marks.case_endings),
            greater=best.area if is_apart and best.score - score > _CLOSE_CALL else None,
        )

    def _namesakes(self, own: Mask, matches: Sequence[Match], *, is_vouched: bool) -> list[_Namesake]:
        """The likeliest first. A qualifier decides: only those that account for most words are left."""
        others = [(mask, outer) for mask, outer in self._qualifiers.items() if not mask & own]
        found = []
        for match in matches if others or any(self._preference) else matches[:_NAMESAKES_ALONE]:
            outer = [(mask, area) for mask, named in others if (area := self._enclosing(match.area, named, mask > own))]
            quality = self._quality(match, own, is_vouched=is_vouched or bool(outer))
            if quality and match.area.key >= 0:
                qualifiers = union(mask for mask, _ in outer) if outer else 0
                city = next((area for _, area in outer if area.is_settlement), None) if outer else None
                mask = own | qualifiers | qualifiers >> 1 & self._compass
                found.append(_Namesake(self._preference.score(match.area, quality), match.area, quality, mask, city))
        most = max((one.mask.bit_count() for one in found), default=0)
        return sorted((one for one in found if one.mask.bit_count() == most), key=lambda one: -one.score)

    def _links(self, own: Mask, mask: Mask, *, is_led: bool, is_likely: bool) -> tuple[bool, bool]:
        """Whether the next word, and the one before, seem to make a name with these: "Union Station", "of Liberty"."""
        marks, text = self._marks, self._text
        linked = text.beside(own) & ~mask & ~marks.units & ~self._leads
        after, before = text.capitalised & ~marks.minor | (marks.kind_words if is_led else 0), marks.minor
        if own.bit_count() == 1 and not (is_likely or own & (marks.proper | text.characters | text.acronyms)):
            after, before = text.all, before | marks.core
        return bool(linked & own << 1 & after), bool(linked & own >> 1 & before)

    def _may_qualify(self, mask: Mask) -> bool:
        """ "In" is not Indiana, nor "de" Germany, unless in capitals or last."""
        is_last = mask.bit_length() == len(self._text) or mask & self._text.commas
        return bool(mask & self._marks.core or is_last or self._text.quote(mask).isupper())

    def _enclosing(self, inner: Area, named: Sequence[Match], follows: bool) -> Area | None:
        for area, _, naming in named:
            if area.key < 0 and area.point.distance_to(inner.point) <= area.radius_m:
                return area
            is_abroad = area.country_code != inner.country_code and area.level is not Level.COUNTRY
            if not is_abroad and (follows or naming not in _CODES) and area.contains(inner):
                return area
        return None

    def _quality(self, match: Match, own: Mask, *, is_vouched: bool) -> float:
        """Zero where the words are far more likely to mean something else."""
        if (
            match.quality >= BELIEVABLE_QUALITY
            and match.naming not in _CODES
            and len(self._text.tokens[first(own)].word) > len("de")
        ):
            return match.quality
        typed = self._text.quote(own)
        if match.naming is Naming.FOREIGN_SCRIPT and not has_latin(typed):
            return QUALITY[Naming.VARIANT]
        if match.naming in _CODES:
            is_code = (typed.isupper() and (match.area.is_settlement or not own & 1)) or bool(own & self._text.commas)
            return match.quality * (is_code and (match.naming is Naming.CODE or bool(own & self._text.commas)))
        is_fragment = bool(_FRAGMENT.fullmatch(typed))
        return match.quality * (not is_fragment and (is_vouched or match.quality >= BELIEVABLE_QUALITY))

    def _choose(self, namesakes: Sequence[_Namesake]) -> tuple[_Namesake, Covered | None]:
        """An installed town is taken before a larger namesake, unless the bias or the region code points at that."""
        best, (bias, region_code) = namesakes[0].area, self._preference
        is_pointed_at = bias and bias.centre.distance_to(best.point) <= best.radius_m + _OVERLAP_M
        for one in namesakes:
            is_abroad = best.country_code == region_code != one.area.country_code
            is_close = namesakes[0].score - one.score <= (
                _CLOSE_CALL if is_pointed_at or is_abroad else _INSTALLED_BONUS
            )
            # The state of New York being covered does not make the city so.
            if is_close and one.area.key not in best.lineage and (covered := self._sources.installed_for(one.area)):
                return one, covered
        return namesakes[0], None


def _large_enough(named: Sequence[Match]) -> list[Match]:
    """Those that may have other towns or quarters inside them."""
    return [
        one
        for one in named
        if not one.area.is_settlement
        or (
            one.area.population >= _SIZEABLE
            and (one.quality >= BELIEVABLE_QUALITY or one.naming is Naming.FOREIGN_SCRIPT)
        )
    ]


def _cuts_into(own: Mask, phrase: Mask) -> bool:
    return bool(own & phrase and own & ~phrase and phrase & ~own)


def _swallows(longer: Mention, shorter: Mention) -> bool:
    if shorter.own & ~longer.own == 0 and shorter.own != longer.own:
        return longer.quality >= BELIEVABLE_QUALITY and (
            bool(longer.covered) or not shorter.covered or max(longer.score, longer.evidence - _CUE) >= _CREDIBLE - _CUE
        )
    is_qualifier = shorter.own & ~longer.mask == 0 and not shorter.own & longer.own
    return (
        is_qualifier
        and not longer.is_in_a_name
        and not shorter.area.is_settlement
        and (longer.area.prominence >= _CREDIBLE - _CUE / 2 or bool(longer.covered and not longer.area.is_settlement))
    )
