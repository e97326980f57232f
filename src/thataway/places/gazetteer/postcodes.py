"""Postcodes as places: "90210, USA", "Beverly Hills, CA 90210", "SW1A 1AA", "52062 Aachen"."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import orjson

from thataway.core.errors import NotFound, Unavailable
from thataway.core.geo import Box
from thataway.core.http import Http
from thataway.core.ids import Origin, PlaceId
from thataway.core.notices import Notice
from thataway.core.once import once
from thataway.core.place import Kind, Place
from thataway.core.settings import Settings
from thataway.places.folding import fold
from thataway.places.gazetteer import notices
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.postcode_files import SHAPES_FILE, PostcodeEntry, PostcodeFiles, compact
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Bias, Resolution

_MAX_WORDS = 12
_MAX_CODE_LENGTH = 10
_WORD = re.compile(r"[^\s,;()〒]+")
_LABEL = re.compile(r"\b(?:zip(?: ?code)?|post(?:al)? ?code|plz)\b:?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_ANY_CODE = re.compile(rf"(?=\D*\d)(?:[A-Z0-9 -]{{2,{_MAX_CODE_LENGTH}}})")
_BASE_36 = 36
_RADIUS_M = 2_000
_TOWN_MARGIN_M = 15_000

# GeoNames lists only the first part of these countries' codes. Each pattern picks it out of a code without spaces.
_FIRST_PARTS = {
    **dict.fromkeys(("GB", "GG", "IM", "JE"), r"([A-Z]{1,2}\d[A-Z\d]?)(?:\d[A-Z]{2})?"),
    "AR": r"[A-Z]?(\d{4})(?:[A-Z]{3})?",
    "BR": r"(\d{5})(?:\d{3})?",
    "CA": r"([A-Z]\d[A-Z])(?:\d[A-Z]\d)?",
    "CL": r"(\d{3})\d{4}",
    "IE": r"([A-Z]\d[\dW])(?:[A-Z\d]{4})?",
    "MT": r"([A-Z]{3})\d{4}",
    "NL": r"(\d{4})(?:[A-Z]{2})?",
    "US": r"(\d{5})(?:\d{4})?",
}
_PADDING = {"BR": "000", "CL": "0000"}
# Whole codes that no other country's look like, so that they need no country beside them.
_UNMISTAKABLE = {
    "GB": re.compile(r"(?!GY|IM|JE)[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}"),
    "CA": re.compile(r"[A-Z]\d[A-Z] ?\d[A-Z]\d"),
}
_ZIP = re.compile(r"\d{5}(?:-\d{4})?")


class _Mention(NamedTuple):
    code: str
    country_code: str
    areas: tuple[Area, ...] = ()
    """The namesakes that the other words may mean, the likeliest first."""
    guessed: bool = False
    """Nothing but the code's shape says which country it is in."""


