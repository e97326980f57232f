"""The streets on which to plan among a set of places."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from thataway.core.place import Place
from thataway.regions.region import Region
from thataway.routes.analysis.network import Network, WideEngine
from thataway.routes.streets.graph import StreetGraph
from thataway.services.planner import Planner

_wide_engines: WeakKeyDictionary[StreetGraph, WideEngine] = WeakKeyDictionary()
_lock = threading.Lock()


@contextmanager
def network_for(planner: Planner, places: Sequence[Place]) -> Iterator[Network]:
    """A region's files stay in place until the block ends. Raises NotCovered."""
    source = planner.streets_for(places)
    if not isinstance(source, Region):
        yield Network(source, source, credits=source.credits)
        return
    graph = source.streets
    with _lock:
        wide = _wide_engines.get(graph) or _wide_engines.setdefault(graph, WideEngine(graph.archive))
    yield Network(graph, wide, graph.survey, source.coverage, tiles=graph.tiles)
