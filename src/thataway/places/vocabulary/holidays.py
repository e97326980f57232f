"""The public holidays of single states, which the opening-hours library lacks."""

from collections import defaultdict
from datetime import date
from functools import cache, lru_cache

from thataway.core.geo import Point
from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.vocabulary.tables import DATA, read_packed

STATE_HOLIDAYS = DATA / "state_holidays.gz"
"""A line a state: its country, its GeoNames ID, and its own holidays."""

_POINTS_CACHED = 4096
# About 1 km.
_DECIMALS = 2


def is_state_holiday(day: date, point: Point, country_code: str) -> bool:
    """The state is that of the nearest town."""
    states = _states_on_holiday().get((country_code, day.isoformat()))
    return states is not None and not states.isdisjoint(
        _areas_at(Point(round(point.lat, _DECIMALS), round(point.lng, _DECIMALS)))
    )


@cache
def _states_on_holiday() -> dict[tuple[str, str], set[int]]:
    states = defaultdict(set)
    for country_code, state, *days in map(str.split, read_packed(STATE_HOLIDAYS)):
        for day in days:
            states[country_code, day].add(int(state))
    return dict(states)


@lru_cache(_POINTS_CACHED)
def _areas_at(point: Point) -> list[int]:
    gazetteer = shared_gazetteer()
    town = gazetteer.nearest_town(point)
    return [area.geonames_id for area in gazetteer.parents(town)] if town else []
