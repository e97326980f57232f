"""How traffic changes through the week."""

from datetime import datetime

from thataway.core.clock import country_at, zone_at
from thataway.routes.streets.times.weights import fitted_weights
from thataway.routes.trip import Mode, Trip

_FRIDAY_WEEKEND = frozenset("BD BH DZ EG IL IQ JO KW LY MV OM PS QA SA SD SY YE".split())  # noqa: SIM905


def congestion(trip: Trip) -> float:
    """What `delay` is multiplied by. A drive with no time and no traffic takes typical daytime conditions, or 1."""
    if trip.mode is not Mode.DRIVE:
        return float(trip.modifiers.wheelchair and trip.mode is not Mode.BICYCLE)
    if not (trip.is_time_given or trip.live):
        return 1.0
    point = trip.waypoints[-1 if trip.arrive_by else 0].point
    return _at(trip.time.astimezone(zone_at(point)), country_at(point))


def _at(local: datetime, country: str) -> float:
    is_weekend = local.weekday() in ((4, 5) if country in _FRIDAY_WEEKEND else (5, 6))
    hours: list[float] = fitted_weights()["hours"]["weekend" if is_weekend else "weekday"]
    share = local.minute / 60
    return (1 - share) * hours[local.hour] + share * hours[(local.hour + 1) % 24]
