"""All that can be said of a query before any place is retrieved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from thataway.places.folding import fold
from thataway.places.gazetteer.area import AreaMatch, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY, Preference
from thataway.places.query import Query
from thataway.places.search.where.coverage import Sources
from thataway.places.search.where.mentions import Mention, MentionReader
from thataway.places.search.where.scope import QueryAnchor
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import first, union

# On the gazetteer's scale, where a town of 10,000 has about 0.4.
_SLIGHT_BELOW, _SIZEABLE, _RENOWNED, _DECISIVE_EVIDENCE = 0.3, 0.45, 0.68, 0.7
_PLAIN, _NEXT_TOWN_M = 0.8, 30_000
_FAR_FROM_BIAS_M = 150_000


@dataclass(frozen=True)
class Reading:
    query: Query
    marks: Annotation
    mentions: Sequence[Mention]
    """The likeliest first."""
    whole: Mention | None
    """The area that the whole text may name."""
    namesakes: AreaMatch | None
    """The gazetteer's own choice for that."""
    anchor: QueryAnchor | None = None
    """The landmark that the query asks for something near."""

    @property
    def towns(self) -> list[Mention]:
        """The covered areas to search in. One that is set off at the end rules out those far from it."""
        towns = [one for one in self.mentions if one.covered and not one.city and self.marks.text.all & ~one.mask]
        # The "Finlandia" of "Finlandia Hall" does not say where.
        towns = [one for one in towns if one.area.is_settlement or one.quality == 1 or not one.is_in_a_name]
        # The state in "cafes in Paris Texas" only says which town is meant.
        qualifiers = union(
            one.mask & ~one.own for one in self.mentions[:1] if one.is_set_off and one.area.is_settlement
        )
        towns = [one for one in towns if one.area.is_settlement or not one.own & qualifiers]
        towns = [one for at, one in enumerate(towns) if all(one.area != other.area for other in towns[:at])]
        last = next(
            (one.area for one in towns if one.is_set_off and not self.marks.core >> one.mask.bit_length()), None
        )
        return [
            one
            for one in towns
            if not last or one.area.point.distance_to(last.point) <= _NEXT_TOWN_M + last.radius_m + one.area.radius_m
        ]

    @cached_property
    def uncovered(self) -> Mention | None:
        """The area that the query surely places itself in, if no region covers it."""
        covered = max((one.evidence for one in self.mentions if one.covered), default=0)
        for one in self.mentions:
            is_last = not self.marks.core >> one.mask.bit_length()
            is_sure = one.evidence >= _DECISIVE_EVIDENCE and one.score >= _SLIGHT_BELOW and not one.is_in_a_name
            outweighs = one.evidence > covered or (one.is_set_off and one.score >= _SIZEABLE)
            is_placing = (
                one.is_set_off or (is_last and (one.mask != one.own or one.score >= _RENOWNED))
            ) and self.marks.core & ~one.mask
            if (
                not one.covered
                and is_placing
                and is_sure
                and outweighs
                and one.quality >= (_PLAIN if covered else BELIEVABLE_QUALITY)
            ):
                return one
        return None

    @property
    def where(self) -> Mention | None:
        """The area that a miss is reported in."""
        placing = (one for one in self.mentions if self.marks.core & ~one.mask and not one.city)
        return self.uncovered or next(
            (
                one
                for one in placing
                if one.is_credible or (one.covered and not one.is_in_a_name) or self._has_only_kinds(one)
            ),
            None,
        )

    def _has_only_kinds(self, mention: Mention) -> bool:
        """As in "Oxford University"."""
        is_sizeable = mention.area.is_settlement and mention.score >= _SIZEABLE and mention.own & self.marks.proper
        return bool(is_sizeable and self.marks.bare_kinds(mention.mask))

    def is_far_fetched(self, mention: Mention) -> bool:
        """Whether it is absurd as the answer itself."""
        area, marks, bias = mention.area, self.marks, self.query.bias
        is_obscure, has_kind = mention.quality < BELIEVABLE_QUALITY, bool(mention.own & marks.kind_words)
        # Casablanca is listed under "White House" too. Such translations mean something else to whoever types them.
        is_translation = is_obscure and len(marks.text) > 1 and marks.text.typed.isascii()
        if is_translation and set(marks.text.folded().split()).isdisjoint(fold(area.name).split()):
            return True
        # "Oxford University" is not the place called University in Oxford, Mississippi.
        last_kind = next((kind.mask for kind in marks.kinds if kind.mask.bit_length() == len(marks.text) > 1), 0)
        if (
            last_kind
            and not marks.text.commas
            and marks.text.folded(first(last_kind)) == fold(area.name)
            and not last_kind & 1
        ):
            return True
        if area.prominence >= BELIEVABLE_QUALITY or marks.text.commas:
            return False
        # With a bias in Aachen, "Hauptbahnhof" is not the quarter of that name in Braunschweig.
        is_far = bias is not None and bias.centre.distance_to(area.point) > _FAR_FROM_BIAS_M
        return is_far and (is_obscure or has_kind or area.level is Level.DISTRICT)


def read(query: Query, gazetteer: Gazetteer, sources: Sources) -> Reading:
    marks = Annotation(query.text, query.language)
    reader, text = MentionReader(gazetteer, sources, query, marks), marks.text
    is_all_areas = not text.all & ~reader.named & ~marks.postcodes & ~marks.case_endings
    found = gazetteer.find(query.text, query.bias, query.region_code) if text.all and is_all_areas else None
    whole = None
    if found:
        area, score = found.area, Preference(query.bias, query.region_code).score(found.area, found.quality)
        own = text.all if not text.commas else (text.commas & -text.commas) - 1
        whole = Mention(area, own, text.all, found.quality, score, False, True, False, sources.installed_for(area))
    return Reading(query, marks, reader.mentions(), whole, found)
