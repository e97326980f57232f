"""Summarises a timeline as the weather of a moment, an hour or a day."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, median_high

from thataway.core.errors import Unavailable
from thataway.core.notices import Notice
from thataway.weather import notices
from thataway.weather.conditions import SkyCondition
from thataway.weather.derived import heat_index
from thataway.weather.periods import HOUR_S, MINUTE_S, Period, PeriodKind
from thataway.weather.report import AirState, Extremes, PrecipitationForecast, PrecipitationType, Weather
from thataway.weather.series import Span, Spans
from thataway.weather.timeline import Timeline

_SUMMARIES_KEPT = 32
_NOWCAST_HOLDS_S = 30 * MINUTE_S
# A day with less precipitation than both of these is named after its sky.
_WET_DAY_MM = 1.0
_WET_DAY_S = 3 * HOUR_S
_DAYTIME_HOURS = range(7, 19)
# The lesser of rain and snow must be this much of the whole to be named.
_MIXED_SHARE = 0.25
_SNOWS_BELOW_C = 0.5


def summarise(timeline: Timeline, period: Period) -> Weather:
    """Raises Unavailable if the timeline has no values for the period."""
    if known := timeline.summaries.get(period):
        return known
    service = timeline.credit.name
    if not timeline.steps:
        raise Unavailable(notices.EmptyForecast(service))
    if any(period.start <= moment <= period.end for moment in timeline.implausible_at):
        raise Unavailable(notices.ImpossibleTemperature(service))
    weather = _day(timeline, period) if period.kind is PeriodKind.DAY else _hour(timeline, period)
    if not (weather.has_temperature or weather.condition):
        raise Unavailable(notices.NoValuesForPeriod(service))
    if len(timeline.summaries) >= _SUMMARIES_KEPT:
        timeline.summaries.clear()
    timeline.summaries[period] = weather
    return weather


def _hour(timeline: Timeline, period: Period) -> Weather:
    start, end = period.start, period.end
    steps = timeline.steps.covering(start, end)
    if not steps:
        raise _out_of_reach(timeline, period)
    if any(step.end - step.start > HOUR_S for step in steps):
        raise Unavailable(notices.NoHourlyForecast(timeline.credit.name))
    reading = AirState(
        **{
            name: samples.at(period.moment, is_bearing=name == "wind_bearing")
            for name, samples in timeline.readings.items()
        }
    )
    worst = timeline.conditions.peak(start, end)
    expected = condition = None if worst is None else SkyCondition(int(worst))
    gust = timeline.gusts.peak(start, end)
    nowcast = timeline.nowcast
    if period.kind is PeriodKind.NOW and nowcast and abs(period.moment - nowcast.moment) <= _NOWCAST_HOLDS_S:
        reading = AirState(*(old if new is None else new for new, old in zip(nowcast.reading, reading, strict=True)))
        condition = nowcast.condition or condition
        gust = gust if nowcast.gust is None else nowcast.gust
    wettest = max(filter(None, (expected, condition)), default=None)
    return Weather(
        condition,
        reading,
        _precipitation(timeline, start, end, wettest, reading.temperature),
        gust,
        timeline.thunder_chance.peak(start, end),
        heat_index(reading.temperature, reading.humidity),
    )


def _day(timeline: Timeline, period: Period) -> Weather:
    service, end = timeline.credit.name, period.end
    start = max(period.start, timeline.steps.extent[0])
    steps = timeline.steps.covering(start, end)
    if not steps:
        raise _out_of_reach(timeline, period)
    step_s = max(step.end - step.start for step in steps)
    caveats: list[Notice] = []
    if start > period.start:
        caveats.append(notices.NoPastHours(service, period.local(start)))
    if step_s > HOUR_S:
        caveats.append(notices.CoarseForecast(service, step_s // HOUR_S))

    values = {name: samples.during(start, end, step_s) for name, samples in timeline.readings.items()}
    reading = AirState(
        humidity=_mean(values["humidity"]),
        cloud_cover=_mean(values["cloud_cover"]),
        uv_index=max(timeline.readings["uv_index"].during(start, end).values(), default=None),
        wind_speed=max(values["wind_speed"].values(), default=None),
        wind_bearing=_prevailing(values["wind_bearing"], values["wind_speed"]),
    )
    conditions = timeline.conditions.covering(start, end)
    worst = max((SkyCondition(int(span.value)) for span in conditions), default=None)
    precipitation = _precipitation(timeline, start, end, worst, _mean(values["temperature"]))
    return Weather(
        _condition_of_day(conditions, precipitation, period) if conditions else None,
        reading,
        precipitation,
        timeline.gusts.peak(start, end),
        timeline.thunder_chance.peak(start, end),
        extremes=_extremes(values) if step_s == HOUR_S else _rough_extremes(timeline, values, start, end),
        notices=tuple(caveats),
    )


def _out_of_reach(timeline: Timeline, period: Period) -> Unavailable:
    return Unavailable(notices.BeyondForecast(timeline.credit.name, *map(period.local, timeline.steps.extent)))


def _mean(values: Mapping[int, float]) -> float | None:
    return fmean(values.values()) if values else None


def _prevailing(bearings: Mapping[int, float], speeds: Mapping[int, float]) -> float | None:
    """The direction of the day's winds added together."""
    winds = [(math.radians(bearing), speeds[moment]) for moment, bearing in bearings.items() if speeds.get(moment)]
    east = sum(speed * math.sin(angle) for angle, speed in winds)
    north = sum(speed * math.cos(angle) for angle, speed in winds)
    return math.degrees(math.atan2(east, north)) if winds else None


