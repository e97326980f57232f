"""Chooses the few texts that are worth a request, out of the many readings that a query has."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from thataway.places.folding import fold
from thataway.places.language import load_table
from thataway.places.search.settling import Mention
from thataway.places.search.splitting import Split, marked_splits
from thataway.places.search.subject import AreaWords, Subject
from thataway.places.search.text import Text
from thataway.places.terms import is_plural
from thataway.places.vocabulary.meanings import Role

_SHORTEST_POSTCODE = 4
_BEGINNING, _ENDING = re.compile(r"\b\w{1,2}\Z"), re.compile(r"\w{1,2}\b")


class Questions(NamedTuple):
    first: str
    """Empty where a kind of place is all that is asked for."""
    is_bounded: bool
    """The area's words are not in `first`, which is therefore to be sought inside that area."""
    further: frozenset[str] = frozenset()
    """Folded texts to be asked as well, if a reading comes to one and nothing that was received fits it."""
    is_anchor: bool = False
    """`first` only says where to look."""
    address: str = ""
    """Where `first` is said to be. Photon would miss a place whose address the map lacks, if asked for both."""


def questions_for(text: Text, mention: Mention | None) -> Questions:
    """Words that are only loosely an area stay in: Photon finds them in a name and in an address alike."""
    rest = _without_postcode(mention.rest) if mention else text
    is_bounded = mention is not None and mention.firm
    whole = rest if is_bounded else text
    if rest.category:
        return Questions(_name(whole) if _may_be_a_name(rest) or _is_title(rest, mention) else "", is_bounded)
    sides = (side for split in marked_splits(rest) for side in split[:2])
    further = frozenset(fold(_name(part)) for part in (rest, *sides) if not part.category)
    if split := next(filter(_says_where, marked_splits(whole)), None):
        anchor = split.anchor
        is_kind = anchor.category and not _may_be_a_name(anchor)
        return Questions("" if is_kind else _name(anchor), is_bounded, further - {fold(_name(rest))}, is_anchor=True)
    name, *others = _parts(whole)
    if is_bounded and not _is_numbered(name) and (address := next(filter(_is_address, others), None)):
        return Questions(_name(name), is_bounded, address=str(address))
    return Questions(_name(whole), is_bounded, further)


def for_photon(name: str, typed_query: str) -> str:
    """Photon knows no abbreviations, though it completes a word."""
    return " ".join(_IN_FULL.get(word.lower().rstrip(".,"), word) for word in _as_typed(name, typed_query).split())


def _as_typed(name: str, typed: str) -> str:
    """The shortest stretch of a query that holds a name. Our tokens are folded and cut otherwise than Photon's."""
    letters = Text.read(name).glued()

    def holds(stretch: str) -> bool:
        return letters in Text.read(stretch).glued()

    end = bisect_left(range(len(typed) + 1), True, key=lambda end: holds(typed[:end]))
    start = bisect_left(range(end), True, key=lambda start: not holds(typed[start:end])) - 1
    if start < 0:
        return name
    # Without spaces, the ends of a name may look like particles; and the counter in "5號" has no token.
    before, after = _BEGINNING.search(typed[:start]), _ENDING.match(typed[end:])
    return (before[0] if before else "") + typed[start:end] + (after[0] if after else "")


def _parts(text: Text) -> list[Text]:
    return [text.part(start, end) for start, end in pairwise([0, *text.commas(), len(text)])]


def _without_postcode(text: Text) -> Text:
    """The area bounds the search already, and a postcode that the map lacks would spoil it."""
    *others, last = _parts(text)
    is_code = len(last.glued()) >= _SHORTEST_POSTCODE and not any(token.word.isalpha() for token in last.tokens)
    return text.part(0, len(text) - len(last)) if others and is_code else text


def _is_numbered(text: Text) -> bool:
    return any(token.word[0].isdigit() for token in text.tokens)


def _is_address(text: Text) -> bool:
    return _is_numbered(text) and any(token.word.isalpha() for token in text.tokens)


def _says_where(split: Split) -> bool:
    """ "Cafes in the Marais" does. "Bar on the Hill" is first taken for a name."""
    return split.relation is Role.NEAR or (
        split.relation is Role.IN and split.wanted.category is not None and not _may_be_a_name(split.wanted)
    )


def _may_be_a_name(kind: Text) -> bool:
    """ "The Coffee Shop" may. "Cafes", "Pharmacy" and "Vegan Restaurant" may not."""
    asked, phrases = kind.category, kind.phrases_of(Role.CATEGORY)
    if asked is None or not phrases or (asked.wishes or asked.attributes):
        return False
    last = kind.tokens[phrases[-1].end - 1]
    is_title, is_rare = last.typed.istitle() and len(kind) > 1, asked.strength < 1
    return is_title and is_rare if is_plural(last.word) else is_title or is_rare


def _is_title(kind: Text, mention: Mention | None) -> bool:
    """ "Newport station" and "Hotel Paris" may each be one place's name."""
    if mention is None or mention.firm or is_plural(kind.tokens[-1].word):
        return False
    return mention.span[0] == 0 or kind.tokens[-1].typed.istitle()


def _name(text: Text) -> str:
    """Without question wording, unless that is written like the rest of a name: "Ruby Tuesday"."""
    subject = Subject.of(text, AreaWords())
    start, end = subject.core
    while subject.doubtful and end < len(text) and text.tokens[end].typed.istitle():
        end += 1
    return str(text.part(start, end))


def _contractions() -> Mapping[str, str]:
    """The short forms of street types that are not the start of a long one: "rd", but not "st"."""
    in_full = {}
    for forms in map(str.split, load_table("terms")["street_types"]):
        longer = {form: [one for one in forms if one != form and _abridges(form, one)] for form in forms}
        for form, others in longer.items():
            if others and form == forms[0] and not any(other.startswith(form) for other in others):
                in_full[form] = next(other for other in others if not longer[other])
    return in_full


def _abridges(short: str, long: str) -> bool:
    return LCSseq.similarity(short, long) == len(short)


_IN_FULL = _contractions()
