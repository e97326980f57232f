"""Place search beside Nominatim's library: `python -m bench.search EXTRACT CASES.jsonl FOLDER [--reuse]`.

Both index the extract afresh, then answer the same queries in turns, in this process, five results each. FOLDER keeps
Nominatim's environment and database; with --reuse, an import that is there is kept and build times are not compared.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

from bench.nominatim import Nominatim
from bench.timing import side_by_side
from tests.support.homes import install
from tests.support.search_cases import Score, first_point, read_cases
from thataway import Thataway
from thataway.core.progress import no_progress
from thataway.places.index.build import build_index

WARM_UP_EVERY = 8


def time_index(extract, coverage, folder):
    folder.mkdir()
    began = time.perf_counter()
    build_index(extract, coverage, folder, no_progress)
    return time.perf_counter() - began, sum(file.stat().st_size for file in folder.rglob("*")) / 1e6


def compare(what, ours, theirs, unit):
    print(f"{what:14} Thataway {ours:8.2f} {unit}   Nominatim {theirs:8.2f} {unit}   {theirs / ours:5.1f}x")


def main(extract, cases_file, folder, reuse):
    cases = read_cases(cases_file)
    with Nominatim(folder) as peer, tempfile.TemporaryDirectory() as scratch:
        install(Path(scratch), "bench", extract)
        with Thataway(home=scratch, offline=True) as thataway:
            if reuse:
                peer.import_if_missing(extract)
            else:
                imported = peer.import_afresh(extract)
                coverage = thataway.services.registry.regions()[0].coverage
                seconds, megabytes = time_index(extract, coverage, Path(scratch) / "timed")
                compare("build", seconds, imported.seconds, "s ")
                compare("disk", megabytes, imported.megabytes, "MB")
            contenders = {"Thataway": partial(first_point, thataway), "Nominatim": peer.search}
            queries = [case["query"] for case in cases]
            # No query that is timed has been seen before.
            side_by_side(contenders, queries[::WARM_UP_EVERY])
            timings = side_by_side(contenders, [query for at, query in enumerate(queries) if at % WARM_UP_EVERY])
            compare("search median", *(timing.median_ms for timing in timings.values()), "ms")
            compare("search p95", *(timing.p95_ms for timing in timings.values()), "ms")
            for name, search in contenders.items():
                print(f"{name}: {Score(cases, search)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("extract", "cases_file", "folder"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--reuse", action="store_true")
    main(**vars(parser.parse_args()))
