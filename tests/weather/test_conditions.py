import tomllib
from importlib.resources import files

import pytest

from thataway.weather.conditions import SkyCondition, describe

LANGUAGES = tomllib.loads(files("thataway.weather").joinpath("data/conditions.toml").read_text("utf-8"))


@pytest.mark.parametrize(
    ("tag", "phrase"),
    [
        ("", ("Heavy thunderstorm", "en")),
        ("tlh", ("Heavy thunderstorm", "en")),
        ("pt-BR", ("Trovoada forte", "pt")),
        ("DE-at", ("Schweres Gewitter", "de")),
        ("zh-Hans-CN", ("强雷暴", "zh")),
        ("zh-TW", ("強雷暴", "zh-Hant")),
        ("zh-Hant-HK", ("強雷暴", "zh-Hant")),
    ],
)
def test_a_tag_gets_the_closest_language_and_is_told_which(tag, phrase):
    assert describe(SkyCondition.HEAVY_THUNDERSTORM, tag) == phrase


def test_every_language_tells_every_condition_apart():
    for language in LANGUAGES:
        assert len({describe(condition, language).text for condition in SkyCondition}) == len(SkyCondition)
