"""Reads from tags who may use a way, pass a barrier or make a turn, and at what times."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from opening_hours import validate

from thataway.routes.streets.rules.roads import CYCLEWAY_KEYS, kind_of, oneway_of, rule_book
from thataway.routes.streets.ways.table import Tags
from thataway.routes.trip import Mode

MODES = (Mode.DRIVE, Mode.WALK, Mode.BICYCLE)
DIRECTIONS = ("forward", "backward")
NOT_ABOUT_ACCESS = ("maxspeed", "lanes", "surface", "tracktype", "bridge", "tunnel", "sidewalk", "footway", "crossing")
"""Ways that differ only in keys that begin like these have the same rules."""

_CLAUSE = re.compile(r"([^;@]+)@\s*(?:\(([^)]*)\)|([^;]*))")
_OPEN_DIRECTIONS = {
    **dict.fromkeys(("yes", "true", "1", "forward"), ("forward",)),
    **dict.fromkeys(("-1", "reverse", "backward"), ("backward",)),
}


class Access(IntEnum):
    """From the most open to the least."""

    YES = 0
    DISMOUNT = 1
    DESTINATION = 2
    PRIVATE = 3
    NO = 4


class Rule(NamedTuple):
    """Access that may depend on the time."""

    usual: Access
    clauses: tuple[tuple[str, Access], ...] = ()
    """Hours in the syntax of `opening_hours`, and the access during them. The last that holds decides."""

    @property
    def best(self) -> Access:
        return min([self.usual, *(access for _, access in self.clauses)])

    @property
    def is_timed(self) -> bool:
        return any(access != self.usual for _, access in self.clauses)


def way_rules(tags: Tags, country: str, mode: Mode, direction: str) -> tuple[Rule, Rule]:
    """Who may use the way, and whether in this direction."""
    book, column, kind = rule_book(), MODES.index(mode), kind_of(tags)
    defaults = [book["kinds"][kind]["access"]]
    defaults += [
        one["access"] for one in book["exceptions"] if one["kind"] == kind and country in one["countries"].split()
    ]
    narrowed = (book["narrowing"].get(f"{key}={value}") for key, value in tags.items())
    default = max(Access[words[column]] for words in (defaults[-1], *filter(None, narrowed)))
    rule = _rule(tags, mode, default, ("", f":{direction}"))
    if mode is Mode.BICYCLE and rule.is_timed and kind in ("pedestrian", "footway"):
        # Outside its hours for cycling, a bicycle is pushed there. A network holds one speed, so it always is.
        rule = Rule(max(rule.best, Access.DISMOUNT))
    if mode is Mode.BICYCLE and rule.usual is Access.DISMOUNT:  # Whoever pushes a bicycle is on foot.
        walking = way_rules(tags, country, Mode.WALK, direction)[0]
        rule = Rule(max(rule.usual, walking.usual), (*walking.clauses, *rule.clauses))
    return rule, _oneway_rule(tags, mode, direction)


def barrier_rule(tags: Tags, mode: Mode) -> Rule:
    words = rule_book()["barriers"].get(tags.get("barrier"))
    rule = _rule(tags, mode, Access[words[MODES.index(mode)]] if words else Access.YES, ("",))
    # A locked gate that names the mode as welcome has a gap beside it.
    is_welcome = mode is not Mode.DRIVE and rule_book()["keys"][mode][-1] in tags
    if tags.get("locked") == "yes" and not is_welcome:
        return rule._replace(usual=max(rule.usual, Access.PRIVATE))
    return rule


def stops_wheelchairs(tags: Tags) -> bool:
    is_narrow = tags.get("barrier", "").endswith(("stile", "kissing_gate"))
    return tags.get("wheelchair", "no" if is_narrow else "yes") == "no"


def turn_rules(tags: Tags, mode: Mode) -> Iterator[tuple[bool, Rule]]:
    """For a turn restriction: whether it names the only turn allowed, and the access of the turns that it bans."""
    vehicles = rule_book()["keys"][mode][1:]
    if mode is Mode.WALK or {word.strip() for word in tags.get("except", "").split(";")} & set(vehicles):
        return
    keys = ["restriction", *(f"restriction:{vehicle}" for vehicle in vehicles)]
    usual = next((tags[key] for key in reversed(keys) if key in tags), "")
    clauses = [clause for key in keys for clause in _clauses(tags, key)]
    if hours := _legacy_hours(tags):
        usual, clauses = "", [(hours, usual), *clauses]
    for prefix in ("no_", "only_"):

        def access(value: str, prefix: str = prefix) -> Access:
            return Access.NO if value.startswith(prefix) and not value.endswith("_on_red") else Access.YES

        rule = Rule(access(usual), tuple((hours, access(value)) for hours, value in clauses))
        if rule.usual is Access.NO or rule.is_timed:
            yield prefix == "only_", rule


def _rule(tags: Tags, mode: Mode, default: Access, suffixes: tuple[str, ...]) -> Rule:
    """A more specific key overrules a more general one, with its conditions. `access` itself can only narrow."""
    rule = Rule(default)
    for name in rule_book()["keys"][mode]:
        floor = default if name == "access" else Access.YES
        for key in (name + suffix for suffix in suffixes):
            rule = _overruled(rule, tags, key, lambda value, floor=floor: _access(value, mode, floor))  # type: ignore[misc]
    return rule


def _oneway_rule(tags: Tags, mode: Mode, direction: str) -> Rule:
    def access(value: str) -> Access:
        is_open = value != "reversible" and direction in _OPEN_DIRECTIONS.get(value, DIRECTIONS)
        return Access.YES if is_open else Access.NO

    if mode is Mode.WALK:
        moving = tags.get("conveying", "")
        return _overruled(Rule(access(moving if moving in DIRECTIONS else "no")), tags, "oneway:foot", access)
    rule = _overruled(Rule(access(oneway_of(tags))), tags, "oneway", access)
    if mode is Mode.BICYCLE and _has_contraflow(tags):
        rule = Rule(Access.YES)
    for vehicle in rule_book()["keys"][mode][1:]:
        rule = _overruled(rule, tags, f"oneway:{vehicle}", access)
    return rule


def _has_contraflow(tags: Tags) -> bool:
    return tags.get("bicycle:backward") in ("yes", "designated") or any(
        tags.get(key, "").startswith("opposite") or tags.get(f"{key}:oneway") in ("-1", "no") for key in CYCLEWAY_KEYS
    )


def _overruled(rule: Rule, tags: Tags, key: str, read: Callable[[str], Access | None]) -> Rule:
    if key in tags and (access := read(tags[key])) is not None:
        rule = Rule(access)
    clauses = [(hours, access) for hours, value in _clauses(tags, key) if (access := read(value)) is not None]
    return Rule(rule.usual, (*rule.clauses, *clauses)) if clauses else rule


def _access(text: str, mode: Mode, floor: Access) -> Access | None:
    """The most open of the values in a list such as "agricultural;destination"."""
    known = filter(None, (rule_book()["values"].get(value.strip()) for value in text.split(";")))
    return min((max(floor, Access[words[MODES.index(mode)]]) for words in known), default=None)


def _clauses(tags: Tags, key: str) -> list[tuple[str, str]]:
    """The hours and value of each clause of a conditional tag. One about weight, weather or purpose is left out."""
    text = tags.get(f"{key}:conditional")
    found = (
        (((bracketed or bare).strip(), value.strip()) for value, bracketed, bare in _CLAUSE.findall(text))
        if text
        else ()
    )
    return [(hours, value) for hours, value in found if _are_hours(hours)]


def _legacy_hours(tags: Tags) -> str:
    days = "-".join(tags[key][:2].title() for key in ("day_on", "day_off") if key in tags)
    starts, ends = (tags.get(key, "").split(";") for key in ("hour_on", "hour_off"))
    periods = (
        "-".join(time if ":" in time else f"{time}:00" for time in pair)
        for pair in zip(starts, ends, strict=False)
        if all(pair)
    )
    hours = f"{days} {','.join(periods)}".strip()
    return hours if _are_hours(hours) else ""


@cache
def _are_hours(text: str) -> bool:
    return bool(text) and validate(text)
