"""The lookup_weather tool."""

from thataway.tools.lookup_weather.request import LookupWeatherRequest
from thataway.tools.lookup_weather.response import LookupWeatherResponse
from thataway.tools.lookup_weather.tool import TOOL

__all__ = ["TOOL", "LookupWeatherRequest", "LookupWeatherResponse"]
