"""Answers one query from whichever knows best: the text itself, the gazetteer, or the places of a region."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from thataway.core.errors import InvalidArgument, NotCovered, NotFound, ThatawayError
from thataway.core.geo import Point, wrap_longitude
from thataway.core.place import Place
from thataway.places.describe.summary import SummaryEntry
from thataway.places.folding import fold
from thataway.places.gazetteer.area import AreaMatch
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Bias, Query, Resolution
from thataway.places.search.coverage import Sources
from thataway.places.search.direct import DirectReader
from thataway.places.search.doubts import doubts, says_where
from thataway.places.search.limits import held_to
from thataway.places.search.pipeline import Outcome, Pipeline
from thataway.places.search.presenting import naming, place_of
from thataway.places.search.qualifiers import plainly_qualified
from thataway.places.search.rewording import is_personal, read, without_centre, without_question, without_topic
from thataway.places.search.scope import NOTHING_ASKED, Found
from thataway.places.search.settling import Mention, Settler
from thataway.places.search.splitting import between, marked_splits, purpose
from thataway.places.search.text import Text
from thataway.places.search.towns import PLAINLY_NAMED, is_far_fetched, outweighs
from thataway.places.search.trace import Trace
from thataway.places.vocabulary.meanings import Asked, Role

# No shop or street outweighs a town as prominent as this.
_UNRIVALLED = 0.72
_OBSCURE_NAME_COST = 0.5
_MOST_REGIONS_NAMED = 5
_BARELY_KNOWN = 20_000


@dataclass(slots=True)
class Result:
    entries: list[SummaryEntry]
    asked: Asked = NOTHING_ASKED
    notices: list[str] = field(default_factory=list)
    certain: bool = True
    located: bool = True
    """Whether the query itself says where it is."""
    found: Found | None = None
    """Set where the entries are a region's records."""
    miss: ThatawayError | None = None
    """Why there are no entries."""
    town: Place | None = None
    """After a miss, the town that the query names."""
    is_village: bool = False
    """The answer is a small town, and the query is only its name, which many other things may bear."""

    @classmethod
    def of(cls, resolution: Resolution) -> "Result":
        return cls(
            [SummaryEntry(resolution.place)], notices=list(map(str, resolution.notices)), certain=resolution.certain
        )


