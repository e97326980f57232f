"""The request of lookup_weather."""

import datetime
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from thataway.tools.common.wire import Input, LanguageCode, Location, RegionCode

_MAX_CAPABILITIES = 8

UnitsSystem = Literal["UNITS_SYSTEM_UNSPECIFIED", "METRIC", "IMPERIAL"]
Capability = Literal["CAPABILITY_UNSPECIFIED", "WEATHER", "AIR_QUALITY", "POLLEN"]


class Date(Input):
    year: int = Field(ge=datetime.MINYEAR, le=datetime.MAXYEAR)
    month: int = Field(ge=1, le=12)
    day: int = Field(ge=1, le=31)

    @classmethod
    def of(cls, day: datetime.date) -> Self:
        return cls(year=day.year, month=day.month, day=day.day)

    def as_date(self) -> datetime.date:
        return datetime.date(self.year, self.month, self.day)

    @model_validator(mode="after")
    def _exists(self) -> Self:
        self.as_date()
        return self


class WeatherOptions(Input):
    units_system: UnitsSystem = "UNITS_SYSTEM_UNSPECIFIED"


class AirQualityOptions(Input):
    include_pollutant_concentration: bool = False
    index_region_code: RegionCode | None = Field(None, description="Country whose index to use.")


class LookupWeatherRequest(Input):
    location: Location
    date: Date | None = None
    hour: int | None = Field(None, ge=0, le=23)
    units_system: UnitsSystem = "UNITS_SYSTEM_UNSPECIFIED"
    capabilities: list[Capability] = Field(
        [], max_length=_MAX_CAPABILITIES, description="Nests the answer. Needed by the three fields below."
    )
    language_code: LanguageCode = ""
    weather_options: WeatherOptions | None = None
    air_quality_options: AirQualityOptions | None = None

    @field_validator("date", mode="before")
    @classmethod
    def _drop_empty_date(cls, sent: Any) -> Any:
        """Models that must fill every field send a date of zeros for now."""
        is_filler = isinstance(sent, dict) and sent.keys() <= Date.model_fields.keys() and not any(sent.values())
        return None if is_filler else sent

    @model_validator(mode="after")
    def _options_need_capabilities(self) -> Self:
        self.capabilities = [one for one in dict.fromkeys(self.capabilities) if one != "CAPABILITY_UNSPECIFIED"]
        if not self.capabilities and (self.language_code or self.weather_options or self.air_quality_options):
            raise ValueError(
                "At least one capabilities value must be specified with languageCode, weatherOptions or"
                ' airQualityOptions. Add "capabilities": ["WEATHER"], or leave those out'
            )
        return self

    @property
    def imperial(self) -> bool:
        nested = self.weather_options.units_system if self.weather_options else "UNITS_SYSTEM_UNSPECIFIED"
        return (self.units_system if nested == "UNITS_SYSTEM_UNSPECIFIED" else nested) == "IMPERIAL"
