"""A Valhalla server as a street engine."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import NotFound, Unavailable
from thataway.core.notices import Notice
from thataway.core.place import Credit, Place
from thataway.core.remote import Remote
from thataway.routes.arrays import Array
from thataway.routes.streets.interface import Findings, Matrix, Snap, Streets
from thataway.routes.streets.notices import PairsWithoutRoute, ServerFoundNoWay
from thataway.routes.streets.remote.answers import ValhallaContours, ValhallaTable
from thataway.routes.streets.remote.client import NoPath, ValhallaClient, costing
from thataway.routes.streets.remote.notices import NoRemoteTraffic, PairsUnchecked, PlacesNotJoined
from thataway.routes.streets.remote.routing import itineraries
from thataway.routes.streets.remote.snapping import RemoteAnchor, locate, required
from thataway.routes.trip import Mode, Trip

_PUBLIC_CREDIT = Credit("FOSSGIS (openstreetmap.org/fixthemap)", "https://www.openstreetmap.org/fixthemap")
_FEW_TARGETS = 5
_PAIRS_CHECKED = 6
"""A route tries harder than a table, but each is a request."""
_LEAST_PATCH, _DETAIL_M = 0.01, 10


class RemoteStreets(Streets):
    """Implements `Streets`."""

    is_remote = True

    def __init__(self, remote: Remote) -> None:
        self._client = ValhallaClient(remote)
        self._credits = [_PUBLIC_CREDIT] if remote.public else []

    def credits(self, mode: Mode) -> Sequence[Credit]:
        return self._credits

    def snap(self, trip: Trip, place: Place) -> Snap:
        return required(locate(self._client, trip, [place]))[0].snap

    def routes(self, trip: Trip) -> Findings:
        if found := itineraries(self._client, trip):
            return Findings(found, [NoRemoteTraffic()] * trip.live, self._credits)
        return Findings([], [ServerFoundNoWay(trip.mode, trip.waypoints[0], trip.waypoints[-1])])

    def matrix(self, trip: Trip, origins: Sequence[Place], destinations: Sequence[Place]) -> Matrix:
        places = {place.id: place for place in (*origins, *destinations)}
        located = dict(zip(places, locate(self._client, trip, list(places.values())), strict=True))
        sources, targets = (
            {index: one for index, place in enumerate(side) if isinstance(one := located[place.id], RemoteAnchor)}
            for side in (origins, destinations)
        )
        figures = np.full((2, len(origins), len(destinations)), np.inf)
        if sources and targets:
            rows = np.array(list(sources))[:, None]
            figures[:, rows, list(targets)] = self._table(trip, list(sources.values()), list(targets.values()))
        snaps = [one.snap for one in (*sources.values(), *targets.values())]
        notices = [one for one in located.values() if isinstance(one, Notice)]
        missing = [(row, column) for row in sources for column in targets if np.isinf(figures[0, row, column])]
        for row, column in missing[:_PAIRS_CHECKED]:
            pair = replace(trip, waypoints=[origins[row], destinations[column]], alternatives=False, with_steps=False)
            found = itineraries(self._client, pair)
            notices += [] if found else [PairsWithoutRoute(trip.mode)]
            for best in found:
                figures[:, row, column] = best.duration_s, best.paths[0].distance_m
                snaps += best.snaps
        notices += [PairsUnchecked()] * (len(missing) > _PAIRS_CHECKED)
        return Matrix.of(figures, snaps, notices)

    def reach(self, trip: Trip, seconds: float) -> tuple[Snap, BaseGeometry]:
        (anchor,) = required(locate(self._client, trip, trip.waypoints[:1]))
        request = {"locations": [anchor.location()], "contours": [{"time": seconds / 60}], "polygons": True}
        request |= {"denoise": _LEAST_PATCH, "generalize": _DETAIL_M, **costing(trip.mode, trip.modifiers)}
        try:
            features = self._client.ask("isochrone", request, ValhallaContours).features
            shapes = [shape(one.geometry) for one in features if one.geometry["coordinates"]]
        except NoPath:
            shapes = []
        except (AttributeError, LookupError, ShapelyError, TypeError, ValueError):
            raise Unavailable(self._client.not_valhalla) from None
        valid = shapely.make_valid(shapes or [shapely.Polygon()], method="structure", keep_collapsed=False)
        return anchor.snap, shapely.union_all(valid)

    def _table(self, trip: Trip, sources: list[RemoteAnchor], targets: list[RemoteAnchor]) -> Array:
        # With few targets a server searches backwards from them, and that gives wrong times.
        padded = targets + targets[:1] * (min(len(sources), _FEW_TARGETS + 1) - len(targets))
        sides = {"sources": [one.location() for one in sources], "targets": [one.location() for one in padded]}
        try:
            request = sides | costing(trip.mode, trip.modifiers) | {"verbose": False}
            table = self._client.ask("sources_to_targets", request, ValhallaTable).sources_to_targets
        except NoPath:
            if len(sources) * len(targets) > 1:
                raise NotFound(PlacesNotJoined()) from None
            return np.full((2, 1, 1), np.inf)
        shapes = {(len(rows), *{len(row) for row in rows}) for rows in (table.durations, table.distances)}
        if shapes != {(len(sources), len(padded))}:
            raise Unavailable(self._client.not_valhalla)
        figures = np.array([table.durations, table.distances], float)[:, :, : len(targets)] * [[[1]], [[1000]]]
        return np.where(np.isnan(figures).any(axis=0), np.inf, figures)
