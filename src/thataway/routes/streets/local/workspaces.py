"""Lends the memory that searches work in."""

import numpy as np

from thataway.routes.streets.hierarchy.astar import Frontier
from thataway.routes.streets.hierarchy.workspace import Workspace
from thataway.routes.streets.network.layout import Network
from thataway.routes.streets.network.spatial import HIT, TIES

_MOST_TOUCHED_STATES = 500_000
"""About 60 MB. A workspace of which searches may have touched more is given back to the system."""
TOUCHED_PER_SNAP = 500
"""A climb labels few states, but each on a page that holds many."""


class Loan:
    """A workspace and a frontier, for one thread until its `with` block ends."""

    def __init__(self, network: Network, idle: list["Loan"]) -> None:
        self.work, self.frontier = Workspace.fitting(network), Frontier.fitting(network)
        self.hits = np.zeros((2, TIES), HIT)
        """For the two ends of a route."""
        self.touched_states = 0
        self._idle, self._is_small = idle, len(network.states) < _MOST_TOUCHED_STATES

    def __enter__(self) -> "Loan":
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_small or self.touched_states < _MOST_TOUCHED_STATES:
            self._idle.append(self)
