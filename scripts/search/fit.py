"""Fits the search model, and scores it on each extract with a model that was not fitted on that extract.

    python scripts/search/build_indexes.py FOLDER
    python scripts/search/fit.py FOLDER [--misses FILE]

The loss is the likelihood of any right candidate, or of none where none is right. Each feature may only push a score
the way that SIGNS says, which keeps the model sane on wording that the cases lack.
"""

import argparse
import gc
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy.optimize import minimize

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scripts.search.score import outcomes, summary
from scripts.search.training import ONE_PLACE, Case, all_cases, open_finder
from thataway.core.errors import ThatawayError
from thataway.places.finder import Finder
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.features import Featuriser, is_near
from thataway.places.search.scoring.model import CONSTANT, WEIGHTS_FILE, Array, RankingModel
from thataway.places.search.scoring.ranking import CLEAR_LEAD, is_namesake, rank
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.sources.osm.tagging import is_stop

TARGET = Path(__file__).resolve().parents[2] / "src" / "thataway" / "places" / "data" / WEIGHTS_FILE
FOLDS = 4
REPORTED = ("asked", "written", "generated")
UNITS, STEPS = 16, 120
SUM_DECAY, UNIT_DECAY = 1.2, 6
HIDDEN_WEIGHT = 0.1
# Routes and resolvers are sent kinds of place far less often than a search is.
KIND_AS_WAYPOINT_WEIGHT = 0.1
SIGNS = {
    +1: """
        accounts for all; name exact; name exact and all; name share; name weight; prominence; fame; kind words;
        kind fit; kind strength; address words; postcode agrees; anchor marked; area score; area quality;
        kind with name words; kind with share of name; in the region asked for; kind lead; area is qualified;
        anchor prominence; fits, summed; fit of the head word; fit of its main kind; fact words;
        kind word in the name; name is a whole title; rarest word matched; area is covered; rarity of what fits;
        anchor exact; lead in prominence; is alone with its words; kinds that agree; anchor size;
    """,
    -1: """
        left share; left proper, capitalised; left digits; left kinds, capitalised; left first kind;
        capitalised beside; capitalised kind beside; left area; left area, not covered; stop; postcode differs;
        outside the town; far from the bias; name lacks a word; name is a minor one; name has typos; name reordered;
        typo is a known word; approximate; anchor lag; anchor distance; name far from anchor;
        capitalised wording beside; area far from the bias; name is a far area; kind with proper left; left early;
        is not the kind that ends the query; left in the placing; left site; left of its title;
        left of a title that is all; nearby distance; nearby words come first; left known to the map;
        other names with its words; kind with a minor name; anchor name is a minor one; left words; left acronym;
        left unknown, capitalised; fixture; name with a need left; left only a plural kind;
    """,
}
UNFITTED = RankingModel({CONSTANT: 0}, np.zeros((1, 1)), np.zeros(0), {})


@dataclass
class Example:
    case: Case
    reading: Reading
    candidates: Sequence[Candidate]
    right: Sequence[bool]


def collect(cases: Sequence[Case], searcher: Searcher) -> list[Example]:
    examples = []
    for case in cases:
        reading, candidates = searcher.read(case.query), []
        with suppress(ThatawayError):
            candidates = searcher.candidates(reading, Trace())
        examples.append(example_of(case, reading, candidates))
    return examples


def example_of(case: Case, reading: Reading, candidates: Sequence[Candidate]) -> Example:
    Featuriser(reading).describe(candidates)
    inside = [one for one in candidates if case.accepts(one.point)]
    itself = [one for one in inside if not any(is_named_after(one, other) for other in inside)] or inside
    return Example(case, reading, candidates, [one in itself for one in candidates])


