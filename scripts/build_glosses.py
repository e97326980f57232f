"""Give the common words of the alphabetic languages their nearest English words, by a multilingual sentence model.

    pip install wordfreq==3.1.1 simplemma==2.0.0 sentence-transformers
    python scripts/build_glosses.py

Each word is put through the model alone, in its dictionary form; this takes about ten minutes of CPU. Run it again
after a change to `fold`. Indexes hold the result, so a change needs them rebuilt.
"""

import marisa_trie
import numpy as np
import torch
import wordfreq
from sentence_transformers import SentenceTransformer
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from thataway.places.folding import fold
from thataway.places.word_list import GLOSSES, word_facts

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# How many of each language's commonest words get a vector. Rarer forms of those words share it.
INFLECTED = {"en": 36_000, "de": 22_000, "fi": 22_000, "ru": 26_000, "tr": 20_000} | dict.fromkeys(
    ("es", "fr", "it", "nl", "pl", "pt"), 16_000
)
UNINFLECTED = {"ja": 10_000, "zh": 10_000, "ko": 4_000, "ar": 5_000}
FORMS_PER_WORD = 2.5
# Agents write most queries in English, so its words win over foreign ones that fold alike and are about as common.
ENGLISH_BONUS = 1.0
DIMENSIONS, SHORTEST, SHORTEST_GLOSSED = 128, 3, 5
# Among more English words than these, the model often goes by spelling.
ENGLISH_WORDS = 14_000
LEAST_COSINE, MOST_GLOSSES = 0.82, 2
# The strongest directions say only what sort of word it is.
DIRECTIONS_DROPPED = 2


def dictionary_forms():
    """For each folded word, the dictionary form of the commonest word that folds so."""
    ranked = []
    for language, count in (INFLECTED | UNINFLECTED).items():
        lemmas = DefaultDictionaryFactory(cache_max_size=1).get_dictionary(language) if language in INFLECTED else {}
        words = wordfreq.top_n_list(language, int(count * FORMS_PER_WORD))
        forms = [lemmas.get(word) or lemmas.get(word.capitalize()) or word for word in words]
        common = set(forms[:count])
        ranked += [
            (wordfreq.zipf_frequency(word, language) + ENGLISH_BONUS * (language == "en"), fold(word), form)
            if language in INFLECTED
            else (4 - rank / count, fold(word), form)
            for rank, (word, form) in enumerate(zip(words, forms, strict=True))
            if form in common
        ]
    usable = (entry for entry in sorted(ranked) if entry[1].isalpha() and len(entry[1].encode()) >= SHORTEST)
    return {folded: form for _, folded, form in usable}


def embedded(words):
    model = torch.ao.quantization.quantize_dynamic(SentenceTransformer(MODEL, device="cpu"), {torch.nn.Linear})
    by_tokens = np.argsort([len(tokens) for tokens in model.tokenizer(words)["input_ids"]], kind="stable")
    batches = np.array_split(by_tokens, len(words) // 256)
    vectors = np.concatenate([model.encode([words[at] for at in batch], batch_size=512) for batch in batches])
    return vectors[np.argsort(by_tokens)]


def reduced(vectors):
    """On the main directions, which are evened out halfway."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    kept = np.argsort(-variances)[DIRECTIONS_DROPPED : DIRECTIONS_DROPPED + DIMENSIONS]
    rows = centred @ directions[:, kept] / variances[kept] ** 0.25
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def main():
    forms = dictionary_forms()
    rows = {form: row for row, form in enumerate(sorted(set(forms.values())))}
    vectors = reduced(embedded(list(rows)))
    ordinary = {word: form for word, form in forms.items() if word.isascii() and word_facts(word).percent_ordinary}
    english = sorted({ordinary[word] for word in wordfreq.top_n_list("en", ENGLISH_WORDS) if word in ordinary})
    targets, glosses = vectors[[rows[form] for form in english]].T, {}
    for batch in np.array_split(sorted(set(ordinary.values())), 100):
        cosines = vectors[[rows[form] for form in batch]] @ targets
        for form, row in zip(batch.tolist(), cosines, strict=True):
            near = sorted(np.flatnonzero(row >= LEAST_COSINE), key=lambda at: -row[at])[:MOST_GLOSSES]
            glosses[form] = " ".join(fold(english[at]).replace(" ", "") for at in near)
    glossed = ((word, glosses[form].encode()) for word, form in ordinary.items() if len(word) >= SHORTEST_GLOSSED)
    marisa_trie.BytesTrie(entry for entry in glossed if entry[1]).save(GLOSSES)


if __name__ == "__main__":
    main()
