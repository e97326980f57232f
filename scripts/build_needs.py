"""Compile the tables in vocabulary/data/needs, which would take a quarter of a second to read at every start.

    python scripts/build_needs.py

Run it again after a change to those tables, to endings.txt or to `fold`. A test fails until then.
"""

from collections import defaultdict

import marisa_trie
import orjson

from thataway.core.languages import ENGLISH
from thataway.places.folding import UNSPACED_RUN, spellings
from thataway.places.language import read_lines
from thataway.places.vocabulary.need_tables import CLASS, COMPILED, SHORTEST_STEM, NeedEntry, Section, Topic, endings
from thataway.places.vocabulary.tables import DATA, expanded

WEAK = "?"


def phrases(name):
    """The heading, the language and the text of each phrase in a file."""
    heading = ""
    for line in read_lines(DATA / "needs" / f"{name}.txt"):
        if line.startswith("= "):
            heading = line.removeprefix("= ")
            continue
        for part in line.split(" | "):
            language, _, patterns = part.partition(" ")
            yield from ((heading, language, text) for pattern in patterns.split(", ") for text in expanded(pattern))


def stem_of(word, language):
    if not word.isascii():
        return word
    # In English, "glasses" and "spirits" are not the plurals that they seem to be.
    for ending in endings().get(language, ()) if language != ENGLISH else ():
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM:
            return f"{language}:{word.removesuffix(ending)}"
    return f"{language if language in endings() else ENGLISH}:{word}"


def entries():
    for topic in Topic:
        for kinds, language, phrase in phrases(topic):
            words = phrase.removeprefix(WEAK).split()
            classes = [word for word in words if word.startswith(CLASS)]
            for spelling in spellings(" ".join(word for word in words if word not in classes)) or [""]:
                stems = [stem_of(word, language) for word in spelling.split()]
                yield NeedEntry((*stems, *classes), spelling, language, kinds, topic, phrase.startswith(WEAK))


def class_members():
    for name, language, text in phrases("classes"):
        for spelling in spellings(text.replace(" ", "")):
            yield CLASS + name, stem_of(spelling.replace(" ", ""), language)


def compiled():
    meanings, filed = defaultdict(set), defaultdict(list)
    for name, stem in class_members():
        meanings[stem] |= {stem, name}
    for entry in entries():
        own = [stem for stem in entry.stems if not stem.startswith(CLASS)]
        for stem in own:
            meanings[stem].add(stem)
        filed[max(own or entry.stems, key=len)].append(tuple(entry))
    rows = {Section.MEANINGS + stem: " ".join(sorted(found)).encode() for stem, found in meanings.items()}
    rows |= {Section.ENTRIES + stem: orjson.dumps(found) for stem, found in filed.items()}
    rows |= {Section.SPACED + stem.partition(":")[2]: b"" for stem in meanings if stem.isascii()}
    return rows | {Section.UNSPACED + stem: b"" for stem in meanings if UNSPACED_RUN.match(stem)}


if __name__ == "__main__":
    marisa_trie.BytesTrie(compiled().items()).save(COMPILED)
