"""The parsers of what weather services send, and the summaries that are made from it."""

import math
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo

import orjson

from scripts.fuzz import Target
from thataway.core.errors import ThatawayError
from thataway.weather.air_quality import US_INDEX, assess
from thataway.weather.periods import WEATHER_HORIZON, RequestedTime
from thataway.weather.pollen import count
from thataway.weather.providers import met_norway, open_meteo, open_meteo_air
from thataway.weather.summary import summarise

_ZONE = ZoneInfo("Asia/Kathmandu")
_NOW = datetime(2026, 6, 10, 21, 5, tzinfo=_ZONE)
_PERIODS = [
    RequestedTime(_NOW, _ZONE, day, hour).period(WEATHER_HORIZON)
    for day, hour in [(None, None), (None, 22), (date(2026, 6, 10), None)]
]
_READERS: list[tuple[Callable, Callable]] = [
    (open_meteo.parse, summarise),
    (met_norway.parse, summarise),
    (open_meteo_air.parse, lambda series, period: assess(series, US_INDEX, period)),
    (open_meteo_air.parse, count),
]


def _is_finite(value: object) -> bool:
    return (
        all(map(_is_finite, value))
        if isinstance(value, tuple)
        else not isinstance(value, float) or math.isfinite(value)
    )


def _answer(data: bytes) -> None:
    for parse, read in _READERS:
        try:
            parsed = parse(data.decode(errors="replace"))
        except ValueError:
            continue
        for period in _PERIODS:
            with suppress(ThatawayError):
                assert _is_finite(read(parsed, period))


_TIMES = [f"2026-06-10T{hour}:00" for hour in range(15, 21)]
_HOURLY = {"temperature_2m": 30, "relative_humidity_2m": 60, "weather_code": 95, "precipitation": 2, "snowfall": 1}
_HOURLY |= {"wind_speed_10m": 9, "wind_direction_10m": 350, "cape": 900, "us_aqi": 40, "birch_pollen": 3}
_OPEN_METEO = {
    "utc_offset_seconds": 0,
    "hourly": {"time": _TIMES} | {name: [value] * len(_TIMES) for name, value in _HOURLY.items()},
    "hourly_units": {"snowfall": "inch", "wind_speed_10m": "kn"},
    "current": {"time": "2026-06-10T15:15", "temperature_2m": 31},
}
_OUTLOOK = {"summary": {"symbol_code": "lightsleetshowers_day"}, "details": {"precipitation_amount": 1}}
_INSTANT = {"details": {"air_temperature": 3, "relative_humidity": 80, "wind_speed": 2, "wind_from_direction": 9}}
_MET_NORWAY = [
    {"time": f"{time}:00Z", "data": {"instant": _INSTANT, outlook: _OUTLOOK}}
    for time, outlook in zip(_TIMES, ["next_1_hours", "next_1_hours", "next_6_hours"], strict=False)
]
TARGETS = {
    "answer": Target(_answer, [orjson.dumps(_OPEN_METEO), orjson.dumps({"properties": {"timeseries": _MET_NORWAY}})])
}
