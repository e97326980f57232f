"""Air quality and pollen data, from the Copernicus Atmosphere Monitoring Service (CAMS) by way of Open-Meteo."""

from collections.abc import Mapping, Sequence

from thataway.core.geo import Point
from thataway.core.state import Store
from thataway.weather.periods import HOUR_S, Period
from thataway.weather.providers import bounds
from thataway.weather.providers.cache import ResponseCache
from thataway.weather.providers.open_meteo_api import OpenMeteoApi, OpenMeteoResponse, utc_day
from thataway.weather.series import Samples


class OpenMeteoAir:
    def __init__(self, api: OpenMeteoApi, store: Store) -> None:
        self._api = api
        self._cache = ResponseCache(api.client("/v1/air-quality", subdomain="air-quality-"), parse, store)

    def series(self, point: Point, period: Period, variables: Sequence[str]) -> Mapping[str, Samples]:
        first, last = utc_day(period.start - HOUR_S), utc_day(period.end)
        key = f"{point} {first} {last} {variables[0]}"
        return self._cache.fresh(key, lambda: self._api.query(point, first, last, variables))


def parse(body: str) -> Mapping[str, Samples]:
    table = OpenMeteoResponse.model_validate_json(body)
    times = table.times()
    return {
        variable: Samples(zip(times, table.column(variable, bounds.AIRBORNE), strict=True))
        for variable in table.hourly.__pydantic_extra__
    }
