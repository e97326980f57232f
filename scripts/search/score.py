"""Scores the packaged model on labelled cases: `python scripts/search/score.py INDEXES CASES... [--misses]`."""

import argparse
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scripts.search import cases as labelled
from scripts.search.training import ONE_PLACE, Case, jsonl_rows, open_finder
from thataway.core.errors import ThatawayError
from thataway.core.ids import Origin
from thataway.core.place import Place
from thataway.places.finder import Finder
from thataway.places.query import Query
from thataway.places.search.scoring.model import fitted_model

PACKAGED = (Origin.LANDMARK, Origin.OPENTRAVELDATA, Origin.NATURAL_EARTH)


def verdict(case: Case, place: Place | None) -> str:
    if place is None:
        return "empty" if case.accept else "right"
    if not case.accept and place.id.origin in PACKAGED:
        return "unjudged"  # It may be the real place, which the extract lacks.
    return "right" if case.accepts(place.point) else "wrong"


def outcomes(case: Case, finder: Finder) -> tuple[list[str], Place | None]:
    place, notices, resolved = None, (), None
    with suppress(ThatawayError):
        answer = finder.search(case.query)
        place, notices = next(iter(answer.places), None), answer.notices
    found = ["all", verdict(case, place)]
    found += [f"{found[1]} with {'a' if notices else 'no'} notice"] * bool(place)
    found += [case.kind, f"{case.kind} {found[1]}"] * (case.kind == "absent")
    if case.kind in ONE_PLACE - {"chain"} and case.accept:
        with suppress(ThatawayError):
            resolved = finder.resolve(case.query).place
        found += ["one place", f"one place {verdict(case, resolved)}"]
    return found, place


def summary(tally: Counter[str]) -> str:
    def share(name: str, whole: int) -> str:
        return f"{tally[name] / max(1, whole):.1%}"

    judged, named = tally["all"] - tally["unjudged"], tally["one place"]
    return (
        f"{judged:5} right {share('right', judged)}, wrong {share('wrong', judged)},"
        f" with no notice {share('wrong with no notice', judged)};"
        f" right with a notice {share('right with a notice', tally['right'])};"
        f" absent {share('absent right', tally['absent'] - tally['absent unjudged'])};"
        f" as one place: right {share('one place right', named)}, wrong {share('one place wrong', named)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", type=Path)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    finder, tally = open_finder(args.indexes, fitted_model()), Counter[str]()
    for row in (
        row for path in args.cases for row in (labelled.load(path) if path.suffix == ".tsv" else jsonl_rows(path))
    ):
        case = Case("", "", row["kind"], Query(row["query"], limit=5), row["accept"])
        found, place = outcomes(case, finder)
        tally.update(found)
        if args.misses and found[1] != "right":
            print(found[1], case.kind, case.query.text, place and place.label, sep="\t")
    print(summary(tally))


if __name__ == "__main__":
    main()