def _extremes(values: Mapping[str, Mapping[int, float]]) -> Extremes:
    temperatures, felt = values["temperature"], values["feels_like"].values()
    heat = [heat_index(temperature, values["humidity"].get(moment)) for moment, temperature in temperatures.items()]
    known_heat = [index for index in heat if index is not None]
    return Extremes(
        max(temperatures.values(), default=None),
        min(temperatures.values(), default=None),
        max(felt, default=None),
        min(felt, default=None),
        max(known_heat, default=None) if known_heat == heat else None,
    )


def _rough_extremes(timeline: Timeline, values: Mapping[str, Mapping[int, float]], start: int, end: int) -> Extremes:
    """Highs and lows from long steps. One that straddles midnight counts for the day that holds its middle."""
    temperatures = values["temperature"].values()
    if not temperatures:
        return Extremes()

    def within(spans: Spans) -> list[float]:
        return [span.value for span in spans.touching(start, end) if start <= (span.start + span.end) / 2 < end]

    return Extremes(max([*temperatures, *within(timeline.highs)]), min([*temperatures, *within(timeline.lows)]))


def _precipitation(
    timeline: Timeline, start: int, end: int, worst: SkyCondition | None, temperature: float | None
) -> PrecipitationForecast:
    total, snow = timeline.precipitation.total(start, end), timeline.snow.total(start, end)
    chance = timeline.precipitation_chance.peak(start, end)
    rain = None if total is None else max(0, total - (snow or 0))
    if worst is SkyCondition.FREEZING_RAIN:
        return PrecipitationForecast(PrecipitationType.FREEZING_RAIN, chance, rain, snow)
    if total and snow is not None:
        return PrecipitationForecast(_form_of_amounts(snow / total), chance, rain, snow)
    return PrecipitationForecast(_likely_form(worst, temperature, chance or total), chance, rain, snow)


def _form_of_amounts(snow_share: float) -> PrecipitationType:
    if snow_share < _MIXED_SHARE:
        return PrecipitationType.RAIN
    return PrecipitationType.SNOW if snow_share > 1 - _MIXED_SHARE else PrecipitationType.RAIN_AND_SNOW


def _likely_form(
    worst: SkyCondition | None, temperature: float | None, amount_or_chance: float | None
) -> PrecipitationType | None:
    if worst is SkyCondition.RAIN_AND_SNOW:
        return PrecipitationType.RAIN_AND_SNOW
    if worst and worst.is_wet:
        return PrecipitationType.SNOW if worst.is_snow else PrecipitationType.RAIN
    if amount_or_chance == 0:
        return PrecipitationType.NONE
    if amount_or_chance is None or temperature is None:
        return None
    return PrecipitationType.SNOW if temperature < _SNOWS_BELOW_C else PrecipitationType.RAIN


def _condition_of_day(spans: Sequence[Span], precipitation: PrecipitationForecast, period: Period) -> SkyCondition:
    """A hazard if there is one; on a wet day, the heaviest rain or snow; else the median cloud of the daytime."""
    conditions = {span: SkyCondition(int(span.value)) for span in spans}
    wet = {span: condition for span, condition in conditions.items() if condition.is_wet}
    dry = {span: condition for span, condition in conditions.items() if not condition.is_wet}
    worst = max(conditions.values())
    if worst.is_hazard:
        return worst
    wet_s = sum(span.overlap_s(period.start, period.end) for span in wet)
    if wet and (not dry or wet_s >= _WET_DAY_S or (precipitation.rain or 0) + (precipitation.snow or 0) >= _WET_DAY_MM):
        if precipitation.form is PrecipitationType.RAIN_AND_SNOW:
            return SkyCondition.RAIN_AND_SNOW
        return max(
            (one for one in wet.values() if one.is_snow == (precipitation.form is PrecipitationType.SNOW)),
            default=worst,
        )
    daytime = [one for span, one in dry.items() if period.local((span.start + span.end) / 2).hour in _DAYTIME_HOURS]
    return median_high(daytime or dry.values())
