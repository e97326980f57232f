"""Weather conditions, and their descriptions in each language."""

import tomllib
from enum import IntEnum, auto
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from thataway.core.languages import closest_language


class SkyCondition(IntEnum):
    """In order of severity."""

    CLEAR = auto()
    MOSTLY_CLEAR = auto()
    PARTLY_CLOUDY = auto()
    CLOUDY = auto()
    FOG = auto()
    DRIZZLE = auto()
    LIGHT_SHOWERS = auto()
    LIGHT_RAIN = auto()
    SHOWERS = auto()
    RAIN = auto()
    HEAVY_SHOWERS = auto()
    HEAVY_RAIN = auto()
    RAIN_AND_SNOW = auto()
    LIGHT_SNOW_SHOWERS = auto()
    LIGHT_SNOW = auto()
    SNOW_SHOWERS = auto()
    SNOW = auto()
    HEAVY_SNOW_SHOWERS = auto()
    HEAVY_SNOW = auto()
    FREEZING_RAIN = auto()
    THUNDERSTORM = auto()
    HEAVY_THUNDERSTORM = auto()

    @property
    def is_wet(self) -> bool:
        return self >= SkyCondition.DRIZZLE

    @property
    def is_snow(self) -> bool:
        return SkyCondition.LIGHT_SNOW_SHOWERS <= self <= SkyCondition.HEAVY_SNOW

    @property
    def is_hazard(self) -> bool:
        return self >= SkyCondition.FREEZING_RAIN

    @property
    def is_thunder(self) -> bool:
        return self >= SkyCondition.THUNDERSTORM


class ConditionText(NamedTuple):
    text: str
    language: str


def describe(condition: SkyCondition, language: str) -> ConditionText:
    """The description in the closest language that we have to a BCP 47 tag, else in English."""
    phrases = _phrases()
    return phrases[closest_language(language, phrases)][condition]


@cache
def _phrases() -> dict[str, dict[SkyCondition, ConditionText]]:
    tables = tomllib.loads(files(__package__).joinpath("data/conditions.toml").read_text("utf-8"))
    return {
        tag.lower(): {condition: ConditionText(table[condition.name.lower()], language) for condition in SkyCondition}
        for language, table in tables.items()
        for tag in (language, *table.get("also_for", ()))
    }
