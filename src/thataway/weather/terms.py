"""Which weather services the settings allow, and what their terms ask of the user."""

from urllib.parse import urlsplit

from thataway.core.notices import Notice
from thataway.core.settings import Settings
from thataway.weather import notices

OPEN_METEO_HOST = "api.open-meteo.com"


def open_meteo_is_free(settings: Settings) -> bool:
    """Whether Open-Meteo means its public service, and neither the user's own instance nor their subscription."""
    host = urlsplit(settings.open_meteo_url).hostname if settings.open_meteo_url else OPEN_METEO_HOST
    return host == OPEN_METEO_HOST and not settings.open_meteo_api_key


def may_ask_open_meteo(settings: Settings) -> bool:
    """Users choose MET Norway to avoid the non-commercial terms, so that choice rules out the free service."""
    return settings.weather_service != "met-norway" or not open_meteo_is_free(settings)


def may_ask_met_norway(settings: Settings) -> bool:
    """We have no contact of our own to send, and a request without one could get every installation blocked."""
    return bool(settings.met_norway_url or settings.contact)


def fails_over(settings: Settings) -> bool:
    """Positions meant for a user's own instance or subscription go elsewhere only if the user gave that URL too."""
    chosen = bool(settings.met_norway_url) or open_meteo_is_free(settings)
    return settings.weather_service == "auto" and chosen and may_ask_met_norway(settings)


def remedy(settings: Settings) -> Notice | None:
    """What the operator can change, if anything, when no forecast could be had."""
    if settings.offline and not (settings.open_meteo_url or settings.met_norway_url):
        return notices.OwnOpenMeteoNeeded()
    if settings.weather_service == "auto" and open_meteo_is_free(settings) and not may_ask_met_norway(settings):
        return notices.ContactEnablesFailover()
    return None


def startup_notice(settings: Settings) -> Notice | None:
    if settings.weather_service == "met-norway":
        return None if may_ask_met_norway(settings) else notices.WeatherNotSetUp()
    reachable = settings.open_meteo_url or not settings.offline
    return notices.NonCommercialWeather() if reachable and open_meteo_is_free(settings) else None
