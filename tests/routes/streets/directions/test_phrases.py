from itertools import product

import pytest

from thataway.routes.streets.directions import has_language
from thataway.routes.streets.directions.manoeuvres import Action, Manoeuvre
from thataway.routes.streets.directions.phrases import Phrases, Signage

LANGUAGES = [
    "ar",
    "bg",
    "ca",
    "cs",
    "da",
    "de",
    "el",
    "es",
    "et",
    "fi",
    "fr",
    "he",
    "hi",
    "hu",
    "id",
    "it",
    "ja",
    "ko",
    "mn",
    "nb",
    "nl",
    "no",
    "pl",
    "pt",
    "pt-BR",
    "pt-PT",
    "ro",
    "ru",
    "sk",
    "sl",
    "sv",
    "tr",
    "uk",
    "vi",
    "zh",
    "zh-TW",
]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_words_every_manoeuvre_in_its_own_way(language):
    assert has_language(language)
    phrases, english = Phrases(language), Phrases("en")
    sights = (Signage(), Signage("R1"), Signage("R1", True), Signage(is_path=True), Signage("", sign="S1"))
    for action, angle, seen in product(Action, (-90, 0, 90), sights):
        manoeuvre = Manoeuvre(action, 1, 1, angle, 23)
        text = phrases.instruction(manoeuvre, seen)
        assert "{" not in text
        assert text != english.instruction(manoeuvre, seen) or text == "Continue."
        assert action in (Action.STAIRS, Action.DISMOUNT) or (seen.road in text and seen.sign in text)
        assert ("23" in text) == (action is Action.ROUNDABOUT)
    turns = {
        phrases.instruction(Manoeuvre(Action.TURN, 1, 1, angle), Signage())
        for angle in (0, 45, 90, 145, 180, -145, -90, -45)
    }
    headings = {phrases.instruction(Manoeuvre(Action.HEAD, 0, 0, angle), Signage()) for angle in range(0, 360, 45)}
    assert len(turns) == len(headings) == 8
    assert len({phrases.arrival(angle) for angle in (None, -90, 90)}) == 3


def test_a_language_that_is_lacking_is_known_to_be():
    assert has_language("en-AU")
    assert has_language("de-AT")
    assert not has_language("th")