def is_named_after(one: Candidate, other: Candidate) -> bool:
    """A label's circle also holds the stop or the taxi rank outside the place, which is not the answer to learn."""
    if one.kind_words & ~other.kind_words or one.area or other.area:
        return False
    if is_stop(one.record.tags):
        return not is_stop(other.record.tags)
    is_lesser = one.record.prominence + CLEAR_LEAD < other.record.prominence and not other.left & ~one.left
    return (
        is_lesser
        and not one.kind
        and bool(other.match.mask)
        and is_near(one, other)
        and one.match.share <= other.match.share
    )


def with_place_hidden(example: Example) -> Example | None:
    """The same query where the map lacks its place, so that no answer is right."""
    right = [one for one in example.candidates if example.case.accepts(one.point)]
    if not right or example.case.kind not in {"landmark", "imperfect", "transport", "chain", "name", "other-name"}:
        return None
    others = [
        copy(one) for one in example.candidates if not any(one is other or is_namesake(one, other) for other in right)
    ]
    case = replace(example.case, group="hidden", accept=(), weight=example.case.weight * HIDDEN_WEIGHT)
    return example_of(case, example.reading, others)


class Problem:
    """The examples as arrays."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples = [one for one in examples if one.candidates]
        rows = [candidate.features for one in examples for candidate in one.candidates]
        self.names = [CONSTANT, *sorted({name for row in rows for name, value in row.items() if value})]
        blank = replace(UNFITTED, columns={name: at for at, name in enumerate(self.names)})
        self.vectors = blank.vectors(rows).astype(np.float32)
        # Decay is to hold back every feature alike, whatever its usual size.
        self.scales = np.sqrt((self.vectors**2).sum(axis=0) / (self.vectors != 0).sum(axis=0)).clip(0.1)
        self.sizes = np.array([len(one.candidates) for one in examples])
        self.right = np.array([is_right for one in examples for is_right in one.right])
        self.weights = np.array([one.case.weight for one in examples])
        signs = {name.strip(): sign for sign, names in SIGNS.items() for name in names.split(";")}
        self.signs = np.array([signs.get(name, 0) for name in self.names])

    def fit(self, chosen: Sequence[bool]) -> dict[str, Any]:
        rows = np.repeat(chosen, self.sizes)
        vectors, right, sizes, weights = self.vectors[rows], self.right[rows], self.sizes[chosen], self.weights[chosen]
        starts = np.cumsum(sizes) - sizes
        none_is_right = ~np.logical_or.reduceat(right, starts)
        mean = vectors.mean(axis=0)
        mean[0] = 0
        vectors -= mean
        vectors /= self.scales
        outputs = np.resize([1.0, -1.0], UNITS)
        directions = np.outer(self.signs, [1, *outputs])
        decay = np.array([SUM_DECAY, *[UNIT_DECAY] * UNITS])

        def loss(flat: Array) -> tuple[float, Array]:
            matrix = flat.reshape(directions.shape)
            sums = vectors @ matrix.astype(np.float32)
            active = sums[:, 1:] > 0
            powers = np.exp(np.clip(sums[:, 0] + (sums[:, 1:] * active) @ outputs, -60, 60))
            total = np.add.reduceat(powers, starts) + 1
            wanted = np.add.reduceat(powers * right, starts) + none_is_right
            slopes = powers * (np.repeat(weights / total, sizes) - right * np.repeat(weights / wanted, sizes))
            sums[:, 0], sums[:, 1:] = slopes, active * np.outer(slopes, outputs)
            value = weights @ np.log(total / wanted) + (decay * matrix**2).sum()
            return float(value), (vectors.T @ sums + 2 * decay * matrix).ravel()

        start = np.random.default_rng(0).normal(0, 0.1, directions.shape)
        start = np.where(directions, np.abs(start) * directions, start)
        bounds = [(0 if way > 0 else None, 0 if way < 0 else None) for way in directions.ravel()]
        found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": STEPS})
        matrix = found.x.reshape(directions.shape) / self.scales[:, None]
        matrix[0] -= mean @ matrix
        features = dict(zip(self.names, matrix.round(3).tolist(), strict=True))
        return {"features": features, "outputs": outputs.tolist(), "calibration": {}}


def logistic(rows: Sequence[tuple[Sequence[float], bool, float]]) -> list[float]:
    evidence, truth, weights = (np.array(column, dtype=float) for column in zip(*rows, strict=True))

    def loss(slopes: Array) -> tuple[float, Array]:
        logits = evidence @ slopes
        value = weights @ (np.logaddexp(0, logits) - truth * logits) + slopes @ slopes / 2
        return float(value), evidence.T @ (weights * (1 / (1 + np.exp(-logits)) - truth)) + slopes

    return list(minimize(loss, np.zeros(evidence.shape[1]), jac=True, method="L-BFGS-B").x.round(3).tolist())


def calibration(held_out: Sequence[tuple[Example, dict[str, Any]]]) -> dict[str, list[float]]:
    """From the scores of models that did not see each example."""
    right, one = [], []
    models = {id(stored): RankingModel.of(stored) for _, stored in held_out}
    for example, stored in held_out:
        if example.candidates:
            ranking, case = rank(example.candidates, models[id(stored)]), example.case
            is_right = case.accepts(ranking.candidates[0].point)
            right.append((ranking.evidence, is_right, case.weight))
            weight = case.weight * (1 if case.kind in ONE_PLACE else KIND_AS_WAYPOINT_WEIGHT)
            one += [(ranking.evidence, is_right and case.kind in ONE_PLACE, weight)] * (case.kind != "pile")
    return {"right": logistic(right), "one": logistic(one)}


def report(cases: Sequence[Case], finders: Sequence[Finder], misses: Path | None) -> None:
    """Each case is put to its own finder."""
    tallies, lines = defaultdict[tuple[str, str], Counter[str]](Counter), []
    for case, finder in zip(cases, finders, strict=True):
        found, place = outcomes(case, finder)
        lines.append(f"{case.group}\t{case.kind}\t{'; '.join(found[1:])}\t{case.query.text}\t{place and place.label}")
        for key in {(case.group, ""), (case.group, case.kind if case.group == "asked" else "")}:
            tallies[key].update(found)
    for (group, kind), tally in sorted(tallies.items()):
        print(f"{group:10}{kind:10}{summary(tally)}")
    if misses:
        misses.write_text("\n".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("indexes", type=Path)
    parser.add_argument("--misses", type=Path, help="write what became of each case here")
    args = parser.parse_args()
    searcher = open_finder(args.indexes, UNFITTED).searcher
    gc.disable()  # Everything is kept, and searching it for garbage would double the time.
    examples = collect(all_cases(searcher), searcher)
    examples += filter(None, map(with_place_hidden, examples[:]))
    problem = Problem(examples)
    sizes = Counter(example.case.extract for example in examples if example.case.extract)
    fold_of = {extract: at % FOLDS for at, (extract, _) in enumerate(sizes.most_common())} | {"": 0}
    folds = [
        problem.fit([fold_of[one.case.extract] != fold or not one.case.extract for one in problem.examples])
        for fold in range(FOLDS)
    ]
    held_out = [(example, folds[fold_of[example.case.extract]]) for example in examples]
    stored = problem.fit([True] * len(problem.examples))
    calibrated = calibration(held_out)
    for one in (stored, *folds):
        one["calibration"] = calibrated
    rows = ",\n".join(f"  {orjson.dumps({name: row}).decode()[1:-1]}" for name, row in stored.pop("features").items())
    TARGET.write_text(f'{orjson.dumps(stored).decode()[:-1]},\n"features": {{\n{rows}\n}}}}\n', "utf-8")
    finders = [open_finder(args.indexes, RankingModel.of(one)) for one in folds]
    scored = [example.case for example in examples if example.case.group in REPORTED]
    report(scored, [finders[fold_of[case.extract]] for case in scored], args.misses)


if __name__ == "__main__":
    main()