@dataclass(frozen=True, slots=True)
class Searcher:
    gazetteer: Gazetteer
    sources: Sources
    direct: DirectReader
    settler: Settler
    pipeline: Pipeline
    not_covered: Callable[[Sequence[Place]], NotCovered]
    obstacles: Callable[[], Sequence[object]]

    def search(self, query: Query, trace: Trace, *, whole: bool = True) -> Result:
        """Only the `whole` of a query is cut down and tried again, or the tries would multiply."""
        if place := self.direct.position(query):
            trace.note("read", "a position")
            return Result([SummaryEntry(place)])
        text = read(query)
        trace.note("read", [token.word for token in text.tokens], *text.phrases)
        if not text:
            return Result(
                [], miss=InvalidArgument("The text holds no words. Send a name, an address or a kind of place.")
            )
        if is_personal(text):
            return Result([], miss=InvalidArgument("Thataway does not know where the user is or lives. Ask them."))
        if postcode := self.direct.postcode(text, query):
            trace.note("read", "a postcode")
            return Result.of(postcode)
        if limit := text.limit:
            query = replace(query, confined=limit)
        if plainer := plainly_qualified(text, self.gazetteer):
            return self.search(replace(query, text=plainer), trace, whole=whole)
        area, worth = self._whole_area(text, query)
        if area and worth >= _UNRIVALLED:
            return self._area_result(area, query, trace, prefer_installed=True)
        if result := self._round_a_position(text, query, trace) or (whole and self._halfway(text, query, trace)):
            return result
        result = self._in_the_regions(text, query, trace, area, worth)
        return (self._cut_down(text, query, trace) if whole and result.miss else None) or result

    def _in_the_regions(self, text: Text, query: Query, trace: Trace, area: AreaMatch | None, worth: float) -> Result:
        """`area` is what the whole text may name instead."""
        outcome = self.pipeline.run(text, query, trace)
        if area and not outweighs(outcome, area, worth, query):
            return self._area_result(area, query, trace, prefer_installed=True)
        if not (outcome.found and outcome.found.best.is_whole) and (town := self._by_its_centre(query)):
            return self._area_result(town, query, trace, prefer_installed=True)
        return self._records(outcome, text, query) if outcome.found else self._miss(outcome, text, query)

    def _cut_down(self, text: Text, query: Query, trace: Trace) -> Result | None:
        result = self._its_subject(query, trace) or self._without_qualifier(text, query, trace)
        return result or self._without_purpose(text, query, trace)

    def _its_subject(self, query: Query, trace: Trace) -> Result | None:
        """The place that an open question, or a topic such as its history, is about."""
        if (subject := without_question(query.text)) != query.text:
            result = self.search(replace(query, text=subject), trace, whole=False)
        elif (subject := without_topic(query.text)) != query.text:
            result = self.search(replace(query, text=subject), trace, whole=False)
            if result.miss or (result.found and (result.found.is_category or not result.found.best.is_whole)):
                return None
        else:
            return None
        result.notices.append("The map data may not answer the question itself; this is the place that it is about.")
        return result

    def _without_purpose(self, text: Text, query: Query, trace: Trace) -> Result | None:
        if not (span := purpose(text)):
            return None
        result = self.search(replace(query, text=str(text.without(*span))), trace, whole=False)
        if not (result.found and result.found.is_category):
            return None
        ignored = ", ".join(filter(None, (result.asked.ignored, str(text.part(*span)))))
        return replace(result, asked=replace(result.asked, ignored=ignored))

    def _without_qualifier(self, text: Text, query: Query, trace: Trace) -> Result | None:
        if not (span := self.settler.unknown_qualifier(text)):
            return None
        result = self.search(replace(query, text=str(text.without(*span))), trace, whole=False)
        result.notices.append(f'"{text.part(*span)}" is not a known area, and was left out. Check the town.')
        result.certain = False
        return result

    def plain_town(self, query: Query) -> Resolution | None:
        """The town that a whole text plainly names, found without opening any region."""
        area = self.gazetteer.find(query.text, query.bias, query.region_code)
        if area is None or area.quality < PLAINLY_NAMED:
            return None
        result = self._area_result(area, query, Trace(), prefer_installed=False)
        return Resolution(result.entries[0].place, result.certain, tuple(result.notices))

    def _whole_area(self, text: Text, query: Query) -> tuple[AreaMatch | None, float]:
        """The town, state or country that the whole text names, and how likely it is to be meant."""
        area = (
            self.gazetteer.find(query.text, query.bias, query.region_code)
            if self.settler.names_only_areas(text)
            else None
        )
        if area is None and any(text.phrases_of(Role.FACT)) and not text.category:
            core = text.part(*text.name_spans[-1])
            area = (
                self.gazetteer.find(str(core), query.bias, query.region_code)
                if self.settler.names_only_areas(core)
                else None
            )
        if area is None or is_far_fetched(area, text, query):
            return None, 0
        return area, area.area.prominence - _OBSCURE_NAME_COST * (1 - area.quality)

    def _by_its_centre(self, query: Query) -> AreaMatch | None:
        """The town of "downtown Lyon" or "Lyon city centre"."""
        name = without_centre(query.text)
        town = self.gazetteer.find(name, query.bias, query.region_code) if name != query.text else None
        return town if town and town.area.is_settlement and town.quality >= PLAINLY_NAMED else None

    def _area_result(self, found: AreaMatch, query: Query, trace: Trace, *, prefer_installed: bool) -> Result:
        namesakes = [found.area, *found.rivals]
        if prefer_installed and found.rivals:
            namesakes.sort(key=lambda area: self.sources.installed_for(area) is None)
        trace.note("area", "the whole text names", *(f"{area.name} ({area.country_code})" for area in namesakes))
        place, *others = (self.gazetteer.place(area, query.language) for area in namesakes)
        notices = (
            [f"Taken to be {place.label}. There is also {' and '.join(other.label for other in others)}."]
            if others
            else []
        )
        if found.quality < BELIEVABLE_QUALITY:
            notices.append(f"Only a loosely related town was found: {place.label}. It may not be the place meant.")
        is_sure = found.certain and found.quality >= PLAINLY_NAMED
        is_village = (
            found.area.is_settlement
            and found.area.population < _BARELY_KNOWN
            and any(match.area == found.area for match in self.gazetteer.named(fold(query.text)))
        )
        if is_village and not (notices or query.bias or query.region_code):
            notices.append(f"Taken to be {place.label}. If something else is meant, add its town or country.")
        certain, located = is_sure and not notices, not (others or is_village)
        return Result([SummaryEntry(place)], notices=notices, certain=certain, located=located, is_village=is_village)

    def _round_a_position(self, text: Text, query: Query, trace: Trace) -> Result | None:
        """ "Cafes near 50.77, 6.08", or near a plus code or a postcode."""
        may_be_one = text.phrases_of(Role.CATEGORY, Role.ATTRIBUTE) and not text.glued().isalpha()
        for split in marked_splits(text) if may_be_one else ():
            if split.relation is None or split.wanted.category is None:
                continue
            where = replace(query, text=_after(query.text, text, len(text) - len(split.anchor)))
            postcode = None if (place := self.direct.position(where)) else self.direct.postcode(split.anchor, where)
            if anchor := place or (postcode and postcode.place):
                result = self.search(replace(query, text=str(split.wanted), bias=Bias(anchor.point)), trace)
                if result.found:
                    result.found.anchor = anchor.name
                return result
        return None

    def _halfway(self, text: Text, query: Query, trace: Trace) -> Result | None:
        """ "Cafes between the station and the cathedral, Aachen". The second end tells where the first is."""
        if not (parts := between(text)):
            return None
        wanted, *ends = parts
        places: list[Place] = []
        notices, bias = [], query.bias
        for end in reversed(ends):
            result = self.search(replace(query, text=str(end), bias=bias, limit=1), trace, whole=False)
            if result.miss:
                return result
            places.insert(0, result.entries[0].place)
            notices += result.notices
            bias = Bias(places[0].point)
        first, second = places
        eastwards = wrap_longitude(second.point.lng - first.point.lng)
        middle = Point((first.point.lat + second.point.lat) / 2, wrap_longitude(first.point.lng + eastwards / 2))
        result = self.search(replace(query, text=str(wanted), bias=Bias(middle)), trace, whole=False)
        result.notices += [*notices, f"Distances are from the point halfway between {first.label} and {second.label}."]
        return result

    def _records(self, outcome: Outcome, text: Text, query: Query) -> Result:
        if query.confined:
            held = held_to(query.confined, outcome.found, naming(query))
            if isinstance(held, NotFound):
                return Result([], outcome.found.asked, miss=held)
            outcome = outcome._replace(found=held)
        found, language = outcome.found, naming(query)
        entries = [
            SummaryEntry(place_of(one.record, self.gazetteer, language), one.distance_m, bool(one.approximate))
            for one in found.candidates[: query.limit]
        ]
        notices = list(doubts(outcome, entries[0].place, text, query, self.gazetteer))
        certain = not notices and len(found.candidates) == 1
        if outcome.mention and outcome.mention.lead is Role.NEAR:
            found.anchor = found.anchor or outcome.mention.area.name
        return Result(entries, found.asked, notices, certain, says_where(outcome), found=found)

    def _miss(self, outcome: Outcome, text: Text, query: Query) -> Result:
        mention = outcome.mention
        if (
            mention is None
            and not outcome.found.is_category
            and not self.gazetteer.named(text.folded())
            and (area := self.gazetteer.find_misspelt(query.text, query.bias, query.region_code))
        ):
            place = self.gazetteer.place(area.area, query.language)
            return Result(
                [SummaryEntry(place)],
                notices=[f"Nothing has exactly that name; it was read as {place.label}."],
                certain=False,
            )
        town = self.gazetteer.place(mention.area, query.language) if mention else None
        is_town = mention is not None and _says_which_town(mention, text)
        return Result([], outcome.found.asked, miss=self._reason(outcome, town, query), town=town if is_town else None)

    def _reason(self, outcome: Outcome, town: Place | None, query: Query) -> ThatawayError:
        mention, found = outcome.mention, outcome.found
        if mention and town and mention.covered is None:
            error = self.not_covered([town])
            if not mention.area.is_settlement and self.gazetteer.find(str(mention.rest)):
                return NotCovered(f'No town called "{mention.rest}" is known in {town.name}. {error}')
            if not mention.firm and mention.score < BELIEVABLE_QUALITY:
                return NotCovered(f"Nothing in the installed regions matches. If a town is meant by it: {error}")
            return error
        if outcome.unserved_bias and mention is None:
            return self.not_covered([self.direct.at(outcome.unserved_bias, "", "The location bias")])
        if found.is_category and mention is None and query.bias is None:
            return InvalidArgument(
                'Say where to search: add a town, a landmark or an address to the text, as in "cafes near the station'
                ' in Lyon", or set locationBias. Ask the user if their location is not known.'
            )
        return NotFound(" ".join([_nothing(found, mention, query), *self._remarks(mention, town)]))

    def _remarks(self, mention: Mention | None, town: Place | None) -> list[str]:
        if mention and town and mention.covered:
            partly = f"{town.label} is only partly covered, so it may lie in the part that is not installed."
            return [] if mention.covered.wholly else [partly]
        names = [index.region_name for index in self.sources.installed()]
        listed = ", ".join(names[:_MOST_REGIONS_NAMED]) + (" and others" if len(names) > _MOST_REGIONS_NAMED else "")
        return [
            f"Only the installed regions were searched ({listed or 'none'}); if it is elsewhere, name its town.",
            *map(str, self.obstacles()),
        ]


def _nothing(found: Found, mention: Mention | None, query: Query) -> str:
    where = f" in {mention.area.name}" if mention else " nearby" if query.bias else ""
    if found.is_category:
        return f"The map data records no such place{where}{' that meets the conditions' * found.asked.filters}."
    return f"Nothing in the map data matches that{where}. It may be unmapped, or mapped under another name."


def _says_which_town(mention: Mention, text: Text) -> bool:
    """ "Eiffel Tower Paris" does. "Mount Washington" and "Washington Square Park" do not."""
    if not mention.area.is_settlement:
        return False
    is_address = any(token.word[0].isdigit() for token in mention.rest.tokens)
    is_qualifier = mention.span[0] > 1 or text.tokens[0].is_character
    return mention.firm or is_address or is_qualifier


def _after(typed: str, text: Text, start: int) -> str:
    """What was typed after a token, signs and all."""
    position = 0
    for token in text.tokens[:start]:
        position = typed.find(token.typed, position) + len(token.typed)
    return typed[position:].strip()
