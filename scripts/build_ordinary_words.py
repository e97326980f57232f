"""Derive the list of ordinary words, as opposed to proper names, from `wordfreq` and `simplemma`.

    pip install wordfreq==3.1.1 simplemma==2.0.0
    python scripts/build_ordinary_words.py

Run it again after a change to `fold`.
"""

from collections import Counter

import marisa_trie
import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from thataway.places.folding import fold
from thataway.places.gazetteer.area import Naming
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.word_list import WORD_LIST, WORD_ROW

# How many of each language's commonest words are considered.
CASED = {"en": 50_000, "fi": 40_000, "ru": 40_000} | dict.fromkeys(
    ("de", "es", "fr", "it", "nl", "pl", "pt", "tr"), 25_000
)
UNCASED = dict.fromkeys(("ar", "ja", "ko", "zh"), 6_000)
# A word that is also written as a name is doubtful, unless it is this common.
SURELY_ORDINARY = 4_000
SURE, DOUBTFUL = 100, 50
# A German noun has these many forms. A name has only its genitive.
FORMS_OF_A_NOUN = 1
COMMON_IN_ENGLISH, FREQUENT_ABROAD = 25_000, 500
LARGE_TOWN = 100_000


def cased_words(language, count):
    lemmas = DefaultDictionaryFactory(cache_max_size=1).get_dictionary(language)
    forms = Counter(lemma for form, lemma in lemmas.items() if language == "de" and form not in (lemma, f"{lemma}s"))
    for rank, word in enumerate(wordfreq.top_n_list(language, count)):
        as_name = lemmas.get(word.capitalize(), "")
        if lemmas.get(word, "").islower():
            yield word, DOUBTFUL if as_name.istitle() and language != "de" and rank > SURELY_ORDINARY else SURE
        elif forms[as_name] >= FORMS_OF_A_NOUN:
            yield word, SURE


def main():
    gazetteer, scores = Gazetteer(), Counter()
    words = [entry for language, count in CASED.items() for entry in cased_words(language, count)]
    words += [(word, DOUBTFUL) for language, count in UNCASED.items() for word in wordfreq.top_n_list(language, count)]
    for word, score in words:
        if (folded := fold(word)).isalpha():
            towns = [match.area for match in gazetteer.named(folded) if match.naming <= Naming.VARIANT]
            is_town = any(town.population >= LARGE_TOWN and town.is_settlement for town in towns)
            scores[folded] = max(scores[folded], score - DOUBTFUL * is_town)
    english = set(map(fold, wordfreq.top_n_list("en", COMMON_IN_ENGLISH)))
    others = {*CASED, "ar"} - {"en"}
    frequent = {fold(word) for language in others for word in wordfreq.top_n_list(language, FREQUENT_ABROAD)}
    listed = sorted({*+scores, *english, *frequent})
    rows = ((word, WORD_ROW.pack(scores[word], word in english, word in frequent)) for word in listed)
    marisa_trie.BytesTrie(rows).save(WORD_LIST)


if __name__ == "__main__":
    main()
