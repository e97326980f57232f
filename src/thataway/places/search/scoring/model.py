"""The fitted model: a score for each candidate, and a probability for the best. scripts/search/fit.py writes it.

The score is a weighted sum of the features plus one layer of rectified units. Round any one candidate that is again a
weighted sum, so each feature's part is exact. Candidates compete by softmax with "none of these", whose score is 0.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import repeat
from operator import mul
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

type Array = NDArray[np.float64]

WEIGHTS_FILE = "search_weights.json"
CONSTANT = "constant"
_EPSILON = 1e-4


@dataclass(frozen=True)
class RankingModel:
    columns: Mapping[str, int]
    weights: Array
    """A row for each feature: its weight in the sum, then in each unit."""
    outputs: Array
    """The weight of each unit in the score."""
    calibration: Mapping[str, Sequence[float]]
    """Logistic weights over a ranking's evidence, for "right" and for the "one" place meant."""

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        columns = {name: at for at, name in enumerate(stored["features"])}
        weights, outputs = np.array([*stored["features"].values()]), np.array(stored["outputs"])
        return cls(columns, weights, outputs, stored["calibration"])

    def scores(self, features: Sequence[Mapping[str, float]]) -> Array:
        sums = self.vectors(features) @ self.weights
        scores: Array = sums[:, 0] + np.maximum(sums[:, 1:], 0) @ self.outputs
        return scores

    def vectors(self, features: Sequence[Mapping[str, float]]) -> Array:
        columns = self.columns
        # A feature that the model lacks goes to a spare column.
        padded, spare = np.zeros((len(features), len(columns) + 1)), repeat(len(columns))
        for row, found in zip(padded, features, strict=True):
            row.put(list(map(columns.get, found, spare)), np.fromiter(found.values(), float, len(found)))
        vectors = padded[:, :-1]
        vectors[:, columns[CONSTANT]] = 1
        return vectors

    def parts(self, features: Mapping[str, float]) -> dict[str, float]:
        """What each feature adds to a score."""
        (vector,) = self.vectors([features])
        is_active = vector @ self.weights[:, 1:] > 0
        parts = vector * (self.weights[:, 0] + self.weights[:, 1:] @ (self.outputs * is_active))
        return {name: float(parts[at]) for name, at in self.columns.items() if parts[at]}

    def probability(self, question: str, evidence: Sequence[float]) -> float:
        logit = sum(map(mul, self.calibration.get(question, ()), evidence))
        return 1 / (1 + math.exp(-logit))


def shares(scores: Array) -> Array:
    """What is missing from their sum is the share of "none of these"."""
    top = max(0.0, float(scores.max()))
    powers = np.exp(scores - top)
    result: Array = powers / (powers.sum() + math.exp(-top))
    return result


def log_odds(share: float) -> float:
    return math.log((share + _EPSILON) / (max(0, 1 - share) + _EPSILON))


@cache
def fitted_model() -> RankingModel:
    return RankingModel.of(orjson.loads((files("thataway.places") / "data" / WEIGHTS_FILE).read_bytes()))
