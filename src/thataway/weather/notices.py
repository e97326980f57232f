"""The notices and errors of the weather domain."""

from datetime import date, datetime

from thataway.core.notices import Notice


class LocalTimeNow(Notice):
    now: datetime
    zone: str
    for_model = "It is now {now:%A %Y-%m-%d %H:%M} there ({zone})."


class DayOutOfRange(Notice):
    subject: str
    first: date
    last: date
    day: date
    now: LocalTimeNow
    for_model = "{subject} for a whole day is available from {first} to {last}, not for {day}. {now}"


class AskForWholeDay(Notice):
    for_model = "Leave out hour to ask for the whole day."
    for_person = "Ask for the whole day instead."


class HourOutOfRange(Notice):
    subject: str
    hours_back: int
    hours_ahead: int
    hour: datetime
    now: LocalTimeNow
    advice: Notice | None
    for_model = (
        "{subject} for one hour is available from {hours_back} hours ago to {hours_ahead} hours ahead,"
        " not for {hour:%Y-%m-%d %H:%M}. {now} {advice}"
    )


class HourSkipped(Notice):
    hour: datetime
    zone: str
    for_model = "There is no {hour:%H:%M} on {hour:%Y-%m-%d} in {zone}: the clocks go forward. Ask for the next hour."


class HourRepeated(Notice):
    hour: datetime
    for_model = "The clocks go back, so {hour:%H:%M} comes twice that day. This is the first."


class TodayAssumed(Notice):
    hour: datetime
    for_model = "No date was given, so this is for today at {hour:%H:%M} ({hour:%Y-%m-%d})."


class EarlierTodayAssumed(TodayAssumed):
    for_model = "No date was given, so this is for today at {hour:%H:%M} ({hour:%Y-%m-%d}), which has passed."


class NoForecast(Notice):
    failures: tuple[Notice, ...]
    remedy: Notice | None
    for_model = "No forecast is available. {failures} {remedy}"


class StaleForecast(Notice):
    minutes: float
    for_model = "No newer forecast could be had, so this one is {minutes:.0f} minutes old."


class NoTemperature(Notice):
    service: str
    for_model = "{service} has no temperature for that time."


class EmptyForecast(Notice):
    service: str
    for_model = "{service} sent an empty forecast."


class ImpossibleTemperature(Notice):
    service: str
    for_model = "{service} sent an impossible temperature for that time."


class NoValuesForPeriod(Notice):
    service: str
    for_model = "{service} sent no values for that time."


class NoHourlyForecast(Notice):
    service: str
    advice: Notice = AskForWholeDay()
    for_model = "{service} has no hourly forecast that far ahead. {advice}"


class BeyondForecast(Notice):
    service: str
    first: datetime
    last: datetime
    for_model = (
        "{service} does not cover all of that time."
        " Its forecast runs from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}, local time."
    )


class NoPastHours(Notice):
    service: str
    start: datetime
    for_model = "{service} has no past hours, so highs, lows and sums cover only {start:%H:%M} to midnight."


class CoarseForecast(Notice):
    service: str
    step_hours: int
    for_model = "{service} forecasts that day in {step_hours}-hour steps, so the values are approximate."


class NoAirQualityForDay(Notice):
    for_model = "There is no air quality forecast that covers all of that day here."


class NoAirQualityForHour(Notice):
    for_model = "There is no air quality data for that time here."


class NoPollenData(Notice):
    for_model = (
        "There is no pollen data for this place and day, which does not mean that there is no pollen."
        " The forecast covers only Europe, in season, for about four days."
    )


class NotAForecast(Notice):
    service: str
    for_model = "{service} sent an answer that is not a forecast."


class WeatherRequestRefused(Notice):
    service: str
    reason: str
    for_model = "{service} refused the request: {reason}."


class WeatherThrottled(Notice):
    service: str
    for_model = "{service} is refusing requests as too many (HTTP status 429)."


class WeatherLimitUsedUp(Notice):
    service: str
    calls: int
    per: str
    for_model = "The limit of {calls:,} calls per {per} to {service} is used up."


class WeatherPaused(Notice):
    cause: Notice
    wait_s: int
    for_model = "{cause} Try again in {wait_s} s."


_SET_CONTACT = (
    "MET Norway asks every user for a contact. Read https://api.met.no/doc/TermsOfService,"
    " then set THATAWAY_CONTACT to your e-mail address or site."
)


class WeatherNotSetUp(Notice):
    for_model = f"This server's weather is not set up. {_SET_CONTACT}"


class AirNeedsOpenMeteo(Notice):
    for_model = (
        "Air quality and pollen come only from Open-Meteo, and this server is set to use MET Norway."
        " Its operator can set THATAWAY_OPEN_METEO_API_KEY or THATAWAY_OPEN_METEO_URL to add them."
    )


class OwnOpenMeteoNeeded(Notice):
    for_model = "Offline, weather needs an Open-Meteo instance of your own, named in THATAWAY_OPEN_METEO_URL."


class ContactEnablesFailover(Notice):
    for_model = "With THATAWAY_CONTACT set, this server could fall back on MET Norway."


class NonCommercialWeather(Notice):
    for_model = (
        "Weather comes from Open-Meteo's free service, which is for non-commercial use only. For commercial use, set"
        " THATAWAY_OPEN_METEO_API_KEY, or THATAWAY_OPEN_METEO_URL for your own instance,"
        " or THATAWAY_WEATHER_SERVICE=met-norway with THATAWAY_CONTACT."
    )
