"""Words a manoeuvre in the traveller's language, or else in English."""

from functools import partial
from typing import NamedTuple

from thataway.core.languages import ENGLISH, base_language, closest_language, phrase_book
from thataway.routes.streets.directions.manoeuvres import STRAIGHT_DEGREES, Action, Manoeuvre

_phrase_book = partial(phrase_book, __package__, "phrases.toml")
_TURN_LIMITS = (STRAIGHT_DEGREES, 55, 135, 160)
"""In degrees: where a turn stops being straight, slight, plain and sharp."""


class Signage(NamedTuple):
    """What a traveller sees at a manoeuvre."""

    road: str = ""
    is_same_road: bool = False
    is_path: bool = False
    sign: str = ""
    exit_number: str = ""


def has_language(tag: str) -> bool:
    return base_language(tag) in ("", ENGLISH) or closest_language(tag, _phrase_book()) != ENGLISH


class Phrases:
    def __init__(self, language: str) -> None:
        self._words = _phrase_book()[closest_language(language, _phrase_book())]

    def instruction(self, manoeuvre: Manoeuvre, seen: Signage) -> str:
        words, action = self._words, manoeuvre.action
        if action in (Action.STAIRS, Action.DISMOUNT):
            turn = self.instruction(manoeuvre._replace(action=Action.TURN), seen)
            is_turn = abs(manoeuvre.angle) >= STRAIGHT_DEGREES or (seen.road and not seen.is_same_road)
            return f"{turn if is_turn else ''} {self._sentence(words[action.name.lower()])}".strip()
        text = self._action(manoeuvre, seen)
        is_straight = action is Action.TURN and abs(manoeuvre.angle) < STRAIGHT_DEGREES
        if seen.road and action is Action.FERRY:
            text = f"{text} ({seen.road})"
        elif seen.road:
            is_on = action is Action.HEAD or (is_straight and seen.is_same_road)
            joint = "on" if is_on else "stay" if seen.is_same_road else "onto"
            text = words[joint].format(do=text, road=seen.road)
        elif seen.is_path and action is not Action.HEAD:
            text = words["path"].format(do=text)
        return self._sentence(words["towards"].format(do=text, sign=seen.sign) if seen.sign else text)

    def arrival(self, angle: float | None) -> str:
        """`angle` is that of a destination beside the road."""
        return self._sentence(self._words["arrive"] if angle is None else self._words["arrive_beside"][angle > 0])

    def _action(self, manoeuvre: Manoeuvre, seen: Signage) -> str:
        words, angle = self._words, manoeuvre.angle
        match manoeuvre.action:
            case Action.HEAD:
                text = words["head"].format(words["compass"][round(angle / 45) % 8])
            case Action.TURN:
                strength = sum(abs(angle) >= limit for limit in _TURN_LIMITS)
                text = words["turn"][strength if angle > 0 else -strength]
            case Action.EXIT if seen.exit_number:
                text = words["numbered_exit"].format(seen.exit_number)
            case Action.KEEP | Action.RAMP | Action.EXIT:
                text = words[manoeuvre.action.name.lower()][angle > 0]
            case Action.ROUNDABOUT:
                ordinals = dict(enumerate(words.get("ordinals", ()), 1))
                text = words["roundabout"].format(ordinals.get(manoeuvre.exit_count, manoeuvre.exit_count))
            case _:
                text = words[manoeuvre.action.name.lower()]
        return str(text)

    def _sentence(self, text: str) -> str:
        return text.removesuffix(".") + str(self._words.get("stop", "."))
