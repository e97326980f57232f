"""Terms: the units in which a query and a name are compared.

"Hauptstraße", "Hauptstr." and "Haupt Straße" have the same terms, and so have "Fifth Avenue" and "5th Ave".
In scripts without spaces, each character is a term.
"""

import re
from functools import lru_cache

from thataway.places.folding import UNSPACED_RUN, fold
from thataway.places.language import load_table

type Terms = tuple[str, ...]

_WORDS_CACHED, _NAMES_CACHED = 50_000, 20_000
_SHORTEST_PLURAL = 4

_TABLE = load_table("terms")
_SHORT_FORMS: dict[str, str] = {
    word: line.split()[0] for line in _TABLE["street_types"] + _TABLE["synonyms"] for word in line.split()
}
_MINOR_WORDS = frozenset(fold(_TABLE["minor"]).split())
_COMPOUND = re.compile(rf"([a-z]{{3,}}?)({'|'.join(_TABLE['compound_endings'].split())})")
_DIGITS_OR_LETTERS = re.compile(r"\d+|\D+")
_TENS = re.compile(rf"\b({'|'.join(_TABLE['tens'])}) (\w+)")
_HYPHENATED = re.compile(rf"\b(?:{'|'.join(_TABLE['hyphenated'])})\b")
_COUNTERS = _TABLE["counters"]
_NUMERAL = re.compile(f"([{_COUNTERS['numerals']}]){_COUNTERS['after_numeral']}")
_COUNTER = re.compile(rf"(?<=\d) (?:{'|'.join(_COUNTERS['after_digits'].split())})")

ORDINAL = re.compile(rf"(\d+)(?:{'|'.join(_TABLE['ordinal_endings'].split())})")
STREET_TYPES = frozenset(line.split()[0] for line in _TABLE["street_types"])


@lru_cache(_NAMES_CACHED)
def terms_of(folded: str) -> Terms:
    return tuple([term for word in words_of(folded) for term in word_terms(word)])


@lru_cache(_NAMES_CACHED)
def street_key(name: str) -> str:
    """What the spellings of one street's name share."""
    return " ".join(terms_of(fold(name)))


def words_of(folded: str) -> list[str]:
    """The words of a folded text, with numbers that take several words or characters written as digits."""
    if not folded.isascii():
        folded = _NUMERAL.sub(lambda found: f" {_COUNTERS['numerals'].index(found[1]) + 1} ", folded)
        folded = _COUNTER.sub(" ", folded)
    folded = _HYPHENATED.sub(lambda found: _TABLE["hyphenated"][found[0]], folded)
    if "ty " in folded:
        folded = _TENS.sub(_two_digits, folded)
    return folded.split()


def _two_digits(found: re.Match[str]) -> str:
    units = _SHORT_FORMS.get(found[2], "")
    return f"{_TABLE['tens'][found[1]]}{units}" if len(units) == 1 and units.isdigit() else found[0]


@lru_cache(_WORDS_CACHED)
def word_terms(word: str) -> Terms:
    if word in _SHORT_FORMS:
        return (_SHORT_FORMS[word],)
    if UNSPACED_RUN.match(word):
        return tuple(word)
    if ordinal := ORDINAL.fullmatch(word):
        return (ordinal[1],)
    if not (word.isalpha() or word.isdigit()) and len(parts := _DIGITS_OR_LETTERS.findall(word)) > 1:
        return tuple(term for part in parts for term in word_terms(part))
    if compound := _COMPOUND.fullmatch(word):
        return (*word_terms(compound[1]), _SHORT_FORMS.get(compound[2]) or compound[2])
    # People add and drop the "s" of plurals and possessives freely. But "Vans" is more than a small word.
    if is_plural(word) and word[:-1] not in _MINOR_WORDS:
        return (_SHORT_FORMS.get(word[:-1], word[:-1]),)
    return (word,)


def short_forms_from(start: str) -> set[str]:
    """The terms of the abbreviated words that start so: "st" for "stre"."""
    return {term for word, term in _SHORT_FORMS.items() if word.startswith(start)}


def is_plural(word: str) -> bool:
    return len(word) >= _SHORTEST_PLURAL and word.endswith("s") and not word.endswith("ss")


MINOR = frozenset(term for word in _MINOR_WORDS for term in terms_of(word))


def keys_of(folded: str) -> set[str]:
    """A whole name without its spaces, as written and as terms, so that "Foot Asylum" finds "Footasylum"."""
    terms = terms_of(folded)
    return {folded.replace(" ", ""), "".join([term for term in terms if term not in MINOR] or terms)}
