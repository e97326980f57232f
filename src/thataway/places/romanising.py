"""Latin spellings of Chinese, Japanese and Korean names, for places that the map names in no other script."""

import re
import unicodedata

from anyascii import anyascii

from thataway.places.name_words import concepts_of, name_terms

HAN = re.compile("[\u3400-\u9fff]")

_HANGUL = re.compile("[가-힣]")
_DOUBLING, _LONG_VOWEL = re.compile("っ(.)"), "ー"
# A small kana replaces the vowel before it: きょ is kyo, しょ is sho, ふぁ is fa.
_SMALL_KANA = re.compile("(.)([ぁぃぅぇぉゃゅょ])")
_SOFT_CONSONANTS = ("sh", "ch", "j")
# Korean stops are hard at the end of a syllable, unless a vowel follows.
_FINAL_STOP = re.compile(r"(?:(?<!n)g|kk|b|d|s|ss|j|ch)(?![a-zAEIOUWY])")
_HARD = {"g": "k", "kk": "k", "b": "p"}
_INITIAL_L = re.compile(r"(?<!l)L|l(?=[AEIOUWY])")


def romanised(folded: str) -> list[str]:
    """The whole name as one word, and again with its common words kept apart: "beihaigongyuan", "beihai 公园"."""
    pieces, run = [], ""
    terms = name_terms(folded)
    for at, term in enumerate(terms):
        if term.isascii() or (concepts_of(term) and (len(term) > 1 or 0 < at == len(terms) - 1)):
            pieces += [_latin(run), term]
            run = ""
        else:
            run += term
    whole = " ".join(map(_latin, folded.split()))
    return [form for form in dict.fromkeys((whole, " ".join(filter(None, [*pieces, _latin(run)])))) if form != folded]


def _latin(run: str) -> str:
    if _HANGUL.match(run):
        # The library begins each syllable with a capital.
        syllables = _INITIAL_L.sub("r", anyascii(run))
        return _FINAL_STOP.sub(lambda stop: _HARD.get(stop[0], "t"), syllables).lower()
    run = _SMALL_KANA.sub(_contracted, run.replace(_LONG_VOWEL, ""))
    run = _DOUBLING.sub(lambda found: anyascii(found[1])[:1] + found[1], run)
    return "".join(filter(str.isalnum, anyascii(unicodedata.normalize("NFC", run)))).lower()


def _contracted(found: re.Match[str]) -> str:
    consonant, small = anyascii(found[1])[:-1] or "w", anyascii(found[2])
    return consonant + (small[-1] if consonant in _SOFT_CONSONANTS else small)
