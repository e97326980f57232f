from contextlib import ExitStack, closing
from functools import cache
from itertools import count

import pytest
import shapely

from tests.routes.transit.toy import TOWN, ToyFeed, at, trip
from tests.support.networks import streets_of
from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.http import Http
from thataway.core.progress import no_progress
from thataway.core.settings import Settings
from thataway.routes.transit.build import build_timetables
from thataway.routes.transit.feeds import FeedSource, LiveSource
from thataway.routes.transit.timetables import Timetables


@pytest.fixture(scope="session")
def streets_in(tmp_path_factory):
    """`streets_in(extract)` is built once. The default is the toy town."""
    town = TOWN.write(tmp_path_factory.mktemp("town") / "town.osm.pbf")
    built = cache(lambda extract: streets_of(extract, tmp_path_factory.mktemp("streets")))
    return lambda extract=None: built(extract or town)


@pytest.fixture(scope="session")
def build(tmp_path_factory, streets_in):
    """`build(*feeds)` gives the folder and the reports. A feed is a ToyFeed, a path or a FeedSource."""
    root, numbers = tmp_path_factory.mktemp("transit"), count()
    world = Coverage(shapely.box(-180, -90, 180, 90))

    def build_one(*feeds, extract=None, today=None, coverage=world):
        folder = root / str(next(numbers))
        folder.mkdir()
        paths = [feed.write(root / str(next(numbers))) if isinstance(feed, ToyFeed) else feed for feed in feeds]
        sources = [path if isinstance(path, FeedSource) else FeedSource("feed", path) for path in paths]
        return folder, build_timetables(
            sources, lambda: streets_in(extract), coverage, folder, no_progress, today=today
        )

    return build_one


@pytest.fixture
def timetables(build, streets_in):
    with ExitStack() as opened:

        def open_one(*feeds, now=None, live=(), live_user_set=True, **options):
            """`live` is for the first feed."""
            sources = {0: [LiveSource(str(location), live_user_set) for location in live]}
            folder, reports = build(*feeds, **options)
            assert [report.error for report in reports] == [None] * len(feeds)
            http = opened.enter_context(closing(Http(Settings())))
            return opened.enter_context(
                closing(
                    Timetables(folder, streets_in(options.get("extract")), Clock(now or at("07:55")), http, sources)
                )
            )

        yield open_one


@pytest.fixture
def best(timetables):
    """`best(feed, "A", "B", "07:55")` is the first route."""
    return lambda feed, *asked, **options: timetables(feed).plan(trip(*asked, **options)).routes[0]
