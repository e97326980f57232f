"""The services that tools use, each opened when it is first needed.

The domains are imported on first use too: loading their engines would delay a client's handshake.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, NamedTuple

from thataway.core.allowance import PATIENCE_S, Allowance, call_allowance
from thataway.core.clock import Clock, zone_at
from thataway.core.commands import folder_options
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.notices import Audience, Notice, sentences
from thataway.core.once import once
from thataway.core.open_files import raise_file_limit
from thataway.core.progress import Progress, no_progress
from thataway.core.settings import Settings
from thataway.core.state import Store, open_store

if TYPE_CHECKING:
    from thataway.links.resolver import Links
    from thataway.places.finder import Finder
    from thataway.places.index.reader import PlaceIndex
    from thataway.regions.cells.areas import FetchedAreas
    from thataway.regions.registry import RegionRegistry
    from thataway.services.planner import Planner
    from thataway.services.wikidata import WikidataCells
    from thataway.weather.forecaster import Forecaster

SOLE_CALLER = ""


class Services:
    """Shared by all calls and threads of one process."""

    def __init__(self, settings: Settings, http: Http | None = None) -> None:
        raise_file_limit()
        self.settings = settings
        self.folder_options = settings.folder_options
        self.clock = Clock(settings.now)
        self._opened = ExitStack()
        self.http = self._opened.enter_context(closing(http or Http(settings)))

    @once
    def store(self) -> Store:
        return self._opened.enter_context(closing(open_store(self.settings)))

    @once
    def registry(self) -> RegionRegistry:
        with import_lock():
            from thataway.regions.registry import RegionRegistry

        return self._opened.enter_context(closing(RegionRegistry(self.settings, self.clock, self.http)))

    @once
    def areas(self) -> FetchedAreas | None:
        """None where nothing is fetched on demand."""
        if self.settings.fetch_mode == "off":
            return None
        with import_lock():
            from thataway.regions.cells.areas import FetchedAreas

        return self._opened.enter_context(closing(FetchedAreas(self.settings, self.store, self.registry.place_indexes)))

    @once
    def wikidata(self) -> WikidataCells | None:
        if not self.settings.asks_wikidata:
            return None
        with import_lock():
            from thataway.services.wikidata import WikidataCells

        cells = WikidataCells(self.settings, self.http, self.store, self.local_indexes)
        return self._opened.enter_context(closing(cells))

    @once
    def finder(self) -> Finder:
        with import_lock():
            from thataway.places.finder import Finder
            from thataway.places.sources.photon.geocoder import open_photon
            from thataway.services.stop_source import TimetableStops

        fetched = self.areas.places if self.areas else None
        return Finder(
            self.settings,
            self.clock,
            self.http,
            self.wikidata.indexes if self.wikidata else self.local_indexes,
            self.registry.not_covered,
            self.registry.unavailable,
            open_photon(self.settings, self.http, self.store),
            [TimetableStops(self.registry), *filter(None, [self.wikidata])],
            areas=fetched,
        )

    @once
    def planner(self) -> Planner:
        with import_lock():
            from thataway.services.planner import Planner

        planner = Planner(
            self.settings,
            self.clock,
            self.http,
            self.store,
            self.registry,
            self.areas.corridors if self.areas else None,
        )
        return self._opened.enter_context(closing(planner))

    @once
    def forecaster(self) -> Forecaster:
        with import_lock():
            from thataway.weather.forecaster import Forecaster

        return Forecaster(self.settings, self.clock, self.http, self.store)

    @once
    def links(self) -> Links:
        with import_lock():
            from thataway.links.resolver import Links

        return Links(self.settings, self.http, self.store)

    def local_indexes(self) -> Sequence[PlaceIndex]:
        """Those of the regions, and of the fetched areas that are open."""
        return self.areas.places.indexes() if self.areas else self.registry.place_indexes()

    def warm_up(self) -> None:
        """Opens and loads now what would slow the first calls."""
        _ = self.store, self.forecaster, self.links, zone_at(Point(0, 0))
        self.registry.warm_up()
        self.finder.warm_up()
        self.planner.warm_up()

    def finish_fetching(self, progress: Progress) -> None:
        """Waits for the areas that are still being built, which `close` would abandon."""
        if "areas" in vars(self) and self.areas:
            self.areas.fetcher.finish(progress)
        if "wikidata" in vars(self) and self.wikidata:
            self.wikidata.wait()
        if "registry" in vars(self):
            self.registry.finish_adding(progress)

    def close(self) -> None:
        self._opened.close()


class Context(NamedTuple):
    """What a tool is given besides its request."""

    services: Services
    caller: str = SOLE_CALLER
    """Tells callers apart. It is derived from the API key, and is never the key itself."""
    wants_drawing: bool = False
    """A map may show the answer, so geometry is worth its cost even if the request does not ask for it."""
    audience: Audience = Audience.MODEL
    progress: Progress = no_progress
    """Hears, on the call's thread, how far the downloads that it waits for have got."""
    patience_s: float | None = None
    """How long it waits for downloads. By default, two thirds of its time limit."""

    def applied(self) -> _Call:
        """Surrounds one call."""
        return _Call(self)

    def sentences(self, notices: Iterable[Notice]) -> list[str]:
        """An answer's notices, in the words for this caller."""
        return sentences(notices, self.audience)


class _Call:
    """Sets the variables that hold for one call."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __enter__(self) -> None:
        context, services = self._context, self._context.services
        patience_s = context.patience_s or min(PATIENCE_S, services.settings.call_timeout * 2 / 3)
        self._allowance = call_allowance.set(Allowance(patience_s, context.progress))
        self._options = folder_options.set(services.folder_options)

    def __exit__(self, *_: object) -> None:
        folder_options.reset(self._options)
        call_allowance.reset(self._allowance)
