"""The parts of Valhalla's answers that are read."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

METRES_PER_UNIT = {"kilometers": 1000, "miles": 1609.344}


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Stretch(_Part):
    time: float
    length: float


class _Summary(_Stretch):
    has_toll: bool = False
    has_highway: bool = False
    has_ferry: bool = False
    has_time_restrictions: bool = False


class _Maneuver(_Stretch):
    instruction: str
    travel_mode: str = ""


class ValhallaLeg(_Part):
    summary: _Summary
    shape: str = Field(min_length=2)
    maneuvers: list[_Maneuver] = []


class ValhallaTrip(_Part):
    legs: list[ValhallaLeg] = Field(min_length=1)
    summary: _Summary
    units: Literal["kilometers", "miles"]
    language: str = "en"


class ValhallaRoutes(_Part):
    trip: ValhallaTrip
    alternates: list["ValhallaRoutes"] = []


class _Edge(_Part):
    correlated_lat: float
    correlated_lon: float


class _Located(_Part):
    edges: list[_Edge] | None = None


class ValhallaLocations(RootModel[list[_Located]]):
    pass


class _Figures(_Part):
    durations: list[list[float | None]]
    distances: list[list[float | None]]


class ValhallaTable(_Part):
    sources_to_targets: _Figures
    units: Literal["kilometers"]


class _Feature(_Part):
    geometry: dict[str, Any]


class ValhallaContours(_Part):
    features: list[_Feature]
