"""Names in other languages. GeoNames' alternate names come without their languages, so these are from elsewhere."""

import gettext
from collections import defaultdict

import pycountry
from babel import Locale
from babel.core import get_global

from scripts.gazetteer.sources import KNOWLEDGE, Record
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Level

GETTEXT_LOCALES = {"zh": "zh_CN", "zh_Hant": "zh_TW", "no": "nb"}
HAN_LANGUAGES = {"JP": "ja", "CN": "zh", "TW": "zh_Hant", "HK": "zh_Hant"}


def translate(records: list[Record]) -> None:
    countries = [record for record in records if record.level is Level.COUNTRY]
    states = [record for record in records if record.level is Level.STATE and record.codes]
    zone_towns = _zone_towns(records)
    for language in KNOWLEDGE["languages"]:
        locale = Locale.parse(language)
        for country in countries:
            if language != "en" and (name := locale.territories.get(country.country_code)):
                country.translations[language] = name
        for zone, town in zone_towns.items():
            if name := locale.time_zones.get(zone, {}).get("city"):
                town.translations[language] = name
        _translate_states(states, language, set(locale.territories.values()))
    for record in records:
        if record.level > Level.COUNTRY and record.country_code in HAN_LANGUAGES and (name := _han_name(record)):
            record.translations.setdefault(HAN_LANGUAGES[record.country_code], name)
    _add_known_names(records)


def _zone_towns(records: list[Record]) -> dict[str, Record]:
    """CLDR translates the town that each time zone is named after."""
    older_names = defaultdict(list)
    for alias, zone in get_global("zone_aliases").items():
        older_names[alias].append(zone)
    towns = {}
    for town in sorted(records, key=lambda record: record.population):
        city = fold(town.zone.rpartition("/")[2])
        if city and fold(town.name) in (city, f"{city} city"):
            towns |= dict.fromkeys([town.zone, *older_names[town.zone]], town)
    return towns


def _translate_states(states: list[Record], language: str, country_names: set[str]) -> None:
    """The catalogues hold some bad guesses, such as "Monaco" for the state of Mon."""
    languages = [GETTEXT_LOCALES.get(language, language)]
    catalogue = gettext.translation("iso3166-2", pycountry.LOCALES_DIR, languages, fallback=True)
    for state in states:
        iso_name = state.aliases[0]
        if (
            (name := catalogue.gettext(iso_name)) != iso_name
            and not set(name) & set(",[(")
            and name not in country_names
        ):
            state.translations[language] = name


def _han_name(record: Record) -> str | None:
    """The local name, where the Han names leave no doubt: one name, with or without a suffix such as 市."""
    names = sorted((alias for alias in record.aliases if all("\u3400" <= c <= "\u9fff" for c in alias)), key=len)
    official = tuple(name for name in names if f"{name}市" in names)
    names = [name for name in names if name.startswith(official or "")]
    if not names or not all(fold(name).startswith(fold(names[0])) for name in names):
        return None
    if len({name[: len(names[0])] for name in names}) > 1:
        # Nothing says which is the local form of the characters; only the simplified one can be told.
        return fold(names[0]) if record.country_code == "CN" else None
    return names[-1] if record.level < Level.TOWN else names[0]


def _add_known_names(records: list[Record]) -> None:
    towns, others = {}, {}
    for record in sorted(records, key=lambda record: record.population):
        if record.level is Level.TOWN:
            towns[f"{record.name}, {record.country_code}"] = record
        others |= dict.fromkeys(record.codes, record)
    areas = towns | others
    if unknown := (KNOWLEDGE["short_forms"].keys() | KNOWLEDGE["translations"].keys()) - areas.keys():
        raise SystemExit(f"names.toml names areas that the sources lack: {sorted(unknown)}")
    for key, forms in KNOWLEDGE["short_forms"].items():
        areas[key].short_forms = forms
    for key, names in KNOWLEDGE["translations"].items():
        areas[key].translations |= names
