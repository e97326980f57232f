"""Finds the packaged landmarks that a query may name: letter for letter, or loosely."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA

from thataway.places.folding import fold, spellings
from thataway.places.gazetteer.gazetteer import one_edit_from
from thataway.places.landmarks.atlas import Atlas, categories_of
from thataway.places.landmarks.landmark import Fame, Landmark, landmark_kinds
from thataway.places.landmarks.table import KeyType
from thataway.places.language import LANGUAGE_DATA, has_latin, read_lines
from thataway.places.name_words import SOUNDS_ALIKE, kinds_named, likeness, name_terms
from thataway.places.search.candidates.candidate import FITS_FROM
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, positions, union
from thataway.places.terms import MINOR, keys_of

AS_WRITTEN, RESPELT, REWORDED, MISSPELT, SHORTENED = 1.0, 0.9, 0.85, 0.7, 0.65

OPTIONAL_WORDS = frozenset(name_terms(fold(" ".join(read_lines(LANGUAGE_DATA / "optional_name_words.txt")))))
_ONE_A_TOWN = frozenset({"airport", "station"})
_CODE_LENGTHS = (3, 4)
_SHORTEST_TYPO, _LONGEST_TYPO = 5, 20
_MOST_ALIGNED, _MOST_LOOSE_WORDS, _NAME_AND_KIND = 12, 8, 2


class LandmarkName(NamedTuple):
    landmark: Landmark
    own: Mask
    quality: float


def kind_words_of(landmark: Landmark, marks: Annotation) -> Mask:
    """The words of a query that say what a landmark is."""
    categories = categories_of(landmark.kind)
    fitting = union(kind.mask for kind in marks.kinds if kind.fit(categories) >= FITS_FROM)
    return fitting & ~marks.plurals | marks.text.among(landmark_kinds()[landmark.kind].words)


def exact_names(atlas: Atlas, marks: Annotation) -> Iterator[LandmarkName]:
    """Whole names and airport codes."""
    text = marks.text
    for key, mask in marks.stretches.items():
        for landmark in atlas.table.find(KeyType.NAME, key):
            written = "".join(text.tokens[at].word for at in positions(mask))
            forms = [(name, form) for name in _names_for(landmark, text.quote(mask)) for form in spellings(name)]
            if not any(key in keys_of(form) for _, form in forms):
                continue
            same = [name for name, form in forms if form.replace(" ", "") == written]
            # "Mit" is not MIT, and "zoos in London" are not London Zoo.
            if same and all(name.isupper() and name.isascii() for name in same):
                yield from [LandmarkName(landmark, mask, AS_WRITTEN)] * (not mask & ~text.acronyms & ~marks.proper)
            elif same or not mask & marks.plurals:
                is_one_word = not same and (mask & ~marks.minor).bit_count() == 1
                yield LandmarkName(landmark, mask, AS_WRITTEN if same else SHORTENED if is_one_word else RESPELT)
    for at in positions(marks.core & ~marks.kind_words if text.acronyms or marks.kind_words else 0):
        word = text.tokens[at].word
        for airport in atlas.table.find(KeyType.CODE, word) if len(word) in _CODE_LENGTHS else ():
            is_code = 1 << at & text.acronyms
            says_airport = kind_words_of(airport, marks) & text.beside(1 << at)
            is_known = airport.fame >= (Fame.REGIONAL if len(text) == 1 else Fame.NATIONAL)
            if (says_airport and (is_code or 1 << at & marks.proper)) or (is_code and is_known):
                yield LandmarkName(airport, 1 << at, RESPELT)


def loose_names(atlas: Atlas, marks: Annotation) -> Iterator[LandmarkName]:
    """Names that are reordered, translated word by word, shortened or misspelt."""
    words = marks.core & ~marks.text.characters
    if words.bit_count() > _MOST_LOOSE_WORDS:
        return
    hits: Counter[int] = Counter()
    for at in positions(words):
        term = marks.text.tokens[at].term
        rows = set(atlas.table.rows(KeyType.TERM, term))
        if (
            (not rows or words.bit_count() == _NAME_AND_KIND)
            and 1 << at & marks.proper
            and _SHORTEST_TYPO <= len(term) <= _LONGEST_TYPO
        ):
            rows |= {row for other in one_edit_from(term) for row in atlas.table.rows(KeyType.TERM, other)}
        hits.update(rows)
    # Rows are in order of fame.
    for row in sorted(hits, key=lambda row: (-hits[row], row))[:_MOST_ALIGNED]:
        landmark = atlas.table.row(row)
        home = {term for area in atlas.areas(landmark) for term in name_terms(fold(area.name))}
        found = (_aligned(landmark, name, home, marks) for name in _names_for(landmark, marks.text.typed))
        if best := max(filter(None, found), key=lambda one: (one.own.bit_count(), one.quality), default=None):
            yield best


def _names_for(landmark: Landmark, typed: str) -> list[str]:
    """Folded, a name in another alphabet may look like any Latin word."""
    return [name for name in landmark.names if has_latin(name) or not typed.isascii()]


def _aligned(landmark: Landmark, name: str, home: set[str], marks: Annotation) -> LandmarkName | None:
    """`home` are the terms of the areas that it lies in, which a name can do without."""
    tokens, own, telling, has_slip = marks.text.tokens, 0, 0, False
    missing = []
    for term in (term for term in name_terms(fold(name)) if term not in MINOR):
        free = list(positions(marks.text.all & ~marks.minor & ~marks.plurals & ~own))
        at = next((at for at in free if likeness(tokens[at].term, term) >= SOUNDS_ALIKE), None)
        if at is None:
            at = next((at for at in free if 1 << at & marks.proper and _is_a_slip(tokens[at].term, term)), None)
        if at is None:
            missing.append(term)
            continue
        own |= 1 << at
        is_generic = term in OPTIONAL_WORDS or bool(kinds_named(term))
        has_slip |= not is_generic and tokens[at].term != term and likeness(tokens[at].term, term) <= SOUNDS_ALIKE
        telling |= (not is_generic and term not in home) << at
    if not own & ~marks.kind_words:
        return None
    if not missing:
        # One word that is nearly a name is more likely another name.
        is_enough = own.bit_count() > 1 or (landmark.fame >= Fame.WORLDWIDE and has_slip)
        return LandmarkName(landmark, own, MISSPELT if has_slip else REWORDED) if is_enough else None
    says_kind = bool(kind_words_of(landmark, marks))
    lacks = [term for term in missing if not (term in home or term in OPTIONAL_WORDS or kinds_named(term))]
    if has_slip and (lacks or not says_kind):
        return None
    # A town has many museums, but "Denver airport" is enough.
    if says_kind and not lacks and (telling or (landmark.kind in _ONE_A_TOWN and set(missing) <= OPTIONAL_WORDS)):
        return LandmarkName(landmark, own, MISSPELT if has_slip else REWORDED)
    is_telling = bool(telling & marks.proper) or telling.bit_count() > 1
    is_known = landmark.fame >= (Fame.NATIONAL if lacks else Fame.REGIONAL)
    return LandmarkName(landmark, own, SHORTENED) if is_telling and is_known and (says_kind or not lacks) else None


def _is_a_slip(typed: str, term: str) -> bool:
    return min(len(typed), len(term)) >= _SHORTEST_TYPO and OSA.distance(typed, term, score_cutoff=1) <= 1
