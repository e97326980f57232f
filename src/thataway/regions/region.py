"""An open region. Its engines open on first use, and close when nothing refers to the region any more."""

from __future__ import annotations

import logging
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import FailedPrecondition, Unavailable
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.notices import Notice
from thataway.core.once import once
from thataway.core.settings import Settings
from thataway.regions import notices
from thataway.regions.failures import cause_of
from thataway.regions.store.editions import naming_region
from thataway.regions.store.leases import lease
from thataway.regions.store.manifest import BASE_MAP, PLACES, STREETS, TIMETABLES, Damaged, Manifest
from thataway.regions.store.storage import Storage
from thataway.regions.store.verification import Verifier
from thataway.routes.transit.feeds import LiveSource

if TYPE_CHECKING:
    from thataway.places.index.reader import PlaceIndex
    from thataway.regions.build.base_map import BaseMap
    from thataway.routes.streets.local.engine import LocalStreets
    from thataway.routes.transit.timetables import Timetables

_log = logging.getLogger(__name__)


class Region:
    def __init__(
        self, name: str, folder: Path, manifest: Manifest, settings: Settings, clock: Clock, http: Http
    ) -> None:
        """Raises Damaged unless every file that it serves from matches its checksum."""
        self.name = name
        self.folder = folder
        self.manifest = manifest
        self.coverage = Coverage(manifest.shape)
        self.damage: Notice | None = None
        """Set once a file has failed verification. The region then answers nothing more."""
        self._failures: dict[str, Notice] = {}
        self._storage, self._clock, self._http = Storage.of(settings), clock, http
        self._verifier = Verifier(folder, manifest, settings.home)
        with ExitStack() as opened:
            opened.enter_context(lease(folder))
            self._verifier.verify()
            self._opened = opened.pop_all()
        self._release = weakref.finalize(self, self._opened.close)

    def close(self) -> None:
        """Lets go of its files. A call that still holds an engine keeps that one's."""
        self._release()
        for engine in ("timetables", "streets", "places", "base_map"):
            vars(self).pop(engine, None)

    @property
    def failure(self) -> Notice | None:
        """Why an engine did not open when it was last needed."""
        return next(iter(list(self._failures.values())), None)

    @once
    def places(self) -> PlaceIndex:
        with self._opening("place index"):
            with import_lock():
                from thataway.places.index.reader import PlaceIndex

            return PlaceIndex(self.folder / PLACES, self.coverage, self.name)

    @once
    def streets(self) -> LocalStreets:
        with self._opening("street graph"):
            with import_lock():
                from thataway.routes.streets.local.engine import LocalStreets

            return LocalStreets(self.folder / STREETS)

    @once
    def base_map(self) -> BaseMap:
        with self._opening("base map"):
            with import_lock():
                from thataway.regions.build.base_map import BaseMap

            return BaseMap(self.folder / BASE_MAP)

    @once
    def timetables(self) -> Timetables | None:
        if not self.manifest.has_timetables:
            return None
        live = {
            position: [LiveSource(location, feed.has_own_live or not feed.catalogued) for location in feed.live]
            for position, feed in enumerate(self.manifest.kept_feeds)
        }
        streets = self.streets
        with self._opening("timetables"):
            with import_lock():
                from thataway.routes.transit.timetables import Timetables

            timetables = Timetables(self.folder / TIMETABLES, streets, self._clock, self._http, live)
            return self._opened.enter_context(closing(timetables))

    def warm_up(self) -> None:
        """Opens every engine now. One that fails is tried again by the first call that needs it."""
        with suppress(FailedPrecondition, Unavailable):
            _, streets, timetables = self.places, self.streets, self.timetables
            try:
                streets.warm_up()
                if timetables:
                    timetables.warm_up()
            except Exception as error:
                _log.warning("%s", notices.RegionNotOpened(self.name, "route engine", cause_of(error)))

    def verify(self) -> None:
        """Sets `damage` if a file has changed since it was verified."""
        try:
            # A file that cannot be opened just now is looked at again half a second later.
            with suppress(OSError), naming_region(self._storage, self.name):
                self._verifier.verify()
        except Damaged as error:
            self.damage = error.notice

    @contextmanager
    def _opening(self, part: str) -> Iterator[None]:
        """Only verification decides on damage. Any other failure may pass, so the next call tries again."""
        self.verify()
        if self.damage:
            raise FailedPrecondition(self.damage)
        try:
            yield
        except Exception as error:
            failure = notices.RegionNotOpened(self.name, part, cause_of(error))
            if self._failures.get(part) != failure:
                _log.warning("%s", failure)
            self._failures[part] = failure
            raise Unavailable(failure) from error
        self._failures.pop(part, None)
