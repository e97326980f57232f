import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thataway.core.text import clean

HIDDEN_WORD = "".join(chr(0xE0000 + ord(letter)) for letter in "hidden")


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Esc \x1b[2J\x9b31m\x07", "Esc [2J31m"),
        ("one\r\n\ttwo\u2028three", "one two three"),
        ("\u202eevil\u202c \u2066x\u2069\u200e\u061c", "evil x"),
        (f"Diner{HIDDEN_WORD}", "Diner"),
        ("Haupt\xadbahn\u200bhof\ufeff\u3164", "Hauptbahnhof"),
        ("pay\u200dpal\u200c", "paypal"),
        ("a\ufe00\ufe01\U000e0100", "a"),
        ("葛\U000e0100\U000e0101\U000e0102飾", "葛\U000e0100飾"),
        ("می\u200c\u200d\u200c\u200cخانه", "می\u200cخانه"),
        ("\ud800x", "x"),
    ],
)
def test_hidden_and_steering_characters_are_removed(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "کتاب\u200cخانه",
        "ශ්\u200dරී ලංකා",
        "क्\u200dष",
        "葛\U000e0100飾区",
        "ᠮᠣᠩᠭ\u180bᠣᠯ",
        "👩\u200d🍳 ❤\ufe0f 🏳\ufe0f\u200d🌈",
        "Cafe\u0301 Việt ที่นี่ ދިވެހި\xa0שָׁלוֹם",
    ],
)
def test_the_joiners_and_marks_of_real_scripts_stay(text):
    assert clean(text) == text


@given(st.text(st.characters(categories=("Cc", "Cf", "Cs", "Mn", "Lo", "Ll", "So", "Zl"))))
def test_cleaning_twice_changes_nothing_and_leaves_no_control_character(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned
    assert not {unicodedata.category(character) for character in cleaned} & {"Cc", "Cs", "Zl"}
