"""An open region. Its engines open on first use, and close when nothing refers to the region any more."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import FailedPrecondition
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.once import once
from thataway.regions.store.leases import lease
from thataway.regions.store.manifest import BASE_MAP, PLACES, STREETS, TIMETABLES, Manifest
from thataway.regions.store.storage import damage_report
from thataway.routes.transit.feeds import LiveSource

if TYPE_CHECKING:
    from thataway.places.index.reader import PlaceIndex
    from thataway.regions.build.base_map import BaseMap
    from thataway.routes.streets.local.engine import LocalStreets
    from thataway.routes.transit.timetables import Timetables


class Region:
    def __init__(self, name: str, folder: Path, manifest: Manifest, clock: Clock, http: Http) -> None:
        self.name = name
        self.folder = folder
        self.manifest = manifest
        self.coverage = Coverage(manifest.shape)
        self.damage: str | None = None
        """Set once an engine has failed to open."""
        self._clock = clock
        self._http = http
        self._opened = ExitStack()
        self._opened.enter_context(lease(folder))
        self.close = weakref.finalize(self, self._opened.close)

    @once
    def places(self) -> PlaceIndex:
        with import_lock():
            from thataway.places.index.reader import PlaceIndex

        with self._opening("place index"):
            return PlaceIndex(self.folder / PLACES, self.coverage, self.name)

    @once
    def streets(self) -> LocalStreets:
        with import_lock():
            from thataway.routes.streets.local.engine import LocalStreets

        with self._opening("street graph"):
            return LocalStreets(self.folder / STREETS)

    @once
    def base_map(self) -> BaseMap:
        with import_lock():
            from thataway.regions.build.base_map import BaseMap

        with self._opening("base map"):
            return BaseMap(self.folder / BASE_MAP)

    @once
    def timetables(self) -> Timetables | None:
        if not self.manifest.has_timetables:
            return None
        with import_lock():
            from thataway.routes.transit.timetables import Timetables

        built = (feed for feed in self.manifest.feeds if feed.kept_as)
        live = {n: [LiveSource(at, not feed.catalogued) for at in feed.live] for n, feed in enumerate(built)}
        with self._opening("timetables"):
            timetables = Timetables(self.folder / TIMETABLES, self._clock, self._http, live)
            return self._opened.enter_context(closing(timetables))

    def warm_up(self) -> None:
        """Open every engine now. Raises if one is damaged."""
        _, streets, timetables = self.places, self.streets, self.timetables
        with self._opening("street graph"):
            streets.warm_up()
        if timetables:
            with self._opening("timetables"):
                timetables.warm_up()

    @contextmanager
    def _opening(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each engine has its own ways to refuse a file.
            self.damage = damage_report(self.name, f"its {part} cannot be opened ({type(error).__name__})")
            raise FailedPrecondition(self.damage) from error
