"""Chooses an area's timetables from the catalogue, and says why it skips any that serves the area."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urldefrag

from shapely.geometry.base import BaseGeometry

from thataway.core.notices import Notice
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire import notices
from thataway.regions.acquire.catalogue import CatalogueEntry
from thataway.regions.acquire.service_area import FeedScope, ServiceArea, diagonal_m, rectangle
from thataway.regions.store.commands import Command

_SAME_AREA_SHARE = 0.7
_TELLING_NAME_LENGTH = 20
_CITY_POPULATION = 200_000
"""A smaller town may well have no operator of its own."""

# What makes a feed likely to hold many of the area's trips. The catalogue has no sizes.
_WEIGHT_WITHOUT_BOX = 0.1
_WEIGHT_OF_AGGREGATE = 0.3
_FACTOR_FOR_LIVE_DATA = 1.5
_FACTOR_FOR_NAMING_HOME = 1.5
_FACTOR_FOR_OLD_COPY = 0.7


type _Scopes = dict[CatalogueEntry, FeedScope]


class ChosenFeed(NamedTuple):
    entry: CatalogueEntry
    weight: float
    """Higher for a feed that probably holds more of the area's trips."""


class FeedChoice(NamedTuple):
    chosen: list[ChosenFeed]
    """The weightiest first."""
    skipped: list[notices.FeedSkipped]
    gap: Notice | None
    """Set if the main operator seems to be missing."""

    @property
    def successors(self) -> dict[str, str]:
        """For the ID of each deprecated feed, that of the chosen feed which replaces it."""
        return {old: entry.id for entry, _ in self.chosen for old in entry.predecessors}


def choose_feeds(
    catalogue: Sequence[CatalogueEntry], shape: BaseGeometry, gazetteer: Gazetteer, add_feed: Command
) -> FeedChoice:
    area = ServiceArea(shape, gazetteer)
    scopes = {entry: scope for entry in catalogue if (scope := area.scope_of(entry))}
    taken: list[CatalogueEntry] = []
    reasons: dict[CatalogueEntry, Notice] = {}
    for entry in sorted(scopes, key=lambda entry: _precedence(entry, scopes[entry])):
        twins = (other for other in taken if _holds_trips_of(other, entry, scopes, area))
        if reason := _reason_to_skip(entry) or next((notices.DuplicateOf(twin.title) for twin in twins), None):
            reasons[entry] = reason
        else:
            taken.append(entry)
    weights = {entry: _weight(entry, scope, area) for entry, scope in scopes.items()}
    ranked = sorted(scopes, key=lambda entry: (-weights[entry], entry.title))
    return FeedChoice(
        [ChosenFeed(entry, weights[entry]) for entry in ranked if entry not in reasons],
        [notices.FeedSkipped(entry.title, reasons[entry]) for entry in ranked if entry in reasons],
        _gap({entry: scopes[entry] for entry in ranked}, taken, area, add_feed),
    )


def _precedence(entry: CatalogueEntry, scope: FeedScope) -> tuple[float, ...]:
    """Of two entries with the same trips, the earlier in this order is taken."""
    is_part_of_zip = any("#" in url for url in entry.urls)
    is_old = entry.status != "active"
    reach_m = diagonal_m(entry.box) if entry.box else 0
    return scope is not FeedScope.AGGREGATE, is_part_of_zip, is_old, not entry.live, not entry.is_official, -reach_m


def _reason_to_skip(entry: CatalogueEntry) -> Notice | None:
    if entry.status == "deprecated":
        return notices.Withdrawn()
    if entry.status == "development":
        return notices.InDevelopment()
    if entry.needs_key:
        return notices.NeedsKey(entry.sign_up)
    return None if entry.urls else notices.NoAddress()


def _holds_trips_of(taken: CatalogueEntry, entry: CatalogueEntry, scopes: _Scopes, area: ServiceArea) -> bool:
    """Skipping a real timetable is worse than reading one twice, so this needs strong evidence."""
    if taken.urls[0] in (entry.urls[0], urldefrag(entry.urls[0]).url):
        return True
    if scopes[taken] is FeedScope.AGGREGATE and scopes[entry] is not FeedScope.LOCAL:
        return taken.status == "active" and area.country_of(taken) == area.country_of(entry)
    if (taken.provider, taken.name) != (entry.provider, entry.name):
        return False
    if not taken.box or not entry.box:
        return len(entry.name) >= _TELLING_NAME_LENGTH
    return _lies_within(entry, taken) and _lies_within(taken, entry)


def _lies_within(inner: CatalogueEntry, outer: CatalogueEntry) -> bool:
    if not inner.box or not outer.box:
        return False
    shape = rectangle(inner.box)
    return bool(shape.intersection(rectangle(outer.box)).area > _SAME_AREA_SHARE * shape.area)


def _weight(entry: CatalogueEntry, scope: FeedScope, area: ServiceArea) -> float:
    weight = area.population_share(entry.box) * area.focus(entry.box) if entry.box else _WEIGHT_WITHOUT_BOX
    if scope is FeedScope.AGGREGATE or (scope is FeedScope.LOCAL and area.names_home(entry)):
        weight = max(weight, _WEIGHT_OF_AGGREGATE * (area.population_share(entry.box) if entry.box else 1))
    weight *= _FACTOR_FOR_LIVE_DATA if entry.live else 1
    weight *= _FACTOR_FOR_NAMING_HOME if area.names_home(entry) else 1
    return weight * (1 if entry.status == "active" else _FACTOR_FOR_OLD_COPY)


def _gap(scopes: _Scopes, taken: list[CatalogueEntry], area: ServiceArea, add_feed: Command) -> Notice | None:
    """A warning if the main operator seems to be missing. `scopes` has the weightiest entry first."""
    town = area.main_town
    if not town or town.population < _CITY_POPULATION:
        return None if taken else notices.NoOpenFeeds(add_feed)
    providers = {entry.provider for entry in taken if entry.status == "active"}
    keyed = [entry for entry in scopes if entry.needs_key and entry.status == "active"]
    keyed = [entry for entry in keyed if entry.provider not in providers]
    own = [entry for entry in taken if area.is_centred_on_main_town(entry)]
    candidates = [
        entry for entry in scopes if entry in own or (entry in taken and scopes[entry] is FeedScope.AGGREGATE)
    ]
    is_served = bool(candidates) and candidates[0].status == "active"
    named_after_town = [entry for entry in keyed if area.names_home(entry) and area.is_centred_on_main_town(entry)]
    wider = [entry for entry in keyed if scopes[entry] is not FeedScope.LOCAL or area.is_centred_on_main_town(entry)]
    if suspects := named_after_town or ([] if is_served else wider):
        return notices.MainOperatorNeedsKey(town.name, suspects[0].title, add_feed)
    return None if is_served or own else notices.MainOperatorMissing(town.name, add_feed)
