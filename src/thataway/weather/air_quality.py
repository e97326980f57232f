"""Air quality on the US or the European index."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple
from zoneinfo import ZoneInfo

from thataway.core.errors import NotFound
from thataway.core.place import Credit
from thataway.weather import notices
from thataway.weather.periods import Horizon, Period, PeriodKind
from thataway.weather.series import Samples

AIR_CREDIT = Credit("Open-Meteo, Copernicus CAMS", "https://open-meteo.com/en/docs/air-quality-api")
AIR_HORIZON = Horizon("Air quality", days_back=30, days_ahead=4, hours_back=30 * 24, hours_ahead=4 * 24)

POLLUTANTS = {
    "pm25": "pm2_5",
    "pm10": "pm10",
    "o3": "ozone",
    "no2": "nitrogen_dioxide",
    "so2": "sulphur_dioxide",
    "co": "carbon_monoxide",
}
"""Open-Meteo's variable for each."""

# The members and cooperating countries of the European Environment Agency.
_EEA_COUNTRIES = frozenset(
    {"AL", "AT", "BA", "BE", "BG", "CH", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU", "IE", "IS"}
    | {"IT", "LI", "LT", "LU", "LV", "ME", "MK", "MT", "NL", "NO", "PL", "PT", "RO", "RS", "SE", "SI", "SK", "TR", "XK"}
)
# Both indexes have six bands, whose advice is alike.
_ADVICE = (
    "No precautions are needed.",
    "Fine for most people. Those who are unusually sensitive may notice symptoms during long exertion outdoors.",
    "Children, older people and those with heart or lung disease should ease off long or hard exertion outdoors.",
    "Everyone should ease off long or hard exertion outdoors, and sensitive people should avoid it.",
    "Everyone should avoid long or hard exertion outdoors, and sensitive people should exercise only indoors.",
    "Everyone should avoid physical activity outdoors.",
)


class AirQualityScale(NamedTuple):
    code: str
    name: str
    variable: str
    pollutants: tuple[str, ...]
    band_tops: tuple[int, ...]
    categories: tuple[str, ...]

    def subindex_variable(self, pollutant: str) -> str:
        """The variable that holds this index for one pollutant alone."""
        return f"{self.variable}_{POLLUTANTS[pollutant]}"

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.variable, *map(self.subindex_variable, self.pollutants), *POLLUTANTS.values())


US_INDEX = AirQualityScale(
    "usa_epa",
    "AQI (US)",
    "us_aqi",
    tuple(POLLUTANTS),
    (50, 100, 150, 200, 300),
    ("Good", "Moderate", "Unhealthy for sensitive groups", "Unhealthy", "Very unhealthy", "Hazardous"),
)
EUROPEAN_INDEX = AirQualityScale(
    "eur_eea",
    "European AQI",
    "european_aqi",
    ("pm25", "pm10", "o3", "no2", "so2"),
    (20, 40, 60, 80, 100),
    ("Good", "Fair", "Moderate", "Poor", "Very poor", "Extremely poor"),
)


class AirQuality(NamedTuple):
    moment: int
    """For a day, its worst hour."""
    scale: AirQualityScale
    value: int
    category: str
    advice: str
    dominant_pollutant: str | None
    concentrations: Mapping[str, float]
    """In µg/m³."""


def index_of_country(country_code: str) -> AirQualityScale | None:
    """The index that a country uses, if we have it."""
    return US_INDEX if country_code == "US" else EUROPEAN_INDEX if country_code in _EEA_COUNTRIES else None


def usual_index(country_code: str, zone: ZoneInfo) -> AirQualityScale:
    """The default index for a place. A bare position has no country, but its time zone gives the continent."""
    return index_of_country(country_code) or (EUROPEAN_INDEX if zone.key.startswith("Europe/") else US_INDEX)


def assess(series: Mapping[str, Samples], index: AirQualityScale, period: Period) -> AirQuality:
    overall = series.get(index.variable, Samples())
    moment = period.start
    if period.kind is PeriodKind.DAY:
        hours = overall.during(period.start, period.end)
        if not hours:
            raise NotFound(notices.NoAirQualityForDay())
        moment = max(hours, key=hours.__getitem__)
    level = overall.at(moment)
    if level is None:
        raise NotFound(notices.NoAirQualityForHour())

    def known(variables: Mapping[str, str]) -> dict[str, float]:
        values = {code: series[name].at(moment) for code, name in variables.items() if name in series}
        return {code: value for code, value in values.items() if value is not None}

    parts = known({pollutant: index.subindex_variable(pollutant) for pollutant in index.pollutants})
    dominant = max(parts, key=parts.__getitem__) if len(parts) == len(index.pollutants) else None
    band = bisect_left(index.band_tops, round(level))
    return AirQuality(moment, index, round(level), index.categories[band], _ADVICE[band], dominant, known(POLLUTANTS))
