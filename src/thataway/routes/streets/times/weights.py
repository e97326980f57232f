"""The fitted numbers of the time model."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from thataway.routes.arrays import Array

type Weights = dict[str, Any]


class Times(NamedTuple):
    """A duration is `seconds + congestion * delay`. `cost` chooses the route: a preference is not a delay."""

    seconds: Array
    delay: Array
    """By car, what traffic adds in typical daytime conditions. On foot, what a wheelchair adds."""
    cost: Array


@cache
def fitted_weights() -> Weights:
    return tomllib.loads((files(__package__) / "weights.toml").read_text("utf-8"))
