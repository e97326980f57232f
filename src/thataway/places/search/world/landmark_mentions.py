"""Decides which landmark a query is about, if any, and whether it asks for that or for something near it."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from thataway.core.ids import Origin
from thataway.places.gazetteer.area import Area, Naming
from thataway.places.gazetteer.ranking import Preference
from thataway.places.landmarks.atlas import Atlas, as_area
from thataway.places.landmarks.landmark import Fame, Landmark
from thataway.places.search.reading import Reading
from thataway.places.search.where.mentions import Mention
from thataway.places.search.words.text import Mask, first, hull, positions, span, union
from thataway.places.search.world.landmark_names import (
    AS_WRITTEN,
    OPTIONAL_WORDS,
    RESPELT,
    REWORDED,
    LandmarkName,
    kind_words_of,
)
from thataway.places.vocabulary.meanings import Role

# On the gazetteer's scale.
_CLOSE_CALL, _INSTALLED_BONUS, _IN_BONUS, _OTHER_NAME_COST = 0.07, 0.2, 0.1, 0.2
_LONGEST_AREA_NAME, _NAMESAKES_TRIED = 4, 40
_SAME_PLACE_M, _ROOMY_M = 10_000, 500
_NEAR_THE_BIAS_M = 15_000
_UNMISTAKABLE_WORDS, _SIZEABLE = 3, 10_000


class LandmarkMention(NamedTuple):
    landmark: Landmark
    own: Mask
    """The words of its name."""
    mask: Mask
    """Those, with the words for its kind and for the areas that it lies in."""
    quality: float
    score: float
    is_placed: bool
    """The query names an area that it lies in."""
    is_unmistakable: bool
    """The words mean this place wherever they are said."""
    is_anchor: bool
    """The query asks for something else, in or near it."""
    is_generic: bool
    """Each word of its name also says a kind of place."""
    rival: Landmark | Area | None = None
    """A namesake elsewhere that came close."""

    def __str__(self) -> str:
        return f"{'near ' * self.is_anchor}{self.landmark.names[0]} at {self.landmark.point}, score {self.score:.2f}"


class LandmarkReader:
    """For one query."""

    def __init__(self, atlas: Atlas, reading: Reading) -> None:
        self._atlas, self._reading, self._marks, self._text = atlas, reading, reading.marks, reading.marks.text
        self._preference = Preference(reading.query.bias, reading.query.region_code)

    def best(self, names: Iterable[LandmarkName]) -> LandmarkMention | None:
        """The one that accounts for most words, and then the likeliest; none if a town has a better claim."""
        found = [mention for name in names if (mention := self._mention(name))]
        if not found:
            return None
        core = self._marks.core
        best = max(
            found, key=lambda one: (not one.is_anchor, (one.mask & core).bit_count(), self._size(one), one.score)
        )
        towns = [
            one for one in (self._reading.whole, *self._reading.mentions) if one and not best.own & core & ~one.mask
        ]
        if any(self._claim(town, best) >= best.score for town in towns):
            return None
        rivals: list[tuple[float, Landmark | Area]] = [(self._claim(town, best), town.area) for town in towns]
        rivals += [(one.score, one.landmark) for one in found if one.mask & core == best.mask & core]
        close = (one for score, one in rivals if best.score - score < _CLOSE_CALL and self._is_elsewhere(one, best))
        return best._replace(rival=next(close, None))

    def _size(self, mention: LandmarkMention) -> int:
        """ "Golden Gate Park" is the park, rather than the bridge with a word after it."""
        return (mention.own & self._marks.core).bit_count() if mention.quality >= REWORDED else 0

    def _claim(self, town: Mention, best: LandmarkMention) -> float:
        """A town's score as the meaning of a landmark's words."""
        if best.mask & self._marks.core & ~town.mask and not best.is_anchor:
            return 0
        if best.quality == AS_WRITTEN and best.own & ~town.mask:
            return 0  # "Place Vendôme"
        if best.quality == AS_WRITTEN and town.quality < RESPELT:
            return town.score - _OTHER_NAME_COST
        if town.mask != town.own and town.area.population >= _SIZEABLE and not self._is_elsewhere(town.area, best):
            return math.inf  # "Niagara Falls, NY"
        is_in = town.own >> 1 & self._marks.role(Role.IN) and best.landmark.radius_m < _ROOMY_M
        is_installed = town.covered is not None and town.quality >= RESPELT and self._is_elsewhere(town.area, best)
        return town.score + _INSTALLED_BONUS * is_installed + _IN_BONUS * bool(is_in)

    def _is_elsewhere(self, other: Landmark | Area, best: LandmarkMention) -> bool:
        reach_m = other.radius_m + best.landmark.radius_m + _SAME_PLACE_M
        return other.point.distance_to(best.landmark.point) > reach_m

    def _mention(self, name: LandmarkName) -> LandmarkMention | None:
        landmark, own, quality = name
        marks, text = self._marks, self._text
        placed = union(self._areas_holding(landmark, text.all & ~own))
        mask = own | placed
        own_kind = kind_words_of(landmark, marks) | text.among(OPTIONAL_WORDS) & ~marks.kind_words
        # "The station in York" is York Station, but "a museum near the Louvre" is not the Louvre.
        is_anchor = any(
            stretch & own and marks.core & ~stretch & ~mask & ~(0 if is_near else own_kind & ~marks.plurals)
            for stretch, is_near in marks.placings
        )
        mask |= own_kind & (text.beside(own) | text.beside(text.beside(own) & own_kind) if is_anchor else text.all)
        left = marks.core & ~mask
        if any(one.mask & left and self._is_meant(one) for one in self._reading.mentions):
            return None
        if quality < RESPELT and self._is_a_kind_in_a_town(name):
            return None
        is_anchor = is_anchor or self._is_anchor(own, left, is_placed=bool(placed))
        # Words that run on make another name: "Petra Jewellers", "10 Wall Street".
        naming = text.capitalised & ~marks.plurals | text.digits | (0 if own & text.capitalised else marks.proper)
        if text.beside(own) & left & naming or hull(own) & left:
            return None
        words = text.count(own & ~marks.minor)
        is_proper = bool(own & (marks.proper | text.characters | text.acronyms)) or words >= _UNMISTAKABLE_WORDS
        is_known = landmark.fame + (is_proper and not self._is_generic(own)) >= Fame.ICON
        is_unmistakable = bool(placed) or (quality >= RESPELT and is_known)
        mention = LandmarkMention(
            landmark,
            own,
            mask,
            quality,
            self._preference.score(as_area(landmark), quality),
            bool(placed),
            is_unmistakable,
            is_anchor,
            self._is_generic(own),
        )
        return mention if self._is_believable(mention, left, is_proper=is_proper) else None

    def _is_a_kind_in_a_town(self, name: LandmarkName) -> bool:
        """ "Beach near Venice" is not Venice Beach."""
        telling = name.own & self._marks.core & ~self._marks.kind_words
        towns = (one for one in self._reading.mentions if one.is_credible and not telling & ~one.own)
        return any(not self._atlas.lies_in(name.landmark, town.area) for town in towns)

    def _is_generic(self, own: Mask) -> bool:
        """Whether each word of a name also says what kind of place is wanted."""
        return not own & self._marks.core & ~self._marks.kind_words

    def _is_meant(self, area: Mention) -> bool:
        """Whether words that do not fit the landmark's whereabouts say that the query is about somewhere else."""
        is_installed = area.covered is not None and area.quality >= RESPELT
        return is_installed or (not area.is_in_a_name and (area.is_credible or area.mask != area.own))

    def _is_anchor(self, own: Mask, left: Mask, *, is_placed: bool) -> bool:
        """Without "near": "Starbucks, Times Square", "Louvre cafes"."""
        if left & span(0, first(own)) and own & self._text.commas:
            return True
        is_an_address = is_placed and not left & span(0, first(self._text.commas or 1 << len(self._text)))
        asked = (kind for kind in self._marks.kinds if not kind.mask & ~left and kind.strength >= RESPELT)
        # "Great Wall restaurant" is more likely a restaurant's name.
        is_a_name = left.bit_count() == 1 and not left & self._marks.plurals and not is_placed
        return any(asked) and not (is_an_address or is_a_name)

    def _is_believable(self, mention: LandmarkMention, left: Mask, *, is_proper: bool) -> bool:
        marks, text, bias = self._marks, self._text, self._reading.query.bias
        landmark, own = mention.landmark, mention.own
        is_near_bias = bias and bias.centre.distance_to(landmark.point) - landmark.radius_m <= _NEAR_THE_BIAS_M
        is_vouched = mention.is_placed or bool(is_near_bias)
        is_capitalised = not own & ~marks.minor & ~text.capitalised & ~text.characters & text.whole_words
        if mention.is_generic and not is_vouched:
            is_one_kind = any(not own & marks.core & ~kind.mask for kind in marks.kinds)
            # "Science museum" asks for a kind of place, unless it is written as a name.
            is_listed = landmark.id.origin is Origin.LANDMARK
            is_a_name = (
                (is_capitalised and is_listed) if is_one_kind else is_capitalised or landmark.fame >= Fame.NATIONAL
            )
            is_clear = not left or (mention.is_anchor and is_capitalised and landmark.fame >= Fame.NATIONAL)
            if not (is_a_name and is_clear and mention.quality == AS_WRITTEN) or (bias and is_one_kind):
                return False
        if not left:
            return True
        if mention.is_anchor:
            is_marked = any(placing.mask & own for placing in marks.placings)
            is_clear = is_proper or is_capitalised or text.count(own & ~marks.minor) > 1
            is_short = text.count(left) <= _UNMISTAKABLE_WORDS
            return is_clear and (
                is_marked or (is_short and mention.quality >= RESPELT and landmark.fame >= Fame.NATIONAL)
            )
        # A name with words piled after it, or with its street address.
        comes_first = not left & span(0, first(own))
        if left & marks.kind_words and left.bit_count() == 1:
            return False
        return (
            comes_first
            and mention.is_unmistakable
            and (mention.is_placed or not left & marks.proper & text.capitalised)
        )

    def _areas_holding(self, landmark: Landmark, free: Mask) -> Iterator[Mask]:
        text, marks = self._text, self._marks
        for start in positions(free & text.whole_words & ~text.digits):
            for end in range(start + 1, min(len(text), start + _LONGEST_AREA_NAME) + 1):
                mask = span(start, end)
                if mask & ~free:
                    break
                is_wording = not mask & (marks.core & ~marks.kind_words | text.capitalised | text.commas)
                matches = () if is_wording else self._atlas.gazetteer.named(text.folded(start, end))
                areas = (area for area, _, naming in matches[:_NAMESAKES_TRIED] if naming is not Naming.OBSCURE)
                if any(self._atlas.lies_in(landmark, area) for area in areas):
                    yield mask
