"""lookup_weather: the weather, air quality and pollen at a place."""

from collections.abc import Callable
from dataclasses import dataclass

from thataway.core.clock import zone_at
from thataway.core.errors import NotCovered, NotFound, ThatawayError
from thataway.core.notices import Notice
from thataway.core.place import Kind, Place
from thataway.places.query import Resolution
from thataway.services.context import Context
from thataway.services.locating import locate, match_notices
from thataway.tools.common.drawing import Drawing, Marker
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import MAX_TEXT_LENGTH
from thataway.tools.lookup_weather.notices import (
    AirOptionsUnused,
    OtherAirIndex,
    PartLeftOut,
    PlaceNotInMap,
    TownWillDo,
    WeatherOfWholeArea,
)
from thataway.tools.lookup_weather.request import AirQualityOptions, Capability, LookupWeatherRequest
from thataway.tools.lookup_weather.response import LookupWeatherResponse
from thataway.tools.lookup_weather.view import Fields, air_quality_fields, period_fields, pollen_fields, weather_fields
from thataway.weather.air_quality import index_of_country, usual_index
from thataway.weather.periods import RequestedTime

_DESCRIPTION = """\
Weather at one place. Give exactly one of address (with its country), latLng or placeId.
Now: no date or hour. One day: date (today and the next 9 days). One hour: date and hour (24 h back to 120 h ahead); \
use this for "later today".
Date and hour are local to the place; round minutes down. If you do not know today's date, ask the user. \
Use IMPERIAL for US users.
capabilities adds air quality (30 days back to 4 ahead) and pollen (Europe, 5 days).
A missing value is unknown, not zero. Check returnedLocation, and credit the source from attribution."""


@dataclass(slots=True)
class _Lookup:
    """One request, once its place and time are known."""

    request: LookupWeatherRequest
    context: Context
    place: Place
    when: RequestedTime
    notices: list[Notice]

    def weather(self) -> Fields:
        request = self.request
        forecast = self.context.services.forecaster.weather(self.place.point, self.when)
        self.notices += forecast.notices
        fields = weather_fields(forecast, self.place, imperial=request.imperial, language=request.language_code)
        return fields | period_fields(forecast.period) if request.capabilities else fields

    def air_quality(self) -> Fields:
        options = self.request.air_quality_options or AirQualityOptions()
        chosen = index_of_country(options.index_region_code or "")
        index = chosen or usual_index(self.place.country_code, self.when.zone)
        air = self.context.services.forecaster.air_quality(self.place.point, self.when, index)
        if options.index_region_code and not chosen:
            self.notices.append(OtherAirIndex(options.index_region_code, index.name))
        return air_quality_fields(air, self.place, with_concentrations=options.include_pollutant_concentration)

    def pollen(self) -> Fields:
        return pollen_fields(self.context.services.forecaster.pollen(self.place.point, self.when), self.place)

    def nested(self) -> Fields:
        """A part that fails becomes a notice, unless no part is left. Having no data is an answer, not a failure."""
        parts: Fields = {}
        failures = []
        for capability in self.request.capabilities:
            field, subject, look_up = _PARTS[capability]
            try:
                parts[field] = look_up(self)
            except NotFound as absence:
                self.notices.append(absence.notice)
            except ThatawayError as failure:
                failures.append(failure)
                self.notices.append(PartLeftOut(subject, failure.notice))
        if failures and not parts:
            raise failures[0]
        credit = next((part["attribution"] for part in parts.values()), None)
        return parts | {"timeZone": self.when.zone.key, "attribution": credit}


_PARTS: dict[Capability, tuple[str, str, Callable[[_Lookup], Fields]]] = {
    "WEATHER": ("weather", "Weather", _Lookup.weather),
    "AIR_QUALITY": ("airQuality", "Air quality", _Lookup.air_quality),
    "POLLEN": ("pollen", "Pollen", _Lookup.pollen),
}


def lookup_weather(request: LookupWeatherRequest, context: Context) -> LookupWeatherResponse:
    resolution = _locate(request, context)
    place = resolution.place
    zone = zone_at(place.point)
    day = request.date.as_date() if request.date else None
    when = RequestedTime(context.services.clock.now().astimezone(zone), zone, day, request.hour)
    too_large = [WeatherOfWholeArea(place)] if place.kind in (Kind.COUNTRY, Kind.STATE) else []
    notices: list[Notice] = [*match_notices([request.location], [resolution]), *too_large, *when.notices()]
    lookup = _Lookup(request, context, place, when, notices)
    fields = lookup.nested() if request.capabilities else lookup.weather()
    returned = {"address": place.label[:MAX_TEXT_LENGTH]} if request.location.address else request.location
    if request.air_quality_options not in (None, AirQualityOptions()) and "AIR_QUALITY" not in request.capabilities:
        lookup.notices.append(AirOptionsUnused())
    drawing = Drawing([Marker.of(place)]) if context.wants_drawing else None
    return LookupWeatherResponse.model_validate(
        fields | {"returnedLocation": returned, "notices": context.sentences(lookup.notices), "drawing": drawing}
    )


def _locate(request: LookupWeatherRequest, context: Context) -> Resolution:
    try:
        return locate(request.location, context, language=request.language_code, town_will_do=True)
    except NotCovered:
        # Its advice, to download a map or go online, is a long way round for a forecast.
        raise NotCovered(TownWillDo(PlaceNotInMap())) from None
    except NotFound as miss:
        raise NotFound(TownWillDo(miss.notice)) from None


TOOL = Tool(
    name="lookup_weather",
    title="Look up weather",
    description=_DESCRIPTION,
    request=LookupWeatherRequest,
    response=LookupWeatherResponse,
    run=lookup_weather,
    rest_method="lookupWeather",
    has_map=True,
)
