"""The one normalisation of names. Indexes are keyed by it, so a change here needs them rebuilt.

Alphabets meet in ASCII. Han, kana and Hangul stay as they are, because romanising them merges unrelated
names (仙台 and 县台 are both "xian tai"); only the different forms of one character are merged.
"""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from anyascii import anyascii

_UNSPACED = "\u3005-\u3007\u3041-\u3096\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\ufa0e-\ufa29\U00020000-\U0003ffff"
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
"""In folded text, a run of Han, kana or Hangul. Such a run is always a word to itself."""

# NFKC would turn these into letters or spaces.
_SIGNS = re.compile("[™℠´]")
_INITIALS = re.compile(r"(?<![\w.'’])(?:[a-z]\.)+[a-z](?![\w'’])")
_APOSTROPHES = "'`’‘ʼʻ´"
_ELISION = re.compile(rf"(?<=[^\W\d])[{_APOSTROPHES}](?=\w{{2}})")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Arabic writes a final ya with or without its dots. Thai abbreviates "road" and "lane", and may set them off.
_OTHER_SPELLINGS = [
    (re.compile(usual), other)
    for usual, other in (
        (r"ى\b", "ي"),
        (r"ي\b", "ى"),
        (r"([ถซ])(?:นน|อย)", r" \1. "),
        (r"(ถนน|ซอย)", r" \1 "),
        (r"ถ\. ?", " ถนน"),
        (r"ซ\. ?", " ซอย"),
    )
]
_ARABIC_OR_THAI = re.compile("[\u0600-\u06ff\u0e00-\u0e7f]")
_KATAKANA = range(0x30A1, 0x30F7)
_KATAKANA_TO_HIRAGANA = -0x60
# The particle in 霞ヶ関 is written in all these ways.
_SMALL_KE = str.maketrans("ヶヵゖゕケ", "けけけけけ")
_LAST_CACHED = 0xFFFF


def fold(text: str) -> str:
    """Lower-case words joined by single spaces.

    Accents and apostrophes go ("McDonald's" is "mcdonalds", "Straße" is "strasse", "Köln" is "koln"), dotted
    initials join ("D.C." is "dc"), and other punctuation and symbols part words.
    """
    is_ascii = text.isascii()
    text = text.lower() if is_ascii else unicodedata.normalize("NFKC", _SIGNS.sub("", text)).casefold()
    if "." in text:
        text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if is_ascii:
        return b" ".join(text.encode().translate(_ASCII_FOLDS, b"'`").split()).decode()
    text = text.replace("ου", "ou").replace("ού", "ou").translate(_FOLDS)
    if not text.isascii():
        text = UNSPACED_RUN.sub(r" \g<0> ", text)
    return " ".join(text.split())


def spellings(name: str) -> list[str]:
    """Every folded form under which to index a name, `fold(name)` first.

    "Köln" is also typed "Koeln" and "L'Aquila" "L Aquila". `fold` cannot merge these itself: "ue" is not always "ü".
    """
    if name.isascii() and "'" not in name and "`" not in name:
        return [folded] if (folded := fold(name)) else []
    lower = unicodedata.normalize("NFC", name).lower()
    others = {lower.translate(_UMLAUTS), _ELISION.sub(" ", lower)}
    if _ARABIC_OR_THAI.search(lower):
        others.update(usual.sub(other, lower) for usual, other in _OTHER_SPELLINGS)
    others.discard(lower)
    return [form for form in dict.fromkeys([fold(name), *sorted(map(fold, others))]) if form]


@cache
def _han_variants() -> dict[str, str]:
    table = files(__package__) / "gazetteer" / "data" / "han_variants.txt"
    return {line[0]: line[1] for line in table.read_text(encoding="utf-8").split()}


def _fold_character(character: str) -> str:
    character = character.translate(_SMALL_KE)
    if ord(character) in _KATAKANA:
        return chr(ord(character) + _KATAKANA_TO_HIRAGANA)
    if UNSPACED_RUN.match(character):
        return _han_variants().get(character, character)
    category = unicodedata.category(character)
    if character in _APOSTROPHES or (category == "Cf" and character != "\u200b"):
        return ""
    if category[0] in "LMN":
        return "".join(filter(str.isalnum, anyascii(character))).lower()
    return " "


class _Folds(dict[int, str]):
    """A translation table that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = _fold_character(chr(code))
        if code <= _LAST_CACHED:
            self[code] = folded
        return folded


_FOLDS = _Folds()
_ASCII_FOLDS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256))
