"""A finder over toy maps, with no street graph to wait for."""

from datetime import UTC, datetime

import shapely

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import NotCovered
from thataway.core.http import Http
from thataway.core.notices import Verbatim
from thataway.core.progress import no_progress
from thataway.core.settings import Settings
from thataway.places.finder import Finder
from thataway.places.index.build import build_index
from thataway.places.index.reader import PlaceIndex
from thataway.places.query import Query

WEDNESDAY_NOON = datetime(2026, 6, 10, 10, tzinfo=UTC)
MARGIN_DEGREES = 0.005


def index_of(town, folder):
    corners = shapely.MultiPoint([(point.lng, point.lat) for point in town.points.values()])
    coverage = Coverage(corners.envelope.buffer(MARGIN_DEGREES))
    (folder / "places").mkdir(parents=True)
    build_index(town.write(folder / "map.osm.pbf"), coverage, folder / "places", no_progress)
    return PlaceIndex(folder / "places", coverage, folder.name)


class ToyFinder(Finder):
    def __init__(self, indexes, now=WEDNESDAY_NOON, name_sources=()):
        settings = Settings.load(offline=True)
        super().__init__(settings, Clock(now), Http(settings), lambda: indexes, _not_covered, list, None, name_sources)

    def ask(self, text, limit=5, **options):
        return self.search(Query(text, limit=limit, **options))

    def names(self, text, **options):
        return [place.name for place in self.ask(text, **options).places]

    def first(self, text, **options):
        return self.ask(text, **options).places[0]


def _not_covered(places):
    return NotCovered(Verbatim(f"{places[0].label} is not covered."))
