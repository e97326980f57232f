"""Nominatim's accuracy on labelled search cases: `python -m bench.accuracy FOLDER CASES.jsonl...`.

It imports all the extracts that have `asked` cases into one database, which FOLDER keeps. scripts/search/score.py gives
our own figure for the same files.
"""

import sys
from pathlib import Path

import osmium

from bench.nominatim import Nominatim
from tests.support.search_cases import Score, read_cases
from tests.support.shared import SHARED_DATA


class WithoutDrafts:
    """osm2pgsql refuses the negative IDs that an editor gives to new objects."""

    def node(self, item):
        return item.id < 0

    way = relation = node


def merged(target):
    reader = osmium.MergeInputReader()
    for cases in SHARED_DATA.glob("cases/asked-*.jsonl"):
        reader.add_file(str(SHARED_DATA / "osm" / f"{cases.stem.removeprefix('asked-')}.osm.pbf"))
    with osmium.SimpleWriter(target, overwrite=True) as writer:
        reader.apply(WithoutDrafts(), writer)
    return target


if __name__ == "__main__":
    folder, *files = map(Path, sys.argv[1:])
    with Nominatim(folder) as peer:
        peer.import_if_missing(merged(folder / "together.osm.pbf"))
        print(Score([case for file in files for case in read_cases(file)], peer.search))
