"""Nominatim's accuracy on search cases: `python -m bench.nominatim_accuracy FOLDER EXTRACTS CASES.jsonl...`.

Each file of cases is named after an extract in the folder EXTRACTS, which must be sorted. A query is put only to its own
extract, and again without its last comma part if nothing is found. Both favour Nominatim.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from bench.nominatim import Nominatim
from thataway.core.geo import Point


def verdict(peer, case):
    found = peer.search(case["query"]) or ("," in case["query"] and peer.search(case["query"].rpartition(",")[0]))
    if not found:
        return "empty" if case["accept"] else "right"
    is_right = any(Point(*found).distance_to(Point(lat, lng)) <= radius for lat, lng, radius in case["accept"])
    return "right" if is_right else "wrong"


def main(folder, extracts, *case_files):
    verdicts = Counter()
    with Nominatim(folder) as peer:
        for path in map(Path, case_files):
            peer.import_if_missing(Path(extracts) / f"{path.stem}.osm.pbf")
            verdicts.update(verdict(peer, json.loads(line)) for line in path.read_text("utf-8").splitlines())
            print(path.stem, dict(verdicts), flush=True)
    print(f"{verdicts['right'] / verdicts.total():.1%} right, {verdicts['wrong'] / verdicts.total():.1%} wrong")


if __name__ == "__main__":
    main(*sys.argv[1:])
