"""Words the steps of a journey, in the traveller's language or else in English."""

import unicodedata
from functools import partial

from thataway.core.languages import closest_language, phrase_book
from thataway.core.text import clean
from thataway.routes.trip import Mode, Ride, Step, StopCall

_phrase_book = partial(phrase_book, __package__, "data/phrases.toml")
MAX_ALERT_LENGTH = 300
MAX_ALERTS_PER_RIDE = 3
MAX_NAME_LENGTH = 200


def ride_step(ride: Ride, distance_m: float, language: str) -> Step:
    phrases = _phrases_in(language)
    vehicle = phrases[ride.vehicle]
    service = ride.line if vehicle.casefold() in ride.line.casefold().split() else f"{vehicle} {ride.line}".strip()
    if ride.headsign:
        service = phrases["towards"].format(line=service, headsign=ride.headsign)
    board, alight = (_stop_text(call, phrases) for call in (ride.board, ride.alight))
    instruction = phrases["stay" if ride.stay_aboard else "ride"].format(service=service, board=board, alight=alight)
    return Step(instruction, Mode.TRANSIT, distance_m, ride.alight.time.timestamp() - ride.board.time.timestamp(), ride)


def walk_step(place: str, distance_m: float, duration_s: float, language: str) -> Step:
    return Step(_phrases_in(language)["walk"].format(place=place), Mode.WALK, distance_m, duration_s)


def name_text(text: str) -> str:
    """A name from an agency, fit to be shown."""
    return _one_line(text)[:MAX_NAME_LENGTH]


def alert_text(header: str, description: str) -> str:
    text = ": ".join(dict.fromkeys(filter(None, map(_one_line, (header, description)))))
    return text if len(text) <= MAX_ALERT_LENGTH else text[: MAX_ALERT_LENGTH - 1] + "…"


def _one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", clean(text)).split())


def _stop_text(call: StopCall, phrases: dict[str, str]) -> str:
    return phrases["platform"].format(stop=call.name, platform=call.platform) if call.platform else call.name


def _phrases_in(language: str) -> dict[str, str]:
    book = _phrase_book()
    return book[closest_language(language, book)]
