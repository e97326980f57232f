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
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy.optimize import minimize

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scripts.search.training import ONE_PLACE, Case, all_cases, open_finder
from thataway.core.errors import ThatawayError
from thataway.places.search.candidate import Candidate
from thataway.places.search.features import Featuriser
from thataway.places.search.model import CONSTANT, WEIGHTS_FILE, Array, RankingModel
from thataway.places.search.ranking import is_namesake, rank
from thataway.places.search.reading import Reading
from thataway.places.search.resolving import one_place
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace

TARGET = Path(__file__).resolve().parents[2] / "src" / "thataway" / "places" / "data" / WEIGHTS_FILE
FOLDS = 4
UNITS, STEPS = 16, 120
SUM_DECAY, UNIT_DECAY = 0.8, 4.5
HIDDEN_WEIGHT = 0.1
SIGNS = {
    +1: """
        accounts for all; name exact; name exact and all; opens with a whole name; opens with a brand;
        name exact, of a kind word;
        name share; name similarity; name weight; prominence;
        fame; name telling weight; name proper words; kind words; kind fit; kind strength; first kind fits;
        address words; postcode agrees; anchor share; anchor in own address; anchor marked; area score;
        area quality; town evidence; kind with name words; kind with share of name; in the region asked for;
        kind lead; area is qualified; anchor prominence; fits, summed; fit of the head word; fit of the first kind;
        fit of its main kind; fact words; kind word in the name; name is a whole title; fit of the name's kind word;
        rarest word matched; nearby words; area is covered;
    """,
    -1: """
        left share; left proper, capitalised; left proper, lower case; left ordinary, capitalised; left digits;
        left kinds, capitalised; left first word; left first kind; proper beside; capitalised beside; word beside;
        kind beside; capitalised kind beside; left area; left area, not covered; stop; postcode differs; left near;
        outside the town; far from the bias; name lacks a word; name is a minor one; name has typos; name reordered;
        typo is a known word; name scattered; word replaced; approximate; house missing; name is a plural kind;
        anchor distance; name far from anchor; anchor is a stop; anchor has words beside; kind only outside;
        capitalised wording beside; area far from the bias; name is a far area; kind with proper left; left plural;
        name crosses a comma; left early; is not the kind that ends the query; is not the kind that ends a title;
        left in the placing; left site; left of its title; left of a title that is all; proper word only alike;
        nearby distance; kind is in the placing; nearby words come first; name follows near; left known to the map;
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
        featuriser = Featuriser(case.query, reading.marks, reading.mentions)
        for candidate in candidates:
            candidate.features = featuriser.features(candidate)
        examples.append(Example(case, reading, candidates, [case.accepts(one.point) for one in candidates]))
    return examples


def with_place_hidden(example: Example) -> Example | None:
    """The same query where the map lacks its place, so that no answer is right."""
    right = [one for one, is_right in zip(example.candidates, example.right, strict=True) if is_right]
    if not right or example.case.kind not in {"landmark", "imperfect", "transport", "chain", "name", "other-name"}:
        return None
    others = [one for one in example.candidates if not any(one is other or is_namesake(one, other) for other in right)]
    case = replace(example.case, group="hidden", accept=(), weight=example.case.weight * HIDDEN_WEIGHT)
    return Example(case, example.reading, others, [False] * len(others))


class Problem:
    """The examples as arrays."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples = [one for one in examples if one.candidates]
        rows = [candidate.features for one in examples for candidate in one.candidates]
        self.names = [CONSTANT, *sorted({name for row in rows for name, value in row.items() if value})]
        blank = replace(UNFITTED, columns={name: at for at, name in enumerate(self.names)})
        self.vectors = blank.vectors(rows).astype(np.float32)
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
        matrix = found.x.reshape(directions.shape)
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
            one += [(ranking.evidence, is_right and case.kind in ONE_PLACE, case.weight)] * (case.kind != "pile")
    return {"right": logistic(right), "one": logistic(one)}


def verdicts(example: Example, searcher: Searcher, model: RankingModel) -> tuple[list[str], str]:
    """What became of a case in a search and as a waypoint, and a line that describes it."""
    case, reading = example.case, example.reading
    ranking = rank(example.candidates, model)
    result = searcher.answerer.answer(reading, ranking)
    place = result.entries[0].place if result.entries else None
    verdict = ("right" if case.accepts(place.point) else "wrong") if place else "empty" if case.accept else "right"
    found = [verdict, *[f"{verdict} with {'a' if result.notices else 'no'} notice"] * bool(place)]
    found += [f"#{type(one).__name__}" for one in result.notices if verdict == "right"]
    found += ["unreachable"] * (bool(case.accept) and not any(example.right))
    if case.kind in ONE_PLACE - {"chain"}:
        outcome = one_place(reading, result, searcher.answerer, town_will_do=False, branch_will_do=True).outcome
        is_given = not isinstance(outcome, ThatawayError)
        found += ["one place"] * bool(case.accept) + [f"one place {verdict}"] * is_given
    best = ranking.candidates[0] if ranking.candidates else None
    missed = next((one for one in ranking.candidates if case.accepts(one.point)), None)
    cells = (
        case.group,
        case.kind,
        "; ".join(found),
        case.query.text,
        f"{ranking.probability:.2f} {ranking.probability_of_one:.2f} {int(bool(best and case.accepts(best.point)))}",
        best,
        missed,
    )
    return found, "\t".join(map(str, cells))


def report(held_out: Sequence[tuple[Example, dict[str, Any]]], searcher: Searcher, misses: Path | None) -> None:
    tallies, lines = defaultdict[tuple[str, str], Counter[str]](Counter), []
    models = {id(stored): RankingModel.of(stored) for _, stored in held_out}
    for example, stored in held_out:
        case = example.case
        found, line = verdicts(example, searcher, models[id(stored)])
        lines.append(line)
        for key in {(case.group, ""), (case.group, case.kind if case.group in ("asked", "written") else "")}:
            tallies[key].update(["all", *found])
    del tallies["hidden", ""]
    for (group, kind), tally in sorted(tallies.items()):
        shares = (
            f"{name} {tally[name] / tally['all']:.1%}"
            for name in ("right", "wrong", "wrong with no notice", "unreachable")
        )
        line = f"{group:10}{kind:10}{tally['all']:5} {', '.join(shares)}"
        if not kind:
            line += f"; hedged {tally['right with a notice'] / max(1, tally['right']):.0%}; as one place: "
            line += ", ".join(
                f"{word} {tally[f'one place {word}'] / max(1, tally['one place']):.1%}" for word in ("right", "wrong")
            )
        print(line)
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
    report(held_out, searcher, args.misses)


if __name__ == "__main__":
    main()
