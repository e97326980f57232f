"""The Markdown summary of a search: one paragraph a place, each on one line and citing only its own index."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from thataway.core.ids import Origin
from thataway.core.place import Kind, Place
from thataway.places.describe.facts import LINKS, cuisine_labels, opening_of, recorded
from thataway.places.describe.markdown import escaped
from thataway.places.describe.measures import distance_text, span_text, when_text
from thataway.places.describe.naming import kind_of
from thataway.places.describe.phrasebook import Phrases, phrases_in
from thataway.places.language import has_latin
from thataway.places.vocabulary.attributes import recorded_attributes
from thataway.places.vocabulary.categories import PRIMARY_KEYS, classify, label, main_kind
from thataway.places.vocabulary.guidebook import GUIDE, reasons
from thataway.places.vocabulary.kinds import lineage
from thataway.places.vocabulary.meanings import MINUTES_PER_DAY, NOW, Asked, Attribute, Fact, OpeningTime, Verdict, Wish
from thataway.places.vocabulary.stored import FACT_TAGS

_KINDS_KEPT = 2048
_NAMED_BY_CUISINE = ("amenity/restaurant/", "amenity/cafe/", "amenity/ice_cream")
_TODAY = OpeningTime(days_ahead=0)
_VOWEL_SOUND = re.compile(r"[aioAEIO]|e(?!u)|u(?!ni|s[eu]|ti|kr|ro)|[FHLMNRSX][A-Z]")


class SummaryEntry(NamedTuple):
    place: Place
    distance_m: float | None = None
    """In a straight line from the anchor."""
    approximate: bool = False
    """It is not quite what was asked for: the street for a house number, say."""
    remark: str = ""
    """A sentence to follow its introduction."""


def summarise(
    entries: Sequence[SummaryEntry],
    asked: Asked,
    *,
    now: datetime,
    language: str = "",
    anchor: str = "",
    extended: bool = False,
) -> str:
    """`anchor` names what the distances are measured from; without it they are from the location bias."""
    if not entries:
        return ""
    phrases = phrases_in(language)
    writer = _Writer(asked, now, phrases, escaped(anchor), extended)
    paragraphs = [writer.paragraph(index, entry) for index, entry in enumerate(entries)]
    caveats = [phrases["ignored"].format(escaped(asked.ignored))] if asked.ignored else []
    caveats += [phrases[f"wish {wish}"] for wish in asked.wishes]
    if caveats:
        paragraphs.append(phrases["space"].join(caveats))
    return "\n\n".join(paragraphs)


@dataclass(slots=True)
class _Writer:
    asked: Asked
    now: datetime
    phrases: Phrases
    anchor: str
    extended: bool

    def paragraph(self, index: int, entry: SummaryEntry) -> str:
        place, phrases = entry.place, self.phrases
        kind = kind_of(place, phrases["language"])
        sentences = [self._introduction(index, entry, kind)]
        if entry.remark:
            sentences.append(entry.remark)
        if entry.approximate:
            sentences.append(phrases["approximate"])
        if "cuisine" in place.tags:
            cuisines = cuisine_labels(place.tags, phrases["language"])
            if len(cuisines) > 1 or (cuisines and not main_kind(place.tags).startswith(_NAMED_BY_CUISINE)):
                sentences.append(self._field("cuisine", escaped(phrases["comma"].join(cuisines))))
        if (
            self._asks_for_the_best()
            and place.id.origin is not Origin.LANDMARK
            and (recorded_reasons := reasons(place.tags))
        ):
            sentences.append(
                self._field("reasons", phrases["comma"].join(phrases[f"reason {one}"] for one in recorded_reasons))
            )
        if self.extended or self.asked.facts or self.asked.filters:
            sentences += [*self._hours(place), *self._facts(place), *self._attributes(place)]
        return phrases["space"].join(sentences)

    def _asks_for_the_best(self) -> bool:
        return Wish.RATINGS in self.asked.wishes or any(key.startswith(GUIDE) for key in self.asked.keys)

    def _introduction(self, index: int, entry: SummaryEntry, kind: str) -> str:
        place, phrases = entry.place, self.phrases
        name = escaped(place.name)
        called = _with_article(kind, bool(name)) if phrases["language"] == "en" else kind
        text = f"**{name or escaped(kind)}** [{index}]{_other_script(place, phrases)}"
        text += phrases["is" if name else "is unnamed"].format(escaped(called + self._other_kind(place)))
        is_site = place.kind is Kind.POINT_OF_INTEREST
        if address := escaped(place.address):
            text += phrases["at" if is_site and "addr:street" in place.tags else "in"].format(address)
        if entry.distance_m is not None:
            distance = distance_text(entry.distance_m, place.country_code, phrases)
            text += phrases["from anchor" if self.anchor else "from bias"].format(distance, self.anchor)
        return text.removesuffix(".") + phrases["stop"]

    def _other_kind(self, place: Place) -> str:
        """The kind that was asked for, where it is not the main one: a bank's cash machine."""
        is_another = (
            self.asked.keys
            and not self._asks_for_the_best()
            and self.asked.keys.isdisjoint(lineage(main_kind(place.tags)))
        )
        if not (found := classify(place.tags) if is_another else None):
            return ""
        language = self.phrases["language"]
        kinds = (key for key in found.keys if key in self.asked.keys and key.partition("/")[0] in PRIMARY_KEYS)
        others = (label(key, language) for key in kinds)
        return next((f" ({other})" for other in others if other != label(found.main, language)), "")

    def _hours(self, place: Place) -> Iterator[str]:
        if self.asked.when is None and Fact.HOURS not in self.asked.facts and not self.extended:
            return
        if hours := recorded("hours", place.tags):
            yield from self._opening(place, self.asked.when or NOW)
            yield self._field("hours", escaped(hours))
        elif self.asked.when is not None:
            yield self.phrases["hours unknown"]
        elif Fact.HOURS in self.asked.facts:
            yield self._field("hours", "")

    def _opening(self, place: Place, when: OpeningTime) -> Iterator[str]:
        phrases = self.phrases
        opening = opening_of(place, when, self.now)
        if opening.day is None:
            yield phrases["hours unreadable"]
            return
        state = "open not throughout" if when.throughout and opening.answer is Verdict.NO else f"open {opening.answer}"
        text = phrases[state].format(when_text(when, opening, phrases))
        if opening.spans:
            # The next day's hours say nothing more where this day's run into them.
            spans = [span for span in opening.spans if span.start < MINUTES_PER_DAY] or opening.spans
            text += f" ({', '.join(map(span_text, spans))})"
        yield text + phrases["stop"]
        if opening.holiday:
            yield phrases["holiday"]
        # "Open today" would mislead once today's hours are over.
        if when == _TODAY and opening.answer is Verdict.YES:
            yield phrases[f"open {opening_of(place, NOW, self.now).answer}"].format(phrases["now"]) + phrases["stop"]

    def _facts(self, place: Place) -> Iterator[str]:
        if (
            Fact.ADDRESS in self.asked.facts
            and place.kind is Kind.POINT_OF_INTEREST
            and "addr:housenumber" not in place.tags
        ):
            yield self.phrases["no address"]
        for fact in FACT_TAGS if self.extended else self.asked.facts:
            if fact in FACT_TAGS and fact != Fact.HOURS:
                text = recorded(fact, place.tags)
                if text or fact in self.asked.facts:
                    yield self._field(fact, f"<{text}>" if text and fact in LINKS else escaped(text))

    def _attributes(self, place: Place) -> Iterator[str]:
        known = recorded_attributes(place.tags)
        wanted = dict.fromkeys(self.asked.attributes)
        if self.extended or Fact.FEE in self.asked.facts:
            wanted |= {attribute: None for attribute in known if self.extended or attribute is Attribute.FREE}
        if self.extended and "wheelchair" in place.tags:
            wanted[Attribute.WHEELCHAIR] = None
        for attribute in wanted:
            answer = known.get(attribute, Verdict.UNKNOWN)
            is_limited = attribute is Attribute.WHEELCHAIR and place.tags.get("wheelchair") == "limited"
            yield self._field(f"has {attribute}", self.phrases["limited" if is_limited else answer])

    def _field(self, name: str, text: str) -> str:
        phrases = self.phrases
        return f"{phrases[name]}{phrases['colon']}{(text or phrases['unknown']).removesuffix('.')}{phrases['stop']}"


def _other_script(place: Place, phrases: Phrases) -> str:
    """For a reader of English, both names of a place whose own is in another script: one to read, one to show."""
    own, english = place.tags.get("name", place.name), place.tags.get("name:en", "")
    if phrases["language"] != "en" or not own or has_latin(own) or not has_latin(english):
        return ""
    other = own if place.name == english else "" if has_latin(place.name) else english
    return other and f" ({escaped(other)})"


@lru_cache(_KINDS_KEPT)
def _with_article(kind: str, is_named: bool) -> str:
    """An English label inside a sentence: "Italian Restaurant" gives "an Italian restaurant"."""
    proper = phrases_in("en")["proper words"].split()
    text = " ".join(word if word in proper or word.isupper() else word.lower() for word in kind.split())
    if not is_named:
        return f"an unnamed {text}"
    return f"{'an' if _VOWEL_SOUND.match(text) else 'a'} {text}"
