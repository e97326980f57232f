"""The streets that planning works on, and the engine that searches them in all directions at once."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from thataway.core.coverage import Coverage
from thataway.core.geo import Box
from thataway.core.place import Credit
from thataway.routes.streets.config import search_config
from thataway.routes.streets.engine import Action, Actor, Engine, Json, Pool
from thataway.routes.streets.options import COSTINGS
from thataway.routes.streets.search import Search
from thataway.routes.streets.survey import Survey
from thataway.routes.streets.tiles import Tile
from thataway.routes.trip import Mode, Trip

CORES = min(os.cpu_count() or 1, 4)
"""As many as one table may use."""

FLOOD_LIMIT = "expansion_max_distance"
"""The key that bounds a flood: a search of every street around one place."""

_STREET_LEVEL, _TILE_DEGREES, _TILES_IN_A_ROW = 2, 0.25, 1440
_FLOOD_QUEUE_M = {Mode.DRIVE: 300_000, Mode.BICYCLE: 200_000, Mode.WALK: 50_000}
"""Each flood sets up a queue with a bucket for every second of so long a trip."""
_SEARCH_ON = 400
"""The roads that a car tries after a place has met all the others. Valhalla's 2,800 take most of a table's time."""


class Network(NamedTuple):
    engine: Engine
    wide_engine: Engine
    """For tables and areas."""
    survey: Survey | None = None
    """None for a server."""
    coverage: Coverage | None = None
    credits: Sequence[Credit] = ()
    tiles: Sequence[Tile] = ()

    def street_edges_near(self, box: Box) -> int:
        """How many there are in the tiles that a box meets."""
        rows = range(int((box.south + 90) / _TILE_DEGREES), int((box.north + 90) / _TILE_DEGREES) + 1)
        columns = range(int((box.west + 180) / _TILE_DEGREES), int((box.east + 180) / _TILE_DEGREES) + 1)
        met = {(row * _TILES_IN_A_ROW + column) << 3 | _STREET_LEVEL for row in rows for column in columns}
        return sum(tile.edge_count for tile in self.tiles if tile.id in met)

    def search(self, trip: Trip) -> Search:
        return Search(trip, self.engine, self.survey)


class WideEngine:
    """It has actors of its own, because they grow large and their searches would keep quick routes waiting."""

    def __init__(self, archive: Path) -> None:
        self._actors = Pool(partial(_open_actor, archive, floods=False), CORES)
        self._flooders = Pool(partial(_open_actor, archive, floods=True), CORES)

    def ask(self, action: Action, request: Json) -> Any:
        with (self._flooders if FLOOD_LIMIT in request else self._actors).borrow() as actor:
            return actor.ask(action, request)


def _open_actor(archive: Path, *, floods: bool) -> Actor:
    config = search_config(archive)
    config["thor"]["costmatrix"] |= {"max_iterations": _SEARCH_ON, "allow_second_pass": True}
    config["loki"]["use_connectivity"] = False  # Or one island would fail a whole table.
    limits = config["service_limits"]
    limits["max_timedep_distance_matrix"] = limits["max_timedep_distance"]
    for mode, name in COSTINGS.items() if floods else ():
        limits[name]["max_matrix_distance"] = _FLOOD_QUEUE_M[mode]
    return Actor(config)
