"""Finds the stop and the timetables that answer a request for departures."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from thataway.core.errors import FailedPrecondition, NotCovered
from thataway.core.place import Place
from thataway.places.query import Resolution
from thataway.services import notices
from thataway.services.context import Context

if TYPE_CHECKING:
    from thataway.routes.transit.timetables import Timetables


def timetables_at(place: Place, context: Context) -> Timetables:
    """Those of the newest region that covers the place and has any."""
    registry = context.services.registry
    holding = [region for region in registry.regions() if region.coverage.holds(place.point)]
    if not holding:
        registry.require_town([place])
        return timetables_at(place, context)
    if timetables := next((region.timetables for region in holding if region.timetables), None):
        return timetables
    raise NotCovered(notices.NoDepartureData(holding[0].name))


def stop_named(text: str | None, context: Context, language: str) -> Resolution | None:
    """The one stop with just this name. Timetables name many stops that the map does not."""
    stops = []
    for region in context.services.registry.regions():
        with suppress(FailedPrecondition):  # The region has noted its damage, and the others still serve.
            if text and region.timetables:
                stops += [stop for stop in region.timetables.stops_named(text) if region.coverage.holds(stop.point)]
    if len({stop.point for stop in stops}) != 1:
        return None
    town = context.services.finder.town_near(stops[0].point, language)
    # A stop called "Library" must not pass for the town's library.
    return Resolution(replace(stops[0], address=f"a stop in {town.label}" if town else "a stop"))
