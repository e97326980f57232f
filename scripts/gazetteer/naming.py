"""The folded phrases that name a record, and how far each can be trusted."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from rapidfuzz import fuzz

from scripts.gazetteer.sources import KNOWLEDGE, Record
from thataway.places.folding import UNSPACED_RUN, fold, spellings
from thataway.places.gazetteer.area import Level, Naming
from thataway.places.gazetteer.wording import is_other_alphabet

LIKE_OWN_NAME = 60
LIKE_EACH_OTHER = 75
WITNESSES = 2
SIZEABLE = 100_000
WORD_LENGTH = 7
PARTICLE_LENGTH = 3
MAX_PHRASE_LENGTH = 48
MIN_STEM_LENGTH = 2

_EQUIVALENTS = {word: group for group in KNOWLEDGE["equivalent_words"] for word in group}
_QUALIFIED = re.compile(rf"\s*[(/,]| - |[ -](?:{'|'.join(KNOWLEDGE['qualifier_openers'])})[ -]")
_ADMINISTRATIVE = "|".join(sorted(map(fold, KNOWLEDGE["administrative_words"]), key=len, reverse=True))
_ADMINISTRATIVE_ENDS = re.compile(rf"^(?:{_ADMINISTRATIVE}) | (?:{_ADMINISTRATIVE})$")
_UNSPACED_SUFFIX = re.compile(rf"(?:{'|'.join(map(fold, KNOWLEDGE['unspaced_suffixes']))})$")
_ORDINARY = frozenset(KNOWLEDGE["ordinary_words"])


def claimed_names(records: Iterable[Record]) -> set[str]:
    """The names of sizeable towns. "Frisco" and "Brasília" are towns before they are San Francisco and Brazil."""
    return {fold(record.name) for record in records if record.level >= Level.TOWN and record.population >= SIZEABLE}


def phrases(record: Record, claimed: set[str]) -> dict[str, Naming]:
    others = (
        (phrase, max(naming, Naming.OBSCURE) if phrase in claimed else naming)
        for phrase, naming in _other_names(record)
    )
    best: dict[str, Naming] = {}
    for phrase, naming in chain(_own_names(record), others):
        if phrase in _ORDINARY and naming in (Naming.VARIANT, Naming.ALTERNATE, Naming.OBSCURE):
            continue
        if naming is Naming.ALTERNATE and _could_be_any_word(phrase, record):
            naming = Naming.OBSCURE
        if phrase and len(phrase) <= MAX_PHRASE_LENGTH and not phrase.replace(" ", "").isdigit():
            best[phrase] = min(naming, best.get(phrase, naming))
    return best


def _could_be_any_word(phrase: str, record: Record) -> bool:
    longest = WORD_LENGTH if record.population < SIZEABLE else PARTICLE_LENGTH
    return phrase.isascii() and " " not in phrase and len(phrase) <= longest


def _other_names(record: Record) -> Iterator[tuple[str, Naming]]:
    for name in record.translations.values():
        yield from _forms(name, Naming.VARIANT)
    yield from _aliases(record)


def _own_names(record: Record) -> Iterator[tuple[str, Naming]]:
    for name in (record.name, *record.short_forms):
        yield from _forms(name, Naming.OWN)
    yield from _forms(record.name.partition(" (")[0], Naming.OWN)
    yield from _forms(_QUALIFIED.split(record.name)[0], Naming.VARIANT)
    yield from _codes(record)
    own = fold(record.name)
    if record.level is Level.COUNTRY:
        yield own.removeprefix("the "), Naming.OWN
        if record.country_code in KNOWLEDGE["countries_with_the"]:
            yield from ((f"the {fold(name)}", Naming.OWN) for name in (record.name, *record.short_forms))
    elif record.level < Level.TOWN:
        yield _ADMINISTRATIVE_ENDS.sub("", own), Naming.ALTERNATE
        if record.level is Level.STATE and record.country_code in KNOWLEDGE["postal_states"]:
            yield f"{own} state", Naming.OWN


def _forms(name: str, naming: Naming) -> Iterator[tuple[str, Naming]]:
    if not name.isascii() and any(map(is_other_alphabet, name)):
        yield fold(name), Naming.FOREIGN_SCRIPT
        return
    for phrase in spellings(name):
        yield phrase, naming
        if UNSPACED_RUN.fullmatch(phrase) and len(stem := _UNSPACED_SUFFIX.sub("", phrase)) >= MIN_STEM_LENGTH:
            yield stem, naming
        words = phrase.split()
        for at, word in enumerate(words if len(words) > 1 else ()):
            for other in _EQUIVALENTS.get(word, ()):
                yield " ".join([*words[:at], other, *words[at + 1 :]]), max(naming, Naming.VARIANT)


def _aliases(record: Record) -> Iterator[tuple[str, Naming]]:
    own = fold(record.name)
    folded = [fold(alias) for alias in record.aliases]
    for alias, phrase in zip(record.aliases, folded, strict=True):
        if alias.isascii() and alias.islower():
            continue  # GeoNames' machine romanisation of another alias.
        if alias.isascii() and alias.isupper() and len(phrase) <= 4:
            yield phrase, Naming.AIRPORT if record.level >= Level.TOWN else Naming.QUALIFIER
        elif not phrase.isascii():
            yield from _forms(alias, Naming.VARIANT)
        elif record.level < Level.TOWN or _is_attested(phrase, own, folded):
            yield from _forms(alias, Naming.ALTERNATE)
        else:
            yield from _forms(alias, Naming.OBSCURE)


def _is_attested(phrase: str, own: str, aliases: list[str]) -> bool:
    """A name in real use resembles the main name, or has been borrowed into several languages. A nickname has not."""
    if fuzz.ratio(phrase, own) >= LIKE_OWN_NAME:
        return True
    return sum(fuzz.ratio(phrase, other) >= LIKE_EACH_OTHER for other in aliases) > WITNESSES


def _codes(record: Record) -> Iterator[tuple[str, Naming]]:
    stands_alone = record.level is Level.STATE and record.country_code in KNOWLEDGE["postal_states"]
    for code in record.codes:
        letters = code.rpartition("-")[2].lower()
        if letters.isalpha() and len(letters) > 1:
            yield letters, Naming.CODE if stands_alone else Naming.QUALIFIER
    if record.level is Level.COUNTRY and record.parent and record.parent.country_code in KNOWLEDGE["postal_states"]:
        yield record.country_code.lower(), Naming.CODE