class Postcodes:
    def __init__(self, settings: Settings, http: Http, gazetteer: Gazetteer) -> None:
        self._files = PostcodeFiles(settings, http)
        self._gazetteer = gazetteer

    @once
    def _shapes(self) -> dict[str, str]:
        shapes: dict[str, str] = orjson.loads(SHAPES_FILE.read_bytes())
        return shapes

    def fits(self, code: str, country_code: str) -> bool:
        """Whether a text has the shape of a country's postcodes."""
        shape = _FIRST_PARTS.get(country_code) or self._shapes.get(country_code)
        return any(re.fullmatch(shape, form) for form in (code.upper(), compact(code))) if shape else False

    def find(self, text: str, region_code: str = "", bias: Bias | None = None, language: str = "") -> Resolution | None:
        """The postcode that a whole text names, with or without its town, state and country. None for other texts.

        Where the code cannot be placed, the answer is the town named with it, or else NotFound or Unavailable.
        """
        mentions = list(self._mentions(text, region_code, bias))
        if not mentions:
            return None
        # ZIP codes are at hand, and one that lies in the town named settles "Paris 75460" without a download.
        for mention in mentions:
            if mention.country_code == "US" and mention.areas and mention.areas[0].is_settlement:
                with suppress(NotFound):
                    return self._resolve(mention, language)
        mention = mentions[0]
        try:
            return self._resolve(mention, language)
        except (NotFound, Unavailable) as error:
            if mention.areas and mention.areas[0].is_settlement:
                town = self._gazetteer.place(mention.areas[0], language)
                return Resolution(town, False, (notices.TownForPostcode(error.notice, town),))
            raise type(error)(notices.PostcodeNeedsTown(error.notice)) from None

    def _mentions(self, text: str, region_code: str, bias: Bias | None) -> Iterator[_Mention]:
        for before, code, after in _splits(text):
            if not fold(before + after):
                yield from self._bare_mentions(code, region_code, bias)
                continue
            areas = self._areas(f"{before} {after}", region_code, bias)
            if not fold(before) and not after.lstrip().startswith(","):
                # In the US, "12345 Madison" is a house in a street.
                areas = [area for area in areas if area.country_code != "US" or not area.is_settlement]
            for country_code in dict.fromkeys(area.country_code for area in areas):
                if self.fits(code, country_code):
                    yield _Mention(code, country_code, tuple(a for a in areas if a.country_code == country_code))

    def _areas(self, text: str, region_code: str, bias: Bias | None) -> list[Area]:
        """Beside a postcode, two letters are a code however they are typed."""
        readings = self._gazetteer.readings(text.upper(), bias, region_code)
        is_code = len(fold(text)) <= len("DEU")
        return [r.area for r in readings if not r.rest and (is_code or r.quality >= BELIEVABLE_QUALITY)]

    def _bare_mentions(self, code: str, region_code: str, bias: Bias | None) -> Iterator[_Mention]:
        yield from (_Mention(code, country) for country, shape in _UNMISTAKABLE.items() if shape.fullmatch(code))
        nearby = bias and self._gazetteer.nearest_town(bias.centre)
        # Alone, "A1" is a road and "100" may be anything.
        if len(compact(code)) > len("A1A"):
            for country_code in filter(None, (nearby.country_code if nearby else "", region_code)):
                if self.fits(code, country_code):
                    yield _Mention(code, country_code)
        if _ZIP.fullmatch(code):
            yield _Mention(code, "US", guessed=True)

    def _resolve(self, mention: _Mention, language: str) -> Resolution:
        code, country_code = mention.code, mention.country_code
        listed = _listed_form(code, country_code)
        try:
            entry = self._files.entry(country_code, listed) or self._files.entry(country_code, country_code + listed)
        except Unavailable as error:
            raise Unavailable(notices.PostcodeLookupFailed(code, error.notice)) from None
        country = self._gazetteer.country(country_code)
        if entry is None or country is None:
            raise NotFound(notices.PostcodeUnknown(code, country.name if country else country_code))
        if mention.areas and not any(self._agrees(entry, area) for area in mention.areas):
            raise NotFound(notices.PostcodeElsewhere(code, self._address(entry, country, ""), mention.areas[0].name))
        place = Place(
            PlaceId(Origin.POSTCODE, int(compact(entry.code)[:_MAX_CODE_LENGTH], _BASE_36), entry.point),
            Kind.POSTCODE,
            entry.code,
            self._address(entry, country, language),
            country_code,
            extent=Box.around(entry.point, _RADIUS_M),
        )
        caveats: list[Notice] = []
        if mention.guessed:
            caveats.append(notices.ReadAsZipCode(code))
        if listed != compact(code) and country_code != "US":
            caveats.append(notices.PostalDistrictOnly(entry.code))
        return Resolution(place, not caveats, tuple(caveats))

    def _agrees(self, entry: PostcodeEntry, area: Area) -> bool:
        if area.level is Level.COUNTRY or any(m.area == area for m in self._gazetteer.named(fold(entry.state))):
            return True
        if area.is_settlement:
            return area.point.distance_to(entry.point) <= area.radius_m + _TOWN_MARGIN_M
        return self._gazetteer.holds(area, entry.point)

    def _address(self, entry: PostcodeEntry, country: Area, language: str) -> str:
        town = None if entry.place else self._gazetteer.nearest_town(entry.point)
        place = self._gazetteer.name_in(town, language) if town and town.country_code == country.country_code else ""
        parts = (entry.place or place, entry.state, self._gazetteer.name_in(country, language))
        return ", ".join(dict.fromkeys(filter(None, parts)))


def _splits(text: str) -> Iterator[tuple[str, str, str]]:
    """Each pair of words, and then each word, that could be a postcode, with the text round it."""
    if not _DIGIT.search(text):
        return
    text = _LABEL.sub(" ", unicodedata.normalize("NFKC", text))
    words = list(_WORD.finditer(text))
    if len(words) > _MAX_WORDS:
        return
    for size in (2, 1):
        for first, last in zip(words, words[size - 1 :], strict=False):
            code = " ".join(text[first.start() : last.end()].upper().split()).rstrip(".")
            before, after = text[: first.start()], text[last.end() :]
            if _ANY_CODE.fullmatch(code) and not _DIGIT.search(before + after):
                yield before, code, after


def _listed_form(code: str, country_code: str) -> str:
    first_part = re.fullmatch(_FIRST_PARTS.get(country_code, "(.*)"), compact(code))
    return first_part[1] + _PADDING.get(country_code, "") if first_part else compact(code)
