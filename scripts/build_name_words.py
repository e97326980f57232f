"""Compile data/name_words.txt, which would take an eighth of a second to read at every start.

    python scripts/build_name_words.py

Run it again after a change to that file, to terms.toml or to `fold`. A test fails until then.
"""

import re
from collections import defaultdict
from pathlib import Path

import orjson

from thataway.places.folding import fold
from thataway.places.language import LANGUAGE_DATA, read_lines
from thataway.places.name_words import COMPILED, CONCEPT
from thataway.places.terms import word_terms

LINE = re.compile(r"(\w+)(?: \[(.*)\])?: ([^|]*)\|?(.*)")


def compiled():
    words, stems, kinds, compounding = defaultdict(set), defaultdict(set), {}, set()
    for line in filter(None, map(LINE.fullmatch, read_lines(LANGUAGE_DATA / "name_words.txt"))):
        concept = CONCEPT + line[1]
        kinds[concept] = set((line[2] or "").split())
        for word in (line[3] + line[4]).split():
            folded = fold(word)
            terms = word_terms(folded)
            (stems[folded] if word.endswith("-") else words[terms[0] if len(terms) == 1 else folded]).add(concept)
        compounding.update(fold(line[4]).split())
    tables = {"words": words, "stems": stems, "kinds": kinds}
    joined = {name: {key: " ".join(sorted(some)) for key, some in table.items()} for name, table in tables.items()}
    return orjson.dumps(joined | {"compounding": sorted(compounding)}, option=orjson.OPT_SORT_KEYS)


if __name__ == "__main__":
    Path(str(COMPILED)).write_bytes(compiled())
