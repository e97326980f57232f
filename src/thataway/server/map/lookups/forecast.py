"""The hours and days of a forecast in one answer, each as lookup_weather gives it."""

import datetime as dt
from contextlib import suppress
from typing import Any

from thataway.core.clock import zone_at
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.place import Place
from thataway.services.context import Context
from thataway.tools.common.wire import LatLng
from thataway.tools.lookup_weather.view import weather_fields
from thataway.weather.periods import WEATHER_HORIZON, RequestedTime

HOURS_SHOWN = 24


class ForecastRequest(LatLng):
    imperial: bool = False
    day: dt.date | None = None
    """Whose hours are wanted. For today, or with none, they are the next 24."""


def answer(request: ForecastRequest, context: Context) -> dict[str, Any]:
    point, services = request.point, context.services
    zone = zone_at(point)
    now = services.clock.now().astimezone(zone)

    def period(day: dt.date, hour: int | None = None) -> dict[str, Any]:
        """Empty for one that the service does not reach."""
        with suppress(InvalidArgument, NotFound):
            forecast = services.forecaster.weather(point, RequestedTime(now, zone, day, hour))
            if forecast.weather.has_temperature:
                fields = weather_fields(forecast, Place.at(point), imperial=request.imperial, language="")
                return fields | {"attribution": None, "day": day, "time": forecast.period.local(forecast.period.start)}
        return {}

    dates = [now.date() + dt.timedelta(ahead) for ahead in range(WEATHER_HORIZON.days_ahead + 1)]
    first = dt.datetime.combine(request.day, dt.time(), zone) if request.day and request.day in dates[1:] else now
    hours = [first + dt.timedelta(hours=ahead) for ahead in range(HOURS_SHOWN)]
    return {
        "timeZone": zone.key,
        "now": now,
        "days": list(filter(None, map(period, dates))),
        "hours": list(filter(None, (period(hour.date(), hour.hour) for hour in hours))),
    }
