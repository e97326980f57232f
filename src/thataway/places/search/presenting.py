"""Turns a record into a place: its name in the language asked for, and its address as its country writes it."""

from collections.abc import Sequence

from thataway.core.place import Kind, Place
from thataway.places.folding import UNSPACED_RUN
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.language import has_latin, load_table
from thataway.places.query import Query
from thataway.places.record import Record, Tags

_TABLE = load_table("addresses")
_NUMBER_FIRST, _POSTCODE_LAST, _LARGEST_FIRST = (
    frozenset(_TABLE[key].split()) for key in ("number_first", "postcode_last", "largest_first")
)
_TRADITIONAL_REGIONS = frozenset({"TW", "HK", "MO"})
_LATIN_NAMES = ("name:en", "int_name", "name:ja-Latn", "name:ja_rm", "name:ko-Latn")
_LOCAL = "und"
_AREAS = frozenset({Kind.TOWN, Kind.STATE})


def naming(query: Query) -> str:
    """The language in which to name places. With none asked for, a query in another script gets the local names."""
    return query.language or ("" if has_latin(query.text) or not any(map(str.isalpha, query.text)) else _LOCAL)


def name_of(record: Record, language: str) -> str:
    name = _translated(record.tags, language)
    return _street_line(name, record) if record.kind is Kind.ADDRESS else name


def place_of(record: Record, gazetteer: Gazetteer, language: str) -> Place:
    country_code = record.locality.country_code
    address = _address(record, gazetteer, language)
    extent = record.extent if record.wkb else None
    return Place(
        record.id, record.kind, name_of(record, language), address, country_code, record.tags, extent, record.entrances
    )


def _translated(tags: Tags, language: str) -> str:
    keys: Sequence[str] = ()
    if not language:
        keys = () if has_latin(tags.get("name", "")) else _LATIN_NAMES
    else:
        base, *subtags = language.split("-")
        base = base.lower()
        if base == "zh" and not any(len(subtag) == len("Hant") for subtag in subtags):
            subtags = ["Hant" if _TRADITIONAL_REGIONS.intersection(map(str.upper, subtags)) else "Hans"]
        keys = [*(f"name:{base}-{subtag}" for subtag in subtags), f"name:{base}"]
    return next((tags[key] for key in (*keys, "name", "name:en", "brand", "addr:housename") if key in tags), "")


def _street_line(street: str, record: Record) -> str:
    tags = record.tags
    number = "-".join(filter(None, (tags.get("addr:block_number"), tags.get("addr:housenumber"))))
    if not (street and number):
        return street
    return f"{number} {street}" if record.locality.country_code in _NUMBER_FIRST else f"{street} {number}"


def _address(record: Record, gazetteer: Gazetteer, language: str) -> str:
    tags, (town, geonames_id, country_code) = record.tags, record.locality
    if record.kind in _AREAS:
        country = gazetteer.country(country_code)
        return gazetteer.name_in(country, language) if country else ""
    if (
        (language != _LOCAL if language else not has_latin(town))
        and geonames_id
        and (area := gazetteer.by_id(geonames_id))
        and tags.get("addr:city", town) in (town, "")
    ):
        town = gazetteer.name_in(area, language)
    else:
        town = tags.get("addr:city") or town
    street = (
        tags.get("addr:street")
        or tags.get("addr:place")
        or tags.get("addr:quarter", "") + tags.get("addr:neighbourhood", "")
    )
    line, postcode = _street_line(street, record), tags.get("addr:postcode", "")
    if country_code in _LARGEST_FIRST and UNSPACED_RUN.search(line):
        return " ".join(filter(None, (postcode, town, line)))
    locality = (town, postcode) if country_code in _POSTCODE_LAST else (postcode, town)
    return ", ".join(filter(None, (line, " ".join(filter(None, locality)))))
